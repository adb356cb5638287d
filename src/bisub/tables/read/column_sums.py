"""The sums of a table's columns over the sets of rows that a total might stand for."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.tables.table import Table


class Tally(NamedTuple):
    """Some cells of a column: their sum, how many hold numbers, and how many of those are not 0."""

    total: float
    n_numbers: float
    n_terms: float

    @property
    def mean(self) -> float:
        return self.total / self.n_numbers


class ColumnSums:
    """The running and grouped sums of a table's columns, so that checking a row takes no pass.

    Args:
        is_aside: By row, whether its name suggests a summary.
    """

    def __init__(self, table: Table, is_aside: Bools) -> None:
        self._table, self._is_aside = table, is_aside
        self._running: dict[str, Floats] = {}
        self._grouped: dict[tuple[str, str | None], Floats] = {}

    def values(self, name: str) -> Floats:
        """The numbers of a numeric column, with NaN in its other cells."""
        values = self._table.judged(name).values
        assert values is not None
        return values

    def all_but(self, name: str, row: int, key: str | None = None) -> Tally:
        """The other rows that are not set aside: all, or those like `row` in the column `key`."""
        codes = self._table.distinct(key)[0] if key else None
        if (name, key) not in self._grouped:
            terms = _terms(np.where(self._is_aside, np.nan, self.values(name)))
            sums = [[own.sum()] if codes is None else np.bincount(codes, own) for own in terms]
            self._grouped[name, key] = np.array(sums, dtype=float)
        group = self._grouped[name, key][:, 0 if codes is None else codes[row]]
        own = _terms(np.where(self._is_aside[row], np.nan, self.values(name)[row]))
        return Tally(*group - own)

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
            self._running[name] = np.cumsum(_terms(np.append(np.nan, self.values(name))), axis=1)
        running = self._running[name]
        yield Tally(*running[:, row] - running[:, summaries[-1] + 1 if summaries else 0])
        yield Tally(*running[:, end] - running[:, row + 1])
        yield from (self.all_but(name, row, key) for key in [*keys, None])
        counted_twice = np.sum(_terms(self.values(name)[summaries]), axis=1)
        yield Tally(*running[:, row] - counted_twice)
        yield Tally(*running[:, -1] - counted_twice - _terms(self.values(name)[row]))


def _terms(values: Floats) -> list[Any]:
    """What each value adds to each field of a `Tally`."""
    is_number = np.isfinite(values)
    values = np.where(is_number, values, 0)
    return [values, is_number, values != 0]


def agrees(claim: float, true: float, n_rounded: float = 0) -> bool:
    """Whether two numbers are equal, up to the rounding of `claim` and of `n_rounded` terms."""
    digits = next((n for n in range(7) if math.isclose(round(claim, n), claim, rel_tol=1e-12)), 7)
    half, size = 0.5 / 10**digits, abs(claim)
    slack = max(min(half, 0.05 * size), min(half * (1 + n_rounded**0.5), 0.002 * size))
    return bool(abs(claim - true) <= slack + 1e-9 * size)
