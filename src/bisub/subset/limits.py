"""The limits on a subset, and the constraints that they put on any of a table's rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.constraints import AtMost, Budget, Constraint, Quota
from bisub.tables.encode.categories import Categories
from bisub.tables.encode.encoder import EachBlock
from bisub.tables.notes import Note
from bisub.tables.table import Table


class Groups:
    """A quota on the groups in one column. The rows in which it is empty are one more group.

    Args:
        most: The most rows from each group, or from each of some groups by name.
        as_typed: Whether spellings that differ in case or spacing are different groups.
        each_block: For a table in blocks, of which `table` is a part.
    """

    def __init__(
        self,
        table: Table,
        column: str,
        most: int | Mapping[str, int],
        as_typed: bool,
        each_block: EachBlock | None = None,
    ) -> None:
        self.column = table.name(column)
        read = partial(_spellings, self.column)
        blocks = each_block(read) if each_block else [read(table)]
        spellings = (text for block in blocks for text in block)
        self._categories = Categories(self.column, spellings, as_typed, read_marks=False)
        self.most = self._categories.by_code(most) if isinstance(most, Mapping) else most

    def codes(self, table: Table) -> Ints:
        return self._categories.codes(table)

    def quota(self, codes: Ints) -> Quota:
        """On some rows, from which some of the named groups may be absent."""
        if isinstance(self.most, int):
            return Quota(codes, self.most)
        return Quota(codes, {code: most for code, most in self.most.items() if code in codes})

    def notes(self) -> list[Note]:
        return self._categories.notes()


@dataclass(frozen=True)
class SubsetLimits:
    """A count, a budget on the costs in a column, and a quota on groups. Each may be absent."""

    k: int | None = None
    budget: float | None = None
    cost: str | None = None
    groups: Groups | None = None

    def on(self, table: Table) -> "RowLimits":
        costs = None if self.cost is None else table.numbers(self.cost, non_negative=True)
        return RowLimits(self, costs, None if self.groups is None else self.groups.codes(table))


class RowLimits(NamedTuple):
    """The limits, with the cost and the group of each row of a table."""

    limits: SubsetLimits
    costs: Floats | None
    codes: Ints | None

    def constraints(self, rows: Ints | slice) -> list[Constraint]:
        k, budget, groups = self.limits.k, self.limits.budget, self.limits.groups
        constraints: list[Constraint] = [] if k is None else [AtMost(k)]
        if budget is not None and self.costs is not None:
            constraints.append(Budget(budget, self.costs[rows]))
        if groups is not None and self.codes is not None:
            constraints.append(groups.quota(self.codes[rows]))
        return constraints

    def essential(self, rows: Ints, most: int) -> Ints:
        """Up to `most` of `rows` that a sample needs if it is to reach the limits."""
        groups = self.limits.groups
        if groups is not None and self.codes is not None:
            order = np.argsort(self.codes[rows], kind="stable")
            codes = self.codes[rows[order]]
            turn = np.empty(len(rows), np.int64)
            turn[order] = np.arange(len(rows)) - np.searchsorted(codes, codes)
            return rows[np.argsort(turn, kind="stable")[:most]]
        if self.costs is not None:
            return rows[np.argsort(self.costs[rows], kind="stable")[:most]]
        return rows[:0]


def _spellings(column: str, table: Table) -> list[str]:
    return table.codes(column)[1]
