"""Cuts rows into pieces that stay in the processor's cache, and shares them among threads."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from bisub.core.blas import one_blas_thread
from bisub.core.runtime import overtime, parallel_for

T = TypeVar("T")

_ENTRIES_PER_PIECE = 1 << 17


def strips(size: int, step: int) -> list[slice]:
    """`range(size)` in slices of `step`. The last may be shorter."""
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


def pieces(n_rows: int, width: int, least: int = 1) -> list[slice]:
    """Slices of rows of this width that fit in the cache, with at least `least` rows in each."""
    return strips(n_rows, max(_ENTRIES_PER_PIECE // max(width, 1), least))


def shares(size: int, count: int = 8) -> list[slice]:
    """A fixed number of long slices, for a task whose result is too large to keep many of."""
    return [slice(size * part // count, size * (part + 1) // count) for part in range(count)]


def map_pieces(task: Callable[[slice], T], parts: Iterable[slice], work: float) -> list[T]:
    """The result of `task` for each part, in order, and the same for any number of threads.

    `work` is the nanoseconds that all the parts take together. The call's time limit may stop it.
    """
    listed = list(parts)
    results: dict[int, T] = {}

    def run(begin: int, end: int) -> None:
        results.update((position, task(listed[position])) for position in range(begin, end))

    with one_blas_thread:
        parallel_for(run, len(listed), work / max(len(listed), 1))
    return [results[position] for position in range(len(listed))]


def each_piece(task: Callable[[slice], T], parts: Iterable[slice], work: float) -> list[T]:
    """As `map_pieces`, for work that must be finished even if the time is up."""
    with overtime():
        return map_pieces(task, parts, work)
