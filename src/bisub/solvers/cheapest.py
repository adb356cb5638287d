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
from bisub.core.runtime import OutOfTime, limits, overtime, time_left
from bisub.core.selection import Selection, Status
from bisub.solvers.maximize import Outcome, solve
from bisub.solvers.methods import solver_named
from bisub.solvers.pruning import prune
from bisub.solvers.request import KeepBreaksConstraint, Reporter, Request, checked_settings
from bisub.solvers.result import selection_of
from bisub.solvers.run import OPTIMAL_GAP, Run, Settings
from bisub.solvers.trimming import trim

_RESOLUTION = 1e-3
"""The share of the cost to which budgets are searched, unless a gap is asked for."""
_QUICKER = {"greedy": [], "stochastic": [], "exact": ["greedy", "auto"]}
"""The methods that run before each one. For any other, that is greedy."""
_TIME_TO_PRUNE = 0.4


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

    The result's `lower_bound` is a cost below which the target cannot be reached. Its `cost_gap`,
    which is what `gap` asks for, lies between that and its cost. Its `upper_bound` holds for all
    that cost no more. No pick but a kept one can be left out.

    Raises:
        Unreachable: No selection was found that reaches the target. Its `best` came closest.
    """
    target = real_number(target, "target", signed=True)
    settings = checked_settings(gap, effort, seed, progress)
    solver_named(method)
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
        self._unit, self._total = common_unit(self._costs), math.fsum(self._costs)
        self._lower = 0.0
        """Every selection that reaches the target costs at least this."""
        self._undecided: list[float] = []
        """Budgets at which the target was neither reached nor proved out of reach."""
        self._best: Outcome
        self._stopped: Status | None = None

    def run(self) -> None:
        """Each method goes on from the answer of a quicker one, so it is never the worse."""
        methods = [*_QUICKER.get(self._method, ["greedy"]), self._method]
        self._take(self._solve(methods[0], self._total, self._enough, ()))
        try:
            for method in methods:
                self._reach(method)
                if self._reaches(self._best):
                    self._narrow(method)
        except KeyboardInterrupt:
            self._stopped = Status.INTERRUPTED
        if not (self._stopped or self._reaches(self._best)):
            with overtime():
                raise Unreachable(self._target, self.selection())

    def _reach(self, method: str) -> None:
        """Look for any selection that reaches the target, and failing that for the nearest."""
        for target in (self._enough, None):
            if not (self._stopped or self._reaches(self._best)):
                self._take(self._solve(method, self._total, target, self._best.run.best))

    def _take(self, outcome: Outcome) -> None:
        """Make an outcome the best, without the picks that the target does not need."""
        self._best, self._stopped = outcome, self._stopped or outcome.stopped
        if self._stopped is not Status.INTERRUPTED and self._reaches(outcome):
            try:
                with overtime(_TIME_TO_PRUNE - min(time_left(), 0.0)):
                    prune(outcome.run, self._enough)
            except OutOfTime:
                self._stopped = Status.TIME_LIMIT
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
        return self._cost_of(self._best)

    @property
    def _within_gap(self) -> bool:
        return self._lower >= self._upper * (1 - max(self._gap or 0.0, 2 * OPTIMAL_GAP))

    def _narrow(self, method: str) -> None:
        self._undecided = []
        self._lower_the_cost(method)
        self._raise_the_bound(method)
        self._polish(method)

    def _polish(self, method: str) -> None:
        """Of the selections at this cost, a better one is welcome, and so is its bound."""
        cost = math.inf
        while not self._stopped and self._upper < cost * (1 - OPTIMAL_GAP):
            cost = self._upper
            polished = self._solve(method, cost, None, self._best.run.best)
            self._stopped = polished.stopped
            if self._reaches(polished):
                self._take(polished)

    def _lower_the_cost(self, method: str) -> None:
        while not (self._stopped or self._within_gap):
            failed = [budget for budget in self._undecided if budget < self._upper]
            floor = max([self._lower, *map(self._above, failed)])
            just_under = self._upper - max(self._unit, self._upper * OPTIMAL_GAP)
            if floor > just_under * (1 + 1e-12):
                return
            if method != "exact" and self._upper - floor > _RESOLUTION * self._upper:
                # Good selections lie near the best so far, and a budget that fails is slow to try.
                near = floor + (0.75 if floor else 0.9) * (self._upper - floor)
                self._probe(method, min(just_under, near))
            elif not self._probe(method, just_under):
                return

    def _raise_the_bound(self, method: str) -> None:
        while not (self._stopped or self._within_gap):
            still_open = (b for b in self._undecided if b >= self._lower - 0.5 * self._unit)
            ceiling = min([self._upper, *still_open])
            if ceiling - self._lower < max(0.5 * self._unit, 5 * _RESOLUTION * self._upper):
                return
            self._probe(method, (self._lower + ceiling) / 2, bound_only=True)

    def _probe(self, method: str, budget: float, bound_only: bool = False) -> bool:
        """Try to reach the target on `budget`, or to prove that nothing can."""
        if self._unit:
            budget = math.floor(budget / self._unit + 1e-9) * self._unit
        try:
            outcome = self._solve(method, budget, self._enough, self._best.run.best, bound_only)
        except KeepBreaksConstraint:
            self._lower = max(self._lower, self._above(budget))
            return False
        self._stopped = outcome.stopped
        self._lower = max(self._lower, min(outcome.run.least_cost, self._above(budget)))
        if self._reaches(outcome):
            self._take(outcome)
            return True
        if outcome.run.least_cost > budget:
            self._lower = max(self._lower, self._above(budget))
        else:
            self._undecided.append(budget)
        return not (bound_only or self._stopped) and self._trim(outcome.run)

    def _trim(self, near_miss: Run) -> bool:
        """Complete a set that fell short, and then search for cheaper ones that do not."""
        if not len(near_miss.pool):
            return False
        unlimited = self._request.problem(self._within(self._total), near_miss.problem.kept)
        run = Run(unlimited, self._settings)
        run.fractions = near_miss.fractions
        pool = np.intersect1d([*near_miss.pool, *self._best.run.best], unlimited.candidates)
        try:
            trim(run, near_miss.best, pool, self._enough, self._lower)
        except OutOfTime:
            self._stopped = Status.TIME_LIMIT
        outcome = self._best._replace(run=run)
        if improved := self._cost_of(outcome) < self._upper and self._reaches(outcome):
            self._take(outcome)
        return improved

    def _cost_of(self, outcome: Outcome) -> float:
        return math.fsum(self._costs[outcome.run.best])

    def _above(self, budget: float) -> float:
        """The least that a selection can cost if it does not fit `budget`."""
        return float(f"{budget + self._unit:.15g}")  # So that 2.9 + 0.1 is not a hair over 3.

    def _solve(
        self,
        method: str,
        budget: float,
        target: float | None,
        start: Sequence[int],
        bound_only: bool = False,
    ) -> Outcome:
        settings = replace(self._settings, target=target, start=tuple(start), bound_only=bound_only)
        return solve(self._request, self._within(budget), method, settings)

    def _within(self, budget: float) -> list[Constraint]:
        return [Budget(budget, self._cost), *self._constraints]

    def _reaches(self, outcome: Outcome) -> bool:
        chosen = np.array(outcome.run.best, np.int64)
        return self._request.objective.evaluate(chosen) >= self._enough
