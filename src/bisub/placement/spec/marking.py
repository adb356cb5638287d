"""The cells of a plan that a user's line, polygon or point marks."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.masks import rim, touching
from bisub.placement.spec.checks import Point

# All in metres.
_NEAR_DOOR = 0.6  # A point this near to a door means it.
_SHORT_OF_JAMB = 0.3  # A door's line that ends this near to a wall is carried on to it.
_NEAR_WALL, _THICKEST_WALL = 0.2, 1.2
_SEE_INSPECT = "`bisub inspect` shows the coordinates"


def on_grid(corners: Sequence[Point], plan: FloorPlan) -> Floats:
    """Points in metres, as rows and columns."""
    return np.column_stack(plan.to_grid(*np.transpose(corners))).round(9)


def cells_inside(polygon: Sequence[Point], plan: FloorPlan) -> Bools:
    """The cells in a polygon: those with an odd number of edges to the left of their centres."""
    height, width = plan.shape
    corners = on_grid([*polygon, polygon[0]], plan)
    crossed = np.zeros((height, width + 1), dtype=bool)
    for (row_a, col_a), (row_b, col_b) in pairwise(corners):
        row = np.arange(*np.ceil(sorted([row_a, row_b])).clip(0, height).astype(int))
        if len(row):
            col = col_a + (row - row_a) / (row_b - row_a) * (col_b - col_a)
            crossed[row, np.ceil(col).clip(0, width).astype(int)] ^= True
    return np.asarray(np.logical_xor.accumulate(crossed, axis=1)[:, :width])


def cells_along(line: Sequence[Point], thickness: float, plan: FloorPlan) -> Bools:
    """The cells within half the thickness of a line, and never so few that sight slips through."""
    radius = max(thickness / plan.cell / 2, 0.5) + 1e-9
    cells = np.zeros(plan.shape, dtype=bool)
    for a, b in pairwise(on_grid(line, plan)):
        top, left = np.floor(np.minimum(a, b) - radius).clip(0, plan.shape).astype(int)
        bottom, right = np.ceil(np.maximum(a, b) + radius + 1).clip(0, plan.shape).astype(int)
        down, across = np.arange(top, bottom)[:, None] - a[0], np.arange(left, right) - a[1]
        fall, run = b - a
        share = ((down * fall + across * run) / (fall**2 + run**2 or 1)).clip(0, 1)
        cells[top:bottom, left:right] |= (
            np.hypot(down - share * fall, across - share * run) <= radius
        )
    return cells


def doorway_along(line: Sequence[Point], thickness: float, plan: FloorPlan) -> Bools:
    """The doorway for which a line stands: through a wall, or across a gap in one."""
    solid = plan.wall | plan.glass
    doorway = np.zeros_like(solid)
    for ends in pairwise(line):
        a, b = np.array(ends)
        length = float(np.hypot(*(b - a)))
        along = (b - a) / (length or 1)
        across = along[::-1] * [1, -1]
        points = np.linspace(a, b, int(min(2 * length / plan.cell, 10_000)) + 2)
        # A line that runs just beside a wall means the wall.
        shifts = np.outer([0, 0.25, -0.25, 0.5, -0.5, 1, -1], _NEAR_WALL * across)
        shares = _holds(solid, points + shifts[:, None], plan).mean(axis=1)
        shift = shifts[0 if shares[0] >= 0.5 else (shares > 0.9).argmax()]
        a, b, points = a + shift, b + shift, points + shift
        if (in_wall := _holds(solid, points, plan)).mean() < 0.5:
            a, b = _to_jamb(solid, a, -along, plan), _to_jamb(solid, b, along, plan)
            doorway |= cells_along([tuple(a), tuple(b)], thickness, plan) & ~solid
            continue
        # The median ignores the walls that meet this one.
        steps = np.arange(0, _THICKEST_WALL + plan.cell, plan.cell / 2)[:, None, None]
        left, right = (
            np.median(_run(_holds(solid, points[in_wall] + steps * way, plan))) * plan.cell / 2
            for way in (across, -across)
        )
        left, right = (left + plan.cell / 2) * across, (right + plan.cell / 2) * -across
        corners = [tuple(corner) for corner in (a + left, b + left, b + right, a + right)]
        through = cells_inside(corners, plan) & solid
        doorway |= through if through.any() else cells_along(ends, thickness, plan)
    return doorway


def _holds(mask: Bools, points: Floats, plan: FloorPlan) -> Bools:
    """Whether a mask holds each point, whose x and y are on the last axis."""
    row, col = plan.to_cell(*np.moveaxis(points.clip(-1e15, 1e15), -1, 0))
    on_plan = (row >= 0) & (row < plan.shape[0]) & (col >= 0) & (col < plan.shape[1])
    return np.asarray(on_plan & mask[row * on_plan, col * on_plan])


def _run(held: Bools) -> Floats:
    return np.asarray(np.logical_and.accumulate(held).sum(axis=0))


def _to_jamb(solid: Bools, end: Floats, onward: Floats, plan: FloorPlan) -> Floats:
    points = end + np.arange(0, _SHORT_OF_JAMB, plan.cell / 2)[:, None] * onward
    return np.asarray(points[_holds(solid, points, plan).argmax()])


def room_number(point: Point, plan: FloorPlan, what: str) -> int:
    """The number of the room that holds a point. It is an `InputError` if none does."""
    if not (number := plan.room_at(*point)):
        raise InputError(f"{what} is not in a room; {_SEE_INSPECT}")
    return number


def _room_at(point: Point, plan: FloorPlan, what: str) -> Bools:
    return np.asarray(plan.room_map == room_number(point, plan, what))


def _door_at(point: Point, plan: FloorPlan, what: str) -> Bools:
    """The cell of the nearest door."""
    near = np.argwhere(plan.door & cells_along([point, point], 2 * _NEAR_DOOR + plan.cell, plan))
    if not len(near):
        raise InputError(f"{what} is not at a door: to add one, give its line; {_SEE_INSPECT}")
    cells = np.zeros(plan.shape, dtype=bool)
    cells[tuple(near[np.hypot(*(near - on_grid([point], plan)).T).argmin()])] = True
    return cells


def _enclosed_at(point: Point, plan: FloorPlan, what: str) -> Bools:
    """The part of the outside that holds a point, and that walls enclose."""
    spot = cells_along([point, point], 1.5 * plan.cell, plan)
    cells = touching(plan.outside, spot)
    if rim(cells).any():
        raise InputError(f"{what} is not enclosed: give its polygon, or close its walls")
    return cells if cells.any() else spot & ~plan.outside


POINTED_AT = {"door": _door_at, "outside": _room_at, "floor": _enclosed_at}
"""What finds the cells that a point means, for each kind of correction."""
