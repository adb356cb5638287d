"""Where the numbered badges of a picture go, so that none hides another."""

from collections.abc import Sequence

import numpy as np

_RING = np.exp(2j * np.pi * np.arange(12) / 12)


def spread_badges(places: Sequence[complex], width: float) -> list[complex]:
    """Each place or, if an earlier badge is within `width` of it, the nearest clear one."""
    badges = np.array(places, dtype=complex)
    stays = np.ones(len(badges), dtype=bool)
    for number, place in enumerate(places):
        stays[number] = not (abs(badges[:number][stays[:number]] - place) < width).any()
    for number in np.flatnonzero(~stays).tolist():
        distance = 1.25 * width
        while not stays[number]:
            tried = places[number] + distance * _RING
            room = abs(tried[:, None] - badges[stays]).min(axis=1)
            badges[number], stays[number] = tried[room.argmax()], room.max() >= width
            distance += width / 2
    return list(badges.tolist())
