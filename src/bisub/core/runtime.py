"""The thread count and deadline of the call in progress, and work spread under them."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache

from bisub.core.arrays import real_number, whole_number
from bisub.core.blas import one_blas_thread
from bisub.core.kernel import clock

# Work is counted in nanoseconds of one typical core. It is an estimate made from sizes, never
# a measurement, so it is the same in every run.
_WORTH_A_THREAD = 400_000
_LONGEST_CALL = 20_000_000

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """Unwinds a solver at its time limit."""


@contextmanager
def limits(threads: int | None = None, time_limit: float | None = None) -> Iterator[None]:
    """Set the limits for the code inside. `None` keeps the enclosing one."""
    count = _threads.get() if threads is None else whole_number(threads, "threads", least=1)
    seconds = math.inf
    if time_limit is not None:
        seconds = real_number(time_limit, "time_limit", allow_infinite=True)
    # BLAS would start a thread for every core.
    blas = one_blas_thread if count and count < _cores() else nullcontext()
    with blas, _setting(count, clock() + min(seconds, time_left())):
        yield


@contextmanager
def overtime(seconds: float = math.inf) -> Iterator[None]:
    """Move the deadline back, for work without which there would be no answer."""
    with _setting(_threads.get(), _deadline.get() + seconds):
        yield


@contextmanager
def _setting(threads: int | None, deadline: float) -> Iterator[None]:
    old_threads, old_deadline = _threads.set(threads), _deadline.set(deadline)
    try:
        yield
    finally:
        _threads.reset(old_threads)
        _deadline.reset(old_deadline)


def time_left() -> float:
    return _deadline.get() - clock()


def checkpoint() -> None:
    deadline = _deadline.get()
    if deadline < math.inf and clock() >= deadline:
        raise OutOfTime


def thread_count() -> int:
    return _threads.get() or _cores()


def spread(task: Callable[[int, int], object], size: int, work: float) -> None:
    """Call `task(start, stop)` on slices of `range(size)`, where one index costs `work`.

    The slices do not depend on the thread count, and each is short enough for Ctrl-C.
    """
    total = size * work
    if total < _WORTH_A_THREAD or size < 2:
        task(0, size)
        return
    pieces = min(size, max(min(16, 2 * int(total // _WORTH_A_THREAD)), int(total // _LONGEST_CALL)))
    pending = [(size * i // pieces, size * (i + 1) // pieces) for i in reversed(range(pieces))]

    n_workers = min(thread_count(), pieces)
    share, deadline = thread_count() // n_workers, _deadline.get()

    def drain() -> None:
        # A pool's thread starts without limits, and a task may spread work of its own.
        with _setting(share, deadline):
            while True:
                try:
                    start, stop = pending.pop()
                except IndexError:
                    return
                task(start, stop)
                checkpoint()

    helpers = [_pool().submit(drain) for _ in range(n_workers - 1)]
    try:
        drain()
    finally:
        pending.clear()
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max_workers=_cores(), thread_name_prefix="bisub")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # Threads do not survive a fork.
