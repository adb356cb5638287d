"""CAD drawings in DXF: picks the layers, settles the units, and lays the lines on a grid."""

import gc
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from bisub.core.arrays import Floats
from bisub.core.errors import InputError, import_extra, unknown
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.layers import Role, role_of
from bisub.placement.readers.linework import Linework
from bisub.placement.readers.reading import LONGEST_PLAN, UNITS, Reading

_MOST_BYTES = 200_000_000
_FEW_LAYERS = 4  # With more, the walls have one of their own, and asking beats guessing.
_SHORTEST_PLAN = 3.0  # Metres.
HEADER_UNITS = {
    1: 0.0254,
    2: 0.3048,
    4: 0.001,
    5: 0.01,
    6: 1.0,
    10: 0.9144,
    14: 0.1,
    21: 0.3048006,
}


def read_dxf(path: Path, reading: Reading) -> FloorPlan:
    reading.allow(path, "a DXF drawing, in its own --units", "units", "width", "between", "layers")
    document = _load(path)
    from bisub.placement.readers.dxf_shapes import shapes_of, used_layers

    layout = document.modelspace()
    roles = _roles(document, sorted(used_layers(path, layout)), reading.layers)
    by_shape = Role.WALL not in roles.values()
    if by_shape and list(roles.values()).count(Role.UNNAMED) > _FEW_LAYERS:
        raise InputError(f"no layer of {path} is named for walls: {_choices(roles)}")
    try:
        shapes = shapes_of(layout, roles, unnamed=by_shape)
    except Exception as error:  # ezdxf checks an entity's geometry only as it is used.
        raise InputError(f"{path} has damaged geometry ({error}): run AUDIT on it") from error
    linework = Linework(shapes, Role.UNNAMED if by_shape else Role.WALL)
    if not linework.size.all():
        raise InputError(f"{path} has no walls in its model space; {_choices(roles)}")
    unit = _unit(path, document, reading, linework.size)
    plan = linework.plan(path, unit, roles)
    if plan is None:
        raise InputError(f"no walls enclose a floor in {path}: check --units, or {_choices(roles)}")
    return plan


def _load(path: Path) -> Any:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is past the limit of {_MOST_BYTES // 10**6} MB: export one floor")
    ezdxf = import_extra("ezdxf", "cad")
    collecting = gc.isenabled()
    gc.disable()  # The parser makes millions of objects, and collecting would add half its time.
    try:
        return ezdxf.readfile(path, errors="replace")
    except Exception as error:  # A damaged file can fail anywhere in the parser.
        cause = " ".join(str(error).split()) or "it ends too soon"
        raise InputError(f"cannot read {path} as DXF: {cause:.200}") from error
    finally:
        if collecting:
            gc.enable()


def _roles(document: Any, layers: list[str], wanted: tuple[str, ...]) -> dict[str, Role]:
    from ezdxf.lldxf.encoding import decode_dxf_unicode

    names = {layer: decode_dxf_unicode(layer) for layer in layers}
    roles = {}
    for layer, name in names.items():
        entry = document.layers.get(layer) if document.layers.has_entry(layer) else None
        role = Role.HIDDEN if entry and (entry.is_off() or entry.is_frozen()) else role_of(name)
        roles[layer] = Role.IGNORED if wanted and role == Role.WALL else role
    for pattern in wanted:
        found = [layer for layer, name in names.items() if _matches(name, pattern)]
        if not found:
            raise unknown("layer", pattern, names.values())
        roles |= dict.fromkeys(found, Role.WALL)
    return roles


def _matches(name: str, pattern: str) -> bool:
    """The prefix of a bound reference may be left out."""
    whole = pattern.casefold().replace("[", "[[]")
    return any(fnmatchcase(name.casefold(), start + whole) for start in ("", "*$", "*|"))


def _choices(roles: dict[str, Role]) -> str:
    return f"choose the wall layers with --layer from {', '.join(map(repr, roles)) or 'none'}"


def _unit(path: Path, document: Any, reading: Reading, size: Floats) -> float:
    """Metres in one drawing unit."""
    given = reading.width / size[0] if reading.width else reading.measured
    given = given or UNITS.get(reading.units or "")
    unit = given or HEADER_UNITS.get(document.header.get("$INSUNITS", 0))
    if unit and _SHORTEST_PLAN <= unit * size.max() <= LONGEST_PLAN:
        return float(unit)

    def across(unit: float) -> str:
        return "{:,.1f} × {:,.1f} m".format(*size * unit)

    likely = [
        f"--units {name} ({across(metres)})"
        for name, metres in UNITS.items()
        if _SHORTEST_PLAN <= metres * size.max() <= LONGEST_PLAN / 4
    ]
    remedy = f"give {' or '.join(likely) or '--width'}"
    if unit is None:
        raise InputError(f"{path} does not state its units: {remedy}")
    name = next((name for name, metres in UNITS.items() if metres == unit), f"{unit:.3g} m")
    cause = "the scale given" if given else f"its stated units, {name},"
    raise InputError(f"by {cause} {path} is an implausible {across(unit)}: {remedy}")
