"""Keeps only the greatest entries of each row of a matrix, without ever holding all of it."""

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.blas import one_blas_thread
from bisub.core.kernel import kernel
from bisub.core.memory import require_memory
from bisub.core.runtime import checkpoint, parallel_for
from bisub.linalg.matrices import Indices, Matrix, SparseMatrix, Tile

_HEIGHT, _WIDTH = 256, 2048
_RUN = 64


def require_neighbor_memory(n_rows: int, count: int) -> None:
    """An entry is held by row and by column, and several times over while it is found."""
    job = f"keeping {count:,} neighbors of each of {n_rows:,} clients"
    require_memory(60.0 * n_rows * count, job, "keep fewer")


def search_work(matrix: Matrix) -> float:
    """The nanoseconds that `nearest` takes."""
    if isinstance(matrix, SparseMatrix):
        return 100.0 * len(matrix.csr.data)
    return matrix.shape[0] * matrix.shape[1] * _entry_work(matrix)


def _entry_work(matrix: Matrix) -> float:
    return matrix.entry_work + 0.3


def nearest(matrix: Matrix, count: int) -> SparseMatrix:
    """The lowest column wins a tie."""
    from scipy import sparse

    n_rows, n_columns = matrix.shape
    if isinstance(matrix, SparseMatrix):
        entries = matrix.csr.tocoo()
        order = np.lexsort((-entries.data, entries.row))
        kept = order[np.arange(len(order)) - matrix.csr.indptr[entries.row] < count]
        values, rows, columns = entries.data[kept], entries.row[kept], entries.col[kept]
    else:
        best, places = _greatest(matrix, min(count, n_columns))
        rows, ranks = np.nonzero(best > matrix.floor)
        values, columns = best[rows, ranks], places[rows, ranks]
    return SparseMatrix(
        sparse.csr_array((values, (rows, columns)), (n_rows, n_columns)), matrix.floor
    )


def _greatest(matrix: Matrix, count: int) -> tuple[Floats, Indices]:
    n_rows, n_columns = matrix.shape
    best = np.full((n_rows, count), matrix.floor)
    places = np.zeros((n_rows, count), np.int32)
    tile = matrix.tiles(np.arange(n_rows))

    def search(begin: int, end: int) -> None:
        for first in range(begin * _HEIGHT, end * _HEIGHT, _HEIGHT):
            own = slice(first, first + _HEIGHT)
            for start in range(0, n_columns, _WIDTH):
                checkpoint()
                _admit(tile(own, slice(start, start + _WIDTH)), start, best[own], places[own])

    with one_blas_thread:
        parallel_for(search, -(-n_rows // _HEIGHT), _HEIGHT * n_columns * _entry_work(matrix))
    return best, places


@kernel
def _admit(block: Tile, start: int, best: Floats, places: Indices) -> None:
    """Insert into each row's descending list. Most runs of entries hold nothing to insert."""
    last = best.shape[1] - 1
    for row in range(len(block)):
        values = block[row]
        for first in range(0, len(values), _RUN):
            run, least = values[first : first + _RUN], best[row, last]
            entering = 0
            for place in range(len(run)):
                entering += run[place] > least
            for place in range(len(run) if entering else 0):
                if run[place] > best[row, last]:
                    rank = last
                    while rank and best[row, rank - 1] < run[place]:
                        best[row, rank] = best[row, rank - 1]
                        places[row, rank] = places[row, rank - 1]
                        rank -= 1
                    best[row, rank], places[row, rank] = run[place], start + first + place
