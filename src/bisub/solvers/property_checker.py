"""Stops a run whose gains contradict a property that the caller declared, and shows how."""

from collections.abc import Iterable, Sequence

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.wording import gain_text, set_text

# A caller's function may work in float32, so less than this is taken for rounding.
_RELATIVE_NOISE = 1e-5
_ABSOLUTE_NOISE = 1e-10


class PropertyChecker:
    """Watches the gains that a search sees for a breach of the objective's declared properties.

    It compares each gain with the first and the last one seen of the same option.
    """

    def __init__(self, options: Options, properties: Property) -> None:
        self._options = options
        self._monotone = Property.MONOTONE in properties
        self._non_negative = Property.NON_NEGATIVE in properties
        self._pairwise = Property.PAIRWISE_MONOTONE in properties and not self._monotone
        self._diminishing = Property.ORTHANT_SUBMODULAR in properties
        self._name = "submodular" if Property.SUBMODULAR in properties else "orthant-submodular"
        self._magnitude = 0.0
        self._first: dict[int, tuple[float, frozenset[int]]] = {}
        self._last: dict[int, tuple[float, frozenset[int]]] = {}

    def gains(self, chosen: Iterable[int], value: float, options: Ints, gains: Floats) -> None:
        """Check what each option would add to `chosen`, which has this `value`."""
        listed, changes, here = options.tolist(), gains.tolist(), frozenset(chosen)
        if not listed:
            return
        least, most = min(changes), max(changes)
        self._magnitude = max(self._magnitude, abs(value), abs(value + least), abs(value + most))
        noise = _RELATIVE_NOISE * self._magnitude + _ABSOLUTE_NOISE
        if not np.isfinite(sum(changes)) and len(bad := np.flatnonzero(~np.isfinite(gains))):
            said = self._gain(listed[bad[0]], changes[bad[0]], here)
            raise InputError(f"{said}, but a gain must be a finite number")
        if self._monotone and least < -noise:
            raise _breach("monotone", self._gain(listed[changes.index(least)], least, here))
        if self._non_negative and value + min(least, 0) < -noise:
            lowest = here if least >= 0 else here | {listed[changes.index(least)]}
            said = f"its value at {set_text(self._options, lowest)} is {value + min(least, 0):.10g}"
            raise _breach("non-negative", said)
        if self._pairwise and least < -noise:
            self._check_pairs(here, options, gains, noise)
        if self._diminishing:
            self._check_diminishing(here, listed, changes, noise)

    def losses(self, chosen: Sequence[int], value: float, options: Ints, losses: Floats) -> None:
        """A loss is a gain at the rest of the set."""
        here = frozenset(chosen)
        for position, option in enumerate(options.tolist()):
            one = slice(position, position + 1)
            self.gains(here - {option}, value - losses[position], options[one], losses[one])

    def _check_diminishing(
        self, here: frozenset[int], options: list[int], gains: list[float], noise: float
    ) -> None:
        first, last = self._first, self._last
        for option, gain in zip(options, gains, strict=True):
            seen = gain, here
            for earlier, there in (first.setdefault(option, seen), last.get(option, seen)):
                if gain > earlier + noise and there <= here:
                    before, after = (self._gain(option, *at) for at in ((earlier, there), seen))
                    raise _breach(self._name, f"{before}, and yet {after}")
            last[option] = seen

    def _check_pairs(
        self, here: frozenset[int], options: Ints, gains: Floats, noise: float
    ) -> None:
        item = self._options.item
        order = np.lexsort((gains, item[options]))
        options, gains = options[order], gains[order]
        harmful = (np.diff(item[options]) == 0) & (gains[1:] + gains[:-1] < -noise)
        for position in np.flatnonzero(harmful):
            if item[options[position]] not in item[list(here)]:
                one, other = (
                    self._gain(options[p], gains[p], here) for p in (position, position + 1)
                )
                raise _breach("k-submodular", f"{one}, and {other}, which sum to less than 0")

    def _gain(self, option: int, gain: float, chosen: frozenset[int]) -> str:
        return gain_text(self._options, option, gain, chosen)


def _breach(name: str, witness: str) -> InputError:
    return InputError(f"the objective is declared {name}, but {witness}")
