"""An objective stored as the value of every set of options."""

from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.hints import Rounding
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.theory.faces import Face
from bisub.theory.violations import Violations


def violations_in(options: Options, values: Floats, noise: float) -> Violations:
    """The tests of a table that holds the value of every set, by bit mask."""
    face = Face.whole(options, overlap=True)
    return Violations(options, face, np.ascontiguousarray(values.reshape(face.shape).T), noise)


class Extension(Objective):
    """A submodular function that is stored as a table: what `extend` returns.

    Bit `o` of a position in `values` says whether option `o` is in that set. Differences of up to
    `noise` are put down to rounding.
    """

    gain_work = 5.0

    def __init__(self, options: Options, values: Floats, noise: float) -> None:
        self.options, self.values, self.noise = options, values, noise
        self.properties = Property.SUBMODULAR
        violations = violations_in(options, values, noise)
        if not violations.negative_value():
            self.properties |= Property.NON_NEGATIVE
        if not violations.negative_gain():
            self.properties |= Property.MONOTONE
        self.rounding = Rounding(max(1e-12, len(options) * noise / (np.abs(values).max() or 1.0)))

    def evaluate(self, chosen: Ints) -> float:
        return float(self.values[np.bitwise_or.reduce(1 << chosen)])

    def oracle(self) -> "_ExtensionOracle":
        return _ExtensionOracle(self)


class _ExtensionOracle(Oracle):
    def __init__(self, extension: Extension) -> None:
        self._extension, self._position = extension, 0
        self.value = float(extension.values[0])

    def gains(self, options: Ints) -> Floats:
        changes: Floats = self._extension.values[self._position ^ (1 << options)] - self.value
        changes[np.abs(changes) <= self._extension.noise] = 0.0
        return changes

    def losses(self, chosen: Ints) -> Floats:
        return -self.gains(chosen)

    def add(self, option: int) -> None:
        self._position ^= 1 << int(option)
        self.value = float(self._extension.values[self._position])

    remove = add

    def copy(self) -> Self:
        return copy(self)
