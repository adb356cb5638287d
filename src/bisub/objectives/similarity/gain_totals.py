"""How far each column of a matrix exceeds a level in each row, kept up to date as levels move.

The t-th pick moves about one level in t. Updating every gain from those rows alone therefore costs
about log k passes over the matrix for k picks, where lazy evaluation needs several times as many.
"""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.core.kernel import kernel, simd_kernel
from bisub.core.runtime import checkpoint, parallel_for
from bisub.linalg.matrices import DenseMatrix, Indices, Matrix, SparseMatrix, Tile

_HEIGHT, _WIDTH = 256, 1024


class GainTotals:
    """`totals[i]` is Σⱼ weights[j] · max(matrix[j, i] − levels[j], 0)."""

    def __init__(self, matrix: Matrix, weights: Floats, levels: Floats) -> None:
        self.matrix, self._weights = matrix, weights
        self._levels, self.totals = np.full(len(levels), np.inf), np.zeros(matrix.shape[1])
        self.move_to(levels)

    def work_to(self, levels: Floats) -> float:
        changed = np.count_nonzero(levels != self._levels)
        return float(changed * self.matrix.shape[1] * self.matrix.entry_work)

    def move_to(self, levels: Floats) -> None:
        """If it is interrupted, nothing has changed. The arrays are replaced, never written."""
        rows, spans = _moves(self._levels, levels, self._weights)
        if not len(rows):
            return
        totals = self.totals.copy()
        n_strips, work = -(-len(totals) // _WIDTH), _WIDTH * len(rows) * self.matrix.entry_work
        if isinstance(self.matrix, DenseMatrix):
            parallel_for(
                partial(_add_stored, self.matrix.values, rows, spans, totals), n_strips, work
            )
        else:
            with one_blas_thread:
                parallel_for(
                    partial(_add_tiles, self.matrix.tiles(rows), spans, totals), n_strips, work
                )
        self.totals, self._levels = totals, levels.copy()

    def copy(self) -> Self:
        return copy(self)


def excess(matrix: Matrix, weights: Floats, levels: Floats, columns: Ints) -> Floats:
    """The totals of some columns, from scratch."""
    if isinstance(matrix, SparseMatrix):
        out = np.empty(len(columns))
        entries, work = matrix.by_column, 5 + 1.5 * matrix.csr.nnz / max(matrix.shape[1], 1)
        parallel_for(
            lambda a, b: _sparse_excess(*entries, weights, levels, columns[a:b], out[a:b]),
            len(out),
            work,
        )
        return out
    if 10 * len(columns) < matrix.shape[1]:
        return GainTotals(matrix.narrowed(columns), weights, levels).totals
    return GainTotals(matrix.fastest(), weights, levels).totals[columns]


def _add_stored(
    values: Tile, rows: Ints, spans: Floats, totals: Floats, begin: int, end: int
) -> None:
    _add_spans(values, rows, begin * _WIDTH, spans, totals[begin * _WIDTH : end * _WIDTH])


def _add_tiles(
    tile: Callable[[slice, slice], Tile], spans: Floats, totals: Floats, begin: int, end: int
) -> None:
    for start in range(begin * _WIDTH, end * _WIDTH, _WIDTH):
        for first in range(0, len(spans), _HEIGHT):
            checkpoint()
            down, across = slice(first, first + _HEIGHT), slice(start, start + _WIDTH)
            block = tile(down, across)
            _add_spans(block, np.arange(len(block)), 0, spans[down], totals[across])


@kernel
def _moves(old: Floats, new: Floats, weights: Floats) -> tuple[Ints, Floats]:
    """The rows whose level has moved, with its lower and upper end and a signed weight for each."""
    rows = np.empty(len(old), np.int64)
    count = 0
    for row in range(len(old)):
        rows[count] = row
        count += old[row] != new[row]
    spans = np.empty((count, 3))
    for place in range(count):
        row = rows[place]
        spans[place, 0], spans[place, 1] = min(old[row], new[row]), max(old[row], new[row])
        spans[place, 2] = weights[row] if new[row] < old[row] else -weights[row]
    return rows[:count], spans


@simd_kernel
def _add_spans(block: Tile, rows: Ints, offset: int, spans: Floats, totals: Floats) -> None:
    """Four rows at a time, so that the totals are loaded and stored a quarter as often."""
    stop, last = offset + len(totals), len(rows) - 1
    for first in range(0, len(rows), 4):
        b, c, d = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        row_a, row_b = block[rows[first], offset:stop], block[rows[b], offset:stop]
        row_c, row_d = block[rows[c], offset:stop], block[rows[d], offset:stop]
        span_a, span_b = _span(spans, first), _span(spans, first + 1)
        span_c, span_d = _span(spans, first + 2), _span(spans, first + 3)
        for column in range(len(totals)):
            totals[column] += (
                _within(row_a[column], span_a)
                + _within(row_b[column], span_b)
                + _within(row_c[column], span_c)
                + _within(row_d[column], span_d)
            )


@kernel
def _span(spans: Floats, place: int) -> tuple[float, float, float]:
    if place >= len(spans):
        return 0.0, 0.0, 0.0
    return spans[place, 0], spans[place, 1], spans[place, 2]


@kernel
def _within(value: float, span: tuple[float, float, float]) -> float:
    low, high, weight = span
    capped = value if value < high else high
    return weight * ((capped if capped > low else low) - low)


@simd_kernel
def _sparse_excess(
    start: Ints,
    index: Indices,
    value: Floats,
    weights: Floats,
    levels: Floats,
    columns: Ints,
    out: Floats,
) -> None:
    for place in range(len(columns)):
        total = 0.0
        for entry in range(np.uint64(start[columns[place]]), np.uint64(start[columns[place] + 1])):
            row = np.uint64(index[entry])
            total += weights[row] * max(value[entry] - levels[row], 0.0)
        out[place] = total
