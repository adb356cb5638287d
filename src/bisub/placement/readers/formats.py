"""Picks the reader for a file."""

from pathlib import Path

import numpy as np
from PIL import Image

from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.reading import Reading


def read_plan(path: Path, reading: Reading) -> FloorPlan:
    if reading.scale is None:
        raise InputError(f"{path} needs a scale: give --scale in metres a pixel")
    try:
        with Image.open(path) as image:
            grey = np.asarray(image.convert("L"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return FloorPlan(grey >= 250, reading.scale, source=path)
