import numpy as np

import bisub
from bisub.solvers.derived.completion import completed
from bisub.solvers.derived.curve import budget_curve
from bisub.solvers.derived.equals import cheapest_equal
from bisub.solvers.derived.recounted import RecountedTarget

VALUES = bisub.Modular([5, 4, 3, 2, 1])
NONE = np.empty(0, np.int64)


def best_within(budget, start=()):
    return bisub.maximize(VALUES, bisub.Budget(budget, 1), start=start)


def test_completion_keeps_the_given_picks_and_stops_at_the_target():
    found = completed(VALUES, [bisub.Budget(5, 1)], np.array([4]), np.array([3]), "given", target=7)
    assert (found.items.tolist(), found.value, found.upper_bound) == ([4, 0, 3], 8, None)


def test_a_curve_never_goes_down_and_keeps_each_bound():
    def search(budget, start):
        return best_within(1).with_bounds(12) if budget == 3 else best_within(budget, start)

    curve = budget_curve(search, [1, 3, 4], 2, best_within(2))
    found = [(budget, each.value, each.upper_bound) for budget, each in curve.items()]
    assert found == [(1, 5, 5), (2, 9, 9), (3, 9, 12), (4, 14, 14)]


def test_the_cheapest_equal_keeps_the_bound():
    cover, cost = bisub.Coverage([[0, 1], [0], [1]]), [5, 1, 1]
    dear = completed(cover, [bisub.Budget(9, cost)], NONE, np.array([0]), "given").with_bounds(2)
    found = cheapest_equal(cover, dear, cost=cost)
    assert (found.cost, found.upper_bound, found.status) == (2, 2, bisub.Status.OPTIMAL)


def test_a_recounted_target_costs_the_least_that_passes():
    target = RecountedTarget(
        bisub.cheapest(VALUES, 9), lambda s: 9 - 0.8 * s.value, lambda s: s, unit=1, gap=0
    )
    assert not target.reached
    target.raise_aim(lambda aim, _: bisub.cheapest(VALUES, aim + 3), most=15)
    assert target.best.cost == 4
    target.lower_cost(best_within, least=0)
    assert (target.best.cost, target.result(None).lower_bound) == (3, 2)
