"""Encodes a table file, or a frame that holds more than numbers, as `EncodedColumns`."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bisub.core.errors import InputError
from bisub.learning.columns import FEW_CLASSES, EncodedColumns, require_room
from bisub.tables.encode.categories import Categories
from bisub.tables.encode.column_encoding import ColumnEncoding, Overrides
from bisub.tables.encode.column_kinds import Kind, kind_of, numbers_in
from bisub.tables.encode.encoder import cells_of, fitted_columns
from bisub.tables.notes import Note, at_lines
from bisub.tables.numerals import parse_number
from bisub.tables.read.frames import frame_table
from bisub.tables.table import Table, distinct_names


def encoded_columns(table: Table, encodings: Sequence[ColumnEncoding]) -> EncodedColumns:
    """The columns of `table` that these encodings describe."""
    source = np.repeat(np.arange(len(encodings)), [own.profile.width for own in encodings])
    require_room(len(table), len(source))
    values = np.concatenate([cells_of(own, table) for own in encodings]).T
    categories = (encodings[position].categories for position in source.tolist())
    levels = {n: own.labels for n, own in enumerate(categories) if own is not None}
    return EncodedColumns(values, [own.name for own in encodings], source, levels)


def frame_columns(frame: Any, name: str, kept: Collection[Hashable] | None) -> EncodedColumns:
    """Every column of a frame, under its own name. The arguments are those of `read_columns`."""
    if not len(frame):
        raise InputError(f"{name} has no rows")
    table, names = _table_of(frame, name), list(frame.columns)
    types = dict(zip(table.names, (str(kind).lower() for kind in frame.dtypes), strict=True))
    declared = [title for title in types if types[title].startswith(("categor", "enum"))]
    worded = [
        title
        for title in types
        if (kept is None and types[title].startswith("str"))
        or (kind_of(table, title) is Kind.NUMBERS and table.judged(title).problem)
    ]
    # A program's text is as it was meant: "NA" is a value, since a frame can hold a real gap.
    overrides = Overrides(categories=declared + worded, as_typed=declared)
    encodings = fitted_columns(table, types, overrides, read_marks=False)
    columns, notes = encoded_columns(table, encodings), []
    for position, own in enumerate(encodings):
        is_spared = kept is None or position in kept or names[position] in kept
        # The caller chose these columns, so numbers are doubted only where the name gives cause.
        is_doubted = not is_spared and (own.categories is not None or own.hint.may_identify)
        if reason := own.flaw() or (is_doubted and own.objection(False, most_categories=None)):
            if kept is None and own.profile.n_empty < len(table):
                raise InputError(f"{name}: column {names[position]!r} {reason}")
            columns.values[:, columns.source == position] = np.nan
            notes.append(own.note(f"is left out: it {reason}", None))
        else:
            notes += own.notes(table.place, "a gap")
    return replace(columns, names=names, notes=[replace(note, override=None) for note in notes])


def _table_of(frame: Any, name: str) -> Table:
    """A frame as a table that has every column, whatever it is called, and counts rows from 0."""
    titles, _ = distinct_names([str(title) for title in frame.columns])
    numbered = [str(position) for position in range(len(titles))]
    if hasattr(frame, "iloc"):
        frame = frame.set_axis(numbered, axis=1)
        for title, number, dtype in zip(titles, numbered, frame.dtypes, strict=True):
            if dtype.kind == "c":
                raise InputError(f"column {title!r} holds complex numbers")
            if dtype.name == "category":  # Its values may be of any type, such as tuples.
                frame[number] = frame[number].astype(str).where(frame[number].notna())
    else:
        frame = frame.to_arrow().rename_columns(numbered)
    columns = dict(zip(titles, frame_table(frame).columns.values(), strict=True))
    return Table(name, columns, np.arange(len(frame)), place="row")


def target_column(
    table: Table, name: str, overrides: Overrides, fill: str | None = None
) -> EncodedColumns:
    """A column that is to be predicted, as numbers or classes. `fill` stands in its empty cells."""
    kind = kind_of(table, name)
    if kind is Kind.OTHER:
        raise InputError(f"{table.source}: column {name!r} holds no numbers or classes")
    if kind is Kind.EMPTY:
        return EncodedColumns(np.full((len(table), 1), np.nan), [name], np.arange(1))
    levels, notes = {}, []
    if _holds_classes(table, name, kind, overrides):
        spellings = [*table.codes(name)[1], *([fill] if fill else [])]
        classes = Categories(name, spellings, name in overrides.as_typed)
        codes, levels[0], notes = classes.codes(table), classes.labels, classes.notes()
        if name not in (*overrides.categories, *overrides.as_typed):
            notes += classes.numeral_notes()
        block = np.where(codes < 0, np.nan, codes)[None]
    else:
        block = numbers_in(table, name, kind, lenient=name in overrides.numbers)
    if fill is not None:
        filler = classes.code.get(fill, len(classes)) if levels else parse_number(fill, ".")
        if filler is None:
            raise InputError(f"the target {name!r} holds numbers, so it cannot take {fill!r}")
        if lines := table.lines[np.isnan(block).any(axis=0)].tolist():
            where = at_lines(table.place, lines, len(lines))
            notes += [Note(f"The target {name!r} counts as {fill} on {where}", tuple(lines), name)]
            block = np.where(np.isnan(block), filler, block)
    return EncodedColumns(block.T, [name], np.zeros(len(block), int), levels, notes).flattened()


def _holds_classes(table: Table, name: str, kind: Kind, overrides: Overrides) -> bool:
    """Text is classes, and so are a few values that mix numbers and words."""
    if kind is Kind.VECTORS or name in overrides.numbers:
        return False
    if kind is Kind.TEXT or name in (*overrides.categories, *overrides.as_typed):
        return True
    mixes_words = kind is Kind.NUMBERS and table.judged(name).problem is not None
    return mixes_words and len(table.distinct(name)[1]) <= max(FEW_CLASSES, len(table) ** 0.5)
