"""Weighted sums of objectives: what `f + g` and `2 * f` make."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from bisub.core.abilities import Linearizes, LinearModel, Relaxation, Relaxes, Removes
from bisub.core.arrays import Floats, Ints, real_number
from bisub.core.dependence import BlockDependence, dependence_of_sum
from bisub.core.errors import InputError
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property

CANCELLING_ERROR = 1e-12
"""Where terms cancel, what is left of them may be off by this share of their size."""

_NEGLIGIBLE_WORK = 5.0


class Mixture(Objective):
    """It has the properties and the abilities that all its parts share."""

    def __init__(self, terms: Iterable[tuple[float, Objective]]) -> None:
        self.terms: list[tuple[float, Any]] = []
        for given, part in terms:
            weight = real_number(given, "the weight of an objective")
            inner = part.terms if isinstance(part, Mixture) else [(1.0, part)]
            self.terms += [(weight * own, objective) for own, objective in inner]
        parts = [part for _, part in self.terms]
        self.options = _shared([part.options for part in parts])
        self.properties = ~Property.UNKNOWN
        for part in parts:
            self.properties &= _closed(part.properties)
        self.assumed = any(part.assumed for part in parts)
        self.gain_work = sum(part.gain_work for part in parts)
        self.keeps_gains = any(part.keeps_gains for part in parts) and all(
            part.keeps_gains or part.gain_work < _NEGLIGIBLE_WORK for part in parts
        )
        self.precision = max(part.precision for part in parts)
        self.default_gap = min(part.default_gap for part in parts)
        self.submodular_information = all(part.submodular_information for part in parts)
        self.caveat = "; ".join(dict.fromkeys(p.caveat for p in parts if p.caveat)) or None
        if len(parts) == 1:
            self.value_unit = self.terms[0][0] * parts[0].value_unit
        if Property.SUBMODULAR in self.properties and any(isinstance(p, Relaxes) for p in parts):
            self.relaxation = self._relaxation
        if all(isinstance(part, Linearizes) for part in parts):
            self.linear_model = self._linear_model

    @cached_property
    def absolute_error(self) -> float:  # type: ignore[override]
        own = sum(weight * part.absolute_error for weight, part in self.terms)
        return float(own + CANCELLING_ERROR * self._cancelled())

    def _cancelled(self) -> float:
        """How much of the options' first gains in some parts is taken back by the others."""
        falling = (part for _, part in self.terms if Property.MONOTONE not in part.properties)
        if len(self.terms) == 1 or not any((first_gains(part) < 0).any() for part in falling):
            return 0.0
        gains = np.array([weight * first_gains(part) for weight, part in self.terms])
        return float((np.abs(gains).sum(axis=0) - np.abs(gains.sum(axis=0))).sum())

    def evaluate(self, chosen: Ints) -> float:
        return float(sum(weight * part.evaluate(chosen) for weight, part in self.terms))

    def oracle(self) -> Oracle:
        return SumOracle.of([(weight, part.oracle()) for weight, part in self.terms])

    def block_dependence(self) -> BlockDependence | None:
        return dependence_of_sum(part.block_dependence() for _, part in self.terms)

    def bytes_needed(self, n_picks: int) -> float:
        return sum(part.bytes_needed(n_picks) for _, part in self.terms)

    def for_run(self) -> Objective:
        return Mixture((weight, part.for_run()) for weight, part in self.terms)

    def extended(self, rows: object) -> Objective:
        return Mixture((weight, part.extended(rows)) for weight, part in self.terms)

    def _relaxation(self, chosen: Ints) -> Relaxation:
        def of(part: Objective) -> Relaxation:
            return part.relaxation(chosen) if isinstance(part, Relaxes) else _GainsAt(part, chosen)

        return _SumRelaxation([(weight, of(part)) for weight, part in self.terms])

    def _linear_model(self, kept: Ints, options: Ints) -> LinearModel:
        """The parts share the binary variables, and each keeps its others."""
        from scipy import sparse

        n = len(options)
        models = [(weight, part.linear_model(kept, options)) for weight, part in self.terms]
        matrices = [sparse.csc_array(model.matrix) for _, model in models]
        shared = sparse.vstack([matrix[:, :n] for matrix in matrices])
        own = sparse.block_diag([matrix[:, n:] for matrix in matrices])
        values = [weight * model.value for weight, model in models]
        return LinearModel(
            constant=sum(weight * model.constant for weight, model in models),
            value=np.concatenate([sum(v[:n] for v in values), *(v[n:] for v in values)]),
            upper=np.concatenate([np.ones(n), *(model.upper[n:] for _, model in models)]),
            matrix=sparse.hstack([shared, own]),
            limit=np.concatenate([model.limit for _, model in models]),
        )


