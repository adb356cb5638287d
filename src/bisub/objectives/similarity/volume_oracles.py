"""The oracles of a log-determinant: each gain is the logarithm of a variance that is left."""

import math
from contextlib import nullcontext
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.core.copyable import Copyable
from bisub.core.objective import Oracle
from bisub.core.runtime import checkpoint, overtime
from bisub.linalg.cholesky import Cholesky, FeatureCholesky
from bisub.linalg.square_kernel import SquareKernel


class VolumeOracle(Copyable, Oracle):
    """The oracle of a log-determinant. It keeps every option's variance, given the picks."""

    mutable = ("_factor",)

    def __init__(self, factor: Cholesky | FeatureCholesky, least: float) -> None:
        self._factor, self.least = factor, least
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        variance: Floats = self._factor.variance.take(options)
        return np.log(np.maximum(variance, self.least, out=variance), out=variance)

    def add(self, option: int) -> None:
        variance = self._factor.variance[option] = max(self._factor.variance[option], self.least)
        with overtime(), one_blas_thread if isinstance(self._factor, Cholesky) else nullcontext():
            self._factor.condition(option)
        self.value += math.log(variance)

    def work_to_add(self, n_picks: int, entry_work: float) -> float:
        """The nanoseconds that one more pick takes after so many."""
        earlier = n_picks / 2 if isinstance(self._factor, Cholesky) else 0
        return len(self._factor.variance) * (entry_work + earlier)


class DeferringOracle(Copyable, Oracle):
    """An oracle that finds a few gains from the picks alone, without a pass over all options.

    In `wide`, each pick costs such a pass or more. So `wide` is told of the picks only once doing
    without it has cost as much as telling it would.
    """

    mutable = "_deferred", "_whitening"

    def __init__(self, wide: VolumeOracle, kernel: SquareKernel, ridge: float) -> None:
        self._wide = wide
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

    @overtime()
    def add(self, option: int) -> None:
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
        return white, np.maximum(variance, self._wide.least)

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
        twin = super().copy()
        twin._wide = self._wide if self._defers else self._wide.copy()
        return twin
