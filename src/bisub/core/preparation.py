"""Work over all pairs of rows, which an objective leaves out of its constructor for a run to do."""

import math
from collections.abc import Callable
from typing import TypeVar

from bisub.core.runtime import OutOfTime, overtime, thread_count, time_left

T = TypeVar("T")

BRIEF_WORK = 5e7
"""Nanoseconds of work that are too few to be worth putting off."""

_RESERVE = 0.25
"""The share of a time limit that is kept for choosing."""
_GRACE = 0.3
"""Seconds that any preparation is given, however short the time limit."""


def if_time_allows(prepare: Callable[[], T], work: float) -> T | None:
    """The result of `prepare`, or `None` if its `work`, in nanoseconds, would leave no time."""
    if (left := time_left()) == math.inf:
        return prepare()
    allowed = max((1 - _RESERVE) * left, _GRACE)
    if 1e-9 * work / thread_count() > 2 * allowed:
        return None
    try:
        with overtime(allowed - left):
            return prepare()
    except OutOfTime:
        return None
