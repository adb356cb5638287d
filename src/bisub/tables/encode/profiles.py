"""What is known of a column from all of its values.

The profiles of the blocks of a table merge into that of the whole, so a folder that is too large to
hold is judged just as one file would be.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.tables.encode.column_kinds import Kind, kind_of, numbers_in
from bisub.tables.encode.identifiers import Repeats, name_hint
from bisub.tables.notes import argument
from bisub.tables.table import Table

MOST_SPELLINGS = 50_000
_MOST_LINES = 1000


@dataclass(frozen=True)
class Moments:
    """Of the filled cells. Each array has one entry for each component of a vector."""

    count: Ints
    mean: Floats
    squares: Floats
    """The sum of the squared distances from the mean."""
    low: Floats
    high: Floats

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, block: Floats, empty: Any) -> Self:
        """`block` has a row for each component. `empty` marks its NaNs, or is `None`."""
        count = np.full(len(block), block.shape[1]) - (0 if empty is None else empty.sum(axis=1))
        mean = (block if empty is None else np.where(empty, 0, block)).sum(axis=1)
        mean /= np.maximum(count, 1)
        centred = block - mean[:, None]
        if empty is not None:
            centred[empty] = 0
        low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
        return cls(count, mean, np.einsum("ij,ij->i", centred, centred), low, high)

    def __add__(self, other: "Moments") -> "Moments":
        count, step = self.count + other.count, other.mean - self.mean
        share = other.count / np.maximum(count, 1)
        squares = self.squares + other.squares + step**2 * self.count * share
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return Moments(count, self.mean + step * share, squares, low, high)


@dataclass(frozen=True)
class Profile:
    """One column of a table, or of a block of its rows."""

    kind: Kind
    n_rows: int
    n_empty: int = 0
    """The empty cells, or the empty components of vectors."""
    empty_lines: list[int] = field(default_factory=list)
    """Where the first of them stand."""
    absent_lines: list[int] = field(default_factory=list)
    """Every line on which a whole vector is missing."""
    moments: Moments | None = None
    repeats: Repeats | None = None
    """For whole numbers that could be identifiers."""
    spellings: Counter[str] | None = None
    """For text, unless it has more than `MOST_SPELLINGS`."""

    def __add__(self, other: "Profile") -> "Profile":
        a, b = self, other
        if Kind.EMPTY in (a.kind, b.kind):
            known = b if a.kind is Kind.EMPTY else a
        elif Kind.OTHER in (a.kind, b.kind) or a.width != b.width:
            known = Profile(Kind.OTHER, 0)
        elif a.kind is not b.kind:
            known = Profile(Kind.MIXED, 0)
        else:
            moments = a.moments + b.moments if a.moments and b.moments else None
            repeats = a.repeats + b.repeats if a.repeats and b.repeats else None
            texts = a.spellings + b.spellings if a.spellings and b.spellings else None
            spellings = texts if texts and len(texts) <= MOST_SPELLINGS else None
            known = Profile(a.kind, 0, moments=moments, repeats=repeats, spellings=spellings)
        may_be_vectors = known.kind in (Kind.VECTORS, Kind.EMPTY)
        return replace(
            known,
            n_rows=a.n_rows + b.n_rows,
            n_empty=sum(p.n_empty * (known.width if p.kind is Kind.EMPTY else 1) for p in (a, b)),
            empty_lines=(a.empty_lines + b.empty_lines)[:_MOST_LINES],
            absent_lines=a.absent_lines + b.absent_lines if may_be_vectors else [],
        )

    @property
    def width(self) -> int:
        return len(self.moments.mean) if self.moments else 1


def profile_of(table: Table, name: str, kind: Kind | None = None) -> Profile:
    """The profile of a column, read as `kind`, or else as the kind that its values show."""
    found = kind_of(table, name)
    if found is Kind.EMPTY:
        return _of_nothing(table)
    if found is Kind.OTHER:
        return Profile(found, len(table))
    hint, is_forced = name_hint(table, name), kind is not None
    if found is Kind.NUMBERS and not is_forced and (problem := table.judged(name).problem):
        if not hint.may_identify:
            remedy = f"{argument('numbers', [name])} or {argument('categories', [name])}"
            is_stray = " is not " in problem[1]
            raise table.error(
                problem[0], name, problem[1] + f"; fix it, or give {remedy}" * is_stray
            )
        found = Kind.TEXT
    if kind is None or (kind is Kind.NUMBERS and found is not Kind.TEXT):
        kind = found
    if kind is Kind.TEXT:
        return _of_text(table, name)
    block = numbers_in(table, name, found, lenient=is_forced)
    empty = np.isnan(block)
    absent_lines: list[int] = []
    if not (n_empty := int(np.count_nonzero(empty))):
        moments, empty_lines = Moments.of(block, None), []
    elif n_empty == empty.size:
        return _of_nothing(table)
    else:
        moments = Moments.of(block, empty)
        empty_lines = table.lines[empty.any(axis=0)][:_MOST_LINES].tolist()
        absent_lines = table.lines[empty.all(axis=0)].tolist() if kind is Kind.VECTORS else []
    repeats = None
    if kind is Kind.NUMBERS:
        repeats = Repeats.of(block[~empty] if n_empty else block[0], hint)
    return Profile(kind, len(table), n_empty, empty_lines, absent_lines, moments, repeats)


def _of_nothing(table: Table) -> Profile:
    lines = table.lines.tolist()
    return Profile(Kind.EMPTY, len(table), len(table), lines[:_MOST_LINES], lines)


def _of_text(table: Table, name: str) -> Profile:
    if len(table.distinct(name)[1]) > MOST_SPELLINGS:
        return Profile(Kind.TEXT, len(table))
    codes, texts = table.codes(name)
    if not texts:
        return _of_nothing(table)
    counts = np.bincount(codes + 1, minlength=len(texts) + 1).tolist()
    spellings = Counter(dict(zip(texts, counts[1:], strict=True)))
    empty_lines = table.lines[codes < 0][:_MOST_LINES].tolist()
    return Profile(Kind.TEXT, len(table), counts[0], empty_lines, spellings=spellings)
