"""The flags that say how to read a plan. They mirror `bisub.placement.Reading`."""

from typing import Annotated, Any, NamedTuple

import typer


def _flag(text: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Reading the plan")


_SCALE = "Metres per pixel, such as 0.05, or the printed scale of a PDF or SVG: 1:100."
_BETWEEN = "Two points, in pixels from the top left or CAD units, and the metres between them."
_STYLE = "scan: all white is floor. drawing: find the walls among the ink. Detected by default."
_LAYER = "A CAD layer or SVG group of walls; * matches any text. Repeatable."


class ReadingFlags(NamedTuple):
    """The arguments of `FloorPlan.read`."""

    layers: Annotated[list[str], _flag(_LAYER, "NAME", "--layer")]
    door_layers: Annotated[list[str], _flag("A layer of doors.", "NAME", "--door-layer")]
    glass_layers: Annotated[
        list[str], _flag("A layer of windows or glass.", "NAME", "--glass-layer")
    ]
    scale: Annotated[str | None, _flag(_SCALE, "SCALE", "--scale")] = None
    width: Annotated[float | None, _flag("The building's width, left to right.", "METRES")] = None
    between: Annotated[str | None, _flag(_BETWEEN, "X,Y,X,Y,M")] = None
    units: Annotated[str | None, _flag("A CAD file's units: mm, cm, m, in, ft.", "UNIT")] = None
    style: Annotated[str | None, _flag(_STYLE, "STYLE", "--style")] = None
    page: Annotated[int | None, _flag("The page or frame, counted from 1.", "NUMBER")] = None
    storey: Annotated[str | None, _flag("The storey of a model, by name or number.", "NAME")] = None
    crop: Annotated[str | None, _flag("Read only this box, in the plan's metres.", "X,Y,X,Y")] = (
        None
    )

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value not in (None, [])}
