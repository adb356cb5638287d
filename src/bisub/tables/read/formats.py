"""Reads a table from CSV, TSV, Excel, Parquet, a folder of Parquet files or `.npy`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bisub.core.errors import InputError, unknown
from bisub.core.memory import require_memory
from bisub.tables.arrow_columns import arrow_array
from bisub.tables.notes import lines_note
from bisub.tables.read.data_rows import data_rows
from bisub.tables.read.delimited import text_table
from bisub.tables.read.failures import reading
from bisub.tables.read.frames import PARQUET_SUFFIXES, frame_table
from bisub.tables.table import Table

__all__ = ["Table", "frame_table", "read_table", "read_text"]

_COPIES_OF_TEXT = 4
"""While a text file is split, it is in memory at least this many times."""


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
    """The table in a file, or in a folder of Parquet files.

    Titles, totals and other rows that are not data are left out, and named in its `notes`.

    Args:
        path: The file or folder. Its extension says what format it has.
        encoding: That of a text file; UTF-8 by default.
        header: Whether the first row names the columns, if its content leaves that open.
        decimal: "." or ",", if the numbers leave that open.
        sheet: The name of the sheet, if a workbook has several tables.
        header_line: The line on which the table starts, from 1. Those above it are titles.
        all_rows: Keep every row below the header as data, even totals and notes.

    Raises:
        InputError: If the file cannot be read, or could be read in more than one way.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if decimal not in (None, ".", ","):
        raise unknown("decimal mark", decimal, ".,")
    if header_line is not None and header_line < 1:
        raise InputError(f"`header_line` counts from 1, so it cannot be {header_line}")
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"cannot read {path}: save it as .xlsx or .csv")
    with reading(path, f"a {suffix or 'text'} table"):
        if suffix in PARQUET_SUFFIXES or path.is_dir():
            from bisub.tables.read.parquet_folders import read_parquet

            table = replace(read_parquet(path), decimal=decimal or ".")
        elif suffix == ".npy":
            table = _read_npy(path)
        elif suffix in (".xlsx", ".xlsm"):
            from bisub.tables.read.workbooks import read_sheet

            table = data_rows(read_sheet(path, sheet, header, header_line, decimal), all_rows)
        else:
            size = _COPIES_OF_TEXT * path.stat().st_size
            require_memory(size, f"reading {path}", "use fewer rows, or save it as Parquet")
            text = read_text(path, encoding)
            table, short = text_table(text, str(path), header, header_line, decimal)
            table = data_rows(table, all_rows)
            if len(short := short[np.isin(short, table.lines)]):
                notes = lines_note("line", short, "too few cells, so the last are empty")
                table = replace(table, file_notes=(*table.file_notes, *notes))
    if not len(table):
        raise InputError("; ".join([f"{path} has no rows of data", *map(str, table.file_notes)]))
    return table


def read_text(path: Path, encoding: str | None = None) -> str:
    """A whole text file, without its byte-order mark. It is UTF-8 by default."""
    try:
        return path.read_text(encoding or "utf-8").removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding or 'UTF-8'} text; give its encoding, such as "
            "`encoding='cp1252'` or `encoding='utf-16'`, or save it as UTF-8"
        ) from error


def _read_npy(path: Path) -> Table:
    array = np.lib.format.open_memmap(path, "r")
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
        raise InputError(f"{path} must hold rows of real numbers, not {array.dtype} {array.shape}")
    require_memory((array.itemsize + 8) * array.size, f"reading {path}", "use fewer rows")
    kind = f"{array.dtype.kind}{min(array.itemsize, 8)}".replace("b", "u")
    by_column = np.array(array.reshape(len(array), -1).T, dtype=kind, order="C")
    columns = {f"column{n}": arrow_array(column) for n, column in enumerate(by_column, 1)}
    return Table(str(path), columns, np.arange(1, len(array) + 1), has_header=False, place="entry")
