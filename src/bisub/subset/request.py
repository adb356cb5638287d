"""What a user asks of a subset, and the subset that is found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bisub.core.arrays import Floats, Ints
from bisub.core.selection import Progress, Selection
from bisub.subset.limits import Groups, SubsetLimits
from bisub.subset.objectives import Criterion
from bisub.subset.search import SubsetSearch
from bisub.tables.encode.encoder import EachBlock, TableEncoder
from bisub.tables.notes import Note
from bisub.tables.table import Table


class Subset(NamedTuple):
    """The picked rows, which stand at `places` in `table`, out of `n_rows` in all."""

    selection: Selection
    table: Table
    places: Ints
    n_rows: int
    encoder: TableEncoder
    notes: list[Note]


@dataclass(frozen=True)
class SubsetRequest:
    """How rows are compared, and which of them may be picked.

    Attributes:
        cost: The column of costs that `budget` limits.
        group: The column of groups that `quota` limits.
        keep: Rows that must be picked, counted from 0.
    """

    encoder: TableEncoder
    criterion: Criterion
    k: int | None = None
    budget: float | None = None
    cost: str | None = None
    group: str | None = None
    quota: int | Mapping[str, int] | None = None
    keep: Sequence[int] = ()
    method: str = "auto"
    gap: float | None = None

    def pick(self, table: Table, progress: Callable[[Progress], object]) -> Subset:
        """From a table that is held whole."""
        limits, notes = self.fit(table)
        best = SubsetSearch(
            self.vectors(table),
            self.criterion,
            limits.on(table),
            self.keep,
            table.lines.searchsorted(self.encoder.absent_lines),
            self.method,
            self.gap,
            progress,
        ).run()
        return Subset(best, table, best.items, len(table), self.encoder, [*table.notes, *notes])

    def fit(
        self, table: Table, each_block: EachBlock | None = None
    ) -> tuple[SubsetLimits, list[Note]]:
        """Fit the encoder and find the groups. The arguments are those of `TableEncoder.fit`."""
        notes, groups = self.encoder.fit(table, each_block).notes(), None
        if self.group is not None and self.quota is not None:
            as_typed = table.name(self.group) in self.encoder.overrides.as_typed
            groups = Groups(table, self.group, self.quota, as_typed, each_block)
            notes += groups.notes()
        cost = None if self.cost is None else table.name(self.cost)
        return SubsetLimits(self.k, self.budget, cost, groups), list(dict.fromkeys(notes))

    def vectors(self, table: Table) -> Floats:
        """The fitted encoder's vector for each row."""
        if self.criterion.name == "feature-based":
            for own in self.encoder.encodings:
                is_negative = own.profile.moments and (own.profile.moments.low < 0).any()
                if is_negative and table.is_numeric(own.name):
                    table.numbers(own.name, allow_empty=True, non_negative=True)  # Names the cell.
        return self.encoder.transform(table)
