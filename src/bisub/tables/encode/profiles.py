"""What is known of a column from all of its values.

The profiles of the blocks of a table merge into that of the whole, so a folder that is too large to
hold is judged just as one file would be.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.tables.encode.column_kinds import Kind, kind_of, numbers_in
from bisub.tables.encode.identifiers import Hint, Repeats
from bisub.tables.notes import argument
from bisub.tables.table import Table

MOST_SPELLINGS = 50_000
_MOST_LINES = 1000
_CELLS_PER_BATCH = 50_000


class Moments(NamedTuple):
    """The statistics of the filled cells of a column, with an entry for each of its components."""

    n_filled: Ints
    mean: Floats
    squares: Floats
    """The sum of the squared distances from the mean."""
    low: Floats
    high: Floats

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, block: Floats) -> Self:
        """`block` has a row for each component, with NaN in its empty cells."""
        empty = np.isnan(block)
        count, centred = block.shape[1] - empty.sum(axis=1), np.where(empty, 0, block)
        mean = centred.sum(axis=1) / np.maximum(count, 1)
        np.subtract(centred, mean[:, None], out=centred, where=~empty)
        low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
        return cls(count, mean, np.einsum("ij,ij->i", centred, centred), low, high)

    def merged(self, other: "Moments") -> "Moments":
        """Those of two blocks of rows together."""
        count, step = self.n_filled + other.n_filled, other.mean - self.mean
        share = other.n_filled / np.maximum(count, 1)
        squares = self.squares + other.squares + step**2 * self.n_filled * share
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return Moments(count, self.mean + step * share, squares, low, high)


@dataclass(frozen=True)
class Profile:
    """A summary of one column of a table, or of a block of its rows. Those of blocks add up."""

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
            moments = a.moments.merged(b.moments) if a.moments and b.moments else None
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


def profiles_of(
    kinds: Mapping[str, Kind | None], hints: Mapping[str, Hint], table: Table
) -> dict[str, Profile]:
    """The profiles of some columns, each read as its kind or, for `None`, as its values suggest."""
    profiles: dict[str, Profile] = {}
    names, size = list(kinds), _CELLS_PER_BATCH // max(len(table), 1) + 1
    for start in range(0, len(names), size):
        numeric: list[tuple[str, Kind, Floats]] = []
        for name in names[start : start + size]:
            found = kind_of(table, name)
            if found in (Kind.EMPTY, Kind.OTHER):
                is_empty = found is Kind.EMPTY
                profiles[name] = _of_nothing(table) if is_empty else Profile(found, len(table))
            elif _is_read_as_text(table, name, found, kinds[name], hints[name]):
                profiles[name] = _of_text(table, name)
            else:
                block = numbers_in(table, name, found, lenient=kinds[name] is not None)
                numeric.append((name, Kind.NUMBERS if found is Kind.TEXT else found, block))
        # Short columns are summed together, since a call to NumPy costs more than their cells do.
        end, blocks = 0, [block for *_, block in numeric]
        together = Moments.of(np.vstack(blocks) if blocks[1:] else blocks[0]) if blocks else ()
        for name, kind, block in numeric:
            first, end = end, end + len(block)
            moments = Moments._make(own[first:end] for own in together)
            profiles[name] = _of_numbers(table, kind, block, moments, hints[name])
    return profiles


def _is_read_as_text(table: Table, name: str, found: Kind, asked: Kind | None, hint: Hint) -> bool:
    """Words among numbers are an error, unless the heading suggests that all of them are codes."""
    if asked or found is not Kind.NUMBERS or not (problem := table.judged(name).problem):
        return (asked or found) is Kind.TEXT
    if hint.may_identify:
        return True
    row, cause = problem
    remedy = f"; fix it, or give {argument('numbers', [name])} or {argument('categories', [name])}"
    raise table.error(row, name, cause + remedy * (" is not " in cause))


def _of_numbers(table: Table, kind: Kind, block: Floats, moments: Moments, hint: Hint) -> Profile:
    if (n_empty := block.size - sum(moments.n_filled.tolist())) == block.size:
        return _of_nothing(table)
    filled, empty_lines, absent_lines = block[0], list[int](), list[int]()
    if n_empty:
        empty = np.isnan(block)
        filled, empty_lines = filled[~empty[0]], table.lines[empty.any(0)][:_MOST_LINES].tolist()
        absent_lines = table.lines[empty.all(axis=0)].tolist() if kind is Kind.VECTORS else []
    repeats = Repeats.of(filled, hint) if kind is Kind.NUMBERS else None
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
