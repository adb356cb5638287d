"""Any Python function of one set a type."""

import math
import random
from collections.abc import Callable, Iterable
from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints, whole_number
from bisub.core.errors import InputError
from bisub.core.objective import Objective, Oracle
from bisub.core.options import ONLY_TYPE, Options
from bisub.core.properties import Property
from bisub.core.runtime import checkpoint

Sets = tuple[frozenset[int], ...]

_MOST_REMEMBERED = 2_000_000
_ROUNDING = 4 * np.finfo(float).eps


class Function(Objective):
    """`fn` takes one frozenset of items a type, and returns a number.

    `assume` names what holds: "non-negative", "monotone", "submodular", "orthant-submodular" or
    "k-submodular". Only "submodular", or `overlap=True`, lets `fn` see an item in two sets.
    """

    gain_work = 10_000.0
    assumed = True

    def __init__(
        self,
        fn: Callable[..., float],
        items: int,
        types: Iterable[str] = (ONLY_TYPE,),
        assume: Iterable[str] = (),
    ) -> None:
        if not callable(fn):
            raise InputError(f"fn must be a function of one set a type, not {fn!r:.60}")
        self.fn = fn
        self.options = Options.grid(whole_number(items, "items"), types)
        self.properties = Property.named(assume)
        self._memory: _Memory | None = None

    def for_run(self) -> Self:
        remembering = copy(self)
        remembering._memory = _Memory(self)
        return remembering

    def evaluate(self, chosen: Ints) -> float:
        oracle = self.oracle()
        for option in chosen.tolist():
            oracle.add(option)
        return oracle.value

    def oracle(self) -> "_FunctionOracle":
        return _FunctionOracle(self._memory or _Memory(self))


class _Memory:
    """The values seen so far. A set's key is the XOR of its options' random 120-bit keys."""

    def __init__(self, function: Function) -> None:
        self.fn = function.fn
        self.types = function.options.types
        bits = random.Random(0).getrandbits
        self.keys = [bits(120) for _ in range(len(function.options))]
        self.values: dict[int, float] = {}

    def call(self, key: int, sets: Sets) -> float:
        returned = self.fn(*sets)
        try:
            value = float(returned)
        except (TypeError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            place = dict(zip(self.types, map(sorted, sets), strict=True))
            raise InputError(f"fn returned {returned!r} for {place}; it must be a finite number")
        self.values[key] = value
        return value


class _FunctionOracle(Oracle):
    def __init__(self, memory: _Memory) -> None:
        self._memory = memory
        self._sets: Sets = (frozenset(),) * len(memory.types)
        self._key = 0

    @property
    def value(self) -> float:  # type: ignore[override]
        # Found on demand, so that several changes in a row call the function once.
        known = self._memory.values.get(self._key)
        return self._memory.call(self._key, self._sets) if known is None else known

    def gains(self, options: Ints) -> Floats:
        memory, here = self._memory, self.value
        if len(memory.values) > _MOST_REMEMBERED:
            memory.values = {self._key: here}
        values = []
        for option in options.tolist():
            key = self._key ^ memory.keys[option]
            value = memory.values.get(key)
            if value is None:
                checkpoint()
                value = memory.call(key, self._toggled(option))
            values.append(value)
        changes: Floats = np.array(values, dtype=float) - here
        changes[np.abs(changes) <= _ROUNDING * abs(here)] = 0.0
        return changes

    def losses(self, chosen: Ints) -> Floats:
        return -self.gains(chosen)

    def add(self, option: int) -> None:
        self._sets = self._toggled(int(option))
        self._key ^= self._memory.keys[option]

    remove = add

    def copy(self) -> Self:
        return copy(self)

    def _toggled(self, option: int) -> Sets:
        sets = list(self._sets)
        item, kind = divmod(option, len(sets))
        sets[kind] = sets[kind] - {item} if item in sets[kind] else sets[kind] | {item}
        return tuple(sets)
