"""Scans and occupancy grids: white is floor, and every other shade blocks sight."""

from pathlib import Path

import numpy as np
from PIL import Image

from bisub.core.arrays import Bools
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.masks import dilate, erode, larger_than, opening, rim, touching
from bisub.placement.readers.doorways.doorways import with_doorways
from bisub.placement.readers.limits import LONGEST_UNDERLAY
from bisub.placement.readers.raster.decode import Greys

UNEXPLORED = 205  # The grey that robots' map savers give it.

_FAINT = 20  # Grey levels below white that may be noise.
_THICKEST_WALL, _COURTYARD = 0.7, 3.0  # Metres.


def read_scan(path: Path, grey: Greys, white: int, pixel: float) -> FloorPlan:
    """The plan in a scan whose floor has the grey level `white`, at `pixel` metres per pixel."""
    darkness = white - np.minimum(grey, white)
    if path.suffix.lower() in (".jpg", ".jpeg") or _noisy(darkness):
        floor = ~_marks_through_noise(darkness)
    else:
        floor = grey >= min(250, white - 4)
    outside, underlay = _outside(grey, floor, pixel), scan_underlay(grey)
    plan = FloorPlan(floor, pixel, outside=outside, source=path, kind="scan", underlay=underlay)
    return with_doorways(plan)


def scan_underlay(grey: Greys) -> Greys:
    """The scan at a size that suits a picture."""
    image = Image.fromarray(grey)
    image.thumbnail((LONGEST_UNDERLAY, LONGEST_UNDERLAY), Image.Resampling.BOX, None)
    return np.asarray(image)


def white_level(grey: Greys) -> int:
    """The commonest of the brightest greys, which is the floor or the paper."""
    step = 1 + int(grey.size**0.5) // 500
    counts = np.bincount(grey[::step, ::step].ravel(), minlength=256)
    if counts[235:].sum() > 0.002 * counts.sum():
        darkest = 235 if counts[235:250].sum() > 3 * counts[250:].sum() else 250
    else:
        darkest = max(0, int(np.searchsorted(counts.cumsum(), 0.98 * counts.sum())) - 12)
    return darkest + int(counts[darkest:].argmax())


def _noisy(darkness: Greys) -> bool:
    """Whether there are JPEG's ripples, which spread further from a wall than anti-aliasing."""
    marks = darkness > _FAINT
    near = darkness[dilate(marks, 3) & ~dilate(marks, 1)]
    return bool(np.count_nonzero((near >= 1) & (near <= 3)) > 0.01 * near.size)


def _marks_through_noise(darkness: Greys) -> Bools:
    """The marks that are not ripples. A ripple is small, and faint beside the edge that made it."""
    edge = dilate(darkness, 4)
    sure = opening(darkness > 11, 2) | (darkness > np.maximum(_FAINT, edge // 2))
    likely = larger_than(sure | (darkness > np.maximum(_FAINT, edge // 4)), 3, corners=True)
    visible = darkness > 18
    marks = sure | likely | larger_than(visible & ~likely, 5, corners=True)
    # A light wall must run right up to a dark one, through the ripples beside it.
    light = marks & (edge < 4 * _FAINT)
    for _ in range(5):
        light |= dilate(light, 1) & visible
    return marks | light


def _outside(grey: Greys, floor: Bools, pixel: float) -> Bools:
    """What has the shade of the picture's edge, and reaches it or is too wide for a wall."""
    courtyards = opening(~floor & (grey >= 128), _COURTYARD / pixel)
    edge = rim(grey)[~rim(floor)]
    if not edge.size:
        return courtyards
    level = int(np.bincount(edge).argmax())
    alike = ~floor & (grey >= max(level - 10, 0)) & (grey <= min(level + 10, 255))
    seeds = erode(alike, _THICKEST_WALL / pixel / 2)
    if level < 64:  # Black walls cannot be told from a black outside.
        return touching(alike, seeds) & ~dilate(floor, max(1, 0.1 / pixel))
    seeds[[0, -1]] = seeds[:, [0, -1]] = True
    return touching(opening(alike, 2), seeds) | courtyards
