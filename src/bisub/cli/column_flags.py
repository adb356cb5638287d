"""The flags that override how `subset`, `features` and `label` read a table's columns."""

from typing import Annotated, Any

import typer


def _columns(name: str, text: str) -> Any:
    return typer.Option(
        name, metavar="COLUMN", help=f"{text} Repeatable.", rich_help_panel="Reading the columns"
    )


Only = Annotated[list[str] | None, _columns("--column", "Use only these.")]
Ignore = Annotated[list[str] | None, _columns("--ignore", "A column to leave out.")]
Include = Annotated[list[str] | None, _columns("--include", "Use one that would be left out.")]
Category = Annotated[list[str] | None, _columns("--category", "Read its numbers as categories.")]
Number = Annotated[
    list[str] | None, _columns("--number", "Read it as numbers, and its words as empty cells.")
]
AsTyped = Annotated[
    list[str] | None, _columns("--as-typed", "Keep apart its spellings, such as a, A and NA.")
]
