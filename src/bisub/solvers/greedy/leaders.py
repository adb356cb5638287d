"""The best few of some options, for solvers whose options change from one step to the next."""

from collections.abc import Callable

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.properties import Property
from bisub.solvers.gain_cache import GainCache

_FIRST_BATCH = 8


def leaders(
    options: Ints, stale: Floats, fresh: Callable[[Ints], Floats], count: int = 1
) -> tuple[Ints, Floats]:
    """Up to `count` of the options with the greatest `fresh` scores, best first, and their scores.

    `stale`, aligned with `options`, is at least each fresh score, so most need not be asked for.
    """
    scores, waiting = np.full(len(options), -np.inf), stale.copy()
    rivals, size = np.arange(len(options)), count + _FIRST_BATCH
    top = rivals[:0]
    while len(rivals):
        if len(rivals) > size:
            rivals = np.sort(rivals[np.argpartition(-waiting[rivals], size)[:size]])
        scores[rivals], waiting[rivals] = fresh(options[rivals]), -np.inf
        asked = np.sort(np.concatenate((top, rivals)))
        top = asked[np.argsort(-scores[asked], kind="stable")[:count]]
        rivals, size = np.flatnonzero(waiting > scores[top[-1]]), 2 * size
    return options[top], scores[top]


def best_gains(
    cache: GainCache, options: Ints, count: int = 1, scale: Floats | None = None
) -> tuple[Ints, Floats]:
    """The `leaders` by gain times `scale`, whose gains are then fresh in the cache."""

    def scores(batch: Ints) -> Floats:
        return cache.gains[batch] if scale is None else cache.gains[batch] * scale[batch]

    def fresh(batch: Ints) -> Floats:
        cache.refresh(batch)
        return scores(batch)

    if not cache.problem.has(Property.ORTHANT_SUBMODULAR):
        return leaders(options, np.full(len(options), np.inf), fresh, count)
    return leaders(options, scores(options), fresh, count)
