"""Turns a CAD drawing's polylines into a grid of floor, wall and glass."""

import math
from pathlib import Path

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.core.memory import require_memory
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import closing, dilate, erode, touching
from bisub.placement.readers.outline import footprint
from bisub.placement.readers.vector.layers import Role
from bisub.placement.readers.vector.rasterize import CAVITY, MARGIN, filled_walls, rasterize
from bisub.placement.readers.vector.section import sectioned
from bisub.placement.readers.vector.shapes import Shape, extent

_BYTES_PER_CELL = 30


class Linework:
    """The shapes of one floor, in a drawing's own units, from which a plan is made.

    Args:
        shapes: The walls, doors and windows.
        walls: The role of the shapes that hold the walls. Unless that is `Role.WALL`, the walls
            have to be told from the other lines among them.

    Attributes:
        size: The width and height that the walls and windows span.
    """

    def __init__(self, shapes: list[Shape], walls: Role) -> None:
        self._shapes = shapes
        self._walls = walls
        self._low, high = extent(s for s in shapes if s.role in (walls, Role.WINDOW))
        self.size: Floats = high - self._low

    def plan(self, path: Path, unit: float, kind: str) -> FloorPlan | None:
        """The plan at `unit` metres per unit, or `None` if no walls enclose a floor."""
        size = self.size * unit + 2 * MARGIN
        cell = 0.025 if size.prod() < 600 else 0.05 * math.ceil(math.sqrt(size.prod() / 20_000))
        origin = np.floor((self._low * unit - MARGIN) / cell) * cell
        columns, rows = np.ceil(size / cell).astype(int) + 1
        require_memory(columns * rows * _BYTES_PER_CELL, f"reading {path}", "export a part of it")
        flat, doubts = sectioned(self._shapes, self._walls, unit, float(self.size.prod()))

        def drawn(role: Role) -> Bools:
            shapes = [shape for shape in flat if shape.role == role]
            return rasterize(shapes, unit, cell, origin, (int(columns), int(rows)))[::-1]

        lines, doors, windows = drawn(self._walls), drawn(Role.DOOR), drawn(Role.WINDOW)
        if self._walls == Role.WALL:
            wall, closers = filled_walls(lines, cell), doors | windows
        else:
            from bisub.placement.readers.heuristics.drawing import find_walls

            wall, building = find_walls(lines * np.uint8(255), cell, ink=lines)
            closers = doors | windows | (building & dilate(~building, 1))
        building = footprint(wall | closers, cell)
        glass = (closing(windows, CAVITY / cell) | (doors & dilate(~building, 2))) & ~wall
        space = building & ~wall & ~glass
        floor = touching(space, erode(space, CAVITY / cell / 2))
        if not floor.any():
            return None
        return FloorPlan(
            floor,
            cell,
            glass=glass & building,
            outside=~building,
            origin=(float(origin[0]), float(origin[1])),
            source=path,
            kind=kind,
            unit=unit,
            doubts=tuple(map(Doubt, doubts)),
        )
