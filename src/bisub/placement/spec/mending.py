"""What each kind of correction does to the cells that it marks."""

from dataclasses import replace

import numpy as np

from bisub.core.arrays import Bools
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import dilate, erode, opening, touching
from bisub.placement.rooms import RoomLabel
from bisub.placement.spec.marking import cells_along, room_number

# All in metres.
_SLACK = 0.3  # A line that falls this far short of a wall still closes it.
_BLOCK = 1.0  # What is solid and broader than this is no wall.
_ANSWERED = 1.0

_MEASURED = ("scan", "ROS map")  # Their floor was seen, and not worked out from their walls.


def _with_wall(plan: FloorPlan, cells: Bools) -> FloorPlan:
    return _closed(plan, cells, glass=plan.glass & ~cells, door=plan.door & ~cells)


def _with_glass(plan: FloorPlan, cells: Bools) -> FloorPlan:
    return _closed(plan, cells, glass=plan.glass | cells, door=plan.door)


def _erased(plan: FloorPlan, cells: Bools) -> FloorPlan:
    floor = plan.floor | (cells & ~plan.outside)
    return _spaces_spread(
        replace(plan, floor=floor, door=plan.door & ~cells), floor & ~(plan.floor & ~plan.door)
    )


def _with_floor(plan: FloorPlan, cells: Bools) -> FloorPlan:
    """Walls stay, so that a rough polygon round a lost wing does not wipe them out."""
    blocks = opening(plan.wall, max(_BLOCK / plan.cell, 2))
    return replace(plan, floor=plan.floor | (cells & (plan.outside | blocks)))


def _with_outside(plan: FloorPlan, cells: Bools) -> FloorPlan:
    floor, glass = plan.floor & ~cells, plan.glass & ~cells
    return replace(plan, floor=floor, glass=glass, outside=plan.outside | cells)


PAINTS = {
    "wall": _with_wall,
    "glass": _with_glass,
    "erase": _erased,
    "floor": _with_floor,
    "outside": _with_outside,
}
"""What changes a plan's cells, for each kind of correction that needs nothing else."""


def with_door(
    plan: FloorPlan, cells: Bools, *, is_open: bool | None, usually: bool = False
) -> FloorPlan:
    """The plan with a doorway. Without `is_open`, an inner one is open if doors `usually` are."""
    plan = _closed(plan, cells, glass=plan.glass & ~cells, door=plan.door | cells)
    if is_open is None:
        is_open = usually and not (dilate(cells, 1) & plan.outside).any()
    return replace(plan, floor=plan.floor | cells) if is_open else plan


def with_name(plan: FloorPlan, label: RoomLabel, what: str) -> FloorPlan:
    """The plan in which the room at a label has that name and no other."""
    number = room_number((label.x, label.y), plan, what)
    others = (other for other in plan.labels if plan.room_at(other.x, other.y) != number)
    return replace(plan, labels=(label, *others))


def without_doubts_near(plan: FloorPlan, changed: Bools) -> FloorPlan:
    """The plan without the doubts at what was changed. No correction mends a wrong scale."""

    def answered(doubt: Doubt) -> bool:
        if doubt.x is None or doubt.y is None or "scale" in doubt.message:
            return False
        return bool((changed & cells_along([(doubt.x, doubt.y)] * 2, 2 * _ANSWERED, plan)).any())

    doubts = tuple(doubt for doubt in plan.doubts if not answered(doubt))
    return plan if doubts == plan.doubts else replace(plan, doubts=doubts)


def _closed(plan: FloorPlan, cells: Bools, *, glass: Bools, door: Bools) -> FloorPlan:
    """The plan with a barrier in `cells`, and floor wherever that shuts in the open air."""
    floor, outside = plan.floor & ~cells, plan.outside & ~cells
    if plan.kind not in _MEASURED and (dilate(cells, _SLACK / plan.cell) & plan.outside).any():
        floor |= _shut_in(plan.outside, outside, int(_SLACK / 2 / plan.cell))
    return replace(plan, floor=floor, glass=glass, door=door, outside=outside)


def _shut_in(before: Bools, after: Bools, reach: int) -> Bools:
    """The outside that a square of this reach could get to from beyond the grid, and now cannot."""
    margin = 2 * reach + 1
    before, after = (np.pad(mask, margin, constant_values=True) for mask in (before, after))
    corner = np.zeros_like(before)
    corner[0, 0] = True
    roomy = erode(after, reach)
    was, still = touching(erode(before, reach), corner), touching(roomy, corner)
    inside = touching(after & ~dilate(still, reach), was & roomy & ~still)
    return inside[margin:-margin, margin:-margin]


def _spaces_spread(plan: FloorPlan, cells: Bools) -> FloorPlan:
    """Give new floor to the nearest of the rooms that the file states."""
    if plan.spaces is None or not plan.spaces.any():
        return plan
    from scipy import ndimage

    nearest = ndimage.distance_transform_edt(
        plan.spaces == 0, return_distances=False, return_indices=True
    )
    return replace(plan, spaces=np.where(cells, plan.spaces[tuple(nearest)], plan.spaces))
