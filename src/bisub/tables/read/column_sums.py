"""The sums of a table's columns over the sets of rows that a total might stand for."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.tables.table import Table


class Tally(NamedTuple):
    """Some cells of a column: their sum, how many hold numbers, and how many of those are not 0."""

    total: float
    n_numbers: float
    n_terms: float


class ColumnSums:
    """Each column is summed once, so that checking a row takes no pass over the table.

    Args:
        is_aside: By row, whether its name suggests a summary.
    """

    def __init__(self, table: Table, is_aside: Bools) -> None:
        self._table, self._is_aside = table, is_aside
        self._running: dict[str, Floats] = {}
        self._plain: dict[tuple[str, str | None], Floats] = {}

    def values(self, name: str) -> Floats:
        values = self._table.judged(name).values
        assert values is not None
        return values

    def all_but(self, name: str, row: int) -> Tally:
        """The other rows that are not set aside."""
        values = self.values(name)
        values = values[np.isfinite(values) & ~self._is_aside & (np.arange(len(values)) != row)]
        return Tally(values.sum(), len(values), int(np.count_nonzero(values)))

    def scopes(
        self, name: str, row: int, summaries: list[int], end: int, keys: list[str]
    ) -> Iterator[Tally]:
        """The sets of rows that `row` might summarise, the nearest first.

        Args:
            summaries: The rows above it that are summaries themselves, in order.
            end: Where its group ends, if the group is below it.
            keys: The columns in which it may name its group.
        """
        if name not in self._running:
            self._running[name] = np.pad(self._terms(name).cumsum(axis=1), ((0, 0), (1, 0)))
        running = self._running[name]
        yield Tally(*running[:, row] - running[:, summaries[-1] + 1 if summaries else 0])
        yield Tally(*running[:, end] - running[:, row + 1])
        own = running[:, row + 1] - running[:, row]
        for key in [*keys, None]:
            group = self._table.distinct(key)[0][row] if key else 0
            yield Tally(*self._by_group(name, key)[:, group] - own * (not self._is_aside[row]))
        places = np.array(summaries, dtype=np.int64)
        counted_twice = (running[:, places + 1] - running[:, places]).sum(axis=1)
        yield Tally(*running[:, row] - counted_twice)
        yield Tally(*running[:, -1] - counted_twice - own)

    def _terms(self, name: str) -> Floats:
        """A row for each field of a `Tally`."""
        is_number = np.isfinite(values := self.values(name))
        values = np.where(is_number, values, 0)
        return np.stack([values, is_number, values != 0])

    def _by_group(self, name: str, key: str | None) -> Floats:
        """The tallies of the rows that are not set aside, by their cell in the column `key`."""
        if (name, key) not in self._plain:
            terms = self._terms(name)
            terms[:, self._is_aside] = 0
            if key:
                sums = [np.bincount(self._table.distinct(key)[0], own) for own in terms]
            self._plain[name, key] = np.stack(sums) if key else terms.sum(axis=1, keepdims=True)
        return self._plain[name, key]


def agrees(claim: float, true: float, n_rounded: float = 0) -> bool:
    """Up to the rounding of the claim, and of the `n_rounded` numbers whose sum is `true`."""
    digits = next((n for n in range(7) if math.isclose(round(claim, n), claim, rel_tol=1e-12)), 7)
    half, size = 0.5 / 10**digits, abs(claim)
    slack = max(min(half, 0.05 * size), min(half * (1 + n_rounded**0.5), 0.002 * size))
    return bool(abs(claim - true) <= slack + 1e-9 * size)
