"""The cheapest placement that reaches a target, both at the sample points and on every cell."""

import math
from functools import lru_cache, partial

import numpy as np

from bisub.core.arrays import Ints, common_unit
from bisub.core.errors import Unreachable
from bisub.core.runtime import time_left
from bisub.core.selection import Selection, Status
from bisub.placement.planning.search import QUICK, PlacementSearch
from bisub.placement.result import Placement
from bisub.solvers.derived.recounted import RecountedTarget

NO_START = np.empty(0, np.int64)

_SAVINGS = 0.12, 0.06, 0.03, 0.015, 0.0075
"""The shares of the cost that short searches try to save in one step, in turn."""
_NEAR_MISS, _LAST_EFFORT = 0.02, 4.0
_NAMED_SPOTS = 5


class TargetMissed(Unreachable):
    """The error raised when no placement was found that covers the share `target` of the floor.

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
            return f"{target} is out of reach: {found}{self._unseen()}"
        return f"a plan with {target} was not found, though one may exist: {found}{self._unseen()}"

    def _unseen(self) -> str:
        spots, places = self.plan.blind_spots(_NAMED_SPOTS + 1), []
        for spot in spots[:_NAMED_SPOTS]:
            room = f" in room {spot.room!r}" if spot.room else ""
            floor = f" on floor {spot.floor!r}" if len(self.plan.floors) > 1 else ""
            area = f"{spot.area:,.1f}" if spot.area >= 1 else f"{spot.area:.2g}"
            places.append(f"{area} m²{room}{floor} near ({spot.x:.1f}, {spot.y:.1f})")
        places += ["and smaller pieces"] * (len(spots) > _NAMED_SPOTS)
        return f". The unseen floor, largest first: {'; '.join(places)}" if places else ""


class TargetSearch:
    """The search of one coverage problem for the cheapest selection that covers `target`."""

    def __init__(self, search: PlacementSearch, target: float) -> None:
        self._search, self._problem, self._target = search, search.problem, target
        self._job, self._unit = search.problem.job, common_unit(search.problem.prices)
        self._placement = lru_cache(2)(search.placement)  # So that each is recounted only once.

    def cheapest(self, start: Ints) -> Selection:
        """The cheapest selection found, with no sensor to spare, or else the nearest."""
        search, total = self._search, self._job.total
        first = search.cheapest(self._target * total, start)
        found = self._record(first)
        if found.stopped is not Status.INTERRUPTED and time_left() > 0:
            with found.until_stopped():
                if self._problem.is_multi_coverage:
                    if len(start):  # The solvers judged it only by the relaxation.
                        found.offer(self._anneal(found, self._cost_of(start), QUICK, start=start))
                    self._raise_the_budget(found, first.cost)
                    self._lower_the_budget(found)
                elif not found.reached and self._job.share(first.value) >= self._target - 1e-9:
                    found.raise_aim(lambda aim, _: search.cheapest(aim, NO_START), total)
                    if self._target < 1:  # Otherwise no aim was too high.
                        found.lower_cost(self._budget_run, least=self._job.committed)
        out_of_time = found.stopped is Status.TIME_LIMIT or (not found.stopped and time_left() <= 0)
        if out_of_time and not found.reached:
            found.stopped = Status.TIME_LIMIT
            with found.until_stopped():
                found.raise_aim(lambda aim, last: search.topped_up(last, None, aim), total)
        if found.best is first and found.reached:
            return first.with_status(found.stopped) if found.stopped else first
        return self._bounded(found)

    def mended(self, last: Selection) -> Selection:
        """An earlier selection, with sensors added for the floor that it turned out to miss."""
        topped_up = self._search.topped_up(last, None)
        found = self._search.within(topped_up.cost, topped_up.options, method="greedy")
        return self._bounded(self._record(found.with_bounds(found.upper_bound, last.lower_bound)))

    def missed(self, placement: Placement) -> TargetMissed:
        """The error for a placement that falls short, with what can be proved about the target."""
        problem, job = self._problem, self._job
        # Floor that no sample point stands for might all be covered.
        unsampled = sum(f.floor.worth(f.samples.unsampled) for f in problem.floors) / job.total
        limit = problem.coverable
        if limit + unsampled >= self._target:
            bound = self._search.relaxed(problem.spendable, placement.selection.options).upper_bound
            limit = limit if bound is None else min(limit, job.share(bound))
        limit = min(round(max(limit, placement.coverage) + unsampled, 13), 1.0)
        return TargetMissed(self._target, placement, limit)

    def _record(self, first: Selection) -> RecountedTarget:
        target = self._target
        return RecountedTarget(
            first,
            shortfall=lambda each: (target - self._placement(each).assured) * self._job.total,
            pruned=lambda each: self._search.pruned(self._placement(each), target, target),
            unit=self._unit,
            gap=self._search.gap,
        )

    def _bounded(self, found: RecountedTarget) -> Selection:
        """The result, with an upper bound for the placements that cost no more."""
        best, bounds = found.best, [found.best.upper_bound]
        if not found.stopped:
            quick = self._search.relaxed(best.cost, best.options, QUICK, method="auto")
            bounds.append(quick.upper_bound)
        return found.result(min((bound for bound in bounds if bound is not None), default=None))

    def _cost_of(self, options: Ints) -> float:
        return math.fsum(self._problem.prices[np.union1d(options, self._problem.kept_options)])

    def _budget_run(self, budget: float) -> Selection:
        """The search that a user gets for this budget."""
        return self._search.within(budget, NO_START)

    def _raise_the_budget(self, found: RecountedTarget, budget: float) -> None:
        """Anneal on larger and larger budgets, until the target is reached or money is no help."""
        spendable, dearest = self._problem.spendable, float(self._problem.prices.max())
        while not (found.reached or found.offer(self._anneal(found, budget, QUICK))):
            if budget >= spendable or budget > 2 * (found.best.cost + dearest):
                found.offer(self._budget_run(budget))
                break
            budget = min(max(1.25 * budget, budget + dearest), spendable)
        # Where limits on counts or spacing make it a puzzle, another try may solve it.
        for attempt in range(1, 4):
            if not found.reached and self._problem.coverable >= self._target:
                found.offer(self._anneal(found, budget, 1.0, attempt))

    def _lower_the_budget(self, found: RecountedTarget) -> None:
        """Save in large steps by short searches, and then in the least steps by full ones."""

        def after_near_miss(budget: float) -> Selection | None:
            near = found.latest_shortfall <= _NEAR_MISS * self._target * self._job.total
            return self._anneal(found, budget, _LAST_EFFORT, 2) if near else None

        anneal, least = partial(self._anneal, found), self._job.committed
        for saving in np.multiply(_SAVINGS, found.best.cost).tolist():
            if saving > self._unit:
                found.lower_cost(partial(anneal, effort=2 * QUICK), least=least, saving=saving)
        full = partial(anneal, effort=1.0, attempt=1)
        found.lower_cost(full, self._budget_run, after_near_miss, least=least)

    def _anneal(
        self,
        found: RecountedTarget,
        budget: float,
        effort: float,
        attempt: int = 0,
        start: Ints | None = None,
    ) -> Selection:
        """Anneal from `start`, or else the best selection, until both counts reach the target."""
        search, like, recounted = self._search, found.best.with_bounds(), set()

        def is_enough(options: Ints, coverage: float) -> bool:
            if coverage < self._target or coverage in recounted:
                return False
            recounted.add(coverage)
            return search.placement(search.restated(like, options)).reaches(self._target)

        start = like.options if start is None else start
        return search.annealed(like, start, budget, effort, attempt, is_enough=is_enough)
