"""Names and divides a plan's rooms by a CAD drawing's texts, and by its layers of rooms."""

import math
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy import ndimage

from bisub.core.arrays import Floats, Ints
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.room_labels import PlacedText, room_name, with_room_names
from bisub.placement.readers.vector.layers import Role
from bisub.placement.readers.vector.shapes import Form, Shape
from bisub.placement.rooms import RoomLabel

_ROOM_NUMBER = re.compile(r"[^\W\d_]{0,3}[-. ]?\d{1,4}(?:[-.]\d{1,3})?[^\W\d_]?")
_LEAST_SPACE = 2.0  # Square metres.


def with_rooms(plan: FloorPlan, shapes: list[Shape], unit: float) -> FloorPlan:
    """The plan with the rooms that the shapes state. `unit` is their unit in metres."""
    outlined = [shape for shape in shapes if shape.role == Role.ROOM and shape.form != Form.TEXT]
    rings = [
        loop[:, :2] * unit
        for shape in outlined
        for loop in shape.loops
        if len(loop) > 3 and np.allclose(loop[0], loop[-1], rtol=0, atol=0.01 / unit)
    ]
    if len(rings) > 1:
        plan = replace(plan, spaces=_spaces(plan, rings))
    texts = defaultdict(list)
    for shape in shapes:
        if shape.form == Form.TEXT:
            (x, y), ahead = (shape.points * unit).tolist()
            texts[shape.role].append(PlacedText(shape.text, x, y, math.dist((x, y), ahead)))
    return named(plan, texts[Role.ROOM], texts[Role.IGNORED])


def named(plan: FloorPlan, stated: list[PlacedText], others: list[PlacedText]) -> FloorPlan:
    """The plan with names from texts that are `stated` to be about rooms, or else from `others`.

    A room with no name takes the number that is stated for it.
    """
    if not stated and not others:
        return plan
    labels: dict[int, RoomLabel] = {}
    for text, x, y, _ in sorted(stated, key=lambda text: -text.height):
        if name := room_name(text):
            labels.setdefault(plan.room_at(x, y), RoomLabel(name, x, y))
    rest = [text for text in others if plan.room_at(text.x, text.y) not in labels]
    guessed = with_room_names(plan, rest).labels
    taken = {plan.room_at(x, y) for _, x, y in guessed}
    for text, x, y, _ in stated:
        if _ROOM_NUMBER.fullmatch(text) and (room := plan.room_at(x, y)) not in taken:
            labels.setdefault(room, RoomLabel(text, x, y))
    labels.pop(0, None)
    return replace(plan, labels=(*labels.values(), *guessed))


def _spaces(plan: FloorPlan, rings: list[Floats]) -> Ints | None:
    """Numbers that divide each room in which several outlines lie, among the nearest of them."""
    canvas = Image.new("I", plan.shape[::-1])
    for number, ring in enumerate(sorted(rings, key=lambda ring: -shapely.Polygon(ring).area), 1):
        corners = np.column_stack(plan.to_grid(*ring.T)[::-1]).round().clip(-1e6, 1e6)
        ImageDraw.Draw(canvas).polygon(corners.ravel().tolist(), fill=number)
    painted, spaces = np.asarray(canvas), np.zeros(plan.shape, dtype=np.int64)
    for room, box in enumerate(ndimage.find_objects(plan.room_map), 1):
        cells = plan.room_map[box] == room
        own = painted[box] * cells
        large = np.bincount(own.ravel()) * plan.cell**2 >= _LEAST_SPACE
        large[0] = False
        if large.sum() > 1:
            nearest = ndimage.distance_transform_cdt(~large[own], "taxicab", False, True)
            spaces[box][cells] = own[tuple(nearest)][cells]
    return spaces if spaces.any() else None
