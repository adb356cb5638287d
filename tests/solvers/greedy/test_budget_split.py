from itertools import product

import pytest

import bisub
from bisub.solvers.greedy.budget_split import maximal_splits
from bisub.solvers.request import Request


def splits(types, *constraints):
    objective = bisub.Function(lambda *sets: 0, 50, types)
    return maximal_splits(Request(objective, None, None, False).without_keep(constraints))


def test_the_splits_of_the_papers_example():
    assert splits(("A", "B"), bisub.Budget(11, {"A": 3, "B": 1})) == [
        (0, 11),
        (1, 8),
        (2, 5),
        (3, 2),
    ]


def test_splits_are_the_maximal_feasible_counts():
    def fits(a, b, c):
        return 0.7 * a + 1.5 * b + 2 * c <= 9 and a + b + c <= 7 and b <= 3

    expected = [
        (a, b, c)
        for a, b, c in product(range(8), repeat=3)
        if fits(a, b, c) and not (fits(a + 1, b, c) or fits(a, b + 1, c) or fits(a, b, c + 1))
    ]
    budget = bisub.Budget(9, {"a": 0.7, "b": 1.5, "c": 2})
    assert splits(tuple("abc"), budget, bisub.AtMost(7), bisub.AtMost({"b": 3})) == expected


def test_too_many_splits_are_refused():
    with pytest.raises(bisub.InputError, match="splits"):
        splits(tuple("abcdefg"), bisub.AtMost(40))
