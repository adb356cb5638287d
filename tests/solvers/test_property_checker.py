from collections import Counter

import numpy as np
import pytest
from functions import draw, monotone_k_submodular

import bisub
from bisub.solvers.methods.registry import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_a_gain_that_grows_is_shown(method):
    f = bisub.Function(lambda s: len(s) ** 2, 6, assume={"monotone", "submodular"})
    witness = r"declared submodular, but item (\d) adds 1 to \{\}, and yet item \1 adds \d+ to \{\d"
    with pytest.raises(bisub.InputError, match=witness):
        bisub.maximize(f, bisub.AtMost(3), method=method)


@pytest.mark.parametrize(
    ("assume", "fn", "witness"),
    [
        ("monotone", lambda a, b: len(a) - len(b), "item 0 as B adds -1 to (A={}, B={})"),
        ("non-negative", lambda a, b: len(a) - len(b), "its value at (A={}, B={0}) is -1"),
        ("non-negative", lambda a, b: len(a | b) - 1, "its value at (A={}, B={}) is -1"),
        ("k-submodular", lambda a, b: len(a) - 2 * len(b), "adds -2 to (A={}, B={}), and item 0"),
        ("orthant-submodular", lambda a, b: len(a) * (1 + len(a)), "adds 4 to (A={0}, B={})"),
    ],
)
def test_each_property_has_its_witness(assume, fn, witness):
    with pytest.raises(bisub.InputError, match=f"declared {assume}") as caught:
        bisub.maximize(bisub.Function(fn, 4, ("A", "B"), assume), method="greedy")
    assert witness in str(caught.value)


def test_a_users_own_objective_is_watched_and_a_built_in_one_is_not():
    class Squared(bisub.Coverage):
        def oracle(self):
            return bisub.Function(lambda s: len(s) ** 2, 3).oracle()

    assert not bisub.Coverage([[0]]).assumed
    with pytest.raises(bisub.InputError, match="declared submodular"):
        bisub.maximize(Squared([[0], [1], [2]]), method="greedy")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e6), (0, 1e-3)])
def test_rounding_raises_no_alarm(dtype, scale, offset):
    weights = (np.random.default_rng(0).random(60) * scale).astype(dtype)

    def fn(items):
        return weights[list(items)].sum(initial=dtype(offset))

    f = bisub.Function(fn, 60, assume={"monotone", "submodular"})
    assert bisub.maximize(f, bisub.AtMost(40), method="local-search", effort=0.02).value > 0


@pytest.mark.parametrize("assume", [{"monotone", "k-submodular"}, set()])
@pytest.mark.parametrize(
    "constraint", [bisub.AtMost(9), bisub.Budget(12, {"A": 3, "B": 1, "C": 2})]
)
@pytest.mark.parametrize("keep", [None, [2, 5]])
def test_greedy_asks_for_no_sets_twice_and_none_that_overlap(assume, constraint, keep):
    (fn, _), calls = draw(monotone_k_submodular, np.random.default_rng(0), 12, 3), Counter()

    def counted(*sets):
        calls[sets] += 1
        return fn(*sets)

    f = bisub.Function(counted, 12, ("A", "B", "C"), assume)
    bisub.maximize(f, constraint, method="greedy", keep=keep)
    assert set(calls.values()) == {1}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda f: 2 * f + f,
        lambda f: bisub.ConditionalGain(f, [0]),
        lambda f: bisub.PerType({"A": f}),
    ],
)
def test_a_wrapped_function_is_still_watched(wrap):
    f = bisub.Function(lambda s: len(s) ** 2, 6, assume={"monotone", "submodular"})
    with pytest.raises(bisub.InputError, match="declared submodular"):
        bisub.maximize(wrap(f), method="greedy")
