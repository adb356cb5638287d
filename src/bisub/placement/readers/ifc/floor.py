"""Finds the floor of a storey from its spaces, its slabs and what its walls enclose."""

import ifcopenshell.util.element
import shapely

from bisub.placement.readers.ifc.cut import STEP, StoreyCut, openings_of
from bisub.placement.readers.ifc.model import name_of
from bisub.placement.readers.ifc.solids import IfcEntity
from bisub.placement.readers.vector.polygon_grid import (
    Geometry,
    offset,
    polygons_of,
    united,
    without_gaps,
    without_holes,
    without_slivers,
)
from bisub.placement.readers.vector.polygons import FloorPolygons, StatedRoom, doubt_at, listed

_CRACK = 0.1  # Metres. A narrower gap between two elements is closed.
_WIDEST_GAP = 2.5  # Metres of outer wall that may be missing from a model with no spaces.
_DUCT = 0.5  # Metres. What is narrower, and is no space, is the inside of a wall.
_NOTABLE = 2.0  # Square metres.


def add_floor(polygons: FloorPolygons, cut: StoreyCut) -> None:
    """Add the rooms, the other floor and the voids to the barriers of a storey."""
    _add_spaces(polygons, cut)
    spaces = united([room.shape for room in polygons.rooms])
    slabs, holes = _slabs(cut)
    if spaces.is_empty:  # In an attic, the roof stands in for walls.
        roofs = cut.solids(cut.near("IfcRoof", "IfcSlab"))
        polygons.walls += [roof.section(cut.height) for roof in roofs if roof.spans(cut.height)]
    barriers = offset([*polygons.walls, *polygons.glass, *polygons.voids], 1e-3)
    stated = without_gaps(united([*barriers, spaces]), _CRACK)
    enclosed = without_holes(stated)
    if spaces.is_empty:
        enclosed = _with_gaps_closed(polygons, enclosed, slabs)
    # A low wall on the outside is an attic's knee wall, or a parapet with nothing to see past it.
    polygons.walls += [low for low in polygons.voids if enclosed.boundary.distance(low) < _CRACK]
    rest = without_slivers(enclosed - stated, _DUCT)
    bare = shapely.Polygon() if slabs.is_empty else without_slivers(rest - slabs, _DUCT)
    void = without_slivers(holes & enclosed, _DUCT)
    polygons.floor.append(enclosed)
    polygons.voids += [void, bare]
    taken = united([*barriers, spaces, rest])
    polygons.walls += [gap for gap in polygons_of(enclosed - taken) if gap.area > _CRACK**2]

    unstated = shapely.Polygon() if spaces.is_empty else rest - bare - void
    for what, region in {
        "has no slab under it, so it is taken as a void and not as floor": bare - void,
        "is in none of the model's spaces, and is taken as floor": unstated,
        "of slab is outside the walls, and is left out": without_slivers(slabs - enclosed, 1.0),
    }.items():
        for part in polygons_of(region):
            if part.area > _NOTABLE:
                polygons.doubts.append(doubt_at(f"{part.area:,.0f} m² {what}", part))


def _add_spaces(polygons: FloorPolygons, cut: StoreyCut) -> None:
    outdoors, off_level = [], []
    for solid in cut.own("IfcSpace"):
        space, mention = solid.element, (name_of(solid.element), solid.footprint)
        if not _is_room(space):
            outdoors.append(mention)
            continue
        name = (space.LongName or "").strip() or (space.Name or "").strip()
        polygons.rooms.append(StatedRoom(name, solid.footprint))
        if not solid.spans(cut.height):
            off_level.append(mention)
    polygons.doubts += listed("outdoor spaces and gross areas are not read as rooms", outdoors)
    what = f"the walls are cut at z = {cut.height:.2f} m, which may miss those of these spaces"
    polygons.doubts += listed(what, off_level)


def _is_room(space: IfcEntity) -> bool:
    kind = getattr(space, "InteriorOrExteriorSpace", None) or getattr(space, "PredefinedType", None)
    return kind not in ("EXTERNAL", "GFA")


def _slabs(cut: StoreyCut) -> tuple[Geometry, Geometry]:
    """The slabs at the level of the floor, and the holes in them."""
    elements = cut.near("IfcSlab")
    cut.solids(elements)
    slabs, outlines = [], []
    for element in elements:
        is_roof = ifcopenshell.util.element.get_predefined_type(element) == "ROOF"
        for solid in cut.solids([element]):
            if abs(solid.top - cut.floor) < STEP and not is_roof:
                # A recess that stops short of the underside is not a hole.
                openings = cut.solids(openings_of(element))
                holes = [each.footprint for each in openings if each.bottom < solid.bottom + 0.01]
                slabs.append(solid.footprint - united(holes))
                outlines.append(without_holes(solid.footprint))
    whole = united(slabs)
    return whole, united(outlines) - whole


def _with_gaps_closed(polygons: FloorPolygons, enclosed: Geometry, slabs: Geometry) -> Geometry:
    """What the walls enclose if a gap in them is a way in, or else all of the slabs."""
    closed = without_gaps(enclosed, _WIDEST_GAP)
    behind = without_holes(closed) - closed
    for part in polygons_of(without_holes(closed) - enclosed):
        if part.intersection(behind).area > _NOTABLE:
            enclosed |= part
            message = "the outer wall of this room has a gap, which is taken as closed"
            polygons.doubts.append(doubt_at(message, part))
    if without_slivers(enclosed, 2 * _DUCT).area < 0.1 * slabs.area:
        message = "the storey has no spaces and its walls enclose little, so all its slab is floor"
        polygons.doubts.append(doubt_at(message, slabs))
        return enclosed | slabs
    return enclosed
