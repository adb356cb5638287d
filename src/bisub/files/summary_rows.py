"""Finds totals, subtotals, averages and the like, by checking their numbers against other rows."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from bisub.core.arrays import Floats, Ints
from bisub.files import arrow_columns as arrow
from bisub.files.numerals import is_mark
from bisub.files.table import Table

Statistic = Callable[..., Any]


def _count(values: Floats, axis: int) -> Any:
    return (~np.isnan(values)).sum(axis)


_SUMS = r"(sub|grand)?-?tota(l|ls|le|les|li|al|ux)|sums?|(zwischen|gesamt)?summe|(ins)?gesamt|somme"
_SUMS += r"|suma|soma|summa|all|overall|razem|итого|всего|合計|合计|总计|小計|小计|σ"
_MEANS = r"averages?|avg|means?|mittel(wert)?|durchschnitt|moyenne|media|média|promedio|平均"
_TELLING = (_SUMS, _MEANS)
_STATISTICS: dict[str, list[Any]] = {
    _SUMS: [np.nansum, np.nanmean],
    _MEANS: [np.nanmean],
    "median|50%": [np.nanmedian],
    "min(imum)?": [np.nanmin],
    "max(imum)?": [np.nanmax],
    "count|n": [_count],
    r"sd|std|st\.? ?dev|standard deviation": [np.nanstd, partial(np.nanstd, ddof=1)],
}
_COLUMNS_CHECKED = 200
_TRIES = 3
"""A name that has failed this often, and never fitted, is that of data."""
_LAST_ROWS = 10
_CONVINCING = 4
"""A sum of this many numbers is seldom right by chance."""


class _Fit(NamedTuple):
    """How well a row summarises others: in how many columns, and of how many numbers."""

    n_columns: int
    n_terms: int


def summary_rows(table: Table) -> Ints:
    names = table.names[:_COLUMNS_CHECKED]
    labels = _labelled_rows(table, names)
    found = _labelled_summaries(table, names, labels) if labels else []
    if not found and _ends_in_sums(table, names):
        found = [len(table) - 1]
    return np.array(found, dtype=np.int64)


def _labelled_rows(table: Table, names: list[str]) -> dict[int, tuple[str, str]]:
    """By row, the pattern of the statistic that a cell names, and that cell's column."""
    labels: dict[int, tuple[str, str]] = {}
    anywhere = "|".join(_TELLING)
    alone = "|".join(_STATISTICS)
    label = rf"(?i)^(.{{0,40}}[^\pL])?({anywhere})([^\pL].{{0,40}})?$|^\s*({alone})[\s.:]*$"
    for name in reversed(names):
        data, _ = arrow.letters(table.columns[name])
        if data.max(initial=0) <= ord("E") or ((data > ord("E")) == (data == ord("e"))).all():
            continue  # It has no letters but those of exponents.
        codes, cells = table.distinct(name)
        matches = arrow.where(pc.match_substring_regex(cells, label))
        rows = np.flatnonzero(np.isin(codes, matches))
        kinds = {code: _statistic_in(cells[code].as_py()) for code in matches.tolist()}
        for row, code in zip(rows.tolist(), codes[rows].tolist(), strict=True):
            if kinds[code] and (row not in labels or kinds[code] in _TELLING):
                labels[row] = kinds[code], name
    return dict(sorted(labels.items()))


def _statistic_in(cell: str) -> str:
    order = [_MEANS, *_STATISTICS]
    return next((p for p in order if re.search(rf"(?i)(?<![^\W\d_])({p})(?![^\W\d_])", cell)), "")


