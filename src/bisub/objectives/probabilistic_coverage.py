"""The expected weight of the targets that are covered, when each cover may fail."""

from bisub.objectives.concave_sum import ConcaveSum
from bisub.objectives.curves import Chance
from bisub.objectives.data_rows import check_size, column_weights, option_rows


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
