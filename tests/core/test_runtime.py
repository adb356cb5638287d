import math
import threading

import pytest
from threadpoolctl import threadpool_info

from bisub.core import runtime
from bisub.core.runtime import (
    OutOfTime,
    call_limits,
    overtime,
    parallel_for,
    thread_count,
    time_left,
)

HEAVY = 1e6


def seen_by_both_threads(look):
    """What `look` returns in a task of the caller's thread, and in one of the pool's."""
    both, seen = threading.Barrier(2, timeout=30), {}

    def task(start, stop):
        if threading.get_ident() not in seen:
            seen[threading.get_ident()] = look()
            both.wait()

    parallel_for(task, 16, HEAVY)
    return list(seen.values())


def test_a_deadline_reaches_the_pool():
    with call_limits(2, time_limit=1000):
        assert all(left <= 1000 for left in seen_by_both_threads(time_left))
        with overtime():
            assert seen_by_both_threads(time_left) == [math.inf] * 2


def test_nested_work_shares_the_threads_of_the_call(monkeypatch):
    monkeypatch.setattr(runtime, "_cores", lambda: 8)
    with call_limits(2):
        assert seen_by_both_threads(thread_count) == [1, 1]
        assert thread_count() == 2


def test_nested_work_stops_at_the_deadline():
    done = []
    with call_limits(2, time_limit=0), pytest.raises(OutOfTime):
        parallel_for(
            lambda *_: parallel_for(lambda *piece: done.append(piece), 16, HEAVY), 16, HEAVY
        )
    assert len(done) <= 2


def test_a_thread_limit_holds_blas_too(monkeypatch):
    monkeypatch.setattr(runtime, "_cores", lambda: 8)
    with call_limits(1):
        assert min(p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas") == 1
