"""Leaves out the rows below a header that cannot be data, and says which they were."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from bisub.core.arrays import Ints
from bisub.tables.arrow_columns import arrow_array, letters, where
from bisub.tables.notes import lines_note
from bisub.tables.numerals import MISSING, is_mark, is_number
from bisub.tables.read.layout import Row, filled
from bisub.tables.read.summary_rows import summary_rows
from bisub.tables.table import Table

_BLANK = r"^[\s\pZ]*$"
_MARKS = rf"^[\s\pZ]*({'|'.join(map(re.escape, sorted(MISSING)))})[\s\pZ]*$"
_LEAD_IN = re.compile(
    r"[*#†‡©]+\s*[^\W\d_]|[*#†‡©]+ |[^\W\d_][^:]{1,30}:( |$)|\(?\d+ (rows?|records?)\b"
)
_CAPTION = re.compile(
    r"(?i)((data )?sources?|(foot)?notes?|n\.?b\.?|remarks?|quelle|fuente|fonte|exported) ?:|©"
    r"|[-=_*`~]{3,}$"
)
_MAY_BE_EMPTY = np.array([n <= 32 or n > 127 or chr(n) in "Nn#?-" for n in range(256)])
"""By the first byte of a cell, whether it could be blank or a mark."""
_OVERRIDE = "`all_rows=True`"
_MOST_FOOTNOTES = 30
_COMPARED = 1000


def data_rows(table: Table, all_rows: bool) -> Table:
    """Without blank rows and, unless `all_rows`, without the other rows that are not data."""
    table = table.without(_rows_of_only(table, _BLANK))
    if all_rows:
        return table
    for find, what in [
        (_rows_of_marks, "holding only marks for empty cells"),
        (_repeated_headers, "a repeat of the header"),
        (_footnotes, "a note below the table"),
        (summary_rows, "a total or another summary of other rows"),
    ]:
        if len(table) and len(rows := find(table)):
            notes = lines_note(table.place, table.lines[rows], f"left out as {what}", _OVERRIDE)
            table = table.without(rows, notes)
    return table


def _rows_where(table: Table, names: list[str], passing: Callable[[str, Any], Ints]) -> Ints:
    """The rows that pass a test in all these columns. Each tests only the rows that are left."""
    rows = np.arange(len(table))
    for name in names:
        if not len(rows):
            break
        column = table.columns[name]
        cells = column if len(rows) == len(table) else column.take(arrow_array(rows))
        rows = rows[passing(name, cells)]
    return rows


def _rows_of_only(table: Table, pattern: str) -> Ints:
    """The rows in which every cell is null or matches."""
    fullest_first = sorted(table.columns, key=lambda name: table.columns[name].null_count)
    return _rows_where(table, fullest_first, lambda _, cells: _matching(cells, pattern))


def _matching(cells: Any, pattern: str) -> Ints:
    data, starts = letters(cells)
    firsts = data.take(starts[:-1], mode="clip") if len(data) else np.zeros(len(cells), np.uint8)
    positions = np.flatnonzero(_MAY_BE_EMPTY[firsts] | (starts[1:] == starts[:-1]))
    cells = cells.take(arrow_array(positions))
    return positions[where(pc.or_kleene(cells.is_null(), pc.match_substring_regex(cells, pattern)))]


def _rows_of_marks(table: Table) -> Ints:
    return _rows_of_only(table, _MARKS) if len(table.columns) > 1 else np.empty(0, np.int64)


def _cells(table: Table, row: int) -> Row:
    return [(column[row].as_py() or "").strip() for column in table.columns.values()]


def _repeated_headers(table: Table) -> Ints:
    """The copies of the header that are left where files were joined end to end."""
    if not table.has_header or len(names := table.names) < 2:
        return np.empty(0, np.int64)
    lacks_first_heading = bool(re.fullmatch(r"column\d+", names[0]))
    return _rows_where(table, names[lacks_first_heading:], _repeating)


def _repeating(name: str, cells: Any) -> Ints:
    heading = re.sub(r"_\d+$", "", name)
    positions = where(pc.starts_with(pc.utf8_ltrim(cells, " \ufeff#"), heading))
    texts = cells.take(arrow_array(positions)).to_pylist()
    return positions[[text.strip(" \ufeff#") in (name, heading) for text in texts]]


def _footnotes(table: Table) -> Ints:
    """The last rows, if they are prose that their column would not hold."""
    n_rows = end = len(table)
    while end > max(1, n_rows - _MOST_FOOTNOTES) and _may_be_prose(_cells(table, end - 1)):
        end -= 1
    is_compact = table.lines[end - 1] - table.lines[0] < 1.1 * end
    found, below_prose = [], False
    for row in range(end, n_rows):
        set_apart = is_compact and table.lines[row] - table.lines[end - 1] > row - end + 1
        cells = _cells(table, row)
        column = next(own for own, cell in zip(table.columns.values(), cells, strict=True) if cell)
        usual = column[:end].drop_null()[-_COMPARED:].to_pylist()
        if below_prose or _is_prose(cells, [c for c in usual if not is_mark(c)], set_apart):
            found.append(row)
            below_prose |= set_apart
    return np.array(found, dtype=np.int64)


def _may_be_prose(cells: Row) -> bool:
    """Whether a row could be a sentence, even one that a comma has split into cells."""
    text, *others = filled(cells) or [""]
    if len(cells) == 1 or is_mark(text) or is_number(text):
        return False
    return not others or bool((_CAPTION if all(cells) else _LEAD_IN).match(text))


def _is_prose(cells: Row, usual: Row, set_apart: bool) -> bool:
    """`usual` is from the column of its first cell, and `set_apart` is by a blank line."""
    text, *others = filled(cells)
    if _CAPTION.match(text) and not any(map(_CAPTION.match, usual)):
        return True
    if usual and all(map(is_number, usual)):
        return set_apart or " " in text or not re.search(r"\d", text)
    most_words = max((len(cell.split()) for cell in usual), default=0)
    # Beside a column of sentences, or beside a label alone, it may be a row still to be labelled.
    if not set_apart and (most_words > 3 or len(cells) == 2 or not cells[0]):
        return False
    if _LEAD_IN.match(text) and not any(map(_LEAD_IN.match, usual)):
        return True
    return not others and len(text.split()) > (most_words + 1 if set_apart else 2 * most_words + 3)
