"""The entry point: floor plans and types of sensor in, a plan of sensors out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bisub.core.arrays import Bools, real_number
from bisub.core.errors import InputError, unknown
from bisub.core.runtime import limits, overtime
from bisub.core.selection import Progress, Status
from bisub.placement.half_marks import STOPPED
from bisub.placement.job import Job, Plans
from bisub.placement.model import Model, TooLarge
from bisub.placement.regions import Correction, Zone
from bisub.placement.result import Placement
from bisub.placement.samples import Detail
from bisub.placement.search import OutOfReach, Search
from bisub.placement.sensor import Existing, Sensor
from bisub.solvers.methods import METHODS
from bisub.solvers.request import Reporter, checked_settings

_RECOUNT_TOLERANCE = 0.01
_USUAL_SAMPLES = 25_000
_FRESH_TRIES = 2


def place(
    plan: Plans,
    sensors: Sensor | Iterable[Sensor],
    budget: float | None = None,
    coverage: float | None = None,
    *,
    zones: Iterable[Zone] = (),
    corrections: Iterable[Correction] = (),
    existing: Iterable[Existing] = (),
    min_spacing: float = 0.0,
    site_spacing: float | None = None,
    sample_spacing: float | None = None,
    method: str = "auto",
    gap: float | None = None,
    effort: float = 3.0,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Reporter = None,
) -> Placement:
    """Cover the most floor for a `budget`, or a share `coverage` of it at the least cost.

    With neither, the `existing` sensors are scored and none is added. The arguments from `method`
    on are those of `bisub.maximize`.

    Args:
        plan: A floor plan, or a list or a dict by name of several that share the budget.
        min_spacing: The least metres between a new sensor and any other on its floor.
        site_spacing: Metres between the places where a sensor may go. By default, every cell of a
            plan made from an array, and for a file a step that suits the ranges and the rooms.
        sample_spacing: The same for the points at which coverage is counted.

    Raises:
        Unreachable: No plan reaches `coverage`. Its `plan` came closest.
    """
    report = checked_settings(gap, effort, seed, progress).progress
    if not isinstance(method, str) or method not in METHODS:
        raise unknown("method", method, METHODS)
    job = Job(
        plan,
        sensors,
        zones=zones,
        corrections=corrections,
        existing=existing,
        min_spacing=min_spacing,
        site_spacing=site_spacing,
        sample_spacing=sample_spacing,
    )
    scoring = budget is None and coverage is None and bool(job.existing)
    if scoring:
        job.for_sale, budget = [], job.committed
    budget, coverage = _checked_goal(budget, coverage, job.committed)
    settings = {"method": method, "gap": gap, "seed": seed}
    settings |= {"threads": threads, "time_limit": time_limit, "effort": effort}
    best = None
    try:
        with limits(threads, time_limit):
            for found in _attempts(job, budget, coverage, settings, report):
                best = found
    except KeyboardInterrupt:
        if best is None:
            raise
        best = replace(best, selection=replace(best.selection, status=Status.INTERRUPTED))
    except TooLarge:  # For more sample points. The recount says how far off the plan's are.
        if best is None:
            raise
    assert best is not None
    if budget is None and best.assured < coverage and best.selection.status not in STOPPED:
        raise OutOfReach(coverage, best)
    return replace(best, upper_bound=None, budget=None) if scoring else best


def _attempts(
    job: Job,
    budget: float | None,
    target: float,
    settings: dict[str, Any],
    report: Callable[[Progress], object] | None,
) -> Iterator[Placement]:
    """Plans on more and more sample points, until one stands up to a recount on every cell."""

    def search_at(detail: Detail) -> Search:
        with overtime():  # Without the lines of sight there would be no plan at all.
            model = Model(job, report, detail)
        # The solver's allowance of work grows more slowly than a building, so large ones get more.
        boost = max(1, len(model.objective.weights) / _USUAL_SAMPLES) ** 0.25
        return Search(model, settings | {"effort": settings["effort"] * boost})

    search = search_at(Detail())
    plan = search.reaching(target, report) if budget is None else search.within(budget, report)
    yield plan
    if budget is not None and search.can_economise(plan):
        yield (plan := search.economised(plan, budget, report))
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
            plan = search.within(budget, report, start=start)
        elif fresh_tries >= 0:
            plan = search.reaching(target, report)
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


def _checked_goal(
    budget: float | None, coverage: float | None, committed: float
) -> tuple[float | None, float]:
    if (budget is None) == (coverage is None):
        raise InputError("give either a budget or a coverage to reach (--budget or --coverage)")
    if budget is None:
        if (share := real_number(coverage, "coverage")) > 1:
            raise InputError(f"coverage is a fraction, such as 0.95 for 95%, not {share:g}")
        return None, share
    if (budget := real_number(budget, "the budget")) * (1 + 1e-12) < committed:
        raise InputError(f"the kept sensors cost {committed:g}, more than the budget of {budget:g}")
    return budget, 0.0
