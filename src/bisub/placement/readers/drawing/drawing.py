"""Reads the picture of a floor plan."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .doubts import find_doubts, why_unusable
from .enclosure import Enclosure, enclose
from .network import CELL, DOOR, OUTSIDE, WALL, WINDOW, cell_size, classify, inked_cells, redraw
from .regions import Mask, borders, dilate, each_region, erode, regions, touching
from .segmentation import Segmentation
from .straighten import main_directions, straighten

# Cells of outside that are put round the grid, so that the outside is all one region.
RIM = 8
# In metres: a narrower opening is taken for wall.
LEAST_OPENING = 0.35


def read_drawing(rgb: NDArray[np.uint8], metres_per_pixel: float) -> Segmentation:
    """The floor, walls, doors and windows in a picture, given by row, column and colour."""
    if not 0 < metres_per_pixel < math.inf:
        raise ValueError("metres_per_pixel must be a positive number")
    sheet = redraw(rgb, metres_per_pixel)
    ink = inked_cells(sheet)
    return interpret(classify(sheet, ink), ink, cell_size(metres_per_pixel))


def interpret(classes: NDArray[np.uint8], ink: Mask, cell: float) -> Segmentation:
    """A clean reading, from the network's probabilities."""
    padded = np.pad(classes, ((0, 0), (RIM, RIM), (RIM, RIM)))
    padded[OUTSIDE] = np.pad(classes[OUTSIDE], RIM, constant_values=255)
    enclosure = enclose(padded)
    floor, barrier = _clean(enclosure)
    wall, door, window = _name_barriers(barrier, padded)
    inside = np.s_[RIM:-RIM, RIM:-RIM]
    reading = Segmentation(cell, floor[inside], wall[inside], door[inside], window[inside])
    guesses = Enclosure(**{name: mask[inside] for name, mask in vars(enclosure).items()})
    return replace(
        reading,
        doubts=find_doubts(reading, guesses, classes, ink),
        unusable=why_unusable(reading, ink),
    )


def _clean(enclosure: Enclosure) -> tuple[Mask, Mask]:
    """The floor and its barriers, straightened, with a barrier all round every room."""
    if not enclosure.floor.any():
        return enclosure.floor, enclosure.barrier
    directions = main_directions(enclosure.barrier)
    rooms = straighten(regions(enclosure.floor), directions)
    buildings = straighten(regions(enclosure.floor | enclosure.barrier), directions) > 0
    floor = (rooms > 0) & ~borders(rooms)
    parts = regions(floor)
    floor = touching(parts, erode(floor))[parts]
    floor &= ~borders(regions(floor))
    return floor, (buildings | dilate(floor)) & ~floor


def _name_barriers(barrier: Mask, classes: NDArray[np.uint8]) -> tuple[Mask, Mask, Mask]:
    """Part the barriers into walls, doors and windows."""
    wall, door, window = (classes[kind].astype(np.int16) for kind in (WALL, DOOR, WINDOW))
    openings = regions(barrier & (ndimage.uniform_filter(door + window - wall, 3) > 20), True)
    doors, windows = np.zeros_like(barrier), np.zeros_like(barrier)
    for _, area, cells in each_region(openings, margin=4):
        points = np.argwhere(cells)
        along = np.linalg.eigh(np.cov(points.T, bias=True))[1][:, 1]
        offsets = points @ along
        if np.ptp(offsets) * CELL < LEAST_OPENING:
            continue
        # An opening goes right through its wall, and has square ends.
        places = np.tensordot(along, np.indices(cells.shape), 1)
        square = dilate(cells, 2) & (places >= offsets.min()) & (places <= offsets.max())
        kind = doors if door[area][cells].sum() > window[area][cells].sum() else windows
        kind[area] |= square & barrier[area]
    return barrier & ~doors & ~windows, doors, windows & ~doors
