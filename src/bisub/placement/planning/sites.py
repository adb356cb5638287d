"""The cells at which each kind of mounting may put a sensor.

Cells are numbered along the rows. Of those of one room in one square of `step` cells a side, the
most central is kept, so a room that the squares' centres miss still has sites. No site is in a
doorway, on a jamb or on a window.
"""

from functools import cached_property

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.placement.geometry.cones import Cone
from bisub.placement.geometry.masks import chosen, dilate, erode, larger_than, parts
from bisub.placement.spec.checks import Point
from bisub.placement.spec.floor import Floor
from bisub.placement.spec.sensor import Sensor
from bisub.placement.spec.snapping import cell_at

_CLEARANCE = 0.3  # Metres. In a file, a ceiling sensor keeps this far from the walls.
_JAMB = 0.15  # Metres. In a file, no sensor is this near to a doorway.
_PASSAGE = 1.5  # Metres. A narrow part of a room that is this long has sites of its own.
_WALL_REACH = 0.1  # Metres. In a file, a wall may be this far behind the edge of the floor.
_LEAST_WALL = 0.03  # Square metres. In a file, less is noise or the leg of a table.
_CORNER_OPENNESS = 0.42  # A right angle leaves a quarter open, and a straight wall half.
_COMPASS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])


class Sites:
    """The sites of one floor for each kind of mounting, about `step` cells apart."""

    def __init__(self, floor: Floor, step: int) -> None:
        self._floor, self._step = floor, step
        self._wall_reach = self._in_cells(_WALL_REACH)

    def of(self, sensor: Sensor) -> Ints:
        if sensor.mount == "points":
            return self._listed(sensor)
        if sensor.mount == "anywhere":
            return self._anywhere
        walls, corners = self._by_walls
        return walls if sensor.mount == "wall" else corners

    def barred(self, sensor: Sensor) -> list[Point]:
        """Those of a sensor's listed points that are in a doorway, on a jamb or on a window."""
        plan, barred = self._floor.plan, []
        for point, cell in self._snapped(sensor).items():
            given = tuple(np.clip(plan.to_cell(*point), 0, np.subtract(plan.shape, 1)))
            if self._jambs[cell] or plan.door[given] or plan.glass[given]:
                barred.append(point)
        return barred

    def _snapped(self, sensor: Sensor) -> dict[Point, tuple[int, int]]:
        floor = self._floor
        return {
            (x, y): cell_at(
                floor.plan, (x, y), f"the point ({x:g}, {y:g}) of sensor {sensor.name!r}"
            )
            for x, y in (sensor.points_on(floor.name) if sensor.mount == "points" else ())
        }

    def _listed(self, sensor: Sensor) -> Ints:
        floor, barred = self._floor, self.barred(sensor)
        allowed = [
            row * floor.plan.shape[1] + col
            for point, (row, col) in self._snapped(sensor).items()
            if floor.mountable[row, col] and point not in barred
        ]
        return np.unique(np.array(allowed, np.int64))

    def _in_cells(self, metres: float) -> int:
        return int(metres / self._floor.plan.cell + 1e-9) if self._floor.from_file else 0

    @cached_property
    def _jambs(self) -> Bools:
        """The doorways, and the cells just beside them."""
        return dilate(self._floor.plan.door, self._in_cells(_JAMB))

    @cached_property
    def _standing(self) -> Bools:
        """Where a sensor may stand, and all of each room that is too small for such a place."""
        plan = self._floor.plan
        standing = plan.standing & ~plan.door
        return standing | self._rooms_without(standing) if self._floor.from_file else standing

    def _rooms_without(self, cells: Bools) -> Bools:
        """The cells of the rooms that hold none of `cells`."""
        rooms = self._floor.plan.room_map
        lacking = np.bincount(rooms[cells], minlength=rooms.max() + 1) == 0
        return chosen(rooms, lacking) if lacking[1:].any() else np.zeros_like(cells)

    @cached_property
    def _anywhere(self) -> Ints:
        plan, allowed = self._floor.plan, self._standing
        if clearance := self._in_cells(_CLEARANCE + plan.cell / 2 - 1e-6):  # From a cell's centre.
            roomy = erode(np.pad(plan.floor & ~plan.door, 1), clearance)[1:-1, 1:-1] & allowed
            allowed = roomy | self._narrow_middles(roomy, clearance)
        allowed = allowed & self._floor.mountable
        if self._step == 1:
            return np.flatnonzero(allowed)
        stride = max(self._step // 4, 1)
        rows, cols = (
            (np.arange(size) % self._step - self._step // 2) % stride == 0 for size in allowed.shape
        )
        # A lattice is quicker to thin than every cell. The border holds what it would miss.
        return self._thinned(*np.nonzero(allowed & np.outer(rows, cols) | _border(allowed)))

    def _narrow_middles(self, roomy: Bools, clearance: int) -> Bools:
        """The cells furthest from the walls, in rooms and passages too narrow for the clearance."""
        from scipy import ndimage

        cell, cramped = self._floor.plan.cell, self._rooms_without(roomy)
        passages = ~dilate(roomy, clearance) & ~cramped & ~self._jambs
        middles = np.zeros_like(roomy)
        for numbers, least_length, least_depth in [
            (self._floor.plan.room_map * cramped, 0.0, 0.0),
            (parts(passages & self._standing)[0], _PASSAGE, _JAMB),
        ]:
            for number, box in enumerate(ndimage.find_objects(numbers), 1):
                if box and max(numbers[box].shape) * cell >= least_length:
                    cells = np.pad(numbers[box] == number, 1)
                    depth = ndimage.distance_transform_cdt(cells)[1:-1, 1:-1]
                    middles[box] |= depth >= max(0.8 * depth.max(), least_depth / cell)
        return middles

    @cached_property
    def _by_walls(self) -> tuple[Ints, Ints]:
        """The sites along walls, which include corners, and those in corners."""
        plan = self._floor.plan
        framed = self._jambs | dilate(plan.door | (plan.glass & self._floor.from_file), 1)
        rows, cols = np.nonzero(_border(self._standing) & self._floor.mountable & ~framed)
        hits = self._walls_around(rows, cols)
        blocked = hits.any(axis=1)
        # A straight wall blocks less than half the compass, at whatever angle it runs.
        cornered = np.all([np.roll(blocked, turn, axis=0) for turn in range(5)], axis=0).any(axis=0)
        if self._wall_reach:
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
        plan, reach = self._floor.plan, 1 + self._wall_reach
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
        radius = 5.0 * self._wall_reach
        return self._floor.sight.cells_seen(rows, cols, Cone(radius)) / (np.pi * radius**2)

    def _thinned(self, rows: Ints, cols: Ints, face: Ints | int = 0, rank: Ints | int = 0) -> Ints:
        """For each square, room and face, the cell of least rank and then the most central."""
        step, width = self._step, self._floor.plan.shape[1]
        rooms = self._floor.plan.room_map
        square = (rows // step * width + cols // step) * 4 + face
        square = square * (int(rooms.max()) + 1) + rooms[rows, cols]
        off_centre = (rows % step - step // 2) ** 2 + (cols % step - step // 2) ** 2
        order = np.lexsort((off_centre + rank * step**2, square))
        firsts = order[np.flatnonzero(np.diff(square[order], prepend=-1))]
        return np.sort(rows[firsts] * width + cols[firsts])


def _border(mask: Bools) -> Bools:
    """The cells of a mask that lack one of their four neighbours."""
    ring = np.pad(mask, 1)
    return np.asarray(mask & ~(ring[:-2, 1:-1] & ring[2:, 1:-1] & ring[1:-1, :-2] & ring[1:-1, 2:]))
