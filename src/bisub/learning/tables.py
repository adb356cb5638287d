"""The features and targets of a table file, as the tools take them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.learning.columns import Columns
from bisub.learning.targets import FEW_CLASSES, Target, targets_of
from bisub.tables.encode.categories import Categories
from bisub.tables.encode.column_kinds import Kind, kind_of, numbers_in
from bisub.tables.encode.encoder import Overrides, TableEncoder
from bisub.tables.notes import Note, at_lines, counted
from bisub.tables.numerals import parse_number
from bisub.tables.table import Table


def training_data(
    table: Table, encoder: TableEncoder, targets: Sequence[str], task: str, fill: str | None = None
) -> tuple[Columns, list[Target]]:
    """The encoder's columns, and the targets, in the rows in which no target is empty.

    With `fill`, that value stands in every empty target. The columns' notes are about the targets.
    """
    if task == "regression":
        for name in targets:
            if name not in encoder.overrides.numbers and kind_of(table, name) is not Kind.DATES:
                table.numbers(name, allow_empty=True)  # It names the first cell that is no number.
    parts = [target_column(table, name, encoder.overrides, fill) for name in targets]
    values = np.hstack([part.values for part in parts])
    names = [name for part in parts for name in part.names]
    notes = [note for part in parts for note in part.notes]
    usable = ~np.isnan(values).any(axis=1)
    if usable.sum() < 2:
        raise InputError(f"{table.source} needs two or more rows with a value for every target")
    for name, part in zip(targets, parts, strict=True):
        if lines := table.lines[np.isnan(part.values).any(axis=1)].tolist():
            rows, where = counted(len(lines), "row"), at_lines(table.place, lines, len(lines))
            message = f"Left out {rows} in which the target {name!r} is empty: {where}"
            notes.append(Note(message, tuple(lines), name, "--fill-target 0"))
    categorical = np.concatenate([part.categorical for part in parts])
    found = targets_of(Columns(values[usable], categorical, names), int(usable.sum()), task)
    for target, is_text in zip(found, categorical, strict=True):
        if not np.ptp(target.values):
            raise InputError(f"column {target.name!r} never varies, so there is nothing to predict")
        if target.is_class and not is_text and task == "auto":
            message = f"The numbers in the target {target.name!r} are read as classes"
            notes.append(Note(message, (), str(target.name), "--task regression"))
    columns = Columns.encoded(table, encoder.encodings, encoder.used).flattened()
    values = columns.values if usable.all() else columns.values[usable]
    return replace(columns, values=values, notes=notes), found


def class_column(table: Table, name: str, overrides: Overrides) -> tuple[Floats, Sequence[Note]]:
    """A number for each row's class, and NaN where it has none."""
    column = target_column(table, name, overrides)
    if len(column) > 1:
        raise InputError(f"column {name!r} holds lists, but labels must be classes")
    numbers: Floats = column.values[:, 0]
    if np.nansum(numbers % 1) and len(np.unique(numbers)) > FEW_CLASSES + 1:
        raise InputError(f"column {name!r} holds measurements, but labels must be classes")
    return numbers, column.notes


def target_column(
    table: Table, name: str, overrides: Overrides, fill: str | None = None
) -> Columns:
    """One target, as numbers or classes. A few classes may mix numbers and words."""
    kind = kind_of(table, name)
    if kind is Kind.OTHER:
        raise InputError(f"{table.source}: column {name!r} holds no numbers or classes")
    if kind is Kind.EMPTY:
        return Columns(np.full((len(table), 1), np.nan), np.ones(1, dtype=bool), [name])
    if _holds_classes(table, name, kind, overrides):
        spellings = [*table.codes(name)[1], *([fill] if fill else [])]
        classes = Categories(name, spellings, name in overrides.as_typed)
        codes, notes = classes.codes(table), classes.notes()
        if name not in (*overrides.categories, *overrides.as_typed):
            notes += classes.numeral_notes()
        filler = np.nan if fill is None else classes.code.get(fill, len(classes))
        block, is_class = np.where(codes < 0, np.nan, codes)[None], True
    else:
        block = numbers_in(table, name, kind, lenient=name in overrides.numbers)
        notes, is_class = [], False
        if (number := np.nan if fill is None else parse_number(fill, ".")) is None:
            raise InputError(f"the target {name!r} holds numbers, so it cannot take {fill!r}")
        filler = number
    if fill is not None and (lines := table.lines[np.isnan(block).any(axis=0)].tolist()):
        where = at_lines(table.place, lines, len(lines))
        notes.append(Note(f"The target {name!r} counts as {fill} on {where}", tuple(lines), name))
        block = np.where(np.isnan(block), filler, block)
    names = [f"{name}[{n}]" for n in range(len(block))] if kind is Kind.VECTORS else [name]
    return Columns(block.T, np.full(len(block), is_class), [*names], notes=notes)


def _holds_classes(table: Table, name: str, kind: Kind, overrides: Overrides) -> bool:
    if kind is Kind.VECTORS or name in overrides.numbers:
        return False
    if kind is Kind.TEXT or name in (*overrides.categories, *overrides.as_typed):
        return True
    mixes_words = kind is Kind.NUMBERS and table.judged(name).problem is not None
    return mixes_words and len(table.distinct(name)[1]) <= max(FEW_CLASSES, len(table) ** 0.5)
