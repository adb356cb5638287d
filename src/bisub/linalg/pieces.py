"""Cuts rows into pieces that stay in the processor's cache, and shares them among threads."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from bisub.core.blas import one_blas_thread
from bisub.core.runtime import overtime, parallel_for

T = TypeVar("T")

_PIECE = 1 << 17


def pieces(n_rows: int, width: int, least: int = 1) -> Iterator[slice]:
    """Runs of rows small enough to stay in the processor's cache."""
    step = max(_PIECE // max(width, 1), least)
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def each_piece(task: Callable[[slice], T], parts: Iterable[slice], work: float) -> list[T]:
    """The results in order, the same for any thread count. `work` is nanoseconds in all."""
    listed = list(parts)
    results: dict[int, T] = {}

    def run(begin: int, end: int) -> None:
        results.update((place, task(listed[place])) for place in range(begin, end))

    with one_blas_thread, overtime():
        parallel_for(run, len(listed), work / max(len(listed), 1))
    return [results[place] for place in range(len(listed))]


def shares(size: int, count: int = 8) -> list[slice]:
    """A few long runs, for work whose result a run is large."""
    return [slice(size * part // count, size * (part + 1) // count) for part in range(count)]
