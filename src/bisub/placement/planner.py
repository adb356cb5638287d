"""The entry point: floor plans and types of sensor in, a plan of sensors out."""

from collections.abc import Iterable
from dataclasses import replace

from bisub.core.errors import InputError
from bisub.core.runtime import OutOfTime, call_limits, time_left
from bisub.core.selection import ProgressCallback, Status
from bisub.core.validation import real_number
from bisub.placement.planning.least_cost import missed
from bisub.placement.planning.model import TooLarge
from bisub.placement.planning.pacing import recount_seconds
from bisub.placement.planning.refinement import Refinement
from bisub.placement.planning.search import STOPPED
from bisub.placement.result import Placement
from bisub.placement.spec.job import Job, Plans
from bisub.placement.spec.regions import Correction, Zone
from bisub.placement.spec.sensor import Existing, Sensor
from bisub.solvers.methods.registry import method_named
from bisub.solvers.settings import checked_settings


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
    effort: float = 2.0,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressCallback = None,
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
        time_limit: Seconds for the whole call. A job that is too large for them gets fewer sites.

    Raises:
        Unreachable: No plan was found that reaches `coverage`. Its `plan` came closest, and
            `proved` says whether none exists on these sites.
    """
    progress = checked_settings(gap, effort, seed, progress).progress
    method_named(method)  # Refused now, not after the lines of sight.
    settings = {"method": method, "gap": gap, "seed": seed}
    settings |= {"threads": threads, "time_limit": time_limit, "effort": effort}
    with call_limits(threads, time_limit):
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
        with call_limits(time_limit=max(time_left() - recount_seconds(job), 0)):
            best = _last_plan(Refinement(job, budget, coverage, settings, progress))
        if budget is None and not best.reaches(coverage) and best.selection.status not in STOPPED:
            raise missed(best, coverage)
    return replace(best, upper_bound=None, budget=None) if scoring else best


def _last_plan(refinement: Refinement) -> Placement:
    """The plan in the most detail, unless its search was cut short and an earlier one is better."""
    best = None
    try:
        for found in refinement.plans():
            if best is not None and (status := found.selection.status) in STOPPED:
                found = max(found, best, key=lambda p: p.merit(p.target)).with_status(status)
            best = found
    except (KeyboardInterrupt, OutOfTime) as stop:
        if best is None:
            raise
        timed_out = isinstance(stop, OutOfTime)
        best = best.with_status(Status.TIME_LIMIT if timed_out else Status.INTERRUPTED)
    except TooLarge:  # For more sample points. The recount says how far off the plan's are.
        if best is None:
            raise
    assert best is not None
    return best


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
