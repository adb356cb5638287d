"""The least cost that reaches a target, by a search over budgets."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bisub.core.arrays import common_unit, real_number
from bisub.core.constraints import Budget, Constraint
from bisub.core.errors import Unreachable
from bisub.core.objective import Objective
from bisub.core.options import Items
from bisub.core.runtime import limits, overtime
from bisub.core.selection import Selection, Status
from bisub.solvers.maximize import Outcome, solve
from bisub.solvers.request import KeepBreaksConstraint, Reporter, Request, checked_settings
from bisub.solvers.result import selection_of
from bisub.solvers.run import OPTIMAL_GAP, Settings

_RESOLUTION = 1e-3
"""The share of the cost to which budgets are searched, unless a gap is asked for."""


def cheapest(
    objective: Objective,
    target: float,
    *constraints: Constraint,
    cost: object = 1,
    method: str = "auto",
    keep: Items | None = None,
    exclude: Items | None = None,
    overlap: bool = False,
    gap: float | None = None,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Reporter = None,
) -> Selection:
    """Reach a value of `target` at the least `cost`. The other arguments are those of `maximize`.

    The result's `lower_bound` is a cost below which the target cannot be reached, and the `gap`
    asked for is between that and its cost. Its `upper_bound` holds for all that cost no more.

    Raises:
        Unreachable: No selection was found that reaches the target. Its `best` came closest.
    """
    target = real_number(target, "target", signed=True)
    settings = checked_settings(gap, effort, seed, progress)
    with limits(threads, time_limit):
        request = Request(objective, keep, exclude, overlap)
        search = _BudgetSearch(request, constraints, cost, method, settings, target)
        search.run()
        with overtime():
            return search.selection()


class _BudgetSearch:
    def __init__(
        self,
        request: Request,
        constraints: Sequence[Constraint],
        cost: object,
        method: str,
        settings: Settings,
        target: float,
    ) -> None:
        self._request, self._constraints, self._cost = request, constraints, cost
        self._method, self._target = method, target
        self._enough = target - 1e-12 * abs(target)
        self._settings, self._gap = replace(settings, gap=None), settings.gap
        self._costs = request.objective.options.amounts(cost, "cost")
        self._unit = common_unit(self._costs)
        self._lower = 0.0
        """Every selection that reaches the target costs at least this."""
        self._undecided: list[float] = []
        """Budgets at which the target was neither reached nor proved out of reach."""
        self._best = self._solve(math.fsum(self._costs), self._enough, ())
        self._stopped = self._best.stopped

    def run(self) -> None:
        if self._stopped:
            return
        if not self._reaches(self._best):
            self._best = self._solve(math.fsum(self._costs), None, self._best.run.best)
            self._stopped = self._best.stopped
            if self._stopped:
                return
            if not self._reaches(self._best):
                raise Unreachable(self._target, self.selection())
        try:
            self._lower_the_cost()
            self._raise_the_bound()
            if not self._stopped:
                # Of the selections at this cost, a better one is welcome, and so is its bound.
                polished = self._solve(self._upper, None, self._best.run.best)
                self._stopped = polished.stopped
                self._best = polished if self._reaches(polished) else self._best
        except KeyboardInterrupt:
            self._stopped = Status.INTERRUPTED

    def selection(self) -> Selection:
        best = self._best
        selection = selection_of(best.run, best.method, None, self._stopped)
        lower = min(self._lower, selection.cost)
        status = selection.status
        if not self._reaches(best):
            return replace(selection, lower_bound=self._lower)
        if lower >= selection.cost * (1 - 2 * OPTIMAL_GAP):
            status = Status.OPTIMAL
        elif not self._stopped:
            status = Status.WITHIN_GAP if self._within_gap else Status.FINISHED
        return replace(selection, lower_bound=lower, status=status)

    @property
    def _upper(self) -> float:
        return math.fsum(self._costs[self._best.run.best])

    @property
    def _within_gap(self) -> bool:
        return self._lower >= self._upper * (1 - max(self._gap or 0.0, 2 * OPTIMAL_GAP))

    def _lower_the_cost(self) -> None:
        while not (self._stopped or self._within_gap):
            floor = max(
                [self._lower, *(self._above(b) for b in self._undecided if b < self._upper)]
            )
            just_under = self._upper - max(self._unit, self._upper * OPTIMAL_GAP)
            if floor > just_under * (1 + 1e-12):
                return
            if self._upper - floor > _RESOLUTION * self._upper:
                # Good selections lie near the best so far, and a budget that fails is slow to try.
                self._probe(
                    min(just_under, floor + (0.75 if floor else 0.9) * (self._upper - floor))
                )
            elif not self._probe(just_under):
                return

    def _raise_the_bound(self) -> None:
        while not (self._stopped or self._within_gap):
            ceiling = min([self._upper, *(b for b in self._undecided if b >= self._lower)])
            if ceiling - self._lower < max(0.5 * self._unit, 5 * _RESOLUTION * self._upper):
                return
            self._probe((self._lower + ceiling) / 2, bound_only=True)

    def _probe(self, budget: float, bound_only: bool = False) -> bool:
        """Try to reach the target on `budget`, or to prove that nothing can."""
        if self._unit:
            budget = math.floor(budget / self._unit + 1e-9) * self._unit
        try:
            outcome = self._solve(budget, self._enough, self._best.run.best, bound_only)
        except KeepBreaksConstraint:
            self._lower = self._above(budget)
            return False
        self._stopped = outcome.stopped
        if self._reaches(outcome):
            self._best = outcome
            return True
        if outcome.run.upper_bound < self._enough:
            self._lower = max(self._lower, self._above(budget))
        else:
            self._undecided.append(budget)
        return False

    def _above(self, budget: float) -> float:
        """The least that a selection can cost if it does not fit `budget`."""
        return budget + self._unit

    def _solve(
        self, budget: float, target: float | None, start: Sequence[int], bound_only: bool = False
    ) -> Outcome:
        settings = replace(self._settings, target=target, start=tuple(start), bound_only=bound_only)
        constraints = [Budget(budget, self._cost), *self._constraints]
        return solve(self._request, constraints, self._method, settings)

    def _reaches(self, outcome: Outcome) -> bool:
        chosen = np.array(outcome.run.best, np.int64)
        return self._request.objective.evaluate(chosen) >= self._enough
