import pickle
from functools import cache

import numpy as np
import pytest
from brute import subsets
from functions import DISJOINT_ONLY, all_sets, draw, monotone_submodular, only_disjoint

import bisub
from bisub.theory import check, extend, find_extension

TYPES = ("A", "B")


@pytest.mark.parametrize("family", DISJOINT_ONLY)
@pytest.mark.parametrize(("n", "types"), [(4, TYPES), (3, ("A", "B", "C"))])
def test_theorem_2_gives_a_submodular_function_that_agrees_with_f(family, n, types):
    fn, assume = draw(family, np.random.default_rng(0), n, len(types))
    g = pickle.loads(pickle.dumps(extend(bisub.Function(fn, n, types, assume))))
    assert check(g).submodular
    disjoint = list(all_sets(n, len(types), overlap=False))
    assert [g(*sets) for sets in disjoint] == [fn(*sets) for sets in disjoint]
    best = bisub.maximize(g, method="exact")
    assert best.value == pytest.approx(max(fn(*sets) for sets in disjoint))


def test_pairs_give_the_papers_minimum_over_all_unions_on_any_independence_system():
    maximal = [{0, 1, 2}, {2, 3}, {4}]

    def independent(items):
        return any(items <= own for own in maximal)

    fn, _ = draw(monotone_submodular, np.random.default_rng(3), 5, 1)

    @cache
    def by_the_proof(whole):
        if independent(whole):
            return fn(whole)
        parts = [frozenset(part) for part in subsets(whole) if len(part) < len(whole)]
        unions = [(x, y) for x in parts for y in parts if x | y == whole]
        return min(by_the_proof(x) + by_the_proof(y) - by_the_proof(x & y) for x, y in unions)

    f = bisub.Function(lambda items: fn(items) if independent(items) else None, 5)
    g = extend(f, independent=independent)
    for items in map(frozenset, subsets(range(5))):
        assert g(items) == pytest.approx(by_the_proof(items))


def test_an_item_outside_the_system_adds_nothing():
    g = extend(bisub.Function(lambda s: len(s) ** 0.5, 3), bisub.Budget(2, [1, 1, 5]))
    assert g({0, 1, 2}) == pytest.approx(g({0, 1}))


def test_theorem_3_finds_what_theorem_2_misses():
    missed = 0
    for seed in range(40):
        fn, _ = draw(monotone_submodular, np.random.default_rng(seed), 3, 2)
        f = bisub.Function(only_disjoint(fn), 3, TYPES)
        g = find_extension(f)
        assert check(g, tolerance=1e-8).assume >= {"non-negative", "monotone", "submodular"}
        assert all(g(*sets) == fn(*sets) for sets in all_sets(3, 2, overlap=False))
        if not check(extend(f)).monotone:
            missed += 1
            best = bisub.maximize(g, bisub.AtMost(2), method="greedy")
            assert best.guarantee.ratio == 1 / 2
    assert missed


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e6)])
def test_the_verdict_does_not_depend_on_units(scale, offset):
    def f(both):
        return bisub.Function(lambda a, b: offset + scale * (bool(a | b) + both(a, b)), 2, TYPES)

    assert find_extension(f(lambda a, b: len(b) == 2)) is None
    assert find_extension(f(lambda a, b: len(a | b) == 2)) is not None


def test_a_function_whose_gains_grow_has_no_extension():
    f = bisub.Function(lambda a, b: len(a) ** 2, 2, TYPES)
    assert find_extension(f) is None
    with pytest.raises(bisub.InputError, match="no submodular extension, because item 0 as A"):
        extend(f)


@pytest.mark.parametrize(("call", "n"), [(extend, 11), (find_extension, 6), (extend, 10**5)])
def test_too_large_a_function_is_refused_before_it_is_called(call, n):
    with pytest.raises(bisub.InputError, match=f"at most .* not {2 * n}"):
        call(bisub.Function(pytest.fail, n, TYPES))
