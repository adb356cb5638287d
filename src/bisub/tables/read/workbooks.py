"""Reads a sheet of an Excel workbook as a table of text."""

import re
import warnings
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import to_excel

from bisub.core.errors import InputError, unknown
from bisub.core.listing import some_of
from bisub.core.memory import require_memory
from bisub.tables.notes import Note, argument, lines_note
from bisub.tables.numerals import clock_text, decimal_mark, is_ambiguous, is_number
from bisub.tables.read.delimited import HEAD_LINES, sheet_table
from bisub.tables.read.layout import Row, filled
from bisub.tables.table import Table

_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


class _Merged(NamedTuple):
    rows: range
    columns: range


def read_sheet(
    path: Path, name: str | None, header: bool | None, header_line: int | None, decimal: str | None
) -> Table:
    """The named sheet, or else the only one that holds a table. See `read_table` for the rest."""
    with path.open("rb") as file, ZipFile(file) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
        unpacked = sum(part.file_size for part in archive.infolist() if ".xml" in part.filename)
        require_memory(3 * unpacked, f"reading {path}", "save the sheet as CSV or Parquet")
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheet, notes = _chosen_sheet(book, name, path)
        xml = archive.read(sheet._worksheet_path)
        _check_formulas(xml, archive, path)
        cells = _cells(sheet)
    width = max(map(len, cells), default=0)
    require_memory(16 * width * len(cells), f"reading {path}", "delete cells far from the table")
    rows = [[_typed(cell, book.epoch) for cell in row] + [""] * (width - len(row)) for row in cells]
    bounds = [range_boundaries(found.decode()) for found in _MERGED.findall(xml)]
    merged = [
        _Merged(range(top - 1, min(bottom, len(rows))), range(left - 1, min(right, width)))
        for left, top, right, bottom in bounds
        if top <= len(rows) and left <= width
    ]
    notes += _unmerge(rows, merged, finds_header=header_line is None and header is not False)
    # A number has no decimal mark to doubt, unless it is stored as text.
    texts = {cell for row in cells for cell in row if isinstance(cell, str)}
    is_clear = not any(is_number(text) and is_ambiguous(text) for text in texts)
    decimal = decimal or ("." if is_clear else decimal_mark(texts))
    table = sheet_table(rows, str(path), header, header_line)
    return replace(table, decimal=decimal, file_notes=(*notes, *table.file_notes))


def _chosen_sheet(book: Any, name: str | None, path: Path) -> tuple[Any, list[Note]]:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        if name not in sheets:
            raise unknown("sheet", name, sheets)
        return sheets[name], []
    heads = {title: _cells(sheet, HEAD_LINES) for title, sheet in sheets.items()}
    used = [title for title, rows in heads.items() if any(rows)]
    visible = [title for title in used if sheets[title].sheet_state == "visible"]
    tables = [t for t in visible if sum(len(row) - row.count(None) > 1 for row in heads[t]) > 1]
    if len(tables) > 1:
        raise InputError(f"{path} has several tables; give `sheet` with one of {tables}")
    name = next(iter(tables or visible or used or sheets))
    others = [title for title in used if title != name]
    message = f"Only the sheet {name!r} was read, and not {some_of([*map(repr, others)])}"
    return sheets[name], [Note(message, override=argument("sheet", others[0]))] if others else []


def _cells(sheet: Any, most: int | None = None) -> list[list[Any]]:
    """Each row up to its last filled cell."""
    sheet.reset_dimensions()  # Some programs record them wrongly.
    rows = list(map(list, islice(sheet.iter_rows(values_only=True), most)))
    for row in rows:
        while row and row[-1] is None:
            row.pop()
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _check_formulas(xml: bytes, archive: ZipFile, path: Path) -> None:
    """A program that writes a formula does not work it out: it saves no value, or 0 for all."""
    formulas = _FORMULA.findall(xml) if re.search(rb"[<:]f[ >/]", xml) else []
    unsaved = [cell for cell, value in formulas if not value and b't="str"' not in cell]
    if formulas and all(value == b"0" for _, value in formulas):
        settings = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        if any(b'fullCalcOnLoad="1"' in archive.read(name) for name in settings):
            unsaved = [formulas[0][0]]
    if unsaved:
        found = re.search(rb'\br="(\w+)"', unsaved[0])
        raise InputError(
            f"{path}: {'cell ' + found[1].decode() if found else 'a cell'} holds a formula whose "
            "value was not saved; open the workbook in a spreadsheet, and save it again"
        )


