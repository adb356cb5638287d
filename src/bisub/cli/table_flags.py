"""The flags that the commands which read a table share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from bisub.cli.flags import panel
from bisub.core.errors import InputError

TablePath = Annotated[
    Path,
    typer.Argument(
        metavar="TABLE", help="A CSV, TSV, Excel, Parquet or .npy file, or a Parquet folder."
    ),
]


_reading = panel("Reading the table")


def _columns(name: str, text: str) -> Any:
    return panel("Reading the columns", "COLUMN")(f"{text} Repeatable.", name)


class TableFlags(NamedTuple):
    """The flags that say how to read a file. They are the arguments of `read_table`."""

    encoding: Annotated[
        str | None, _reading("That of a text file, such as cp1252; UTF-8 by default.")
    ] = None
    header: Annotated[
        bool | None,
        _reading("Whether the first row names the columns, if unclear.", "--header/--no-header"),
    ] = None
    header_line: Annotated[
        int | None, _reading("The line on which the table starts, counted from 1.", metavar="N")
    ] = None
    all_rows: Annotated[
        bool, _reading("Keep every row below the header, even totals and notes.", "--all-rows")
    ] = False
    decimal: Annotated[str | None, _reading("The decimal mark, '.' or ',', if unclear.")] = None
    sheet: Annotated[str | None, _reading("The sheet of a workbook to read.")] = None


class ColumnFlags(NamedTuple):
    """The flags that say how to read the columns. They are the fields of `Overrides`."""

    only: Annotated[list[str], _columns("--column", "Use only these.")]
    ignore: Annotated[list[str], _columns("--ignore", "A column to leave out.")]
    include: Annotated[list[str], _columns("--include", "Use one that would be left out.")]
    categories: Annotated[list[str], _columns("--category", "Read its numbers as categories.")]
    numbers: Annotated[
        list[str], _columns("--number", "Read it as numbers, and its words as empty cells.")
    ]
    as_typed: Annotated[
        list[str], _columns("--as-typed", "Keep apart its spellings, such as a, A and NA.")
    ]


def counts_of(given: Sequence[str] | None, flag: str) -> int | dict[str, int] | None:
    """One whole number, or one NAME=NUMBER for each of some names."""
    parts = [text.rpartition("=") for text in given or []]
    try:
        counts = {name.strip(): int(count) for name, _, count in parts}
    except ValueError as error:
        raise InputError(f"{flag} takes a whole number or NAME=NUMBER, not {given}") from error
    if "" in counts and len(parts) > 1:
        raise InputError(f"give {flag} once as a number, or once for each NAME=NUMBER")
    return counts.get("", counts or None)
