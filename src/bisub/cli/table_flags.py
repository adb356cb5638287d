"""The flags of every command that reads a table. They are the arguments of `read_table`."""

from pathlib import Path
from typing import Annotated

import typer

_PANEL = "Reading the table"

TablePath = Annotated[
    Path, typer.Argument(metavar="TABLE", help="A CSV, TSV, Excel, Parquet or .npy file.")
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
Decimal = Annotated[
    str | None,
    typer.Option(help="The decimal mark, '.' or ',', if that is unclear.", rich_help_panel=_PANEL),
]
Sheet = Annotated[
    str | None, typer.Option(help="The sheet of a workbook to read.", rich_help_panel=_PANEL)
]
