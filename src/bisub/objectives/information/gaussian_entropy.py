"""The joint entropy of the chosen Gaussian variables."""

import math
from collections.abc import Iterable
from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.dependence import BlockDependence
from bisub.core.hints import Rounding, SearchHints
from bisub.core.objective import Objective, Oracle
from bisub.core.options import ONLY_TYPE
from bisub.core.properties import Property
from bisub.linalg.cholesky import Cholesky, factor_bytes
from bisub.linalg.covariances import (
    checked_covariance,
    definite_correlation,
    precision_matrix,
    typed_variables,
)

UNIT_ENTROPY = math.log(2 * math.pi * math.e) / 2


class GaussianEntropy(Objective):
    """½ log det(2πe Σ_A) in nats. Its sign, and so whether it is monotone, depends on the units.

    With `types`, the variables are every item in the first type, then in the second, and so on.
    """

    gain_work = 20.0
    hints = SearchHints(keeps_gains=True)

    def __init__(self, covariance: object, types: Iterable[str] = (ONLY_TYPE,)) -> None:
        matrix = checked_covariance(covariance)
        self.options, variables = typed_variables(len(matrix), types)
        self.correlation = definite_correlation(matrix[np.ix_(variables, variables)])
        variances = matrix.diagonal()[variables]
        self._has_constants = not variances.all()
        variances[variances == 0] = 1e-9 * variances[variances > 0].min(initial=1.0)
        self.alone: Floats = UNIT_ENTROPY + np.log(variances) / 2
        inverse = precision_matrix(self.correlation)
        self.rounding = Rounding(absolute=rounding_error(inverse))
        least_gains = self.alone - np.log(inverse.diagonal()) / 2
        self.properties = Property.POLYMATROID if (least_gains > 0).all() else Property.SUBMODULAR

    def evaluate(self, chosen: Ints) -> float:
        return float(self.alone[chosen].sum()) + half_log_determinant(self.correlation, chosen)

    def block_dependence(self) -> BlockDependence:
        if self._has_constants:
            return BlockDependence(
                obstacle="a constant variable takes its entropy from the others; leave it out"
            )
        return BlockDependence(local_properties=True)

    def bytes_needed(self, n_picks: int) -> float:
        return factor_bytes(len(self.options), n_picks)

    def oracle(self) -> "LogVarianceOracle":
        return LogVarianceOracle(self.alone, self.correlation)


def rounding_error(inverse: Floats) -> float:
    """That of a log-determinant in a correlation matrix, from the inverse of that matrix."""
    return 1e-14 * float(inverse.trace())


def half_log_determinant(matrix: Floats, chosen: Ints) -> float:
    return float(np.linalg.slogdet(matrix[np.ix_(chosen, chosen)]).logabsdet) / 2


class LogVarianceOracle(Oracle):
    """For the sum of `offset` over a set, plus half its log-determinant in each matrix."""

    def __init__(self, offset: Floats, *matrices: Floats) -> None:
        self._offset = offset
        self._factors = [Cholesky(matrix.diagonal(), matrix.__getitem__) for matrix in matrices]
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        gains = self._offset[options]
        for factor in self._factors:
            gains += np.log(np.maximum(factor.variance[options], 1e-300)) / 2
        gains[np.abs(gains) < 1e-14] = 0.0
        return gains

    def add(self, option: int) -> None:
        self.value += float(self.gains(np.array([option]))[0])
        for factor in self._factors:
            factor.condition(option)

    def copy(self) -> Self:
        twin = copy(self)
        twin._factors = [factor.copy() for factor in self._factors]
        return twin
