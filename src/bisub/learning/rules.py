"""A caller's limits on a choice of columns, and the choice that meets them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.constraints import Constraint
from bisub.core.errors import InputError
from bisub.core.options import Options
from bisub.core.selection import Selection
from bisub.learning.columns import Columns
from bisub.learning.limits import Count, limits_of
from bisub.linalg.column_groups import ColumnGroups, label_numbers


@dataclass(eq=False, repr=False)
class Rules:
    """A column goes by its name or its position.

    Args:
        k: The number of picks, or `None` to go by the budget alone. A group is one pick.
        keep: Columns that must be chosen. They count towards `k` and the budget.
        exclude: Columns that must not be chosen.
        costs: One a column, in a list or a dict, to be kept within `budget`.
        groups: Columns that go together: lists of columns, or one label a column.
        constraints: Further ones, such as `Quota`, on the columns or, if there are any, the groups.
        method: A solver's name. "local-search" refines the greedy choice by swaps.
    """

    k: Count = 10
    _: KW_ONLY
    keep: Any = None
    exclude: Any = None
    costs: Any = None
    budget: float | None = None
    groups: Any = None
    constraints: Sequence[Constraint] = ()
    method: str = "greedy"
    seed: int = 0

    def kept_columns(self) -> list[Any]:
        """The names or positions in `keep`, whichever targets they are for."""
        lists = self.keep.values() if isinstance(self.keep, Mapping) else [self.keep]
        return [column for own in lists for column in _listed(own)]


class Choice(NamedTuple):
    """The arrays are aligned, with one entry a chosen column."""

    order: Ints
    gains: Floats
    """The columns of a group share its gain."""
    types: list[Hashable]
    selection: Selection

    def of(self, target: Hashable) -> Ints:
        return self.order[[own == target for own in self.types]]


class Items:
    """The rules in terms of items, each of which is a column or a group of them."""

    def __init__(self, columns: Columns, rules: Rules) -> None:
        self._columns = columns
        self.of_column = _group_numbers(columns, rules.groups)
        self.groups = ColumnGroups.labelled(
            None if rules.groups is None else self.of_column, len(columns)
        )
        self.costs = None if rules.costs is None else self._summed(rules.costs)
        self.constraints = [*limits_of(rules.k, self.costs, rules.budget), *rules.constraints]
        self.keep, self.exclude = self._items(rules.keep), self._items(rules.exclude)

    def __len__(self) -> int:
        return len(self.groups.sizes)

    def choice(self, selection: Selection) -> Choice:
        sizes = self.groups.sizes[selection.items]
        gains, types = np.repeat(selection.gains / sizes, sizes), np.repeat(selection.types, sizes)
        return Choice(self.groups.of(selection.items), gains, types.tolist(), selection)

    def _items(self, listed: Any) -> Any:
        if isinstance(listed, Mapping):
            return {target: self._items(own) for target, own in listed.items()}
        return list(dict.fromkeys(self.of_column[positions(self._columns, listed)].tolist()))

    def _summed(self, costs: Any) -> Floats:
        if hasattr(costs, "items"):
            given = {self._columns.position(column): cost for column, cost in costs.items()}
            if missing := sorted(set(range(len(self._columns))) - set(given)):
                raise InputError(f"costs has no entry for {self._columns.names[missing[0]]!r}")
            costs = [given[position] for position in sorted(given)]
        amounts = Options.grid(len(self._columns)).amounts(costs, "costs")
        return np.bincount(self.of_column, amounts).astype(float)


def positions(columns: Columns, listed: Any) -> Any:
    """From names or positions, plain or in a dict by type."""
    if isinstance(listed, Mapping):
        return {kind: positions(columns, own) for kind, own in listed.items()}
    return [columns.position(column) for column in _listed(listed)]


def _listed(columns: Any) -> list[Any]:
    return [] if columns is None else [columns] if np.isscalar(columns) else list(columns)


def _group_numbers(columns: Columns, groups: Any) -> Ints:
    number = np.arange(len(columns))
    listed = list(groups.values()) if isinstance(groups, Mapping) else _listed(groups)
    if not listed:
        return number
    if not isinstance(groups, Mapping) and all(map(np.isscalar, listed)):
        if len(listed) != len(columns):
            raise InputError(f"groups has {len(listed)} labels for {len(columns)} columns")
        return label_numbers(listed, "groups")
    for group, members in enumerate(listed):
        for position in set(positions(columns, members)):
            if number[position] < 0:
                raise InputError(f"column {columns.names[position]!r} is in two groups")
            number[position] = -1 - group
    return label_numbers(number, "groups")
