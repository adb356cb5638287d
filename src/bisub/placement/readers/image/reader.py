"""Reads an image file as a scan or a drawing."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from bisub.core.errors import InputError
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import rim
from bisub.placement.readers.raster.decode import Pixels, greys, on_white, open_image, squared
from bisub.placement.readers.raster.picture import read_picture
from bisub.placement.readers.raster.scan import UNEXPLORED
from bisub.placement.readers.raster.style import has_lettering
from bisub.placement.readers.reading import Reading


def read(path: Path, reading: Reading) -> FloorPlan:
    if isinstance(reading.scale, str):
        raise InputError(f"{path} has no paper size for a ratio: give `scale` in metres per pixel")
    image, aspect = open_image(path, reading.page)
    if not (reading.scale or reading.width or reading.between):
        beside = path.with_suffix(".yaml")
        raise InputError(
            f"{path} needs a scale: give `scale` (metres per pixel), `width` or `between`"
            + (f", or read {beside} instead" if beside.is_file() else "")
        )
    across = reading.scale or reading.measured(aspect)
    picture = _flattened(squared(path, image, aspect))
    plan = read_picture(path, picture, across and across * min(aspect, 1), reading)
    if aspect == 1 or not reading.scale:
        return plan
    doubt = (
        f"its pixels are {aspect:.3g} times as tall as wide, and `scale` is taken as their width"
    )
    return replace(plan, doubts=(Doubt(doubt), *plan.doubts))


def _flattened(image: Image.Image) -> Pixels:
    """Transparency is the outside where the floor is painted white, and otherwise it is paper."""
    picture = on_white(image, image.mode.removesuffix("A"))
    if "A" not in image.mode:
        return picture
    grey, clear = greys(picture), np.asarray(image.getchannel("A")) < 128
    if rim(clear).mean() > 0.25 and np.mean((grey >= 250) & ~clear) > 0.5 * np.mean(~clear):
        return picture if has_lettering(grey, 255) else np.where(clear, UNEXPLORED, grey)
    return picture
