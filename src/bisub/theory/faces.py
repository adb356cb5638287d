"""Families of sets that form a grid, on which an objective is tabulated and tested."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product, repeat
from operator import or_
from typing import Self

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.objectives.function import Function

Chosen = tuple[int, ...]
"""A set, as the numbers of its options."""
Axis = list[Chosen]
"""The alternatives along one side of a grid of sets. The first is to add nothing."""

_MOST_TYPES_DRAWN = 3


@dataclass(frozen=True)
class Face:
    """A grid of sets: a face of the lattice of all sets.

    Each of its sets is made of `base` and one alternative from each of the `axes`.
    """

    axes: list[Axis]
    base: Chosen = ()

    @classmethod
    def whole(cls, options: Options, overlap: bool) -> Self:
        """The grid of every set, or without `overlap` of every disjoint one."""
        return cls([_axis(slot) for slot in slots(options, overlap)])

    @classmethod
    def random(cls, slots: list[list[int]], rng: np.random.Generator) -> Self:
        """A small grid on a random base, with an axis for each of two random slots.

        A third axis adds many options at once, so that gains are also compared at distant sets.
        """
        size = rng.uniform(0, len(slots)) if rng.random() < 0.25 else len(slots) ** rng.random() - 1
        drawn = [slots[s] for s in rng.permutation(len(slots))[: 2 + math.ceil(size)]]
        others = [slot[int(rng.random() * len(slot))] for slot in drawn[2:]]
        cut = rng.integers(len(others) + 1) * (rng.random() < 0.75)
        axes = [_axis(rng.permutation(slot)[:_MOST_TYPES_DRAWN].tolist()) for slot in drawn[:2]]
        return cls([*axes, [(), tuple(others[cut:])]], tuple(others[:cut]))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    def chosen(self, position: tuple[int, ...]) -> Chosen:
        """The set at a position in the grid."""
        return sum((axis[at] for axis, at in zip(self.axes, position, strict=True)), self.base)

    def tabulate(self, f: Objective) -> Floats:
        """The value of every set, in an array of the grid's shape."""
        half = len(self.axes) // 2
        heads = [self.base + head for head in _joined(self.axes[:half])]
        tails = list(_joined(self.axes[half:]))
        if isinstance(f, Function):
            # Unions of ready-made halves keep the cost near that of the function itself.
            by_type = list(zip(*map(f.sets, tails), strict=True))
            rows = [
                f.values([list(map(or_, repeat(h), t)) for h, t in zip(head, by_type, strict=True)])
                for head in map(f.sets, heads)
            ]
            return np.reshape(rows, self.shape)
        values = [f.evaluate(np.array(head + tail, np.int64)) for head in heads for tail in tails]
        return np.reshape(values, self.shape)


def slots(options: Options, overlap: bool) -> list[list[int]]:
    """The groups of options of which a set holds one at most."""
    everything = np.arange(len(options))
    starts = everything[1:] if overlap else np.flatnonzero(np.diff(options.item)) + 1
    return [slot.tolist() for slot in np.split(everything, starts) if len(slot)]


def _axis(slot: list[int]) -> Axis:
    return [(), *((option,) for option in slot)]


def _joined(axes: list[Axis]) -> Iterator[Chosen]:
    return (tuple(chain.from_iterable(parts)) for parts in product(*axes))
