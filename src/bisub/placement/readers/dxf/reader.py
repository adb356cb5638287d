"""CAD drawings in DXF: picks the layers, settles the units, and lays the lines on a grid."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ezdxf.lldxf.encoding import decode_dxf_unicode

from bisub.core.errors import InputError
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.readers.dxf.blocks import Expansion
from bisub.placement.readers.dxf.files import DxfFile, used_layers
from bisub.placement.readers.dxf.underlays import Backdrop
from bisub.placement.readers.reading import UNITS, Reading
from bisub.placement.readers.vector.layers import (
    Layer,
    LayerState,
    Role,
    declared_roles,
    found_role,
    listed,
)
from bisub.placement.readers.vector.linework import Linework
from bisub.placement.readers.vector.scale import metres_per_unit
from bisub.placement.readers.vector.shapes import Form, Shape
from bisub.placement.readers.vector.unnamed import enclosing_layer


def read(path: Path, reading: Reading) -> FloorPlan:
    drawing = DxfFile.open(path)
    drawing.unit = drawing.unit or UNITS.get(reading.units or "")
    layers = _layers(used_layers(drawing), reading)
    roles = {name: Role.HIDDEN if any(state) else role for role, state, name in layers.values()}
    try:
        expansion = Expansion(drawing, layers)
    except InputError:
        raise
    except Exception as error:  # ezdxf checks an entity's geometry only as it is used.
        raise InputError(f"{path} has damaged geometry ({error}): run AUDIT on it") from error

    shapes = [shape for shape in expansion.shapes if shape.form != Form.UNDERLAY]
    underlays = [shape for shape in expansion.shapes if shape.form == Form.UNDERLAY]
    choices = f"choose the wall layers with `layers` from {listed(roles) or 'none'}"
    plan, used = _best_plan(drawing, reading, shapes, underlays, choices)
    doubts = [*(loss for file in drawing.files for loss in file.losses), *expansion.doubts]
    doubts += [
        f"{shape.underlay.name} on layer {shape.underlay.layer!r} is not read; "
        "if it holds walls, add that layer with `layers`"
        for shape in underlays
        if not any(shape is other for other in used)
    ]
    if hidden := [
        name for role, state, name in layers.values() if role == Role.WALL and any(state)
    ]:
        doubts.append(
            f"walls that are off or frozen were left out: `layers` can add {listed(hidden)}"
        )
    return replace(
        plan,
        kind=f"{path.suffix[1:].upper()} drawing",
        layers={name: str(role) for name, role in roles.items()},
        references=(*(f.path for f in drawing.files[1:]), *(shape.underlay.path for shape in used)),
        doubts=(*plan.doubts, *map(Doubt, dict.fromkeys(doubts))),
    )


class _Way(NamedTuple):
    """A way to read a drawing: by the role that holds the walls, with a doubt if it is a guess."""

    walls: Role
    shapes: list[Shape]
    underlays: list[Shape]
    doubt: str | None = None


def _ways(
    shapes: list[Shape], underlays: list[Shape], reading: Reading, choices: str
) -> Iterator[_Way]:
    """The ways to try, from the one that guesses least."""
    on_walls = [shape for shape in underlays if shape.role == Role.WALL]
    yield _Way(Role.WALL, shapes, on_walls)
    if not any(shape.role == Role.WALL for shape in shapes):  # "Rooms" may then be the walls.
        shapes = [
            s._replace(role=Role.UNNAMED) if s.role == Role.ROOM and s.form != Form.TEXT else s
            for s in shapes
        ]
    is_guessed = not reading.layers and any(shape.role == Role.UNNAMED for shape in shapes)
    if is_guessed and (outer := enclosing_layer(shapes)):
        walled = [
            s._replace(role=Role.WALL) if s.layer == outer and s.role == Role.UNNAMED else s
            for s in shapes
        ]
        doubt = f"the wall layers enclose no floor, so {outer!r}, which surrounds them, was added"
        yield _Way(Role.WALL, walled, on_walls, f"{doubt}; if that is wrong, {choices}")
    if is_guessed:
        doubt = "the layers do not say which lines are the walls, so it was read as a picture"
        yield _Way(Role.UNNAMED, shapes, [], f"{doubt}; if that is wrong, {choices}")
    if len(on_walls) < len(underlays):
        doubt = "only the underlay is read; add any layers of walls with `layers`"
        yield _Way(Role.WALL, shapes, underlays, doubt if is_guessed else None)


def _best_plan(
    drawing: DxfFile, reading: Reading, shapes: list[Shape], underlays: list[Shape], choices: str
) -> tuple[FloorPlan, list[Shape]]:
    """The plan by the first way that gives one, and the underlays that it needed."""
    refusal = None
    for walls, read, used, doubt in _ways(shapes, underlays, reading, choices):
        try:
            if plan := _plan(drawing, reading, read, used, walls):
                doubts = (Doubt(doubt), *plan.doubts) if doubt else plan.doubts
                return replace(plan, doubts=doubts), used
        except InputError as error:
            # A few marks over an underlay may be of an implausible size by themselves.
            if len(used) == len(underlays):
                raise (
                    error if walls == Role.WALL else InputError(f"{error}; or {choices}")
                ) from None
            refusal = error
    if refusal:
        raise refusal
    if not Linework(shapes, Role.UNNAMED).size.all():
        raise InputError(f"{drawing.path} has no walls in its model space; {choices}")
    raise InputError(f"no walls enclose a floor in {drawing.path}: check `units`, or {choices}")


def _plan(
    drawing: DxfFile, reading: Reading, shapes: list[Shape], underlays: list[Shape], walls: Role
) -> FloorPlan | None:
    """The plan that the shapes and the underlays' walls make, if they enclose a floor."""
    path = drawing.path
    if backdrops := [Backdrop(path, shape) for shape in underlays]:
        framed = Linework(shapes + [backdrop.frame for backdrop in backdrops], walls)
        if framed.size.all():
            unit = metres_per_unit(path, reading, framed.size, drawing.unit)
            shapes = shapes + [shape for backdrop in backdrops for shape in backdrop.walls(unit)]
    linework = Linework(shapes, walls)
    if not linework.size.all() or not any(shape.role == walls for shape in shapes):
        return None
    unit = metres_per_unit(path, reading, linework.size, drawing.unit)
    if reading.width and walls != Role.WALL and (rough := linework.plan(path, unit, None)):
        columns = rough.extent[1]  # Only now is it known which lines are the building.
        unit *= reading.width / ((columns.stop - columns.start) * rough.cell)
    return linework.plan(path, unit, reading.crop)


def _layers(states: dict[str, LayerState], reading: Reading) -> dict[str, Layer]:
    """What each layer is taken for. One that the reading declares is shown, whatever its state."""
    names = {layer: decode_dxf_unicode(layer) for layer in states}
    declared = declared_roles(names.values(), reading)
    return {
        layer: Layer(declared[name], LayerState(), name)
        if name in declared
        else Layer(found_role(name, reading), states[layer], name)
        for layer, name in names.items()
    }
