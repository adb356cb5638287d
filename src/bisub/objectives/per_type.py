"""A sum of objectives, each of which sees the items of one type."""

from collections.abc import Mapping
from functools import cached_property, reduce
from operator import and_
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.dependence import BlockDependence, dependence_of_sum
from bisub.core.errors import InputError
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.objectives.preparation import joined_caveats


class PerType(Objective):
    """f(A, B, ...) = f₁(A) + f₂(B) + ..., from a dict of one-type objectives over the same items.

    Only the constraints, such as one type an item, tie the parts together.
    """

    def __init__(self, parts: Mapping[str, Objective]) -> None:
        for name, part in parts.items():
            if not isinstance(part, Objective) or len(part.options) != part.options.n_items:
                raise InputError(f"parts[{name!r}] must be an objective with one type")
        if not parts:
            raise InputError("parts must hold at least one objective")
        self.parts = list(parts.values())
        self.options = Options.for_rows({n: len(p.options) for n, p in parts.items()}, "parts")
        known = (
            part.properties.implied(one_an_item=True, overlap=False, at_empty=-1.0)
            for part in self.parts
        )
        self.properties = reduce(and_, known, Property.POLYMATROID)
        self.assumed = any(part.assumed for part in self.parts)
        self.gain_work = sum(part.gain_work for part in self.parts) / len(parts)
        self.keeps_gains = all(part.keeps_gains for part in self.parts)
        self.precision = max(part.precision for part in self.parts)
        self.caveat = joined_caveats(*(part.caveat for part in self.parts))

    @cached_property
    def absolute_error(self) -> float:  # type: ignore[override]
        return sum(part.absolute_error for part in self.parts)

    def block_dependence(self) -> BlockDependence | None:
        return dependence_of_sum(part.block_dependence() for part in self.parts)

    def bytes_needed(self, n_picks: int) -> float:
        """The parts share the picks between them."""
        return sum(part.bytes_needed(-(-n_picks // len(self.parts))) for part in self.parts)

    def for_run(self) -> Objective:
        parts = [part.for_run() for part in self.parts]
        if parts == self.parts:
            return self
        return PerType(dict(zip(self.options.types, parts, strict=True)))

    def evaluate(self, chosen: Ints) -> float:
        sets = self.options.sets(chosen).values()
        return sum(part.evaluate(items) for part, items in zip(self.parts, sets, strict=True))

    def oracle(self) -> "_PerTypeOracle":
        return _PerTypeOracle([part.oracle() for part in self.parts])


class _PerTypeOracle(Oracle):
    def __init__(self, parts: list[Oracle]) -> None:
        self._parts = parts
        self.value = sum(part.value for part in parts)

    def gains(self, options: Ints) -> Floats:
        items, kinds = np.divmod(options, len(self._parts))
        gains = np.empty(len(options))
        for kind, part in enumerate(self._parts):
            if (own := kinds == kind).any():
                gains[own] = part.gains(items[own])
        return gains

    def add(self, option: int) -> None:
        item, kind = divmod(option, len(self._parts))
        self._parts[kind].add(item)
        self.value = sum(part.value for part in self._parts)

    def copy(self) -> Self:
        return type(self)([part.copy() for part in self._parts])
