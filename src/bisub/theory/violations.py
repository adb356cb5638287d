"""The local inequalities that define each property, tested on a whole table at once."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.core.options import Options
from bisub.core.wording import gain_text, set_text
from bisub.theory.faces import Face

Position = tuple[int, ...]


@dataclass(frozen=True)
class Counterexample:
    """A few sets whose values show that an objective lacks a property.

    Attributes:
        text: The evidence in words, which is also what is printed.
        sets: The sets, each as one frozenset of items per type.
        values: The objective's value at each of them.
    """

    text: str
    sets: tuple[tuple[frozenset[int], ...], ...]
    values: tuple[float, ...]

    def __str__(self) -> str:
        return self.text


class Violations:
    """The tests of each property on a `table` that holds the value of every set of a `face`.

    Each method returns the first breach of one inequality by more than `noise`, or `None`.
    """

    def __init__(self, options: Options, face: Face, table: Floats, noise: float) -> None:
        self._options, self._face, self._table, self._noise = options, face, table, noise

    def negative_value(self) -> Counterexample | None:
        position = _first(self._table < -self._noise)
        return None if position is None else self._example(self._value(position), position)

    def negative_gain(self) -> Counterexample | None:
        for axis in range(self._table.ndim):
            gains = _steps(self._table, axis)
            if position := _first(gains < -self._noise):
                low, high = _moved(position, axis, 0), _moved(position, axis, position[axis] + 1)
                return self._example(f"{self._value(low)}, but {self._value(high)}", low, high)
        return None

    def growing_gain(self) -> Counterexample | None:
        """A gain that grows over one step. If there is none, gains diminish everywhere."""
        for axis in range(self._table.ndim):
            gains = _steps(self._table, axis)
            for other in range(axis + 1, self._table.ndim):
                growth = _steps(gains, other)
                if position := _first(growth > self._noise):
                    added = _moved(position, axis, position[axis] + 1)
                    ends = _moved(added, other, 0), _moved(added, other, position[other] + 1)
                    return self._two_gains(axis, ends, ", and yet ")
        return None

    def harmful_pair(self) -> Counterexample | None:
        """The second of Ando's conditions: two types' gains never sum to less than zero."""
        for axis, size in enumerate(self._table.shape):
            gains = _steps(self._table, axis)
            for one, other in combinations(range(size - 1), 2):
                total = gains.take([one], axis) + gains.take([other], axis)
                if position := _first(total < -self._noise):
                    ends = _moved(position, axis, one + 1), _moved(position, axis, other + 1)
                    return self._two_gains(axis, ends, ", and ", ", which sum to less than 0")
        return None

    def _two_gains(
        self, axis: int, ends: tuple[Position, Position], joint: str, tail: str = ""
    ) -> Counterexample:
        texts, positions = [], []
        for end in ends:
            start = _moved(end, axis, 0)
            (option,) = self._face.axes[axis][end[axis]]
            gain = self._table[end] - self._table[start]
            texts.append(gain_text(self._options, option, gain, self._face.chosen(start)))
            positions += [start, end]
        return self._example(joint.join(texts) + tail, *positions)

    def _value(self, position: Position) -> str:
        chosen = set_text(self._options, self._face.chosen(position))
        return f"the value at {chosen} is {self._table[position]:.10g}"

    def _example(self, text: str, *positions: Position) -> Counterexample:
        by_type = (self._options.sets(np.array(self._face.chosen(p), np.int64)) for p in positions)
        sets = tuple(tuple(frozenset(items.tolist()) for items in s.values()) for s in by_type)
        return Counterexample(
            text, sets, tuple(float(self._table[position]) for position in positions)
        )


def rounding_noise(table: Floats, tolerance: float | None = None) -> float:
    """The largest difference between values in `table` that rounding can explain.

    More is allowed if the values seem to be float32: some need over 16 bits, and none over 24.
    """
    if tolerance is None:
        digits = np.frexp(table[table != np.rint(table)])[0]
        single = (digits * 2**16 % 1).any() and not (digits * 2**24 % 1).any()
        tolerance = 1e-5 if single else 1e-11
    return tolerance * float(np.abs(table).max())


def _steps(table: Floats, axis: int) -> Floats:
    """The gain of each alternative along an axis over the first, which adds nothing."""
    shape = table.shape
    folded = table.reshape(math.prod(shape[:axis]), shape[axis], -1)
    return (folded[:, 1:] - folded[:, :1]).reshape(_moved(shape, axis, shape[axis] - 1))


def _first(bad: Bools) -> Position | None:
    return tuple(map(int, np.unravel_index(bad.argmax(), bad.shape))) if bad.any() else None


def _moved(position: Position, axis: int, to: int) -> Position:
    return (*position[:axis], to, *position[axis + 1 :])
