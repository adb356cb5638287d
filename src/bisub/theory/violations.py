"""The local inequalities that define each property, tested on a whole table at once."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.core.options import Options
from bisub.core.wording import gain_text, set_text
from bisub.theory.faces import Face

Place = tuple[int, ...]


@dataclass(frozen=True)
class Counterexample:
    """The `sets`, each one frozenset of items a type, whose `values` break a property."""

    text: str
    sets: tuple[tuple[frozenset[int], ...], ...]
    values: tuple[float, ...]

    def __str__(self) -> str:
        return self.text


class Violations:
    """Each method finds the first breach of one inequality by more than `noise`, or `None`."""

    def __init__(self, options: Options, face: Face, table: Floats, noise: float) -> None:
        self._options, self._face, self._table, self._noise = options, face, table, noise

    def negative(self) -> Counterexample | None:
        place = _first(self._table < -self._noise)
        return None if place is None else self._example(self._value(place), place)

    def falling(self) -> Counterexample | None:
        for axis in range(self._table.ndim):
            gains = _steps(self._table, axis)
            if place := _first(gains < -self._noise):
                low, high = _moved(place, axis, 0), _moved(place, axis, place[axis] + 1)
                return self._example(f"{self._value(low)}, but {self._value(high)}", low, high)
        return None

    def growing_gain(self) -> Counterexample | None:
        """Gains diminish everywhere if they do so over every single step."""
        for axis in range(self._table.ndim):
            gains = _steps(self._table, axis)
            for other in range(axis + 1, self._table.ndim):
                growth = _steps(gains, other)
                if place := _first(growth > self._noise):
                    added = _moved(place, axis, place[axis] + 1)
                    ends = _moved(added, other, 0), _moved(added, other, place[other] + 1)
                    return self._two_gains(axis, ends, ", and yet ")
        return None

    def harmful_pair(self) -> Counterexample | None:
        """The second of Ando's conditions: two types' gains never sum to less than zero."""
        for axis, size in enumerate(self._table.shape):
            gains = _steps(self._table, axis)
            for one, other in combinations(range(size - 1), 2):
                total = gains.take([one], axis) + gains.take([other], axis)
                if place := _first(total < -self._noise):
                    ends = _moved(place, axis, one + 1), _moved(place, axis, other + 1)
                    return self._two_gains(axis, ends, ", and ", ", which sum to less than 0")
        return None

    def _two_gains(
        self, axis: int, ends: tuple[Place, Place], joint: str, tail: str = ""
    ) -> Counterexample:
        texts, places = [], []
        for end in ends:
            start = _moved(end, axis, 0)
            (option,), gain = (
                self._face.axes[axis][end[axis]],
                self._table[end] - self._table[start],
            )
            texts.append(gain_text(self._options, option, gain, self._face.chosen(start)))
            places += [start, end]
        return self._example(joint.join(texts) + tail, *places)

    def _value(self, place: Place) -> str:
        chosen = set_text(self._options, self._face.chosen(place))
        return f"the value at {chosen} is {self._table[place]:.10g}"

    def _example(self, text: str, *places: Place) -> Counterexample:
        by_type = (self._options.sets(np.array(self._face.chosen(p), np.int64)) for p in places)
        sets = tuple(tuple(frozenset(items.tolist()) for items in s.values()) for s in by_type)
        return Counterexample(text, sets, tuple(float(self._table[place]) for place in places))


def noise_of(table: Floats, tolerance: float | None = None) -> float:
    """What rounding can explain. Values that need most of float32, and no more, come from it."""
    if tolerance is None:
        digits = np.frexp(table[table != np.rint(table)])[0]
        single = (digits * 2**16 % 1).any() and not (digits * 2**24 % 1).any()
        tolerance = 1e-5 if single else 1e-11
    return tolerance * float(np.abs(table).max())


def _steps(table: Floats, axis: int) -> Floats:
    """What each alternative of an axis adds to its first."""
    shape = table.shape
    folded = table.reshape(math.prod(shape[:axis]), shape[axis], -1)
    return (folded[:, 1:] - folded[:, :1]).reshape(_moved(shape, axis, shape[axis] - 1))


def _first(bad: Bools) -> Place | None:
    return tuple(map(int, np.unravel_index(bad.argmax(), bad.shape))) if bad.any() else None


def _moved(place: Place, axis: int, to: int) -> Place:
    return (*place[:axis], to, *place[axis + 1 :])
