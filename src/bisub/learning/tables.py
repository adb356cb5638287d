"""The columns of a table file, as the tools take them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.files.numerals import MISSING, is_number
from bisub.files.table import Table
from bisub.learning.encoding import Columns
from bisub.learning.targets import FEW_CLASSES, Target, targets_of


def training_data(
    table: Table, features: Sequence[str], targets: Sequence[str], task: str
) -> tuple[Columns, list[Target]]:
    """Of the rows in which no target is empty."""
    if not features:
        raise InputError(f"{table.source} has no columns left to pick from")
    columns, wanted = _columns(table, features), _columns(table, targets)
    if task == "regression":
        table.matrix(targets, allow_empty=True)  # It names the first cell that is not a number.
    usable = ~np.isnan(wanted.values).any(axis=1)
    if usable.sum() < 2:
        raise InputError(f"{table.source} needs two or more rows with a value for every target")
    if not usable.all():
        columns = replace(columns, values=columns.values[usable])
    found = targets_of(replace(wanted, values=wanted.values[usable]), int(usable.sum()), task)
    for target in found:
        if not np.ptp(target.values):
            raise InputError(f"column {target.name!r} never varies, so there is nothing to predict")
    return columns, found


def _columns(table: Table, names: Sequence[str]) -> Columns:
    """A column of lists, such as an embedding, becomes `name[0]`, `name[1]` and so on."""
    blocks, categorical = [], []
    titles: list[Hashable] = []
    for name in names:
        is_numeric = table.is_numeric(name)
        values = table.numbers(name, allow_empty=True) if is_numeric else _codes(table, name)
        blocks.append(np.atleast_2d(values.T))
        titles += [name] if values.ndim == 1 else [f"{name}[{i}]" for i in range(values.shape[1])]
        categorical += [not is_numeric] * len(blocks[-1])
    return Columns(np.concatenate(blocks).T, np.array(categorical), titles)


def class_column(table: Table, name: str) -> Floats:
    """A number for each class, and NaN where there is none. Classes may mix numbers and words."""
    texts = [text for text in table.codes(name)[1] if text not in MISSING]
    if not (table.is_numeric(name) and all(map(is_number, texts))):
        return _codes(table, name)
    numbers: Floats = table.numbers(name, allow_empty=True)
    if len(texts) > FEW_CLASSES and np.nansum(numbers % 1):
        raise InputError(f"column {name!r} holds measurements, but labels must be classes")
    return numbers


def _codes(table: Table, name: str) -> Floats:
    codes, texts = table.codes(name)
    empty = set(MISSING) - ({"-", "–"} if "+" in texts else set())  # Plus and minus are classes.
    numbers = [np.nan if text in empty else code for code, text in enumerate(texts)]
    return np.array([*numbers, np.nan], dtype=float)[codes]
