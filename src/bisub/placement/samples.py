"""The points at which coverage is counted, and how finely a floor is sampled.

Sampling never changes the plan: sight between a site and a sample point is always worked out on
the plan's own cells, so no door closes and no wall opens.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.errors import InputError
from bisub.core.kernel import kernel
from bisub.placement.floor import Floor
from bisub.placement.job import Job
from bisub.placement.visibility import Targets

_SITES_A_VIEW = 8
_SAMPLES_A_VIEW = 16
_FEWEST_SITES = 3_000
_FEWEST_SAMPLES = 20_000


class Steps(NamedTuple):
    """The cells from one site to the next, and from one sample point to the next."""

    site: int
    sample: int


def steps_for(floor: Floor, job: Job) -> Steps:
    """By default, a few steps across what one sensor sees, be that limited by range or by rooms."""
    plan = floor.plan
    site = sample = 1.0
    if plan.source is not None:
        cells, wanted = np.count_nonzero(plan.floor), np.count_nonzero(floor.wanted)
        # A narrow view needs as many samples as a round one of the same area.
        views = [
            s.range * min(math.sqrt(s.fov / 90), 1) / plan.cell
            for s in job.for_sale or job.types.values()
        ]
        view = min(*views, 2 * floor.sight.typical_stretch)
        site = min(view / _SITES_A_VIEW, math.sqrt(cells / _FEWEST_SITES))
        # Sensors that must stand far apart do with fewer sites, which keeps their rules few.
        site = min(max(job.min_spacing / plan.cell / 6, site), 3 * site)
        sample = min(view / _SAMPLES_A_VIEW, math.sqrt(wanted / _FEWEST_SAMPLES)) / job.fineness
    site = job.site_spacing / plan.cell if job.site_spacing else site
    sample = job.sample_spacing / plan.cell if job.sample_spacing else sample
    return Steps(*(max(round(min(step, max(plan.shape))), 1) for step in (site, sample)))


class Samples(NamedTuple):
    """Each point stands for the floor that is nearer to it, on foot, than to any other."""

    targets: Targets
    area: Floats
    """Square metres that need covering."""
    weight: Floats
    """The same, times their priority."""
    seen_by: Ints


def sample(floor: Floor, step: int) -> Samples:
    plan, lattice = floor.plan, slice(step // 2, None, step)
    is_point = np.zeros(plan.shape, dtype=bool)
    is_point[lattice, lattice] = floor.wanted[lattice, lattice]
    if not is_point.any() and floor.wanted.any():
        raise InputError("no sample point falls on the floor; lower --sample-spacing")
    targets = _numbered(is_point, lattice)
    # Ringed by cells that are not floor, so that the walk needs no test of bounds.
    owner = np.pad(floor.wanted, 1).astype(np.int32) - 2
    queue = np.empty(owner.size, np.int64)
    queue[: targets.size] = np.flatnonzero(np.pad(is_point, 1))
    _claim(owner.ravel(), owner.shape[1], queue, targets.size)
    owned = owner[1:-1, 1:-1] >= 0
    owners = owner[1:-1, 1:-1][owned]
    weight = cells = np.bincount(owners, minlength=targets.size)
    if floor.has_rule("priority"):
        weight = np.bincount(owners, floor.priority[owned], targets.size)
    seen_by = np.ones(targets.size, np.int64)
    if floor.has_rule("seen_by"):
        np.maximum.at(seen_by, owners, floor.seen_by[owned])
    unit = np.float64(plan.cell**2)
    return Samples(targets, cells * unit, weight * unit, seen_by)


def _numbered(is_point: Bools, lattice: slice) -> Targets:
    rows, columns = is_point.shape
    points = np.pad(is_point[lattice, lattice], ((0, 0), (0, 1)))
    before = (points.cumsum().reshape(points.shape) - points).astype(np.uint32)
    row_of = np.full(rows, -1)
    row_of[lattice] = np.arange(len(points))
    col_of = np.searchsorted(np.arange(columns)[lattice], np.arange(columns + 1))
    return Targets(row_of, col_of, before, int(points.sum()))


@kernel
def _claim(owner: NDArray[np.int32], pitch: int, queue: Ints, n_points: int) -> None:
    """Spread the numbers of the queued cells, breadth first, over the cells that hold -1."""
    for point in range(n_points):
        owner[queue[point]] = point
    head, tail = 0, n_points
    while head < tail:
        cell = queue[head]
        head += 1
        for neighbour in (cell - 1, cell + 1, cell - pitch, cell + pitch):
            if owner[neighbour] == -1:
                owner[neighbour] = owner[cell]
                queue[tail] = neighbour
                tail += 1
