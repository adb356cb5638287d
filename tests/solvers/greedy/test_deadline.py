"""Time limits, on a clock that only the objective moves, so that no test depends on the machine."""

import numpy as np
import pytest

import bisub
from bisub.core import kernel
from bisub.solvers.methods.registry import METHODS

POLYMATROID = {"monotone", "submodular"}


class Clock:
    now = 0.0

    def slow(self, fn, seconds):
        def call(*sets):
            self.now += seconds
            return fn(*sets)

        return call


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(kernel._timer, "now", lambda: clock.now)
    return clock


def covering(n, types=("item",)):
    rng = np.random.default_rng(0)
    sets = [[set(rng.integers(0, 400, rng.integers(1, 25))) for _ in range(n)] for _ in types]

    def fn(*chosen):
        return len(
            set().union(*(own[i] for own, items in zip(sets, chosen, strict=True) for i in items))
        )

    return fn


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [5, 20, 40])
def test_a_limit_too_short_for_greedy_still_gives_every_pick_in_time(clock, method, limit):
    fn = covering(1000)
    greedy = bisub.maximize(
        bisub.Function(fn, 1000, assume=POLYMATROID), bisub.AtMost(20), method="greedy"
    )
    f = bisub.Function(clock.slow(fn, 0.02), 1000, assume=POLYMATROID)
    found = bisub.maximize(f, bisub.AtMost(20), method=method, time_limit=limit)
    assert (len(found), found.status, found.guarantee) == (20, "time limit", None)
    assert found.gains.sum() == found.value == fn(found.items) >= 0.8 * greedy.value
    assert clock.now <= limit + 1


def test_with_no_time_there_is_a_pick_and_with_fill_all_of_them(clock):
    f = bisub.Function(clock.slow(len, 3.0), 500)
    assert len(bisub.maximize(f, bisub.AtMost(9), time_limit=0)) >= 1
    assert clock.now <= 30
    assert len(bisub.maximize(f, bisub.AtMost(9), time_limit=0, fill=True)) == 9


def test_fill_is_honoured_after_greedy_has_run_out_of_gains(clock):
    f = bisub.Function(clock.slow(lambda items: min(len(items), 3), 0.01), 200)
    assert len(bisub.maximize(f, bisub.AtMost(9), time_limit=15, fill=True)) == 9


def test_a_target_is_reached_without_a_pick_to_spare(clock):
    fn = covering(1000)
    f = bisub.Function(clock.slow(fn, 0.002), 1000, assume=POLYMATROID)
    found = bisub.cheapest(f, 250, time_limit=1)
    assert (found.value >= 250, found.status) == (True, "time limit")
    assert all(fn(set(found.items) - {item}) < 250 for item in found.items)


@pytest.mark.parametrize(
    "method", [name for name in METHODS if name not in ("stochastic", "continuous")]
)
def test_every_typing_of_the_kept_items_has_its_greedy_first(clock, method):
    cover = covering(60, "ab")

    def fn(a, b):
        return cover(a, b) + 1000 * len(b & {0, 1})

    limit, kept = bisub.Budget(14, {"a": 1, "b": 2}), {"keep": [0, 1]}
    f = bisub.Function(clock.slow(fn, 0.01), 60, ("a", "b"), POLYMATROID)
    greedy = bisub.maximize(f, limit, method="greedy", **kept)
    found = bisub.maximize(f, limit, method=method, time_limit=1.4 * clock.now, **kept)
    assert found.value >= greedy.value > 2000
    assert found.upper_bound >= found.value
