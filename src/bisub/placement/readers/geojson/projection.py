"""Turns a map's coordinates into metres east and north of its south-west corner."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyproj
import shapely

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.placement.floor_plan import Doubt
from bisub.placement.readers.limits import LONGEST_PLAN, SHORTEST_PLAN
from bisub.placement.readers.reading import UNITS, Reading
from bisub.placement.readers.vector.polygon_grid import Geometry
from bisub.placement.readers.vector.scale import metres_per_unit

_LARGEST_ROOM = 0.05  # Degrees, or some 5 km. A typical shape that is larger is not in degrees.
_WIDEST_MAP = 100_000  # Metres, within which the projection is true to 0.13 mm per metre.


class MapProjection(NamedTuple):
    """How a map's coordinates become the plan's metres.

    Attributes:
        to_metres: Turns an array of points.
        origin: The latitude and longitude of x = 0, y = 0, if the map is on the earth.
        unit: Metres per unit of the map, if it is not.
        doubts: What was assumed.
    """

    to_metres: Callable[[Floats], Floats]
    origin: tuple[float, float] | None = None
    unit: float = 1.0
    doubts: tuple[Doubt, ...] = ()


def projection(
    path: Path, shapes: list[Geometry], crs: str | None, reading: Reading
) -> MapProjection:
    """The projection that suits the shapes of a building, whose `crs` may be stated."""
    points, boxes = shapely.get_coordinates(shapes), shapely.bounds(shapes)
    typical = np.quantile((boxes[:, 2:] - boxes[:, :2]).max(axis=1), 0.5, method="lower")
    if not reading.units:
        system = _system(path, crs or "OGC:CRS84")
        if system.is_projected or (system.is_geographic and typical < _LARGEST_ROOM):
            return _local(path, system, points)
    size = np.ptp(points, axis=0)
    assumed = 1.0 if SHORTEST_PLAN <= size.max() <= LONGEST_PLAN else None
    if reading.units and typical * UNITS[reading.units] < 1e-3:
        raise InputError(f"{path} seems to be in degrees, so leave out `units`")
    unit = metres_per_unit(path, reading, size, assumed)
    doubt = Doubt("the coordinates are not degrees, and are taken as metres; if not, give `units`")
    return MapProjection(lambda xy: xy * unit, None, unit, () if reading.units else (doubt,))


def _system(path: Path, name: str) -> pyproj.CRS:
    try:
        return pyproj.CRS(name)
    except pyproj.exceptions.CRSError as error:
        raise InputError(
            f"{path} has an unknown coordinate system, {name!r:.60}: save it in WGS 84, "
            "or give `units`"
        ) from error


def _local(path: Path, system: pyproj.CRS, points: Floats) -> MapProjection:
    """A transverse Mercator projection about the corner, since a map's own may stretch lengths."""
    to_earth = pyproj.Transformer.from_crs(system, "OGC:CRS84", always_xy=True)

    def in_degrees(points: Floats) -> tuple[Floats, Floats]:
        # PROJ can be set to download the grids that shift one datum to another.
        was_online = pyproj.network.is_network_enabled()
        pyproj.network.set_network_enabled(False)
        try:
            return to_earth.transform(*points.T)  # type: ignore[no-any-return]
        finally:
            pyproj.network.set_network_enabled(was_online)

    east, north = in_degrees(points)
    if not ((np.abs(north) <= 90) & (np.abs(east) <= 360)).all():
        raise InputError(
            f"{path} has points that are not on the earth: longitude must come before latitude"
        )
    west = (east % 360 if np.ptp(east) > 180 else east).min()
    origin = round(float(north.min()), 7), round(float(west + 180) % 360 - 180, 7)
    local = pyproj.Proj(proj="tmerc", lat_0=origin[0], lon_0=origin[1], ellps="WGS84")
    if not np.abs(local(east, north)).max() < _WIDEST_MAP:
        raise InputError(
            f"{path} spans more than {_WIDEST_MAP // 1000} km: "
            "remove the features that are not of this building"
        )
    return MapProjection(lambda xy: np.column_stack(local(*in_degrees(xy))), origin)
