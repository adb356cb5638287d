"""The cheapest plan that reaches a coverage target, at the sample points and on every cell."""

import math
from dataclasses import replace

from bisub.core.arrays import common_unit
from bisub.core.errors import Unreachable
from bisub.core.selection import ProgressCallback, Status
from bisub.placement.planning.search import QUICK, STOPPED, Search
from bisub.placement.result import Placement

_MOST_AIMS = 8
_MARGINS = 0.0, 0.01, 0.04, 0.15, 0.4, math.inf
"""How far above the target a hurried plan aims, in turn."""
_FIRST_SAVING, _LEAST_SAVING = 0.12, 0.005
"""Shares of the cost that the search over budgets tries to save in one step."""
_NEAR_MISS, _LAST_EFFORT = 0.02, 4.0


class TargetMissed(Unreachable):
    """No plan was found that covers the share `target` of the floor.

    Attributes:
        plan: The plan that came closest.
        limit: No plan on these sites covers a greater share, whatever it costs.
    """

    def __init__(self, target: float, plan: Placement, limit: float) -> None:
        super().__init__(target, plan.selection)
        self.args, self.plan, self.limit = (target, plan, limit), plan, limit

    @property
    def proved(self) -> bool:
        """Whether no plan on these sites reaches the target."""
        return self.limit < self.target - 1e-12

    def __str__(self) -> str:
        target = f"a coverage of {self.target * 100:g}%"
        most = f"{math.floor(self.plan.assured * 1000 + 1e-9) / 10:.1f}%"
        found = f"the most found with these sensors, sites and limits, at any cost, is {most}"
        if self.proved:
            return f"{target} is out of reach: {found}"
        return f"a plan with {target} was not found, though one may exist: {found}"


def missed(plan: Placement, target: float) -> TargetMissed:
    """The error for a plan that falls short, with what can be proved about the target."""
    model = plan.model
    # Floor that no sample point stands for might all be covered.
    unsampled = sum(s.floor.worth(s.samples.unsampled) for s in model.surveys) / model.total
    limit = model.coverable
    if limit + unsampled >= target:
        bound = plan.search.relaxed(model.spendable, start=plan.selection.options).upper_bound
        limit = limit if bound is None else min(limit, model.share(bound))
    return TargetMissed(target, plan, min(round(max(limit, plan.coverage) + unsampled, 13), 1.0))


