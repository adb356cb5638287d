"""Finds totals, subtotals, averages and the like, by checking their numbers against other rows.

A name or an empty cell only makes a row a suspect. How well its numbers must then fit depends on
how much else about it looks like data.
"""

import re
from collections.abc import Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from bisub.core.arrays import Ints
from bisub.tables import arrow_columns as arrow
from bisub.tables.numerals import is_mark
from bisub.tables.read.column_sums import ColumnSums, agrees
from bisub.tables.table import Table

_Summary = Literal["sum", "mean", "unnamed"]

_WORDS: dict[_Summary, str] = {
    "mean": "averages?|avg|means?|mittel(wert)?|durchschnitt|moyenne|m[eé]dia|promedio|平均",
    "sum": "(sub|grand)?tota(l|ls|le|les|li|al|ux)|sums?|(zwischen|gesamt)?summe|(ins)?gesamt"
    "|somme|suma|soma|summa|all|overall|razem|итого|всего|合計|合计|总计|小計|小计|σ",
}
_STATISTICS: dict[str, list[Any]] = {
    "median|50%": [np.median],
    "25%": [partial(np.quantile, q=0.25)],
    "75%": [partial(np.quantile, q=0.75)],
    "min(imum)?": [np.min],
    "max(imum)?": [np.max],
    "count|n": [len],
    r"sd|std\.? ?(dev)?|st\.? ?dev|standard deviation": [np.std, partial(np.std, ddof=1)],
}
_COLUMNS_SEARCHED = 200
_COLUMNS_CHECKED = 8
_END_ROWS = 10
_TRIES = 3
"""A name that has failed this much more often than it fitted is that of data."""
_CONVINCING = 4
"""A sum of this many numbers is seldom right by chance."""


class _Suspects(NamedTuple):
    """The rows whose cell in `column` suggests one kind of summary, in order."""

    kind: _Summary
    column: str
    rows: Ints

    def first_from(self, start: int) -> int | None:
        later = self.rows[np.searchsorted(self.rows, start) :]
        return int(later[0]) if len(later) else None


class _Fit(NamedTuple):
    """How well a row summarises others: in how many columns, and of how many numbers."""

    n_columns: int
    n_terms: int
    is_whole: bool
    """Whether none of its numbers is wrong."""

    @property
    def evidence(self) -> int:
        """Right columns. One small sum beside a wrong one may be chance, as 3 is 1 + 2."""
        counts = self.is_whole or self.n_columns > 1 or self.n_terms >= _CONVINCING
        return self.n_columns if counts and self.n_terms > 1 else 0


def summary_rows(table: Table) -> Ints:
    """The positions of the rows that summarise other rows."""
    return np.array(_Search(table).found(), dtype=np.int64)


