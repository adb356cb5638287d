"""Targets and budgets that are met exactly, where a solver's tolerances could turn a verdict."""

from itertools import product

import numpy as np
import pytest
from brute import AS_IF_LARGE
from scipy.optimize import LinearConstraint, milp

import bisub
from bisub.core.abilities import LinearModel


def instance(seed, n, m, density):
    rng = np.random.default_rng(seed)
    costs = [rng.integers(10, 15, n), rng.integers(1, 100, n), rng.uniform(1, 2, n), np.ones(n)]
    weights = [rng.random(m), rng.lognormal(0, 3, m), 1e7 * rng.random(m)]
    return rng.random((n, m)) < density, weights[seed % 3], 1.0 * costs[seed % 4]


def proved(objective, target, cost):
    found = bisub.cheapest(objective, target, cost=cost, method="exact", effort=0)
    assert found.value >= target - 1e-12 * abs(target)
    assert found.status == "optimal"
    return found


@pytest.mark.parametrize(
    ("seeds", "n", "m", "density"), [(range(60), 40, 40, 0.1), (range(12, 15), 120, 110, 0.05)]
)
def test_all_of_real_weights_costs_what_the_plain_set_cover_does(seeds, n, m, density):
    for seed in seeds:
        covers, weights, cost = instance(seed, n, m, density)
        each = LinearConstraint(1.0 * covers.T[covers.any(axis=0)], lb=1)
        least = (
            cost @ milp(cost, constraints=each, integrality=1, options={"mip_rel_gap": 0}).x.round()
        )
        cover = bisub.Coverage(covers, weights)
        found = proved(cover, cover(range(n)), cost)
        assert found.lower_bound <= least * (1 + 1e-12)
        assert found.cost == pytest.approx(least, rel=1e-9)


@pytest.mark.parametrize("kind", ["coverage", "facility location", "modular"])
def test_a_target_on_or_just_above_a_value_against_brute_force(kind):
    n = 12
    sets = np.array(list(product([0, 1], repeat=n)), dtype=bool)
    for seed in range(60):
        covers, weights, cost = instance(seed, n, 20, 0.2)
        levels = covers * np.random.default_rng(seed).random(covers.shape)
        if kind == "coverage":
            f, values = bisub.Coverage(covers, weights), (sets @ covers) @ weights
        elif kind == "modular":
            f, values = (
                bisub.Modular(weights[:n] - weights[-n:] / 2),
                sets @ (weights[:n] - weights[-n:] / 2),
            )
        else:
            f = bisub.FacilityLocation(levels, "precomputed", weights=weights)
            values = (sets[:, :, None] * levels).max(axis=1) @ weights
        spent = sets @ cost
        best = values[spent <= np.quantile(spent, 0.2)].max()
        target = min(best * (1 + 1e-10 * (seed % 5 == 0)), values.max())
        least = spent[values >= target * (1 - 1e-12)].min()
        found = proved(f, target, cost)
        assert found.lower_bound <= least * (1 + 1e-12)
        assert found.cost == pytest.approx(least, rel=1e-9)
        most = bisub.maximize(f, bisub.Budget(least, cost), method="exact", effort=0)
        assert most.upper_bound >= values[spent <= least].max() * (1 - 1e-12)
        assert most.status == "optimal"


def test_a_model_whose_variables_are_not_whole():
    class Capped(bisub.Function):
        """min(1, total of shares), where the best of the continuous variable is a fraction."""

        def linear_model(self, kept, options):
            row = np.append(-shares[options], 1.0)[None]
            return LinearModel(
                0.0, np.append(0 * options, 1.0), np.ones(len(options) + 1), row, np.zeros(1)
            )

    shares, cost = np.array([0.5, 0.3, 0.3, 0.25, 0.2]), np.array([5, 2.9, 2.9, 2.6, 2.2])
    f = Capped(
        lambda items: min(1, shares[list(items)].sum()), 5, assume={"monotone", "submodular"}
    )
    assert proved(f, 0.75, cost).cost == pytest.approx(7.6)


def test_a_huge_constant_that_cancels_proves_nothing_false():
    rng = np.random.default_rng(0)
    for _ in range(30):
        near = rng.random((6, 5)).round(1)

        def fn(items, near=near):
            return -near[list(items)].min(axis=0).sum() if items else -5e14

        f = bisub.Function(fn, 6, assume={"monotone", "submodular"})
        best = max(fn({a, b}) for a in range(6) for b in range(6))
        for method in ("auto", "exact"):
            assert (
                bisub.maximize(f, bisub.AtMost(2), method=method, params=AS_IF_LARGE).upper_bound
                >= best
            )
