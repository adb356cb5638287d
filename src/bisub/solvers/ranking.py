"""Finds the best option to add, asking for as few gains as the objective's properties allow."""

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.kernel import kernel
from bisub.core.properties import Property
from bisub.core.tracker import Room, fits
from bisub.solvers.problem import Problem
from bisub.solvers.state import State

_BATCH_WORK = 30_000.0
"""A first batch of about this much work makes the cost of asking small beside that of answering."""


class Ledger:
    """The last gain seen of each candidate, while a state only grows.

    Where gains diminish, each entry is at least the true gain. Once an item is chosen, its other
    options keep a gain from before that, which is what the k-submodular bound needs.
    """

    def __init__(self, problem: Problem, state: State) -> None:
        self.problem, self.state = problem, state
        self.gains = problem.first_gains.copy()
        self.gains[state.chosen] = 0.0
        self.seen_at = np.full(len(self.gains), len(problem.kept))
        """The size of the set at which each gain was seen."""
        self.added: list[float] = []

    def refresh(self, options: Ints) -> None:
        self.gains[options] = self.state.gains(options)
        self.seen_at[options] = len(self.state.chosen)

    def add(self, option: int) -> None:
        self.added.append(float(self.gains[option]))
        self.state.add(option)
        self.gains[option] = 0.0


class Ranking:
    """Ranks `options` by gain times `scale`. The lowest option number wins a tie."""

    def __init__(self, ledger: Ledger, options: Ints, scale: Floats | None = None) -> None:
        problem = ledger.problem
        self._ledger, self._options = ledger, options
        self._scale = np.ones(len(ledger.gains)) if scale is None else scale
        self._lazy = problem.has(Property.ORTHANT_SUBMODULAR) and not problem.objective.keeps_gains
        if self._lazy:
            self._heap, self._keys = options.copy(), ledger.gains[options] * self._scale[options]
            self._size = len(options)
            self._batch = np.empty(len(options), np.int64)
            self._first_batch = int(np.clip(_BATCH_WORK / problem.objective.gain_work, 8, 16))
            _heapify(self._heap, self._keys)

    def best(self) -> int | None:
        """The best option that the constraints allow, with its gain fresh in the ledger."""
        if self._ledger.state.tracker.full:
            return None
        return self._best_lazily() if self._lazy else self._best_of_all()

    def _best_of_all(self) -> int | None:
        ledger = self._ledger
        options = self._options = ledger.state.tracker.allowed(self._options)
        if not len(options):
            return None
        now = len(ledger.state.chosen)
        if now > len(ledger.problem.kept):
            gains = ledger.state.gains(options)
        else:
            gains = ledger.gains[options]
        return _record_best(options, gains, self._scale, now, ledger.gains, ledger.seen_at)

    def _best_lazily(self) -> int | None:
        ledger, tracker = self._ledger, self._ledger.state.tracker
        data = self._heap, self._keys, ledger.gains, ledger.seen_at, self._scale, tracker.room
        now = len(ledger.state.chosen)
        wanted, pending = self._first_batch, 0
        while True:
            self._size, pending = _pop_stale(*data, now, self._size, self._batch, pending, wanted)
            if pending:
                ledger.refresh(self._batch[:pending])
                wanted *= 2
            elif not self._size:
                return None
            elif tracker.independent(top := int(self._heap[0])):
                return top
            else:
                self._size = _pop(self._heap, self._keys, self._size)


@kernel
def _record_best(
    options: Ints, fresh: Floats, scale: Floats, now: int, gains: Floats, seen_at: Ints
) -> int:
    best, best_key = options[0], -np.inf
    for place in range(len(options)):
        option = np.uint64(options[place])
        gains[option], seen_at[option] = fresh[place], now
        if fresh[place] * scale[option] > best_key:
            best, best_key = options[place], fresh[place] * scale[option]
    return int(best)


@kernel
def _pop_stale(
    heap: Ints,
    keys: Floats,
    gains: Floats,
    seen_at: Ints,
    scale: Floats,
    room: Room,
    now: int,
    size: int,
    batch: Ints,
    returning: int,
    wanted: int,
) -> tuple[int, int]:
    """Put the last batch back, then take the stale options above the best fresh one."""
    for option in batch[:returning]:
        _rise(heap, keys, size, option, gains[option] * scale[option])
        size += 1
    count = 0
    while size and count < wanted:
        option = heap[0]
        if not fits(room, option):
            size = _pop(heap, keys, size)
        elif keys[0] > gains[option] * scale[option]:  # Another ranking has refreshed it.
            _sink(heap, keys, size, np.int64(0), option, gains[option] * scale[option])
        elif seen_at[option] == now:
            break
        else:
            batch[count] = option
            count += 1
            size = _pop(heap, keys, size)
    return size, count


@kernel
def _heapify(heap: Ints, keys: Floats) -> None:
    for place in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, keys, len(heap), place, heap[place], keys[place])


@kernel
def _pop(heap: Ints, keys: Floats, size: int) -> int:
    _sink(heap, keys, size - 1, np.int64(0), heap[size - 1], keys[size - 1])
    return size - 1


@kernel
def _sink(
    heap: Ints, keys: Floats, size: int, place: np.int64 | int, option: int, key: float
) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += _outranks(keys[child + 1], heap[child + 1], keys[child], heap[child])
        if not _outranks(keys[child], heap[child], key, option):
            break
        heap[place], keys[place] = heap[child], keys[child]
        place = child
    heap[place], keys[place] = option, key


@kernel
def _rise(heap: Ints, keys: Floats, place: int, option: int, key: float) -> None:
    while place:
        parent = (place - 1) // 2
        if not _outranks(key, option, keys[parent], heap[parent]):
            break
        heap[place], keys[place] = heap[parent], keys[parent]
        place = parent
    heap[place], keys[place] = option, key


@kernel
def _outranks(key: float, option: int, other_key: float, other: int) -> bool:
    return (key > other_key) | ((key == other_key) & (option < other))
