"""Similarity to everything, less a penalty for similarity among the chosen."""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints, MatrixLike
from bisub.core.dependence import BlockDependence
from bisub.core.hints import Rounding, SearchHints
from bisub.core.kernel import kernel as compiled
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import overtime
from bisub.core.validation import real_number
from bisub.linalg.inputs import check_size
from bisub.linalg.matrices import chunks
from bisub.linalg.square_kernel import (
    GivenKernel,
    SquareKernel,
    VectorKernel,
    square_kernel,
)

_ROUNDING = 1e-13


class GraphCut(Objective):
    """f(S) = Σ_{i∈V, j∈S} Kᵢⱼ − penalty · Σ_{i,j∈S} Kᵢⱼ.

    It is submodular if no similarity is negative, and then monotone up to a penalty of 0.5.
    `metric` and `width` are as for `FacilityLocation`, but a negative similarity stays negative.
    """

    hints = SearchHints(keeps_gains=True)
    rounding = Rounding(1e-11)

    def __init__(
        self,
        X: object,
        metric: str = "cosine",
        penalty: float = 0.5,
        *,
        width: float | None = None,
    ) -> None:
        self.penalty = real_number(penalty, "penalty")
        options, kernel = square_kernel(X, metric, width)
        self._n_summed = len(options)
        self._set_up(options, kernel)
        if isinstance(kernel, VectorKernel):
            self.hints, self.caveat = replace(self.hints, default_gap=0.01), kernel.metric.caveat

    def _set_up(self, options: Options, kernel: SquareKernel) -> None:
        self.options, self.kernel, self.gain_work = options, kernel, 2 + kernel.entry_work
        self.totals = kernel.totals(self._n_summed)
        self.properties = Property.UNKNOWN
        if self.totals.complete:
            largest = float(np.abs(self.totals.known).max(initial=0))
        else:
            largest = len(options) * float(kernel.diagonal.max())
        check_size(len(options) * largest * (1 + self.penalty), "X")
        non_negative = kernel.non_negative
        if self.penalty > 0.5 or not non_negative or self._n_summed < len(options):
            # A gain can then be a small difference of large numbers.
            largest = max(largest, float(np.abs(kernel.diagonal).max(initial=0)))
            self.rounding = Rounding(1e-11, _ROUNDING * min(len(options), 1000) * largest)
        if non_negative or self.penalty == 0:
            self.properties = Property.SUBMODULAR | self._signs()
            if self.penalty > 0:
                self.properties |= Property.SUBMODULAR_INFORMATION

    def _signs(self) -> Property:
        """Whether values and gains are never negative, where no similarity is."""
        kernel, totals, size = self.kernel, self.totals.known, len(self.options)
        if not self.totals.complete:
            if self.penalty > 1 or self._n_summed < size:
                return Property.UNKNOWN
            return Property.POLYMATROID if self.penalty <= 0.5 else Property.NON_NEGATIVE
        if isinstance(kernel, GivenKernel):
            both_ways = (totals + np.ravel(kernel.values.sum(axis=1, dtype=float))) / 2
        else:
            both_ways = totals if self._n_summed == size else kernel.totals(size).known
        found, slack = Property.UNKNOWN, totals + _ROUNDING * np.abs(totals)
        if (slack >= self.penalty * both_ways).all():
            found |= Property.NON_NEGATIVE
        # The least gain of an option is the one that it has beside all the others.
        if (slack >= self.penalty * (2 * both_ways - kernel.diagonal)).all():
            found |= Property.MONOTONE
        return found

    def evaluate(self, chosen: Ints) -> float:
        blocks = (self.kernel.part(chosen[r], chosen) for r in chunks(0, len(chosen), len(chosen)))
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

    def extended(self, rows: MatrixLike) -> Objective:
        twin, kernel = copy(self), self.kernel.extended(rows)
        twin._set_up(Options.grid(len(kernel.diagonal)), kernel)
        return twin


class _CutOracle(Oracle):
    """f is quadratic, so a gain, a loss and a slope are all the same sum over the other options."""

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

    def copy(self) -> Self:
        twin = copy(self)
        twin._penalties, twin._amounts = self._penalties.copy(), self._amounts.copy()
        return twin


@compiled
def _gains(totals: Floats, penalties: Floats, options: Ints) -> Floats:
    gains = np.empty(len(options))
    for place in range(len(options)):
        option = np.uint64(options[place])
        gain = totals[option] - penalties[option]
        gains[place] = gain if abs(gain) > _ROUNDING * abs(totals[option]) else 0.0
    return gains
