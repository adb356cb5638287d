"""Turns each column of numbers into a few states."""

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.errors import InputError
from bisub.core.kernel import kernel
from bisub.core.validation import refuse, whole_number
from bisub.linalg.inputs import RealMatrix
from bisub.linalg.pieces import map_pieces, pieces

States = NDArray[np.uint8]

_MOST_STATES = 250


def binned(matrix: RealMatrix, bins: int, discrete: Bools) -> tuple[States, Ints]:
    """The state of each cell, in a row per column of `matrix`, and the number of states in each.

    A discrete column, or one with at most twice `bins` values, has a state for each value. Others
    are cut at their quantiles. NaN is a state. States are numbered in order of appearance, so
    columns that split the rows alike, such as a copy or a negation, come out equal.
    """
    if whole_number(bins, "bins", least=2) > _MOST_STATES // 2:
        raise InputError(f"bins must be at most {_MOST_STATES // 2}, not {bins}")
    n_rows, width = matrix.shape
    states, counts = np.empty((width, n_rows), np.uint8), np.empty(width, np.int64)
    cuts = np.where(discrete, _MOST_STATES, int(bins))
    most = np.where(discrete, _MOST_STATES, 2 * int(bins))

    def fill(part: slice) -> None:
        values = np.array(matrix[:, part].T, dtype=float, order="C")
        if np.isinf(values).any():
            refuse(np.isinf(matrix), matrix, "X", "must be finite")
        _bin(values, np.sort(values), cuts[part], most[part], states[part], counts[part])

    map_pieces(fill, pieces(width, 4 * n_rows, least=8), 15.0 * matrix.size)
    return states, counts


@kernel
def _bin(
    values: Floats, ranked: Floats, bins: Ints, most: Ints, states: States, counts: Ints
) -> None:
    edges, names = np.empty(_MOST_STATES + 1), np.empty(_MOST_STATES + 2, np.int64)
    for column in range(len(values)):
        n_edges = _edges(ranked[column], bins[column], most[column], edges)
        for state in range(n_edges + 2):
            names[state] = -1
        count = 0
        for row in range(values.shape[1]):
            value, state = values[column, row], 0
            for edge in range(n_edges):
                state += value >= edges[edge]
            if np.isnan(value):
                state = n_edges + 1
            if names[state] < 0:
                names[state] = count
                count += 1
            states[column, row] = names[state]
        counts[column] = count


@kernel
def _edges(ranked: Floats, bins: int, most: int, edges: Floats) -> int:
    """Write the least value of each bin after the first, and return how many there are."""
    size, distinct = 0, 0
    while size < len(ranked) and not np.isnan(ranked[size]):
        distinct += size == 0 or ranked[size] != ranked[size - 1]
        size += 1
    count, first, boundary = 0, 0, 0
    for stop in range(1, size + 1):
        if stop == size or ranked[stop] != ranked[first]:
            # Ties go by their middle rank, and towards the median if that is on a boundary.
            middle = (first + stop) * bins - (first + stop > size)
            if distinct <= most or middle >= boundary:
                boundary = (middle // (2 * size) + 1) * 2 * size
                if first:
                    edges[count] = ranked[first]
                    count += 1
            first = stop
    return count
