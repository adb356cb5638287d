"""The similarities of options to each other, of which an objective reads one column a pick."""

from typing import Any

import numpy as np

from bisub.core.arrays import Floats, Ints, MatrixLike
from bisub.core.blas import one_blas_thread
from bisub.core.errors import InputError
from bisub.core.options import Options, by_type
from bisub.core.preparation import BRIEF_WORK
from bisub.core.runtime import checkpoint, overtime, parallel_for
from bisub.linalg.inputs import DataMatrix, checked_rows, is_sparse, option_rows, stored_values
from bisub.linalg.metrics import Metric, check_metric
from bisub.linalg.similarities import ComputedMatrix
from bisub.linalg.vectors import Vectors

_MOST_CHECKED_SIGNS = 2000
_HEIGHT, _TILE_ENTRIES = 128, 1 << 17


class VectorKernel:
    """Nothing of size n × n is ever held. Negative products stay negative."""

    def __init__(self, metric: Metric, vectors: Vectors) -> None:
        self.metric, self.vectors = metric, vectors
        self.matrix = ComputedMatrix(metric, vectors, vectors)
        self.diagonal = vectors.squares if metric.is_product else np.full(len(vectors), 1.0)
        if metric.name == "euclidean":
            self.diagonal *= metric.width
        self.entry_work = 5 * self.matrix.entry_work

    def part(self, rows: Ints | None, columns: Ints | None) -> Floats:
        return self.above_floor(self.matrix.part(rows, columns))

    def above_floor(self, block: Floats) -> Floats:
        """The similarities for a block of `matrix`, which is overwritten."""
        if self.matrix.floor:
            block -= self.matrix.floor
            np.maximum(block, 0, out=block)
        return block

    def column(self, column: int) -> Floats:
        return self.part(None, np.array([column]))[:, 0]

    def totals(self, n_rows: int) -> "ColumnTotals":
        """The sum of each column over the first rows."""
        if self.metric.is_product:
            total = np.reshape(self.vectors.rows[:n_rows].sum(axis=0), (1, -1))
            with overtime():
                return ColumnTotals(self.metric.between(self.vectors, Vectors(total))[:, 0])
        totals = _TotalsOnDemand(self, n_rows)
        if self.matrix.work <= BRIEF_WORK:
            with overtime():
                totals.of(np.arange(len(self.vectors)))
        return totals

    @property
    def non_negative(self) -> bool:
        if not self.metric.is_product or self.vectors.non_negative:
            return True
        return len(self.vectors) <= _MOST_CHECKED_SIGNS and self.part(None, None).min() >= 0

    def extended(self, rows: MatrixLike) -> "VectorKernel":
        return VectorKernel(self.metric, self.metric.extended(self.vectors, rows))


class GivenKernel:
    """`part` and `column` are of the mean of the matrix and its transpose."""

    entry_work = 3.0

    def __init__(self, values: DataMatrix) -> None:
        self.values = values
        self.diagonal: Floats = values.diagonal().astype(float)
        self._turned = values.T.tocsr() if is_sparse(values) else values.T

    def part(self, rows: Ints, columns: Ints) -> Floats:
        where = np.ix_(rows, columns)
        return (_dense(self.values[where]) + _dense(self._turned[where])) / 2

    def column(self, column: int) -> Floats:
        own = slice(column, column + 1)
        return np.ravel(_dense(self.values[own]) + _dense(self._turned[own])) / 2

    def totals(self, n_rows: int) -> "ColumnTotals":
        return ColumnTotals(np.ravel(self.values.sum(axis=0, dtype=float)))

    @property
    def non_negative(self) -> bool:
        return bool(stored_values(self.values).min(initial=0) >= 0)

    def extended(self, rows: MatrixLike) -> "GivenKernel":
        raise InputError("a precomputed kernel takes no new rows; name items by number")


class ColumnTotals:
    """The sum of each column of a kernel. `known` holds NaN for any that is still to be found."""

    def __init__(self, known: Floats) -> None:
        self.known, self.complete = known, True

    def of(self, columns: Ints) -> Floats:
        return self.known[columns]


class _TotalsOnDemand(ColumnTotals):
    """Each takes a pass over the rows, so it is found when first asked for, and then kept."""

    def __init__(self, kernel: VectorKernel, n_rows: int) -> None:
        self.known, self.complete = np.full(len(kernel.vectors), np.nan), False
        self._kernel, self._n_rows = kernel, n_rows

    def of(self, columns: Ints) -> Floats:
        if not self.complete and len(missing := columns[np.isnan(self.known[columns])]):
            # Equal rows share one sum, so that their ties are exact.
            firsts = self._kernel.matrix.first_copies[missing]
            self._find(np.unique(firsts[np.isnan(self.known[firsts])]))
            self.known[missing] = self.known[firsts]
            self.complete = not np.isnan(self.known).any()
        return self.known[columns]

    def _find(self, columns: Ints) -> None:
        kernel, n_rows = self._kernel, self._n_rows

        def add_up(begin: int, end: int) -> None:
            for first in range(begin * _HEIGHT, end * _HEIGHT, _HEIGHT):
                own = columns[first : first + _HEIGHT]
                tile, totals = kernel.matrix.tiles(own), np.zeros(len(own))
                width = _TILE_ENTRIES // len(own)
                for start in range(0, n_rows, width):
                    checkpoint()
                    block = tile(slice(None), slice(start, min(start + width, n_rows)))
                    totals += kernel.above_floor(block).sum(axis=1)
                self.known[own] = totals

        with one_blas_thread:
            parallel_for(
                add_up, -(-len(columns) // _HEIGHT), _HEIGHT * n_rows * kernel.matrix.entry_work
            )


SquareKernel = VectorKernel | GivenKernel


def square_kernel(
    data: object, metric: str, width: float | None, *, definite: bool = False
) -> tuple[Options, SquareKernel]:
    """With precomputed kernels by type, options of different types are not similar."""
    check_metric(metric, width)
    if metric != "precomputed":
        options, rows = option_rows(data, "X")
        name = "laplace" if definite and metric == "euclidean" else metric
        fitted, vectors, _ = Metric.fitted(name, width, rows)
        return options, VectorKernel(fitted, vectors)
    parts = {kind: checked_rows(part, "X") for kind, part in by_type(data).items()}
    for part in parts.values():
        if part.shape[0] != part.shape[1]:
            raise InputError(f"a precomputed kernel must be square, but X is {part.shape}")
    options = Options.for_rows({kind: part.shape[0] for kind, part in parts.items()}, "X")
    if len(parts) == 1:
        return options, GivenKernel(*parts.values())
    from scipy import sparse

    order = options.type * options.n_items + options.item
    whole = sparse.block_diag([sparse.csr_array(part) for part in parts.values()], format="csr")
    return options, GivenKernel(whole[order][:, order])


def _dense(block: Any) -> Floats:
    return np.asarray(block.toarray() if is_sparse(block) else block, dtype=float)
