"""The floor cell from which a sensor at a given point looks, even if the point is on a wall."""

import math

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.cones import Cone
from bisub.placement.geometry.masks import dilate
from bisub.placement.geometry.visibility import Sight
from bisub.placement.spec.checks import Point

_SNAP = 0.5  # Metres. A point on a wall means the floor this near to it.
_THICKEST_WALL = 1.5  # Metres. Within a wall, its sides may be this far off.
_GLANCE = 8  # Cells. The sides of a wall are compared by what a sensor sees this near, at least.
_AHEAD = 0.5  # The cosine of the most that a side may lie off the heading and be plainly faced.
_ROOMY, _AS_GOOD = 0.25, 0.85
"""The least share of the best side's view that a side needs: if it is plainly faced, and if not."""
_HAIR = 1e-6


def cell_at(
    plan: FloorPlan, point: Point, what: object, heading: float | None = None
) -> tuple[int, int]:
    """The row and column of the floor cell that holds a point.

    A point in a wall, or on its face, goes to the side that `heading` faces. Without a heading, or
    with one along the wall, it goes to the nearest side that is more than a speck of floor.
    """
    centre = np.clip(np.array(plan.to_grid(*point), dtype=float), -1e9, 1e9)
    reach = max(_SNAP / plan.cell, 0.75)
    depth, glance = max(_THICKEST_WALL / plan.cell, 1.0), max(reach, _GLANCE)
    corner = np.maximum(np.floor(centre - depth - glance), 0).astype(np.int64)
    end = np.maximum(np.ceil(centre + depth + glance) + 1, 0).astype(np.int64)
    window = np.s_[corner[0] : end[0], corner[1] : end[1]]
    floor, centre = plan.floor[window], centre - corner
    rows, cols = np.indices(floor.shape)
    distance = np.hypot(rows - centre[0], cols - centre[1])
    touching = np.maximum(abs(rows - centre[0]), abs(cols - centre[1])) <= 0.5 + _HAIR
    if touching.any() and floor[touching].all():
        row, col = corner + np.unravel_index(distance.argmin(), floor.shape)
        return int(row), int(col)
    # Each side of the wall has a cell that is nearer than the floor around it.
    nearness = np.where(floor, -distance, -np.inf)
    sides = np.argwhere((nearness >= -depth) & (nearness == dilate(nearness, 1)))
    apart = distance[tuple(sides.T)]
    cone, ahead = Cone(glance), np.ones(len(sides))
    if heading is not None:
        cone = Cone(glance, fov=90, heading=heading - plan.yaw)
        forward = -math.sin(math.radians(cone.heading)), math.cos(math.radians(cone.heading))
        ahead = _normals(floor, sides) @ forward
    walled = np.array([_in_wall(plan.wall[window], centre, side) for side in sides], dtype=bool)
    possible = (apart <= reach) | (walled & ((ahead > 0) | (apart == apart.min(initial=np.inf))))
    if not possible.any():
        raise InputError(f"{what} is not on the floor; `bisub inspect` shows the coordinates")
    sides, apart, ahead = sides[possible], apart[possible], ahead[possible]
    seen = Sight(~floor).cells_seen(sides[:, 0].copy(), sides[:, 1].copy(), cone)
    good = seen >= np.where(ahead >= _AHEAD, _ROOMY, _AS_GOOD) * seen.max()
    nearest = good & (apart <= apart[good].min() + _HAIR)
    row, col = corner + sides[(seen * nearest).argmax()]
    return int(row), int(col)


def _normals(floor: Bools, cells: Ints) -> Floats:
    """For each cell, the unit vector in rows and columns that points away from its walls."""
    steps = np.argwhere(np.ones((3, 3))) - 1
    around = cells[:, None] + steps + 1
    away = np.pad(floor, 1)[around[..., 0], around[..., 1]] @ steps
    return np.asarray(away / np.maximum(np.hypot(*away.T), 1)[:, None])


def _in_wall(wall: Bools, start: Floats, cell: Ints) -> bool:
    """Whether the way from a point to a floor cell is all wall, but for a cell at each end."""
    length = math.dist(start, cell)
    shares = np.arange(1, length - 1, 0.5) / max(length, 1)
    path = np.rint(start + np.outer(shares, cell - start)).astype(np.int64)
    on_grid = (start >= -0.5).all() and (start <= np.subtract(wall.shape, 0.5)).all()
    return bool(on_grid and wall[tuple(path.T)].all())
