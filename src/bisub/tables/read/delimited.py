"""Turns delimited text, or the rows of a sheet, into a table."""

import csv
import io
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bisub.core.arrays import Ints
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.tables.arrow_columns import may_use_threads
from bisub.tables.notes import Note, columns_note, lines_note
from bisub.tables.numerals import decimal_mark
from bisub.tables.read.layout import Row, TableLayout, delimiter_of, filled, layout_of
from bisub.tables.read.quotes import continued_lines, leaves_open
from bisub.tables.table import Table, distinct_names

HEAD_LINES = 40
"""The number of lines from which the layout is worked out."""
_LONG_LINE = 50_000
_BLOCK = 1 << 23
_LONGEST = 2**31 - 1


def text_table(
    text: str, source: str, header: bool | None, header_line: int | None, decimal: str | None
) -> tuple[Table, Ints]:
    """Every row below the header, and the lines that have fewer cells than the table."""
    if "\0" in text[:1000]:
        raise InputError(f"{source} is not a text table; if it is UTF-16, give `encoding`")
    csv.field_size_limit(_LONGEST)
    titles = text.split("\n", header_line - 1)[:-1] if header_line else []
    if header_line:
        _check_header_line(header_line, len(titles) + 1, source)
        text = "\n" * len(titles) + text[sum(map(len, titles)) + len(titles) :]
    head = _head(text)
    delimiter = delimiter_of(head)
    split = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    rows = list(split(head))
    widths = {len(row) for row in rows if len(row) > 1} or {1}
    continued = continued_lines(text, delimiter, widths, source) if len(rows) < len(head) else None
    layout = layout_of(rows, header, source, bool(header_line))
    reader = split(head)
    list(islice(reader, layout.skip))
    above, width = reader.line_num, len(layout.names)
    body = text[sum(map(len, head[:above])) :]
    columns = _even_columns(body, delimiter, width)
    if continued is None and '"' in body and not _is_one_row_a_line(body, delimiter, columns):
        continued = continued_lines(text, delimiter, widths, source)
    uneven = [] if columns else list(split(io.StringIO(body)))
    n_rows = len(columns[0]) if columns else len(uneven)
    starts = np.arange(1, layout.skip + n_rows + len(continued or []) + 1)
    starts = np.delete(starts, np.array(continued, dtype=np.int64) - 1) if continued else starts
    lines = starts[layout.skip :]
    for line, row in zip(lines, uneven, strict=False):
        if filled(row[width:]):
            raise InputError(
                f"{source}, line {line}: {len(row)} cells, but the table has {width} columns; "
                f"put quotes around cells that hold {delimiter!r}"
            )
    columns = columns or _padded_columns(uneven, width, source)
    decimal = decimal or decimal_mark(cell for row in rows[layout.skip :] for cell in row[:100])
    skipped = [n for n, title in enumerate(titles, 1) if title.strip(f"{delimiter} ")]
    notes = _title_note("line", skipped or starts[layout.titles].tolist())
    table = _table(source, layout, columns, lines, notes, delimiter=delimiter, decimal=decimal)
    return table, lines[[n for n, row in enumerate(uneven) if len(row) < width]]


def sheet_table(
    rows: list[Row], source: str, header: bool | None, header_line: int | None
) -> Table:
    """Every row below the header. The rows are equally long."""
    _check_header_line(header_line or 0, len(rows), source)
    first = (header_line or 1) - 1
    skipped = [n for n, row in enumerate(rows[:first], 1) if filled(row)]
    start = next((n for n in range(first, len(rows)) if filled(rows[n])), first)
    head: list[Row] = [[]] * start + rows[start : start + HEAD_LINES]
    layout = layout_of(head, header, source, bool(header_line))
    columns = _padded_columns(rows[layout.skip :], len(layout.names), source)
    notes = _title_note("row", skipped or [n + 1 for n in layout.titles])
    lines = np.arange(layout.skip, len(rows)) + 1
    return _table(source, layout, columns, lines, notes, place="row")


def _check_header_line(line: int, n_lines: int, source: str) -> None:
    if line > n_lines:
        raise InputError(f"`header_line` is {line}, but {source} ends before that")


def _title_note(place: str, lines: list[int]) -> list[Note]:
    override = f"`header_line={lines[0]}`" if lines else None
    return lines_note(place, lines, "left out as a title above the table", override)


def _table(
    source: str, layout: TableLayout, columns: list[Any], lines: Ints, notes: list[Note], **how: Any
) -> Table:
    headings = layout.names
    used = [n for n, column in enumerate(columns) if headings[n] or column.null_count < len(column)]
    names, renamed = distinct_names([headings[n] or f"column{n + 1}" for n in used])
    unnamed = [name for name, n in zip(names, used, strict=True) if n and not headings[n]]
    renamed += columns_note(unnamed if any(headings) else [], "given that name, having no heading")
    by_name = dict(zip(names, (columns[n] for n in used), strict=True))
    return Table(source, by_name, lines, any(headings), file_notes=(*notes, *renamed), **how)


def _head(text: str) -> list[str]:
    """The first lines, of which blank ones at the top do not count and long ones count more."""
    head: list[str] = []
    start, room = 0, HEAD_LINES
    while start < len(text) and room > 0:
        end = text.find("\n", start) + 1 or len(text)
        head.append(text[start:end])
        if room < HEAD_LINES or head[-1].strip():
            room -= 1 if end - start < _LONG_LINE else HEAD_LINES // 5
        start = end
    return head


def _is_one_row_a_line(body: str, delimiter: str, columns: list[Any]) -> bool:
    """If so, and the last line has no quote left open, no quote can have swallowed anything."""
    n_lines = body.count("\n") + (not body.endswith("\n"))
    last = body[body.rfind("\n", 0, -1) + 1 :]
    return bool(columns) and len(columns[0]) == n_lines and not leaves_open(last, delimiter)


def _even_columns(body: str, delimiter: str, width: int) -> list[Any]:
    """No columns if Arrow cannot split the text, as when some row has another width."""
    if not body or ('"' in body and f'{delimiter} "' in body):  # It keeps quotes after a space.
        return []
    try:
        return _arrow_columns(body, delimiter, width, max(_BLOCK, 10_000 * width))
    except pa.ArrowInvalid:
        return []


def _padded_columns(rows: Sequence[Row], width: int, source: str) -> list[Any]:
    require_memory(8 * len(rows) * width, f"reading {source}", "save fewer rows or columns")
    if not rows:
        return [pa.nulls(0, pa.string())] * width
    text = io.StringIO()
    csv.writer(text).writerows((row + [""] * (width - len(row)))[:width] for row in rows)
    return _arrow_columns(text.getvalue(), ",", width, _LONGEST)


def _arrow_columns(text: str, delimiter: str, width: int, block: int) -> list[Any]:
    """Columns of text, with null in empty cells. No row may be longer than `block` bytes."""
    names = list(map(str, range(width)))
    # Arrow's threads may let go of the bytes after Python has begun to exit, so it owns a copy.
    data = pa.BufferOutputStream()
    data.write(text.encode())
    block = min(block, data.tell() + 1, _LONGEST)
    threads = len(text) > block and may_use_threads()
    read = pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=threads)
    parse = pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    parse.delimiter = delimiter
    convert = pyarrow.csv.ConvertOptions(null_values=["", " "], strings_can_be_null=True)
    convert.column_types = dict.fromkeys(names, pa.string())
    table = pyarrow.csv.read_csv(data.getvalue(), read, parse, convert)
    return [pa.concat_arrays(column.chunks) for column in table.columns]
