"""Turns one DXF entity into shapes, in the coordinates of the block that holds it."""

from itertools import pairwise
from typing import Any

import numpy as np
from ezdxf import path as paths
from ezdxf.entities.boundary_paths import LineEdge
from ezdxf.lldxf.const import VTX_SPLINE_FRAME_CONTROL_POINT
from ezdxf.math import Vec3

from bisub.core.arrays import Floats
from bisub.placement.readers.dxf.curves import curve_points
from bisub.placement.readers.vector.layers import Role
from bisub.placement.readers.vector.shapes import Form, Shape, rescaled

AREAS = {"HATCH", "MPOLYGON", "SOLID", "TRACE"}
_CURVES = {"ARC", "CIRCLE", "ELLIPSE", "SPLINE", "HELIX"}
_LONGEST_MITRE = 4  # In widths of the polyline.


def shapes_of(entity: Any, role: Role) -> list[Shape] | None:
    """What the entity draws, or `None` if that cannot be told."""
    kind = entity.dxftype()
    if kind == "LINE":
        return [Shape(role, np.array([entity.dxf.start.xyz[:2], entity.dxf.end.xyz[:2]]), [2])]
    if kind == "MLINE":
        return _multiline(entity, role)
    if (points := curve_points(entity)) is not None:
        return [Shape(role, points, [len(points)])] if len(points) > 1 else []
    if kind in _CURVES or kind in AREAS:
        return _outline(entity, role)
    if kind == "LWPOLYLINE" or (kind == "POLYLINE" and entity.get_mode().endswith("Polyline")):
        return _polyline(entity, role)
    if role == Role.IGNORED:
        return []
    if (faces := _faces(entity)) is None:
        return None
    rings = [np.array([Vec3(point).xyz for point in (*face, face[0])]) for face in faces if face]
    return [Shape.of(role, rings, Form.FACES)] if rings else []


def _outline(entity: Any, role: Role) -> list[Shape]:
    kind = entity.dxftype()
    if kind == "HATCH":
        entity.paths.paths = [boundary for boundary in entity.paths if _joins_up(boundary)]
    elif kind in ("SOLID", "TRACE") and not entity.dxf.hasattr("vtx3"):
        entity.dxf.vtx3 = entity.dxf.vtx2
    loops = [_points(part) for part in paths.make_path(entity).sub_paths() if len(part)]
    return [Shape.of(role, loops, Form.HATCH if kind in AREAS else Form.LINES)] if loops else []


def _polyline(entity: Any, role: Role) -> list[Shape]:
    old = entity.dxftype() == "POLYLINE"
    if old:  # A smoothed polyline also stores the frame of its spline, which is not drawn.
        drawn = [v for v in entity.vertices if not v.dxf.flags & VTX_SPLINE_FRAME_CONTROL_POINT]
        entity.vertices[:] = drawn or entity.vertices
    wide = len(entity) > 1 and entity.has_width and not (old and entity.is_3d_polyline)
    return (_band(entity, role) if wide else []) or _outline(entity, role)


def _band(entity: Any, role: Role) -> list[Shape]:
    """A wide polyline as its true outline, which then scales with its block along each axis."""
    from ezdxf.render.trace import TraceBuilder

    quads = np.array(
        [[tuple(p) for p in face] for face in TraceBuilder.from_polyline(entity).faces()]
    )
    if not quads.size:
        return []
    if entity.dxftype() == "POLYLINE":
        widths = [entity.dxf.default_start_width, entity.dxf.default_end_width]
        widths += [max(vertex.format("se")) for vertex in entity.vertices]
    else:
        widths = [entity.dxf.const_width, np.max(entity.get_points("se"))]
    # At a hairpin bend, the mitre would reach far across the room.
    longest = _LONGEST_MITRE * np.abs(widths).max()
    quads = rescaled(quads, lambda across: np.minimum(across, longest))
    ocs = entity.ocs()
    axes = np.array([ocs.ux.xyz[:2], ocs.uy.xyz[:2]])
    return [Shape.of(role, list(quads @ axes), Form.BAND)]


def _multiline(entity: Any, role: Role) -> list[Shape] | None:
    """An MLINE's lines. ezdxf draws it unless it has no style, or has cuts for doors."""
    vertices = [*entity.vertices, *entity.vertices[: int(entity.is_closed)]]
    cut = any(len(stops) > 2 for vertex in vertices for stops in vertex.line_params)
    if not cut and (parts := list(entity.virtual_entities())):
        return [shape for part in parts for shape in shapes_of(part, role) or []]
    lines = []
    for first, second in pairwise(vertices):
        # Each line has its offset along the mitre, then where its pen goes down and up in turn.
        for (offset, *stops), following in zip(first.line_params, second.line_params, strict=False):
            start = first.location + first.miter_direction * offset
            along = second.location + second.miter_direction * following[0] - start
            marks = [start + first.line_direction * stop for stop in stops or [0]] + [start + along]
            pairs = zip(marks[::2], marks[1::2], strict=False)
            lines += [np.array([down.xyz[:2], up.xyz[:2]]) for down, up in pairs]
    return [Shape.of(role, lines)] if lines else None


def _faces(entity: Any) -> list[Any] | None:
    """The corners of each face of a 3D entity."""
    match entity.dxftype():
        case "3DFACE":
            return [entity.wcs_vertices()]
        case "MESH":
            corners = list(entity.vertices)
            return [[corners[i] for i in face] for face in (*entity.faces, *entity.edges)]
        case "POLYLINE" if entity.is_poly_face_mesh:
            return [list(face.points()) for face in entity.indexed_faces()[1]]
        case "POLYLINE":
            grid = entity.get_mesh_vertex_cache()
            rows = [*range(entity.dxf.m_count), *[0] * entity.is_m_closed]
            columns = [*range(entity.dxf.n_count), *[0] * entity.is_n_closed]
            return [
                [grid[m, n], grid[m, next_n], grid[next_m, next_n], grid[next_m, n]]
                for m, next_m in pairwise(rows)
                for n, next_n in pairwise(columns)
            ]
        case "3DSOLID" | "REGION" | "BODY":
            return _solid_faces(entity)
    return None


def _solid_faces(entity: Any) -> list[Any] | None:
    """A solid's faces, or `None` unless all are flat, straight-edged and without holes."""
    from ezdxf.acis.dxf import load_dxf
    from ezdxf.acis.mesh import mesh_from_body

    try:
        bodies = load_dxf(entity)
        shells = [shell for body in bodies for lump in body.lumps() for shell in lump.shells()]
        loops = sum(len(face.loops()) for shell in shells for face in shell.faces())
        meshes = [mesh for body in bodies for mesh in mesh_from_body(body)]
    except Exception:  # The format is private, and the parser knows only some of its versions.
        return None
    faces = [face for mesh in meshes for face in mesh.faces_as_vertices()]
    return faces if faces and len(faces) == loops else None


def _joins_up(boundary: Any) -> bool:
    """Whether a hatch's edges form a chain. Loose ones would be joined across the building."""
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
