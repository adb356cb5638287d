"""Finds the best option to add, asking for as few gains as the objective's properties allow."""

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.kernel import kernel
from bisub.core.properties import Property
from bisub.core.tracker import fits
from bisub.solvers.gain_cache import GainCache
from bisub.solvers.greedy.tournament import Tournament

_BATCH_WORK = 30_000.0
"""A first batch of about this much work makes the cost of asking small beside that of answering."""


class Ranking:
    """The order in which greedy takes `options`: by gain times `scale`, ties to the lowest."""

    def __init__(self, cache: GainCache, options: Ints, scale: Floats | None = None) -> None:
        problem, objective = cache.problem, cache.problem.objective
        self._cache, self._options = cache, np.sort(options, kind="stable")
        self._scale = np.ones(len(cache.gains)) if scale is None else scale
        self._tournament = None
        if problem.has(Property.ORTHANT_SUBMODULAR) and not objective.hints.keeps_gains:
            self._tournament = Tournament(self._options, cache.gains, cache.seen_at, self._scale)
            self._least_batch = int(np.clip(_BATCH_WORK / objective.gain_work, 8, 64))
            self._first_batch = self._least_batch
        # Where gains are there for the reading, only the best need be tested against the limits.
        self._tests_all = not objective.hints.keeps_gains or bool(problem.packing.matroids)
        self._n_chosen = -2

    def best(self) -> int | None:
        """The best option that the constraints allow, with its gain fresh in the cache."""
        if self._cache.state.tracker.full:
            return None
        return self._best_lazily(self._tournament) if self._tournament else self._best_of_all()

    def _best_of_all(self) -> int | None:
        cache, state = self._cache, self._cache.state
        now, tracker = len(state.chosen), state.tracker
        if self._tests_all or now != self._n_chosen + 1:
            options = tracker.allowed(self._options)
        else:
            options = _without_slot(self._options, tracker.packing.slot, state.chosen[-1])
        self._options, self._n_chosen = options, now
        if not len(options):
            return None
        gains = state.gains(options) if now > len(cache.problem.kept) else cache.gains[options]
        best = _record_best(options, gains, self._scale, now, cache.gains, cache.seen_at)
        if fits(tracker.room, best):
            return best
        options = self._options = tracker.allowed(options)
        keys = cache.gains[options] * self._scale[options]
        return int(options[keys.argmax()]) if len(options) else None

    def _best_lazily(self, tournament: Tournament) -> int | None:
        cache, tracker = self._cache, self._cache.state.tracker
        room, now = tracker.room, len(cache.state.chosen)
        wanted, refreshed = self._first_batch, 0
        while True:
            leader, stale = tournament.step(room, now, wanted)
            if len(stale):
                cache.refresh(stale)
                refreshed += len(stale)
                wanted *= 2
            elif leader < 0:
                return None
            elif tracker.independent(leader):
                self._first_batch = max(self._least_batch, refreshed // 8)
                return leader
            else:
                tournament.drop_leader()


@kernel
def _without_slot(options: Ints, slot: Ints, option: int) -> Ints:
    """In place. The options of one slot stand together."""
    first = stop = np.searchsorted(options, option)
    while first and slot[options[first - 1]] == slot[option]:
        first -= 1
    while stop < len(options) and slot[options[stop]] == slot[option]:
        stop += 1
    for position in range(first - 1, -1, -1):
        options[np.uint64(position + stop - first)] = options[np.uint64(position)]
    return options[stop - first :]


@kernel
def _record_best(
    options: Ints, fresh: Floats, scale: Floats, now: int, gains: Floats, seen_at: Ints
) -> int:
    best, best_key = options[0], -np.inf
    for position in range(len(options)):
        option = np.uint64(options[position])
        gains[option], seen_at[option] = fresh[position], now
        if fresh[position] * scale[option] > best_key:
            best, best_key = options[position], fresh[position] * scale[option]
    return int(best)
