"""Numbers, bounds and short tables as the commands print them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

_MOST_ROWS = 20
_ENDINGS = {
    "interrupted": "Interrupted: this is the best found so far.",
    "time limit": "The time limit was reached: this is the best found so far.",
    "nothing fits the constraints": "Nothing fits the limits.",
    "nothing gains": "Nothing gains anything.",
}


def number(value: float, rounding: Any = round) -> str:
    """To seven digits. A bound passes `math.floor` or `math.ceil`, to round outward."""
    if not value or not math.isfinite(value) or value % 1 == 0:
        return f"{value:,.15g}"
    scale = 10 ** max(0, 6 - math.floor(math.log10(abs(value))))
    return f"{rounding(round(value * scale, 4)) / scale:,.15g}"


def gap_text(gap: float) -> str:
    return f"a gap of at most {math.ceil(gap * 1e4) / 100:g}%"


def ending(status: str) -> list[str]:
    return [_ENDINGS[status]] if status in _ENDINGS else []


def table_lines(columns: Mapping[str, Sequence[Any]]) -> list[str]:
    """The first rows, indented and aligned."""

    def shown(cell: object) -> str:
        text = number(cell) if isinstance(cell, float) else "" if cell is None else str(cell)
        return "".join(letter if letter.isprintable() else " " for letter in text[:30])

    count = len(next(iter(columns.values())))
    cells = [list(map(shown, [name, *column[:_MOST_ROWS]])) for name, column in columns.items()]
    aligned = [[cell.rjust(max(map(len, column))) for cell in column] for column in cells]
    lines = ["  " + "  ".join(row) for row in zip(*aligned, strict=True)] if count else []
    return lines + [f"  and {count - _MOST_ROWS:,} more"] * (count > _MOST_ROWS)
