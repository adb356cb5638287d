import numpy as np
import pytest
from functions import DISJOINT_ONLY, directed_cut, draw, monotone_submodular, profit

import bisub
from bisub.solvers.bounds.majorants import Majorants
from bisub.solvers.request import Request
from bisub.theory.faces import Face


@pytest.mark.parametrize("family", [monotone_submodular, directed_cut, profit, *DISJOINT_ONLY])
@pytest.mark.parametrize("keep", [None, {"B": [1]}])
def test_each_touches_at_its_set_and_is_above_every_other(family, keep):
    for seed in range(3):
        fn, assume = draw(family, np.random.default_rng(seed), 4, 2)
        f = bisub.Function(fn, 4, ("A", "B"), assume)
        (problem,), _ = Request(f, keep, None, False).problems([])
        face = Face.whole(f.options, overlap=False)
        sets = [list(face.chosen(place)) for place in np.ndindex(face.shape)]
        sets = [chosen for chosen in sets if set(problem.kept) <= set(chosen)]
        values = np.array([f.evaluate(np.array(chosen, int)) for chosen in sets])
        holds = np.array([np.isin(range(8), chosen) for chosen in sets])
        majorants = Majorants(problem)
        for place, chosen in enumerate(sets):
            found = majorants.at(chosen)
            assert found
            for constant, weights in found:
                heights = constant + holds @ weights
                assert (heights >= values - 1e-9).all()
                assert heights[place] == pytest.approx(values[place])


def test_nothing_is_proved_of_a_function_whose_gains_may_grow():
    f = bisub.Function(lambda items: len(items) ** 2, 30, assume={"monotone"})
    assert bisub.maximize(f, bisub.AtMost(3), method="greedy").upper_bound is None
