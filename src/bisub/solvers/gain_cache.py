"""The gains that a growing set has seen, kept so that most need not be asked for again."""

import numpy as np

from bisub.core.arrays import Ints
from bisub.solvers.problem import Problem
from bisub.solvers.state import State


class GainCache:
    """The last gain seen of each candidate, while a state only grows.

    Where gains diminish, each entry is at least the true gain. Once an item is chosen, its other
    options keep a gain from before that, which is what the k-submodular bound needs.
    """

    def __init__(self, problem: Problem, state: State | None = None) -> None:
        self.problem, self.state = problem, state or problem.start()
        self.gains = problem.first_gains.copy()
        self.gains[self.state.chosen] = 0.0
        self.seen_at = np.full(len(self.gains), len(problem.kept))
        """The size of the set at which each gain was seen."""
        self.added: list[float] = []
        """The gain of each option that was added through `add`."""

    def refresh(self, options: Ints) -> None:
        self.gains[options] = self.state.gains(options)
        self.seen_at[options] = len(self.state.chosen)

    def add(self, option: int) -> None:
        self.state.add(option)
        self.added.append(float(self.gains[option]))
        self.gains[option] = 0.0
