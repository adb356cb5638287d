"""Works out, from the first rows of a table, its delimiter and where its header and data start."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bisub.core.errors import InputError
from bisub.tables.numerals import is_mark, is_number, parse_number

Row = list[str]

_DECIMAL = re.compile(r"[-+]?\d+(,\d+)?")


class TableLayout(NamedTuple):
    """Where the header and the data of a table start.

    Attributes:
        names: The headings, with `None` for a column that has none.
        skip: The number of rows above the data.
        titles: The rows above the header that are not blank, counted from 0.
    """

    names: list[str | None]
    skip: int
    titles: list[int]


def delimiter_of(lines: Sequence[str]) -> str:
    """The one that splits most lines alike. A comma loses ties: it may be a decimal mark."""

    def rows_alike(delimiter: str) -> int:
        widths = [len(row) for row in csv.reader(lines, delimiter=delimiter) if filled(row)]
        common = Counter(reversed(widths)).most_common(1)
        return common[0][1] if common and common[0][0] > 1 else 0

    best = max("\t;|,", key=rows_alike)
    best = best if rows_alike(best) else ","
    return ";" if best == "," and _is_one_column_of_decimals(lines) else best


def _is_one_column_of_decimals(lines: Sequence[str]) -> bool:
    """Whether commas would split numbers such as 1,5 that stand under a single heading."""
    used = [row for row in csv.reader(lines, skipinitialspace=True) if filled(row)]
    if len(used) < 2 or len(used[0]) > 1 or is_number(used[0][0]):
        return False
    lines = [",".join(row).strip() for row in used[1:]]
    return any("," in line for line in lines) and all(map(_DECIMAL.fullmatch, lines))


def layout_of(rows: Sequence[Row], header: bool | None, source: str, untitled: bool) -> TableLayout:
    """With `untitled`, the table starts at the first row that is not blank."""
    used = [(number, row) for number, row in enumerate(rows) if filled(row)]
    if not used:
        raise InputError(f"{source} is empty")
    width = Counter(len(row) for _, row in reversed(used)).most_common(1)[0][0]
    most_filled = max(len(filled(row)) for _, row in used)
    titles = []
    has_numbers = any(is_number(cell) for _, row in used for cell in row)
    while not untitled and len(used) > 1 and _is_title(used[0][1], used[1][1], width, most_filled):
        # Above words alone, two headings beside a column of remarks look like a `key, value` note.
        cells = filled(row := used[0][1])
        if len(cells) > 1 and len(row) >= width and not (has_numbers or cells[0].endswith(":")):
            break
        titles.append(used.pop(0)[0])
    (start, first), rest = used[0], [row for _, row in used[1:]]
    width = max(width, len(first))
    if header is None:
        header = _is_header(first, rest, f"line {start + 1} of {source}")
    if header and _may_lack_first_heading(first, rest):
        raise InputError(
            f"{source}, line {start + 1}: {len(first)} headings, but the rows have {width} cells; "
            "add the missing heading, which is the first if the rows start with their names"
        )
    headings = [cell.strip().removeprefix("# ") or None for cell in first] if header else []
    return TableLayout(headings + [None] * (width - len(headings)), start + header, titles)


def filled(row: Sequence[str]) -> Row:
    """The cells that are not blank, without their outer spaces."""
    return list(filter(None, map(str.strip, row)))


def _may_lack_first_heading(header: Row, rows: Sequence[Row]) -> bool:
    """R writes no heading above the names of the rows, so every other would be one place off."""
    one_longer = all(len(row) == len(header) + 1 and row[-1].strip() for row in rows)
    return len(rows) > 1 and one_longer and len({row[0] for row in rows}) == len(rows)


def _is_title(row: Row, below: Row, width: int, most_filled: int) -> bool:
    """A title, a comment or a `key, value` note: less full than the table, and not its data."""
    cells = filled(row)
    if is_number(cells[0]):
        return False
    if len(cells) == 1:
        return most_filled > 1 and (len(row) < width or bool(row[0].strip()) or width > 2)
    above_data = any(map(is_number, filled(below)))
    if len(row) < width:
        return not above_data or any(map(is_number, cells)) or 2 * len(row) <= width
    return len(cells) < most_filled and not row[-1].strip() and not above_data and len(cells) == 2


def _is_header(first: Row, rest: Sequence[Row], place: str) -> bool:
    cells = [cell.strip() for cell in first]
    if not any(map(is_number, cells)):
        return True
    for column, cell in enumerate(cells):
        if not is_mark(cell) and not is_number(cell):
            below = [row[column].strip() for row in rest if len(row) > column]
            numbers = sum(map(is_number, below))
            if numbers and numbers == sum(not is_mark(text) for text in below):
                return True
    # Column numbers, years or wavelengths make a header of evenly rising whole numbers.
    counted = [parse_number(cell, ".") or 0.0 for cell in cells if cell.isdecimal()]
    steps = {after - before for before, after in pairwise(counted)}
    even = len(steps) == 1 and min(steps) > 0 and len(counted) == sum(map(is_number, cells))
    if not even or (counted[0] != 0 and len(counted) < 3):
        return False
    if rest and not all(cell.isdecimal() for cell in filled(rest[0]) if is_number(cell)):
        return True
    if counted[0] == 0 or len(counted) < len(cells):
        raise InputError(f"{place} could be a header or data; give `header=True` or `header=False`")
    return False
