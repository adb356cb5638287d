"""The statements of Singh, Guillory and Bilmes (2012), and the places where they need care."""

import math
from itertools import product

import numpy as np
import pytest
from brute import Rules, subsets
from functions import (
    all_sets,
    directed_cut,
    draw,
    function_w,
    k_submodular,
    monotone_submodular,
    only_disjoint,
    profit,
)

import bisub
from bisub import AtMost, Budget, Function
from bisub.solvers.bounds.majorants import Majorants
from bisub.solvers.greedy.budget_split import maximal_splits
from bisub.solvers.request import Request
from bisub.theory import check, extend, find_extension

TYPES = ("A", "B")
SIMPLE = [monotone_submodular, directed_cut, profit]


def drawn(family, n=3, seeds=4):
    for seed in range(seeds):
        fn, assume = draw(family, np.random.default_rng(seed), n, 2)
        yield Function(fn, n, TYPES, assume)


def duplicated(f):
    """The function g of section 3.1, on two copies of the ground set."""
    return Function(lambda copies: f.fn(*f.sets(copies)), len(f.options))


def problem_of(f, *constraints):
    return Request(f, None, None, False).problems(constraints)[0][0]


def bounds_at(f, chosen, *constraints):
    problem = problem_of(f, *constraints)
    return [m.constant + problem.capacity(m.weights) for m in Majorants(problem).at(chosen)]


@pytest.mark.parametrize("family", SIMPLE)
def test_lemma_1_the_duplicated_function_is_submodular(family):
    for g in map(duplicated, drawn(family, seeds=2)):
        sets = list(map(frozenset, subsets(range(6))))
        assert all(
            g.fn(x) + g.fn(y) >= g.fn(x | y) + g.fn(x & y) - 1e-9 for x, y in product(sets, sets)
        )


def test_lemma_2_an_extension_may_have_to_be_negative():
    g = Function(lambda items: 2 - len(items), 4)
    assert find_extension(g, AtMost(2), monotone=False) is None
    assert extend(g, AtMost(2))({0, 1, 2}) == -1


def test_lemma_3_an_extension_may_have_to_fall():
    g = Function(lambda items: 2 if items == {1, 2} else min(len(items), 1), 3)
    assert find_extension(g, AtMost(2)) is None
    assert find_extension(g, AtMost(2), monotone=False)({0, 1, 2}) <= 1


@pytest.mark.parametrize("family", SIMPLE)
def test_proposition_1_simple_implies_submodular_in_every_orthant(family):
    for report in map(check, drawn(family)):
        assert report.submodular
        assert report.orthant_submodular


@pytest.mark.parametrize("family", [monotone_submodular, directed_cut])
@pytest.mark.parametrize(("by_type", "total", "disjoint"), list(product([False, True], repeat=3)))
def test_corollary_1_every_mix_of_constraints_has_a_constant_factor(
    family, by_type, total, disjoint
):
    rules = Rules(4, TYPES, [], [], {"overlap": not disjoint})
    if by_type:
        rules.constraints.append(AtMost({"A": 1, "B": 2}))
        rules.tests.append(lambda pairs: np.less(list(map(len, rules.sets(pairs))), [2, 3]).all())
    if total:
        rules.constraints.append(AtMost(2))
        rules.tests.append(lambda pairs: len(pairs) <= 2)
    for f in drawn(family, n=4, seeds=2):
        optimum = rules.optimum(f.fn)
        for method in ("auto", "local-search", "randomized"):
            found = bisub.maximize(
                f, *rules.constraints, method=method, effort=0.1, **rules.arguments
            )
            rules.check(found, f.fn, optimum)
            enumerated = method == "auto" and found.status is bisub.Status.OPTIMAL
            assert enumerated or found.guarantee.ratio >= 1 / 5


def test_corollary_2_simple_and_monotone_implies_directed():
    assert all(check(f).k_submodular for f in drawn(monotone_submodular))
    assert not all(check(f).k_submodular for f in drawn(profit))


