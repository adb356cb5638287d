"""Turns a CAD drawing's polylines into a grid of floor, wall and glass."""

import math
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw

from bisub.core.arrays import Bools, Floats
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.masks import bridged, grown, shrunk, touching
from bisub.placement.readers.layers import Role
from bisub.placement.readers.outline import footprint

if TYPE_CHECKING:
    from bisub.placement.readers.dxf_shapes import Shape

_MARGIN = 1.0  # Metres round the walls.
_CAVITY = 0.4  # Metres between a wall's two lines, where its ends are open.
_THICKEST = 0.9  # The same, where the lines close round it.


class Linework:
    def __init__(self, shapes: list["Shape"], walls: Role) -> None:
        """`walls` is the role of the shapes among which the walls are."""
        self._shapes = shapes
        self._walls = walls
        self._low, high = _extent([s for s in self._shapes if s.role in (walls, Role.WINDOW)])
        self.size: Floats = high - self._low

    def plan(self, path: Path, unit: float, roles: dict[str, Role]) -> FloorPlan | None:
        """The plan, or `None` if no walls enclose a floor."""
        size = self.size * unit + 2 * _MARGIN
        cell = 0.025 if size.prod() < 600 else 0.05 * math.ceil(math.sqrt(size.prod() / 20_000))
        origin = np.floor((self._low * unit - _MARGIN) / cell) * cell
        columns, rows = np.ceil(size / cell).astype(int) + 1

        def drawn(role: Role) -> Bools:
            shapes = [shape for shape in self._shapes if shape.role == role]
            return _painted(shapes, unit, cell, origin, (int(columns), int(rows)))[::-1]

        lines, doors, windows = drawn(self._walls), drawn(Role.DOOR), drawn(Role.WINDOW)
        if self._walls == Role.WALL:
            wall, closers = _filled(lines, cell), doors | windows
        else:
            from bisub.placement.readers.walls import find_walls

            wall, building = find_walls(lines, lines * np.uint8(255), cell)
            closers = doors | windows | (building & grown(~building, 1))
        building = footprint(wall | closers, cell)
        glass = (bridged(windows, _CAVITY / cell) | (doors & grown(~building, 2))) & ~wall
        space = building & ~wall & ~glass
        floor = touching(space, shrunk(space, _CAVITY / cell / 2))
        if not floor.any():
            return None
        return FloorPlan(
            floor,
            cell,
            glass=glass & building,
            outside=~building,
            origin=(float(origin[0]), float(origin[1])),
            source=path,
            kind="DXF drawing",
            unit=unit,
            layers={name: str(role) for name, role in roles.items()},
        )


def _extent(shapes: list["Shape"]) -> tuple[Floats, Floats]:
    """The corners of the drawing, leaving out a stray mark that lies far from the rest."""
    loops = [loop for shape in shapes for loop in np.split(shape.points, shape.ends[:-1])]
    if not loops:
        return np.zeros(2), np.zeros(2)
    points = np.concatenate(loops)
    lengths = np.concatenate([np.hypot(*(np.roll(loop, 1, axis=0) - loop).T) for loop in loops])
    if lengths.any():
        low, high = np.quantile(
            points, [0.02, 0.98], axis=0, weights=lengths, method="inverted_cdf"
        )
        reach = 2 * (high - low).max()
        points = points[((points >= low - reach) & (points <= high + reach)).all(axis=1)]
    return points.min(axis=0), points.max(axis=0)


def _painted(
    shapes: list["Shape"], unit: float, cell: float, origin: Floats, size: tuple[int, int]
) -> Bools:
    canvas = Image.new("1", size)
    pen = ImageDraw.Draw(canvas)
    zoom, corner, far = unit / cell, origin / cell, 100 * max(size)
    for shape in shapes:
        points = np.floor(shape.points * zoom - corner + 1e-6)
        near = np.abs(points) < far
        whole = near.all()
        if shape.filled and whole:
            # On a layer that is not named for walls, a broad fill is a floor finish.
            widest = _THICKEST / cell if shape.role == Role.UNNAMED else None
            if not _fill(canvas, np.split(points, shape.ends[:-1]), widest):
                continue
        width = max(1, min(round(shape.width * zoom), max(size)))
        flat = points.ravel().tolist()
        for start, stop in pairwise([0, *shape.ends]):
            if whole or near[start:stop].all():
                pen.line(flat[2 * start : 2 * stop], fill=1, width=width, joint="curve")
    return np.asarray(canvas)


def _fill(canvas: Image.Image, loops: list[Floats], widest: float | None) -> bool:
    """Fill what lies inside an odd number of loops, which leaves a hatch's islands empty.

    Returns false, and draws nothing, if some part of it is more than `widest` cells wide.
    """
    points = np.concatenate(loops)
    low, high = (
        points.min(axis=0).clip(0, canvas.size),
        (points.max(axis=0) + 1).clip(0, canvas.size),
    )
    inside = np.zeros((high - low).astype(int)[::-1], dtype=bool)
    if not inside.size:
        return False
    for loop in loops:
        patch = Image.new("1", inside.shape[::-1])
        ImageDraw.Draw(patch).polygon((loop - low).ravel().tolist(), fill=1)
        inside ^= np.asarray(patch)
    if widest and shrunk(np.pad(inside, 1), widest / 2).any():
        return False
    canvas.paste(1, (int(low[0]), int(low[1])), Image.fromarray(inside))
    return True


def _filled(lines: Bools, cell: float) -> Bools:
    """Walls, with the space between their two lines."""
    hollow = ~touching(~lines, shrunk(~lines, _THICKEST / cell / 2))
    return hollow | (bridged(lines, _CAVITY / cell))
