"""What a map's feature is and which levels it is on, by IMDF, OpenStreetMap or common usage."""

import re
from enum import Enum, auto

import shapely

from bisub.placement.readers.geojson.features import MapFeature


class MapRole(Enum):
    """What a feature is taken for."""

    ROOM = auto()  # Floor with a wall round it.
    STAIRS = auto()  # The same, but with no wall between one flight and the next.
    OPEN = auto()  # Floor with no wall of its own.
    OUTLINE = auto()  # A level, whose floor lies between its rooms.
    FOOTPRINT = auto()  # A building, which may be wider than any one level.
    WALL = auto()
    SHAFT = auto()
    GLASS = auto()
    VOID = auto()
    DOOR = auto()
    PASSAGE = auto()
    DETAIL = auto()  # Only drawn.
    RECORD = auto()  # Facts about other features.
    OTHER = auto()


_WORDS = {
    MapRole.STAIRS: "stairs stair staircase stairway",
    MapRole.OPEN: "walkway corridor hallway unenclosedarea ramp steps escalator movingwalkway "
    "platform footbridge road terrace fieldofplay",
    MapRole.OUTLINE: "level floor storey outline",
    MapRole.FOOTPRINT: "footprint building",
    MapRole.WALL: "wall structure column pillar brick concrete drywall wood",
    MapRole.SHAFT: "shaft elevator lift",
    MapRole.GLASS: "glass window",
    MapRole.VOID: "opentobelow void vegetation",
    MapRole.DOOR: "door opening entrance",
    MapRole.DETAIL: "fixture furniture kiosk detail",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_KIND_KEYS = ("category", "room", "indoor", "type", "kind", "class", "use_type", "barrier", "layer")
_LEVEL_KEYS = ("level_id", "level", "floor", "storey", "floor_id", "floor_num", "level_name")
_MOST_LEVELS = 200


def role_in_map(feature: MapFeature) -> MapRole:
    """What a feature is taken for. A polygon that says nothing else is a room."""
    if feature.type in ("anchor", "occupant", "address", "relationship") or (
        feature.type in ("venue", "building") and "address_id" in feature.properties
    ):
        return MapRole.RECORD
    if feature.shape is None:
        return MapRole.RECORD if feature.type == "building" else MapRole.OTHER
    if feature.type in ("amenity", "section", "geofence"):
        return MapRole.OTHER
    role, door = _stated_role(feature), feature.properties.get("door")
    dimensions = shapely.get_dimensions(feature.shape)
    if role == MapRole.DOOR or (dimensions < 2 and (door or feature.text("entrance"))):
        kind = door.get("type") if isinstance(door, dict) else door
        return MapRole.PASSAGE if kind in ("no", "open") else MapRole.DOOR
    if role == MapRole.WALL and feature.text("material") == "glass":
        role = MapRole.GLASS
    if dimensions == 2:
        return role or MapRole.ROOM
    is_line = dimensions == 1 and role in (MapRole.WALL, MapRole.GLASS, MapRole.DETAIL)
    return role if role and is_line else MapRole.OTHER


def _stated_role(feature: MapFeature) -> MapRole | None:
    words = [re.sub(r"[\s_-]", "", feature.text(key).lower()) for key in _KIND_KEYS]
    own = _ROLES.get(feature.type) or _ROLES.get(feature.type.removesuffix("s"))
    if own == MapRole.DETAIL:
        return MapRole.WALL if "wall" in words else own
    if own == MapRole.DOOR or (feature.type == "level" and "ordinal" in feature.properties):
        return own
    if feature.text("highway") == "elevator":
        return MapRole.SHAFT
    role, indoor = next(filter(None, map(_ROLES.get, words)), None), feature.text("indoor")
    if role:
        return MapRole.ROOM if (role, indoor) == (MapRole.OPEN, "room") else role
    if indoor == "area":
        return MapRole.OPEN
    if feature.text("building") == "yes" or (
        feature.text("building:levels", "building:part") and not indoor
    ):
        return MapRole.FOOTPRINT
    # A file may be called "floor" or "building" and still hold the rooms.
    is_whole = own in (MapRole.OUTLINE, MapRole.FOOTPRINT) and feature.type != "footprint"
    return None if is_whole else own


def levels_of(feature: MapFeature) -> list[str]:
    """The levels that a feature is on. OpenStreetMap may give several, as "0;1" or "0-3"."""
    if feature.type == "level" and "ordinal" in feature.properties:
        return [feature.id]
    levels: list[str] = []
    for text in f"{feature.text(*_LEVEL_KEYS)};{feature.text('repeat_on')}".split(";"):
        span = re.fullmatch(r"(-?\d{1,3})-(-?\d{1,3})", text.strip())
        if span and 0 < int(span[2]) - int(span[1]) < _MOST_LEVELS:
            levels += map(str, range(int(span[1]), int(span[2]) + 1))
        elif text.strip():
            levels.append(text.strip())
    return levels


def height_of(level: str) -> float | None:
    """How many levels above the ground a name such as "2", "F2", "B1" or "ground" stands for."""
    if re.fullmatch(r"g|gf|ground( floor)?", level, re.IGNORECASE):
        return 0.0
    match = re.fullmatch(r"([a-z]*)[ _]?(-?\d{1,3}(\.\d+)?)[a-z ]*", level.lower())
    return float(match[2]) * (-1 if match[1] in ("b", "basement") else 1) if match else None
