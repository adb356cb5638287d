"""A job as the solvers see it: options, weights and constraints."""

import math
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.constraints import AtMost, Constraint
from bisub.core.errors import InputError
from bisub.core.options import Options
from bisub.core.selection import Progress, Selection
from bisub.objectives.covering.coverage import Coverage
from bisub.objectives.covering.runs import Runs
from bisub.placement.jobs.job import Job
from bisub.placement.jobs.sensor import Existing, PlacedSensor
from bisub.placement.solving.samples import Detail
from bisub.placement.solving.spacing import Spacing
from bisub.placement.solving.survey import Survey

_BYTES_AN_OPTION = 400
_BYTES_A_RUN = 20


class TooLarge(InputError):
    """The job would not fit in memory."""


class Model:
    """Items are sites, floor after floor. `objective` is in square metres, times their priority."""

    def __init__(
        self,
        job: Job,
        progress: Callable[[Progress], object] | None = None,
        detail: Detail | None = None,
    ) -> None:
        self.job, self.detail = job, detail or Detail()
        self.surveys = surveys = [Survey(floor, job, self.detail) for floor in job.floors]
        _check_sites(job, surveys)
        _check_memory(surveys)
        self._first_item = np.cumsum([0, *(len(s.offers.views.row) for s in surveys)])
        self._first_option = np.cumsum([0, *(len(s.offers.type) for s in surveys)])
        starts = list(zip(surveys, self._first_item.tolist(), strict=False))
        options = Options(
            int(self._first_item[-1]),
            tuple(job.types),
            np.concatenate([survey.offers.views.site + first for survey, first in starts]),
            np.concatenate([survey.offers.type for survey in surveys]),
        )
        self._existing: dict[int, Existing] = {
            item: sensor
            for survey, first in starts
            for item, sensor in enumerate(survey.existing, first + survey.n_sites)
        }
        item_of = {sensor: item for item, sensor in self._existing.items()}
        self.keep = [item_of[sensor] for sensor in job.existing]
        """In the order given, so that a plan that is read back keeps its numbers."""
        paid = np.ones(options.n_items)
        paid[[item for item, sensor in self._existing.items() if not sensor.to_buy]] = 0
        self.cost = {name: sensor.cost * paid for name, sensor in job.types.items()}
        self.constraints: list[Constraint] = []
        if most := {
            name: sensor.most + sum(s.type == name and not s.to_buy for s in job.existing)
            for name, sensor in job.types.items()
            if sensor.most is not None
        }:
            self.constraints.append(AtMost(most))
        if job.min_spacing:
            self.constraints += [_spacing(*start, job.min_spacing) for start in starts]

        def show(share: float) -> None:
            if progress:
                progress(Progress(f"lines of sight, {share:.0%}"))

        self.objective = Coverage.from_runs(
            options,
            _joined([survey.runs(show) for survey in surveys]),
            np.concatenate([survey.samples.weight for survey in surveys]),
            np.concatenate([survey.samples.seen_by for survey in surveys]),
        )
        self.total = math.fsum(floor.total for floor in job.floors)
        """The value of covering everything."""

    def covered(self, chosen: Ints) -> tuple[float, float]:
        """The area of the sample points that enough sensors see, and their share of `total`."""
        objective = self.objective
        seen = objective.runs.depth(chosen) >= objective.times
        area = np.concatenate([survey.samples.area for survey in self.surveys])
        return math.fsum(area[seen]), self.share(math.fsum(objective.weights[seen]))

    def sees_all(self, selection: Selection) -> bool:
        """Of the sample points, which may leave out specks of floor."""
        return bool((self.objective.runs.depth(selection.options) >= self.objective.times).all())

    def share(self, value: float) -> float:
        """Rounded past the last digits, so that 19 cells of 20 are 0.95 at any cell size."""
        return min(round(value / self.total, 14), 1.0)

    def sensors(self, selection: Selection) -> tuple[PlacedSensor, ...]:
        picks = zip(selection.options.tolist(), selection.gains.tolist(), strict=True)
        return tuple(self._sensor(number, *pick) for number, pick in enumerate(picks, 1))

    def _sensor(self, number: int, option: int, gain: float) -> PlacedSensor:
        floor = int(np.searchsorted(self._first_option, option, side="right")) - 1
        survey, own = self.surveys[floor], option - self._first_option[floor]
        views, options = survey.offers.views, self.objective.options
        item, name = int(options.item[option]), options.types[options.type[option]]
        row, col = int(views.row[views.site[own]]), int(views.col[views.site[own]])
        given = self._existing.get(item)
        x, y = (given.x, given.y) if given else survey.floor.plan.to_metres(row, col)
        return PlacedSensor(
            number=number,
            type=name,
            row=row,
            col=col,
            x=round(float(x), 9),
            y=round(float(y), 9),
            heading=float(survey.offers.heading[own]),
            floor=survey.floor.name,
            cost=float(self.cost[name][item]),
            existing=bool(given and not given.to_buy),
            gain=round(gain, 9),
        )


def _spacing(survey: Survey, first_item: int, metres: float) -> Spacing:
    views, n_sites = survey.offers.views, survey.n_sites
    places = (
        np.column_stack([views.row, views.col])[:n_sites].astype(float) * survey.floor.plan.cell
    )
    return Spacing.between(np.arange(n_sites) + first_item, places, metres)


def _joined(floors: list[Runs]) -> Runs:
    if len(floors) == 1:
        return floors[0]
    n_targets = 0
    for runs in floors:
        runs.spans[:] += np.uint32(n_targets)
        n_targets += runs.n_targets
    start = np.cumsum(np.concatenate([[0], *(np.diff(runs.start) for runs in floors)]))
    return Runs(start, np.concatenate([runs.spans for runs in floors]), n_targets)


def _check_sites(job: Job, surveys: list[Survey]) -> None:
    if not job.existing and not any(len(c) for survey in surveys for c in survey.cells.values()):
        raise InputError("no sensor has anywhere to go; check `mount`, `most` and the zones")


def _check_memory(surveys: list[Survey]) -> None:
    n_options, n_runs = np.sum([survey.size() for survey in surveys], axis=0)
    needed, limit = n_options * _BYTES_AN_OPTION + n_runs * _BYTES_A_RUN, _memory() / 2
    if needed > limit:
        metres = max(max(survey.site_spacings) for survey in surveys)
        raise TooLarge(
            f"{n_options:,.0f} possible sensors would need about {needed / 1e9:.1f} GB, over half "
            f"of this machine's memory; raise --site-spacing (site_spacing) from {metres:.3g} "
            f"to {2 * metres * math.sqrt(needed / limit):.2g} m"
        )


def _memory() -> float:
    """The bytes that the machine has, or that its container may use."""
    if not hasattr(os, "sysconf"):  # Windows.
        return 16e9
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    try:
        return min(installed, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    except (OSError, ValueError):
        return installed
