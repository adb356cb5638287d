"""A search fits its plan to the sample points. A recount shows where more of them are needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bisub.core.arrays import Bools
from bisub.core.kernel import clock
from bisub.core.runtime import OutOfTime, call_limits, overtime, time_left
from bisub.core.selection import Progress, Status
from bisub.placement.planning.least_cost import LeastCostSearch
from bisub.placement.planning.model import Model, TooLarge
from bisub.placement.planning.pacing import finest_within, seconds_for
from bisub.placement.planning.samples import Detail
from bisub.placement.planning.search import STOPPED, Search
from bisub.placement.result import Placement
from bisub.placement.spec.job import Job

_RECOUNT_TOLERANCE = 0.01
_USUAL_SAMPLES = 25_000
_FRESH_TRIES = 2
_FIRST_SHARE, _SECOND_SHARE = 0.2, 0.5
"""Of the time left, for lines of sight: before this machine's speed is known, and after."""
_LEAST_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Refinement:
    """The searches for one job and its goal, which is a `budget` or else a `target`."""

    job: Job
    budget: float | None
    target: float
    settings: dict[str, Any]
    progress: Callable[[Progress], object] | None

    def plans(self) -> Iterator[Placement]:
        """Plans in more and more detail, until one stands up to a recount on every cell.

        After the first plan, it may raise `OutOfTime` or `TooLarge`.
        """
        began = clock()
        detail = finest_within(self.job, max(_FIRST_SHARE * time_left(), _LEAST_SECONDS))
        with overtime():  # Without the lines of sight there would be no plan at all.
            search = self._search_at(detail)
        if detail.coarseness > 1:
            with call_limits(time_limit=0):
                plan = self._solved(search)
            yield plan
            slowness = (clock() - began) / seconds_for(self.job, detail)
            search = self._finer(search, _SECOND_SHARE * time_left() / slowness)
        plan = self._solved(search)
        if search.model.detail.coarseness > 1 and plan.selection.status not in STOPPED:
            plan = plan.with_status(Status.TIME_LIMIT)
        yield plan
        if self.budget is not None:
            plan = search.economised(plan, self.budget, self.progress)
            yield plan
        yield from self._recounted(plan)

    def _finer(self, search: Search, seconds: float) -> Search:
        detail = finest_within(self.job, seconds)
        if detail.coarseness >= search.model.detail.coarseness:
            return search
        try:
            with call_limits(time_limit=max(0.75 * time_left(), 0)):
                return self._search_at(detail)
        except (OutOfTime, TooLarge):
            return search

    def _recounted(self, plan: Placement) -> Iterator[Placement]:
        fresh_tries = _FRESH_TRIES
        while plan.selection.status not in STOPPED:
            detail, start = plan.model.detail, plan.selection.options
            if _needs_finer_samples(plan):
                search = self._search_at(detail._replace(fineness=1.6 * detail.fineness))
            elif _hides_slivers(plan) and (slivers := _slivers(plan)):
                search = self._search_at(detail._replace(slivers=slivers))
                start, fresh_tries = search.topped_up(start, self.budget), fresh_tries - 1
            else:
                return
            if self.budget is not None:
                plan = search.within(self.budget, self.progress, start=start)
            elif fresh_tries >= 0:
                plan = self._solved(search)
            else:  # Every new plan has new slivers, so in the end the last one is mended instead.
                plan = search.mended(plan, start, self.target)
            yield plan

    def _search_at(self, detail: Detail) -> Search:
        model = Model(self.job, self.progress, detail)
        # The solver's allowance of work grows more slowly than a building, so large ones get more.
        boost = max(1, len(model.objective.weights) / _USUAL_SAMPLES) ** 0.25
        return Search(model, self.settings | {"effort": self.settings["effort"] * boost})

    def _solved(self, search: Search) -> Placement:
        if self.budget is None:
            return LeastCostSearch(search, self.target, self.progress).plan()
        return search.within(self.budget, self.progress)


def _needs_finer_samples(plan: Placement) -> bool:
    return (
        plan.model.job.sample_spacing is None
        and not plan.model.detail.slivers
        and any(survey.steps.sample > 1 for survey in plan.model.surveys)
        and abs(plan.coverage - plan.recount) > _RECOUNT_TOLERANCE
    )


def _hides_slivers(plan: Placement) -> bool:
    """Whether the sample points say that the job is done, while they miss some floor."""
    goal = 1.0 if plan.target is None else plan.target
    return plan.assured < goal and (plan.coverage >= goal or plan.model.sees_all(plan.selection))


def _slivers(plan: Placement) -> dict[str, Bools]:
    """The blind and unsampled cells, with those of earlier plans, or nothing if none is new."""
    known = plan.model.detail.slivers
    slivers = {
        floor.name: floor.blind | survey.samples.unsampled | known.get(floor.name, False)
        for floor, survey in zip(plan.floors, plan.model.surveys, strict=True)
    }
    grew = sum(map(np.count_nonzero, slivers.values())) > sum(map(np.count_nonzero, known.values()))
    return slivers if grew else {}
