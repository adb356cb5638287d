"""Finds the cells of a grid that Shapely geometries cover, and a few operations on those."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely

from bisub.core.arrays import Bools, Floats

Geometry: TypeAlias = Any
"""A Shapely geometry."""


def pieces_of(shapes: Geometry | Sequence[Geometry]) -> list[Geometry]:
    """The single points, lines and polygons that some geometries are made of."""
    pieces = shapely.get_parts(shapes)
    while (shapely.get_type_id(pieces) >= shapely.GeometryType.MULTIPOINT).any():
        pieces = shapely.get_parts(pieces)
    return list(pieces[~shapely.is_empty(pieces)])


def polygons_of(shapes: Geometry | Sequence[Geometry]) -> list[Geometry]:
    return [piece for piece in pieces_of(shapes) if piece.geom_type == "Polygon"]


def united(shapes: Geometry | Sequence[Geometry]) -> Geometry:
    """The area that the shapes cover, without the lines and points that GEOS cannot overlay."""
    polygons = polygons_of(shapes)
    return shapely.union_all(polygons) if polygons else shapely.Polygon()


def offset(shape: Geometry, distance: float) -> Geometry:
    """The shape grown by a distance, or shrunk if that is negative, with its corners sharp."""
    with np.errstate(invalid="ignore"):  # GEOS divides by zero at a spike, and copes.
        return shapely.buffer(shape, distance, join_style="mitre", cap_style="square")


def without_gaps(shape: Geometry, width: float) -> Geometry:
    """The shape with every gap narrower than `width` filled."""
    return united([offset(offset(shape, width / 2), -width / 2), shape])


def without_slivers(shape: Geometry, width: float) -> Geometry:
    """The parts of the shape that are wider than `width`."""
    return united(offset(offset(shape, -width / 2), width / 2) & united(shape))


def without_holes(shape: Geometry) -> Geometry:
    return united([shapely.Polygon(part.exterior) for part in polygons_of(shape)])


def centre_line(shape: Geometry) -> tuple[Geometry, float]:
    """The long axis of the least rectangle round a shape, and the rectangle's width across it."""
    a, b, c = shapely.get_coordinates(shapely.oriented_envelope(offset(shape, 1e-4)))[:3]
    along, across = sorted([b - a, c - b], key=np.linalg.norm, reverse=True)
    middle = (a + c) / 2
    return shapely.LineString([middle - along / 2, middle + along / 2]), float(np.hypot(*across))


class PolygonGrid(NamedTuple):
    """A grid of square cells with row 0 at the top.

    Attributes:
        origin: Its lower-left corner, in metres.
        cell: The side of a cell, in metres.
        shape: The numbers of rows and columns.
    """

    origin: tuple[float, float]
    cell: float
    shape: tuple[int, int]

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        (x, y), (rows, columns) = self.origin, self.shape
        return x, y, x + columns * self.cell, y + rows * self.cell

    def holds(self, shape: Geometry) -> bool:
        return bool(shapely.box(*self.bounds).covers(shape))

    def centre(self, row: int, column: int) -> tuple[float, float]:
        left, _, _, top = self.bounds
        return float(left + (column + 0.5) * self.cell), float(top - (row + 0.5) * self.cell)

    def window(self, shape: Geometry) -> tuple[slice, slice]:
        """The rows and columns that hold a shape."""
        corners = np.sort(self._in_cells(np.reshape(shape.bounds, (2, 2))), axis=0)
        start, stop = np.clip(np.floor(corners) + np.c_[[0, 1]], 0, self.shape).astype(int)
        return slice(start[0], stop[0]), slice(start[1], stop[1])

    def inside(self, polygon: Geometry) -> tuple[tuple[slice, slice], Bools]:
        """A polygon's window, and the cells of that whose centres are in the polygon."""
        rows, columns = window = self.window(polygon)
        height, width = rows.stop - rows.start, columns.stop - columns.start
        points, ring = shapely.get_coordinates(shapely.get_rings(polygon), return_index=True)
        points = self._in_cells(points) - (rows.start + 0.5, columns.start + 0.5)
        first, second = points[:-1][np.diff(ring) == 0], points[1:][np.diff(ring) == 0]
        low, high = np.sort(np.ceil([first[:, 0], second[:, 0]]).clip(0, height), 0).astype(int)
        # Along each row, every edge that is crossed switches between outside and inside.
        counts = high - low
        edge = np.repeat(np.arange(len(counts)), counts)
        row = np.arange(len(edge)) + (high - counts.cumsum())[edge]
        start, step = first[edge], (second - first)[edge]
        column = np.ceil(start[:, 1] + (row - start[:, 0]) * step[:, 1] / step[:, 0])
        switches = np.zeros((height, width + 1), dtype=bool)
        np.logical_xor.at(switches, (row, column.clip(0, width).astype(int)), True)
        return window, np.logical_xor.accumulate(switches, axis=1)[:, :-1]

    def fill(self, shapes: Sequence[Geometry]) -> Bools:
        """The cells whose centres are in any of the shapes."""
        mask = np.zeros(self.shape, dtype=bool)
        for polygon in polygons_of(shapes):
            window, inside = self.inside(polygon)
            mask[window] |= inside
        return mask

    def trace(self, shapes: Sequence[Geometry]) -> Bools:
        """The cells along the shapes' lines and outlines, each sharing a side with the next."""
        lines = [each.boundary if each.area else each for each in pieces_of(shapes)]
        lines = pieces_of(shapely.intersection(lines, shapely.box(*self.bounds)))
        dense = shapely.segmentize(lines, self.cell / 2)
        points, line = shapely.get_coordinates(dense, return_index=True)
        cells = np.floor(self._in_cells(points)).astype(int)
        rows, columns = cells.clip(0, np.subtract(self.shape, 1)).T
        mask, joined = np.zeros(self.shape, dtype=bool), np.diff(line) == 0
        mask[rows, columns] = True
        mask[rows[:-1][joined], columns[1:][joined]] = True
        return mask

    def barrier(self, shapes: Sequence[Geometry]) -> Bools:
        """As `fill`, but lines and parts too thin to hold the cells' centres leave no gap."""
        pieces = pieces_of(shapes)
        broad = offset(offset(pieces, -0.75 * self.cell), 0.76 * self.cell)
        return self.fill(pieces) | self.trace(shapely.difference(pieces, broad))

    def _in_cells(self, points: Floats) -> Floats:
        """Rows and columns from the top left. The nudge settles lines on the edges of cells."""
        left, _, _, top = self.bounds
        return np.column_stack([top - points[:, 1], points[:, 0] - left]) / self.cell + 1e-4
