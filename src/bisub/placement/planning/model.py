"""A job as the solvers see it: options, weights and constraints."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.constraints import AtMost, Constraint
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.core.options import Options
from bisub.core.runtime import overtime
from bisub.core.selection import Progress, Selection, Status
from bisub.objectives.covering.coverage import Coverage
from bisub.objectives.covering.runs import Runs
from bisub.placement.planning.samples import Detail, steps_for
from bisub.placement.planning.spacing import Spacing
from bisub.placement.planning.survey import Survey
from bisub.placement.spec.job import Job
from bisub.placement.spec.sensor import Existing, PlacedSensor

_BYTES_AN_OPTION = 400
_BYTES_A_RUN = 24
_BYTES_A_CELL, _BYTES_A_SAMPLE = 32, 160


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
        _check_grids(job, self.detail)
        self.surveys = surveys = [Survey(floor, job, self.detail) for floor in job.floors]
        _check_sites(job, surveys)
        _check_views(surveys)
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

        runs = _joined([survey.runs(show) for survey in surveys])
        weights = np.concatenate([survey.samples.weight for survey in surveys])
        seen_by = np.concatenate([survey.samples.seen_by for survey in surveys])
        self.is_multi_coverage = bool((seen_by > 1).any() and job.for_sale)
        """Whether new sensors must team up. `objective` then overrates a plan that has too few."""
        if self.is_multi_coverage:  # No share is earned of what can never be finished.
            weights = weights * (self._most_depth(runs) >= seen_by)
        self.objective = Coverage.from_runs(options, runs, weights, seen_by)
        self.total = math.fsum(floor.total for floor in job.floors)
        """The value of covering everything."""

    @cached_property
    def prices(self) -> Floats:
        """The cost of each option."""
        return self.objective.options.amounts(self.cost, "cost")

    @cached_property
    def kept_options(self) -> Ints:
        return np.searchsorted(self.objective.options.item, self.keep)

    @cached_property
    def spendable(self) -> float:
        """No plan costs more."""
        n_items = self.objective.options.n_items
        return self.job.committed + math.fsum(
            kind.cost * min(kind.most or n_items, n_items) for kind in self.job.for_sale
        )

    @cached_property
    def coverable(self) -> float:
        """No plan covers a greater share, because too few sensors could see the rest."""
        objective = self.objective
        enough = self._most_depth(objective.runs) >= objective.times
        return self.share(math.fsum(objective.weights[enough]))

    def _most_depth(self, runs: Runs) -> Floats:
        """For each sample point, no plan has more sensors that see it."""
        n_new = sum(math.inf if kind.most is None else kind.most for kind in self.job.for_sale)
        most = min(n_new + len(self.keep), self._first_item[-1])
        return np.minimum(runs.depth(np.arange(len(runs.start) - 1)), most)

    def positions(self) -> Floats:
        """Two coordinates in metres for each site, with the floors laid far apart in a row."""
        pitch = 3 * max(max(survey.floor.plan.size) for survey in self.surveys)
        floors = []
        for number, survey in enumerate(self.surveys):
            views, cell = survey.offers.views, survey.floor.plan.cell
            floors.append(np.column_stack([views.row * cell, views.col * cell + number * pitch]))
        return np.concatenate(floors).astype(float)

    def selection_of(self, chosen: Ints, source: Selection, status: Status) -> Selection:
        """Other options in the place of those of `source`, whose bounds must hold for them too.

        Kept sensors come first. The rest follow by importance, unless there is no time to sort.
        """
        oracle, options = self.objective.oracle(), self.objective.options
        picks = np.concatenate([self.kept_options, chosen[~np.isin(chosen, self.kept_options)]])
        values = [0.0]
        for turn in range(len(picks)):
            if turn >= len(self.keep) and status not in (Status.TIME_LIMIT, Status.INTERRUPTED):
                with overtime():
                    best = turn + int(oracle.gains(picks[turn:]).argmax())
                picks[[turn, best]] = picks[[best, turn]]
            oracle.add(int(picks[turn]))
            values.append(oracle.value)
        return replace(
            source,
            items=options.item[picks],
            types=np.array(options.types, object)[options.type[picks]],
            gains=np.diff(values),
            value=self.objective.evaluate(picks),
            cost=math.fsum(self.prices[picks]),
            guarantee=None,
            status=status,
            options=picks,
        )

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


def _check_grids(job: Job, detail: Detail) -> None:
    cells = sum(floor.plan.floor.size for floor in job.floors)
    samples = sum(
        floor.n_wanted / steps_for(floor, job, detail).sample ** 2 for floor in job.floors
    )
    _require(
        cells * _BYTES_A_CELL + samples * _BYTES_A_SAMPLE,
        f"counting coverage at {samples:,.0f} points of {cells:,} cells",
        "raise --sample-spacing (sample_spacing), or use a plan with larger cells",
    )


def _check_views(surveys: list[Survey]) -> None:
    n_options, n_runs = np.sum([survey.size() for survey in surveys], axis=0)
    metres = max(max(survey.site_spacings) for survey in surveys)
    _require(
        n_options * _BYTES_AN_OPTION + n_runs * _BYTES_A_RUN,
        f"choosing among {n_options:,.0f} possible sensors",
        f"raise --site-spacing (site_spacing) from {metres:.3g} m: twice that needs a quarter",
    )


def _require(n_bytes: float, job: str, remedy: str) -> None:
    try:
        require_memory(n_bytes, job, remedy)
    except InputError as error:
        raise TooLarge(str(error)) from None
