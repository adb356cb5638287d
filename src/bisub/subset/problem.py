"""Turns a request into an objective and constraints, for a whole table or any block of it."""

from collections.abc import Callable, Mapping
from functools import partial

from bisub.core.arrays import Floats
from bisub.core.constraints import AtMost, Budget, Constraint, Quota
from bisub.subset.request import SubsetRequest
from bisub.tables.encode.categories import Categories
from bisub.tables.encode.encoder import EachBlock, TableEncoder
from bisub.tables.table import Table


class SubsetProblem:
    """A request that is fitted to a table. `table` and `each_block` are as for `TableEncoder.fit`.

    Attributes:
        encoder: Turns rows into vectors.
        count: The constraint on the number of rows, if there is one.
        row_constraints: Each other constraint, as its column and a function that builds it.
        notes: What was left out, filled or retyped.
    """

    def __init__(self, request: SubsetRequest, table: Table, each_block: EachBlock) -> None:
        self._criterion, standardize = request.criterion, request.standardize
        jobs = [(request.cost, "the cost"), (request.group, "the group")]
        self.encoder = TableEncoder(
            request.overrides,
            standardize=self._criterion.measures_distance if standardize is None else standardize,
            reserved={column: job for column, job in jobs if column},
        ).fit(table, each_block)
        notes = [note for own in each_block(self.encoder.reading_notes) for note in own]
        notes += self.encoder.notes()
        self.count = [] if request.k is None else [AtMost(request.k)]
        self.row_constraints: list[tuple[str, Callable[[Table], Constraint]]] = []
        if request.budget is not None and request.cost is not None:
            cost = table.name(request.cost)
            self.row_constraints.append((cost, partial(_budget, request.budget, cost)))
        if (quota := request.quota) is not None and request.group is not None:
            group = table.name(request.group)
            spellings = (text for own in each_block(lambda t: t.codes(group)[1]) for text in own)
            as_typed = group in self.encoder.overrides.as_typed
            groups = Categories(group, spellings, as_typed, read_marks=False)
            most = groups.by_code(quota) if isinstance(quota, Mapping) else quota
            self.row_constraints.append((group, partial(_quota, most, groups)))
            notes += groups.notes()
        self.notes = list(dict.fromkeys(notes))

    def vectors(self, table: Table) -> Floats:
        """A vector for each row."""
        if self._criterion.name == "feature-based":
            for own in self.encoder.encodings:
                is_negative = own.profile.moments and (own.profile.moments.low < 0).any()
                if is_negative and table.is_numeric(own.name):
                    table.numbers(own.name, allow_empty=True, non_negative=True)  # Names the cell.
        return self.encoder.transform(table)


def _budget(limit: float, column: str, table: Table) -> Budget:
    return Budget(limit, table.numbers(column, non_negative=True))


def _quota(most: int | dict[int, int], groups: Categories, table: Table) -> Quota:
    codes = groups.codes(table)
    if isinstance(most, dict):  # A block may lack some of the groups.
        most = {code: count for code, count in most.items() if code in codes}
    return Quota(codes, most)
