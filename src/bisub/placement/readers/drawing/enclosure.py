"""From the network's probabilities to rooms that are closed all round."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .network import CELL, DOOR, FLOOR, OUTSIDE
from .regions import (
    Labels,
    Mask,
    borders,
    dilate,
    each_region,
    erode,
    means,
    regions,
    sizes,
    touching,
)

# Probabilities of a barrier (wall, door or window). It is one where it is likely, if some of it is
# certain. Where it is only possible, it may still complete a room.
CERTAIN, LIKELY, POSSIBLE, FAINT = 0.8, 0.45, 0.36, 0.12
# In square metres.
LEAST_ROOM, LEAST_CLOSET, LEAST_CORE, LEAST_BARRIER = 1.0, 0.25, 0.3, 0.04
# Half the widths, in metres, of the gaps in an outline that are tried, narrowest first.
GAP_RADII = (0.3, 0.7, 1.4, 2.6)
# How likely to be indoors a region must be, if walls enclose it, if unsure walls do, and if they
# have a gap.
ENCLOSED_INDOORS, UNSEALED_INDOORS, OPEN_INDOORS = 0.12, 0.5, 0.7
# Walls enclose a region only if they are this probable all round.
SEALED = 0.65
# The share of its rim that must be wall, for a region with a gap to be closed.
LEAST_WALLED = 0.75
# Half the thickness, in cells, under which a wall that has no floor beside it is left out.
SPUR = 5
# What stands apart, with less than this share of the largest building's floor, is left out.
OUTBUILDING = 0.03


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
    indoors, blocking = (classes[FLOOR] + np.float32(0.5)) / (free + 1), 1 - free / 255
    pieces = regions(blocking > LIKELY, diagonal=True)
    solid = touching(pieces, blocking > CERTAIN) & (sizes(pieces) * CELL**2 >= LEAST_BARRIER)
    barrier = solid[pieces]
    guessed = _complete_rooms(barrier, blocking > POSSIBLE)
    guessed |= _walls_of_lone_doors(barrier | guessed, classes[DOOR] > 255 * LIKELY, blocking)
    barrier |= guessed
    closed = _close_outline(barrier, indoors)
    barrier |= closed

    spaces = regions(~barrier)
    enclosed = (spaces != spaces[0, 0]) & ~barrier
    roomy = touching(spaces, erode(~barrier, 2)) & (sizes(spaces) * CELL**2 >= LEAST_CLOSET)
    barrier |= enclosed & ~roomy[spaces]
    unsealed = regions(blocking < SEALED)
    least = np.where(
        means(spaces, unsealed == unsealed[0, 0]) > 0.5, UNSEALED_INDOORS, ENCLOSED_INDOORS
    )
    floor = enclosed & ~barrier & (means(spaces, indoors) > least)[spaces]
    floor = _without_scraps(floor, barrier)

    # Fences and garden walls are thin spurs of the building's outline.
    body = barrier & dilate(erode(floor | barrier, SPUR), SPUR + 2)
    pieces = regions(body, diagonal=True)
    kept = touching(pieces, dilate(floor))[pieces] | barrier & dilate(floor)
    return Enclosure(
        floor, kept, guessed & kept, closed & kept, barrier & ~kept, enclosed & ~floor & ~barrier
    )


def _complete_rooms(barrier: Mask, possible: Mask) -> Mask:
    """The cells that shut cracks and unsure stretches of wall, where that parts two rooms."""
    spaces = regions(erode(~(barrier | possible), 2))
    spaces[(sizes(spaces) * CELL**2 < LEAST_CORE)[spaces]] = 0
    # Each space takes back its rim without crossing a wall, so that two meet only in a gap.
    for passable in [~barrier & ~possible] * 6 + [~barrier] * 5:
        np.copyto(spaces, _spread(spaces), where=passable & (spaces == 0))
    shut = borders(spaces)
    return shut | dilate(shut) & possible & ~barrier


def _walls_of_lone_doors(barrier: Mask, doors: Mask, blocking: NDArray[np.float32]) -> Mask:
    """The faint lines round the small rooms of doors that no wall joins to the building."""
    pieces, spaces = regions(barrier, diagonal=True), regions(~barrier)
    lone = doors & barrier & ~touching(pieces, dilate(spaces == spaces[0, 0]))[pieces]
    if not lone.any():
        return lone
    faint = _complete_rooms(barrier, blocking > FAINT)
    parts = regions(~barrier & ~faint)
    small = sizes(parts) < means(parts, sizes(spaces)[spaces]) / 2
    return faint & dilate((small & touching(parts, dilate(lone, 2)))[parts], 4)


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
        found |= (touching(pockets, cores > 0) & _looks_indoors(pockets, outside, indoors))[pockets]
    rest = regions(dilate(erode(outside & ~found & (indoors > 0.5), 6), 6))
    found |= _looks_indoors(rest, outside, indoors)[rest]
    return found[reach:-reach, reach:-reach]


def _looks_indoors(parts: Labels, outside: Mask, indoors: NDArray[np.float32]) -> Mask:
    """Whether each part of the outside is as large as a room, is like one, and is mostly walled."""
    rim = (parts > 0) & ~erode(parts > 0)
    walled = np.bincount(parts[rim & dilate(~outside, 2)], minlength=parts.max() + 1)
    likely: Mask = (
        (sizes(parts) * CELL**2 >= 2 * LEAST_ROOM)
        & (means(parts, indoors) > OPEN_INDOORS)
        & (walled > LEAST_WALLED * np.bincount(parts[rim], minlength=len(walled)))
    )
    return likely


def _without_scraps(floor: Mask, barrier: Mask) -> Mask:
    """The floor, less the small shapes that stand apart from the buildings: a logo, a shed."""
    buildings = regions(floor | barrier, diagonal=True)
    areas = np.bincount(buildings[floor], minlength=buildings.max() + 1) * CELL**2
    least = min(max(3 * LEAST_ROOM, OUTBUILDING * areas.max()), areas.max())
    return floor & (areas >= least)[buildings]
