"""Holds BLAS to one thread, so that `spread` decides how many run, and sums keep one order."""

import os
import threading
from functools import cache
from typing import Any


class _Hold:
    """The setting belongs to the process, so the last caller to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit = _libraries().limit(limits=1)
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.restore_original_limits()

    def after_fork(self) -> None:
        self._lock = threading.Lock()  # Another thread may have held it.


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _Hold()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=one_blas_thread.after_fork)
