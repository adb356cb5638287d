import pickle

import numpy as np
import pytest
from brute import pairs_of, random_costs, random_coverage, random_rules
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

import bisub


@pytest.mark.parametrize("method", ["auto", "greedy", "local-search", "exact"])
@settings(max_examples=60)
@given(seed=st.integers(0, 2**32), n_types=st.integers(1, 2), overlap=st.booleans())
def test_cost_and_lower_bound_against_brute_force(method, seed, n_types, overlap):
    rng = np.random.default_rng(seed)
    types, n = "AB"[:n_types], int(rng.integers(1, 6))
    objective, fn = random_coverage(rng, n, types)
    rules, cost = random_rules(rng, n, types, overlap, chance=0.15), random_costs(rng, n, types)
    table = [
        (fn(*rules.sets(pairs)), sum(cost[kind][item] for item, kind in pairs))
        for pairs in rules.solutions()
    ]
    if not table:
        return
    target = max(table)[0] * rng.choice([0.3, 0.8, 1.0])
    least = min(spent for value, spent in table if value >= target - 1e-12)
    arguments = {
        "cost": cost,
        "method": method,
        "effort": 0 if method == "exact" else 0.02,
        **rules.arguments,
    }
    try:
        found = bisub.cheapest(objective, target, *rules.constraints, **arguments)
    except bisub.Unreachable:
        assert method not in ("auto", "exact")
        return
    assert rules.feasible(pairs_of(found))
    assert found.value >= target - 1e-9
    assert found.cost == pytest.approx(sum(cost[kind][item] for item, kind in pairs_of(found)))
    assert found.lower_bound <= least + 1e-12
    assert found.upper_bound >= max(v for v, spent in table if spent <= found.cost) - 1e-12
    if method in ("auto", "exact"):
        assert (found.cost, found.status) == (pytest.approx(least), "optimal")


def test_an_unreachable_target_reports_the_most():
    cover = bisub.Coverage([[0, 1], [1, 2]], weights=[1, 2, 4, 8])
    with pytest.raises(bisub.Unreachable, match="the most is 7") as caught:
        bisub.cheapest(cover, 10)
    assert pickle.loads(pickle.dumps(caught.value)).best.value == 7


def test_decimal_costs_do_not_send_the_search_round_in_circles():
    sets = [[3, 5], [2, 3, 5], [1, 3, 4, 5], [0, 1, 2, 4, 5, 6], [1, 2, 3, 6], [0, 4, 6]]
    cost = [3 * 0.1, 2.2, 0.5, 1.5, 2.7, 2.7]
    found = bisub.cheapest(bisub.Coverage(sets), 7, bisub.AtMost(3), cost=cost, time_limit=60)
    assert (sorted(found.items), found.status) == ([0, 3], "optimal")


def test_a_start_that_reaches_the_target_is_never_made_dearer():
    rng = np.random.default_rng(0)
    cover, cost = bisub.Coverage(rng.random((150, 50)) < 0.08), rng.integers(1, 30, 150)
    best = bisub.cheapest(cover, 50, cost=cost, method="exact")
    again = bisub.cheapest(cover, 50, cost=cost, method="greedy", start=best.options)
    assert again.cost == best.cost < bisub.cheapest(cover, 50, cost=cost, method="greedy").cost


def test_a_target_of_zero_costs_nothing():
    found = bisub.cheapest(bisub.Coverage([[0], [1]]), 0)
    assert (len(found), found.cost, found.lower_bound) == (0, 0, 0)


def test_the_published_optimum_of_scp41(data):
    numbers = iter(map(int, (data / "networks/scp41.txt").read_text().split()))
    n_rows, n_sets = next(numbers), next(numbers)
    cost = [next(numbers) for _ in range(n_sets)]
    covers = np.zeros((n_sets, n_rows), dtype=bool)
    for row in range(n_rows):
        covers[[next(numbers) - 1 for _ in range(next(numbers))], row] = True
    found = bisub.cheapest(bisub.Coverage(covers), n_rows, cost=cost)
    assert found.value == n_rows
    assert 0.98 * 429 <= found.lower_bound <= 429 <= found.cost <= 1.01 * 429


@pytest.mark.parametrize("seed", range(3))
def test_weighted_set_cover_agrees_with_the_plain_model(seed):
    rng = np.random.default_rng(seed)
    covers, cost = rng.random((150, 50)) < 0.08, rng.integers(1, 30, 150)
    rows = LinearConstraint(1.0 * covers.T, lb=1)
    least = round(milp(cost, constraints=rows, integrality=1, bounds=(0, 1)).fun)
    quick = bisub.cheapest(bisub.Coverage(covers), 50, cost=cost)
    assert quick.lower_bound <= least <= quick.cost <= 1.03 * least
    proved = bisub.cheapest(bisub.Coverage(covers), 50, cost=cost, method="exact", effort=0)
    assert (proved.value, proved.cost, proved.lower_bound) == (50, least, least)
