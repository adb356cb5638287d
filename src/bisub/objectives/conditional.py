"""What a set adds to items already held, and what it shares with a query, for any objective."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from bisub.core.abilities import Linearizes, LinearModel, Relaxation, Relaxes, Removes
from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.mixture import CANCELLING_ERROR, SumOracle, first_gains
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import overtime
from bisub.core.vector_columns import unpacked_vectors


class ConditionalGain(Objective):
    """f(S | held) = f(S ∪ held) − f(held).

    `held` is a matrix of rows like the objective's data, or item numbers (a dict of them by type).
    Unlike `keep`, they are not in the result and use up no constraint.
    """

    def __init__(self, objective: Objective, held: Any) -> None:
        self._set_up(objective.options, *_with_options(objective, held, "held"))

    def _set_up(self, options: Options, whole: Any, held: Ints) -> None:
        self.options, self._whole, self._held = options, whole, held
        self._spent: Bools = np.isin(np.arange(len(whole.options)), held)
        """The options that add nothing because they, or a rival type of their item, are held."""
        if Property.SUBMODULAR not in whole.properties:
            self._spent = np.isin(whole.options.item, whole.options.item[held])
        self.properties = whole.properties & ~Property.NON_NEGATIVE
        if Property.MONOTONE in self.properties:
            self.properties |= Property.NON_NEGATIVE
        self.assumed = whole.assumed
        self.gain_work, self.keeps_gains = whole.gain_work, whole.keeps_gains
        self.precision, self.value_unit = whole.precision, whole.value_unit
        self.default_gap, self.caveat = whole.default_gap, whole.caveat
        self.submodular_information = whole.submodular_information
        if isinstance(whole, Relaxes):
            self.relaxation = self._relaxation
        if isinstance(whole, Linearizes):
            self.linear_model = self._linear_model

    @staticmethod
    def _of(options: Options, whole: Objective, held: Ints) -> "ConditionalGain":
        gain = ConditionalGain.__new__(ConditionalGain)
        gain._set_up(options, whole, held)
        return gain

    @cached_property
    def _base(self) -> float:
        with overtime():
            return float(self._whole.evaluate(self._held))

    @cached_property
    def absolute_error(self) -> float:  # type: ignore[override]
        whole = self._whole
        return float(2 * whole.absolute_error + min(whole.precision, 1e-11) * abs(self._base))

    def evaluate(self, chosen: Ints) -> float:
        value = float(self._whole.evaluate(self._with_held(chosen)) - self._base)
        if abs(value) >= 1e-8 * abs(self._base) or self._spent[chosen].all():
            return value
        # The difference is mostly rounding, but each gain may still be known well.
        value = 0.0
        with overtime():
            oracle = self.oracle()
            for option in chosen.tolist():
                value += float(oracle.gains(np.array([option]))[0])
                oracle.add(option)
        return value

    def oracle(self) -> Oracle:
        inner = self._whole.oracle()
        for option in self._held.tolist():
            inner.add(option)
        return (_RemovingOracle if isinstance(inner, Removes) else _Oracle)(inner, self._spent)

    def block_dependence(self) -> BlockDependence | None:
        if (self._held < len(self.options)).any():
            return BlockDependence(
                obstacle="it names items by number, which are other rows in each block; give the"
                " rows themselves"
            )
        return self._whole.block_dependence()  # type: ignore[no-any-return]

    def bytes_needed(self, n_picks: int) -> float:
        return float(self._whole.bytes_needed(n_picks + len(self._held)))

    def for_run(self) -> "ConditionalGain":
        whole = self._whole.for_run()
        return self if whole is self._whole else self._of(self.options, whole, self._held)

    def _with_held(self, chosen: Ints) -> Ints:
        return np.concatenate((self._held, chosen[~self._spent[chosen]]))

    def _relaxation(self, chosen: Ints) -> Relaxation:
        inner = self._whole.relaxation(self._with_held(chosen))
        return _Relaxation(inner, self._held, self._spent, self._base)

    def _linear_model(self, kept: Ints, options: Ints) -> LinearModel:
        from scipy import sparse

        live = np.flatnonzero(~self._spent[options])
        model = self._whole.linear_model(self._with_held(kept), options[live])
        width = len(model.value) + len(options) - len(live)
        places = np.concatenate((live, np.arange(len(options), width)))
        widen = sparse.eye_array(width, format="csr")[places]
        upper = np.concatenate((np.ones(len(options)), model.upper[len(live) :]))
        matrix = sparse.csr_array(model.matrix) @ widen
        return LinearModel(
            model.constant - self._base, model.value @ widen, upper, matrix, model.limit
        )


class MutualInformation(Objective):
    """I(S; query) = f(S) − f(S | query): the part of a set's value that the query also has.

    `query` is as `held` is for `ConditionalGain`.
    """

    def __init__(self, objective: Objective, query: Any) -> None:
        self._set_up(objective.options, *_with_options(objective, query, "query"))

    def _set_up(self, options: Options, whole: Objective, asked: Ints) -> None:
        self.options, self._whole, self._asked = options, whole, asked
        self._alone = ConditionalGain._of(options, whole, asked[:0])
        self._given = ConditionalGain._of(options, whole, asked)
        # An item of the query gains what it would under f, so it falls as f does.
        outside = len(whole.options) > len(options)
        if Property.SUBMODULAR in whole.properties:
            if outside or Property.MONOTONE in whole.properties:
                self.properties |= Property.MONOTONE | Property.NON_NEGATIVE
            if whole.submodular_information:
                self.properties |= Property.SUBMODULAR
        self.assumed = whole.assumed
        self.gain_work, self.keeps_gains = 2 * whole.gain_work, whole.keeps_gains
        self.precision, self.value_unit = max(whole.precision, 1e-10), whole.value_unit
        self.default_gap, self.caveat = whole.default_gap, whole.caveat

    @cached_property
    def absolute_error(self) -> float:  # type: ignore[override]
        cancelled = 2 * float(np.abs(first_gains(self._alone)).sum())
        own = self._alone.absolute_error + self._given.absolute_error
        return own + CANCELLING_ERROR * cancelled

    def evaluate(self, chosen: Ints) -> float:
        return self._alone.evaluate(chosen) - self._given.evaluate(chosen)

    def oracle(self) -> Oracle:
        return SumOracle.of([(1.0, self._alone.oracle()), (-1.0, self._given.oracle())])

    def block_dependence(self) -> BlockDependence | None:
        return self._given.block_dependence()

    def bytes_needed(self, n_picks: int) -> float:
        return self._alone.bytes_needed(n_picks) + self._given.bytes_needed(n_picks)

    def for_run(self) -> Self:
        if (whole := self._whole.for_run()) is self._whole:
            return self
        twin = type(self).__new__(type(self))
        twin._set_up(self.options, whole, self._asked)
        return twin


def _with_options(objective: Objective, given: Any, name: str) -> tuple[Objective, Ints]:
    """An objective that has an option for each row or item given, and those options."""
    given = unpacked_vectors(given, name)
    nested = isinstance(given, list | tuple) and given and hasattr(given[0], "__len__")
    if nested or len(getattr(given, "shape", ())) == 2:
        whole = objective.extended(given)
        return whole, np.arange(len(objective.options), len(whole.options))
    matches = objective.options.matching(given, name)
    if any(len(match) != 1 for match in matches):
        raise InputError(f"{name} must say which type each item has: give a dict by type")
    return objective, np.array([match[0] for match in matches], dtype=np.int64)


class _Oracle(Oracle):
    def __init__(self, inner: Any, spent: Bools) -> None:
        self._inner, self._spent, self._base = inner, spent, inner.value
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        return self._unless_spent(self._inner.gains, options)

    def add(self, option: int) -> None:
        self._change(self._inner.add, option)

    def copy(self) -> Self:
        twin = copy(self)
        twin._inner = self._inner.copy()
        return twin

    def _unless_spent(self, marginals: Any, options: Ints) -> Floats:
        found, live = np.zeros(len(options)), ~self._spent[options]
        found[live] = marginals(options[live])
        return found

    def _change(self, change: Any, option: int) -> None:
        if not self._spent[option]:
            change(option)
            self.value = self._inner.value - self._base


class _RemovingOracle(_Oracle):
    def remove(self, option: int) -> None:
        self._change(self._inner.remove, option)

    def losses(self, chosen: Ints) -> Floats:
        return self._unless_spent(self._inner.losses, chosen)


class _Relaxation:
    """The held options are always in focus, at an amount of one."""

    def __init__(self, inner: Relaxation, held: Ints, spent: Bools, base: float) -> None:
        self._inner, self._held, self._spent, self._base = inner, held, spent, base
        self._live = np.empty(0, dtype=bool)

    def majorant(self, options: Ints) -> tuple[float, Floats]:
        live, weights = ~self._spent[options], np.zeros(len(options))
        constant, found = self._inner.majorant(np.concatenate((self._held, options[live])))
        weights[live] = found[len(self._held) :]
        return constant + float(found[: len(self._held)].sum()) - self._base, weights

    def focus(self, options: Ints) -> Floats:
        self._live, scales = ~self._spent[options], np.zeros(len(options))
        found = self._inner.focus(np.concatenate((self._held, options[self._live])))
        scales[self._live] = found[len(self._held) :]
        return scales

    def step(self, amounts: Floats, size: float) -> None:
        self._inner.step(np.concatenate((np.ones(len(self._held)), amounts[self._live])), size)
