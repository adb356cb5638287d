"""Loads the features of a GeoJSON file, with the other files of its IMDF set if it has any."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import shapely.geometry

from bisub.core.errors import InputError
from bisub.placement.readers.archives import require_size, unpacked
from bisub.placement.readers.vector.polygon_grid import Geometry

_MOST_BYTES = 100_000_000
_SUFFIXES = (".geojson", ".json")
_IMDF_FILE = re.compile(
    r"(|.*[-_ .])(unit|opening|level|fixture|kiosk|detail|footprint|anchor|occupant|amenity|section"
    r"|geofence|venue|building|address|relationship|manifest)s?",
    re.IGNORECASE,
)
_NAME_KEYS = ("name", "name:en", "room_name", "roomname", "name_long", "label", "title", "alt_name")
_NUMBER_KEYS = ("ref", "short_name", "room_number", "number")


@dataclass
class MapFeature:
    """A feature of a map.

    Attributes:
        id: Its identifier, or else its place in its file.
        type: Its IMDF feature type, or else the name of its file if that is one of several.
        properties: Those that have a value, with their keys in lower case.
        shape: Its geometry, or `None` if it has none that can be read.
    """

    id: str
    type: str
    properties: dict[str, Any]
    shape: Geometry | None

    def text(self, *keys: str) -> str:
        """The first of these properties that holds text or a number, in English if it can."""
        for value in map(self.properties.get, keys):
            if isinstance(value, dict):
                value = value.get("en") or next(filter(None, value.values()), None)
            if isinstance(value, str | int | float) and str(value).strip():
                return f"{value:g}" if type(value) is float else " ".join(str(value).split())
        return ""

    @property
    def name(self) -> str:
        return self.text(*_NAME_KEYS, *_NUMBER_KEYS)

    @property
    def mention(self) -> tuple[str, Geometry | None]:
        """What a message calls it, and where it is."""
        return self.name or self.id, self.shape


def load(path: Path) -> tuple[list[MapFeature], str | None, tuple[Path, ...]]:
    """The features, the name of their coordinate system if stated, and the other files read."""
    siblings: tuple[Path, ...] = ()
    if path.suffix.lower() in _SUFFIXES:
        siblings = _siblings(path)
        require_size(path, sum(file.stat().st_size for file in (path, *siblings)), _MOST_BYTES)
        files = {str(file): file.read_bytes() for file in (path, *siblings)}
    else:
        members = unpacked(path, _SUFFIXES, _MOST_BYTES)
        files = {f"{path}/{name}": data for name, data in members.items()}
    features, systems = [], set()
    for name, data in files.items():
        match = _IMDF_FILE.fullmatch(Path(name).stem)
        file_type = (match[2] if match else Path(name).stem).lower()
        if file_type == "manifest":
            continue
        if len(files) == 1 and file_type != "unit":  # One file holds the rooms, whatever its name.
            file_type = ""
        document = _document(name, data)
        if crs := document.get("crs"):
            systems.add(_crs_name(crs))
        for number, entry in enumerate(document["features"], 1):
            features.append(_feature(entry, file_type, f"feature {number} of {Path(name).name}"))
    if len(systems) > 1:
        raise InputError(f"the files of {path} differ in their `crs`: save them all in WGS 84")
    return features, next(iter(systems), None), siblings


def _siblings(path: Path) -> tuple[Path, ...]:
    """The files beside one of an IMDF set whose names differ only in the feature type."""
    own = _IMDF_FILE.fullmatch(path.stem)
    if not own:
        return ()
    found = {own[2].lower(): path}
    for file in sorted(path.parent.iterdir()):
        other = _IMDF_FILE.fullmatch(file.stem)
        if other and other[1] == own[1] and file.suffix.lower() in _SUFFIXES and file.is_file():
            found.setdefault(other[2].lower(), file)
    return tuple(file for file in found.values() if file != path) if "unit" in found else ()


def _document(name: str, data: bytes) -> dict[str, Any]:
    """A file's contents as a feature collection."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON in UTF-8: {error}") from error
    if isinstance(document, dict):
        if isinstance(document.get("features"), list):
            return document
        if document.get("type") == "Feature":
            return document | {"features": [document]}
        if document.get("type") in ("Polygon", "MultiPolygon", "GeometryCollection"):
            return document | {"features": [{"geometry": document}]}
    raise InputError(
        f"{name} is JSON but not GeoJSON, since it has no features; "
        "if it is a saved plan, give the floor plan that it was made from"
    )


def _crs_name(crs: Any) -> str:
    """The name in an old-style `crs` member. It is empty for a link, which is never followed."""
    stated = crs.get("properties") if isinstance(crs, dict) else {"name": crs}
    if not isinstance(stated, dict):
        return ""
    return f"EPSG:{stated['code']}" if "code" in stated else str(stated.get("name", ""))


def _feature(entry: Any, file_type: str, place: str) -> MapFeature:
    entry = _mapping(entry)
    stated = _mapping(entry.get("properties"))
    stated = stated | _mapping(stated.get("tags"))  # As some OpenStreetMap exports nest them.
    properties = {key.lower(): value for key, value in stated.items() if value not in (None, "")}
    try:
        shape = shapely.force_2d(shapely.geometry.shape(entry["geometry"]))
        if shape.is_empty or not (np.abs(shapely.get_coordinates(shape)) < 1e12).all():
            shape = None
    except Exception:  # Shapely raises whatever error the malformed member happens to cause.
        shape = None
    identifier = entry.get("id", properties.get("id", place))
    feature_type = entry.get("feature_type") or properties.get("feature_type") or file_type
    return MapFeature(str(identifier), str(feature_type).lower(), properties, shape)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
