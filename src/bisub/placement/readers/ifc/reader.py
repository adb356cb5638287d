"""Building models in IFC: picks a storey, cuts it, and lays what it finds on a grid."""

from pathlib import Path

from shapely.errors import ShapelyError

from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.ifc.cut import StoreyCut
from bisub.placement.readers.ifc.floor import add_floor
from bisub.placement.readers.ifc.model import Storey, name_of, of_type, open_model, storeys_of
from bisub.placement.readers.reading import Reading
from bisub.placement.readers.storeys import choose_storey
from bisub.placement.readers.vector.polygons import FloorPolygons, listed

_HEADROOM = 2.0  # Metres.
_DETAILS = ("IfcFurnishingElement", "IfcStair", "IfcRamp", "IfcSanitaryTerminal")


def read(path: Path, reading: Reading) -> FloorPlan:
    model = open_model(path)
    try:
        storeys = storeys_of(model)
        usual = min(storeys, key=_unlikeliness)
        names = [storey.name for storey in storeys]
        index, doubts = choose_storey(path, names, reading.storey, storeys.index(usual))
        # Tall walls of any lower storey may reach this one, but only the next can hang down to it.
        higher = [each for each in storeys if each.height > storeys[index].height + _HEADROOM]
        above = {each.id() for storey in higher[1:] for each in storey.elements}
        polygons = _polygons(StoreyCut(model, storeys[index], above))
    except (AttributeError, IndexError, RuntimeError, TypeError, ShapelyError) as error:
        # IfcOpenShell checks an entity only as it is used.
        raise InputError(f"{path} has damaged elements ({error}): export it again") from error
    polygons.doubts[:0] = doubts
    return polygons.plan(path, "building model in IFC", polygons.grid(path, reading.crop))


def _unlikeliness(storey: Storey) -> tuple[bool, bool, bool]:
    """Least for a storey with rooms that is not below the ground."""
    spaces, walls = (of_type(storey.elements, name) for name in ("IfcSpace", "IfcWall"))
    return not (spaces or walls), storey.is_basement, not spaces


def _polygons(cut: StoreyCut) -> FloorPolygons:
    polygons = cut.barriers()
    add_floor(polygons, cut)
    proxies = cut.own("IfcBuildingElementProxy", vital=False)
    details = [*cut.own(*_DETAILS, vital=False), *proxies]
    polygons.details = [solid.hull for solid in details if solid.bottom < cut.height]
    polygons.doubts += listed(
        "elements of no stated kind are drawn, but are not taken as walls",
        ((name_of(each.element), each.hull) for each in proxies if each.spans(cut.height)),
    )
    polygons.doubts += listed(
        "elements whose geometry is missing or could not be made are left out",
        ((name, None) for name in cut.failed.values()),
    )
    return polygons
