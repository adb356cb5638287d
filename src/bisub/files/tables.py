"""Reads a table from CSV, TSV, Excel, Parquet or `.npy`."""

import csv
import io
import warnings
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bisub.core.errors import InputError, unknown
from bisub.files.layout import Row, delimiter_of, filled, layout_of
from bisub.files.numerals import decimal_mark, is_number
from bisub.files.table import Table, arrow_array

__all__ = ["Table", "frame_table", "read_table", "read_text"]

_HEAD = 40
"""The number of lines from which the layout is worked out."""
_BLOCK = 1 << 23
_TOTALS = {"total", "totals", "grand total", "sum"}


def read_table(
    path: Path | str,
    *,
    encoding: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Titles, blank rows, and notes or totals at the foot are left out.

    Args:
        encoding: That of a text file; UTF-8 by default.
        header: Whether the first row names the columns, if its content leaves that open.
        decimal: "." or ",", if the numbers leave that open.
        sheet: The name of the sheet, if a workbook has several tables.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if decimal not in (None, ".", ","):
        raise unknown("decimal mark", decimal, ".,")
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"cannot read {path}: save it as .xlsx or .csv")
    try:
        if suffix in (".parquet", ".pq"):
            table = _read_parquet(path)
        elif suffix == ".npy":
            table = _read_npy(path)
        elif suffix in (".xlsx", ".xlsm"):
            table = _parse(_as_csv(_sheet_rows(path, sheet)), str(path), header, ",")
            table = replace(table, place="row", decimal=".")
        else:
            table = _parse(read_text(path, encoding), str(path), header)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (ValueError, KeyError, EOFError, SyntaxError, BadZipFile, csv.Error) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot read {path} as a {suffix or 'text'} table: {cause}") from error
    if not len(table):
        raise InputError(f"{path} has no rows of data")
    return replace(table, decimal=decimal) if decimal else table


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        return path.read_text(encoding or "utf-8").removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding or 'UTF-8'} text; give its encoding, such as "
            "--encoding cp1252 or --encoding utf-16, or save it as UTF-8"
        ) from error


def _parse(text: str, source: str, header: bool | None, delimiter: str | None = None) -> Table:
    if "\0" in text[:1000]:
        raise InputError(f"{source} is not a text table; if it is UTF-16, give --encoding")
    blank = text[: len(text) - len(text.lstrip())].count("\n")
    head = [line + "\n" for line in text.split("\n", blank + _HEAD)[: blank + _HEAD]]
    delimiter = delimiter or delimiter_of(head)
    rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
    headings, skip = layout_of(rows, header, source)
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    list(islice(reader, skip))
    above = reader.line_num
    body = text[sum(map(len, head[:above])) :]
    columns = _split(body, delimiter, len(headings), source, above)
    kept = _data_rows(columns, headings)
    if len(kept) < len(columns[0]):
        columns = [column.take(arrow_array(kept)) for column in columns]
    used = [n for n, column in enumerate(columns) if headings[n] or column.null_count < len(column)]
    names = _distinct([headings[n] or f"column{n + 1}" for n in used])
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
    return _arrow_columns(_as_csv([(row + [""] * width)[:width] for row in rows]), ",", width)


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


def _data_rows(columns: list[Any], headings: Sequence[str | None]) -> np.ndarray[Any, Any]:
    """All but blank rows, repeats of the header, and notes and totals at the foot."""

    def cells(row: int) -> Row:
        return filled([column[row].as_py() or "" for column in columns])

    def where(mask: Any) -> np.ndarray[Any, Any]:
        return np.from_dlpack(pc.indices_nonzero(mask)).astype(np.int64)

    first = min(columns, key=lambda column: column.null_count)
    blank = np.arange(len(first))
    for column in [first, *columns]:
        if len(blank):
            blank = blank[where(pc.invert(_has_text(column.take(arrow_array(blank)))))]
    keep = np.ones(len(first), dtype=bool)
    keep[blank] = False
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


def _has_text(column: Any) -> Any:
    length = pc.binary_length(pc.ascii_trim_whitespace(column))
    return pc.and_kleene(column.is_valid(), length.cast(pa.bool_()))


def _distinct(names: Sequence[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        own, count = name, 1
        while own in found:
            own = f"{name}_{(count := count + 1)}"
        found[own] = None
    return list(found)


def _as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _sheet_rows(path: Path, name: str | None) -> list[Row]:
    import openpyxl

    def rows_of(sheet: Any, most: int | None = None) -> list[Row]:
        sheet.reset_dimensions()  # Some programs record them wrongly.
        return [list(map(_typed, row)) for row in islice(sheet.iter_rows(values_only=True), most)]

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if name is None:
            tables = [
                title
                for title, sheet in sheets.items()
                if sheet.sheet_state == "visible"
                and sum(len(filled(row)) > 1 for row in rows_of(sheet, _HEAD)) > 1
            ]
            if len(tables) > 1:
                raise InputError(f"{path} has several tables; give --sheet with one of {tables}")
            name = next(iter(tables or sheets))
        if name not in sheets:
            raise unknown("sheet", name, sheets)
        rows = rows_of(sheets[name])
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _typed(cell: object) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if cell is None else str(cell)


def _read_parquet(path: Path) -> Table:
    from pyarrow.parquet import ParquetFile

    path.open("rb").close()  # Its errors are plainer than Arrow's.
    with ParquetFile(path) as file:
        table = file.read()
    return _from_arrow(table, str(path))


def frame_table(frame: Any) -> Table:
    """A DataFrame as a table."""
    try:
        return _from_arrow(pa.Table.from_pandas(frame, preserve_index=False), "the DataFrame")
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"cannot read the DataFrame: {error.args[-1]}") from error


def _from_arrow(table: Any, source: str) -> Table:
    columns = {
        name: column.combine_chunks()
        for name, column in zip(_distinct(table.column_names), table.columns, strict=True)
        if not name.startswith("__index_level_")
    }
    for name, column in columns.items():
        if pa.types.is_dictionary(column.type):
            columns[name] = column.dictionary_decode()
    return Table(source, columns, np.arange(1, len(table) + 1), place="record")


def _read_npy(path: Path) -> Table:
    with path.open("rb") as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
        raise InputError(f"{path} must hold rows of real numbers, not {array.dtype} {array.shape}")
    kind = np.uint8 if array.dtype == bool else array.dtype.newbyteorder("=")
    by_column = np.array(array.reshape(len(array), -1).T, dtype=kind, order="C")
    columns = {f"column{n}": arrow_array(column) for n, column in enumerate(by_column, 1)}
    return Table(str(path), columns, np.arange(1, len(array) + 1), has_header=False, place="entry")
