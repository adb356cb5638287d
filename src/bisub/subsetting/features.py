"""Turns the columns of a table into the vectors by which its rows are compared."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.files.numerals import MISSING
from bisub.files.table import Table, folded

MOST_CATEGORIES = 30
_IDENTIFIER = re.compile(r"(^|[\W_])(id|index)$", re.IGNORECASE)


class Features(NamedTuple):
    rows: Floats
    used: list[str]
    skipped: list[str]
    """Columns that look like identifiers or free text."""
    n_filled: int
    """The number of empty cells that took their column's mean."""


def features_of(
    table: Table, columns: Sequence[str], ignored: Sequence[str], standardize: bool
) -> Features:
    """From `columns`, or from all that describe a row. A category becomes columns of 0 and 1."""
    left_out = set(map(table.name, ignored))
    names = [name for name in map(table.name, columns or table.names) if name not in left_out]
    blocks, used, n_filled = [], [], 0
    for name in names:
        if not columns and is_identifier(table, name):
            continue
        if table.is_numeric(name):
            # An array has no empty cells, so a NaN in it is a fault.
            block = np.atleast_2d(table.numbers(name, allow_empty=table.place != "entry").T)
            empty = np.isnan(block)
            n_filled += int(empty.sum())
            block = _without(empty, block) if empty.any() else block
            block = _standardized(block) if standardize else block
        elif not len(block := _categories(table, name, asked_for=bool(columns))):
            continue
        blocks.append(block)
        used.append(name)
    if not used:
        raise InputError(
            f"{table.source} has no column of numbers or categories to compare rows by"
        )
    rows = np.concatenate(blocks).T
    return Features(rows, used, [name for name in names if name not in used], n_filled)


def is_identifier(table: Table, name: str) -> bool:
    """Whether a column is called an id or an index, or comes first and counts the rows."""
    if _IDENTIFIER.search(name):
        return True
    if name != table.names[0] or len(table.names) == 1 or not table.is_numeric(name):
        return False
    values = np.ravel(table.numbers(name, allow_empty=True))
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _without(empty: np.ndarray, block: Floats) -> Floats:
    counts = np.maximum((~empty).sum(axis=1, keepdims=True), 1)
    return np.where(empty, np.nansum(block, axis=1, keepdims=True) / counts, block)


def _standardized(block: Floats) -> Floats:
    centred: Floats = block - block.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.vecdot(centred, centred) / block.shape[1])
    centred *= ((np.ptp(block, axis=1) > 0) / np.where(spread > 0, spread, 1))[:, None]
    return centred


def _categories(table: Table, name: str, asked_for: bool) -> Floats:
    """Two categories are then as far apart as two standardized numbers are on average."""
    if not asked_for and table.holds_lists(name):
        return np.empty((0, 0))
    codes, labels = table.codes(name)
    first: dict[str, int] = {}
    same = [first.setdefault(folded(label), code) for code, label in enumerate(labels)]
    codes = np.array([*same, -1])[codes]
    present = [code for code in first.values() if labels[code] not in MISSING]
    if asked_for and len(present) > 1000:
        raise InputError(f"column {name!r} has {len(present):,} categories; the most is 1,000")
    if not asked_for and not 0 < len(present) <= min(MOST_CATEGORIES, len(table) / 2):
        return np.empty((0, 0))
    return np.equal.outer(present, codes).astype(float)
