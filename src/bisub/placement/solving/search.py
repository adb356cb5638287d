"""Runs the solvers on a model, and turns their selections into plans."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bisub.core.arrays import Ints, whole_number
from bisub.core.constraints import Budget
from bisub.core.errors import Unreachable
from bisub.core.runtime import limits, overtime
from bisub.core.selection import Selection, Status
from bisub.objectives.covering.coverage import Coverage
from bisub.placement.jobs.sensor import total_cost
from bisub.placement.result import Placement
from bisub.placement.solving.half_marks import STOPPED, completed
from bisub.placement.solving.model import Model
from bisub.solvers.cheapest import cheapest
from bisub.solvers.maximize import maximize
from bisub.solvers.ranking import Ledger, Ranking
from bisub.solvers.request import Reporter, Request

_MOST_AIMS = 8
_QUICK = 0.06
"""The share of the effort for a search that is not the main one."""
_ROUGH_GAP = 0.1


class OutOfReach(Unreachable):
    """`target` is a share of the floor, and `plan` came closest to it."""

    def __init__(self, target: float, plan: Placement) -> None:
        super().__init__(target, plan.selection)
        self.args, self.plan = (target, plan), plan

    def __str__(self) -> str:
        most = math.floor(self.plan.assured * 1000 + 1e-9) / 10
        return (
            f"a coverage of {self.target * 100:g}% is out of reach: the most found with these "
            f"sensors, sites and limits, at any cost, is {most:.1f}%"
        )


@dataclass(frozen=True, eq=False)
class Search:
    """`settings` are passed to the solvers."""

    model: Model
    settings: dict[str, Any]

    def within(self, budget: float, progress: Reporter = None, **changes: Any) -> Placement:
        model = self.model
        rules = Budget(budget, model.cost), *model.constraints
        settings: Any = dict(self.settings, keep=model.keep, progress=progress, **changes)
        selection = maximize(model.objective, *rules, **settings)

        def solve(objective: Coverage, start: Ints) -> Selection:
            return maximize(objective, *rules, **(settings | {"start": start}))

        return self._plan(completed(model.objective, selection, solve), budget)

    def reaching(self, target: float, progress: Reporter = None) -> Placement:
        """The objective flatters a plan: it is counted on the points that the plan was fitted to,
        and gives half marks for one sensor of two. So aim higher until the plan truly gets there.
        """
        plan = first = self._cheapest(target, target, progress)
        passable, aim = None, target
        for attempt in range(_MOST_AIMS):
            reached, missing = self.model.share(plan.selection.value), target - plan.assured
            if plan.coverage >= target:
                passable = plan
            exhausted = aim >= 1 or reached < aim - 1e-9
            if missing <= 0 or exhausted or plan.selection.status in STOPPED:
                break
            aim = min(reached + missing * 1.5**attempt, 1.0)
            plan = self._cheapest(aim, target, progress)
        status = plan.selection.status
        if status in STOPPED:
            plan = passable or plan
        elif plan is not first:
            status = Status.FINISHED
        # Only the first bound speaks for the target that was asked for.
        selection = replace(plan.selection, lower_bound=first.lower_bound, status=status)
        return replace(plan, selection=selection)

    def economised(self, plan: Placement, budget: float, progress: Reporter) -> Placement:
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
        quick = self.settings | {"effort": self.settings["effort"] * _QUICK, "gap": _ROUGH_GAP}
        aim = model.share(plan.selection.value)
        cheap = Search(model, quick)._cheapest(aim, aim, progress)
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
        return self._plan(selection, budget)

    def topped_up(self, start: Ints, budget: float | None) -> Ints:
        """`start`, and then the best buys for what it leaves blind."""
        model = self.model
        limit = sum(costs.sum() for costs in model.cost.values()) if budget is None else budget
        with overtime():
            request = Request(model.objective, model.keep, None, False)
            (problem,), _ = request.problems([Budget(limit, model.cost), *model.constraints])
            ledger = Ledger(problem, problem.state_of(start.tolist()))
            scale = None if problem.burden is None else 1 / problem.burden
            ranking = Ranking(ledger, problem.candidates, scale)
            while (option := ranking.best()) is not None and ledger.gains[option] > 0:
                ledger.add(option)
        return np.array(ledger.state.chosen, np.int64)

    def mended(self, plan: Placement, options: Ints) -> Placement:
        """The plan of these `options`, in place of one for a target, whose bound it keeps."""
        cost = math.fsum(self.model.objective.options.amounts(self.model.cost, "cost")[options])
        selection = self.within(cost, start=options, method="greedy").selection
        status = selection.status if selection.status in STOPPED else Status.FINISHED
        selection = replace(selection, lower_bound=plan.lower_bound, status=status)
        return self._plan(selection, target=plan.target)

    def _cheapest(self, aim: float, target: float, progress: Reporter) -> Placement:
        model = self.model
        settings: Any = dict(self.settings, keep=model.keep, cost=model.cost, progress=progress)
        try:
            selection = cheapest(model.objective, aim * model.total, *model.constraints, **settings)
        except Unreachable as error:
            selection = error.best
        return self._plan(selection, target=target)

    def curve(self, plan: Placement, points: int, progress: Reporter) -> list[Placement]:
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
        quick = {"effort": self.settings["effort"] * _QUICK, "gap": None}
        with limits(time_limit=self.settings["time_limit"]):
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
                found = self._plan(better, own if found is plan else found.budget)
            curve.append(found)
        return curve

    def _plan(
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
