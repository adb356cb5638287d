"""The one encoder of tables: it judges each column by all of its values, and makes it numbers."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from itertools import accumulate
from operator import add
from typing import Any, Self

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.tables.encode.categories import Categories
from bisub.tables.encode.column_encoding import ColumnEncoding, Overrides
from bisub.tables.encode.column_kinds import Kind, kind_of, numbers_in
from bisub.tables.encode.identifiers import Hint, name_hint
from bisub.tables.encode.profiles import Moments, Profile, profiles_of
from bisub.tables.notes import Note, argument, at_lines, column_note, columns_note
from bisub.tables.table import Table

__all__ = ["EachBlock", "Overrides", "TableEncoder"]

EachBlock = Callable[[Callable[[Table], Any]], list[Any]]
"""Calls a function on each block of a table's rows, in order, and returns the results."""

MOST_CATEGORIES = 30
_MOST_INDICATORS = 1000
_MOST_NAMED = 5


class TableEncoder:
    """Chooses the columns that describe a row, and turns them into a matrix.

    Identifiers, free text, dates and constants are left out, and `notes` says so.

    Args:
        overrides: What the user says of the columns.
        compares_rows: Whether distances between rows are wanted. A vector column then stands
            alone, and text with over `MOST_CATEGORIES` values is left out.
        standardize: Whether `transform` gives each number mean 0 and spread 1.
        reserved: Columns that have another job, each with that job, such as "the cost".

    Attributes:
        encodings: After `fit`, the columns that are used, in order.
        skipped: The names of those that the encoder chose to leave out.
    """

    def __init__(
        self,
        overrides: Overrides | None = None,
        *,
        compares_rows: bool = True,
        standardize: bool = True,
        reserved: Mapping[str, str] | None = None,
    ) -> None:
        self.overrides, self._reserved = overrides or Overrides(), reserved or {}
        self._compares_rows, self._standardize = compares_rows, standardize

    def fit(self, table: Table, each_block: EachBlock | None = None) -> Self:
        """Judge the columns of `table` or, with `each_block`, of the table that it is part of."""
        self.overrides = given = self.overrides.in_table(table)
        if both := set(given.numbers) & set(given.categories):
            raise InputError(f"column {min(both)!r} cannot be both numbers and categories")
        self._place = table.place
        self._left_out: list[Note] = []
        asked = {*given.only, *given.include, *given.numbers, *given.categories}
        names = dict.fromkeys([*(given.only or table.names), *given.include])
        for name in given.ignore:
            names.pop(name, None)
        for name, job in self._reserved.items():
            if (name := table.name(name)) in names and name not in asked:
                del names[name]
                self._left_out.append(column_note(name, f"is left out: it is {job}", "include"))
        found = fitted_columns(table, names, given, each_block)
        self._textual = {own.name for own in found if own.profile.kind is Kind.TEXT}
        self.encodings = self._chosen(found, asked, table)
        used = set(self.used)
        self.skipped = [name for name in names if name not in used]
        return self

    @property
    def used(self) -> list[str]:
        return [encoding.name for encoding in self.encodings]

    @property
    def n_filled(self) -> int:
        """The number of empty cells that take their column's mean."""
        return sum(own.profile.n_empty for own in self.encodings if own.categories is None)

    @property
    def absent_lines(self) -> list[int]:
        """The lines of the rows that lack a vector, and so cannot be compared."""
        return sorted({line for own in self.encodings for line in own.profile.absent_lines})

    def reading_notes(self, table: Table) -> list[Note]:
        """`table.notes`, but true to the kinds that the encoder chose, and with their overrides."""
        notes, used = list(table.file_notes), set(self.used)
        for what, names in table.retyped(n for n in table.names if n not in self._textual).items():
            override = argument("categories", names) if used.issuperset(names) else None
            notes += columns_note(names, what, override if len(names) <= _MOST_NAMED else None)
        return notes

    def notes(self, filling: str = "its mean") -> list[Note]:
        """All that was left out, retyped or filled. An empty number counts as `filling`."""
        notes = [note for own in self.encodings for note in own.notes(self._place, filling)]
        if self._compares_rows and (lines := self.absent_lines):
            where = at_lines(self._place, lines)
            name = next(own.name for own in self.encodings if own.profile.absent_lines)
            message = f"A row that has no vector is not picked: {where}"
            notes.append(Note(message, tuple(lines), name, argument("ignore", [name])))
        return self._left_out + notes

    def transform(self, table: Table) -> Floats:
        """A vector for each row. An empty number takes its column's mean.

        A category is a column of 0 and 1, so that two categories are as far apart as two
        standardized numbers are on average.
        """
        widths = [len(e.categories) if e.categories else e.profile.width for e in self.encodings]
        job = f"a table of {len(table):,} rows and {sum(widths):,} numbers and categories"
        require_memory(2 * 8 * len(table) * sum(widths), job, "use fewer rows or columns")
        matrix = np.empty((sum(widths), len(table)))
        is_number = np.repeat([bool(own.profile.moments) for own in self.encodings], widths)
        for own, end, width in zip(self.encodings, accumulate(widths), widths, strict=True):
            if own.categories:
                cells = np.equal.outer(np.arange(width), own.categories.codes(table))
            else:
                cells = cells_of(own, table)
            matrix[end - width : end] = cells
        mean, scale = np.zeros((len(matrix), 1)), np.ones((len(matrix), 1))
        if numeric := [own.profile.moments for own in self.encodings if own.profile.moments]:
            moments = Moments(*map(np.concatenate, zip(*numeric, strict=True)))
            mean[is_number, 0] = moments.mean
            spread = np.sqrt(moments.squares / self.encodings[0].profile.n_rows)
            scale[is_number, 0] = (moments.high > moments.low) / np.where(spread > 0, spread, 1)
            if self._standardize and not np.isfinite(spread).all():
                name = np.repeat(self.used, widths)[is_number][np.isfinite(spread).argmin()].item()
                raise InputError(f"column {name!r} is too large to square; change its units")
        np.copyto(matrix, mean, where=np.isnan(matrix))
        if self._standardize:
            matrix -= mean
            matrix *= scale
        return matrix.T

    def _chosen(
        self, found: list[ColumnEncoding], asked: set[str], table: Table
    ) -> list[ColumnEncoding]:
        most = MOST_CATEGORIES if self._compares_rows else None
        first, reasons = next(iter(table.columns)), {}
        for own in found:
            if own.name in asked:
                if obstacle := self._obstacle(own):
                    raise InputError(f"{table.source}: column {own.name!r} {obstacle}")
            elif reason := own.flaw() or own.objection(own.name == first, most):
                reasons[own.name] = reason
        usable = [own for own in found if own.name not in reasons]
        vectors = [own.name for own in usable if own.profile.width > 1]
        # A constant moves a product of rows, but not a distance or a prediction.
        drops_constants = self._standardize and not all(own.is_constant for own in usable)
        for own in (own for own in usable if own.name not in asked):
            if self._compares_rows and vectors and own.name not in vectors:
                reasons[own.name] = f"stands beside the vectors in {vectors[0]!r}"
            elif drops_constants and own.is_constant and own.name not in vectors:
                reasons[own.name] = "never varies"
        if len(found) == 1 and found[0].profile.repeats and found[0].hint is not Hint.ID:
            reasons.clear()  # A lone column of numbers is the data, even if it counts the rows.
        for own in (own for own in found if own.name in reasons):
            override = None if self._obstacle(own) else "include"
            self._left_out.append(own.note(f"is left out: it {reasons[own.name]}", override))
        if len(reasons) == len(found):
            causes = "".join(f". {note}" for note in self._left_out[:3])
            raise InputError(
                f"{table.source} has no column of numbers or categories to use{causes}"
            )
        return [own for own in found if own.name not in reasons]

    def _obstacle(self, own: ColumnEncoding) -> str | None:
        """Why a column cannot be used even if it is asked for."""
        count = len(own.categories or ())
        if self._compares_rows and count > _MOST_INDICATORS:
            return f"has {count:,} categories; the most is {_MOST_INDICATORS:,}"
        return own.flaw()