def first_gains(objective: Objective) -> Floats:
    """Each option's gain alone. Zeros for a caller's objective, which is not asked needlessly."""
    options = np.arange(len(objective.options))
    return np.zeros(len(options)) if objective.assumed else objective.oracle().gains(options)


def _shared(all_options: Sequence[Options]) -> Options:
    first = all_options[0]
    for other in all_options[1:]:
        same = np.array_equal(first.item, other.item) and np.array_equal(first.type, other.type)
        if not same or first.types != other.types:
            raise InputError(
                f"cannot add objectives on different items: {first.n_items} of types"
                f" {first.types}, and {other.n_items} of types {other.types}"
            )
    return first


def _closed(known: Property) -> Property:
    """With what they imply on any problem, so that two parts' properties can be compared."""
    return known | known.implied(one_an_item=False, overlap=False, at_empty=-1.0)


class SumOracle(Oracle):
    def __init__(self, terms: list[tuple[float, Any]]) -> None:
        self._terms = terms
        self._add_up()

    @staticmethod
    def of(terms: list[tuple[float, Any]]) -> "SumOracle":
        removes = all(isinstance(oracle, Removes) for _, oracle in terms)
        return _RemovingSumOracle(terms) if removes else SumOracle(terms)

    def gains(self, options: Ints) -> Floats:
        return self._total([weight * oracle.gains(options) for weight, oracle in self._terms])

    def add(self, option: int) -> None:
        for _, oracle in self._terms:
            oracle.add(option)
        self._add_up()

    def copy(self) -> Self:
        twin = copy(self)
        twin._terms = [(weight, oracle.copy()) for weight, oracle in self._terms]
        return twin

    def _add_up(self) -> None:
        self.value = sum(weight * oracle.value for weight, oracle in self._terms)

    def _total(self, parts: list[Floats]) -> Floats:
        """Zero where the parts cancel to within rounding."""
        total: Floats = sum(parts[1:], parts[0])
        if len(parts) > 1:
            total[np.abs(total) <= CANCELLING_ERROR * np.abs(parts[0])] = 0.0
        return total


class _RemovingSumOracle(SumOracle):
    def remove(self, option: int) -> None:
        for _, oracle in self._terms:
            oracle.remove(option)
        self._add_up()

    def losses(self, chosen: Ints) -> Floats:
        return self._total([weight * oracle.losses(chosen) for weight, oracle in self._terms])


class _GainsAt:
    """The one majorant that any submodular part has: its gains at a set, empty unless monotone."""

    def __init__(self, objective: Objective, chosen: Ints) -> None:
        oracle, unchosen = objective.oracle(), np.ones(len(objective.options), dtype=bool)
        for option in chosen.tolist() if Property.MONOTONE in objective.properties else []:
            oracle.add(option)
            unchosen[option] = False
        self._constant, self._weights = oracle.value, np.zeros(len(unchosen))
        self._weights[unchosen] = oracle.gains(np.flatnonzero(unchosen))

    def majorant(self, options: Ints) -> tuple[float, Floats]:
        return self._constant, self._weights[options]

    def focus(self, options: Ints) -> Floats:
        return np.zeros(len(options))

    def step(self, amounts: Floats, size: float) -> None:
        """There are no prices to move."""


class _SumRelaxation:
    def __init__(self, terms: list[tuple[float, Relaxation]]) -> None:
        self._terms = terms

    def majorant(self, options: Ints) -> tuple[float, Floats]:
        constant, weights = 0.0, np.zeros(len(options))
        for weight, part in self._terms:
            own_constant, own_weights = part.majorant(options)
            constant += weight * own_constant
            weights += weight * own_weights
        return constant, weights

    def focus(self, options: Ints) -> Floats:
        scales = (weight * part.focus(options) for weight, part in self._terms)
        return sum(scales, np.zeros(len(options)))

    def step(self, amounts: Floats, size: float) -> None:
        for _, part in self._terms:
            part.step(amounts, size)
