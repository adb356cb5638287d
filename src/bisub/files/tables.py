"""Reads a table from CSV, TSV, Excel, Parquet or `.npy`."""

import csv
import warnings
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bisub.core.errors import InputError, unknown
from bisub.files.delimited import HEAD_LINES, as_csv, distinct_names, parse_table
from bisub.files.layout import Row, filled
from bisub.files.table import Table, arrow_array

__all__ = ["Table", "frame_table", "read_table", "read_text"]


def read_table(
    path: Path | str,
    *,
    encoding: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    header_line: int | None = None,
    all_rows: bool = False,
) -> Table:
    """Titles, blank rows, and notes or totals at the foot are left out.

    Args:
        encoding: That of a text file; UTF-8 by default.
        header: Whether the first row names the columns, if its content leaves that open.
        decimal: "." or ",", if the numbers leave that open.
        sheet: The name of the sheet, if a workbook has several tables.
        header_line: The line on which the table starts, from 1. Those above it are titles.
        all_rows: Keep every row below the header as data, even totals and notes.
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
            text = as_csv(_sheet_rows(path, sheet))
            table = parse_table(text, str(path), header, ",", header_line, all_rows)
            table = replace(table, place="row", decimal=".")
        else:
            text = read_text(path, encoding)
            table = parse_table(text, str(path), header, None, header_line, all_rows)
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
                and sum(len(filled(row)) > 1 for row in rows_of(sheet, HEAD_LINES)) > 1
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
        for name, column in zip(distinct_names(table.column_names), table.columns, strict=True)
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
