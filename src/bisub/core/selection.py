"""The result of a search, and the reports made on the way to it."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Floats, Ints


class Status(StrEnum):
    """Why the search ended."""

    OPTIMAL = "optimal"
    WITHIN_GAP = "within the gap"
    FINISHED = "finished"
    NOTHING_FITS = "nothing fits the constraints"
    NOTHING_GAINS = "nothing gains"
    TIME_LIMIT = "time limit"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Guarantee:
    """The algorithm that ran always reaches `ratio` of the optimum, or does so on average."""

    ratio: float
    in_expectation: bool
    source: str


class Progress(NamedTuple):
    stage: str
    value: float | None = None
    upper_bound: float | None = None

    def __str__(self) -> str:
        value = "" if self.value is None else f", best {self.value:.6g}"
        bound = "" if self.upper_bound is None else f" of at most {self.upper_bound:.6g}"
        return f"{self.stage}{value}{bound}"


def relative_gap(value: float, upper_bound: float) -> float:
    if value >= upper_bound:
        return 0.0
    return (upper_bound - value) / abs(upper_bound) if 0 < abs(upper_bound) < math.inf else math.inf


@dataclass(frozen=True, eq=False)
class Selection:
    """`items`, `types`, `gains` and `options` are aligned: kept items first, then by importance."""

    items: Ints
    types: NDArray[Any]
    gains: Floats
    """What each pick adds to those before it."""
    value: float
    cost: float
    """The cost under the first budget, or the number of picks if there is none."""
    upper_bound: float | None
    """No feasible selection has a greater value. `None` where nothing is proved."""
    guarantee: Guarantee | None
    method: str
    status: Status
    options: Ints = field(repr=False)
    type_names: tuple[str, ...] = field(repr=False)
    lower_bound: float | None = None
    """From `cheapest`: no selection that reaches the target costs less."""
    caveat: str | None = None
    """What the value and the bound refer to, if the objective is an approximation."""

    def __post_init__(self) -> None:
        for array in (self.items, self.types, self.gains, self.options):
            array.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()

    def __len__(self) -> int:
        return len(self.items)

    @property
    def sets(self) -> dict[str, Ints]:
        """The items by type."""
        return {name: self.items[np.equal(self.types, name)] for name in self.type_names}

    @property
    def gap(self) -> float | None:
        """The most by which `value` can fall short of the optimum, as a share of the bound."""
        return None if self.upper_bound is None else relative_gap(self.value, self.upper_bound)

    @property
    def cost_gap(self) -> float | None:
        """From `cheapest`: the most by which `cost` can exceed the least, as a share of `cost`."""
        return None if self.lower_bound is None else relative_gap(self.lower_bound, self.cost)
