"""Gaussian conditioning, one variable at a time: a Cholesky factor that grows by rows."""

import math
from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.copyable import Copyable
from bisub.core.kernel import simd_kernel
from bisub.core.memory import require_memory
from bisub.core.runtime import parallel_for

EXPLAINED = 1e-11
"""A variable with less than this share of its variance left has only rounding left."""


def factor_bytes(n_variables: int, n_known: int) -> float:
    """The memory of a `Cholesky`, which is held twice while it grows or is copied."""
    return 2 * 8.0 * n_variables * min(n_known, n_variables)


def is_definite(matrix: Floats, shift: float) -> bool:
    """Whether every eigenvalue of a symmetric matrix exceeds `-shift`."""
    shifted = matrix.astype(float)
    np.fill_diagonal(shifted, shifted.diagonal() + shift)
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True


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


class FeatureCholesky(Copyable):
    """A `Cholesky` for a kernel of dot products, which needs far less memory.

    Each row of the factor is kept as the direction whose products it holds. A pick then costs one
    pass over the features, however many came before it.
    """

    mutable = "variance", "_directions"

    def __init__(self, variance: Floats, features: Floats) -> None:
        self.variance, self._features = variance, features
        self._directions = np.empty((8, features.shape[1]))
        self._size = 0

    def condition(self, known: int) -> None:
        if self._size == len(self._directions):
            self._directions = np.concatenate([self._directions, self._directions])
        features, variance = self._features, self.variance
        direction = _new_direction(self._directions, self._size, features[known], variance[known])
        self._size += 1
        parallel_for(
            lambda a, b: _explain(features[a:b], direction, variance[a:b]),
            len(variance),
            len(direction) / 4,
        )


@simd_kernel
def _new_direction(directions: Floats, size: int, vector: Floats, variance: float) -> Floats:
    new: Floats = directions[size]
    for axis in range(len(new)):
        new[axis] = vector[axis]
    for old in range(size):
        product = 0.0
        for axis in range(len(new)):
            product += directions[old, axis] * vector[axis]
        for axis in range(len(new)):
            new[axis] -= product * directions[old, axis]
    for axis in range(len(new)):
        new[axis] /= math.sqrt(variance)
    return new


@simd_kernel
def _explain(features: Floats, direction: Floats, variance: Floats) -> None:
    for row in range(len(features)):
        product = 0.0
        for axis in range(len(direction)):
            product += features[row, axis] * direction[axis]
        variance[row] -= product * product
