from itertools import product

import numpy as np
import pytest
from brute import random_coverage
from functions import FAMILIES, all_sets, draw, function_w, only_disjoint

import bisub
from bisub.theory import check

TYPES = ("A", "B")


def meet(x, y):
    return tuple(a & b for a, b in zip(x, y, strict=True))


def join(x, y):
    return tuple(a | b for a, b in zip(x, y, strict=True))


def directed_join(x, y):
    sets = join(x, y)
    return tuple(own.difference(*sets[:t], *sets[t + 1 :]) for t, own in enumerate(sets))


def holds(fn, sets, upper):
    """The lattice inequality, wherever its upper set is in the domain."""
    return all(
        fn(*x) + fn(*y) >= fn(*meet(x, y)) + fn(*upper(x, y)) - 1e-9
        for x, y in product(sets, repeat=2)
        if upper(x, y) in sets
    )


@pytest.mark.parametrize(("n", "n_types"), [(3, 2), (2, 3), (4, 1)])
def test_andos_conditions_agree_with_definition_5(n, n_types):
    sets, verdicts = set(all_sets(n, n_types, overlap=False)), set()
    for family, seed in product(FAMILIES, range(3)):
        fn, _ = draw(family, np.random.default_rng(seed), n, n_types)
        report = check(bisub.Function(fn, n, tuple("ABC"[:n_types])))
        assert report.exhaustive
        assert report.k_submodular == holds(fn, sets, directed_join)
        assert report.orthant_submodular == holds(fn, sets, join)
        assert report.monotone == all(fn(*meet(x, y)) <= fn(*x) for x in sets for y in sets)
        assert report.non_negative == all(fn(*x) >= 0 for x in sets)
        assert report.normalised == (fn(*[frozenset()] * n_types) == 0)
        verdicts.add((report.orthant_submodular, report.k_submodular))
    assert len(verdicts) == (3 if n_types > 1 else 2)


def test_submodular_agrees_with_the_lattice_form_of_definition_4():
    sets, verdicts = set(all_sets(2, 2, overlap=True)), set()
    for seed in range(60):
        rng = np.random.default_rng(seed)
        table = {x: sum(map(len, x)) ** 0.5 + rng.normal(0, 0.04) for x in sorted(sets, key=str)}
        f = bisub.Function(lambda *x, table=table: table[x], 2, TYPES)
        verdict = check(f, overlap=True).submodular
        assert verdict == holds(f.fn, sets, join)
        verdicts.add(verdict)
    assert verdicts == {True, False}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("most_sets", [None, 0])
def test_the_test_functions_have_what_they_declare(family, most_sets):
    fn, assume = draw(family, np.random.default_rng(0), 4, 2)
    f = bisub.Function(fn, 4, TYPES, assume)
    f.gain_work = 1e9  # Draws the smallest sample.
    assert check(f, most_sets=most_sets).assume >= assume


def test_overlap_is_left_alone_and_the_report_says_so():
    report = check(bisub.Function(only_disjoint(function_w), 2, TYPES))
    assert report.k_submodular
    assert not report.submodular
    assert "exhaustive: all 9 disjoint sets" in str(report)
    assert "submodular: not tested" in str(report)


def test_a_counterexample_can_be_read_and_replayed():
    f = bisub.Function(lambda a, b: len(a) * len(b), 3, TYPES)
    example = check(f).counterexamples["orthant-submodular"]
    assert str(example) == (
        "item 0 as A adds 0 to (A={}, B={}), and yet item 0 as A adds 1 to (A={}, B={1})"
    )
    assert [f(*sets) for sets in example.sets] == list(example.values) == [0, 0, 0, 1]


def test_a_large_function_is_sampled():
    def fn(a, b):
        return min(len(a), 10) + 2 * (len(b) >= 15) - 0.1 * max(0, len(a | b) - 70)

    report = check(bisub.Function(only_disjoint(fn), 100, TYPES))
    assert not report.exhaustive
    assert str(report).startswith("sampled")
    assert report.assume == {"non-negative"}
    for example in report.counterexamples.values():
        assert [fn(*sets) for sets in example.sets] == list(example.values)


@pytest.mark.parametrize("n", [0, 4, 300])
def test_a_built_in_objective_passes(n):
    cover = random_coverage(np.random.default_rng(0), n, TYPES)[0]
    cover.gain_work = 1e9
    report = check(cover)
    assert report.exhaustive == (n < 300)
    assert not report.counterexamples


def test_float32_rounding_is_no_counterexample():
    weights = np.random.default_rng(0).random(8).astype(np.float32)
    f = bisub.Function(lambda items: weights[list(items)].sum(), 8)
    assert check(f).submodular
    assert not check(f, tolerance=0).submodular


def test_bad_input_is_named():
    with pytest.raises(bisub.InputError, match="not an objective"):
        check(len)
    with pytest.raises(bisub.InputError, match=r"returned nan for \{'item': \[1\]\}"):
        check(bisub.Function(lambda items: np.nan if 1 in items else 0, 2))
