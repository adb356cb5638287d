"""What the sensors of one floor cover, counted on every cell: by room, by zone, and where not."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.core.runtime import overtime
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.masks import parts
from bisub.placement.geometry.visibility import TargetGrid
from bisub.placement.sensing.model import Poses
from bisub.placement.sensing.response import covered_runs
from bisub.placement.spec.floor import Floor
from bisub.placement.spec.sensor import PlacedSensor, Sensor


class RoomCoverage(NamedTuple):
    """How much of a room is covered, counted on the plan's own cells. Areas are in square metres.

    Attributes:
        name: The room's name.
        floor: The name of its floor.
        number: Its value in that floor's `room_map`.
        area: All of its floor.
        wanted_area: The part that needs covering, which leaves out zones of priority 0.
        covered_area: How much of that part is covered.
        sensors: The numbers of the sensors that are in it.
    """

    name: str
    floor: str
    number: int
    area: float
    wanted_area: float
    covered_area: float
    sensors: tuple[int, ...]

    @property
    def coverage(self) -> float | None:
        """The covered share of what needs covering, or `None` if nothing in the room does."""
        return self.covered_area / self.wanted_area if self.wanted_area else None


class BlindSpot(NamedTuple):
    """A connected piece of floor that needs covering and is not covered.

    Attributes:
        floor: The name of its floor.
        room: The name of the room that holds the point (`x`, `y`), if any does.
        area: In square metres.
        x: The x of a point in it, near its middle.
        y: The y of that point.
        window: The rows and columns that hold it.
    """

    floor: str
    room: str | None
    area: float
    x: float
    y: float
    window: tuple[slice, ...]


class ZoneCoverage(NamedTuple):
    """How much of a zone is covered, in square metres, counted on the plan's own cells."""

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
        aims = list(dict.fromkeys((sensor.type, sensor.heading) for sensor in self.sensors))
        poses = Poses(
            np.array([s.row * self.plan.shape[1] + s.col for s in self.sensors], np.int64),
            np.array([aims.index((s.type, s.heading)) for s in self.sensors], np.int64),
            [(self._types[name], heading) for name, heading in aims],
        )
        with overtime():
            start, spans, _ = covered_runs(
                self.rules, poses, TargetGrid.every_cell(self.plan.shape)
            )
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

    @cached_property
    def rooms(self) -> list[RoomCoverage]:
        """The coverage of each of `plan.rooms`."""
        plan, wanted = self.plan, self.rules.wanted
        needed, covered = (
            np.bincount(plan.room_map[cells], minlength=len(plan.rooms) + 1)[1:] * plan.cell**2
            for cells in (wanted, wanted & self.covered)
        )
        inside: dict[str | None, tuple[int, ...]] = {}
        for sensor in self.sensors:
            inside[sensor.room] = (*inside.get(sensor.room, ()), sensor.number)
        return [
            RoomCoverage(r.name, self.name, r.number, r.area, need, seen, inside.get(r.name, ()))
            for r, need, seen in zip(plan.rooms, needed.tolist(), covered.tolist(), strict=True)
        ]

    def blind_spots(self, most: int) -> list[BlindSpot]:
        """The `most` largest blind spots, largest first. None runs through a doorway."""
        from scipy import ndimage

        plan = self.plan
        labels, sizes = parts(self.blind & ~plan.door)
        windows, spots = ndimage.find_objects(labels), []
        for label in np.argsort(-sizes[1:], kind="stable")[:most] + 1:
            window = windows[label - 1]
            cells = np.argwhere(labels[window] == label) + [side.start for side in window]
            row, col = cells[np.abs(cells - cells.mean(axis=0)).sum(axis=1).argmin()]
            x, y = map(float, plan.to_metres(row, col))
            room, area = room_name(plan, row, col), len(cells) * plan.cell**2
            spots.append(BlindSpot(self.name, room, area, x, y, window))
        return spots


def room_name(plan: FloorPlan, row: int, col: int) -> str | None:
    """The name of the room that holds a cell, or `None` in a doorway or on a speck of floor."""
    number = plan.room_map[row, col]
    return plan.rooms[number - 1].name if number else None
