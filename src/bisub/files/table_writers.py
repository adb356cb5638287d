"""Writes a table as CSV, TSV, Excel, Parquet or JSON. Text stays text in a spreadsheet."""

import csv
import json
import math
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from bisub.files.numerals import MISSING, Numeral, is_number
from bisub.files.outputs import Writer

Columns = Mapping[str, Any]
"""Lists, NumPy arrays or Arrow arrays of equal length, by name. `None` is an empty cell."""

TABLE_FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".json")


def table_writers(columns: Columns, delimiter: str = ",", decimal: str = ".") -> dict[str, Writer]:
    """A writer for each of `TABLE_FORMATS`. `delimiter` is that of a .csv file."""
    return {
        ".csv": partial(_write_text, columns, "," if delimiter == "\t" else delimiter, decimal),
        ".tsv": partial(_write_text, columns, "\t", decimal),
        ".xlsx": partial(_write_workbook, columns),
        ".parquet": partial(_write_parquet, columns),
        ".json": lambda path: path.write_text(json.dumps(records(columns), indent=2) + "\n"),
    }


def records(columns: Columns) -> list[dict[str, Any]]:
    """One dict a row, ready for JSON."""
    return [dict(zip(columns, map(_plain, row), strict=True)) for row in _rows(columns)]


def _rows(columns: Columns) -> Iterator[tuple[Any, ...]]:
    return zip(*map(listed, columns.values()), strict=True)


def listed(column: Any) -> list[Any]:
    if hasattr(column, "to_pylist"):
        return list(column.to_pylist())
    return list(column.tolist() if hasattr(column, "tolist") else column)


def _plain(cell: Any) -> Any:
    """A finite number, text, a list of them, or `None`."""
    if isinstance(cell, Numeral):
        return int(cell) if cell.isdecimal() else _plain(cell.value)
    if isinstance(cell, list):
        return list(map(_plain, cell))
    cell = cell.item() if hasattr(cell, "item") else cell
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    return cell if cell is None or isinstance(cell, int) else str(cell)


def _write_text(columns: Columns, delimiter: str, decimal: str, path: Path) -> None:
    def shown(cell: Any) -> object:
        if isinstance(cell, float):
            return "" if math.isnan(cell) else str(cell).replace(".", decimal)
        if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
            # The apostrophe keeps a spreadsheet from running it as a formula.
            return cell if is_number(cell) or cell in MISSING else f"'{cell}"
        return cell

    rows = [list(map(shown, row)) for row in [tuple(columns), *_rows(columns)]]
    # Without the byte-order mark, Excel misreads all but ASCII.
    plain = all(cell.isascii() for row in rows for cell in row if isinstance(cell, str))
    with path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def _write_workbook(columns: Columns, path: Path) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell_of(given: Any) -> Any:
        value = _plain(given)
        too_long = isinstance(value, int) and abs(value) >= 10**15  # Excel would round it.
        if not (too_long or isinstance(value, str | list)):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        cell.data_type = "s"
        return cell

    for row in [tuple(columns), *_rows(columns)]:
        sheet.append(list(map(cell_of, row)))
    book.save(path)


def _write_parquet(columns: Columns, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    def typed(column: Any) -> Any:
        if not isinstance(column, list):
            return column
        if any(isinstance(cell, Numeral) for cell in column):
            column = [None if cell in MISSING else cell for cell in column]
        try:
            return pa.array(list(map(_plain, column)))
        except (pa.ArrowException, OverflowError):  # Numbers among text.
            return pa.array([None if cell is None else str(cell) for cell in column])

    pyarrow.parquet.write_table(pa.table({n: typed(c) for n, c in columns.items()}), path)
