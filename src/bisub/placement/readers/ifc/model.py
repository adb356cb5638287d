"""Opens an IFC file, and finds its storeys and the elements on each."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import ifcopenshell
import ifcopenshell.util.element
import ifcopenshell.util.placement
import ifcopenshell.util.unit

from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.placement.readers.archives import require_size, unpacked
from bisub.placement.readers.ifc.solids import IfcEntity

_MOST_BYTES = 1_000_000_000
_MEMORY_PER_BYTE = 10
_LAST_LINE = b"END-ISO-10303-21"
_BELOW_GROUND = -1.0  # Metres. A storey that is lower is a basement.


class Storey(NamedTuple):
    """A storey of a model.

    Attributes:
        name: What the model calls it.
        height: Its z in the model's coordinates, in metres.
        is_basement: Whether it lies below the building's ground level.
        elements: Its spaces and elements, and their parts.
    """

    name: str
    height: float
    is_basement: bool
    elements: list[IfcEntity]


def open_model(path: Path) -> IfcEntity:
    if path.suffix.lower() != ".ifczip":
        return _parsed(path, path)
    members = unpacked(path, (".ifc",), _MOST_BYTES)
    if len(members) > 1:
        raise InputError(f"{path} holds several models: unpack one of {', '.join(members)}")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.ifc")
        file.write_bytes(members.popitem()[1])
        return _parsed(file, path)


def _parsed(file: Path, path: Path) -> IfcEntity:
    size = file.stat().st_size
    require_size(path, size, _MOST_BYTES)
    require_memory(size * _MEMORY_PER_BYTE, f"reading {path}", "export one storey of it")
    with file.open("rb") as stream:
        stream.seek(max(0, size - 4096))
        if _LAST_LINE not in stream.read():  # IfcOpenShell would read the part that is there.
            raise InputError(f"{path} is cut short, or is not an IFC file: export it again")
    try:
        return ifcopenshell.open(file, format=".ifc")
    except ifcopenshell.Error as error:
        raise InputError(f"cannot read {path} as IFC: {error}") from error


def storeys_of(model: IfcEntity) -> list[Storey]:
    """The storeys from the lowest up. A model that states none is one storey."""
    unit = ifcopenshell.util.unit.calculate_unit_scale(model)
    storeys = []
    for storey in model.by_type("IfcBuildingStorey"):
        height = storey.Elevation or 0.0
        if storey.ObjectPlacement:
            height = ifcopenshell.util.placement.get_local_placement(storey.ObjectPlacement)[2, 3]
        elevation = height if storey.Elevation is None else storey.Elevation
        elements = sorted(ifcopenshell.util.element.get_decomposition(storey), key=_number)
        name = (storey.Name or storey.LongName or "unnamed").strip()
        storeys.append(Storey(name, height * unit, elevation * unit < _BELOW_GROUND, elements))
    storeys.sort(key=lambda storey: storey.height)
    return storeys or [Storey("1", 0.0, False, list(model.by_type("IfcProduct")))]


def of_type(elements: list[IfcEntity], *types: str) -> list[IfcEntity]:
    return [each for each in elements if any(map(each.is_a, types))]


def bodies_of(element: IfcEntity) -> list[IfcEntity]:
    """What holds an element's shape: the parts that it is made of, or else the element itself."""
    parts = [] if element.is_a("IfcSpace") else ifcopenshell.util.element.get_parts(element)
    parts = [part for part in parts if not of_type([part], "IfcDoor", "IfcWindow")]
    bodies = [body for part in parts for body in bodies_of(part) if body.Representation]
    return bodies or [element]


def name_of(element: IfcEntity) -> str:
    """What a message calls an element."""
    name = getattr(element, "LongName", None) or element.Name
    return f"{element.is_a()} {name!r}" if name else f"{element.is_a()} {element.GlobalId}"


def _number(element: IfcEntity) -> int:
    return int(element.id())
