"""A matrix of similarities, read a part at a time, whether it is stored or computed on demand."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Floats, Ints
from bisub.core.kernel import kernel
from bisub.core.memory import require_memory
from bisub.core.runtime import overtime, parallel_for
from bisub.linalg.inputs import DataMatrix

Tile = NDArray[Any]
"""Two-dimensional, C-ordered, and float32 or float64."""

Indices = NDArray[np.int32]

_BLOCK_ENTRIES = 1 << 20


class Entries(NamedTuple):
    """Compressed rows: row `r` has `value[e]` in `column[e]`, for `e` from `start[r]` on."""

    start: Ints
    column: Indices
    value: Floats

    @staticmethod
    def of(csr: DataMatrix) -> "Entries":
        return Entries(csr.indptr.astype(np.int64), csr.indices.astype(np.int32), csr.data)


class Matrix(ABC):
    shape: tuple[int, int]
    floor = 0.0
    """The entry that stands for no similarity at all. A lesser one counts as this."""
    error = 0.0
    """The most by which rounding to float32 can have moved an entry."""
    entry_work: float
    """Nanoseconds to read one entry of a large part."""

    @abstractmethod
    def part(self, rows: Ints | None, columns: Ints | None) -> Tile:
        """A new array of these rows and columns, where `None` is all of them."""

    def column(self, column: int) -> NDArray[Any]:
        return self.part(None, np.array([column]))[:, 0]

    def tiles(self, rows: Ints) -> Callable[[slice, slice], Tile]:
        """A function that gives a range of these rows by a range of columns."""
        columns = np.arange(self.shape[1])
        return lambda down, across: self.part(rows[down], columns[across])

    def narrowed(self, columns: Ints) -> "Matrix":
        return DenseMatrix(self.part(None, columns), self.floor)

    def exact(self) -> "Matrix":
        """The same matrix without its `error`."""
        return self

    def fastest(self) -> "Matrix":
        """The same matrix, stored if that is worth the memory."""
        return self

    def at_hand(self) -> "Matrix":
        """The fastest form of the matrix that takes no long pass to make."""
        return self

    def entries_above(self, lows: Floats, columns: Ints) -> Entries:
        """Those above their row's low, with their columns as places in `columns`."""
        found: dict[int, tuple[Any, Any, Any]] = {}

        def search(begin: int, end: int) -> None:
            for rows in chunks(begin, end, len(columns)):
                found[int(rows[0])] = _above(self.part(rows, columns), lows[rows])

        parallel_for(search, self.shape[0], len(columns) * (1 + self.entry_work))
        parts = [found[first] for first in sorted(found)] or [_above(np.empty((0, 0)), lows)]
        counts, index, value = (np.concatenate(field) for field in zip(*parts, strict=True))
        return Entries(np.concatenate(([0], counts.cumsum())), index, value)


def chunks(begin: int, end: int, width: int) -> list[Ints]:
    """A range of rows, in pieces that stay in the cache."""
    step = max(1, _BLOCK_ENTRIES // max(width, 1))
    return [np.arange(first, min(first + step, end)) for first in range(begin, end, step)]


def require_model_memory(n_entries: int) -> None:
    """Refuse a linear model of a dense matrix that would not fit while it is built and solved."""
    job = f"an exact model of {n_entries:,} entries"
    require_memory(100.0 * n_entries, job, "use another method, or fewer items")


class DenseMatrix(Matrix):
    def __init__(self, values: Tile, floor: float = 0.0, *, symmetric: bool = False) -> None:
        self.values, self.floor, self._symmetric = values, floor, symmetric
        self.shape = values.shape
        self.entry_work = 0.04 * values.itemsize

    def part(self, rows: Ints | None, columns: Ints | None) -> Tile:
        if columns is None:
            return self.values.copy() if rows is None else self.values[rows]
        rows = np.arange(self.shape[0]) if rows is None else rows
        out = np.empty((len(rows), len(columns)), self.values.dtype)
        parallel_for(
            lambda a, b: _gather(self.values, rows[a:b], columns, out[a:b]), len(rows), len(columns)
        )
        return out

    def column(self, column: int) -> NDArray[Any]:
        return np.ascontiguousarray(
            self.values[column] if self._symmetric else self.values[:, column]
        )


class SparseMatrix(Matrix):
    """An entry that is absent is the floor."""

    entry_work = 1.5

    def __init__(self, csr: DataMatrix, floor: float = 0.0) -> None:
        self.csr, self.floor, self.shape = csr, floor, csr.shape

    @cached_property
    def by_row(self) -> Entries:
        return Entries.of(self.csr)

    @cached_property
    def by_column(self) -> Entries:
        return Entries.of(self.csr.tocsc())

    def part(self, rows: Ints | None, columns: Ints | None) -> Tile:
        entries = self.csr if rows is None else self.csr[rows]
        entries = (entries if columns is None else entries[:, columns]).tocoo()
        out = np.full(entries.shape, self.floor)
        out[entries.row, entries.col] = entries.data
        return out

    def entries_above(self, lows: Floats, columns: Ints) -> Entries:
        start, index, value = Entries.of(self.csr[:, columns])
        kept = value > np.repeat(lows, np.diff(start))
        return Entries(np.concatenate(([0], kept.cumsum()))[start], index[kept], value[kept])


def transposed(values: Tile) -> Tile:
    """A copy made tile by tile, which is several times faster than NumPy's on a large matrix."""
    job = f"a copy of a kernel of shape {values.shape}"
    require_memory(values.nbytes, job, "give it in float32, or as a sparse matrix")
    out = np.empty(values.shape[::-1], values.dtype)

    def turn(begin: int, end: int) -> None:
        for first in range(0, len(values), 128):
            out[begin:end, first : first + 128] = values[first : first + 128, begin:end].T

    with overtime():
        parallel_for(turn, len(out), len(values))
    return out


@kernel
def _gather(values: Tile, rows: Ints, columns: Ints, out: Tile) -> None:
    for place in range(len(rows)):
        row = values[rows[place]]
        for column in range(len(columns)):
            out[place, column] = row[np.uint64(columns[column])]


def _above(block: Tile, lows: Floats) -> tuple[Ints, Indices, Floats]:
    places = np.flatnonzero(block > lows[: len(block), None])
    rows, columns = np.divmod(places, max(block.shape[1], 1))
    counts = np.bincount(rows, minlength=len(block))
    return counts, columns.astype(np.int32), block.ravel()[places].astype(float)
