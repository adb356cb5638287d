"""The cells at which each kind of mounting may put a sensor.

Cells are numbered along the rows. Of those in one square of `step` cells a side, the most central
is kept, so a room that the squares' centres miss still has sites.
"""

from functools import cached_property

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.placement.geometry.cones import Cone
from bisub.placement.geometry.masks import erode, larger_than
from bisub.placement.spec.floor import Floor
from bisub.placement.spec.sensor import Sensor
from bisub.placement.spec.snapping import cell_at

_STAND_OFF = 0.1  # Metres. In a file, a ceiling sensor keeps this far from the walls.
_LEAST_WALL = 0.03  # Square metres. In a file, less is noise or the leg of a table.
_CORNER_OPENNESS = 0.42  # A right angle leaves a quarter open, and a straight wall half.
_COMPASS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])


class Sites:
    """The sites of one floor for each kind of mounting, about `step` cells apart."""

    def __init__(self, floor: Floor, step: int) -> None:
        plan = floor.plan
        self._floor, self._step = floor, step
        self._stand_off = int(_STAND_OFF / plan.cell + 1e-9) if floor.from_file else 0

    def of(self, sensor: Sensor) -> Ints:
        if sensor.mount == "points":
            return self._listed(sensor)
        if sensor.mount == "anywhere":
            return self._anywhere
        walls, corners = self._by_walls
        return walls if sensor.mount == "wall" else corners

    def _listed(self, sensor: Sensor) -> Ints:
        floor = self._floor
        cells = [
            cell_at(floor.plan, (x, y), f"the point ({x:g}, {y:g}) of sensor {sensor.name!r}")
            for x, y in sensor.points_on(floor.name)
        ]
        allowed = [
            row * floor.plan.shape[1] + col for row, col in cells if floor.mountable[row, col]
        ]
        return np.unique(np.array(allowed, np.int64))

    @cached_property
    def _anywhere(self) -> Ints:
        standing = self._floor.plan.standing
        inner = erode(standing, self._stand_off)
        allowed = (inner if inner.any() else standing) & self._floor.mountable
        if self._step == 1:
            return np.flatnonzero(allowed)
        stride = max(self._step // 4, 1)
        tried = [
            np.flatnonzero((np.arange(size) % self._step - self._step // 2) % stride == 0)
            for size in allowed.shape
        ]
        rows, cols = np.nonzero(allowed[np.ix_(*tried)])
        return self._thinned(tried[0][rows], tried[1][cols])

    @cached_property
    def _by_walls(self) -> tuple[Ints, Ints]:
        """The sites along walls, which include corners, and those in corners."""
        rows, cols = np.nonzero(_border(self._floor.plan.standing) & self._floor.mountable)
        hits = self._walls_around(rows, cols)
        blocked = hits.any(axis=1)
        # A straight wall blocks less than half the compass, at whatever angle it runs.
        cornered = np.all([np.roll(blocked, turn, axis=0) for turn in range(5)], axis=0).any(axis=0)
        if self._stand_off:
            cornered[cornered] = self._openness(rows[cornered], cols[cornered]) < _CORNER_OPENNESS
        # The two faces of a thin wall can share a square, and each needs its own site.
        pull = _COMPASS.T @ blocked
        face = np.rint(np.arctan2(*pull) / (np.pi / 2)).astype(np.int64) % 4
        depth = -hits.sum(axis=(0, 1)) * cornered
        walled = blocked.any(axis=0)
        return (
            self._thinned(rows[walled], cols[walled], face[walled], depth[walled]),
            self._thinned(rows[cornered], cols[cornered], face[cornered], depth[cornered]),
        )

    def _walls_around(self, rows: Ints, cols: Ints) -> Bools:
        """`[direction, distance, cell]` is whether a wall is there, and not behind glass."""
        plan, reach = self._floor.plan, 1 + self._stand_off
        # Only a scan's outside may be its wall. Elsewhere it is unexplored, or beyond an entrance.
        solid = plan.opaque if plan.kind == "scan" else plan.wall
        if self._floor.from_file:
            solid = larger_than(solid, _LEAST_WALL / plan.cell**2, corners=True)
        down, right = reach + _COMPASS.T[:, :, None, None] * np.arange(1, reach + 1)[:, None]
        around = rows + down, cols + right
        glazed = np.logical_or.accumulate(np.pad(plan.glass, reach)[around], axis=1)
        hits = np.pad(solid, reach, constant_values=True)[around] & ~glazed
        # A cell that touches glass must touch a wall too.
        return np.asarray(hits & (hits[:, 0].any(axis=0) | ~glazed[:, 0].any(axis=0)))

    def _openness(self, rows: Ints, cols: Ints) -> Floats:
        """The share of a small circle that each cell sees, which tells a corner from a dent."""
        radius = 5.0 * self._stand_off
        return self._floor.sight.cells_seen(rows, cols, Cone(radius)) / (np.pi * radius**2)

    def _thinned(self, rows: Ints, cols: Ints, face: Ints | int = 0, rank: Ints | int = 0) -> Ints:
        """One cell for each square and face: the one of least rank, and then the most central."""
        step, width = self._step, self._floor.plan.shape[1]
        square = (rows // step * width + cols // step) * 4 + face
        off_centre = (rows % step - step // 2) ** 2 + (cols % step - step // 2) ** 2
        order = np.lexsort((off_centre + rank * step**2, square))
        firsts = order[np.flatnonzero(np.diff(square[order], prepend=-1))]
        return np.sort(rows[firsts] * width + cols[firsts])


def _border(mask: Bools) -> Bools:
    """The cells of a mask that lack one of their four neighbours."""
    ring = np.pad(mask, 1)
    return np.asarray(mask & ~(ring[:-2, 1:-1] & ring[2:, 1:-1] & ring[1:-1, :-2] & ring[1:-1, 2:]))
