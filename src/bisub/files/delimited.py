"""Turns delimited text into a table, leaving out the rows that are not data."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bisub.core.errors import InputError
from bisub.files.layout import Row, delimiter_of, filled, is_one_column_of_decimals, layout_of
from bisub.files.numerals import MISSING, decimal_mark, is_number
from bisub.files.table import Table, arrow_array

HEAD_LINES = 40
"""The number of lines from which the layout is worked out."""
_BLOCK = 1 << 23
_NOTHING = rf"^\s*({'|'.join(map(re.escape, sorted(MISSING)))})?\s*$"
_TOTALS = {"total", "totals", "grand total", "sum"}


def parse_table(
    text: str,
    source: str,
    header: bool | None,
    delimiter: str | None,
    header_line: int | None,
    all_rows: bool,
) -> Table:
    if header_line:
        text = "\n" * (header_line - 1) + text.split("\n", header_line - 1)[-1]
    if "\0" in text[:1000]:
        raise InputError(f"{source} is not a text table; if it is UTF-16, give --encoding")
    blank = text[: len(text) - len(text.lstrip())].count("\n")
    head = [line + "\n" for line in text.split("\n", blank + HEAD_LINES)[: blank + HEAD_LINES]]
    delimiter = delimiter or delimiter_of(head)
    rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
    if delimiter == "," and is_one_column_of_decimals(rows):
        delimiter, rows = ";", list(csv.reader(head, delimiter=";"))
    headings, skip = layout_of(rows, header, source, bool(header_line))
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    list(islice(reader, skip))
    above = reader.line_num
    body = text[sum(map(len, head[:above])) :]
    columns = _split(body, delimiter, len(headings), source, above)
    kept = _data_rows(columns, headings, all_rows)
    if len(kept) < len(columns[0]):
        columns = [column.take(arrow_array(kept)) for column in columns]
    used = [n for n, column in enumerate(columns) if headings[n] or column.null_count < len(column)]
    names = distinct_names([headings[n] or f"column{n + 1}" for n in used])
    return Table(
        source,
        dict(zip(names, (columns[n] for n in used), strict=True)),
        kept + above + 1,
        has_header=any(headings),
        delimiter=delimiter,
        decimal=decimal_mark(cell for row in rows[skip:] for cell in row[:100]),
    )


def _split(body: str, delimiter: str, width: int, source: str, above: int) -> list[Any]:
    """Columns of text, with one row for each line, and null in empty cells."""
    try:
        if '"' not in body or f'{delimiter} "' not in body:  # Arrow keeps quotes after a space.
            return _arrow_columns(body or "\n", delimiter, width)
    except pa.ArrowInvalid:  # Some row has another width.
        pass
    rows = list(csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True))
    for line, row in enumerate(rows, above + 1):
        if filled(row[width:]):
            raise InputError(
                f"{source}, line {line}: {len(row)} cells, but the table has {width} columns; "
                f"put quotes around cells that hold {delimiter!r}"
            )
    return _arrow_columns(as_csv([(row + [""] * width)[:width] for row in rows]), ",", width)


def _arrow_columns(text: str, delimiter: str, width: int) -> list[Any]:
    names = list(map(str, range(width)))
    # Arrow's threads may let go of the bytes after Python has begun to exit, so it owns a copy.
    data = pa.BufferOutputStream()
    data.write(text.encode())
    table = pyarrow.csv.read_csv(
        data.getvalue(),
        pyarrow.csv.ReadOptions(
            column_names=names, block_size=_BLOCK, use_threads=len(text) > _BLOCK
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=["", " "],
            strings_can_be_null=True,
        ),
    )
    return [pa.concat_arrays(column.chunks) for column in table.columns]


def _data_rows(
    columns: list[Any], headings: Sequence[str | None], all_rows: bool
) -> np.ndarray[Any, Any]:
    """All but blank rows, repeats of the header, and notes and totals at the foot."""

    def cells(row: int) -> Row:
        return filled([column[row].as_py() or "" for column in columns])

    def where(mask: Any) -> np.ndarray[Any, Any]:
        return np.from_dlpack(pc.indices_nonzero(mask)).astype(np.int64)

    first = min(columns, key=lambda column: column.null_count)
    blank = np.arange(len(first))
    for column in [first, *columns]:
        if len(blank):
            has_text = _has_text(
                column.take(arrow_array(blank)), marks_count=len(columns) > 1 and not all_rows
            )
            blank = blank[where(pc.invert(has_text))]
    keep = np.ones(len(first), dtype=bool)
    keep[blank] = False
    if all_rows:
        return np.flatnonzero(keep)
    if headings[0]:
        for row in where(pc.starts_with(columns[0], headings[0])):
            keep[row] &= len(columns) == 1 or cells(row) != list(filter(None, headings))
    rows = np.flatnonzero(keep)
    while len(rows) > 1 and len(cells(rows[0])) > 1:
        last = cells(rows[-1])
        is_note = len(last) == 1 and not is_number(last[0])
        is_total = last[0].lower().rstrip(":") in _TOTALS and all(
            len(where(pc.starts_with(column, last[0]))) <= 1 for column in columns
        )
        if not (is_note or is_total):
            break
        rows = rows[:-1]
    return rows


def _has_text(column: Any, marks_count: bool) -> Any:
    """With `marks_count`, a mark for a missing value is as good as an empty cell."""
    nothing = pc.match_substring_regex(column, _NOTHING if marks_count else r"^\s*$")
    return pc.and_kleene(column.is_valid(), pc.invert(nothing))


def distinct_names(names: Sequence[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        own, count = name, 1
        while own in found:
            own = f"{name}_{(count := count + 1)}"
        found[own] = None
    return list(found)


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