class LeastCostSearch:
    """Looks for the cheapest plan of a search's model that covers the share `target`."""

    def __init__(self, search: Search, target: float, progress: ProgressCallback) -> None:
        self._search, self._target, self._progress = search, target, progress
        self._model = model = search.model
        self._unit = common_unit(model.prices)
        with search.sparing_time():
            self._first = self._best = self._latest = search.cheapest(target, target, progress)
        self._stopped: Status | None = None

    def plan(self) -> Placement:
        """The cheapest plan found, with no sensor to spare, or else the one that came closest."""
        try:
            self._offer(self._first)
            if self._model.is_multi_coverage:
                if self._stopped is Status.TIME_LIMIT:  # Only the solvers' share of it is up.
                    self._stopped = None
                self._raise_the_budget()
                self._lower_the_budget()
            elif not self._reached:
                self._raise_the_aim()
                if self._target < 1:  # Otherwise no aim was too high.
                    self._match_budget_runs()
        except KeyboardInterrupt:
            self._stopped = Status.INTERRUPTED
        self._stopped = self._stopped or _stop_of(self._first)
        if self._stopped is Status.TIME_LIMIT:
            self._finish_greedily()
        best, first = self._best, self._first
        if best is first and self._reached:
            return first.with_status(self._stopped or first.selection.status)
        # Only the first lower bound speaks for the target that was asked for.
        proved = self._reached and best.cost <= (first.selection.lower_bound or 0) * (1 + 1e-9)
        status = self._stopped or (Status.OPTIMAL if proved else Status.FINISHED)
        selection = replace(best.selection, lower_bound=first.selection.lower_bound, status=status)
        if best.budget is not None and not self._stopped:
            selection = self._search.bounded(selection)
        return self._search.plan_of(selection, target=self._target)

    @property
    def _reached(self) -> bool:
        return self._best.reaches(self._target)

    def _offer(self, plan: Placement) -> bool:
        """Keep the plan if it is the best so far. Returns whether it reaches the target."""
        self._latest, self._stopped = plan, self._stopped or _stop_of(plan)
        if reaches := plan.reaches(self._target):
            plan = self._search.without_spares(plan, self._target, self._target)
        self._best = max(self._best, plan, key=lambda each: each.merit(self._target))
        return reaches

    def _raise_the_aim(self) -> None:
        """A plan is fitted to the sample points, which flatter it. So aim above the target."""
        plan, aim = self._first, self._target
        for attempt in range(_MOST_AIMS):
            if self._reached or self._stopped or aim >= 1 or plan.coverage < aim - 1e-9:
                return
            aim = min(plan.coverage + (self._target - plan.assured) * 1.5**attempt, 1.0)
            self._offer(plan := self._search.cheapest(aim, self._target, self._progress))

    def _raise_the_budget(self) -> None:
        """Anneal on larger and larger budgets, until the target is reached or money is no help."""
        model, budget = self._model, self._first.cost
        dearest = float(model.prices.max())
        while not (self._reached or self._stopped):
            self._anneal(budget, QUICK)
            if budget >= model.spendable or budget > 2 * (self._best.cost + dearest):
                break
            budget = min(max(1.25 * budget, budget + dearest), model.spendable)
        if not (self._reached or self._stopped):
            self._offer(self._search.within(budget, self._progress))
        # Where limits on counts or spacing make it a puzzle, another try may solve it.
        for attempt in range(1, 4):
            if not (self._reached or self._stopped) and model.coverable >= self._target:
                self._anneal(budget, 1.0, attempt)

    def _lower_the_budget(self) -> None:
        """Save in large steps by short searches, and then in the least steps by full ones."""
        saving = _FIRST_SAVING * self._best.cost
        while saving > max(self._unit, _LEAST_SAVING * self._best.cost):
            budget = self._budget_saving(saving)
            if budget is None or not self._anneal(budget, 2 * QUICK):
                saving /= 2
        while (budget := self._budget_saving(0.0)) is not None:
            if self._anneal(budget, 1.0, 1) or self._budget_run(budget):
                continue
            # After a near miss, a luckier search on a smaller budget might not miss.
            near_miss = self._latest.assured >= (1 - _NEAR_MISS) * self._target
            if self._stopped or not (near_miss and self._anneal(budget, _LAST_EFFORT, 2)):
                return

    def _match_budget_runs(self) -> None:
        while (budget := self._budget_saving(0.0)) is not None and self._budget_run(budget):
            pass

    def _budget_run(self, budget: float) -> bool:
        """Whether the search that a user gets for this budget reaches the target."""
        return not self._stopped and self._offer(self._search.within(budget, self._progress))

    def _budget_saving(self, saving: float) -> float | None:
        """A budget at least so far below the best plan's cost, or None if it is not worth a try."""
        cost, least = self._best.cost, max(self._first.lower_bound or 0, self._model.job.committed)
        budget = cost - max(saving, self._unit, 1e-6 * cost)
        close_enough = cost * (1 - (self._search.settings["gap"] or 0)) <= least
        if self._stopped or not self._reached or close_enough or budget < least * (1 - 1e-12):
            return None
        return max(budget, least)

    def _anneal(self, budget: float, effort: float, attempt: int = 0) -> bool:
        settings = self._search.settings
        selection = self._search.annealed(
            replace(self._best.selection, upper_bound=None),
            budget,
            self._progress,
            effort=effort * settings["effort"],
            seed=settings["seed"] + attempt,
            target=self._target,
        )
        return self._offer(self._search.plan_of(selection, budget))

    def _finish_greedily(self) -> None:
        selection = self._best.selection
        for margin in _MARGINS:
            if self._reached:
                return
            aim = (self._target + margin) * self._model.total
            options = self._search.topped_up(selection.options, self._model.spendable, aim)
            selection = self._model.selection_of(options, selection, Status.TIME_LIMIT)
            self._offer(self._search.plan_of(replace(selection, upper_bound=None)))


def _stop_of(plan: Placement) -> Status | None:
    return plan.selection.status if plan.selection.status in STOPPED else None