class _Search:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.names = table.names[:_COLUMNS_SEARCHED]
        self.worded = [name for name in self.names if _has_words(table.columns[name])]
        self.suspects = [own for name in self.worded for own in _suspects(table, name)]
        self.statistics = dict(self._named_statistics())
        is_aside = np.zeros(len(table), dtype=bool)
        is_aside[list(self.statistics)] = True
        for suspects in self.suspects:
            is_aside[suspects.rows] |= suspects.kind != "unnamed"
        self.sums = ColumnSums(table, is_aside)

    def found(self) -> list[int]:
        found = self._total_of_any_name()
        found = sorted({*found, *self._sums_and_means(found)})
        others = np.ones(len(self.table), dtype=bool)
        others[[*found, *self.statistics]] = False
        fitting = [row for row in self.statistics if self._is_statistic(row, others)]
        # Somebody called Max may well share the highest score.
        if found or sum(len(self._claims(row)) for row in fitting) > 2:
            found += fitting
        return found

    def _cell(self, row: int, name: str) -> str:
        return (self.table.columns[name][row].as_py() or "").strip()

    def _claims(self, row: int) -> dict[str, float]:
        """The row's first few numbers, by column."""
        claims = {}
        for name in self.names:
            if re.search(r"\d", self._cell(row, name)) and self.table.is_numeric(name):
                if np.isfinite(value := self.sums.values(name)[row]):
                    claims[name] = float(value)
                if len(claims) == _COLUMNS_CHECKED:
                    break
        return claims

    def _other_words(self, row: int, label: str | None) -> list[str]:
        """The columns in which the row has words, as a row of data would."""
        names = rf"(?i)\W*({'|'.join(_WORDS.values())})\W*"
        cells = {name: self._cell(row, name) for name in self.worded if name != label}
        words = [n for n, cell in cells.items() if not (is_mark(cell) or re.fullmatch(names, cell))]
        return [name for name in words if not self.table.is_numeric(name)]

    def _named_statistics(self) -> Iterator[tuple[int, list[Any]]]:
        """The rows at either end that are named for a median, a count or the like."""
        rows = range(len(self.table))
        for name in self.worded[:_COLUMNS_CHECKED]:
            for row in {*rows[:_END_ROWS], *rows[-_END_ROWS:]}:
                cell = self._cell(row, name).lower().rstrip(".:")
                for pattern, functions in _STATISTICS.items():
                    if re.fullmatch(pattern, cell) and not self._other_words(row, name):
                        yield row, functions

    def _is_statistic(self, row: int, others: Any) -> bool:
        def is_right(name: str, claim: float) -> bool:
            values = self.sums.values(name)[others]
            values = values[np.isfinite(values)]
            return len(values) > 1 and any(agrees(claim, f(values)) for f in self.statistics[row])

        claims = self._claims(row)
        return bool(claims) and all(map(is_right, claims, claims.values()))

    def _total_of_any_name(self) -> list[int]:
        """A row that holds nothing but sums of all the others, such as World among countries."""
        plain = (name for name in self.names if re.search(r"\d", self._cell(-1, name)))
        for name in islice(filter(self.table.is_numeric, plain), 3):
            row = int(np.abs(np.nan_to_num(self.sums.values(name))).argmax())
            claims = self._claims(row)
            rest = partial(self.sums.all_but, row=row)
            is_total = all(agrees(claim, rest(own).total) for own, claim in claims.items())
            if is_total and sum(rest(own).n_terms >= _CONVINCING for own in claims) > 1:
                return [row]
        return []

    def _sums_and_means(self, known: list[int]) -> list[int]:
        """The suspects are tried from the top, since a total leaves out the subtotals above it."""
        fits: list[dict[int, _Fit]] = [{} for _ in self.suspects]
        tried = [0] * len(self.suspects)
        above: list[int] = []
        waiting = sorted((int(own.rows[0]), n) for n, own in enumerate(self.suspects))
        while waiting:
            row, n = heappop(waiting)
            if known and known[0] < row:
                above, known = sorted({*above, *known}), []
            suspects = self.suspects[n]
            tried[n] += 1
            if row not in above[-1:] and (fit := self._fit(row, suspects, above)):
                fits[n][row] = fit
                above.append(row)
            is_data = tried[n] >= _TRIES + 2 * len(fits[n])
            start = max(row + 1, len(self.table) - _END_ROWS if is_data else 0)
            if following := suspects.first_from(start):
                heappush(waiting, (following, n))
        both = zip(self.suspects, fits, strict=True)
        return [row for suspects, own in both for row in self._certain(suspects, own)]

    def _certain(self, suspects: _Suspects, fits: dict[int, _Fit]) -> Iterator[int]:
        """The rows that fit too well for chance, alone or with the others of their name."""
        evidence = sum(fit.evidence for fit in fits.values())
        mostly_fit = 2 * len(fits) > len(suspects.rows)
        for row, fit in fits.items():
            has_words = bool(self._other_words(row, suspects.column))
            needed = 1 + has_words + (suspects.kind == "unnamed")
            is_plainly_one = fit.n_terms >= _CONVINCING and fit.n_columns > has_words
            if is_plainly_one or (mostly_fit and evidence >= needed):
                yield row

    def _fit(self, row: int, suspects: _Suspects, above: list[int]) -> _Fit | None:
        """Half of its numbers must be right. The rest may be rates or row numbers."""
        is_mean = suspects.kind == "mean"
        claims = {name: claim for name, claim in self._claims(row).items() if claim or is_mean}
        end = suspects.first_from(row + 1) or len(self.table)
        keys = self._other_words(row, suspects.column)[:2]
        scopes = [self.sums.scopes(name, row, above, end, keys) for name in claims]
        for tallies in zip(*scopes, strict=True):
            pairs = list(zip(claims.values(), tallies, strict=True))
            sums = [t for claim, t in pairs if agrees(claim, t.total, t.n_numbers)]
            means = [t for claim, t in pairs if t.n_numbers and agrees(claim, t.mean)]
            right = means if is_mean else sums
            n_right = len(right) + len(means) * (suspects.kind == "sum")
            if right and 2 * n_right >= len(claims):
                n_terms = max(int(t.n_numbers if is_mean else t.n_terms) for t in right)
                return _Fit(len(right), n_terms, n_right >= len(claims))
        return None


def _has_words(column: Any) -> bool:
    """Whether it has letters, other than those of exponents."""
    data, _ = arrow.letters(column)
    if data.max(initial=0) <= ord("9"):
        return False
    return bool(((data > ord("@")) & (data | 0x20 != ord("e"))).any())


def _suspects(table: Table, name: str) -> Iterator[_Suspects]:
    codes, cells = table.distinct(name)
    is_free = np.ones(len(cells), dtype=bool)
    for kind, words in _WORDS.items():
        is_named = is_free & arrow.matches(cells, rf"(?i)(^|\PL)({words})($|\PL)")
        if is_named.any():
            yield _Suspects(kind, name, np.flatnonzero(is_named[codes]))
        is_free &= ~is_named
    column = table.columns[name]
    if 0 < 2 * column.null_count < len(column) and not table.is_numeric(name):
        yield _Suspects("unnamed", name, arrow.where(column.is_null()))
