"""How to read a plan: the one form that `FloorPlan.read`, the flags and project files share."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bisub.core.errors import InputError

Number = Annotated[float, Field(allow_inf_nan=False)]
Length = Annotated[Number, Field(gt=0)]


class Reading(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    scale: Length | None = None
    """Metres a pixel."""
    width: Length | None = None
    """The building's width from left to right, in metres."""
    between: tuple[Number, Number, Number, Number, Length] | None = None
    """Two points as x1, y1, x2, y2, then the metres between them."""
    style: Literal["auto", "scan", "drawing"] = "auto"
    units: Literal["mm", "cm", "m", "in", "ft"] | None = None
    layers: tuple[str, ...] = ()
    page: Annotated[int, Field(ge=1)] | None = None

    @classmethod
    def checked(cls, **arguments: Any) -> Self:
        try:
            return cls(**arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{first['loc'][0]}: {first['msg']}") from error
