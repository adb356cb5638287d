"""Sieve streaming (Badanidiyuru et al. 2014): a set for each guess of the optimum.

The sieve for the guess v takes any row that gains v / 2k, until it holds k.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.objective import Objective, Oracle
from bisub.core.selection import Guarantee
from bisub.scale.blocks import Block

_STEP = 1.1
_WINDOW = 16
GUARANTEE = Guarantee(1 / (2 * _STEP), False, "Badanidiyuru et al. 2014")


@dataclass
class _Sieve:
    """The least gain that a sieve accepts, and the numbers of the rows that it has taken."""

    threshold: float
    numbers: list[int] = field(default_factory=list)


class Sieves:
    """The sieves of one stream, for a monotone submodular objective of one type.

    Args:
        k: The most picks, not counting the kept rows.
    """

    def __init__(self, k: int) -> None:
        self._k = k
        self._sieves: dict[int, _Sieve] = {}
        self._greatest_gain = self._best_value = 0.0

    @property
    def held(self) -> Ints:
        """The numbers of the rows that some sieve has taken."""
        return np.array([n for sieve in self._sieves.values() for n in sieve.numbers], np.int64)

    def offer(self, objective: Objective, block: Block, new: Ints) -> None:
        """Show each sieve the rows at the positions `new`. The block has the held rows too."""
        empty = objective.oracle()
        singles = empty.gains(new)
        self._greatest_gain = max(self._greatest_gain, singles.max(initial=0.0))
        self._best_value = max(self._best_value, self._greatest_gain)
        # A greater gain opens higher sieves. Every earlier row was below their thresholds.
        for power in reversed(self._powers()):
            sieve = self._sieves.setdefault(power, _Sieve(_STEP**power))
            candidates = new[singles >= sieve.threshold]
            if power in self._powers() and len(sieve.numbers) < self._k and len(candidates):
                oracle = empty.copy()
                for position in block.positions(np.array(sieve.numbers, np.int64)).tolist():
                    oracle.add(position)
                taken = _sift(oracle, candidates, sieve.threshold, self._k - len(sieve.numbers))
                sieve.numbers += block.numbers[taken].tolist()
                self._best_value = max(self._best_value, oracle.value - empty.value)
        self._sieves = {power: self._sieves[power] for power in self._powers()}

    def finish(self, objective: Objective, block: Block, kept: Ints) -> tuple[Ints, float]:
        """The positions of the best sieve's rows with the kept ones, and a bound on the optimum."""
        best, best_value, bound = kept[:0], -math.inf, math.inf
        for sieve in [_Sieve(self._greatest_gain), *self._sieves.values()]:
            positions = block.positions(np.append(kept, np.array(sieve.numbers, np.int64)))
            value = objective.evaluate(positions)
            if value > best_value:
                best, best_value = positions, value
            if len(sieve.numbers) < self._k:  # Each row that it passed over gains less.
                most = value + self._k * sieve.threshold
                bound = min(bound, most + (self._k + 1) * objective.rounding.error(most))
        return best, bound

    def _powers(self) -> range:
        """The powers of `_STEP` that are still of use as thresholds.

        A guess below a value that has been reached is not (Kazemi et al. 2019).
        """
        if self._greatest_gain <= 0:
            return range(0)
        lowest = math.floor(math.log(self._best_value / (2 * self._k), _STEP))
        return range(lowest, math.floor(math.log(self._greatest_gain, _STEP)) + 1)


def _sift(oracle: Oracle, options: Ints, threshold: float, room: int) -> Ints:
    """Take options that gain the threshold until none does, the most promising first."""
    stale: Floats = oracle.gains(options)
    passing = np.flatnonzero(stale >= threshold)
    waiting = options[passing[np.argsort(-stale[passing], kind="stable")]]
    taken: list[int] = []
    first, size = 0, _WINDOW
    while len(taken) < room and first < len(waiting):
        window = waiting[first : first + size]
        passing = np.flatnonzero(oracle.gains(window) >= threshold)
        if len(passing):
            taken.append(int(window[passing[0]]))
            oracle.add(taken[-1])
        first, size = (
            (first + passing[0] + 1, _WINDOW) if len(passing) else (first + size, 2 * size)
        )
    return np.array(taken, np.int64)
