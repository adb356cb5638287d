"""Gaussian conditioning, one variable at a time: a Cholesky factor that grows by rows."""

from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.memory import require_memory

EXPLAINED = 1e-11
"""A variable with less than this share of its variance left has only rounding left."""


def factor_bytes(n_variables: int, n_known: int) -> float:
    """The memory of a `Cholesky`, which is held twice while it grows or is copied."""
    return 2 * 8.0 * n_variables * min(n_known, n_variables)


class Cholesky:
    """What is left of a covariance (or any kernel) once some variables are known.

    `column(j)` returns column `j` of the matrix, so the whole of it need never exist.
    """

    def __init__(self, diagonal: Floats, column: Callable[[int], Floats]) -> None:
        self.variance = np.array(diagonal, dtype=float)
        """Of each variable, given the known ones. Exactly zero where nothing is left."""
        self._floor = EXPLAINED * self.variance
        self._column = column
        self._rows = np.empty((8, len(diagonal)))
        self._size = 0

    @property
    def rows(self) -> Floats:
        """`rows.T @ rows` is the part of the matrix that the known variables explain."""
        return self._rows[: self._size]

    def condition(self, known: int) -> Floats:
        """Take a variable as known. Returns its row of the factor: zeros if it tells nothing."""
        if self.variance[known] <= 0:
            return np.zeros(len(self.variance))
        row: Floats = self._column(known) - self.rows[:, known] @ self.rows
        row /= np.sqrt(self.variance[known])
        if self._size == len(self._rows):
            self._rows = self._rows_with_room(self._size // 2 + 8)
        self._rows[self._size] = row
        self._size += 1
        self.variance -= row * row
        self.variance[known] = 0.0
        self.variance[self.variance <= self._floor] = 0.0
        return row

    def copy(self) -> Self:
        twin = copy(self)
        twin.variance, twin._rows = self.variance.copy(), self._rows_with_room(8)
        return twin

    def _rows_with_room(self, spare: int) -> Floats:
        height, width = self._size + spare, len(self.variance)
        job = f"going on from {self._size:,} picks among {width:,} items"
        require_memory(8 * height * width, job, "pick fewer, or from fewer items")
        rows = np.empty((height, width))
        rows[: self._size] = self.rows
        return rows
