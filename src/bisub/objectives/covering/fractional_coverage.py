"""The multilinear extension of coverage: each target's weight times its chance of being covered."""

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.kernel import kernel
from bisub.objectives.covering.runs import Runs, Spans


class FractionalCoverage:
    """The multilinear extension of coverage, at chances that start at 0 and only rise."""

    def __init__(self, runs: Runs, weights: Floats) -> None:
        self._start, self._spans, _ = runs
        self._missed = weights.copy()
        """Each target's weight times the chance that no option covers it."""
        self._absent = np.ones(len(self._start) - 1)

    def slopes(self, options: Ints) -> Floats:
        return _totals(self._start, self._spans, self._missed, options) / self._absent[options]

    def lift(self, option: int, chance: float) -> None:
        spans = self._spans[self._start[option] : self._start[option + 1]]
        _shrink(spans, self._missed, (1 - chance) / self._absent[option])
        self._absent[option] = 1 - chance


@kernel
def _totals(start: Ints, spans: Spans, missed: Floats, options: Ints) -> Floats:
    totals = np.empty(len(options))
    for position in range(len(options)):
        total = 0.0
        for run in range(start[options[position]], start[options[position] + 1]):
            for target in range(np.uint64(spans[run, 0]), np.uint64(spans[run, 1])):
                total += missed[target]
        totals[position] = total
    return totals


@kernel
def _shrink(spans: Spans, missed: Floats, factor: float) -> None:
    for run in range(len(spans)):
        for target in range(np.uint64(spans[run, 0]), np.uint64(spans[run, 1])):
            missed[target] *= factor
