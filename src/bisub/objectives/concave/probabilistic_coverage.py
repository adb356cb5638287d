"""The expected weight of the targets that are covered, when each cover may fail."""

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.linalg.inputs import DataMatrix, check_size, column_weights, option_rows
from bisub.objectives.concave.concave_sum import ConcaveSum
from bisub.objectives.concave.curves import Chance


class ProbabilisticCoverage(ConcaveSum):
    """f(S) = Σⱼ weights[j] · (1 − Πᵢ∈S (1 − probabilities[i, j])).

    `probabilities` is a matrix of items by targets, dense or sparse, or a dict of such by type.
    """

    most_entry = 1.0

    def __init__(self, probabilities: object, weights: object = None) -> None:
        options, rows = option_rows(probabilities, "probabilities", self.most_entry)
        weights = column_weights(weights, rows.shape[1], "targets")
        check_size(float(weights.sum()), "probabilities")
        self._set_up(options, rows, Chance(), weights)

    def fractional(self) -> "_Drawn":
        return _Drawn(self.rows, self.weights)


class _Drawn:
    """An option that is drawn with chance x covers a target with chance x · p."""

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
