"""The solids of a model's elements, and their plans and sections."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import ifcopenshell.geom
import ifcopenshell.util.shape
import numpy as np
import shapely

from bisub.core.arrays import Floats
from bisub.placement.readers.vector.polygon_grid import Geometry, offset, polygons_of, united

IfcEntity: TypeAlias = Any
"""An entity of IfcOpenShell, such as a wall."""

_PRECISION = 1e-4  # Metres.
_THICKEST_WALL = 1.0  # Metres.


@dataclass(eq=False)
class Solid:
    """The shape of an element, without its openings cut out.

    Attributes:
        element: The element.
        triangles: The corners of its faces, in the model's coordinates and in metres.
    """

    element: IfcEntity
    triangles: Floats

    @cached_property
    def bottom(self) -> float:
        return float(self.triangles[..., 2].min())

    @cached_property
    def top(self) -> float:
        return float(self.triangles[..., 2].max())

    @cached_property
    def hull(self) -> Geometry:
        """The convex hull of the footprint, which is much quicker to find."""
        return shapely.linestrings(self.triangles[..., :2].reshape(-1, 2)).convex_hull

    @cached_property
    def footprint(self) -> Geometry:
        """What it covers, seen from above."""
        faces = shapely.polygons(self.triangles[..., :2])
        faces = faces[shapely.area(faces) > _PRECISION**2]
        return united(shapely.union_all(faces, grid_size=_PRECISION))

    def spans(self, height: float) -> bool:
        return self.bottom < height < self.top

    def section(self, height: float) -> Geometry:
        """What a level cut passes through. It is lines where the faces enclose nothing."""
        start, end = self.triangles, np.roll(self.triangles, 1, axis=1)
        crossed = (start[..., 2] < height) != (end[..., 2] < height)
        start, end = start[crossed], end[crossed]
        points = start + (end - start) * ((height - start[:, 2:]) / (end - start)[:, 2:])
        sides = shapely.linestrings(points[:, :2].reshape(-1, 2, 2))
        lines = shapely.union_all(sides, grid_size=_PRECISION)
        # Layers that touch or overlap would count as holes, but a true hole is a wide one.
        faces = polygons_of(shapely.polygonize([lines]))
        thin = [face for face in faces if offset(face, -_THICKEST_WALL / 2).is_empty]
        area = united([shapely.build_area(lines), *thin])
        return lines if area.is_empty else area


def solids_of(model: IfcEntity, elements: Iterable[IfcEntity]) -> dict[int, Solid]:
    """The solids that can be made of the elements, by the elements' numbers."""
    wanted = {each.id(): each for each in elements if each.Representation}
    if not wanted:
        return {}
    settings = ifcopenshell.geom.settings()
    # Cutting openings in the plan is many times quicker than in three dimensions, and cannot fail.
    settings.set("disable-opening-subtractions", True)
    settings.set("no-normals", True)
    solids = {}
    for shape in ifcopenshell.geom.iterator(
        settings,
        model,
        include=list(wanted.values()),
        geometry_library="hybrid-cgal-simple-opencascade",
    ):
        matrix = ifcopenshell.util.shape.get_shape_matrix(shape)
        corners = ifcopenshell.util.shape.get_vertices(shape.geometry) @ matrix[:3, :3].T
        faces = ifcopenshell.util.shape.get_faces(shape.geometry)
        if len(faces) and shape.id in wanted and np.isfinite(corners).all():
            solids[shape.id] = Solid(wanted[shape.id], (corners + matrix[:3, 3])[faces])
    return dict(sorted(solids.items()))
