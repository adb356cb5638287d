"""A state under local search, with the gains and losses of a pool of options kept up to date."""

import numpy as np

from bisub.core.abilities import Local
from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.kernel import kernel
from bisub.core.tracker import Room, fits
from bisub.solvers.problem import Problem
from bisub.solvers.state import State

_MOST_LINKS = 20_000_000
_SCAN_WORK = 3.0


class Workbench:
    """Options go by their place in `pool`, which holds every chosen option that is not kept.

    Changes are tentative until `commit`. Where the objective says which options a change affects,
    only those are asked about again.
    """

    def __init__(self, problem: Problem, state: State, pool: Ints) -> None:
        self.state, self.pool, self._meter = state, pool, problem.meter
        self.held: Bools = np.isin(pool, state.chosen)
        self._marginals = np.zeros(len(pool))
        """The loss of each held option, and the gain of each other one."""
        self._stale = np.ones(len(pool), dtype=bool)
        self._local = problem.objective if isinstance(problem.objective, Local) else None
        self._links: dict[int, Ints] = {}
        self._n_links = 0
        self._everything = np.arange(len(pool))
        self._scratch = np.empty(len(pool), np.int64)
        self.commit()

    def neighbours(self, place: int) -> Ints:
        """The places whose marginals depend on this one."""
        if self._local is None:
            return self._everything
        if place not in self._links:
            if self._n_links > _MOST_LINKS:
                self._links, self._n_links = {}, 0
            self._links[place] = self._local.affected(int(self.pool[place]), self.pool)
            self._n_links += len(self._links[place])
            self._meter.count(min(2 * len(self.pool), 20 * len(self._links[place])))
        return self._links[place]

    def add(self, place: int) -> None:
        self.state.add(int(self.pool[place]))
        self._toggled(place)

    def remove(self, *places: int) -> None:
        self.state.remove(*(int(self.pool[place]) for place in places))
        for place in places:
            self._toggled(place)

    def _toggled(self, place: int) -> None:
        self.held[place] = not self.held[place]
        self._stale[self.neighbours(place)] = self._stale[place] = True

    def best_addition(self, scale: Floats) -> int | None:
        """The place that fits and has the greatest positive gain times `scale`."""
        tracker = self.state.tracker
        if tracker.full:
            return None
        room = tracker.room
        self._meter.work += _SCAN_WORK * len(self.pool)
        count = _stale_and_fitting(room, self.pool, self._stale, self._scratch)
        if count:
            places = self._scratch[:count]
            self._marginals[places] = self.state.gains(self.pool[places])
        while (place := _best_fitting(room, self.pool, self._marginals, scale)) >= 0:
            if tracker.independent(self.pool[place]):
                return place
            scale = scale.copy()
            scale[place] = 0.0
        return None

    def losses(self, places: Ints) -> Floats:
        stale = places[self._stale[places]]
        if len(stale):
            self._marginals[stale] = self.state.losses(self.pool[stale])
            self._stale[stale] = False
        return self._marginals[places]

    def commit(self) -> None:
        self._saved = self.held.copy(), self._marginals.copy(), self._stale.copy()
        self._saved_state = None if self.state.removes else self.state.copy()

    def roll_back(self) -> None:
        held = self._saved[0]
        if self._saved_state is None:
            changed = np.flatnonzero(held != self.held).tolist()
            self.state.remove(*(int(self.pool[p]) for p in changed if not held[p]))
            for place in changed:
                if held[place]:
                    self.state.add(int(self.pool[place]))
        else:
            self.state = self._saved_state.copy()
        self.held[:], self._marginals[:], self._stale[:] = self._saved


@kernel
def _stale_and_fitting(room: Room, pool: Ints, stale: Bools, out: Ints) -> int:
    count = 0
    for place in range(len(pool)):
        if stale[place] and fits(room, pool[place]):
            stale[place] = False
            out[count] = place
            count += 1
    return count


@kernel
def _best_fitting(room: Room, pool: Ints, gains: Floats, scale: Floats) -> int:
    best, best_key = -1, 0.0
    for place in range(len(pool)):
        if gains[place] * scale[place] > best_key and fits(room, pool[place]):
            best, best_key = place, gains[place] * scale[place]
    return best
