"""Images and PDF pages that lie under a DXF drawing, and the walls that are found in them."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ezdxf.math import BoundingBox2d, Vec3
from PIL import Image

from bisub.core.errors import InputError, import_extra
from bisub.placement.readers.dxf.files import DxfFile
from bisub.placement.readers.raster.decode import Greys, on_white, open_image, squared
from bisub.placement.readers.reading import Reading
from bisub.placement.readers.vector.layers import Role
from bisub.placement.readers.vector.shapes import Clip, Form, Shape

UNDERLAYS = {"IMAGE", "PDFUNDERLAY", "PDFREFERENCE", "DWFUNDERLAY", "DGNUNDERLAY"}
_CLIP_INSIDE = 16  # In an underlay's flags.


class Underlay(NamedTuple):
    """The file's name as the drawing has it, where it was found, its layer and its page."""

    name: str
    path: Path | None
    layer: str
    page: int | None = None


def underlay_shape(file: DxfFile, entity: Any, role: Role) -> list[Shape]:
    """Where the picture lies. An image's axes span it, and a PDF page's span an inch of paper."""
    dxf, page = entity.dxf, None
    if entity.dxftype() == "IMAGE":
        definition, shown = entity.image_def, dxf.flags & entity.SHOW_IMAGE
        origin, right, up = (
            dxf.insert,
            dxf.u_pixel * dxf.image_size.x,
            dxf.v_pixel * dxf.image_size.y,
        )
        clipped = dxf.clipping and dxf.flags & entity.USE_CLIPPING_BOUNDARY
        boundary, inverted = entity.boundary_path_wcs() if clipped else [], dxf.clip_mode
    else:
        definition, shown = entity.get_underlay_def(), entity.on
        to_world = entity.ocs().to_wcs
        origin = to_world(dxf.insert)
        right = to_world(Vec3.from_deg_angle(dxf.rotation, dxf.scale_x))
        up = to_world(Vec3.from_deg_angle(dxf.rotation + 90, dxf.scale_y))
        corners = entity.boundary_path if entity.clipping else []
        corners = BoundingBox2d(corners).rect_vertices() if len(corners) == 2 else corners
        boundary = [origin + right * corner[0] + up * corner[1] for corner in corners]
        inverted = dxf.flags & _CLIP_INSIDE
        sheet = definition.dxf.get("name", "") if definition else ""
        page = max(int(sheet), 1) if sheet.isdecimal() else 1
    if not shown:
        return []
    name = definition.dxf.get("filename", "") if definition else ""
    readable = page is None or entity.dxftype().startswith("PDF")
    underlay = Underlay(name, file.beside(name) if readable else None, file.layer_of(entity), page)
    points = np.array([point.xyz[:2] for point in (origin, origin + right, origin + up)])
    clips = (Clip.of(boundary, bool(inverted)),) if boundary else ()
    return [Shape(role, points, [3], Form.UNDERLAY, clips, underlay)]


class Backdrop:
    """An underlay's picture, and its place in the drawing."""

    def __init__(self, drawing: Path, shape: Shape) -> None:
        underlay: Underlay = shape.underlay
        if underlay.path is None:
            raise InputError(
                f"{drawing} shows {underlay.name or 'an underlay'}, which may hold its walls: "
                "put that beside it as an image or a PDF, or detach it"
            )
        self.path, self._clips = underlay.path, shape.clips
        self._origin, self._axes = shape.points[0], shape.points[1:] - shape.points[0]
        if underlay.page is None:
            image = open_image(self.path, as_stored=True).image
        else:
            import_extra("pypdfium2", "pdf")
            from bisub.placement.readers.pdf.page import open_page

            with open_page(self.path, underlay.page) as page:
                image = Image.fromarray(page.render(None)[0])
                self._axes *= np.array(page.size)[:, None] / 72
        width, height = np.hypot(*self._axes.T) / image.size
        if not width * height > 0:
            raise InputError(f"{drawing} shows {underlay.name} at no size: detach it")
        self._grey: Greys = on_white(squared(self.path, image, height / width))

    @property
    def frame(self) -> Shape:
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
        return Shape(Role.WALL, self._origin + square @ self._axes, [5], clips=self._clips)

    def walls(self, unit: float) -> list[Shape]:
        """The picture's walls, doors and windows, in a drawing of `unit` metres per unit."""
        from bisub.placement.geometry.contours import outlines
        from bisub.placement.readers.raster.picture import read_picture

        rows, columns = self._grey.shape
        pixel = float(np.hypot(*self._axes[0])) / columns * unit
        plan = read_picture(self.path, self._grey, pixel, Reading())
        shapes = []
        for role, cells in (
            (Role.WALL, plan.wall),
            (Role.DOOR, plan.door),
            (Role.WINDOW, plan.glass),
        ):
            loops = [np.column_stack(plan.to_metres(*loop.T)) for loop in outlines(cells)]
            loops = [
                self._origin + loop / (columns * pixel, rows * pixel) @ self._axes for loop in loops
            ]
            if loops:
                shapes.append(Shape.of(role, loops, Form.HATCH)._replace(clips=self._clips))
        return shapes
