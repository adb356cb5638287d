"""What is to be predicted: numbers or classes, by name."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError, unknown
from bisub.learning.columns import Columns
from bisub.learning.frames import read_columns

TASKS = ("auto", "regression", "classification")

FEW_CLASSES = 20
_MOST_INDICATORS = 1 << 27


class Target(NamedTuple):
    name: Hashable
    values: Floats
    is_class: bool

    @property
    def labels(self) -> Ints:
        return np.unique(self.values, return_inverse=True)[1]

    def standardized(self) -> Floats:
        """Columns whose variances add up to 1, so that the variance explained is an R².

        For classes it is Pillai's trace, as a share of the most that it could be.
        """
        if not np.ptp(self.values):
            return np.zeros((len(self.values), 1))
        labels = self.labels if self.is_class else np.zeros(1, np.int64)
        if labels.max() < 2:
            centred: Floats = self.values[:, None] - self.values.mean()
            centred /= np.abs(centred).max()
            return centred / float(centred.std())
        shares = np.bincount(labels) / len(labels)
        if len(shares) * len(labels) > _MOST_INDICATORS:
            raise InputError(f"target {self.name!r} has {len(shares)} classes, too many to fit")
        indicators = labels[:, None] == np.arange(len(shares))
        scaled: Floats = indicators / np.sqrt(shares * (len(shares) - 1))
        return scaled


def read_targets(y: Any, n_rows: int, task: object = "auto") -> list[Target]:
    """From one column or several. `task` is one of `TASKS`, or a list with one for each."""
    if not (hasattr(y, "to_frame") or hasattr(y, "columns") or hasattr(y, "toarray")):
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if len(y.shape) == 1 and not hasattr(y, "to_frame"):
        y = y[:, None]
    return targets_of(read_columns(y, "y").flattened(), n_rows, task)


def targets_of(columns: Columns, n_rows: int, task: object = "auto") -> list[Target]:
    if len(columns.values) != n_rows:
        raise InputError(f"y has {len(columns.values)} rows, but X has {n_rows}")
    if len(set(columns.names)) != len(columns) or not len(columns):
        raise InputError(f"y needs one or more columns with distinct names, not {columns.names}")
    tasks = list(task) if isinstance(task, list | tuple) else [task] * len(columns)
    if len(tasks) != len(columns):
        raise InputError(f"task has {len(tasks)} entries for {len(columns)} targets")
    targets = []
    for place, (name, own) in enumerate(zip(columns.names, tasks, strict=True)):
        if own not in TASKS:
            raise unknown("task", own, TASKS)
        values = columns.values[:, place].astype(float)
        if (bad := ~np.isfinite(values)).any():
            problem = "is NaN or empty" if np.isnan(values[bad.argmax()]) else "is infinite"
            raise InputError(f"y {problem} in row {bad.argmax()} of target {name!r}")
        is_class = own == "classification" or (own == "auto" and _looks_like_classes(values))
        targets.append(Target(name, values, is_class or bool(columns.categorical[place])))
    return targets


def _looks_like_classes(values: Floats) -> bool:
    """Whole numbers that repeat: a few of them, or an unbroken run with no rare member."""
    if (values != np.rint(values)).any():
        return False
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= FEW_CLASSES:
        return len(distinct) <= max(2, len(values) // 2)
    return bool(
        np.ptp(distinct) == len(distinct) - 1 and distinct[0] in (0, 1) and counts.min() > 2
    )
