"""Columns that are chosen together, and the labels that name such groups."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.errors import InputError

_NO_LABEL = ("nan", "inf", "-inf", "<NA>", "NaT")


class ColumnGroups(NamedTuple):
    """Columns that are chosen together: group `g` has `columns[start[g]:start[g + 1]]`."""

    start: Ints
    columns: Ints

    @classmethod
    def single(cls, columns: Ints) -> Self:
        """Each of these columns in a group of its own."""
        return cls(np.arange(len(columns) + 1), columns)

    @classmethod
    def labelled(cls, labels: Iterable[Hashable] | None, n_columns: int) -> Self:
        """From one label per column. Groups are numbered in order of first appearance."""
        if labels is None:
            return cls.single(np.arange(n_columns))
        group = label_numbers(labels, "groups")
        if len(group) != n_columns:
            raise InputError(f"groups has {len(group)} labels for {n_columns} columns")
        return cls(np.append(0, np.bincount(group).cumsum()), np.argsort(group, kind="stable"))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.start)

    def members(self, group: int) -> Ints:
        return self.columns[self.start[group] : self.start[group + 1]]

    def of(self, groups: Ints) -> Ints:
        """The columns of several groups, in order."""
        return np.concatenate([self.columns[:0], *map(self.members, groups.tolist())])


def label_numbers(labels: Any, name: str) -> Ints:
    """Labels as 0, 1, 2 and so on, in order of first appearance."""
    if isinstance(labels, np.ndarray) and labels.ndim == 1 and labels.dtype.kind in "iub":
        _, first, position = np.unique(labels, return_index=True, return_inverse=True)
        return first.argsort().argsort()[position]
    numbers: dict[Hashable, int] = {}
    try:
        listed = labels.tolist() if hasattr(labels, "tolist") else labels
        found = np.array([numbers.setdefault(label, len(numbers)) for label in listed], np.int64)
    except TypeError as error:
        raise InputError(f"{name} must be a flat list of labels, such as names") from error
    for label, number in numbers.items():
        if label is None or (not isinstance(label, str) and str(label) in _NO_LABEL):
            raise InputError(f"{name}[{np.argmax(found == number)}] is {label}, not a label")
    return found
