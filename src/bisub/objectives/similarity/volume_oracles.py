"""The oracles of a log-determinant: each gain is the logarithm of a variance that is left."""

import math
from contextlib import nullcontext
from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.core.kernel import simd_kernel
from bisub.core.objective import Oracle
from bisub.core.runtime import checkpoint, overtime, parallel_for
from bisub.linalg.cholesky import Cholesky
from bisub.linalg.square_kernel import SquareKernel


class FeatureFactor:
    """As `Cholesky`, but each row of the factor is kept as the direction whose products it holds.

    A pick then costs one pass over the features, however many came before it.
    """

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

    def copy(self) -> Self:
        twin = copy(self)
        twin.variance, twin._directions = self.variance.copy(), self._directions.copy()
        return twin


class VolumeOracle(Oracle):
    """A gain is the logarithm of an option's variance, given the chosen ones."""

    def __init__(self, factor: Cholesky | FeatureFactor, least: float) -> None:
        self._factor, self._least = factor, least
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        variance: Floats = self._factor.variance.take(options)
        return np.log(np.maximum(variance, self._least, out=variance), out=variance)

    def add(self, option: int) -> None:
        variance = self._factor.variance[option] = max(self._factor.variance[option], self._least)
        with overtime(), one_blas_thread if isinstance(self._factor, Cholesky) else nullcontext():
            self._factor.condition(option)
        self.value += math.log(variance)

    def work_to_add(self, n_picks: int, entry_work: float) -> float:
        """The nanoseconds that one more pick takes after so many."""
        earlier = n_picks / 2 if isinstance(self._factor, Cholesky) else 0
        return len(self._factor.variance) * (entry_work + earlier)

    def copy(self) -> Self:
        twin = copy(self)
        twin._factor = self._factor.copy()
        return twin


class DeferringOracle(Oracle):
    """Answers for a few options from the chosen ones alone.

    In `wide`, each pick costs a pass or more over all the options. It is told of the picks only
    once doing without it has cost as much as that would.
    """

    def __init__(
        self, wide: VolumeOracle, kernel: SquareKernel, ridge: float, least: float
    ) -> None:
        self._wide, self._least = wide, least
        self._kernel, self._ridge = kernel, ridge
        self._deferred: list[int] = []
        self._whitening = np.empty((0, 0))
        """The inverse of the Cholesky factor of the deferred picks, with room to grow."""
        self._credit, self._defers, self._n_told = 0.0, True, 0
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        n_picks = len(self._deferred)
        if self._defers and n_picks > self._n_told:
            self._credit -= 5e4 + len(options) * n_picks * (self._kernel.entry_work + n_picks / 20)
            if self._credit > 0 and 2 * len(options) <= len(self._kernel.diagonal):
                return np.log(self._given_picks(options)[1])
            self._catch_up()
        return self._wide.gains(options)

    def add(self, option: int) -> None:
        with overtime():
            self._add(option)

    def _add(self, option: int) -> None:
        if self._defers and self._credit < 0:
            self._catch_up()
        if not self._defers:
            self._wide.add(option)
            self.value = self._wide.value
            return
        size = len(self._deferred)
        white, (variance,) = self._given_picks(np.array([option]))
        if size == len(self._whitening):
            self._whitening = np.pad(self._whitening, (0, size // 2 + 8))
        with one_blas_thread:
            row = np.append(-white[:, 0] @ self._whitening[:size, :size], 1.0)
        self._whitening[size, : size + 1] = row / math.sqrt(variance)
        self._deferred.append(option)
        self._credit += self._wide.work_to_add(size, self._kernel.entry_work) - size**2
        self.value += math.log(variance)

    def _given_picks(self, options: Ints) -> tuple[Floats, Floats]:
        """These options' columns of the Cholesky factor, and the variance that is left of each."""
        size, picks = len(self._deferred), np.array(self._deferred, np.int64)
        white = np.empty((0, len(options)))
        if size:
            with one_blas_thread:
                white = self._whitening[:size, :size] @ self._kernel.part(picks, options)
        variance = self._kernel.diagonal[options] + self._ridge - (white * white).sum(axis=0)
        return white, np.maximum(variance, self._least)

    def _catch_up(self) -> None:
        wide = self._wide.copy()
        for option in self._deferred[self._n_told :]:
            checkpoint()
            wide.add(option)
        # The first time may be for the kept options, from which every later search starts.
        self._wide, self._defers, self._credit = wide, not self._n_told, 0.0
        self._n_told = len(self._deferred)
        if not self._defers:
            self._whitening = np.empty((0, 0))

    def copy(self) -> Self:
        twin = copy(self)
        twin._deferred, twin._whitening = self._deferred[:], self._whitening.copy()
        twin._wide = self._wide if self._defers else self._wide.copy()
        return twin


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
