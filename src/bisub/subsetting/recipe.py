"""Features and objectives for any block of a table too large to hold, fitted to a sample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.constraints import Budget, Quota
from bisub.core.errors import InputError
from bisub.core.objective import Objective
from bisub.files.numerals import MISSING
from bisub.files.table import Table
from bisub.files.tables import frame_table
from bisub.objectives.similarity.metrics import Metric
from bisub.subsetting.features import features_of
from bisub.subsetting.objectives import objective_for


def block_table(source: str, frame: Any) -> Table:
    """`frame` is indexed by row number, so that errors name a place in the whole."""
    return replace(frame_table(frame), source=source, lines=frame.index.to_numpy() + 1)


def budget_of(source: str, limit: float, column: str, frame: Any) -> Budget:
    return Budget(limit, block_table(source, frame[[column]]).numbers(column, non_negative=True))


def quota_of(source: str, most: int | Mapping[str, int], column: str, frame: Any) -> Quota:
    groups = block_table(source, frame[[column]]).text(column)
    if isinstance(most, Mapping):
        most = {group: most[group] for group in most.keys() & groups}
    return Quota(groups, most)


def groups_in(source: str, column: str, frame: Any) -> set[str]:
    return set(block_table(source, frame[[column]]).text(column))


class Recipe:
    """Makes each block's objective with the same means, spreads, categories and width."""

    def __init__(
        self,
        sample: Table,
        objective: str,
        metric: str,
        columns: Sequence[str],
        ignored: Sequence[str],
        standardize: bool,
    ) -> None:
        if objective == "saturated":
            raise InputError("the objective 'saturated' needs the whole table in one file")
        self._source, self._objective, self._metric = sample.source, objective, metric
        first = sample.names[0]
        counter = [first] * (not columns and _counts_rows(sample, first))
        self.used, skipped = features_of(sample, columns, [*ignored, *counter], False)[1:3]
        self.skipped = counter + skipped
        self._categories = {
            name: [label for label in sample.codes(name)[1] if label not in MISSING]
            for name in self.used
            if not sample.is_numeric(name)
        }
        blocks = self._columns(sample)
        raw = np.vstack(blocks).T
        self._mean = np.nansum(raw, axis=0) / np.maximum((~np.isnan(raw)).sum(axis=0), 1)
        numeric = np.repeat([n not in self._categories for n in self.used], list(map(len, blocks)))
        filled = np.where(np.isnan(raw), self._mean, raw)
        varies = numeric & standardize & (np.ptp(filled, axis=0) > 0)
        self._scale = 1 / np.where(varies, filled.std(axis=0), 1.0)
        self._centre = self._mean * (numeric & standardize)
        self.width = None
        if metric in ("euclidean", "rbf") and objective != "feature-based":
            fitted = "rbf" if objective == "log-determinant" else metric
            self.width = Metric.fitted(fitted, None, self._rows(sample))[0].width or 1.0

    def __call__(self, frame: Any) -> Objective:
        rows = self._rows(block_table(self._source, frame[self.used]))
        everyone = len(rows) if self._objective == "facility-location" else None
        return objective_for(rows, self._objective, self._metric, sample=everyone, width=self.width)

    def _rows(self, table: Table) -> Floats:
        raw = np.vstack(self._columns(table)).T
        rows: Floats = (np.where(np.isnan(raw), self._mean, raw) - self._centre) * self._scale
        return rows

    def _columns(self, table: Table) -> list[Floats]:
        signless = self._objective == "feature-based"
        return [
            np.equal.outer(self._categories[name], table.text(name)).astype(float)
            if name in self._categories
            else np.atleast_2d(table.numbers(name, allow_empty=True, non_negative=signless).T)
            for name in self.used
        ]


def _counts_rows(sample: Table, name: str) -> bool:
    if len(sample.names) < 2 or sample.holds_lists(name) or not sample.is_numeric(name):
        return False
    behind = sample.lines - sample.numbers(name, allow_empty=True)
    return bool(np.ptp(behind) == 0 and behind[0] in (0, 1))
