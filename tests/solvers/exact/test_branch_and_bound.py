from itertools import combinations

import numpy as np
import pytest

import bisub
from bisub.solvers.bounds.dual import Dual
from bisub.solvers.exact.branch_and_bound import branch_and_bound
from bisub.solvers.goal import MostValue
from bisub.solvers.problem import Problem
from bisub.solvers.run import Run
from bisub.solvers.settings import Settings


@pytest.mark.parametrize("seed", range(16))
def test_branching_alone_finds_and_proves_the_optimum(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((14, 30)) ** 3 if seed % 2 else rng.integers(0, 9, (14, 30))
    costs, kept = rng.integers(1, 4, 14), [0] * (seed % 3 == 0)
    limits = [bisub.AtMost(4), bisub.Budget(7 if seed % 4 < 2 else 99, costs)]
    sets = [list(s) for size in range(1, 5) for s in combinations(range(14), size)]
    feasible = [s for s in sets if costs[s].sum() <= limits[1].limit and set(kept) <= set(s)]
    optimum = max(matrix[s].max(axis=0).sum() for s in feasible)
    objective = bisub.FacilityLocation(matrix, "precomputed")
    for most in (3, 3000):
        run = Run(
            Problem(objective, limits, False, np.array(kept, int), np.arange(14)),
            MostValue(),
            Settings(),
        )
        run.offer([0], objective([0]))
        branch_and_bound(run, Dual.of(run), most)
        assert sorted(run.best) in feasible and run.upper_bound >= optimum * (1 - 1e-12)
    assert run.done and objective(run.best) == pytest.approx(optimum)
