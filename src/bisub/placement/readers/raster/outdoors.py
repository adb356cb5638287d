"""Takes out of a drawing's floor the open ground that was read as rooms."""

import re
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import chosen, dilate, opening, touching

_HAIRLINE, _THIN_WALL = 2, 3  # Cells.
_THICKEST_WALL = 0.6  # Metres.
_LEAST_DOUBT = 6.0  # Square metres.
_MOSTLY = 0.6
_OUTDOORS = re.compile(r"^outdoor\b|\b(?:patio|garden|(?:court)?yard|lawn|void)$", re.IGNORECASE)


def fenced_ground(plan: FloorPlan) -> Ints:
    """The rooms that only a hairline parts from the outside, and that no other room opens into.

    Dimension lines, paving and the edge of a site make these, beside a building with real walls.
    """
    rooms, areas = plan.room_map, np.bincount(plan.room_map.ravel())
    outside, edges = np.pad(plan.outside, 1, constant_values=True), dilate(~plan.floor, 1)

    def outer_edge(wall: float) -> Ints:
        """How much of each room's edge has the outside within this many cells of wall."""
        near = dilate(outside, wall + 1)[1:-1, 1:-1] & edges
        return np.bincount(rooms[near], minlength=areas.size)

    outer = outer_edge(max(_THICKEST_WALL / plan.cell, _THIN_WALL))
    fenced = outer_edge(_HAIRLINE) > _MOSTLY * outer
    walled = ~fenced
    fenced[0] = walled[0] = False
    has_real_walls = outer_edge(_THIN_WALL)[walled].sum() < (1 - _MOSTLY) * outer[walled].sum()
    if not has_real_walls or areas[walled].sum() < areas[fenced].sum():
        return np.empty(0, np.int64)
    entered = touching(plan.floor, chosen(rooms, walled))
    return np.flatnonzero(fenced & (np.bincount(rooms[entered], minlength=areas.size) == 0))


def named_outdoors(plan: FloorPlan) -> Ints:
    """The rooms whose every name is that of a place in the open air."""
    named = [room for room in plan.rooms if all(map(_OUTDOORS.search, room.name.split(" / ")))]
    return np.array([room.number for room in named], dtype=np.int64)


def without_rooms(plan: FloorPlan, numbers: Ints, reason: str) -> FloorPlan:
    """The plan with these rooms outside, as are the walls that bound nothing else."""
    ground: Bools = np.isin(plan.room_map, numbers)
    if not ground.any() or (ground == (plan.room_map > 0)).all():
        return plan
    indoors = (plan.room_map > 0) & ~ground
    reach = _THICKEST_WALL / plan.cell
    outside = plan.outside | ground | (dilate(ground, 2 * reach) & ~dilate(indoors, reach))
    spurs = dilate(ground, 4 * reach) & ~opening(~outside, reach)
    outside = ~touching(~outside & ~spurs | indoors, indoors, corners=True)
    shut = touching(plan.door, dilate(outside, 1), corners=True)
    gone = dilate(outside & ~plan.outside, 2) & ~dilate(~outside, 2)
    doubts = [
        doubt
        for doubt in plan.doubts
        if doubt.x is None or doubt.y is None or not gone[plan.to_cell(doubt.x, doubt.y)]
    ]
    doubts += [
        Doubt(f"about {room.area:.0f} m² here was taken for outdoors, since {reason}", *room.centre)
        for room in plan.rooms
        if room.number in numbers and room.area >= _LEAST_DOUBT
    ]
    return replace(
        plan,
        floor=plan.floor & ~outside & ~shut,
        glass=plan.glass & ~outside,
        door=touching(plan.door & ~outside, dilate(indoors, 1), corners=True),
        outside=outside,
        doubts=tuple(doubts),
    )
