"""What the commands that read a table share. The flags are the arguments of `read_table`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from bisub.core.errors import InputError

_PANEL = "Reading the table"

TablePath = Annotated[
    Path,
    typer.Argument(
        metavar="TABLE", help="A CSV, TSV, Excel, Parquet or .npy file, or a Parquet folder."
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        help="That of a text file, such as cp1252; UTF-8 by default.", rich_help_panel=_PANEL
    ),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether the first row names the columns, if that is unclear.",
        rich_help_panel=_PANEL,
    ),
]
HeaderLine = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="The line on which the table starts, from 1, if not found rightly.",
        rich_help_panel=_PANEL,
    ),
]
AllRows = Annotated[
    bool,
    typer.Option(
        "--all-rows",
        help="Keep every row below the header as data, even totals and notes.",
        rich_help_panel=_PANEL,
    ),
]
Decimal = Annotated[
    str | None,
    typer.Option(help="The decimal mark, '.' or ',', if that is unclear.", rich_help_panel=_PANEL),
]
Sheet = Annotated[
    str | None, typer.Option(help="The sheet of a workbook to read.", rich_help_panel=_PANEL)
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
