"""Runs the solvers on a model, and turns their selections into plans."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.constraints import Budget
from bisub.core.errors import Unreachable
from bisub.core.runtime import call_limits, overtime, time_left
from bisub.core.selection import Progress, ProgressCallback, Selection, Status, relative_gap
from bisub.core.validation import whole_number
from bisub.placement.planning.model import Model
from bisub.placement.planning.spare import needed_sensors
from bisub.placement.result import Placement
from bisub.placement.spec.sensor import total_cost
from bisub.solvers.api import cheapest, maximize
from bisub.solvers.gain_cache import GainCache
from bisub.solvers.greedy.ranking import Ranking
from bisub.solvers.request import Request
from bisub.solvers.settings import checked_settings

if TYPE_CHECKING:
    from bisub.placement.planning.multi_coverage import MultiCoverageSearch

STOPPED = Status.INTERRUPTED, Status.TIME_LIMIT
QUICK = 0.06
"""The share of the effort for a search that is not the main one."""

_ROUGH_GAP, _NO_GAP = 0.1, 1e-9


@dataclass(frozen=True, eq=False)
class Search:
    """The solvers at work on one model. `settings` are passed to them."""

    model: Model
    settings: dict[str, Any]

    def within(self, budget: float, progress: ProgressCallback = None, **changes: Any) -> Placement:
        """The plan that covers the most for `budget`. `changes` replace some of the settings."""
        model = self.model
        with self.sparing_time():
            selection = self.relaxed(budget, progress=progress, **changes)
        if cut_short := selection.status is Status.TIME_LIMIT:
            options = self.topped_up(selection.options, budget)
            selection = model.selection_of(options, selection, Status.TIME_LIMIT)
        if not model.is_multi_coverage or selection.status is Status.INTERRUPTED:
            return self.plan_of(selection, budget)
        start = changes.get("start", selection.options)
        start = start[np.cumsum(model.prices[start]) <= budget * (1 + 1e-12)]
        if model.covered(start)[1] > model.covered(selection.options)[1]:
            selection = model.selection_of(start, selection, selection.status)
        settings = self.settings | changes
        selection = self.annealed(selection, budget, progress, settings["effort"], settings["seed"])
        if cut_short and selection.status is Status.FINISHED:
            selection = replace(selection, status=Status.TIME_LIMIT)
        plan = self.plan_of(selection, budget)
        return self.without_spares(plan, plan.coverage, plan.recount) if plan.coverage else plan

    def sparing_time(self) -> AbstractContextManager[None]:
        """The solvers' limit, which leaves half of the time for annealing if that follows."""
        return call_limits(
            time_limit=max(time_left() / 2, 0) if self.model.is_multi_coverage else None
        )

    def relaxed(self, budget: float, **changes: Any) -> Selection:
        """The solvers' answer for `budget`, in which one sensor of two earns half."""
        model = self.model
        settings: Any = dict(self.settings, keep=model.keep, **changes)
        return maximize(model.objective, Budget(budget, model.cost), *model.constraints, **settings)

    def bounded(self, selection: Selection) -> Selection:
        """With an upper bound for the plans that cost no more."""
        effort = self.settings["effort"] * QUICK
        found = self.relaxed(selection.cost, start=selection.options, effort=effort, method="auto")
        bounds = [b for b in (selection.upper_bound, found.upper_bound) if b is not None]
        return replace(selection, upper_bound=min(bounds, default=None))

    def annealed(
        self,
        start: Selection,
        budget: float,
        progress: ProgressCallback,
        effort: float,
        seed: int,
        target: float | None = None,
    ) -> Selection:
        """Improve the floor that enough sensors see, until it meets `start`'s bound or `target`."""
        model, show = self.model, checked_settings(None, 1, 0, progress).progress
        bound = model.coverable if start.upper_bound is None else model.share(start.upper_bound)
        wanted_gap = max(self.settings["gap"] or 0, _NO_GAP) if target is None else _NO_GAP
        options, status, recounted = start.options, Status.FINISHED, -1.0
        try:
            for options in self._multi_coverage.improvements(start.options, budget, effort, seed):
                _, coverage = model.covered(options)
                if show:
                    show(Progress("pairing up", coverage * model.total, start.upper_bound))
                if (gap := relative_gap(coverage, bound)) <= wanted_gap:
                    status = Status.OPTIMAL if gap <= _NO_GAP else Status.WITHIN_GAP
                    break
                if target is not None and coverage >= target and coverage > recounted:
                    recounted = coverage
                    if self.plan_of(model.selection_of(options, start, status)).reaches(target):
                        break
                if time_left() <= 0:
                    status = Status.TIME_LIMIT
                    break
        except KeyboardInterrupt:
            status = Status.INTERRUPTED
        return model.selection_of(options, start, status if len(options) else start.status)

    @cached_property
    def _multi_coverage(self) -> "MultiCoverageSearch":
        from bisub.placement.planning.multi_coverage import MultiCoverageSearch

        return MultiCoverageSearch(self.model)

    def without_spares(self, plan: Placement, coverage: float, recount: float) -> Placement:
        """Less the sensors that it does not need to reach this `coverage` and this `recount`."""
        needed, selection = needed_sensors(plan, coverage, recount), plan.selection
        if needed.all():
            return plan
        selection = self.model.selection_of(selection.options[needed], selection, selection.status)
        return self.plan_of(selection, plan.budget, plan.target)

    def economised(self, plan: Placement, budget: float, progress: ProgressCallback) -> Placement:
        """`maximize` stops at the first plan that sees all there is to see, whatever it costs."""
        model = self.model
        spare = any(plan.cost + kind.cost <= budget for kind in model.job.for_sale)
        if (
            self.settings["method"] != "auto"
            or plan.selection.status is not Status.OPTIMAL
            or plan.cost <= model.job.committed
            or not (spare or model.sees_all(plan.selection))
        ):
            return plan
        quick = self.settings | {"effort": self.settings["effort"] * QUICK, "gap": _ROUGH_GAP}
        aim = model.share(plan.selection.value)
        cheap = Search(model, quick).cheapest(aim, aim, progress)
        if cheap.selection.status is Status.INTERRUPTED:
            raise KeyboardInterrupt
        if cheap.cost >= plan.cost or cheap.coverage < plan.coverage:
            return plan
        selection = replace(
            cheap.selection,
            upper_bound=plan.selection.upper_bound,
            lower_bound=None,
            status=plan.selection.status,
        )
        return self.plan_of(selection, budget)

    def topped_up(self, start: Ints, budget: float | None, aim: float = math.inf) -> Ints:
        """`start`, and then the best buys for what it leaves blind, up to a value of `aim`."""
        model = self.model
        limit = model.spendable if budget is None else budget
        with overtime():
            request = Request(model.objective, model.keep, None, False)
            (problem,), _ = request.problems([Budget(limit, model.cost), *model.constraints])
            ledger = GainCache(problem, problem.state_of(start.tolist()))
            scale = None if problem.normalized_cost is None else 1 / problem.normalized_cost
            ranking = Ranking(ledger, problem.candidates, scale)
            while ledger.state.value < aim:
                if (option := ranking.best()) is None or ledger.gains[option] <= 0:
                    break
                ledger.add(option)
        return np.array(ledger.state.chosen, np.int64)

    def mended(self, plan: Placement, options: Ints, target: float) -> Placement:
        """The plan of these `options`, in place of one for `target`, whose lower bound it keeps."""
        found = self.within(math.fsum(self.model.prices[options]), start=options, method="greedy")
        if found.reaches(target):
            found = self.without_spares(found, target, target)
        status = found.selection.status if found.selection.status in STOPPED else Status.FINISHED
        selection = replace(found.selection, lower_bound=plan.lower_bound, status=status)
        return self.plan_of(selection, target=target)

    def cheapest(self, aim: float, target: float, progress: ProgressCallback) -> Placement:
        """The solvers' cheapest plan for the share `aim`, or their closest, as one for `target`."""
        model = self.model
        settings: Any = dict(self.settings, keep=model.keep, cost=model.cost, progress=progress)
        try:
            selection = cheapest(model.objective, aim * model.total, *model.constraints, **settings)
        except Unreachable as error:
            selection = error.best
        return self.plan_of(selection, target=target)

    def curve(self, plan: Placement, points: int, progress: ProgressCallback) -> list[Placement]:
        """Each plan starts from its neighbour, going down from `plan` and then up from it."""
        points = whole_number(points, "points", least=1)
        own = plan.cost if plan.budget is None else plan.budget
        top = 2 * own if plan.cost > own / 2 else plan.cost
        least = self.model.job.committed
        if (
            top <= least
            or not self.model.job.for_sale
            or plan.selection.status is Status.INTERRUPTED
        ):
            return [plan]
        budgets = np.linspace(least, top, points + 1)[1:].round(9)
        middle = int(np.abs(budgets - own).argmin())
        plans = {middle: plan}
        quick = {"effort": self.settings["effort"] * QUICK, "gap": None}
        with call_limits(time_limit=self.settings["time_limit"]):
            for place in [*reversed(range(middle)), *range(middle + 1, points)]:
                start = plans[place + 1 if place < middle else place - 1].selection.options
                found = self.within(float(budgets[place]), progress, start=start, **quick)
                if found.selection.status in STOPPED:
                    break
                plans[place] = found
        curve: list[Placement] = []
        for _, found in sorted(plans.items()):
            if curve and found.coverage < curve[-1].coverage:
                bound = found.selection.upper_bound
                better = replace(curve[-1].selection, upper_bound=bound, status=Status.FINISHED)
                found = self.plan_of(better, own if found is plan else found.budget)
            curve.append(found)
        return curve

    def plan_of(
        self, selection: Selection, budget: float | None = None, target: float | None = None
    ) -> Placement:
        model = self.model
        sensors = model.sensors(selection)
        covered_area, coverage = model.covered(selection.options)
        bound = selection.upper_bound
        return Placement(
            sensors=sensors,
            cost=total_cost(sensor.cost for sensor in sensors),
            covered_area=covered_area,
            coverage=coverage,
            upper_bound=None if bound is None else max(model.share(bound), coverage),
            budget=budget,
            target=target,
            selection=selection,
            search=self,
        )
