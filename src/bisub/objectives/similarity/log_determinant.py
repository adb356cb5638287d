"""The volume that the chosen items span: the objective of a determinantal point process."""

import math
from copy import copy
from functools import partial
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints, real_number
from bisub.core.blas import one_blas_thread
from bisub.core.errors import InputError
from bisub.core.kernel import simd_kernel
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import spread
from bisub.objectives.cholesky import Cholesky, factor_bytes
from bisub.objectives.data_rows import is_sparse
from bisub.objectives.similarity.square_kernel import (
    GivenKernel,
    SquareKernel,
    VectorKernel,
    square_kernel,
)
from bisub.objectives.similarity.volume_tangent import VolumeTangent

_LEAST_RIDGE = 1e-10
"""As a share of the greatest diagonal entry. It keeps the value of a dependent set finite."""
_MOST_FACTORED = 6000
_MOST_RELAXED = 128
"""A step of the dual bound costs the square of the number of features, for each option."""


class LogDeterminant(Objective):
    """f(S) = log det(K_S + ridge · I). It is monotone if the ridge is at least 1.

    `metric` and `width` are as for `FacilityLocation`, but K must be positive semidefinite: so a
    negative similarity stays negative, and "euclidean" is exp(−distance / width).
    """

    keeps_gains = True
    precision = 1e-11

    def __init__(
        self, X: object, metric: str = "cosine", ridge: float = 1.0, *, width: float | None = None
    ) -> None:
        ridge = real_number(ridge, "ridge")
        options, kernel = square_kernel(X, metric, width, definite=True)
        self.ridge = ridge or _LEAST_RIDGE * (float(kernel.diagonal.max(initial=0)) or 1.0)
        self._set_up(options, kernel)
        self.default_gap = 0.0 if metric == "precomputed" else 0.01

    def _set_up(self, options: Options, kernel: SquareKernel) -> None:
        self.options, self.kernel = options, kernel
        self.features: Floats | None = None
        """Rows whose products are the kernel, if it has such."""
        if isinstance(kernel, VectorKernel):
            if kernel.metric.is_product and not is_sparse(kernel.vectors.rows):
                self.features = kernel.vectors.rows
            self.properties = Property.POLYMATROID if self.ridge >= 1 else Property.SUBMODULAR
        else:
            self.properties = _properties_of(kernel, self.ridge)
        self.gain_work = 3 + kernel.entry_work + (10 if self.features is None else 0)
        condition = 1 + kernel.diagonal.max(initial=0) / self.ridge
        self.absolute_error = 1e-15 * min(len(options), 1000) * condition
        vars(self).pop("relaxation", None)
        if (
            self.features is not None
            and self.features.shape[1] <= _MOST_RELAXED
            and condition < 1e4
        ):
            self.relaxation = partial(VolumeTangent, self.features, self.ridge)

    def evaluate(self, chosen: Ints) -> float:
        with one_blas_thread:
            if self.features is not None and len(chosen) > self.features.shape[1]:
                gram = self.features[chosen].T @ self.features[chosen]
            else:
                gram = self.kernel.part(chosen, chosen) if len(chosen) else np.empty((0, 0))
            volume = np.linalg.slogdet(gram / self.ridge + np.eye(len(gram)))[1]
        return float(volume + len(chosen) * math.log(self.ridge))

    def bytes_needed(self, n_picks: int) -> float:
        return factor_bytes(len(self.options), n_picks) if self.features is None else 0.0

    def oracle(self) -> Oracle:
        variance = self.kernel.diagonal + self.ridge
        if self.features is not None:
            return _VolumeOracle(_FeatureFactor(variance, self.features), self.ridge)
        least = self.ridge if Property.MONOTONE in self.properties else self.ridge * _LEAST_RIDGE
        return _VolumeOracle(Cholesky(variance, self.kernel.column), least)

    def extended(self, rows: object) -> Objective:
        twin, kernel = copy(self), self.kernel.extended(rows)
        twin._set_up(Options.grid(len(kernel.diagonal)), kernel)
        return twin


def _properties_of(kernel: GivenKernel, ridge: float) -> Property:
    """A factorisation succeeds only if every eigenvalue is positive."""
    values, scale = kernel.values, float(kernel.diagonal.max(initial=0))
    if len(kernel.diagonal) and abs(values - values.T).max() > 1e-5 * scale:
        raise InputError("a precomputed kernel must be symmetric for LogDeterminant")
    if len(kernel.diagonal) > _MOST_FACTORED:
        return Property.UNKNOWN
    matrix = (values.toarray() if is_sparse(values) else values).astype(float)
    shifts = [(1e-11 * scale + 1e-300, Property.POLYMATROID)] if ridge >= 1 else []
    for shift, properties in [*shifts, (ridge, Property.SUBMODULAR)]:
        np.fill_diagonal(matrix, kernel.diagonal + shift)
        try:
            with one_blas_thread:
                np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            continue
        return properties
    raise InputError("the kernel plus the ridge must be positive definite; raise the ridge")


class _FeatureFactor:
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
        spread(
            lambda a, b: _explain(features[a:b], direction, variance[a:b]),
            len(variance),
            len(direction) / 4,
        )

    def copy(self) -> Self:
        twin = copy(self)
        twin.variance, twin._directions = self.variance.copy(), self._directions.copy()
        return twin


class _VolumeOracle(Oracle):
    """A gain is the logarithm of an option's variance, given the chosen ones."""

    def __init__(self, factor: Cholesky | _FeatureFactor, least: float) -> None:
        self._factor, self._least = factor, least
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        variance: Floats = self._factor.variance.take(options)
        return np.log(np.maximum(variance, self._least, out=variance), out=variance)

    def add(self, option: int) -> None:
        variance = self._factor.variance[option] = max(self._factor.variance[option], self._least)
        if isinstance(self._factor, Cholesky):
            with one_blas_thread:
                self._factor.condition(option)
        else:
            self._factor.condition(option)
        self.value += math.log(variance)

    def copy(self) -> Self:
        twin = copy(self)
        twin._factor = self._factor.copy()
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
