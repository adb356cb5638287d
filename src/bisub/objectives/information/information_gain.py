"""The exact information that discrete features hold about a label."""

from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.hints import Rounding
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import checkpoint
from bisub.core.validation import real_array
from bisub.core.vector_columns import unpacked_vectors
from bisub.linalg.column_groups import label_numbers
from bisub.linalg.inputs import regular_array

_ROUNDING = 1e-13


class InformationGain(Objective):
    """IG(Y; X_A) = H(Y) − H(Y | X_A) in bits.

    `joint[y, x0, x1, ...]` holds probabilities or counts. The function is always monotone. It is
    declared submodular if the features are independent given Y (Krause and Guestrin 2005).
    """

    def __init__(self, joint: object) -> None:
        given = regular_array(joint, "joint")
        table = real_array(given, "joint", ndim=max(given.ndim, 2), non_negative=True)
        self._set_up(np.argwhere(table), table[table > 0])

    @classmethod
    def from_data(cls, X: object, y: object) -> Self:
        """From the table of counts of some rows. Each distinct value is a state of its own.

        Once the chosen features tell most rows apart, the value says little about new rows.
        """
        features = np.asarray(unpacked_vectors(X, "X"), dtype=object)
        labels = label_numbers(y, "y")
        if features.ndim != 2 or len(features) != len(labels):
            raise InputError(f"X must have {len(labels)} rows as y has, not shape {features.shape}")
        states = [label_numbers(column, f"X[:, {j}]") for j, column in enumerate(features.T)]
        self = cls.__new__(cls)
        self._set_up(*np.unique(np.column_stack([labels, *states]), axis=0, return_counts=True))
        return self

    def _set_up(self, cells: Ints, mass: Floats | Ints) -> None:
        if not len(cells):
            raise InputError("the joint table is empty")
        self.labels, self.states = cells[:, 0].copy(), cells[:, 1:].T.copy()
        self.mass: Floats = mass / mass.sum()
        self.options = Options.grid(len(self.states))
        self.rounding = Rounding(absolute=10 * _ROUNDING * len(self.states) ** 2)
        self.gain_work = 30_000.0 + 60.0 * len(cells)
        self.entropy = self.entropy_within(np.zeros_like(self.labels))
        """H(Y), which no set of features can exceed."""
        monotone = Property.NON_NEGATIVE | Property.MONOTONE
        self.properties = Property.POLYMATROID if self._is_naive_bayes() else monotone

    def _is_naive_bayes(self) -> bool:
        # The product adds up to 1 too, so agreeing on the filled cells is agreeing on all.
        prior = product = self._mass_of(self.labels)
        for states in self.states:
            product = product * self._mass_of(_refine(self.labels, states)) / prior
        return bool(np.allclose(product, self.mass, rtol=_ROUNDING, atol=0))

    def _mass_of(self, parts: Ints) -> Floats:
        """For each cell, the probability of the part that it lies in."""
        return np.bincount(parts, self.mass)[parts].astype(float, copy=False)

    def entropy_within(self, parts: Ints) -> float:
        """H(Y | the part), for a partition of the cells."""
        odds = self._mass_of(parts) / self._mass_of(_refine(parts, self.labels))
        return float(self.mass @ np.log2(odds))

    def evaluate(self, chosen: Ints) -> float:
        parts = np.zeros_like(self.labels)
        for states in self.states[chosen]:
            parts = _refine(parts, states)
        return max(self.entropy - self.entropy_within(parts), 0.0)

    def block_dependence(self) -> BlockDependence:
        return BlockDependence(local_properties=True)

    def oracle(self) -> "_PartitionOracle":
        return _PartitionOracle(self)


def _refine(parts: Ints, states: Ints) -> Ints:
    return np.unique(parts * (states.max() + 1) + states, return_inverse=True)[1]


class _PartitionOracle(Oracle):
    def __init__(self, objective: InformationGain) -> None:
        self._objective = objective
        self._parts = np.zeros_like(objective.labels)
        self.value = 0.0

    def _value_of(self, parts: Ints) -> float:
        return self._objective.entropy - self._objective.entropy_within(parts)

    def gains(self, options: Ints) -> Floats:
        values = []
        for option in options:
            checkpoint()
            values.append(self._value_of(_refine(self._parts, self._objective.states[option])))
        gains: Floats = np.round(np.array(values, dtype=float) - self.value, 13)
        return np.maximum(gains, 0.0)

    def add(self, option: int) -> None:
        self._parts = _refine(self._parts, self._objective.states[option])
        self.value = self._value_of(self._parts)

    def copy(self) -> Self:
        return copy(self)
