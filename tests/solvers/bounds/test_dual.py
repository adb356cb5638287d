import numpy as np
import pytest
from brute import AS_IF_LARGE, random_coverage, random_rules
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.optimize import linprog

import bisub
from bisub.placement import FloorPlan, Sensor, place
from bisub.solvers.request import Request


@settings(max_examples=150)
@given(seed=st.integers(0, 2**32), n_types=st.integers(1, 2), overlap=st.booleans())
def test_the_dual_and_annealing_against_brute_force(seed, n_types, overlap):
    rng = np.random.default_rng(seed)
    types, n = "AB"[:n_types], 4 if overlap else 6
    objective, fn = random_coverage(rng, n, types, n_targets=70)
    rules = random_rules(rng, n, types, overlap)
    if (optimum := rules.optimum(fn)) is None:
        return
    found = bisub.maximize(
        objective, *rules.constraints, effort=0.15, params=AS_IF_LARGE, **rules.arguments
    )
    rules.check(found, fn, optimum)
    assert found.value >= 0.97 * optimum


@pytest.mark.parametrize("seed", range(3))
def test_the_bound_comes_down_to_the_linear_relaxation(seed):
    rng = np.random.default_rng(seed)
    n, m = 300, 200
    sets, weights = rng.random((n, m)) < 0.03, rng.random(m)
    cost, groups = rng.uniform(1, 3, n), rng.integers(0, 4, n)
    limits = np.vstack([cost, groups == np.arange(4)[:, None]])
    rows = np.block([[-1.0 * sets.T, np.eye(m)], [limits, np.zeros((5, m))]])
    bounds = np.r_[np.zeros(m), 30, 5, 5, 5, 5]
    relaxed = -linprog(np.r_[np.zeros(n), -weights], rows, bounds, bounds=(0, 1)).fun
    constraints = bisub.Budget(30, cost), bisub.Quota(groups, 5)
    found = bisub.maximize(bisub.Coverage(sets, weights), *constraints)
    assert relaxed - 1e-7 <= found.upper_bound <= 1.003 * relaxed


@settings(max_examples=100)
@given(seed=st.integers(0, 2**32), overlap=st.booleans())
def test_capacity_is_at_least_the_heaviest_feasible_set(seed, overlap):
    rng = np.random.default_rng(seed)
    rules = random_rules(rng, 4, "AB", overlap)
    if "keep" in rules.arguments:
        return
    weights = rng.normal(1, 1, (4, 2))
    request = Request(
        random_coverage(rng, 4, "AB")[0], None, rules.arguments.get("exclude"), overlap
    )
    heaviest = rules.optimum(lambda a, b: weights[list(a), 0].sum() + weights[list(b), 1].sum())
    assert request.without_keep(rules.constraints).capacity(weights.ravel()) >= heaviest - 1e-12


@pytest.mark.parametrize("budget", [22, 30])
def test_the_bound_does_not_cycle_on_a_floor_of_small_rooms(data, budget):
    grey = np.asarray(Image.open(data / "scans/office_a.png").convert("L"))[:672, :1184]
    plan = FloorPlan(grey.reshape(42, 16, 74, 16).min(axis=(1, 3)) >= 250)
    sensors = [Sensor("large", range=20, cost=3), Sensor("small", range=10, cost=1)]
    for seed in range(8):
        assert place(plan, sensors, budget, seed=seed).selection.gap <= 0.003
