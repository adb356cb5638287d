"""A plan of sensors, what it covers, and how far from the best possible that is."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.core.runtime import overtime
from bisub.core.selection import ProgressCallback, Selection, Status, relative_gap
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.visibility import Targets, Viewpoints
from bisub.placement.planning.model import Model
from bisub.placement.spec.checks import settle
from bisub.placement.spec.floor import Floor
from bisub.placement.spec.sensor import PlacedSensor, Sensor, total_cost
from bisub.tables.notes import Note

if TYPE_CHECKING:
    from bisub.placement.planning.search import Search


class Purchase(NamedTuple):
    """A line of the bill of materials."""

    type: Sensor
    new: int
    existing: int
    cost: float


class ZoneCoverage(NamedTuple):
    """Counted on the plan's own cells, in square metres."""

    name: str
    floor: str
    area: float
    covered_area: float

    @property
    def coverage(self) -> float:
        return self.covered_area / self.area


class CoveredFloor:
    """One floor's sensors, and what they see of the plan's own cells."""

    def __init__(self, floor: Floor, sensors: Sequence[PlacedSensor], types: dict[str, Sensor]):
        self.name, self.rules, self._types = floor.name, floor, types
        self.plan: FloorPlan = floor.plan
        """With the corrections made."""
        self.sensors = tuple(sensor for sensor in sensors if sensor.floor == floor.name)

    @cached_property
    def views(self) -> list[Ints]:
        """For each sensor, lines of (row, first column, one past the last column) that it sees."""
        poses = list(dict.fromkeys((sensor.type, sensor.heading) for sensor in self.sensors))
        table = [(s.row, s.col, poses.index((s.type, s.heading))) for s in self.sensors]
        row, col, pose = np.array(table, np.int64).reshape(-1, 3).T.copy()
        cones = [self.rules.cone(self._types[name], heading) for name, heading in poses]
        views = Viewpoints(row, col, np.arange(len(row)), pose, cones)
        with overtime():
            start, spans, _ = self.rules.sight.runs(views, Targets.every_cell(self.plan.shape))
        rows, cols = np.divmod(spans.astype(np.int64), self.plan.shape[1] + 1)
        return np.split(np.column_stack([rows[:, 0], cols]), start[1:])[:-1]

    @cached_property
    def depth(self) -> Ints:
        """How many sensors see each cell."""
        steps = np.zeros((self.plan.shape[0], self.plan.shape[1] + 1), np.int32)
        for view in self.views:
            steps[view[:, 0], view[:, 1]] += 1
            steps[view[:, 0], view[:, 2]] -= 1
        return np.asarray(steps.cumsum(axis=1, dtype=np.int32)[:, :-1])

    @cached_property
    def covered(self) -> Bools:
        """The floor cells that enough sensors see."""
        return np.asarray(self.plan.floor & (self.depth >= self.rules.seen_by))

    @property
    def blind(self) -> Bools:
        """The floor cells that need covering and are not covered."""
        return self.rules.wanted & ~self.covered

    @property
    def zones(self) -> list[ZoneCoverage]:
        unit = self.plan.cell**2
        return [
            ZoneCoverage(zone.name, self.name, n * unit, int(self.covered[cells].sum()) * unit)
            for zone, cells in self.rules.zones.items()
            if (n := int(np.count_nonzero(cells)))
        ]


@dataclass(frozen=True, eq=False)
class Placement:
    """`covered_area`, `coverage`, `upper_bound` and `gap` are all counted at the sample points.

    Shares are of the floor that needs covering, with each square metre weighted by its priority.
    """

    sensors: tuple[PlacedSensor, ...] = field(repr=False)
    """Existing sensors first, then by importance."""
    cost: float
    covered_area: float
    coverage: float
    upper_bound: float | None
    """No plan on these sites within the budget, or else within this plan's cost, covers more."""
    budget: float | None
    target: float | None
    selection: Selection = field(repr=False)
    search: "Search" = field(repr=False)
    notes: tuple[Note, ...] = field(default=(), repr=False)
    """What was left out or changed in reading a project's tables of sensors."""
    _curves: dict[int, list["Placement"]] = field(default_factory=dict, init=False, repr=False)

    @property
    def model(self) -> Model:
        return self.search.model

    @property
    def lower_bound(self) -> float | None:
        """For a coverage target: no plan on these sites that reaches it costs less."""
        bound = self.selection.lower_bound
        return None if bound is None else min(bound, self.cost)

    @property
    def gap(self) -> float | None:
        return None if self.upper_bound is None else relative_gap(self.coverage, self.upper_bound)

    @property
    def cost_gap(self) -> float | None:
        """For a target that is reached: the most of its cost that another plan could save."""
        if self.target is None or self.lower_bound is None or not self.reaches(self.target):
            return None
        return round(1 - self.lower_bound / self.cost, 12) if self.cost else 0.0

    @property
    def types(self) -> dict[str, Sensor]:
        return self.model.job.types

    @cached_property
    def floors(self) -> tuple[CoveredFloor, ...]:
        return tuple(CoveredFloor(f, self.sensors, self.types) for f in self.model.job.floors)

    @property
    def floor_area(self) -> float:
        return math.fsum(floor.plan.area for floor in self.floors)

    @property
    def wanted_area(self) -> float:
        """The square metres that need covering."""
        return math.fsum(np.count_nonzero(f.rules.wanted) * f.plan.cell**2 for f in self.floors)

    @property
    def covered(self) -> Bools:
        """The covered cells of the first floor's plan. `floors` has those of each."""
        return self.floors[0].covered

    @cached_property
    def recount(self) -> float:
        """`coverage`, counted again on every cell of the plan."""
        return self.model.share(math.fsum(f.rules.worth(f.covered) for f in self.floors))

    @property
    def assured(self) -> float:
        """The lower of `coverage` and `recount`."""
        return min(self.coverage, self.recount)

    def reaches(self, target: float) -> bool:
        """Whether it covers this share, both at the sample points and on every cell."""
        return self.coverage >= target and self.recount >= target

    def merit(self, target: float | None) -> tuple[bool, float, float]:
        """Greater for the better plan: the cheaper to reach `target`, or else the fuller."""
        if target is not None and self.reaches(target):
            return True, -self.cost, self.assured
        return False, self.assured, -self.cost

    def with_status(self, status: Status) -> "Placement":
        twin = copy(self)  # Unlike `replace`, this keeps the recount.
        settle(twin, selection=replace(self.selection, status=status), _curves={})
        return twin

    @property
    def zones(self) -> list[ZoneCoverage]:
        return [zone for floor in self.floors for zone in floor.zones]

    @property
    def bill(self) -> list[Purchase]:
        bill = []
        for name, kind in self.types.items():
            own = [sensor for sensor in self.sensors if sensor.type == name]
            old = sum(sensor.existing for sensor in own)
            bill.append(Purchase(kind, len(own) - old, old, total_cost(s.cost for s in own)))
        return bill

    def curve(self, points: int = 20, progress: ProgressCallback = None) -> list["Placement"]:
        """The best plans found for evenly spaced budgets up to twice this one, cheapest first.

        Coverage never goes down along it. It is shorter if Ctrl-C or the time limit cuts it off.
        """
        if points not in self._curves:
            self._curves[points] = self.search.curve(self, points, progress)
        return list(self._curves[points])

    def save(self, *paths: str | PathLike[str]) -> None:
        """Write each file in the format that its extension names."""
        from bisub.placement.writers.exports import save

        save(self, [Path(path) for path in paths])

    def __str__(self) -> str:
        from bisub.placement.writers.wording import summary

        return summary(self)
