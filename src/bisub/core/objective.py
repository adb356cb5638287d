"""An objective is immutable data; its oracle is the mutable state of one search."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.options import Options
from bisub.core.properties import Property


class Oracle(ABC):
    """The objective at a growing set of options. It starts at the empty set."""

    value: float

    @abstractmethod
    def gains(self, options: Ints) -> Floats:
        """A new array of what each option, none of them chosen yet, would add.

        An option that adds nothing gets exactly zero, not rounding noise.
        """

    @abstractmethod
    def add(self, option: int) -> None: ...

    @abstractmethod
    def copy(self) -> Self: ...


class Objective(ABC):
    """A function of a set of options. `bisub.core.abilities` lists what else it may offer."""

    options: Options
    properties: Property = Property.UNKNOWN

    gain_work: float = 1000.0
    """Roughly the nanoseconds that one gain takes, estimated from sizes. It paces the search."""
    keeps_gains: bool = False
    """Whether `add` updates every gain, so that asking for them lazily would save nothing."""
    precision: float = 1e-12
    """The error of a bound made from the oracle's numbers, as a share of that bound."""
    absolute_error: float = 0.0
    """A further error of such a bound, which does not shrink with it."""
    value_unit: float = 0.0
    """A step of which every value is a multiple, or 0. Bounds are rounded down to it."""
    default_gap: float = 0.0
    """A gap too small to be worth closing, for an objective that is itself a rough proxy."""
    large_model: bool = False
    """Whether its linear model is so large that it is better to branch on the dual bound."""
    submodular_information: bool = False
    """Whether f(S) − f(S | Q) is submodular in S for every Q."""
    caveat: str | None = None
    """What a result's value and bound refer to, if that is an approximation of what was asked."""

    @cached_property
    def assumed(self) -> bool:
        """Whether `properties` rests on the caller's word, so that solvers watch for a breach."""
        return not type(self).__module__.startswith("bisub.")

    @abstractmethod
    def evaluate(self, chosen: Ints) -> float:
        """The value of a set of options, from scratch and in float64."""

    @abstractmethod
    def oracle(self) -> Oracle: ...

    def block_dependence(self) -> BlockDependence | None:
        """How a value depends on the rows that are not chosen, or `None` if that is not known."""
        return None

    def bytes_needed(self, n_picks: int) -> float:
        """The memory that a search for this many picks will take, where it grows with them."""
        return 0.0

    def for_run(self) -> "Objective":
        """The objective that one call of a solver uses. Unlike `self`, it may hold a cache.

        It is made under the call's time limit. If that is too short for some work that the values
        need, it is an approximation, and its `caveat` says so.
        """
        return self

    def extended(self, rows: object) -> "Objective":
        """The same function, with one more option after the last for each of these rows of data."""
        raise InputError(f"this {type(self).__name__} takes no new rows; name items by number")

    __array_ufunc__ = None  # So that a NumPy number times an objective comes to `__rmul__`.

    def __add__(self, other: "Objective | int") -> "Objective":
        from bisub.core.mixture import Mixture

        if isinstance(other, Objective):
            return Mixture([(1.0, self), (1.0, other)])
        return self if isinstance(other, int) and other == 0 else NotImplemented  # For `sum`.

    def __mul__(self, weight: float) -> "Objective":
        from bisub.core.mixture import Mixture

        return Mixture([(weight, self)])

    __radd__, __rmul__ = __add__, __mul__

    def __call__(self, *sets: Iterable[int]) -> float:
        """The value of one collection of items a type."""
        types = self.options.types
        if len(sets) != len(types):
            raise InputError(f"expected one set of items for each of {types}, not {len(sets)}")
        matches = self.options.matching(dict(zip(types, sets, strict=True)), "set")
        if any(len(match) != 1 for match in matches):
            raise InputError("an item has no option of that type, or several; use evaluate()")
        return self.evaluate(np.array([match[0] for match in matches], dtype=np.int64))
