"""How to read a plan: the one form that `FloorPlan.read`, the flags and project files share."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from bisub.core.errors import InputError
from bisub.placement.validation import validated

UNITS = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254, "ft": 0.3048}
LONGEST_PLAN = 2000.0  # Metres.


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Number = Annotated[float, BeforeValidator(_not_boolean), Field(ge=-1e12, le=1e12)]
Length = Annotated[Number, Field(gt=0)]


class Reading(BaseModel):
    """What a file does not say of itself. Give at most one of scale, width, between and units."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    scale: float | str | None = None
    """Metres a pixel, or for a PDF the printed scale, such as "1:100"."""
    width: Length | None = None
    """The building's width from left to right, in metres."""
    between: tuple[Number, Number, Number, Number, Length] | None = None
    """Two points as x1, y1, x2, y2, then the metres between them."""
    units: Literal["mm", "cm", "m", "in", "ft"] | None = None
    """What a DXF file is drawn in."""
    style: Literal["auto", "scan", "drawing"] = "auto"
    layers: tuple[str, ...] = ()
    """A DXF file's wall layers; `*` matches any text."""
    page: Annotated[int, Field(ge=1)] | None = None

    @classmethod
    def checked(cls, **arguments: Any) -> Self:
        """Validate the arguments that are not `None`."""
        given = {name: value for name, value in arguments.items() if value is not None}
        return validated(cls, given, "")

    @field_validator("scale", mode="before")
    @classmethod
    def _number_or_ratio(cls, value: Any) -> float | str:
        try:
            paper, colon, world = str(value).rpartition(":")
            number = float(world) / float(paper if colon else 1)
        except (ValueError, ZeroDivisionError):
            number = math.nan
        if not 1e-9 < number < math.inf:
            raise ValueError(f"should be metres a pixel, such as 0.05, or 1:100, not {value!r:.40}")
        return f"1:{number!r}" if colon else number

    @field_validator("between", mode="before")
    @classmethod
    def _five_numbers(cls, value: Any) -> Any:
        numbers = value.split(",") if isinstance(value, str) else value
        if isinstance(numbers, list | tuple) and len(numbers) != 5:
            raise ValueError("should be x1,y1,x2,y2,metres, such as 120,40,860,40,18.5")
        return numbers

    @field_validator("layers", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        given = [name for name in ("scale", "width", "between", "units") if getattr(self, name)]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} each set the scale; give only one")
        if self.between and self.between[:2] == self.between[2:4]:
            raise ValueError("between needs two different points")
        return self

    def measured(self, aspect: float = 1.0) -> float | None:
        """Metres in one unit of x in `between`, if a unit of y is `aspect` times as long."""
        if self.between is None:
            return None
        x1, y1, x2, y2, metres = self.between
        return metres / math.hypot(x2 - x1, (y2 - y1) * aspect)

    def allow(self, path: Path, what: str, *names: str) -> None:
        """Refuse the arguments that mean nothing for this kind of file."""
        for name, field in Reading.model_fields.items():
            if name not in names and getattr(self, name) != field.default:
                flag = "layer" if name == "layers" else name
                raise InputError(f"--{flag} does not apply to {path}, which is {what}")
