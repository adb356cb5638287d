"""Looks for a feature that makes another more useful, which is what breaks submodularity."""

from typing import NamedTuple

import numpy as np

from bisub.core.errors import InputError
from bisub.core.objective import Objective

_MOST_OPTIONS = 14


class Suppressor(NamedTuple):
    """A breach of submodularity: beside `given`, `suppressor` lifts `feature`'s gain by `rise`."""

    suppressor: int
    feature: int
    given: tuple[int, ...]
    rise: float


def find_suppressor(objective: Objective, tolerance: float) -> Suppressor | None:
    """The strongest suppressor, or `None` if no gain ever rises by more than `tolerance`."""
    size = len(objective.options)
    if size > _MOST_OPTIONS:
        raise InputError(
            f"the suppressor check tries every set, so it takes at most {_MOST_OPTIONS} features, "
            f"not {size}"
        )
    sets = np.arange(1 << size)
    holds = (sets[:, None] >> np.arange(size)) & 1 == 1
    gains = np.zeros(holds.shape)
    pending = [(0, objective.oracle())]
    while pending:
        bits, oracle = pending.pop()
        gains[bits, ~holds[bits]] = oracle.gains(np.flatnonzero(~holds[bits]))
        for option in range(bits.bit_length(), size):
            larger = oracle.copy()
            larger.add(option)
            pending.append((bits | 1 << option, larger))
    strongest = None
    for option in range(size):
        rises = gains[sets | 1 << option] - gains
        bits, feature = divmod(int(rises.argmax()), size)
        if rises[bits, feature] > (strongest.rise if strongest else tolerance):
            given = tuple(np.flatnonzero(holds[bits]).tolist())
            strongest = Suppressor(option, feature, given, float(rises[bits, feature]))
    return strongest
