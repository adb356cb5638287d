import signal
import threading
from itertools import combinations

import numpy as np
import pytest
from brute import AS_IF_LARGE, random_coverage, random_rules
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

import bisub


@settings(max_examples=120)
@given(
    seed=st.integers(0, 2**32),
    n_types=st.integers(1, 2),
    overlap=st.booleans(),
    assume=st.sampled_from([None, ("monotone", "submodular"), ("monotone", "k-submodular")]),
)
def test_models_and_cuts_reach_the_optimum(seed, n_types, overlap, assume):
    rng = np.random.default_rng(seed)
    types, overlap = "AB"[:n_types], overlap and "k-submodular" not in (assume or ())
    n = 4 if overlap else 6
    objective, fn = random_coverage(rng, n, types, n_targets=20)
    if assume:
        objective = bisub.Function(fn, n, tuple(types), assume)
    rules = random_rules(rng, n, types, overlap)
    if (optimum := rules.optimum(fn)) is None:
        return
    found = bisub.maximize(
        objective,
        *rules.constraints,
        method="exact",
        effort=0,
        params=AS_IF_LARGE,
        **rules.arguments,
    )
    rules.check(found, fn, optimum)
    assert found.value == pytest.approx(optimum)
    assert found.gap <= 1e-9


def test_cuts_solve_a_function_that_is_not_monotone():
    edges = np.triu(np.random.default_rng(1).random((7, 7)), 1)

    def cut(side):
        inside = np.isin(range(7), list(side))
        return (edges + edges.T)[inside][:, ~inside].sum()

    objective = bisub.Function(cut, 7, assume={"submodular"})
    found = bisub.maximize(objective, method="exact", effort=0, params=AS_IF_LARGE)
    best = max(cut(side) for size in range(8) for side in combinations(range(7), size))
    assert (found.value, found.status) == (pytest.approx(best), "optimal")


@pytest.mark.parametrize("seed", range(4))
def test_a_reduced_model_agrees_with_the_plain_one(seed):
    rng = np.random.default_rng(seed)
    n, m = 80, 60
    sets, weights, cost = rng.random((n, m)) < 0.07, rng.random(m), rng.uniform(1, 3, n)
    rows = [
        LinearConstraint(np.hstack([-1.0 * sets.T, np.eye(m)]), ub=0),
        LinearConstraint(np.r_[cost, np.zeros(m)], ub=11),
    ]
    plain = milp(
        np.r_[np.zeros(n), -weights],
        constraints=rows,
        bounds=(0, 1),
        integrality=np.arange(n + m) < n,
        options={"mip_rel_gap": 0},
    )
    cover = bisub.Coverage(sets, weights)
    found = bisub.maximize(cover, bisub.Budget(11, cost), method="exact", effort=0)
    assert (found.value, found.status) == (pytest.approx(-plain.fun), "optimal")


def test_a_large_function_without_properties_is_refused_before_any_work():
    calls = []
    objective = bisub.Function(lambda chosen: calls.append(chosen) or 0, items=60)
    with pytest.raises(bisub.InputError, match="not known to be submodular"):
        bisub.maximize(objective, method="exact")
    assert calls == [frozenset()]


@pytest.fixture
def hard():
    return bisub.Coverage(np.random.default_rng(0).random((500, 500)) < 0.03), bisub.AtMost(25)


def test_a_time_limit_returns_the_best_so_far_with_its_bound(hard):
    found = bisub.maximize(*hard, method="exact", effort=0.02, time_limit=0.7)
    assert found.status == "time limit"
    assert bisub.maximize(*hard, method="greedy").value <= found.value < found.upper_bound


def test_ctrl_c_stops_highs(hard):
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("signals go to the main thread")
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])

    def arm(progress):
        if progress.stage == "branch and cut" and timer.ident is None:
            timer.start()

    found = bisub.maximize(*hard, method="exact", effort=0.02, progress=arm)
    assert found.status == "interrupted"
    assert 0 < found.value < found.upper_bound
