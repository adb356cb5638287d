import numpy as np
import pytest
from brute import pairs_of, random_rules, subsets
from functions import directed_cut, draw

import bisub
from bisub.solvers.local_search.exchange import exchange_search
from bisub.solvers.methods.registry import METHODS, Method

ASSUME = {"non-negative", "submodular"}


@pytest.fixture(autouse=True)
def _as_a_method(monkeypatch):
    monkeypatch.setitem(METHODS, "exchange", Method(first=exchange_search))


def test_the_ratio_and_bound_hold_against_brute_force():
    ratios = set()
    for seed in range(50):
        rng = np.random.default_rng(seed)
        n, types = [(7, "A"), (5, "AB")][seed % 2]
        rules, (fn, assume) = random_rules(rng, n, types), draw(directed_cut, rng, n, len(types))
        if (optimum := rules.optimum(fn)) is not None:
            f = bisub.Function(fn, n, rules.types, assume)
            found = bisub.maximize(f, *rules.constraints, method="exchange", **rules.arguments)
            rules.check(found, fn, optimum)
            ratios.add(found.guarantee and round(1 / found.guarantee.ratio, 2))
    assert {None, 4.01, 4.51} <= ratios


def test_no_drop_or_exchange_improves_its_answer():
    for seed in range(10):
        fn, _ = draw(directed_cut, np.random.default_rng(seed), 14, 1)
        f = bisub.Function(fn, 14, assume=ASSUME)
        found = bisub.maximize(f, bisub.AtMost(6), method="exchange")
        held = frozenset(item for item, _ in pairs_of(found))
        near = [held ^ set(change) for change in subsets(range(14)) if len(change) == 1]
        near += [held - {old} | {new} for old in held for new in range(14)]
        assert max(fn(items) for items in near if len(items) <= 6) <= found.value


def test_a_second_search_leaves_the_trap_of_the_first():
    f = bisub.Function(lambda s: 1.1 * (10 - len(s)) / 9 if 0 in s else len(s), 10, assume=ASSUME)
    assert bisub.maximize(f, method="exchange").value == 9


def test_a_search_that_runs_out_of_work_has_no_guarantee():
    f = bisub.Function(draw(directed_cut, np.random.default_rng(0), 9, 1)[0], 9, assume=ASSUME)
    found = bisub.maximize(f, method="exchange", effort=0)
    assert found.guarantee is None
    assert found.value > 0
