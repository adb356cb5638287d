"""Bounds where huge numbers stand beside small ones, against brute force in exact fractions."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import bisub
from bisub import ConditionalGain, FacilityLocation, GraphCut, Modular, MutualInformation

N, HUGE = 7, 1e17


def exactly(numbers):
    return np.vectorize(lambda x: Fraction(float(x)), [object])(numbers)


def served(kernel, weights=1):
    entries = exactly(kernel) * exactly(weights)
    return lambda items: entries[list(items)].max(axis=0, initial=0).sum()


def sentinel_in_float32(rng):
    kernel = rng.random((N, N), np.float32)
    kernel[:2, 0] = HUGE
    return FacilityLocation(kernel, "precomputed"), served(kernel)


def prices_that_cancel_a_weight(rng):
    kernel, weights, prices = rng.random((N, N)), np.ones(N), rng.normal(size=N)
    kernel[:, 0], weights[0], prices[:2] = np.arange(N) < 2, HUGE, -HUGE
    objective = FacilityLocation(kernel, "precomputed", weights=weights) + Modular(prices)
    benefit, price = served(kernel, weights), exactly(prices)
    return objective, lambda items: benefit(items) + price[list(items)].sum()


def cut_with_a_huge_diagonal(rng):
    kernel = rng.random((N, N))
    kernel += kernel.T
    kernel[0, 0] = HUGE
    entries = exactly(kernel)
    return GraphCut(
        kernel, "precomputed", 1
    ), lambda items: entries[:, list(items)].sum() - entries[np.ix_(list(items), list(items))].sum()


def one_far_row(rng):
    rows = rng.random((N, 2))
    rows[0] = HUGE
    kernel = [[1 - math.dist(a, b) for a in rows] for b in rows]
    return FacilityLocation(rows, "euclidean", width=1), served(kernel)


@pytest.mark.parametrize("form", ["plain", "keep", "exclude", "held", "query"])
@pytest.mark.parametrize(
    "case",
    [sentinel_in_float32, prices_that_cancel_a_weight, cut_with_a_huge_diagonal, one_far_row],
)
def test_no_bound_or_optimum_is_false(case, form):
    for seed in range(2):
        objective, on_items = case(np.random.default_rng(seed))
        f = value = cache(on_items)
        named = {"keep": {"keep": [1]}, "exclude": {"exclude": [0, 1]}}.get(form, {})
        if form == "held":
            objective = ConditionalGain(objective, [0])
            value = lambda items, f=f: f(frozenset({*items, 0})) - f((0,))  # noqa: E731
        if form == "query":
            objective = MutualInformation(objective, [3])
            value = lambda items, f=f: f(items) + f((3,)) - f(frozenset({*items, 3}))  # noqa: E731
        allowed = set(range(N)) - set(named.get("exclude", ()))
        sets = (items for size in range(4) for items in combinations(allowed, size))
        best = float(max(value(s) for s in sets if set(named.get("keep", ())) <= set(s)))
        least = best - 2e-9 * abs(best) - 1e-12
        for method in ("greedy", "auto"):
            found = bisub.maximize(objective, bisub.AtMost(3), method=method, **named)
            assert found.upper_bound is None or found.upper_bound >= least
            assert found.status != "optimal" or value(tuple(found.items.tolist())) >= least


def test_a_huge_value_comes_and_goes_without_a_trace():
    oracle = Modular([0.3, -HUGE]).oracle()
    oracle.add(0)
    oracle.add(1)
    oracle.remove(1)
    assert oracle.value == 0.3


def test_a_small_gain_beside_a_huge_held_value_is_kept():
    assert ConditionalGain(Modular([HUGE, 0.25, 0.5]), [0])([1, 2]) == 0.75


def test_a_prohibitive_price_still_lets_the_optimum_be_proved():
    rows = np.random.default_rng(0).random((N, 3))
    objective = FacilityLocation(rows) + Modular(-HUGE * (np.arange(N) == 2))
    assert bisub.maximize(objective, bisub.AtMost(3)).status == "optimal"
