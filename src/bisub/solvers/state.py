"""A feasible set under construction: its oracle and its tracker, changed together."""

from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.objective import Objective
from bisub.core.runtime import checkpoint
from bisub.core.tracker import Tracker
from bisub.solvers.property_checker import PropertyChecker

_CALL_WORK = 5_000.0


class WorkCounter:
    """Counts work, in the estimated nanoseconds of `bisub.core.runtime`."""

    def __init__(self, gain_work: float) -> None:
        self.gain_work = gain_work
        self.work = 0.0

    def count(self, gains: float) -> None:
        self.work += _CALL_WORK + gains * self.gain_work


class State:
    """A set of options that a solver is changing, with its value and the room that it leaves.

    Every question to the oracle goes through it, so that the work is counted, the time limit is
    kept, and a caller's declared properties are checked.

    Attributes:
        chosen: The options, in the order in which they were added.
        removes: Whether taking one back is cheap.
    """

    def __init__(self, objective: Objective, tracker: Tracker, counter: WorkCounter) -> None:
        self._objective, self._counter = objective, counter
        self.oracle = objective.oracle()
        self.tracker = tracker
        self._gains_per_change = len(objective.options) if objective.hints.keeps_gains else 2
        self.chosen: list[int] = []
        self.removes = self.oracle.removes
        self.checker: PropertyChecker | None = None

    @property
    def value(self) -> float:
        return float(self.oracle.value)

    def gains(self, options: Ints) -> Floats:
        checkpoint()
        self._counter.count(len(options))
        gains = self.oracle.gains(options)
        if self.checker:
            self.checker.gains(self.chosen, self.value, options, gains)
        return gains

    def losses(self, chosen: Ints) -> Floats:
        """What removing each of these options, alone, would cost."""
        losses = self._losses(chosen)
        if self.checker:
            self.checker.losses(self.chosen, self.value, chosen, losses)
        return losses

    def _losses(self, chosen: Ints) -> Floats:
        if self.removes:
            self._counter.count(len(chosen))
            return self.oracle.losses(chosen)
        checkpoint()
        self._counter.count(len(chosen) * len(self.chosen))
        rests = (np.array([o for o in self.chosen if o != gone], np.int64) for gone in chosen)
        return np.array([self.value - self._objective.evaluate(rest) for rest in rests])

    def add(self, option: int) -> None:
        self._counter.count(self._gains_per_change)
        self.oracle.add(option)
        self.tracker.add(option)
        self.chosen.append(option)

    def remove(self, *options: int) -> None:
        for option in options:
            self.chosen.remove(option)
            self.tracker.remove(option)
            if self.removes:
                self._counter.count(self._gains_per_change)
                self.oracle.remove(option)
        if options and not self.removes:
            self.oracle = self._objective.oracle()
            for option in self.chosen:
                self._counter.count(self._gains_per_change)
                self.oracle.add(option)

    def copy(self) -> Self:
        twin = copy(self)
        twin.oracle, twin.tracker = self.oracle.copy(), self.tracker.copy()
        twin.chosen = self.chosen[:]
        return twin