def fitted_columns(
    table: Table,
    names: Iterable[str],
    overrides: Overrides,
    each_block: EachBlock | None = None,
    read_marks: bool = True,
) -> list[ColumnEncoding]:
    """The encoding of each of these columns. See `Categories` for `read_marks`."""
    hints = {name: name_hint(table, name) for name in names}

    def profiled(kinds: dict[str, Kind | None]) -> dict[str, Profile]:
        job = partial(profiles_of, kinds, hints)
        blocks = each_block(job) if each_block and kinds else [job(table)]
        return {name: reduce(add, (block[name] for block in blocks)) for name in kinds}

    kinds = dict.fromkeys(overrides.categories, Kind.TEXT)
    kinds |= dict.fromkeys(overrides.numbers, Kind.NUMBERS)
    profiles = profiled({name: kinds.get(name) for name in hints})
    retyped = [n for n in profiles if n not in kinds and _is_coded(profiles[n], hints[n])]
    profiles |= profiled(dict.fromkeys(retyped, Kind.TEXT))
    encodings = []
    for name, profile in profiles.items():
        categories = None
        if profile.spellings and not _are_names(profile.spellings):
            as_typed = name in overrides.as_typed
            categories = Categories(name, profile.spellings, as_typed, read_marks)
        encodings.append(ColumnEncoding(name, hints[name], profile, categories, name in kinds))
    return encodings


def cells_of(encoding: ColumnEncoding, table: Table) -> Floats:
    """A row for each component of a column. A category is its number, and an empty cell is NaN."""
    if encoding.categories is not None:
        codes = encoding.categories.codes(table)
        return np.where(codes < 0, np.nan, codes)[None]
    kind = Kind.OTHER if encoding.flaw() else kind_of(table, encoding.name)
    if kind in (Kind.EMPTY, Kind.OTHER):  # A block may lack what the others hold.
        return np.full((encoding.profile.width, len(table)), np.nan)
    return numbers_in(table, encoding.name, kind, lenient=encoding.is_retyped)


def _are_names(spellings: Mapping[str, int]) -> bool:
    """Whether there are too many to be of use, and none repeats. Folding them would be slow."""
    return len(spellings) > _MOST_INDICATORS and max(spellings.values()) == 1


def _is_coded(profile: Profile, hint: Hint) -> bool:
    """Whether numbers stand for categories: a few shared ids, or numerals in blocks beside text."""
    shared = hint is Hint.ID and profile.repeats is not None and profile.repeats.are_few
    return shared or profile.kind is Kind.MIXED