def _labelled_summaries(
    table: Table, names: list[str], labels: dict[int, tuple[str, str]]
) -> list[int]:
    judged = {name: table.judged(name) for name in names}
    numeric = {name: own.values for name, own in judged.items() if own.is_numeric}
    if not numeric:
        return []
    values = np.column_stack(list(numeric.values()))  # type: ignore[arg-type]
    texts = [name for name in names if name not in numeric]

    def other_words(row: int) -> list[str]:
        cells = {name: table.columns[name][row].as_py() or "" for name in texts}
        own = labels[row][1]
        return [n for n, c in cells.items() if n != own and not is_mark(c) and not _is_label(c)]

    is_plain = np.ones(len(table), dtype=bool)
    is_plain[list(labels)] = False
    fits: dict[int, _Fit] = {}
    failures: Counter[tuple[str, str]] = Counter()
    successes: Counter[tuple[str, str]] = Counter()
    for row, label in labels.items():
        if failures[label] < _TRIES + successes[label] or row >= len(table) - _LAST_ROWS:
            keys = [table.distinct(name)[0] for name in other_words(row)]
            scopes = _scopes(row, is_plain, list(fits), keys)
            tried = (_fit(values[row], values[rows], _STATISTICS[label[0]]) for rows in scopes)
            if fit := next(filter(None, tried), None):
                fits[row] = fit
                successes[label] += 1
                continue
        failures[label] += 1
    evidence: Counter[tuple[str, str]] = Counter()
    for row, fit in fits.items():
        evidence[labels[row]] += fit.n_columns * (fit.n_terms > 1)

    def is_certain(row: int) -> bool:
        label, could_be_data = labels[row], bool(other_words(row))
        if label[0] not in _TELLING:  # Somebody called Max may well share the highest score.
            return not could_be_data and (evidence[label] > 2 or len(+successes) > 1)
        if fits[row].n_terms >= _CONVINCING and not could_be_data:
            return True
        return successes[label] > failures[label] and evidence[label] > could_be_data

    return list(filter(is_certain, fits))


def _is_label(cell: str) -> bool:
    return bool(re.fullmatch(rf"(?i)\W*({_SUMS}|{_MEANS})\W*", cell))


def _scopes(row: int, is_plain: Any, summaries: list[int], keys: list[Ints]) -> Iterator[Ints]:
    """The sets of rows that this one might summarise, the nearest first."""
    yield np.arange(summaries[-1] + 1 if summaries else 0, row)
    below = is_plain[row + 1 :]
    yield row + 1 + np.arange(len(below) if below.all() else below.argmin())
    for codes in keys:
        yield np.flatnonzero(is_plain & (codes == codes[row]))
    yield np.flatnonzero(is_plain)
    yield np.delete(np.arange(row), summaries)
    yield np.delete(np.arange(len(is_plain)), [*summaries, row])


def _fit(claimed: Floats, rows: Floats, statistics: list[Statistic]) -> _Fit | None:
    """`None` unless half of the claimed numbers are right. The rest may be rates or row numbers."""
    given = np.isfinite(claimed) & ((claimed != 0) | (statistics[0] is not np.nansum))
    if not (len(rows) and given.any()):
        return None
    claimed, rows = claimed[given], rows[:, given]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # About columns without numbers.
        right = np.array(
            [_agrees(claimed, own(rows, axis=0), len(rows), own is np.nansum) for own in statistics]
        )
    if not right[0].any() or 2 * right.any(axis=0).sum() < len(claimed):
        return None
    n_terms = np.count_nonzero(np.nan_to_num(rows[:, right[0]]), axis=0).max()
    return _Fit(int(right[0].sum()), int(n_terms))


def _agrees(claimed: Floats, true: Floats, n_rows: int, is_sum: bool) -> Any:
    """Up to the rounding of the claimed numbers and, in a sum, of its terms."""
    size = np.abs(claimed)
    half = np.full(len(claimed), 5e-8)
    for digits in range(6, -1, -1):
        half[np.isclose(np.round(claimed, digits), claimed, rtol=1e-12, atol=0)] = 0.5 / 10**digits
    slack = np.minimum(half, 0.05 * size) + 1e-9 * size
    if is_sum:
        slack = np.maximum(slack, np.minimum(half * (1 + n_rows**0.5), 0.002 * size))
    return np.abs(claimed - true) <= slack


def _ends_in_sums(table: Table, names: list[str]) -> bool:
    """Whether the last row, whatever its name, has the sums of the columns and nothing else."""
    n_sums = n_words = n_blanks = 0
    for name in names:
        cell = table.columns[name][-1].as_py() or ""
        if is_mark(cell) or not re.search(r"\d", cell) or not table.is_numeric(name):
            n_blanks += is_mark(cell)
            n_words += not is_mark(cell)
            continue
        values = table.judged(name).values
        assert values is not None
        terms = np.nan_to_num(values[:-1], posinf=0, neginf=0)
        if not _agrees(values[-1:], terms.sum(keepdims=True), 0, False).all():
            return False
        # Numbers of both signs may sum to one of their own size by chance.
        if np.count_nonzero(terms) >= _CONVINCING and abs(values[-1]) > np.abs(terms).max():
            n_sums += 1
    return n_sums > 1 or (n_sums == 1 and n_blanks > 0 and not n_words)
