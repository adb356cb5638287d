"""The quality of the solvers, and what bisub adds to the cost of a user's own function."""

import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
from timing import header, row, run_cases, timed

import bisub
from bisub.theory import check, extend, find_extension

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from brute import random_rules
from functions import FAMILIES, all_sets, draw

POLYMATROID = {"monotone", "submodular"}


def optimum():
    """How often `auto` matches brute force, on up to 8 items and 2 or 3 types."""
    header("Function", "Problems", "auto is optimal", "greedy is optimal")
    for family in FAMILIES:
        hits = []
        for seed in range(1000, 1040):
            rng = np.random.default_rng(seed)
            n, types = int(rng.integers(4, 9)), ("A", "B", "C")[: 2 + seed % 2]
            rules, (fn, assume) = random_rules(rng, n, types), draw(family, rng, n, len(types))
            if (best := rules.optimum(fn)) is not None:
                f = bisub.Function(fn, n, types, assume)
                found = [
                    bisub.maximize(f, *rules.constraints, method=method, **rules.arguments).value
                    for method in ("auto", "greedy")
                ]
                hits.append(np.isclose(found, best, rtol=1e-9))
        row(family.__name__, len(hits), *(f"{share:.0%}" for share in np.mean(hits, axis=0)))
    f = bisub.Function(lambda a, b: 2 * len(a) + 100 * len(b), 10, ("A", "B"), POLYMATROID)
    value = bisub.maximize(f, bisub.Budget(1000, {"A": 1, "B": 100})).value
    print(f"\nTen items at (cost 1, value 2) or (cost 100, value 100), budget 1,000: {value:g}")


def overhead():
    """The share of greedy's time that goes to a function of 20 µs."""
    header("Items", "Types", "Constraint", "Declared", "Calls", "Seconds", "Inside the function")
    cases = [(50, 2, 10), (1000, 1, 20), (1000, 2, 50), (10_000, 3, 100), (300, 2, None)]
    for (n, n_types, k), assume in product(cases, (POLYMATROID, set())):
        if not assume and n > 1000:
            continue
        types = ("A", "B", "C")[:n_types]
        limit = bisub.AtMost(k) if k else bisub.Budget(30, {"A": 3, "B": 1})
        fn = _Slow(np.random.default_rng(0).random((n_types, n)).tolist())
        f = bisub.Function(fn, n, types, assume)
        bisub.maximize(f, limit, method="greedy")
        fn.calls, fn.seconds = 0, 0.0
        seconds, _ = timed(lambda f=f, c=limit: bisub.maximize(f, c, method="greedy"), 1, False)
        declared = "monotone submodular" if assume else "nothing"
        row(n, n_types, limit, declared, fn.calls, seconds, f"{fn.seconds / seconds:.0%}")


class _Slow:
    """A concave function of a sum for each type, padded to 20 µs."""

    def __init__(self, weights):
        self.weights, self.calls, self.seconds = weights, 0, 0.0

    def __call__(self, *sets):
        start = time.perf_counter()
        pairs = zip(self.weights, sets, strict=True)
        value = sum(sum(map(weight.__getitem__, items)) ** 0.5 for weight, items in pairs)
        while (now := time.perf_counter()) < start + 20e-6:
            pass
        self.calls, self.seconds = self.calls + 1, self.seconds + now - start
        return value


def theory():
    """`check` against the time to tabulate 10 items in 2 types, and the largest extensions."""
    masks = np.random.default_rng(0).integers(2**40, size=(2, 10)).tolist()

    def covered(a, b):
        union = 0
        for item in a:
            union |= masks[0][item]
        for item in b:
            union |= masks[1][item]
        return union.bit_count()

    subsets = [items for (items,) in all_sets(10, 1, overlap=False)]
    header("Domain", "Sets", "Tabulate, s", "check, s", "Multiple")
    for overlap in (False, True):

        def tabulate(overlap=overlap):
            pairs = product(subsets, subsets)
            return {(a, b): covered(a, b) for a, b in pairs if overlap or a.isdisjoint(b)}

        building, table = timed(tabulate, 1, warm=False)
        f = bisub.Function(lambda *sets, table=table: table[sets], 10, ("A", "B"))
        checking, report = timed(lambda f=f, o=overlap: check(f, overlap=o), 1, warm=False)
        assert report.exhaustive and report.k_submodular
        row("all" if overlap else "disjoint", len(table), building, checking, checking / building)
    header("Call", "Items × types", "Seconds")
    for call, n in [(extend, 10), (find_extension, 5)]:
        f = bisub.Function(covered, n, ("A", "B"))
        row(call.__name__, 2 * n, timed(lambda f=f, call=call: call(f), 1)[0])


def methods():
    """Every method on one coverage problem of 5,000 sets, under a count and under quotas."""
    rng = np.random.default_rng(0)
    cover = bisub.Coverage([rng.integers(20_000, size=rng.integers(10, 90)) for _ in range(5000)])
    limits = {"count": bisub.AtMost(200), "quotas": bisub.Quota(np.arange(5000) % 50, 4)}
    header("Constraint", "Method", "Seconds", "Value", "Bound", "Guarantee")
    names = "greedy", "stochastic", "randomized", "continuous", "local-search", "auto"
    for (name, limit), method in product(limits.items(), names):
        seconds, found = timed(
            lambda c=limit, m=method: bisub.maximize(cover, c, method=m, as_published=True), 1
        )
        ratio = found.guarantee.ratio if found.guarantee else "none"
        row(name, method, seconds, found.value, found.upper_bound, ratio)


if __name__ == "__main__":
    run_cases({"optimum": optimum, "overhead": overhead, "theory": theory, "methods": methods})
