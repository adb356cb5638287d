"""A search fits its plan to the sample points. A recount shows where more of them are needed."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bisub.core.arrays import Bools
from bisub.core.runtime import overtime
from bisub.core.selection import Progress
from bisub.placement.jobs.job import Job
from bisub.placement.result import Placement
from bisub.placement.solving.half_marks import STOPPED
from bisub.placement.solving.model import Model
from bisub.placement.solving.samples import Detail
from bisub.placement.solving.search import Search

_RECOUNT_TOLERANCE = 0.01
_USUAL_SAMPLES = 25_000
_FRESH_TRIES = 2


def refined_plans(
    job: Job,
    budget: float | None,
    target: float,
    settings: dict[str, Any],
    progress: Callable[[Progress], object] | None,
) -> Iterator[Placement]:
    """Plans on more and more sample points, until one stands up to a recount on every cell."""

    def search_at(detail: Detail) -> Search:
        with overtime():  # Without the lines of sight there would be no plan at all.
            model = Model(job, progress, detail)
        # The solver's allowance of work grows more slowly than a building, so large ones get more.
        boost = max(1, len(model.objective.weights) / _USUAL_SAMPLES) ** 0.25
        return Search(model, settings | {"effort": settings["effort"] * boost})

    search = search_at(Detail())
    plan = search.reaching(target, progress) if budget is None else search.within(budget, progress)
    yield plan
    if budget is not None:
        plan = search.economised(plan, budget, progress)
        yield plan
    fresh_tries = _FRESH_TRIES
    while plan.selection.status not in STOPPED:
        detail, start = plan.model.detail, plan.selection.options
        if _needs_finer_samples(plan):
            search = search_at(detail._replace(fineness=1.6 * detail.fineness))
        elif _hides_slivers(plan) and (slivers := _slivers(plan)):
            search, fresh_tries = search_at(detail._replace(slivers=slivers)), fresh_tries - 1
            start = search.topped_up(start, budget)
        else:
            return
        if budget is not None:
            plan = search.within(budget, progress, start=start)
        elif fresh_tries >= 0:
            plan = search.reaching(target, progress)
        else:  # Every new plan has new slivers, so in the end the last one is mended instead.
            plan = search.mended(plan, start)
        yield plan


def _needs_finer_samples(plan: Placement) -> bool:
    return (
        plan.model.job.sample_spacing is None
        and not plan.model.detail.slivers
        and any(survey.steps.sample > 1 for survey in plan.model.surveys)
        and abs(plan.coverage - plan.recount) > _RECOUNT_TOLERANCE
    )


def _hides_slivers(plan: Placement) -> bool:
    """Whether the sample points say that the job is done, while floor between them is blind."""
    goal = 1.0 if plan.target is None else plan.target
    return plan.recount < goal and (plan.coverage >= goal or plan.model.sees_all(plan.selection))


def _slivers(plan: Placement) -> dict[str, Bools]:
    """The plan's blind cells with those of earlier plans, or nothing if none of them is new."""
    known = plan.model.detail.slivers
    slivers = {floor.name: floor.blind | known.get(floor.name, False) for floor in plan.floors}
    grew = sum(map(np.count_nonzero, slivers.values())) > sum(map(np.count_nonzero, known.values()))
    return slivers if grew else {}
