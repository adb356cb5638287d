"""The flags that say how to read a plan. They mirror `bisub.placement.Reading`."""

from typing import Annotated, Any

import typer


def _flag(name: str, text: str, metavar: str) -> Any:
    return typer.Option(name, help=text, metavar=metavar, rich_help_panel="Reading the plan")


Scale = Annotated[
    str | None,
    _flag("--scale", "Metres per pixel, such as 0.05, or a PDF's printed scale: 1:100.", "SCALE"),
]
Width = Annotated[
    float | None, _flag("--width", "The building's width from left to right.", "METRES")
]
Between = Annotated[
    str | None,
    _flag(
        "--between",
        "Two points, in pixels from the top left or a DXF's units, and the metres between them.",
        "X,Y,X,Y,M",
    ),
]
Units = Annotated[
    str | None, _flag("--units", "What a DXF is drawn in: mm, cm, m, in or ft.", "UNIT")
]
Style = Annotated[
    str | None,
    _flag(
        "--style",
        "scan: all white is floor. drawing: find the walls among the ink. Detected by default.",
        "STYLE",
    ),
]
Layers = Annotated[
    list[str] | None,
    _flag("--layer", "A DXF layer of walls; * matches any text. Repeatable.", "NAME"),
]
Page = Annotated[int | None, _flag("--page", "The page or frame, counted from 1.", "NUMBER")]
