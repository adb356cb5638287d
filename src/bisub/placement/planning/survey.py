"""One floor's share of the problem: its options, its sample points, and who sees what."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.objectives.covering.runs import Runs
from bisub.placement.geometry.visibility import Viewpoints
from bisub.placement.planning.samples import Detail, sample, steps_for
from bisub.placement.planning.sites import Sites
from bisub.placement.planning.spacing import too_close
from bisub.placement.spec.floor import Floor
from bisub.placement.spec.job import Job
from bisub.placement.spec.snapping import cell_at

_PILOT_SITES = 100


class Offers(NamedTuple):
    """Option `o` puts type `type[o]` at `views.site[o]`, facing `heading[o]`."""

    views: Viewpoints
    type: Ints
    heading: Floats


class Survey:
    """Sites for new sensors come first, along the rows. Each existing sensor then has its own."""

    def __init__(self, floor: Floor, job: Job, detail: Detail) -> None:
        self.floor, self._job = floor, job
        self.steps = steps_for(floor, job, detail)
        self.samples = sample(floor, self.steps.sample, detail.slivers.get(floor.name))
        self.existing = job.existing_on(floor)
        held = [
            cell_at(floor.plan, (sensor.x, sensor.y), sensor, job.facing(sensor))
            for sensor in self.existing
        ]
        self._held = np.array([row * floor.plan.shape[1] + col for row, col in held], np.int64)
        sites = {step: Sites(floor, step) for step in self.steps.sites.values()}
        self.cells = {
            kind.name: self._vacant(sites[self.steps.sites[kind.name]].of(kind))
            for kind in job.for_sale
        }
        """Where each type may go."""

    @property
    def site_spacings(self) -> list[float]:
        """Metres, for each type that is for sale, or for all if none is."""
        return [
            self.steps.sites[name] * self.floor.plan.cell for name in self.cells or self._job.types
        ]

    @property
    def sample_spacing(self) -> float:
        return self.steps.sample * self.floor.plan.cell

    def _vacant(self, cells: Ints) -> Ints:
        plan = self.floor.plan
        if self._job.min_spacing and self.existing:
            x, y = plan.to_metres(*np.divmod(cells, plan.shape[1]))
            apart = np.ones(len(cells), dtype=bool)
            for sensor in self.existing:
                apart &= np.hypot(x - sensor.x, y - sensor.y) > too_close(self._job.min_spacing)
            cells = cells[apart]
        return cells[~np.isin(cells, self._held)]

    def size(self) -> tuple[int, float]:
        """The number of options, and an estimate of their runs that is made from a few sites."""
        n_options = sum(
            len(cells) * len(self._job.types[name].directions) for name, cells in self.cells.items()
        )
        stride = max([1, *(len(cells) // _PILOT_SITES for cells in self.cells.values())])
        pilot = self._offers({name: cells[::stride] for name, cells in self.cells.items()})
        runs = self.floor.sight.runs(pilot.views, self.samples.targets)
        return n_options, len(runs.spans) / max(len(pilot.type), 1) * n_options

    @cached_property
    def offers(self) -> Offers:
        return self._offers(self.cells)

    @property
    def n_sites(self) -> int:
        """For new sensors."""
        return len(self.offers.views.row) - len(self.existing)

    def runs(self, progress: Callable[[float], object]) -> Runs:
        return self.floor.sight.runs(self.offers.views, self.samples.targets, progress)

    def _offers(self, cells_by_type: dict[str, Ints]) -> Offers:
        types, plan = self._job.types, self.floor.plan
        is_site = np.zeros(plan.floor.size, dtype=bool)
        for cells in cells_by_type.values():
            is_site[cells] = True
        sites = np.flatnonzero(is_site)
        poses = [
            (name, heading, places)
            for name, cells in cells_by_type.items()
            for places in [np.searchsorted(sites, cells)]
            for heading in types[name].directions
        ]
        for place, sensor in enumerate(self.existing, len(sites)):
            poses.append((sensor.type, sensor.heading or 0.0, np.array([place])))
        site = np.concatenate([np.empty(0, np.int64), *(places for *_, places in poses)])
        order = np.argsort(site, kind="stable")
        pose = np.repeat(np.arange(len(poses)), [len(places) for *_, places in poses])[order]
        row, col = np.divmod(np.concatenate([sites, self._held]), plan.shape[1])
        cones = [self.floor.cone(types[name], heading) for name, heading, _ in poses]
        return Offers(
            Viewpoints(row, col, site[order], pose, cones),
            np.array([list(types).index(name) for name, *_ in poses], np.int64)[pose],
            np.array([heading for _, heading, _ in poses])[pose],
        )
