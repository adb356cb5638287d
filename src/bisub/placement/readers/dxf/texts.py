"""Turns a DXF drawing's texts and attributes into lines of text, each with its centre."""

import cmath
import re
from typing import Any

import numpy as np
from ezdxf.lldxf.encoding import decode_dxf_unicode

from bisub.placement.readers.vector.layers import Role, is_about_rooms
from bisub.placement.readers.vector.shapes import Form, Shape

TEXTS = {"TEXT", "MTEXT", "ATTRIB"}
_LETTER_WIDTH, _LINE_PITCH = 0.8, 1.67  # In heights of a capital.
_ROOM_TAG = re.compile(r"(room|raum|space)[\W_]*(name|no|nr|num\w*|)#?", re.IGNORECASE)


def text_shapes(entity: Any, layer: str) -> list[Shape]:
    """A shape for each line. Its role is `Role.ROOM` if its layer or its tag says so."""
    dxf, kind = entity.dxf, entity.dxftype()
    if kind == "ATTRIB" and entity.is_invisible:
        return []
    lines = decode_dxf_unicode(entity.plain_text()).splitlines()
    if kind == "MTEXT":
        anchor, height = dxf.insert, dxf.char_height
        along = cmath.rect(height, np.radians(entity.get_rotation()))
        down, across = divmod(dxf.attachment_point - 1, 3)
    else:
        _, first, second = entity.get_placement()
        anchor, height = entity.ocs().to_wcs(first.lerp(second) if second else first), dxf.height
        along = cmath.rect(height, np.radians(dxf.rotation))
        across = dxf.halign if dxf.halign < 3 else 1
        down = 1 if dxf.halign == 4 else min(2, 3 - dxf.valign)
    is_stated = is_about_rooms(layer) or (kind == "ATTRIB" and _ROOM_TAG.fullmatch(dxf.tag))
    role, shapes = Role.ROOM if is_stated else Role.IGNORED, []
    top = down / 2 * (1 + _LINE_PITCH * (len(lines) - 1))
    for number, line in enumerate(map(str.strip, lines)):
        right = (1 - across) / 2 * _LETTER_WIDTH * len(line)
        centre = complex(anchor.x, anchor.y) + along * complex(
            right, top - 0.5 - _LINE_PITCH * number
        )
        points = np.array([centre, centre + along]).view(np.float64).reshape(2, 2)
        if line and np.isfinite(points).all():
            shapes.append(Shape(role, points, [2], Form.TEXT, layer=layer, text=line))
    return shapes
