"""What the Gaussian objectives share: a sum of log-determinants of the chosen variables."""

import math
from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.hints import Rounding, SearchHints
from bisub.core.objective import Objective, Oracle
from bisub.linalg.cholesky import Cholesky, factor_bytes

UNIT_ENTROPY = math.log(2 * math.pi * math.e) / 2
"""The entropy, in nats, of a Gaussian variable of variance 1."""


class LogVolume(Objective):
    """The sum of `offset` over a set, plus half its log-determinant in each of some matrices.

    Args:
        offset: One number per option.
        variable: For each option, its row and column in the matrices. Options may share one.
        matrices: Positive definite matrices.
        precision: The inverse of the correlation matrix. The larger it is, the more is lost in
            rounding.
    """

    hints = SearchHints(keeps_gains=True)

    def __init__(
        self, offset: Floats, variable: Ints, *matrices: Floats, precision: Floats
    ) -> None:
        self.offset, self.variable, self.matrices = offset, variable, matrices
        self.gain_work = 20.0 * len(matrices)
        self.rounding = Rounding(absolute=1e-14 * float(precision.trace()))

    def evaluate(self, chosen: Ints) -> float:
        among = np.ix_(*[np.unique(self.variable[chosen])] * 2)
        volume = sum(np.linalg.slogdet(matrix[among]).logabsdet for matrix in self.matrices)
        return float(self.offset[chosen].sum() + volume / 2)

    def bytes_needed(self, n_picks: int) -> float:
        return sum(factor_bytes(len(matrix), n_picks) for matrix in self.matrices)

    def oracle(self) -> Oracle:
        return _LogVolumeOracle(self)


class _LogVolumeOracle(Oracle):
    def __init__(self, objective: LogVolume) -> None:
        self._offset, self._variable = objective.offset, objective.variable
        self._factors = [Cholesky(m.diagonal(), m.__getitem__) for m in objective.matrices]
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        gains, variables = self._offset[options], self._variable[options]
        for factor in self._factors:
            variance = factor.variance[variables]
            variance[variance == 0] = 1.0  # Another option has already brought this variable.
            gains += np.log(variance) / 2
        gains[np.abs(gains) < 1e-14] = 0.0
        return gains

    def add(self, option: int) -> None:
        self.value += float(self.gains(np.array([option]))[0])
        for factor in self._factors:
            factor.condition(self._variable[option])

    def copy(self) -> Self:
        twin = copy(self)
        twin._factors = [factor.copy() for factor in self._factors]
        return twin
