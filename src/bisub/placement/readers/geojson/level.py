"""Makes the walls, doors and floor of one level of a map, which states only its areas."""

import re

import numpy as np
import shapely

from bisub.placement.floor_plan import Doubt
from bisub.placement.readers.geojson.features import MapFeature
from bisub.placement.readers.geojson.tags import MapRole
from bisub.placement.readers.vector.polygon_grid import (
    Geometry,
    centre_line,
    pieces_of,
    polygons_of,
    united,
    without_gaps,
    without_slivers,
)
from bisub.placement.readers.vector.polygons import FloorPolygons, StatedRoom, listed

FLOORS = (MapRole.ROOM, MapRole.STAIRS, MapRole.OPEN)
_THICKEST_WALL = 0.6  # Metres. A narrower gap between two areas is the wall between them.
_CRACK = 0.04  # Metres. A narrower one comes of rounding their coordinates.
_DOOR_WIDTH = 0.9  # Metres, for a door that is a point and states none.
_FILLED = 0.3  # The share of a polygon that others must cover for it to be their outline.
_OVERLAP = 2.0  # Square metres.

MapLevel = dict[MapRole, list[MapFeature]]
"""The features of a level by their roles, with an empty list for any role that it lacks."""


def level_polygons(level: MapLevel) -> FloorPolygons:
    """All but the doors."""
    _find_outlines(level)

    def shapes(*roles: MapRole) -> list[Geometry]:
        return [feature.shape for role in roles for feature in level[role]]

    solids = shapes(MapRole.WALL, MapRole.SHAFT)
    stated = shapes(*FLOORS, MapRole.VOID, MapRole.GLASS) + solids
    areas = without_gaps(united(stated), _CRACK)
    outline = united(shapes(MapRole.OUTLINE) or shapes(MapRole.FOOTPRINT))
    between = without_slivers(outline - areas, _THICKEST_WALL)
    building = without_gaps(united([areas, outline]), _THICKEST_WALL)
    gaps = polygons_of(shapely.difference(building, shapely.union(areas, between)))
    stairs = without_gaps(united(shapes(MapRole.STAIRS)), _CRACK)
    walled = polygons_of([building, stairs, *shapes(MapRole.ROOM)])
    polygons = FloorPolygons(
        rooms=[StatedRoom(each.name, each.shape) for role in FLOORS for each in level[role]],
        floor=[building],
        walls=[*shapely.boundary(walled), *solids, *(gap for gap in gaps if gap.area > 1e-3)],
        glass=shapes(MapRole.GLASS),
        voids=shapes(MapRole.VOID),
        details=shapes(MapRole.DETAIL),
    )
    others = level[MapRole.OTHER]
    for what, features in {
        "rooms overlap, and the walls of both are kept": _overlapping(level[MapRole.ROOM]),
        "shafts and lifts are not taken as floor": level[MapRole.SHAFT],
        "features whose geometry is missing or damaged are left out": [
            each for each in others if each.shape is None
        ],
        "features that are not rooms, walls or doors are left out": [
            each for each in others if each.shape is not None
        ],
    }.items():
        polygons.doubts += listed(what, (feature.mention for feature in features))
    return polygons


def add_doors(polygons: FloorPolygons, level: MapLevel, cell: float) -> None:
    """Cut the level's doors and passages through the walls that they lie on or beside."""
    barriers = pieces_of(polygons.walls + polygons.glass)
    edges = shapely.STRtree([each.boundary if each.area else each for each in barriers])
    astray = []
    for role, cuts in ((MapRole.DOOR, polygons.doors), (MapRole.PASSAGE, polygons.passages)):
        for feature in level[role]:
            for piece in pieces_of(feature.shape):
                near = edges.query_nearest(piece, max_distance=_THICKEST_WALL)
                if not near.size:
                    astray += [feature.mention] if role == MapRole.DOOR else []
                    continue
                line = _span(piece, edges.geometries[near[0]], feature.text("width"))
                # Stopping short of the ends spares a wall that meets this one at a jamb.
                inset = min(0.71 * cell, line.length / 4)
                line = shapely.LineString(shapely.line_interpolate_point(line, [inset, -inset]))
                cuts.append(line.buffer(_THICKEST_WALL + cell, cap_style="flat"))
    polygons.doubts += listed("doors that lie on no wall are left out", astray)
    if level[MapRole.ROOM] and not polygons.doors and not polygons.passages:
        message = (
            "the map has no doors or openings here, so every room is taken to be walled all "
            "round; an open shop front or an archway needs a correction"
        )
        polygons.doubts.append(Doubt(message))


def _span(door: Geometry, wall: Geometry, width: str) -> Geometry:
    """The line from jamb to jamb of a door that is a line, a polygon or a point."""
    if door.area:
        return centre_line(door)[0]
    if door.length and not door.is_closed:
        return shapely.LineString(shapely.get_coordinates(door)[[0, -1]])
    metres = re.fullmatch(r"(\d(\.\d+)?) ?m?", width)
    half = (float(metres[1]) if metres and float(metres[1]) else _DOOR_WIDTH) / 2
    point = door.centroid
    ring = min(pieces_of(wall), key=point.distance)
    corners = shapely.get_coordinates(shapely.remove_repeated_points(ring))
    sides = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    nearest = shapely.distance(sides, point).argmin()
    step = (corners[nearest + 1] - corners[nearest]) * half / sides[nearest].length
    return shapely.LineString([point.coords[0] - step, point.coords[0] + step])


def _find_outlines(level: MapLevel) -> None:
    """Take a room for an outline if other areas fill much of it."""
    areas = [feature.shape for role in FLOORS for feature in level[role]]
    tree, sizes = shapely.STRtree(shapely.point_on_surface(areas)), shapely.area(areas)
    rooms: list[MapFeature] = []
    for room, size in zip(level[MapRole.ROOM], sizes, strict=False):
        held = sizes[tree.query(room.shape, "contains")]
        held = held[held < 0.95 * size]
        is_outline = room.type != "unit" and len(held) > 1 and held.sum() > _FILLED * size
        (level[MapRole.OUTLINE] if is_outline else rooms).append(room)
    level[MapRole.ROOM] = rooms


def _overlapping(rooms: list[MapFeature]) -> list[MapFeature]:
    """The rooms that lie partly, but not wholly, in another."""
    shapes = np.array([room.shape for room in rooms], dtype=object)
    first, second = shapely.STRtree(shapes).query(shapes, "overlaps")
    shared = shapely.area(shapely.intersection(shapes[first], shapes[second]))
    smaller = np.minimum(shapely.area(shapes[first]), shapely.area(shapes[second]))
    return [rooms[n] for n in np.unique(first[(shared > _OVERLAP) & (shared < 0.95 * smaller)])]
