"""Flattens a DXF drawing's blocks and curves into polylines in its own coordinates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ezdxf import path as paths
from ezdxf.entities.boundary_paths import LineEdge

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.placement.readers.layers import Role, role_of

_DEEPEST = 32
_MOST_LINES = 2_000_000
_LINES = {"LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "3DFACE"}
_AREAS = {"HATCH", "MPOLYGON", "SOLID", "TRACE"}
_DRAWN = (Role.WALL, Role.DOOR, Role.WINDOW, Role.UNNAMED)


class Shape(NamedTuple):
    role: Role
    points: Floats
    """Rows of x and y, for one polyline after another."""
    ends: list[int]
    filled: bool = False
    width: float = 0.0


def used_layers(path: Path, layout: Any) -> set[str]:
    """The layers that hold anything. Refuses blocks past the limits without expanding them."""
    layers: set[str] = set()
    known: dict[str, tuple[int, int]] = {}

    def measure(entities: Iterable[Any], depth: int) -> tuple[int, int]:
        count, levels = 0, 0
        for entity in entities:
            layers.add(entity.dxf.get("layer", "0") if entity.dxf.is_supported("layer") else "0")
            count += len(entity) if entity.dxftype() in ("LWPOLYLINE", "POLYLINE") else 1
            if entity.dxftype() == "INSERT" and (block := entity.block()) is not None:
                if block.name not in known and depth < _DEEPEST:
                    known[block.name] = measure(block, depth + 1)
                inside, below = known.get(block.name, (0, 0))
                count += max(inside, 1) * entity.mcount
                levels = max(levels, below + 1)
                if depth + levels > _DEEPEST:
                    raise InputError(
                        f"{path} has blocks that contain themselves, "
                        f"or that nest past the limit of {_DEEPEST} levels"
                    )
        return count, levels

    if measure(layout, 0)[0] > _MOST_LINES:
        raise InputError(f"the blocks of {path} expand past the limit of {_MOST_LINES:,} lines")
    return layers


def shapes_of(layout: Any, roles: dict[str, Role], *, unnamed: bool) -> list[Shape]:
    """The walls, doors and windows, and if `unnamed` whatever else may be a wall."""
    blocks: dict[tuple[str, Role, bool], list[Shape]] = {}

    def walk(entities: Iterable[Any], inherited: Role | None, fixed: bool) -> Iterator[Shape]:
        for entity in entities:
            kind = entity.dxftype()
            if not (kind in _LINES or kind in _AREAS or kind in ("INSERT", "MLINE")):
                continue
            role = roles[entity.dxf.layer]
            if inherited and (entity.dxf.layer == "0" or (fixed and role != Role.HIDDEN)):
                role = inherited
            if role == Role.HIDDEN or entity.dxf.invisible:
                continue
            # Furniture symbols often borrow the walls' layer for their fill.
            if inherited == Role.IGNORED and kind in _AREAS:
                continue
            if kind == "INSERT":
                yield from insert(entity, role, fixed)
            elif role in _DRAWN and (unnamed or role != Role.UNNAMED):
                for part in entity.virtual_entities() if kind == "MLINE" else [entity]:
                    yield from _flattened(part, role)

    def insert(entity: Any, role: Role, fixed: bool) -> Iterator[Shape]:
        if (block := entity.block()) is None:
            return
        # A block named for a door is a door on whichever layer it lies.
        named = role_of(block.name)
        if role in (Role.WALL, Role.UNNAMED) and named in (Role.DOOR, Role.WINDOW):
            role, fixed = named, True
        elif role == Role.UNNAMED and named == Role.IGNORED:
            role = named
        key = (block.name, role, fixed)
        if key not in blocks:
            blocks[key] = _merged(walk(block, role, fixed))
        for copy in entity.multi_insert() if entity.mcount > 1 and blocks[key] else [entity]:
            matrix = np.array(list(copy.matrix44().rows()))
            turn, shift = matrix[:2, :2], matrix[3, :2]
            stretch = abs(turn[0, 0] * turn[1, 1] - turn[0, 1] * turn[1, 0]) ** 0.5
            for shape in blocks[key]:
                yield shape._replace(
                    points=shape.points @ turn + shift, width=shape.width * stretch
                )

    return _merged(walk(layout, None, False))


def _merged(shapes: Iterable[Shape]) -> list[Shape]:
    """One shape for all the plain lines of a role, so that a block is placed in a few steps."""
    merged: list[Shape] = []
    plain: dict[Role, list[Shape]] = defaultdict(list)
    for shape in shapes:
        if np.isfinite(shape.points).all():
            (merged if shape.filled or shape.width else plain[shape.role]).append(shape)
    for role, group in plain.items():
        starts = accumulate((len(shape.points) for shape in group), initial=0)
        ends = [
            start + end for shape, start in zip(group, starts, strict=False) for end in shape.ends
        ]
        merged.append(Shape(role, np.concatenate([shape.points for shape in group]), ends))
    return merged


def _flattened(entity: Any, role: Role) -> Iterator[Shape]:
    kind = entity.dxftype()
    if kind == "LINE":
        yield Shape(role, np.array([entity.dxf.start.xyz[:2], entity.dxf.end.xyz[:2]]), [2])
        return
    # A door's swing is no part of the outline.
    if role == Role.DOOR and kind not in ("LWPOLYLINE", "POLYLINE"):
        return
    if kind == "POLYLINE" and not (entity.is_2d_polyline or entity.is_3d_polyline):
        return
    if kind == "HATCH":
        entity.paths.paths = [boundary for boundary in entity.paths if _joins_up(boundary)]
    outline = paths.make_path(entity)
    if role == Role.DOOR and outline.has_curves:
        return
    loops = [_points(part) for part in outline.sub_paths() if len(part)]
    width = 0.0
    if kind == "LWPOLYLINE" and entity.has_width:
        width = entity.dxf.const_width or float(np.median(entity.get_points("se")))
    if loops:
        yield Shape(
            role, np.concatenate(loops), list(accumulate(map(len, loops))), kind in _AREAS, width
        )


def _joins_up(boundary: Any) -> bool:
    """Editing leaves hatches with loose edges, which would be joined across the building."""
    edges = getattr(boundary, "edges", [])
    if len(edges) < 2 or not all(isinstance(edge, LineEdge) for edge in edges):
        return True
    ends = np.array([[complex(*edge.start), complex(*edge.end)] for edge in edges])
    jumps = np.abs(ends[1:, :, None] - ends[:-1, None, :]).min(axis=(1, 2))
    return bool(jumps.max() <= np.abs(ends[:, 0] - ends[:, 1]).max())


def _points(outline: Any) -> Floats:
    corners = np.array([vertex.xyz[:2] for vertex in outline.control_vertices()])
    if not outline.has_curves:
        return corners
    tolerance = np.ptp(corners, axis=0).max() / 2000 or 1.0
    return np.array([vertex.xyz[:2] for vertex in outline.flattening(tolerance)])
