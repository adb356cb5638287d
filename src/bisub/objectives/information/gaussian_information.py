"""The information that the chosen Gaussian variables hold about all the others."""

from collections.abc import Iterable

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.dependence import BlockDependence
from bisub.core.hints import Rounding, SearchHints
from bisub.core.objective import Objective
from bisub.core.options import ONLY_TYPE
from bisub.core.properties import Property
from bisub.linalg.cholesky import factor_bytes
from bisub.linalg.covariances import (
    checked_covariance,
    definite_correlation,
    precision_matrix,
    typed_variables,
)
from bisub.objectives.information.gaussian_entropy import (
    LogVarianceOracle,
    half_log_determinant,
    rounding_error,
)


class GaussianMutualInformation(Objective):
    """I(A; V ∖ A) in nats (Krause, Singh and Guestrin 2008). It falls back to zero at A = V.

    With `types`, the variables are every item in the first type, then in the second, and so on.
    """

    properties = Property.NON_NEGATIVE | Property.SUBMODULAR
    gain_work = 40.0
    hints = SearchHints(keeps_gains=True)

    def __init__(self, covariance: object, types: Iterable[str] = (ONLY_TYPE,)) -> None:
        matrix = checked_covariance(covariance)
        self.options, variables = typed_variables(len(matrix), types)
        correlation = definite_correlation(matrix[np.ix_(variables, variables)])
        # H(A) − H(A | V ∖ A), and the second is read from the precision matrix at A.
        self._matrices = correlation, precision_matrix(correlation)
        self.rounding = Rounding(absolute=rounding_error(self._matrices[1]))

    def evaluate(self, chosen: Ints) -> float:
        return max(sum(half_log_determinant(matrix, chosen) for matrix in self._matrices), 0.0)

    def block_dependence(self) -> BlockDependence:
        return BlockDependence(obstacle="it measures information about all the others together")

    def bytes_needed(self, n_picks: int) -> float:
        return 2 * factor_bytes(len(self.options), n_picks)

    def oracle(self) -> LogVarianceOracle:
        return LogVarianceOracle(np.zeros(len(self.options)), *self._matrices)
