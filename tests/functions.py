"""Random functions of each class, as plain Python, with what may be assumed of each."""

from functools import cache
from itertools import product

import numpy as np
from brute import random_coverage, subsets


def pairs_in(sets):
    return [(item, kind) for kind, items in enumerate(sets) for item in items]


def all_sets(n, n_types, overlap):
    choices = [kinds for kinds in subsets(range(n_types)) if overlap or len(kinds) <= 1]
    for assignment in product(choices, repeat=n):
        yield tuple(
            frozenset(item for item, kinds in enumerate(assignment) if kind in kinds)
            for kind in range(n_types)
        )


def only_disjoint(fn):
    def guarded(*sets):
        assert sum(map(len, sets)) == len(frozenset().union(*sets)), "called on sets that overlap"
        return fn(*sets)

    return guarded


def monotone_submodular(rng, n, n_types):
    offset, (_, fn) = rng.choice([0, 0, 1.5]), random_coverage(rng, n, range(n_types))
    return lambda *sets: offset + fn(*sets), {"monotone", "submodular"}


def below_zero(rng, n, n_types):
    """Monotone and submodular, but with no ratio to speak of."""
    fn, assume = monotone_submodular(rng, n, n_types)
    return lambda *sets: fn(*sets) - 4, assume


def directed_cut(rng, n, n_types):
    size = n * n_types
    weight = rng.integers(0, 5, (size, size)) * (rng.random((size, size)) < rng.uniform(0.2, 0.8))

    def fn(*sets):
        inside = np.zeros(size)
        inside[[item * n_types + kind for item, kind in pairs_in(sets)]] = 1
        return float(inside @ weight @ (1 - inside))

    return fn, {"non-negative", "submodular"}


def profit(rng, n, n_types):
    """Coverage less a price for each pick: submodular, and of either sign."""
    (covered, _), price = monotone_submodular(rng, n, n_types), rng.uniform(0, 2, (n, n_types))
    return lambda *sets: covered(*sets) - sum(price[p] for p in pairs_in(sets)), {"submodular"}


def monotone_k_submodular(rng, n, n_types):
    """Sums of the function W on pairs of items, which has no monotone submodular extension."""
    terms = [
        (rng.choice(n, min(n, 2), replace=False), rng.integers(n_types, size=2), rng.random())
        for _ in range(n + 1)
    ]
    covered, _ = monotone_submodular(rng, n, n_types)
    share = rng.choice([0, 0.2])

    def fn(*sets):
        kind_of, total = dict(pairs_in(sets)), share * covered(*sets)
        for items, kinds, weight in terms:
            held = [kind_of.get(item) for item in items]
            total += weight * (any(kind is not None for kind in held) + (held == list(kinds)))
        return total

    return only_disjoint(fn), {"monotone", "k-submodular"}


def k_submodular(rng, n, n_types):
    """Adds gains by type of which one may be negative, though no two sum below zero."""
    monotone, _ = monotone_k_submodular(rng, n, n_types)
    size = rng.uniform(0, 1.5, (n, 1))
    extra = size + rng.random((n, n_types)) * (rng.random((n, n_types)) < 0.5)
    extra[np.arange(n), rng.integers(n_types, size=n)] = -size[:, 0]

    def fn(*sets):
        return monotone(*sets) + size.sum() + sum(extra[pair] for pair in pairs_in(sets))

    return fn, {"non-negative", "k-submodular"}


def orthant_submodular(rng, n, n_types):
    (monotone, _), price = monotone_k_submodular(rng, n, n_types), rng.uniform(0, 1, (n, n_types))
    return lambda *s: monotone(*s) - sum(price[p] for p in pairs_in(s)), {"orthant-submodular"}


def only_monotone(rng, n, n_types):
    fn, _ = monotone_submodular(rng, n, n_types)
    return lambda *sets: fn(*sets) ** 2, {"monotone"}


def unstructured(rng, n, n_types):
    salt = int(rng.integers(2**31))

    def fn(*sets):
        return float(hash((salt, *sorted(pairs_in(sets)))) % 1009 - 300)

    return fn, set()


DISJOINT_ONLY = [monotone_k_submodular, k_submodular, orthant_submodular]
FAMILIES = [
    monotone_submodular,
    below_zero,
    directed_cut,
    profit,
    *DISJOINT_ONLY,
    only_monotone,
    unstructured,
]


def draw(family, rng, n, n_types, overlap=False):
    """A function that fails if it is called where the library has no right to call it."""
    fn, assume = family(rng, n, n_types)
    return cache(fn if overlap or "submodular" in assume else only_disjoint(fn)), assume


def function_w(a, b):
    return 2.0 if len(b) == 2 else float(bool(a or b))
