"""A selection in the numbering of the whole data, with the rows that it chose."""

from dataclasses import dataclass, field
from typing import Any

from bisub.core.selection import OPTIMAL_GAP, Selection, Status, relative_gap
from bisub.scale.job import Solved


@dataclass(frozen=True, eq=False)
class RowSelection(Selection):
    rows: Any = field(default=None, repr=False)
    """The chosen rows, aligned with `items`, in the form in which the data came."""


def in_whole(solved: Solved, **known: Any) -> RowSelection:
    """`known` holds the fields that differ between the block that was solved and the whole."""
    local, n_types = solved.selection, len(solved.selection.type_names)
    fields = vars(local) | known
    if (bound := fields["upper_bound"]) is not None:
        fields["upper_bound"] = bound = max(bound, fields["value"])
    if len(local):
        proved = bound is not None and relative_gap(fields["value"], bound) <= OPTIMAL_GAP
        fields["status"] = Status.OPTIMAL if proved else Status.FINISHED
    fields["items"] = solved.numbers
    fields["options"] = solved.numbers * n_types + local.options % n_types
    return RowSelection(
        **fields, rows=solved.block.take(solved.block.places(solved.numbers)).data()
    )
