"""What `bisub subset` prints and writes."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bisub.cli.printing import ending, gap_text, number, table_lines

if TYPE_CHECKING:
    from bisub.core.selection import Selection

_COLUMNS_SHOWN = 6


class Compared(NamedTuple):
    n_rows: int
    used: list[str]
    skipped: list[str]
    n_filled: int | None
    """Not counted in a folder."""


def with_ranks(rows: dict[str, Any], best: "Selection") -> dict[str, Any]:
    """Where the table has a column of the same name, ours gives way."""
    own = {"rank": range(1, len(best) + 1), "gain": best.gains, "row": best.items}
    for name in list(own):
        free = name
        while free in rows:
            free = f"subset_{free}"
        own[free] = own.pop(name)
    return own | rows


def document(best: "Selection", features: Compared, picked: dict[str, Any]) -> dict[str, Any]:
    from bisub.files.table_writers import records

    facts = ("value", "upper_bound", "gap", "cost", "status", "method", "caveat")
    return {name: getattr(best, name) for name in facts} | {
        "columns": features.used,
        "skipped_columns": features.skipped,
        "filled_cells": features.n_filled,
        "items": best.items.tolist(),
        "rows": records(picked),
    }


def summary(
    best: "Selection",
    features: Compared,
    picked: dict[str, Any],
    budget: float | None,
    written: list[Path],
) -> list[str]:
    from bisub.files.table_writers import listed

    count = f"{len(best):,} of {features.n_rows:,} rows"
    spent = "" if budget is None else f" costing {number(best.cost)}"
    lines = [f"Picked {count}{spent}, with value {number(best.value)}."]
    if best.status == "optimal":
        lines.append("That is proved to be the best possible.")
    elif len(best) and best.upper_bound is not None and math.isfinite(gap := best.gap or 0.0):
        lines.append(f"No choice exceeds {number(best.upper_bound, math.ceil)}: {gap_text(gap)}.")
    lines += [f"The {best.caveat}."] * bool(best.caveat)
    shown = {name: listed(column) for name, column in list(picked.items())[:_COLUMNS_SHOWN]}
    lines += ["", *table_lines(shown), "", f"Compared by {len(features.used):,} columns."]
    if features.skipped:
        lines.append(f"Left out as identifiers or free text: {', '.join(features.skipped)}.")
    if features.n_filled:
        lines.append(f"{features.n_filled:,} empty cells count as their column's mean.")
    return lines + ending(best.status) + [f"Wrote {', '.join(map(str, written))}"] * bool(written)
