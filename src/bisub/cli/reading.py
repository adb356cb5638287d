"""The flags that say how to read a plan. They mirror `bisub.placement.Reading`."""

from typing import Annotated, Any, NamedTuple

from bisub.cli.flags import panel

_flag = panel("Reading the plan")
_SCALE = "Metres per pixel, such as 0.05, or the printed scale of a PDF or SVG: 1:100."
_BETWEEN = "Two points, in pixels from the top left or CAD units, and the metres between them."
_STYLE = "scan: all white is floor. drawing: find the walls among the ink. Detected by default."
_LAYER = "A CAD layer or SVG group of walls; * matches any text. Repeatable."


class ReadingFlags(NamedTuple):
    """The arguments of `FloorPlan.read`."""

    layers: Annotated[list[str], _flag(_LAYER, "--layer", metavar="NAME")]
    door_layers: Annotated[list[str], _flag("A layer of doors.", "--door-layer", metavar="NAME")]
    glass_layers: Annotated[
        list[str], _flag("A layer of windows or glass.", "--glass-layer", metavar="NAME")
    ]
    scale: Annotated[str | None, _flag(_SCALE, "--scale", metavar="SCALE")] = None
    width: Annotated[
        float | None, _flag("The building's width, left to right.", metavar="METRES")
    ] = None
    between: Annotated[str | None, _flag(_BETWEEN, metavar="X,Y,X,Y,M")] = None
    units: Annotated[
        str | None, _flag("A CAD file's units: mm, cm, m, in, ft.", metavar="UNIT")
    ] = None
    style: Annotated[str | None, _flag(_STYLE, "--style", metavar="STYLE")] = None
    page: Annotated[int | None, _flag("The page or frame, counted from 1.", metavar="NUMBER")] = (
        None
    )
    storey: Annotated[
        str | None, _flag("The storey of a model, by name or number.", metavar="NAME")
    ] = None
    crop: Annotated[
        str | None, _flag("Read only this box, in the plan's metres.", metavar="X,Y,X,Y")
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value not in (None, [])}
