"""Lays a floor that a file states as polygons on a grid, and draws its underlay."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from bisub.core.arrays import Bools
from bisub.core.errors import InputError
from bisub.core.listing import some_of
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import dilate, erode, opening, parts, touching
from bisub.placement.readers.limits import LONGEST_PLAN, LONGEST_UNDERLAY
from bisub.placement.readers.vector.polygon_grid import Geometry, PolygonGrid, polygons_of
from bisub.placement.rooms import RoomLabel

_MARGIN = 1.0  # Metres round the building.
_CELLS = (0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75, 1.0)  # Metres.
_MOST_CELLS = 6_000_000
_FINE_AREA = 600  # Square metres, up to which the finest cell is used.
_SLIVER = 0.2  # Metres. Narrower floor is a crack between two polygons.
_THRESHOLD = 0.8  # Metres. Narrower floor that no room claims belongs to the room beside it.
_MOST_NAMES = 40


class StatedRoom(NamedTuple):
    """A room as a file gives it. The name may be empty."""

    name: str
    shape: Geometry


@dataclass
class FloorPolygons:
    """The parts of one floor, as Shapely geometries in metres.

    Attributes:
        rooms: The rooms, which are floor. Where they overlap, the smaller wins.
        floor: Any other floor.
        walls: What blocks sight, as polygons or as lines.
        glass: Windows and glass walls, which replace any wall that they lie on.
        voids: What is not floor but can be seen across, such as an atrium.
        doors: Where the walls and the glass are doorways.
        passages: Where they are cut away.
        details: What is only drawn in the underlay, such as furniture.
        doubts: What the reader left out or is unsure of.
    """

    rooms: list[StatedRoom] = field(default_factory=list)
    floor: list[Geometry] = field(default_factory=list)
    walls: list[Geometry] = field(default_factory=list)
    glass: list[Geometry] = field(default_factory=list)
    voids: list[Geometry] = field(default_factory=list)
    doors: list[Geometry] = field(default_factory=list)
    passages: list[Geometry] = field(default_factory=list)
    details: list[Geometry] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def grid(self, path: Path, crop: Sequence[float] | None) -> PolygonGrid:
        """The grid that holds the floor, or the part of it within `crop`."""
        shapes = [*(room.shape for room in self.rooms), *self.floor, *self.walls, *self.glass]
        if shapely.is_empty(shapes).all():
            raise InputError(f"{path} has no rooms, walls or floor on this storey")
        low, high = shapely.total_bounds(shapes).reshape(2, 2) + np.c_[[-_MARGIN, _MARGIN]]
        if crop:
            corners = np.sort(np.reshape(crop, (2, 2)), axis=0)
            span = "x {:.1f} to {:.1f} and y {:.1f} to {:.1f}".format(*np.c_[low, high].ravel())
            low, high = np.maximum(low, corners[0]), np.minimum(high, corners[1])
            if (low >= high).any():
                raise InputError(f"`crop` misses {path}, which spans {span}")
        size = high - low
        if size.max() > LONGEST_PLAN:
            raise InputError(
                f"{path} spans {size[0]:,.0f} × {size[1]:,.0f} m from x {low[0]:.0f}, y "
                f"{low[1]:.0f}, past the limit of {LONGEST_PLAN:,.0f} m: give `crop`"
            )
        cells = _CELLS if size.prod() < _FINE_AREA else _CELLS[1:]
        cell = next(cell for cell in cells if size.prod() / cell**2 <= _MOST_CELLS)
        origin = np.floor(low / cell + 1e-6) * cell
        columns, rows = np.maximum(np.ceil((high - origin) / cell - 1e-6), 1).astype(int).tolist()
        return PolygonGrid((float(origin[0]), float(origin[1])), cell, (rows, columns))

    def plan(self, path: Path, kind: str, grid: PolygonGrid, unit: float = 1.0) -> FloorPlan:
        """The floor on a grid, on which no wall has a gap, however thin it is."""
        rooms = [StatedRoom(name, p) for name, shape in self.rooms for p in polygons_of(shape)]
        rooms.sort(key=lambda room: -room.shape.area)
        spaces: NDArray[Any] = np.zeros(grid.shape, dtype=np.int32)
        for number, room in enumerate(rooms, 1):
            window, inside = grid.inside(room.shape)
            spaces[window][inside] = number
        wall, glass = grid.barrier(self.walls), grid.barrier(self.glass)
        barrier, void = wall | glass, grid.fill(self.voids)
        door = grid.barrier(self.doors) & barrier
        passage = grid.fill(self.passages) & barrier & ~door
        building = (spaces > 0) | grid.fill(self.floor) | barrier | void
        inner = door & ~touching(door, door & dilate(~building, 1), corners=True)
        clear = building & (~barrier | passage) & (~void | passage)
        floor = opening(clear | inner, max(_SLIVER / grid.cell, 2)) & clear
        if not floor.any():
            raise InputError(f"no floor was found in {path}: check `storey` and any `crop`")
        _claim_thresholds(spaces, floor, _THRESHOLD / grid.cell)
        labels, lost = _labels(rooms, spaces, floor, grid)
        doubts = self.doubts + listed("rooms with no floor, or too small, are left out", lost)
        return FloorPlan(
            floor | inner,
            grid.cell,
            glass=(glass | (void & ~wall)) & ~door,
            door=door,
            outside=~building,
            origin=grid.origin,
            source=path,
            kind=kind,
            unit=unit,
            doubts=tuple(d for d in doubts if d.x is None or grid.holds(shapely.Point(d.x, d.y))),
            labels=tuple(labels),
            spaces=spaces,
            underlay=self._underlay(grid),
        )

    def _underlay(self, coarse: PolygonGrid) -> NDArray[np.uint8]:
        zoom = LONGEST_UNDERLAY / max(coarse.shape)
        zoom = min(2, math.floor(zoom)) if zoom >= 1 else zoom
        rows, columns = (max(1, round(side * zoom)) for side in coarse.shape)
        grid = PolygonGrid(coarse.origin, coarse.cell / zoom, (rows, columns))
        picture = np.full(grid.shape, 255, dtype=np.uint8)
        picture[grid.fill(self.voids)] = 235
        picture[grid.trace([*(room.shape for room in self.rooms), *self.voids])] = 170
        picture[grid.trace(self.details)] = 90
        wall = grid.barrier(self.walls) & ~grid.fill(self.passages)
        picture[wall] = 0
        picture[grid.barrier(self.glass) | (wall & grid.fill(self.doors))] = 200
        return picture


def listed(what: str, things: Iterable[tuple[str, Geometry | None]]) -> list[Doubt]:
    """One doubt that names some things, at the place of the first, or none if there are none."""
    things = list(things)
    counts = Counter(name for name, _ in things)
    names = [name if count == 1 else f"{name} ({count} times)" for name, count in counts.items()]
    message = f"{what}: {some_of(names, _MOST_NAMES)}"
    places = (shape for _, shape in things if shape is not None and not shape.is_empty)
    return [doubt_at(message, next(places, None))] if things else []


def doubt_at(message: str, shape: Geometry | None) -> Doubt:
    """A doubt whose place is a point of the shape."""
    if shape is None:
        return Doubt(message)
    point = shape.representative_point()
    return Doubt(message, round(point.x, 2), round(point.y, 2))


def _claim_thresholds(spaces: NDArray[Any], floor: Bools, width: float) -> None:
    """Give the strips of floor between rooms, as in an archway, to the rooms beside them."""
    spaces[~floor] = 0
    spare = floor & (spaces == 0)
    rows, columns = np.nonzero(spare & ~touching(spare, erode(spare, width / 2)))
    for _ in range(math.ceil(width)):
        for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            beside = spaces[
                (rows + down).clip(0, len(floor) - 1), (columns + right).clip(0, floor.shape[1] - 1)
            ]
            spaces[rows, columns] = beside
            rows, columns = rows[beside == 0], columns[beside == 0]


def _labels(
    rooms: list[StatedRoom], spaces: NDArray[Any], floor: Bools, grid: PolygonGrid
) -> tuple[list[RoomLabel], list[StatedRoom]]:
    """A label in each part of each named room, and the rooms of which nothing is left."""
    labels, lost = [], []
    for number, (name, shape) in enumerate(rooms, 1):
        window = grid.window(shape)
        pieces, sizes = parts((spaces[window] == number) & floor[window])
        large = np.flatnonzero(sizes * grid.cell**2 >= 0.5)
        if not large.size and grid.holds(shape):
            lost.append(StatedRoom(name or "one with no name", shape))
        for piece in large if name else ():
            cells = np.argwhere(pieces == piece)
            row, column = cells[((cells - cells.mean(axis=0)) ** 2).sum(axis=1).argmin()]
            labels.append(
                RoomLabel(name, *grid.centre(row + window[0].start, column + window[1].start))
            )
    return labels, lost
