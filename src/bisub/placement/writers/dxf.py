"""The sensors, their views and the rooms as a DXF file, to lay over the drawing that was read."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import import_extra
from bisub.placement.covered_floor import CoveredFloor
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.contours import view_outlines
from bisub.placement.geometry.straight_outlines import straight_outlines
from bisub.placement.readers.dxf.files import HEADER_UNITS
from bisub.placement.result import Placement
from bisub.placement.writers.wording import one_line, room_share, room_title

_MARK = 0.2  # Metres: a sensor's radius, and the height of its label.
_COLOURS = (5, 30, 3, 6, 4, 1)  # AutoCAD's colour numbers, for the types in turn.
_GREY = 8


def write_dxf(placement: Placement, path: Path) -> None:
    drawing = import_extra("ezdxf", "cad").new("R2010")
    units = {floor.plan.unit for floor in placement.floors}
    drawing.units = next((code for code, unit in HEADER_UNITS.items() if units == {unit}), 0)
    for floor in placement.floors:
        _draw_floor(drawing, placement, floor)
    first = placement.floors[0].plan
    middle = first.to_metres(*((side.start + side.stop) / 2 for side in first.extent))
    drawing.set_modelspace_vport(max(first.size) / first.unit, np.divide(middle, first.unit))
    drawing.saveas(path)


def _draw_floor(drawing: Any, placement: Placement, floor: CoveredFloor) -> None:
    space, unit = drawing.modelspace(), floor.plan.unit

    def layer(content: str) -> str:
        name = f"BISUB-{content}"
        if len(placement.floors) > 1:
            name += (
                f"-{placement.floors.index(floor) + 1}-" + re.sub(r"[^\w -]", "_", floor.name)[:100]
            )
        drawing.layers.add(name, color=_GREY)
        return name

    sensors, views = layer("SENSORS"), layer("VIEWS")
    plan = floor.plan
    # Without a CAD drawing to lay the sensors over, the plan itself is drawn.
    if not (plan.source and plan.source.suffix.lower() in (".dxf", ".dwg")):
        for name, cells in {"WALLS": plan.wall, "DOORS": plan.door, "GLASS": plan.glass}.items():
            if cells.any():
                _draw_loops(space, plan, straight_outlines(cells), {"layer": layer(name)})
    for sensor, view in zip(floor.sensors, floor.views, strict=True):
        colour = _COLOURS[list(placement.types).index(sensor.type) % len(_COLOURS)]
        _draw_loops(space, floor.plan, view_outlines(view), {"layer": views, "color": colour})
        style = {"layer": sensors, "color": colour}
        x, y, mark = sensor.x / unit, sensor.y / unit, _MARK / unit
        space.add_circle((x, y), mark, style)
        if placement.types[sensor.type].fov < 360:
            turn = math.radians(sensor.heading)
            tip = x + 3 * mark * math.cos(turn), y + 3 * mark * math.sin(turn)
            space.add_line((x, y), tip, style)
        label = f"{sensor.number} {_literal(sensor.type)}" + " (existing)" * sensor.existing
        space.add_text(label, height=mark, dxfattribs=style | {"insert": (x + mark, y + mark)})
    _draw_rooms(space, floor, {"layer": layer("ROOMS")})


def _draw_rooms(space: Any, floor: CoveredFloor, style: Any) -> None:
    unit = floor.plan.unit
    for room, own in zip(floor.plan.rooms, floor.rooms, strict=True):
        space.add_lwpolyline(np.divide(room.polygon, unit), "xy", close=True, dxfattribs=style)
        label = f"{_literal(room_title(own))}: {room_share(own)}"
        text = space.add_text(label, height=_MARK / unit, dxfattribs=style | {"halign": 1})
        x, y = room.centre  # A room's one sensor is often there, so the name goes just below.
        text.dxf.insert = text.dxf.align_point = x / unit, (y - 2.5 * _MARK) / unit


def _draw_loops(space: Any, plan: FloorPlan, loops: Iterable[Floats], style: Any) -> None:
    for loop in loops:
        points = np.column_stack(plan.to_metres(*loop.T)) / plan.unit
        space.add_lwpolyline(points.tolist(), format="xy", close=True, dxfattribs=style)


def _literal(text: str) -> str:
    """CAD programs read %%, \\U+ and ^ as codes."""
    text = one_line(text).replace("\\", "\\U+005C").replace("^", "^ ")
    return text.replace("%", "%%%") if "%%" in text else text
