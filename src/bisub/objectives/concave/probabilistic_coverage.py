"""The expected weight of the targets that are covered, when each cover may fail."""

import numpy as np
from numpy.typing import ArrayLike

from bisub.core.arrays import Floats, Ints, MatrixLike
from bisub.linalg.inputs import DataMatrix, TypedMatrix, check_size, column_weights, option_rows
from bisub.objectives.concave.concave_sum import ConcaveSum
from bisub.objectives.concave.curves import Chance


class ProbabilisticCoverage(ConcaveSum):
    r"""The expected weight of the covered targets, when each item covers each by chance.

    Use it for sensors that may miss, independently of each other. It is monotone and submodular.

    $$f(S) = \sum_j w_j \Big(1 - \prod_{i \in S} (1 - p_{ij})\Big)$$

    Args:
        probabilities: A matrix of items by targets, dense or sparse, or a dict of such by type.
        weights: How much each target counts. By default, 1.

    Raises:
        InputError: A probability is not from 0 to 1, a weight is negative, or the sizes do not
            match.

    Examples:
        >>> import bisub
        >>> round(bisub.ProbabilisticCoverage([[0.5], [0.5]])([0, 1]), 6)
        0.75
    """

    def __init__(self, probabilities: TypedMatrix, weights: ArrayLike | None = None) -> None:
        options, rows = option_rows(probabilities, "probabilities", most=1.0)
        weights = column_weights(weights, rows.shape[1], "targets")
        check_size(float(weights.sum()), "probabilities")
        super().__init__(options, rows, Chance(), weights)

    def extended(self, rows: MatrixLike) -> "ProbabilisticCoverage":
        return ProbabilisticCoverage(self._rows_with(rows, 1.0), self.weights)

    def fractional(self) -> "_Drawn":
        return _Drawn(self.rows, self.weights)


class _Drawn:
    """The multilinear extension: an option drawn with chance x covers with chance x · p."""

    def __init__(self, rows: DataMatrix, weights: Floats) -> None:
        from scipy import sparse

        self._rows = sparse.csr_array(rows, dtype=float)
        self._chances, self._missed = np.zeros(rows.shape[0]), weights.copy()

    def slopes(self, options: Ints) -> Floats:
        rows = self._rows[options]
        rows.data /= 1 - np.repeat(self._chances[options], np.diff(rows.indptr)) * rows.data
        return np.asarray(rows @ self._missed)

    def lift(self, option: int, chance: float) -> None:
        if chance > self._chances[option]:
            own = slice(*self._rows.indptr[option : option + 2])
            covers = self._rows.data[own]
            change = (1 - chance * covers) / (1 - self._chances[option] * covers)
            self._missed[self._rows.indices[own]] *= change
            self._chances[option] = chance
