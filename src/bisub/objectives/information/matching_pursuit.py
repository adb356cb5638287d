"""Orthogonal matching pursuit, as greedy selection on cheaper estimates of the gains."""

from bisub.core.arrays import Floats, Ints
from bisub.core.dependence import BlockDependence
from bisub.core.hints import SearchHints
from bisub.core.objective import Objective, Oracle
from bisub.objectives.information.variance_reduction import RegressionOracle, VarianceReduction


class MatchingPursuit(Objective):
    """A regression on which greedy selection is orthogonal matching pursuit.

    The values are those of `regression`, but a gain is what a feature alone explains of the
    residual. That is less than its true gain, so no property is declared and nothing is proved.
    """

    hints = SearchHints(keeps_gains=True)

    def __init__(self, regression: VarianceReduction) -> None:
        self.regression = regression
        self.options, self.gain_work = regression.options, regression.gain_work

    def evaluate(self, chosen: Ints) -> float:
        return self.regression.evaluate(chosen)

    def block_dependence(self) -> BlockDependence:
        return self.regression.block_dependence()

    def bytes_needed(self, n_picks: int) -> float:
        return self.regression.bytes_needed(n_picks)

    def oracle(self) -> Oracle:
        return _PursuitOracle(self.regression)


class _PursuitOracle(RegressionOracle):
    def _feature_variance(self) -> tuple[Floats, Floats]:
        return self._objective.covariance.diagonal, self._given.rows[:0]
