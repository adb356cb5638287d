"""From the network's probabilities to rooms that are closed all round."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .network import CELL, FLOOR, OUTSIDE
from .regions import Mask, borders, dilate, each_region, erode, means, regions, sizes, touching

# A cell is a barrier (wall, door or window) above the first probability, and may be one above the
# second, which is enough where it completes a room.
LIKELY, POSSIBLE = 0.5, 0.2
# In square metres.
LEAST_ROOM, LEAST_CLOSET, LEAST_BARRIER = 1.0, 0.25, 0.04
# Half the widths, in metres, of the gaps in an outline that are tried, narrowest first.
GAP_RADII = (0.3, 0.7, 1.4, 2.6)
# How likely to be indoors a region must be, if walls enclose it and if they nearly do.
ENCLOSED_INDOORS, OPEN_INDOORS = 0.25, 0.6


@dataclass(frozen=True)
class Enclosure:
    """The floor and the barriers round it, with the guesses that were needed.

    `guessed` are barriers that the network was unsure of, `closed` are those put across gaps in
    the outline, and `left_out` are those that bound no floor. `courtyards` are enclosed, but were
    taken for outdoors.
    """

    floor: Mask
    barrier: Mask
    guessed: Mask
    closed: Mask
    left_out: Mask
    courtyards: Mask


def enclose(classes: NDArray[np.uint8]) -> Enclosure:
    """Find the rooms. The grid must have a rim of cells that are outside."""
    free = classes[OUTSIDE].astype(np.float32) + classes[FLOOR]
    indoors = (classes[FLOOR] + np.float32(0.5)) / (free + 1)
    barrier = free < 255 * (1 - LIKELY)
    pieces = regions(barrier, diagonal=True)
    barrier = (sizes(pieces) * CELL**2 >= LEAST_BARRIER)[pieces]
    guessed = _complete_rooms(barrier, free < 255 * (1 - POSSIBLE))
    barrier |= guessed
    closed = _close_outline(barrier, indoors)
    barrier |= closed

    spaces = regions(~barrier)
    enclosed = (spaces != spaces[0, 0]) & ~barrier
    roomy = touching(spaces, erode(~barrier, 2)) & (sizes(spaces) * CELL**2 >= LEAST_CLOSET)
    barrier |= enclosed & ~roomy[spaces]
    floor = enclosed & ~barrier & (means(spaces, indoors) > ENCLOSED_INDOORS)[spaces]
    floor = _without_scraps(floor, barrier)

    pieces = regions(barrier, diagonal=True)
    kept = touching(pieces, dilate(floor))[pieces]
    return Enclosure(
        floor, kept, guessed & kept, closed & kept, barrier & ~kept, enclosed & ~floor & ~barrier
    )


def _complete_rooms(barrier: Mask, possible: Mask) -> Mask:
    """The cells that shut cracks and unsure stretches of wall, where that parts two rooms."""
    spaces = regions(erode(~barrier, 2) & ~possible)
    spaces[(sizes(spaces) * CELL**2 < LEAST_ROOM / 2)[spaces]] = 0
    if not spaces.any():
        return np.zeros_like(barrier)
    # Each space takes back its rim without crossing a wall, so that two meet only in a gap.
    for _ in range(6):
        spaces = np.where((spaces == 0) & ~barrier, _spread(spaces), spaces)
    between = (borders(spaces) | (spaces == 0) & possible) & ~barrier
    return dilate(between) & possible & ~barrier | between


def _spread(labels: NDArray[np.int32]) -> NDArray[np.int32]:
    """The highest number among each cell's four neighbours."""
    grown = labels.copy()
    for target, source in (np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:]):
        np.maximum(grown[target], labels[source], out=grown[target])
        np.maximum(grown[:, target], labels[:, source], out=grown[:, target])
    return grown


def _close_outline(barrier: Mask, indoors: NDArray[np.float32]) -> Mask:
    """The cells that shut the gaps through which rooms leak to the outside."""
    closed = np.zeros_like(barrier)
    spaces = regions(~barrier)
    outside = spaces == spaces[0, 0]
    suspects = regions(outside & (indoors > OPEN_INDOORS))
    suspects[(sizes(suspects) * CELL**2 < LEAST_ROOM)[suspects]] = 0
    for _, window, _ in each_region(suspects, margin=round(2 * GAP_RADII[-1] / CELL)):
        found = _leaked_floor(outside[window], indoors[window])
        closed[window] |= dilate(found) & outside[window] & ~found
        outside[window] &= ~dilate(found)
    return closed


def _leaked_floor(outside: Mask, indoors: NDArray[np.float32]) -> Mask:
    """The parts of the outside that look like floor, and that only a gap joins to the rest."""
    reach = round(GAP_RADII[-1] / CELL) + 2
    outside, indoors = np.pad(outside, reach, constant_values=True), np.pad(indoors, reach)
    clearance = ndimage.distance_transform_cdt(outside) * CELL
    found = np.zeros_like(outside)
    for radius in GAP_RADII:
        cores = regions((clearance > radius) & ~found)
        if cores.max() < 2:
            continue
        # The open air comes up to each gap's mouth, and a pocket has all that lies behind it.
        air = dilate(cores == cores[0, 0], round(radius / CELL))
        pockets = regions(outside & ~air & ~found)
        wanted = touching(pockets, cores > 0) & (means(pockets, indoors) > OPEN_INDOORS)
        found |= (wanted & (sizes(pockets) * CELL**2 >= 2 * LEAST_ROOM))[pockets]
    rest = regions(dilate(erode(outside & ~found & (indoors > 0.5), 6), 6))
    found |= ((sizes(rest) * CELL**2 >= 6 * LEAST_ROOM) & (means(rest, indoors) > 0.85))[rest]
    return found[reach:-reach, reach:-reach]


def _without_scraps(floor: Mask, barrier: Mask) -> Mask:
    """The floor, less the small shapes that stand apart from the buildings, such as a logo."""
    buildings = regions(floor | barrier, diagonal=True)
    areas = np.bincount(buildings[floor], minlength=buildings.max() + 1) * CELL**2
    return floor & (areas >= min(3 * LEAST_ROOM, areas.max()))[buildings]
