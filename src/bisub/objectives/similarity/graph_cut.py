"""Similarity to everything, less a penalty for similarity among the chosen."""

from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats, Ints, MatrixLike
from bisub.core.copyable import Copyable
from bisub.core.dependence import BlockDependence
from bisub.core.hints import Rounding, SearchHints
from bisub.core.kernel import kernel as compiled
from bisub.core.objective import Objective, Oracle
from bisub.core.properties import Property
from bisub.core.runtime import overtime
from bisub.core.validation import real_number
from bisub.linalg.inputs import TypedMatrix, check_size
from bisub.linalg.pieces import pieces
from bisub.linalg.square_kernel import GivenKernel, VectorKernel, square_kernel

_ROUNDING = 1e-13


class GraphCut(Objective):
    r"""The similarity of the chosen items to all items, less a penalty for similarity among them.

    Use it to pick central rows, with `penalty` as a dial for diversity. It is submodular if no
    similarity is negative, and then monotone up to a penalty of 0.5.

    $$f(S) = \sum_{i \in V, j \in S} K_{ij} - \lambda \sum_{i, j \in S} K_{ij}$$

    Args:
        X: One row per item, dense or sparse, or a dict of such matrices by type.
        metric: As for `FacilityLocation`, but a negative similarity stays negative, and a
            precomputed kernel must be square.
        penalty: The weight λ of similarity among the chosen items.
        width: As for `FacilityLocation`.

    Raises:
        InputError: The data is not a finite matrix, the sizes do not match, an argument is out of
            range, or the job cannot fit in memory.

    Examples:
        >>> import bisub
        >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
        >>> cut = bisub.GraphCut(path, "precomputed", penalty=1)
        >>> cut([1]), cut([0, 1])
        (2.0, 1.0)
    """

    hints = SearchHints(keeps_gains=True)
    rounding = Rounding(1e-11)

    def __init__(
        self,
        X: TypedMatrix,
        metric: str = "cosine",
        penalty: float = 0.5,
        *,
        width: float | None = None,
    ) -> None:
        self.penalty = real_number(penalty, "penalty")
        kernel = self.kernel = square_kernel(X, metric, width)
        options = self.options = kernel.options
        self.gain_work, self.totals = 2 + kernel.entry_work, kernel.totals(kernel.n_original)
        if isinstance(kernel, VectorKernel):
            self.hints, self.caveat = replace(self.hints, default_gap=0.01), kernel.metric.caveat
        if self.totals.complete:
            largest = float(np.abs(self.totals.known).max(initial=0))
        else:
            largest = len(options) * float(kernel.diagonal.max())
        check_size(len(options) * largest * (1 + self.penalty), "X")
        non_negative = kernel.non_negative
        if self.penalty > 0.5 or not non_negative or kernel.n_original < len(options):
            # A gain can then be a small difference of large numbers.
            largest = max(largest, float(np.abs(kernel.diagonal).max(initial=0)))
            self.rounding = Rounding(1e-11, _ROUNDING * min(len(options), 1000) * largest)
        if non_negative or self.penalty == 0:
            self.properties = Property.SUBMODULAR | self._signs()
            if self.penalty > 0:
                self.properties |= Property.SUBMODULAR_INFORMATION

    def _signs(self) -> Property:
        """Which of non-negativity and monotonicity hold, given that no similarity is negative."""
        kernel, totals, size = self.kernel, self.totals.known, len(self.options)
        if not self.totals.complete:
            if self.penalty > 1 or kernel.n_original < size:
                return Property.UNKNOWN
            return Property.POLYMATROID if self.penalty <= 0.5 else Property.NON_NEGATIVE
        if isinstance(kernel, GivenKernel):
            both_ways = (totals + np.ravel(kernel.values.sum(axis=1, dtype=float))) / 2
        else:
            both_ways = totals if kernel.n_original == size else kernel.totals(size).known
        found, slack = Property.UNKNOWN, totals + _ROUNDING * np.abs(totals)
        if (slack >= self.penalty * both_ways).all():
            found |= Property.NON_NEGATIVE
        # The least gain of an option is the one that it has beside all the others.
        if (slack >= self.penalty * (2 * both_ways - kernel.diagonal)).all():
            found |= Property.MONOTONE
        return found

    def evaluate(self, chosen: Ints) -> float:
        blocks = (self.kernel.part(chosen[r], chosen) for r in pieces(len(chosen), len(chosen), 64))
        with overtime():
            within = sum(block.sum() for block in blocks)
            return float(self.totals.of(chosen).sum() - self.penalty * within)

    def block_dependence(self) -> BlockDependence:
        if isinstance(self.kernel, GivenKernel):
            return BlockDependence(has_clients=True, local_properties=True)
        return replace(self.kernel.metric.dependence(rows_are_clients=True), local_properties=True)

    def oracle(self) -> "_CutOracle":
        return _CutOracle(self)

    def fractional(self) -> "_CutOracle":
        return _CutOracle(self)

    def extended(self, rows: MatrixLike) -> Objective | None:
        if isinstance(self.kernel, GivenKernel):
            return None
        return GraphCut(self.kernel.extended(rows), penalty=self.penalty)


class _CutOracle(Copyable, Oracle):
    """f is quadratic, so a gain, a loss and a slope are all the same sum over the other options."""

    mutable = "_penalties", "_amounts"

    def __init__(self, cut: GraphCut) -> None:
        self._kernel, self._penalty = cut.kernel, cut.penalty
        self._totals = cut.totals
        self._penalties = cut.penalty * cut.kernel.diagonal
        self._amounts = np.zeros(len(self._penalties))
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        if not self._totals.complete:
            self._totals.of(options)
        return _gains(self._totals.known, self._penalties, options)

    losses = slopes = gains  # type: ignore[assignment]

    def add(self, option: int) -> None:
        self.lift(option, 1.0)

    def remove(self, option: int) -> None:
        self.lift(option, 0.0)

    def lift(self, option: int, chance: float) -> None:
        change, own = chance - self._amounts[option], self._penalties[option]
        with overtime():
            total, column = self._totals.of(np.array([option]))[0], self._kernel.column(option)
        self._penalties += (2 * self._penalty * change) * column
        self._penalties[option], self._amounts[option] = own, chance
        self.value += float(change * (total - own))


@compiled
def _gains(totals: Floats, penalties: Floats, options: Ints) -> Floats:
    gains = np.empty(len(options))
    for position in range(len(options)):
        option = np.uint64(options[position])
        gain = totals[option] - penalties[option]
        gains[position] = gain if abs(gain) > _ROUNDING * abs(totals[option]) else 0.0
    return gains
