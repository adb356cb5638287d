"""CAD drawings in DXF: picks the layers, settles the units, and lays the lines on a grid."""

from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from ezdxf.lldxf.encoding import decode_dxf_unicode

from bisub.core.errors import InputError, unknown
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.readers.dxf.blocks import Expansion
from bisub.placement.readers.dxf.files import DxfFile, used_layers
from bisub.placement.readers.dxf.underlays import Backdrop
from bisub.placement.readers.reading import UNITS, Reading
from bisub.placement.readers.vector.layers import Layer, LayerState, Role, role_of
from bisub.placement.readers.vector.linework import Linework
from bisub.placement.readers.vector.scale import metres_per_unit
from bisub.placement.readers.vector.shapes import Form, Shape

_FEW_LAYERS = 4  # With more, the walls have one of their own, and asking beats guessing.


def read(path: Path, reading: Reading) -> FloorPlan:
    drawing = DxfFile.open(path)
    drawing.unit = drawing.unit or UNITS.get(reading.units or "")
    layers = _layers(used_layers(drawing), reading.layers)
    roles = {name: Role.HIDDEN if any(state) else role for name, (role, state) in layers.items()}
    walls = Role.WALL if Role.WALL in roles.values() else Role.UNNAMED
    if walls == Role.UNNAMED and list(roles.values()).count(walls) > _FEW_LAYERS:
        missing = [name for name, file in drawing.references.items() if file is None]
        remedy = "".join(f"save its reference {name!r} beside it as DXF, or " for name in missing)
        raise InputError(f"no layer of {path} is named for walls: {remedy}{_choices(roles)}")
    try:
        expansion = Expansion(drawing, layers, walls)
    except InputError:
        raise
    except Exception as error:  # ezdxf checks an entity's geometry only as it is used.
        raise InputError(f"{path} has damaged geometry ({error}): run AUDIT on it") from error

    shapes = [shape for shape in expansion.shapes if shape.form != Form.UNDERLAY]
    underlays = [shape for shape in expansion.shapes if shape.form == Form.UNDERLAY]
    # An underlay holds walls if it is on their layer, or if the drawing has none of its own.
    used = [shape for shape in underlays if shape.role == Role.WALL]
    doubts, spare = expansion.doubts, len(used) < len(underlays)
    # A few marks over an underlay may be of an implausible size by themselves.
    try:
        plan = _plan(drawing, reading, shapes, used, walls)
    except InputError:
        if not spare:
            raise
        plan = None
    if plan is None and spare:
        used = underlays
        if any(shape.role == Role.UNNAMED for shape in shapes):
            doubts.append("only the underlay is read; add any layers of walls with `layers`")
        plan = _plan(drawing, reading, shapes, used, walls)
    if plan is None and not Linework(shapes, walls).size.all():
        raise InputError(f"{path} has no walls in its model space; {_choices(roles)}")
    if plan is None:
        raise InputError(f"no walls enclose a floor in {path}: check `units`, or {_choices(roles)}")
    doubts += [
        f"{shape.underlay.name} on layer {shape.underlay.layer!r} is not read; "
        "if it holds walls, add that layer with `layers`"
        for shape in underlays
        if used is not underlays and shape.role != Role.WALL
    ]
    return replace(
        plan,
        layers={name: str(role) for name, role in roles.items()},
        references=(*drawing.files[1:], *(shape.underlay.path for shape in used)),
        doubts=(*plan.doubts, *map(Doubt, dict.fromkeys(doubts))),
    )


def _plan(
    drawing: DxfFile, reading: Reading, shapes: list[Shape], underlays: list[Shape], walls: Role
) -> FloorPlan | None:
    """The plan that the shapes and the underlays' walls make, if they enclose a floor."""
    if backdrops := [Backdrop(drawing.path, shape) for shape in underlays]:
        walls = Role.WALL
        framed = Linework(shapes + [backdrop.frame for backdrop in backdrops], walls)
        if framed.size.all():
            unit = metres_per_unit(drawing.path, reading, framed.size, drawing.unit)
            shapes = shapes + [shape for backdrop in backdrops for shape in backdrop.walls(unit)]
    linework = Linework(shapes, walls)
    if not linework.size.all():
        return None
    unit = metres_per_unit(drawing.path, reading, linework.size, drawing.unit)
    return linework.plan(drawing.path, unit, "DXF drawing")


def _layers(states: dict[str, LayerState], wanted: tuple[str, ...]) -> dict[str, Layer]:
    """What each layer is taken for. Any `wanted` patterns replace the walls found by name."""
    names = {layer: decode_dxf_unicode(layer) for layer in states}
    layers = {}
    for layer, name in names.items():
        role = role_of(name)
        layers[layer] = Layer(Role.IGNORED if wanted and role == Role.WALL else role, states[layer])
    for pattern in wanted:
        found = [layer for layer, name in names.items() if _matches(name, pattern)]
        if not found:
            raise unknown("layer", pattern, names.values())
        layers |= dict.fromkeys(found, Layer(Role.WALL))
    return layers


def _matches(name: str, pattern: str) -> bool:
    """Whether a layer's name fits a pattern, which may leave out the prefix of a reference."""
    whole = pattern.casefold().replace("[", "[[]")
    return any(fnmatchcase(name.casefold(), start + whole) for start in ("", "*$", "*|"))


def _choices(roles: dict[str, Role]) -> str:
    return f"choose the wall layers with `layers` from {', '.join(map(repr, roles)) or 'none'}"
