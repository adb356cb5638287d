"""Annealing turned round: the value must reach a target, and the cost is to fall."""

import math

import numpy as np

from bisub.core.arrays import Ints
from bisub.solvers.annealing import Annealing
from bisub.solvers.local_search import work_limit
from bisub.solvers.run import Run
from bisub.solvers.state import State

_MOVES_A_PICK = 20
_HEAT = 40.0


def trim(run: Run, start: list[int], pool: Ints, target: float, lower_bound: float) -> None:
    """Leave as the run's best the cheapest set found that reaches `target`, if any is.

    The cost is that of the first budget, whose limit must be out of the way.
    """
    trimming = _Trimming(run, run.problem.state_of(start), pool, target, lower_bound)
    trimming.cool(_MOVES_A_PICK * len(start), work_limit(run), _HEAT)


class _Trimming(Annealing):
    _leanings = (0.0, 0.3, 0.6)

    def __init__(
        self, run: Run, state: State, pool: Ints, target: float, lower_bound: float
    ) -> None:
        super().__init__(run, state, pool)
        self._target, self._lower_bound = target, lower_bound
        costs = run.problem.budgets[0]
        self._costs, self._kept_cost = costs[self._bench.pool], costs[run.problem.kept].sum()
        self._least_cost = math.inf

    def _sated(self) -> bool:
        return self._bench.state.value >= self._target

    def _refill(self, avoid: int | None = None) -> None:
        """Then drop what the target can do without, the dearest first."""
        super()._refill(avoid)
        bench = self._bench
        while self._sated():
            held = np.flatnonzero(bench.held)
            spare = held[bench.losses(held) <= bench.state.value - self._target]
            if not len(spare):
                return
            noise = self._run.rng.uniform(0.5, 1, len(spare))
            bench.remove(int(spare[(self._costs[spare] * noise).argmax()]))

    def _score(self) -> float:
        return (
            -float(self._kept_cost + self._costs[self._bench.held].sum())
            if self._sated()
            else -math.inf
        )

    def _typical_pick(self) -> float:
        return float(self._costs[self._bench.held].sum() / max(self._bench.held.sum(), 1))

    def _accept(self) -> None:
        self._bench.commit()
        if (cost := -self._score()) < self._least_cost:
            self._least_cost = cost
            self._run.adopt(self._bench.state.chosen, self._bench.state.value)

    def _done(self) -> bool:
        return self._least_cost <= self._lower_bound
