"""The biset mutual information of section 6 of the paper, for Gaussian variables."""

from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.dependence import BlockDependence
from bisub.core.hints import Rounding, SearchHints
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.linalg.cholesky import Cholesky, factor_bytes
from bisub.linalg.covariances import (
    TargetColumns,
    checked_covariance,
    definite_correlation,
    precision_matrix,
    split_targets,
)
from bisub.objectives.information.gaussian_entropy import (
    UNIT_ENTROPY,
    half_log_determinant,
    rounding_error,
)


class BisetInformation(Objective):
    """H(A ∪ B) − Σ H(Aᵢ | C₁) − Σ H(Bⱼ | C₂) in nats, for any number of targets C.

    `targets` holds the targets' places in `covariance`, in a list or by name. Each is a type, and
    the items are the other variables, in order, at unit variance. The value is I(A ∪ B; C) only
    while each feature depends on its own target alone. Otherwise it can fall, even below zero.
    """

    properties = Property.ORTHANT_SUBMODULAR
    gain_work = 20.0
    hints = SearchHints(keeps_gains=True)

    def __init__(self, covariance: object, targets: TargetColumns = (0, 1)) -> None:
        matrix = definite_correlation(checked_covariance(covariance))
        features, named = split_targets(targets, len(matrix))
        self.options = Options.grid(len(features), named)
        self.correlation = matrix[np.ix_(features, features)]
        self.rounding = Rounding(absolute=rounding_error(precision_matrix(self.correlation)))
        shared = matrix[np.ix_(features, np.fromiter(named.values(), int))]
        left = matrix[0, 0] - shared**2 / matrix[0, 0]
        self.entropy_given_target: Floats = UNIT_ENTROPY + np.log(left).ravel() / 2

    def evaluate(self, chosen: Ints) -> float:
        items = np.unique(self.options.item[chosen])
        entropy = UNIT_ENTROPY * len(items) + half_log_determinant(self.correlation, items)
        return float(entropy - self.entropy_given_target[chosen].sum())

    def block_dependence(self) -> BlockDependence:
        return BlockDependence()

    def bytes_needed(self, n_picks: int) -> float:
        return factor_bytes(self.options.n_items, n_picks)

    def oracle(self) -> "_BisetOracle":
        return _BisetOracle(self)


class _BisetOracle(Oracle):
    def __init__(self, objective: BisetInformation) -> None:
        self._objective = objective
        self._given = Cholesky(objective.correlation.diagonal(), objective.correlation.__getitem__)
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        variance = self._given.variance[self._objective.options.item[options]]
        new = variance > 0
        gains: Floats = -self._objective.entropy_given_target[options]
        gains[new] += UNIT_ENTROPY + np.log(variance[new]) / 2
        gains[np.abs(gains) < 1e-14] = 0.0
        return gains

    def add(self, option: int) -> None:
        self.value += float(self.gains(np.array([option]))[0])
        self._given.condition(self._objective.options.item[option])

    def copy(self) -> Self:
        twin = copy(self)
        twin._given = self._given.copy()
        return twin