def _typed(cell: object, epoch: datetime) -> str:
    if isinstance(cell, str):
        return _CONTROL.sub(lambda found: chr(int(found[1], 16)), cell) if "_x" in cell else cell
    if isinstance(cell, datetime):
        if (days := to_excel(cell, epoch)) < 31:  # A time of 24 hours or more, shown as h:mm.
            return clock_text(timedelta(days=days))
        return str(cell.date() if cell.time() == time() else cell)
    if isinstance(cell, timedelta):
        return clock_text(cell)
    return "" if cell is None else str(cell)


def _unmerge(rows: list[Row], merged: list[_Merged], finds_header: bool) -> list[Note]:
    """Give each cell of a merged range its value. A title across the table stays one cell.

    With `finds_header`, a header of several rows becomes one row.
    """

    def is_title(area: _Merged) -> bool:
        top, left = area.rows[0], area.columns[0]
        starts_table = not any(filled(row[:left]) for row in rows[top : top + HEAD_LINES])
        return len(area.columns) > 1 and len(filled(rows[top])) == 1 and starts_table

    merged = [m for m in merged if rows[m.rows[0]][m.columns[0]] and not is_title(m)]
    changed: set[int] = set()
    for area in merged:
        value = rows[area.rows[0]][area.columns[0]]
        for row in area.rows:
            rows[row][area.columns.start : area.columns.stop] = [value] * len(area.columns)
        changed.update(area.rows if len(area.columns) > 1 else area.rows[1:])
    spanning = {area.rows[0] for area in merged if len(area.columns) > 1}
    stacked = _join_headings(rows, spanning) if finds_header else []
    override = f"`header_line={stacked[0] + 1}`" if stacked else None
    lines = [row + 1 for row in changed.difference(stacked)]
    return [
        *lines_note("row", [row + 1 for row in stacked], "read as one header", override),
        *lines_note("row", lines, "each merged cell was filled with the value it shows"),
    ]


def _join_headings(rows: list[Row], spanning: set[int]) -> list[int]:
    """Make one row of a header whose upper headings span several columns, and list its rows."""
    top = bottom = next((n for n, row in enumerate(rows) if len(filled(row)) > 1), 0)
    while bottom in spanning and bottom + 2 < len(rows):
        lower, data = rows[bottom + 1], rows[bottom + 2 : bottom + HEAD_LINES]
        has_numbers = any(is_number(cell) for row in data for cell in row)
        is_unlike_data = has_numbers and not any(map(is_number, lower))
        if not (is_unlike_data or lower[0] in ("", rows[top][0])):
            break
        bottom += 1
    if bottom == top:
        return []
    below = zip(rows[bottom + 1], rows[top], strict=True)
    if filled(rows[bottom + 1]) and not any(cell and heading for cell, heading in below):
        bottom += 1  # pandas writes the names of its index on a row of their own.
    parts = [list(dict.fromkeys(filled(own))) for own in zip(*rows[top : bottom + 1], strict=True)]
    lowest = [own[-1] for own in parts if own]
    are_distinct = len(set(lowest)) == len(lowest) and not any(map(is_number, lowest))
    headings = [" ".join(own[-1:] if are_distinct else own) for own in parts]
    rows[top : bottom + 1] = [[""] * len(headings) for _ in range(top, bottom)] + [headings]
    return list(range(top, bottom + 1))
