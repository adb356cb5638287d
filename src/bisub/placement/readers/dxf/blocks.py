"""Expands a DXF drawing's blocks and references into the shapes that a CAD program would show."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from ezdxf.math import BoundingBox2d
from ezdxf.xclip import XClip

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.placement.readers.dxf.entities import AREAS, shapes_of
from bisub.placement.readers.dxf.files import DxfFile, is_reference
from bisub.placement.readers.dxf.texts import TEXTS, text_shapes
from bisub.placement.readers.dxf.underlays import UNDERLAYS, underlay_shape
from bisub.placement.readers.vector.layers import BUILT, Layer, LayerState, Role, role_of
from bisub.placement.readers.vector.shapes import Clip, Shape, merged

_ANNOTATIONS = {
    *("ATTDEF", "RTEXT", "ARCALIGNEDTEXT", "ACAD_TABLE", "SHAPE"),
    *("DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION", "TOLERANCE"),
    *("LEADER", "MLEADER", "MULTILEADER", "POINT", "XLINE", "RAY", "VIEWPORT", "LIGHT"),
    *("SECTIONOBJECT", "GEOPOSITIONMARKER"),
}
_NEVER_WALLS = {"WIPEOUT", "OLEFRAME", "OLE2FRAME"}
_BYTES_PER_POINT = 150  # To place it, measure the drawing and paint it.


class _Within(NamedTuple):
    """The block that entities lie in, whose own `layer` stands for their layer 0.

    If `fixed`, the block is named for a door or a window, and all that it shows is one.
    """

    layer: Layer
    fixed: bool = False


class Expansion:
    """The shapes of a drawing's model space.

    Args:
        drawing: The file, with its references opened.
        layers: Every layer that holds anything.

    Attributes:
        shapes: Every line, text and underlay that is shown.
        doubts: What was left out, or read on an assumption, perhaps with repeats.
    """

    def __init__(self, drawing: DxfFile, layers: dict[str, Layer]) -> None:
        self._layers = layers
        walled = any(role == Role.WALL and not any(state) for role, state, _ in layers.values())
        self._needed = BUILT if walled else (*BUILT, Role.UNNAMED)
        self._blocks: dict[tuple[DxfFile, str, _Within], list[Shape]] = {}
        self._points = 0
        self._checked = 0
        self.doubts: list[str] = []
        self.shapes = merged(self._walk(drawing, drawing.document.modelspace(), None))

    def _walk(
        self, file: DxfFile, entities: Iterable[Any], within: _Within | None
    ) -> Iterator[Shape]:
        for entity in entities:
            kind = entity.dxftype()
            if kind in _ANNOTATIONS or (
                entity.dxf.is_supported("invisible") and entity.dxf.invisible
            ):
                continue
            name = file.layer_of(entity)
            layer = within.layer if within and name == "0" else self._layers[name]
            if within and within.fixed:
                layer = layer._replace(role=within.layer.role)
            if layer.state.frozen:
                continue
            if kind == "INSERT":
                yield from self._insert(file, entity, _Within(layer, bool(within and within.fixed)))
                yield from self._walk(file, entity.attribs, _Within(layer))
            elif layer.state.off:
                continue
            elif kind in TEXTS:
                yield from text_shapes(entity, layer.name)
            elif kind in UNDERLAYS:
                if layer.role != Role.IGNORED:
                    yield from underlay_shape(file, entity, layer.role)
            else:
                # Furniture symbols often borrow the walls' layer for their fill.
                is_fill = within and within.layer.role == Role.IGNORED and kind in AREAS
                shapes = self._entity(file, entity, Role.IGNORED if is_fill else layer.role)
                yield from (shape._replace(layer=layer.name) for shape in shapes)

    def _entity(self, file: DxfFile, entity: Any, role: Role) -> list[Shape]:
        kind = entity.dxftype()
        if role not in self._needed:
            return _as_far_as_readable(entity, role)
        shapes = shapes_of(entity, role)
        if shapes is None and (shapes := _stored_picture(entity, role)):
            self.doubts.append(
                f"{_named(file, entity)} is read from the picture that is stored with it"
            )
        if shapes is None or not all(np.isfinite(shape.points).all() for shape in shapes):
            cause = "is not read" if shapes is None else "has a coordinate that is not a number"
            may_be_wall = role == Role.WALL and shapes is None and kind not in _NEVER_WALLS
            self._leave_out(file, f"{_named(file, entity)} {cause}", may_be_wall)
            return []
        return shapes

    def _insert(self, file: DxfFile, entity: Any, within: _Within) -> Iterator[Shape]:
        role = within.layer.role
        # A block named for a door is a door on whichever layer it lies.
        named = role_of(entity.dxf.name)
        block = entity.block()
        if block is not None and is_reference(block) and file.references.get(block.name):
            named = Role.UNNAMED  # A whole drawing, whose layers speak for themselves.
        if role in (*BUILT, Role.UNNAMED) and named in (Role.DOOR, Role.WINDOW):
            within = _Within(within.layer._replace(role=named), fixed=True)
        elif role == Role.UNNAMED and named == Role.IGNORED:
            within = within._replace(layer=within.layer._replace(role=named))
        if block is None:
            fault = f"block {entity.dxf.name!r} is inserted but not defined"
            self._leave_out(file, fault, within.layer[:2] == (Role.WALL, LayerState()))
            return
        if not file.shows(block):
            return
        other = file.reference(block) if is_reference(block) else None
        if is_reference(block) and other is None:
            self._miss(file, block, within.layer.role)
            return
        if (key := (file, block.name, within)) not in self._blocks:
            content = other.document.modelspace() if other else block
            self._blocks[key] = merged(self._walk(other or file, content, within))
        if not (shapes := self._blocks[key]):
            return
        if other:
            matrix = self._into_block(file, other, entity)
            shapes = [shape.moved(matrix) for shape in shapes]
        if clip := _clip(entity):
            shapes = [shape._replace(clips=(*shape.clips, clip)) for shape in shapes]
        self._reserve(file, entity.mcount * sum(len(shape.points) for shape in shapes))
        for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
            matrix = np.array(list(copy.matrix44().rows()))
            if not np.isfinite(matrix).all():
                self.doubts.append(f"{_named(file, entity)} has a coordinate that is not a number")
                return
            yield from (shape.moved(matrix) for shape in shapes)

    def _into_block(self, file: DxfFile, other: DxfFile, insert: Any) -> Floats:
        """The matrix from a referred file's coordinates to those of the block for it."""
        factor = other.unit / file.unit if other.unit and file.unit else 1.0
        scale = math.sqrt(abs(insert.dxf.xscale * insert.dxf.yscale)) or 1.0
        # CAD programs put the change of units into the insert's scale. Scripts often do not.
        if abs(math.log(scale / factor)) <= abs(math.log(scale)) + 1e-3:
            factor = 1.0
        else:
            self.doubts.append(
                f"{other.path.name} states other units, so it is scaled by {factor:.4g}"
            )
        matrix = np.diag([factor, factor, factor, 1.0])
        base = np.array([*other.document.header.get("$INSBASE", (0, 0, 0)), 0][:3])
        matrix[3, :3] = insert.block().block.dxf.base_point.xyz - factor * base
        return matrix

    def _miss(self, file: DxfFile, block: Any, role: Role) -> None:
        name = block.block.dxf.get("xref_path") or block.name
        if role in (Role.WALL, Role.UNNAMED):
            raise InputError(
                f"{file.path} refers to {name}, which may hold walls: put that beside it, "
                "or bind or detach the reference"
            )
        self.doubts.append(f"{file.path.name} refers to {name}, which is not beside it")

    def _leave_out(self, file: DxfFile, fault: str, may_be_wall: bool) -> None:
        if may_be_wall:
            raise InputError(
                f"{file.path}: {fault}, and may be a wall: explode it to lines, delete it, "
                "or choose other layers with `layers`"
            )
        self.doubts.append(fault)

    def _reserve(self, file: DxfFile, points: int) -> None:
        """Count points that are about to be made, and check the memory each time they double."""
        self._points += points
        if self._points > 2 * self._checked:
            self._checked = self._points
            job = f"expanding the blocks of {file.path}"
            require_memory(self._points * _BYTES_PER_POINT, job, "export fewer layers")


