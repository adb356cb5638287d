"""Fits a job to its time limit, by spreading its sites and sample points further apart."""

import math

from bisub.placement.planning.samples import Detail, steps_for, view_of
from bisub.placement.spec.floor import Floor
from bisub.placement.spec.job import Job

_COARSENESS = 1.0, 1.4, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0

# Nanoseconds of one typical core.
_A_CELL, _A_SAMPLE, _A_CAST_ROW, _AN_OPTION, _A_RUN, _A_CLOSE_PAIR = 40, 200, 25, 500, 25, 400


def finest_within(job: Job, seconds: float) -> Detail:
    """The finest detail at which a first plan should take no longer, or else the coarsest.

    It is the usual detail wherever spreading the sites would save little.
    """
    if seconds == math.inf:
        return Detail()
    enough = max(seconds, 1.5 * seconds_for(job, Detail(coarseness=_COARSENESS[-1])))
    details = (Detail(coarseness=coarseness) for coarseness in _COARSENESS)
    return next(detail for detail in details if seconds_for(job, detail) <= enough)


def seconds_for(job: Job, detail: Detail) -> float:
    """An estimate, from sizes alone, of the time for the lines of sight and one greedy plan."""
    return sum(_nanoseconds(floor, job, detail) for floor in job.floors) / 1e9


def recount_seconds(job: Job) -> float:
    return sum(floor.plan.floor.size for floor in job.floors) * _A_CELL / 1e9


def _nanoseconds(floor: Floor, job: Job, detail: Detail) -> float:
    plan, steps = floor.plan, steps_for(floor, job, detail)
    cells = floor.n_cells
    total = plan.floor.size * _A_CELL + cells / steps.sample**2 * _A_SAMPLE
    for kind in job.for_sale:
        step = steps.sites[kind.name]
        sites = cells / step**2
        if kind.mount == "points":
            sites = len(kind.points_on(floor.name))
        elif kind.mount != "anywhere":
            sites *= min(4 * step / floor.sight.typical_stretch, 1)
        rows = min(2 * view_of(floor, kind), plan.shape[0])
        option = _AN_OPTION + rows / steps.sample * _A_RUN
        neighbours = min(math.pi * (job.min_spacing / plan.cell / step) ** 2, sites)
        site = rows * _A_CAST_ROW + len(kind.directions) * option + neighbours * _A_CLOSE_PAIR
        total += sites * site
    return total
