"""What several objectives share: a concave curve of each column's total over the chosen rows."""

from copy import copy
from typing import Any, Self

import numpy as np

from bisub.core.abilities import LinearModel, Relaxation
from bisub.core.arrays import Floats, Ints, MatrixLike
from bisub.core.dependence import BlockDependence
from bisub.core.hints import Rounding
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import parallel_for
from bisub.linalg.inputs import DataMatrix, checked_rows, is_sparse, stacked
from bisub.linalg.matrices import Entries, chunks, require_model_memory
from bisub.objectives.concave.curves import Cap, Curve, Terms, dense_gains, sparse_gains
from bisub.objectives.concave.tangents import Tangents


class ConcaveSum(Objective):
    """f(S) = Σ_d weights[d] · φ(Σᵢ∈S rows[i, d]).

    `rows` may also be anything with a `shape` that gives a dense block for an array of rows.
    """

    properties = Property.POLYMATROID
    rounding = Rounding(1e-10)
    most_entry: float | None = None
    """The limit on an entry of a new row, if `rows` is the caller's own data."""

    def _set_up(self, options: Options, rows: DataMatrix, curve: Curve, weights: Floats) -> None:
        self.options, self.rows, self.curve, self.weights = options, rows, curve, weights
        self._entries = Entries.of(rows) if is_sparse(rows) else None
        per_row = 4 * rows.nnz / max(len(options), 1) if is_sparse(rows) else rows.shape[1]
        self.gain_work = 30 + per_row * (curve.entry_work + getattr(rows, "entry_work", 0))
        if not isinstance(curve, Cap):
            self.properties |= Property.SUBMODULAR_INFORMATION

    def evaluate(self, chosen: Ints) -> float:
        return float((self.weights * self.curve.value(self.totals(chosen))).sum())

    def oracle(self) -> "_ConcaveOracle":
        return _ConcaveOracle(self)

    def relaxation(self, chosen: Ints) -> Relaxation:
        return Tangents(self.amounts, self.curve, self.weights, self.totals(chosen))

    def block_dependence(self) -> BlockDependence | None:
        return BlockDependence()

    def extended(self, rows: MatrixLike) -> Objective | None:
        if self.most_entry is None:
            return None
        every = stacked(self.rows, checked_rows(rows, "rows", self.most_entry, len(self.weights)))
        twin = copy(self)
        twin._set_up(Options.grid(every.shape[0]), every, self.curve, self.weights)
        return twin

    def amounts(self, options: Ints) -> DataMatrix:
        """What each option adds to each total."""
        rows = self.rows[options]
        if not is_sparse(rows):
            return self.curve.amounts(rows.astype(float, copy=False))
        rows.data = self.curve.amounts(rows.data)
        return rows

    def amounts_of(self, option: int) -> tuple[Any, Floats]:
        """The columns that one option adds to, and how much."""
        if self._entries is None:
            return slice(None), self.amounts(np.array([option]))[0]
        start, index, value = self._entries
        own = slice(start[option], start[option + 1])
        return index[own], self.curve.amounts(value[own])

    def totals(self, chosen: Ints) -> Floats:
        width = len(self.weights)
        pieces = chunks(0, len(chosen), 1 if self._entries else width)
        return sum((self.amounts(chosen[p]).sum(axis=0) for p in pieces), np.zeros(width))

    def gains_at(self, terms: Terms, options: Ints) -> Floats:
        gains, rows, entries = np.empty(len(options)), self.rows, self._entries

        def fill(a: int, b: int) -> None:
            if entries:
                sparse_gains(terms, *entries, options[a:b], gains[a:b])
            elif isinstance(rows, np.ndarray):
                dense_gains(terms, rows, options[a:b], gains[a:b])
            else:
                for p in chunks(a, b, rows.shape[1]):
                    dense_gains(terms, rows[options[p]], p - p[0], gains[p[0] : p[-1] + 1])

        parallel_for(fill, len(options), self.gain_work)
        return gains

    def linear_model(self, kept: Ints, options: Ints) -> LinearModel | None:
        """A variable for the share of each column's room that is filled."""
        from scipy import sparse

        if not isinstance(self.curve, Cap):
            return None
        if not is_sparse(self.rows):
            require_model_memory(len(options) * len(self.weights))
        room = self.curve.terms(self.totals(kept), self.weights)[2]
        live = np.flatnonzero(room * self.weights)
        fills = sparse.csr_array(self.amounts(options)[:, live].T / room[live, None])
        fills.data = np.minimum(fills.data, 1.0)
        return LinearModel(
            constant=self.evaluate(kept),
            value=np.concatenate((np.zeros(len(options)), (room * self.weights)[live])),
            upper=np.ones(len(options) + len(live)),
            matrix=sparse.hstack([-fills, sparse.eye_array(len(live))]),
            limit=np.zeros(len(live)),
        )


class _ConcaveOracle(Oracle):
    """A change rewrites only the columns that its option touches."""

    def __init__(self, objective: ConcaveSum) -> None:
        self._objective, self._curve, self._weights = objective, objective.curve, objective.weights
        self._terms = self._curve.terms(np.zeros(len(self._weights)), self._weights.copy())
        self._peaks = np.zeros(len(self._weights))
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        return self._objective.gains_at(self._terms, options)

    def losses(self, chosen: Ints) -> Floats:
        losses = np.empty(len(chosen))
        width = 1 if is_sparse(self._objective.rows) else len(self._weights)
        for places in chunks(0, len(chosen), width):
            changes = self._objective.amounts(chosen[places])
            if is_sparse(changes):
                changes.data = self._after(changes.indices, -changes.data)[1]
            else:
                changes = self._after(slice(None), -changes)[1]
            losses[places] = -changes.sum(axis=1)
        return losses

    def add(self, option: int) -> None:
        self._shift(*self._objective.amounts_of(option))

    def remove(self, option: int) -> None:
        columns, amounts = self._objective.amounts_of(option)
        self._shift(columns, -amounts)

    def _after(self, columns: Any, amounts: Floats) -> tuple[Floats, Floats]:
        """The totals with these amounts added, and the change in each one's value."""
        curve, old = self._curve.of(columns), self._terms[1][columns]
        new = old + amounts
        # A root would magnify what rounding leaves of a total that has been taken back.
        new[new <= 1e-13 * self._peaks[columns] * (amounts < 0)] = 0.0
        return new, self._weights[columns] * (curve.value(new) - curve.value(old))

    def _shift(self, columns: Any, amounts: Floats) -> None:
        totals, changes = self._after(columns, amounts)
        self._peaks[columns] = np.maximum(self._peaks[columns], totals)
        terms = self._curve.of(columns).terms(totals, self._weights[columns])
        for kept, new in zip(self._terms[1:], terms[1:], strict=True):
            kept[columns] = new
        self.value += float(changes.sum())

    def copy(self) -> Self:
        twin = copy(self)
        formula, totals, levels, weights = self._terms
        twin._terms = formula, totals.copy(), levels.copy(), weights.copy()
        twin._peaks = self._peaks.copy()
        return twin
