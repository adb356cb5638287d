"""Turns a CAD drawing's polylines into a grid of floor, wall and glass."""

import math
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.memory import require_memory
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import closing, dilate, erode, touching
from bisub.placement.readers.layers import Role
from bisub.placement.readers.outline import footprint
from bisub.placement.readers.section import sectioned
from bisub.placement.readers.shapes import Clip, Form, Shape, extent, rescaled

_MARGIN = 1.0  # Metres round the walls.
_CAVITY = 0.4  # Metres between a wall's two lines, where its ends are open.
_THICKEST = 0.9  # The same, where the lines close round it.
_BYTES_PER_CELL = 30


class Linework:
    def __init__(self, shapes: list[Shape], walls: Role) -> None:
        """`walls` is the role of the shapes among which the walls are."""
        self._shapes = shapes
        self._walls = walls
        self._low, high = extent(s for s in shapes if s.role in (walls, Role.WINDOW))
        self.size: Floats = high - self._low

    def plan(self, path: Path, unit: float) -> FloorPlan | None:
        """The plan, or `None` if no walls enclose a floor."""
        size = self.size * unit + 2 * _MARGIN
        cell = 0.025 if size.prod() < 600 else 0.05 * math.ceil(math.sqrt(size.prod() / 20_000))
        origin = np.floor((self._low * unit - _MARGIN) / cell) * cell
        columns, rows = np.ceil(size / cell).astype(int) + 1
        require_memory(columns * rows * _BYTES_PER_CELL, f"reading {path}", "export a part of it")
        flat, doubts = sectioned(self._shapes, self._walls, unit, float(self.size.prod()))

        def drawn(role: Role) -> Bools:
            shapes = [shape for shape in flat if shape.role == role]
            return _painted(shapes, unit, cell, origin, (int(columns), int(rows)))[::-1]

        lines, doors, windows = drawn(self._walls), drawn(Role.DOOR), drawn(Role.WINDOW)
        if self._walls == Role.WALL:
            wall, closers = _filled(lines, cell), doors | windows
        else:
            from bisub.placement.readers.walls import find_walls

            wall, building = find_walls(lines, lines * np.uint8(255), cell)
            closers = doors | windows | (building & dilate(~building, 1))
        building = footprint(wall | closers, cell)
        glass = (closing(windows, _CAVITY / cell) | (doors & dilate(~building, 2))) & ~wall
        space = building & ~wall & ~glass
        floor = touching(space, erode(space, _CAVITY / cell / 2))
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
            doubts=tuple(map(Doubt, doubts)),
        )


def _painted(
    shapes: list[Shape], unit: float, cell: float, origin: Floats, size: tuple[int, int]
) -> Bools:
    def in_cells(points: Floats) -> Floats:
        return np.floor(points * (unit / cell) - origin / cell + 1e-6)

    clipped: dict[tuple[Clip, ...], list[Shape]] = defaultdict(list)
    for shape in shapes:
        points = shape.points
        if shape.form == Form.BAND:  # Every cell that it meets is painted, which adds one across.
            points = rescaled(points, lambda across: np.maximum(across - cell / unit, 0))
        clipped[shape.clips].append(shape._replace(points=in_cells(points)))
    canvas, far = Image.new("1", size), 100 * max(size)
    _draw(canvas, clipped.pop((), []), cell, far)
    for clips, group in clipped.items():
        low, high = _box(np.concatenate([shape.points for shape in group]), size, _MARGIN / cell)
        if (low == high).any():
            continue
        patch = Image.new("1", tuple(high - low))
        _draw(patch, [shape._replace(points=shape.points - low) for shape in group], cell, far)
        if group[0].role == Role.WALL:  # Clipping would open the ends of a hollow wall.
            patch = Image.fromarray(_filled(np.asarray(patch), cell))
        for corners, inverted in clips:
            hidden = Image.new("1", patch.size, not inverted)
            ring = (in_cells(np.array(corners)) - low).ravel().tolist()
            ImageDraw.Draw(hidden).polygon(ring, fill=int(inverted))
            ImageDraw.Draw(hidden).line(ring + ring[:2], fill=0)  # A line on the boundary shows.
            patch.paste(0, mask=hidden)
        canvas.paste(1, tuple(low), patch)
    return np.asarray(canvas)


def _draw(canvas: Image.Image, shapes: list[Shape], cell: float, far: float) -> None:
    """Draw shapes whose points are in cells, but for strays that lie `far` off the canvas."""
    pen = ImageDraw.Draw(canvas)
    for shape in shapes:
        near = np.abs(shape.points) < far
        whole = near.all()
        if shape.form == Form.HATCH and whole:
            # On a layer that is not named for walls, a broad fill is a floor finish.
            widest = _THICKEST / cell if shape.role == Role.UNNAMED else None
            if not _fill(canvas, shape.loops, widest):
                continue
        flat = shape.points.ravel().tolist()
        for start, stop in pairwise([0, *shape.ends]):
            if whole or near[start:stop].all():
                pen.line(flat[2 * start : 2 * stop], fill=1)
                if shape.form in (Form.PATCHES, Form.BAND):
                    pen.polygon(flat[2 * start : 2 * stop], fill=1)


def _box(points: Floats, size: tuple[int, int], margin: float = 0) -> tuple[Ints, Ints]:
    """The corners of the part of a canvas that holds the points."""
    corners = [points.min(axis=0) - margin, points.max(axis=0) + 1 + margin]
    low, high = np.clip(corners, 0, size).astype(np.int64)
    return low, high


def _fill(canvas: Image.Image, loops: list[Floats], widest: float | None) -> bool:
    """Fill what lies inside an odd number of loops, which leaves a hatch's islands empty.

    Returns false, and draws nothing, if some part of it is more than `widest` cells wide.
    """
    low, high = _box(np.concatenate(loops), canvas.size)
    inside = np.zeros((high - low)[::-1], dtype=bool)
    if not inside.size:
        return False
    for loop in loops:
        start, stop = _box(loop - low, tuple(high - low))
        if (stop > start).all():
            patch = Image.new("1", tuple(stop - start))
            ImageDraw.Draw(patch).polygon((loop - low - start).ravel().tolist(), fill=1)
            inside[start[1] : stop[1], start[0] : stop[0]] ^= np.asarray(patch)
    if widest and erode(np.pad(inside, 1), widest / 2).any():
        return False
    canvas.paste(1, (int(low[0]), int(low[1])), Image.fromarray(inside))
    return True


def _filled(lines: Bools, cell: float) -> Bools:
    """Walls, with the space between their two lines."""
    hollow = ~touching(~lines, erode(~lines, _THICKEST / cell / 2))
    return hollow | (closing(lines, _CAVITY / cell))