def _named(file: DxfFile, entity: Any) -> str:
    return f"{entity.dxftype()} on layer {file.layer_of(entity)!r}"


def _as_far_as_readable(entity: Any, role: Role) -> list[Shape]:
    """The shapes of an entity that is no part of the building, so that a fault in it is no loss."""
    try:
        shapes = shapes_of(entity, role) or []
    except Exception:  # ezdxf checks an entity's geometry only as it is used.
        return []
    return [shape for shape in shapes if np.isfinite(shape.points).all()]


def _stored_picture(entity: Any, role: Role) -> list[Shape] | None:
    """The lines that an add-on's entity keeps for programs that do not have the add-on."""
    from ezdxf.proxygraphic import ProxyGraphic, ProxyGraphicError

    if not entity.proxy_graphic:
        return None
    try:
        parts = list(ProxyGraphic(entity.proxy_graphic, entity.doc).virtual_entities())
    except ProxyGraphicError:
        return None
    return [shape for part in parts for shape in shapes_of(part, role) or []] or None


def _clip(insert: Any) -> Clip | None:
    """The boundary that XCLIP set, in the block's coordinates."""
    xclip = XClip(insert)
    if not xclip.is_clipping_enabled:
        return None
    if xclip.is_inverted_clip:
        return Clip.of(xclip.get_block_clipping_path().inner_polygon(), inverted=True)
    boundary: Any = xclip.get_spatial_filter()
    corners = boundary.boundary_vertices
    if len(corners) == 2:  # ezdxf would make this rectangle only after turning its two corners.
        corners = BoundingBox2d(corners).rect_vertices()
    return Clip.of(boundary.inverse_insert_matrix.transform_vertices(corners)) if corners else None