def test_corollary_3_directed_is_submodular_over_the_partition_matroid():
    for f in drawn(k_submodular):
        g, sets = duplicated(f).fn, list(map(frozenset, subsets(range(6))))
        pairs = [(x, y) for x in sets for y in sets if len({o // 2 for o in x | y}) == len(x | y)]
        assert all(g(x) + g(y) >= g(x | y) + g(x & y) - 1e-9 for x, y in pairs)


def test_the_two_forms_of_definition_4_differ():
    f = Function(lambda a, b: float(bool(a and b)), 1, TYPES)
    # The first form tests an item outside both sets, so it sees only the orthants.
    report = check(f, overlap=True)
    assert report.orthant_submodular
    assert not report.submodular
    assert not check(duplicated(f)).submodular


def test_a_budget_of_11_has_four_maximal_splits():
    f = Function(lambda a, b: 0, 11, TYPES)
    problem = problem_of(f, Budget(11, {"A": 3, "B": 1}))
    assert sorted(maximal_splits(problem)) == [(0, 11), (1, 8), (2, 5), (3, 2)]


def test_one_third_is_tight_for_greedy_within_a_split():
    cover = bisub.Coverage({"A": [["x"], ["y"], []], "B": [["z"], [], ["x"]]})
    caps = AtMost({"A": 1, "B": 2})
    found = bisub.maximize(cover, caps, method="greedy")
    assert (found.value, found.guarantee.ratio) == (1, 1 / 3)
    assert bisub.maximize(cover, caps).value == 3


def test_cost_by_type_needs_a_search_that_changes_types():
    f = Function(lambda a, b: 2 * len(a) + 100 * len(b), 10, TYPES, {"monotone", "submodular"})
    budget = Budget(1000, {"A": 1, "B": 100})
    assert f(range(10), []) == 20  # Where gain for the cost leads.
    assert bisub.maximize(f, budget).value == 1000


def test_one_coordinate_order_guarantees_nothing_but_the_better_of_both_does():
    f = Function(lambda a, b: len(a) + 1000 * len(b), 1, TYPES, {"monotone", "submodular"})
    assert f({0}, []) == 1  # A goes first and takes the only item.
    found = bisub.maximize(f, AtMost({"A": 1, "B": 1}), method="coordinate", as_published=True)
    assert found.value == 1000
    assert found.guarantee.ratio == pytest.approx((1 - 1 / math.e) / 2)


def test_w_is_monotone_and_directed_but_has_no_monotone_extension():
    w = Function(only_disjoint(function_w), 2, TYPES)
    assert check(w).assume >= {"monotone", "k-submodular"}
    assert find_extension(w) is None
    for g in (extend(w), find_extension(w, monotone=False)):
        assert check(g).submodular
        assert all(g(*sets) == function_w(*sets) for sets in all_sets(2, 2, overlap=False))


def test_the_monotone_bound_counts_the_other_types_of_a_chosen_item():
    f = Function(lambda a, b: 2 if b else len(a), 1, TYPES, {"monotone", "submodular"})
    assert min(bounds_at(f, [0])) == 2


def test_the_k_submodular_bound_on_w_is_not_the_naive_1():
    w = Function(only_disjoint(function_w), 2, TYPES, {"monotone", "k-submodular"})
    found = bisub.maximize(w, method="greedy")
    assert found.value == 1
    assert min(found.upper_bound, *bounds_at(w, found.options)) >= 2


def test_a_function_that_is_not_monotone_does_not_get_the_monotone_bound():
    f = Function(lambda s: 3 if 0 in s else 2 * len(s), 3, assume={"non-negative", "submodular"})
    found = bisub.maximize(f, method="greedy")
    assert found.value == 3
    assert min(found.upper_bound, *bounds_at(f, [0])) >= 4
