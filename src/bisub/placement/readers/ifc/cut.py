"""A horizontal cut through one storey of a model, and the walls, doors and glass that it meets."""

import re
from collections.abc import Iterable

import ifcopenshell.util.element
import numpy as np
import shapely

from bisub.placement.readers.ifc.model import Storey, bodies_of, name_of, of_type
from bisub.placement.readers.ifc.solids import IfcEntity, Solid, solids_of
from bisub.placement.readers.vector.polygon_grid import Geometry, centre_line, offset, united
from bisub.placement.readers.vector.polygons import FloorPolygons

_CUT = 1.2003  # Metres above the floor. The odd figure misses the faces of things 1.2 m high.
STEP = 0.45  # Metres. What is no higher or lower than this is level with the floor.
_JOINT = 0.02  # Metres by which panes and doors are grown, to close the joints round them.
_REACH = 0.4  # Metres from a door to the far face of its wall.
_WALLS = ("IfcWall", "IfcColumn", "IfcCurtainWall", "IfcPlate", "IfcChimney")
_FILLINGS = ("IfcDoor", "IfcWindow")
_GLASS = re.compile("gla[sz]|verre|vitr|vidr|vetro|szk|стекл|玻璃|ガラス", re.IGNORECASE)


class StoreyCut:
    """The solids of a model that lie on or near one storey.

    Args:
        model: The model.
        storey: The storey.
        others: The numbers of the elements that are too far above it to matter.

    Attributes:
        floor: The z of the floor, in metres.
        height: The z of the cut.
        failed: The names of the storey's elements whose shapes could not be made.
    """

    def __init__(self, model: IfcEntity, storey: Storey, others: set[int]) -> None:
        self._model, self._own = model, {each.id() for each in storey.elements}
        self._others = others
        self._solids: dict[int, Solid | None] = {}
        self.storey = storey
        self.failed: dict[int, str] = {}
        # A storey's stated height may be that of its structure, or may be missing.
        feet = [solid.bottom for solid in self.own("IfcSpace")]
        if not feet:
            feet = [solid.bottom for solid in self.own("IfcWall")]
            feet = [storey.height] if any(abs(z - storey.height) < STEP for z in feet) else feet
        self.floor = float(np.quantile(feet or [storey.height], 0.5, method="lower"))
        self.height = self.floor + _CUT

    def solids(self, elements: Iterable[IfcEntity], *, vital: bool = True) -> list[Solid]:
        """The solids of elements or of their parts. Any `vital` one that has none is noted."""
        bodies = {body.id(): body for element in elements for body in bodies_of(element)}
        new = [body for number, body in bodies.items() if number not in self._solids]
        self._solids |= dict.fromkeys(body.id() for body in new) | solids_of(self._model, new)
        for number, body in bodies.items():
            if vital and number in self._own and self._solids[number] is None:
                self.failed[number] = name_of(body)
        return [solid for number in bodies if (solid := self._solids[number])]

    def own(self, *types: str, vital: bool = True) -> list[Solid]:
        """The solids of these types that the model puts on the storey."""
        return self.solids(of_type(self.storey.elements, *types), vital=vital)

    def near(self, *types: str) -> list[IfcEntity]:
        """The elements of these types that may reach the storey, as a tall wall below it does."""
        found = of_type(self._model.by_type("IfcElement"), *types)
        return [each for each in found if each.id() not in self._others]

    def barriers(self) -> FloorPolygons:
        """The walls, glass, doors and passages."""
        polygons, walls = FloorPolygons(), self.near(*_WALLS)
        self.solids(walls)  # Made all at once, which is quicker.
        hosts = {}
        for wall in walls:
            solids = self.solids([wall])
            for solid in solids:
                if not solid.spans(self.height):
                    if solid.bottom < self.floor + STEP < solid.top:  # A parapet is seen over.
                        polygons.voids.append(solid.footprint)
                elif _is_glazed(wall, solid.element):
                    polygons.glass.append(offset(solid.section(self.height), _JOINT))
                else:
                    polygons.walls.append(solid.section(self.height))
            if cut := [solid for solid in solids if solid.spans(self.height)]:
                hosts[wall] = united([solid.footprint for solid in cut])
        placed = self._openings(polygons, hosts)
        loose = [each for each in self.near(*_FILLINGS) if each not in placed]
        self._fillings(polygons, [each for each in loose if self._is_close(each)], hosts)
        return polygons

    def _openings(
        self, polygons: FloorPolygons, hosts: dict[IfcEntity, Geometry]
    ) -> set[IfcEntity]:
        """Add the openings in the walls, and return the doors and windows that fill them."""
        openings = [(wall, opening) for wall in hosts for opening in openings_of(wall)]
        self.solids((opening for _, opening in openings), vital=False)
        placed = set()
        for wall, opening in openings:
            fillings = [each.RelatedBuildingElement for each in getattr(opening, "HasFillings", ())]
            for solid in self.solids([opening], vital=not fillings):
                placed.update(fillings)
                if not solid.spans(self.height):
                    continue
                gap = solid.section(self.height) & hosts[wall]
                if of_type(fillings, "IfcDoor"):
                    polygons.doors.append(gap)
                    polygons.walls.append(gap)
                elif of_type(fillings, "IfcWindow"):
                    polygons.glass.append(gap)
                elif not fillings:
                    is_hatch = solid.bottom > self.floor + STEP
                    (polygons.glass if is_hatch else polygons.passages).append(gap)
        return placed

    def _fillings(
        self, polygons: FloorPolygons, fillings: list[IfcEntity], hosts: dict[IfcEntity, Geometry]
    ) -> None:
        """Add the doors and windows that have no opening, in whichever wall they stand."""
        tree = shapely.STRtree(list(hosts.values()))
        for solid in self.solids(fillings):
            if not solid.spans(self.height):
                continue
            gap, strip = offset(solid.hull, _JOINT), _through(solid.hull)
            walls = tree.geometries[tree.query(solid.hull, "intersects")]
            if len(walls):
                gap |= max(shapely.intersection(walls, strip), key=shapely.area)
            is_door = not _whole(solid.element).is_a("IfcWindow")
            (polygons.doors if is_door else polygons.glass).append(gap)
            polygons.walls.append(gap)

    def _is_close(self, filling: IfcEntity) -> bool:
        """Whether a door or window is worth making: it is this storey's, or fills no opening."""
        return filling.id() in self._own or not filling.FillsVoids


def openings_of(element: IfcEntity) -> list[IfcEntity]:
    """The openings in an element and in its parts."""
    holders = dict.fromkeys([element, *bodies_of(element)])
    return [each.RelatedOpeningElement for holder in holders for each in holder.HasOpenings]


def _whole(part: IfcEntity) -> IfcEntity:
    """The door or window that something is, or is a part of."""
    parent = None if of_type([part], *_FILLINGS) else ifcopenshell.util.element.get_aggregate(part)
    return _whole(parent) if parent else part


def _through(shape: Geometry) -> Geometry:
    """A strip as wide as a door or a window, which runs right through its wall."""
    line, depth = centre_line(shape)
    return line.buffer(depth / 2 + _REACH, cap_style="flat")


def _is_glazed(wall: IfcEntity, body: IfcEntity) -> bool:
    """Whether a part of a wall is seen through. A curtain wall is, but for its solid panels."""
    names = [each.Name or "" for each in ifcopenshell.util.element.get_materials(body)]
    glazed = [bool(_GLASS.search(name)) for name in names]
    if body.is_a("IfcPlate"):
        return any(glazed) or (not names and bool(body.Decomposes))
    return bool(wall.is_a("IfcCurtainWall"))
