"""Any Python function of one set per type."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import reduce
from itertools import islice
from operator import xor
from typing import Any, Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.copyable import Copyable
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.objective import Objective, Oracle
from bisub.core.options import ONLY_TYPE, Options
from bisub.core.properties import Property
from bisub.core.runtime import checkpoint
from bisub.core.validation import whole_number

Sets = tuple[frozenset[int], ...]

_MOST_REMEMBERED = 2_000_000
_ROUNDING = 4 * math.ulp(1.0)


class Function(Objective):
    """An objective made from a plain Python function.

    It is the quickest way to try an idea. One call of a solver remembers the values that it has
    seen, so the function must give the same value for the same sets.

    Args:
        fn: Takes one frozenset of item numbers per type, and returns a number.
        items: The number of items.
        types: The names of the types, in the order of the arguments of `fn`.
        assume: What holds for `fn`, from "non-negative", "monotone", "submodular",
            "orthant-submodular" and "k-submodular". Bounds rest on it. Only "submodular", or
            `overlap=True` in the solver, lets `fn` see an item in two sets.
        dependence: For `bisub.scale`, how a value depends on the items that are not chosen.

    Raises:
        InputError: `fn` cannot be called, or `assume` has an unknown name. A solver raises it too,
            if `fn` returns anything but a finite number or contradicts `assume`.

    Examples:
        >>> import bisub
        >>> f = bisub.Function(lambda s: len({i % 3 for i in s}), 9, assume=["submodular"])
        >>> bisub.maximize(f, bisub.AtMost(3)).value
        3.0
    """

    gain_work = 10_000.0
    assumed = True

    def __init__(
        self,
        fn: Callable[..., float],
        items: int,
        types: Iterable[str] = (ONLY_TYPE,),
        assume: Iterable[str] = (),
        *,
        dependence: BlockDependence | None = None,
    ) -> None:
        if not callable(fn):
            raise InputError(f"fn must be a function of one set a type, not {fn!r:.60}")
        if not isinstance(dependence, BlockDependence | None):
            raise InputError(f"dependence must be a BlockDependence, not {dependence!r:.60}")
        self.fn, self._dependence = fn, dependence
        self.options = Options.grid(whole_number(items, "items"), types)
        self.properties = Property.named(assume)
        self._memory: _Memory | None = None

    def block_dependence(self) -> BlockDependence | None:
        return self._dependence

    def for_run(self) -> Self:
        remembering = copy(self)
        remembering._memory = _Memory(self)
        return remembering

    def evaluate(self, chosen: Ints) -> float:
        options = chosen.tolist()
        if self._memory is None:
            return self.call(self.sets(options))
        key = reduce(xor, map(self._memory.keys.__getitem__, options), 0)
        return self._memory.value(key, self.sets(options))

    def oracle(self) -> "_FunctionOracle":
        return _FunctionOracle(self._memory or _Memory(self))

    def sets(self, chosen: Iterable[int]) -> Sets:
        """The arguments of `fn` for these options."""
        n_types = len(self.options.types)
        members: list[list[int]] = [[] for _ in range(n_types)]
        for option in chosen:
            members[option % n_types].append(option // n_types)
        return tuple(map(frozenset, members))

    def call(self, sets: Sets) -> float:
        """The value of `fn` at these sets, checked to be a finite number."""
        return self._checked(self.fn(*sets), sets)

    def values(self, by_type: Sequence[Sequence[frozenset[int]]]) -> list[float]:
        """The values of `fn` at many arguments, given as one list of sets per type."""
        return list(map(self._checked, map(self.fn, *by_type), zip(*by_type, strict=True)))

    def _checked(self, returned: Any, sets: Sets) -> float:
        try:
            value = math.nan if isinstance(returned, str) else float(returned)
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not math.isfinite(value):
            named = dict(zip(self.options.types, map(sorted, sets), strict=True))
            raise InputError(f"fn returned {returned!r} for {named}; it must be a finite number")
        return value


class _Memory:
    """The values seen so far. A set's key is the XOR of its options' random 120-bit keys."""

    def __init__(self, function: Function) -> None:
        self.call, self.n_types = function.call, len(function.options.types)
        bits = random.Random(0).getrandbits
        self.keys = [bits(120) for _ in range(len(function.options))]
        self.values: dict[int, float] = {}

    def value(self, key: int, sets: Sets) -> float:
        if key not in self.values:
            self.values[key] = self.call(sets)
        return self.values[key]

    def trim(self) -> None:
        """Forget the older half when memory is full. A search seldom goes back so far."""
        if len(self.values) > _MOST_REMEMBERED:
            self.values = dict(islice(self.values.items(), _MOST_REMEMBERED // 2, None))


class _FunctionOracle(Copyable, Oracle):
    def __init__(self, memory: _Memory) -> None:
        self._memory = memory
        self._sets: Sets = (frozenset(),) * memory.n_types
        self._key = 0

    @property
    def value(self) -> float:  # type: ignore[override]
        # Found on demand, so that several changes in a row call the function once.
        return self._memory.value(self._key, self._sets)

    def gains(self, options: Ints) -> Floats:
        memory, here = self._memory, self.value
        memory.trim()
        known, keys, noise = memory.values, memory.keys, _ROUNDING * abs(here)
        changes = []
        for option in options.tolist():
            key = self._key ^ keys[option]
            value = known.get(key)
            if value is None:
                checkpoint()
                value = known[key] = memory.call(self._toggled(option))
            changes.append(0.0 if -noise <= value - here <= noise else value - here)
        return np.array(changes, dtype=float)

    def losses(self, chosen: Ints) -> Floats:
        return -self.gains(chosen)

    def add(self, option: int) -> None:
        self._sets = self._toggled(int(option))
        self._key ^= self._memory.keys[option]

    remove = add

    def _toggled(self, option: int) -> Sets:
        sets = list(self._sets)
        item, kind = divmod(option, len(sets))
        sets[kind] = sets[kind] - {item} if item in sets[kind] else sets[kind] | {item}
        return tuple(sets)
