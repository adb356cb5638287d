"""Similarity to everything, less a penalty for similarity among the chosen."""

from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints, real_number
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.objectives.data_rows import check_size
from bisub.objectives.matrices import chunks
from bisub.objectives.similarity.square_kernel import GivenKernel, SquareKernel, square_kernel

_ROUNDING = 1e-13


class GraphCut(Objective):
    """f(S) = Σ_{i∈V, j∈S} Kᵢⱼ − penalty · Σ_{i,j∈S} Kᵢⱼ.

    It is submodular if no similarity is negative, and then monotone up to a penalty of 0.5.
    `metric` and `width` are as for `FacilityLocation`, but a negative similarity stays negative.
    """

    keeps_gains = True
    precision = 1e-11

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
        self.default_gap = 0.0 if metric == "precomputed" else 0.01

    def _set_up(self, options: Options, kernel: SquareKernel) -> None:
        self.options, self.kernel, self.gain_work = options, kernel, 2 + kernel.entry_work
        self.totals = kernel.totals(self._n_summed)
        check_size(np.abs(self.totals).sum() * (1 + self.penalty), "X")
        self.properties = Property.UNKNOWN
        if not (kernel.non_negative or self.penalty == 0):
            return
        self.properties = Property.SUBMODULAR
        self.submodular_information = self.penalty > 0
        if isinstance(kernel, GivenKernel):
            both_ways = (self.totals + np.ravel(kernel.values.sum(axis=1, dtype=float))) / 2
        else:
            both_ways = (
                self.totals if self._n_summed == len(options) else kernel.totals(len(options))
            )
        slack = self.totals + _ROUNDING * np.abs(self.totals)
        if (slack >= self.penalty * both_ways).all():
            self.properties |= Property.NON_NEGATIVE
        # The least gain of an option is the one that it has beside all the others.
        if (slack >= self.penalty * (2 * both_ways - kernel.diagonal)).all():
            self.properties |= Property.MONOTONE

    def evaluate(self, chosen: Ints) -> float:
        blocks = (self.kernel.part(chosen[r], chosen) for r in chunks(0, len(chosen), len(chosen)))
        return float(self.totals[chosen].sum() - self.penalty * sum(b.sum() for b in blocks))

    def oracle(self) -> "_CutOracle":
        return _CutOracle(self)

    def fractional(self) -> "_CutOracle":
        return _CutOracle(self)

    def extended(self, rows: object) -> Objective:
        twin, kernel = copy(self), self.kernel.extended(rows)
        twin._set_up(Options.grid(len(kernel.diagonal)), kernel)
        return twin


class _CutOracle(Oracle):
    """f is quadratic, so a gain, a loss and a slope are all the same sum over the other options."""

    def __init__(self, cut: GraphCut) -> None:
        self._kernel, self._penalty = cut.kernel, cut.penalty
        self._marginals = cut.totals - cut.penalty * cut.kernel.diagonal
        self._noise = _ROUNDING * np.abs(cut.totals)
        self._amounts = np.zeros(len(cut.totals))
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        gains: Floats = self._marginals[options]
        gains[np.abs(gains) <= self._noise[options]] = 0.0
        return gains

    losses = slopes = gains

    def add(self, option: int) -> None:
        self.lift(option, 1.0)

    def remove(self, option: int) -> None:
        self.lift(option, 0.0)

    def lift(self, option: int, chance: float) -> None:
        change, own = chance - self._amounts[option], self._marginals[option]
        self._marginals -= (2 * self._penalty * change) * self._kernel.column(option)
        self._marginals[option], self._amounts[option] = own, chance
        self.value += float(change * own)

    def copy(self) -> Self:
        twin = copy(self)
        twin._marginals, twin._amounts = self._marginals.copy(), self._amounts.copy()
        return twin
