"""How well the chosen items represent, or serve, a set of clients."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bisub.core.abilities import LinearModel
from bisub.core.arrays import Floats, Ints, MatrixLike, common_unit
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.hints import Rounding, SearchHints
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.core.preparation import if_time_allows
from bisub.core.properties import Property
from bisub.core.runtime import overtime, parallel_for
from bisub.core.selection import joined_caveats
from bisub.core.validation import whole_number
from bisub.linalg.inputs import (
    DataMatrix,
    check_size,
    checked_rows,
    column_weights,
    is_sparse,
    stacked,
)
from bisub.linalg.matrices import (
    DenseMatrix,
    Matrix,
    SparseMatrix,
    chunks,
    require_model_memory,
    transposed,
)
from bisub.linalg.neighbors import nearest, require_neighbor_memory, search_work
from bisub.linalg.similarities import ComputedMatrix, items_and_clients
from bisub.objectives.similarity.facility_oracles import (
    ROUNDING,
    DenseOracle,
    FacilityOracle,
    SparseOracle,
    noise_of,
)
from bisub.objectives.similarity.facility_relaxation import FacilityRelaxation, facility_model
from bisub.objectives.similarity.gain_totals import GainTotals
from bisub.objectives.similarity.nearest_two import NearestTwo

_TRUNCATED = (
    "value and bound are for a truncated kernel, which keeps the {} most similar items of each"
    " client"
)
_UNTRUNCATED = "value and bound are for the whole kernel, as there was no time to find neighbors"

_USUAL_PICKS = 30
"""One change moves the levels of about one client in this many."""


class FacilityLocation(Objective):
    """f(S) = Σⱼ weights[j] · maxᵢ∈S similarity(i, j), where a negative similarity counts as zero.

    Args:
        X: One row an item, dense or sparse, or a dict of such by type.
        metric: "cosine", "dot", "euclidean" (`width` − distance), "rbf" (exp(−(distance/width)²))
            or "precomputed", for which the rows of `X` are items and its columns are clients.
        clients: The rows to be represented. By default, all those of `X`.
        neighbors: Keep only this many most similar items for each client.
        width: By default the greatest distance for "euclidean", and for "rbf" the root mean square
            distance of the clients from their mean.
    """

    properties = Property.POLYMATROID | Property.SUBMODULAR_INFORMATION
    hints = SearchHints(large_model=True)
    at_empty = 0.0
    _dependence: BlockDependence | None = None
    _neighbors: int | None = None

    def __init__(
        self,
        X: object,
        metric: str = "cosine",
        clients: object = None,
        weights: object = None,
        *,
        neighbors: int | None = None,
        width: float | None = None,
    ) -> None:
        count = None if neighbors is None else whole_number(neighbors, "neighbors", least=1)
        options, given = items_and_clients(X, metric, clients, width)
        if not isinstance(given, tuple):
            matrix = _by_client(given)
        else:
            fitted, items, served = given
            matrix = ComputedMatrix.rounded_if_large(fitted, served, items)
            self.hints, self.caveat = replace(self.hints, default_gap=0.009), fitted.caveat
        weights = column_weights(weights, matrix.shape[0], "clients")
        self._set_up(options, matrix, weights)
        self._dependence = _dependence_of(matrix, clients is None, count)
        if count is not None and count < len(options):
            self._truncate_later(count)

    @classmethod
    def from_rows(
        cls, options: Options, rows: DataMatrix, weights: Floats, at_empty: float
    ) -> Self:
        """From a row of similarities an option, with a constant added to every value."""
        objective = cls.__new__(cls)
        objective._set_up(options, _by_client(rows), weights)
        objective.at_empty, objective.rounding = at_empty, replace(objective.rounding, unit=0.0)
        objective.properties = Property.MONOTONE | Property.SUBMODULAR
        return objective

    def _set_up(self, options: Options, matrix: Matrix, weights: Floats) -> None:
        self.options, self.matrix, self.weights = options, matrix, weights
        self._first: GainTotals | None = None
        self.rounding = Rounding()
        self.hints = replace(self.hints, keeps_gains=not isinstance(matrix, SparseMatrix))
        total = float(weights.sum())
        if isinstance(matrix, SparseMatrix):
            self.gain_work = 10 + matrix.entry_work * matrix.csr.nnz / max(len(options), 1)
        else:
            stored = not isinstance(matrix, ComputedMatrix) or matrix.fits_in_memory
            entry_work = 0.2 if stored else matrix.entry_work
            self.gain_work = 2 + entry_work * len(weights) / _USUAL_PICKS
            relative = 1e-7 if matrix.error else 1e-12 + ROUNDING * len(options)
            # Each client's similarity may be off, and each gain under the noise is dropped.
            absolute = 2 * matrix.error * total + len(options) * noise_of(matrix, weights)
            self.rounding = Rounding(relative, absolute)
        if isinstance(matrix, ComputedMatrix):
            check_size(total * (1 + matrix.left.longest) * (1 + matrix.right.longest), "X")
        elif isinstance(matrix, SparseMatrix | DenseMatrix):
            values = matrix.csr.data if isinstance(matrix, SparseMatrix) else matrix.values.ravel()
            check_size(total * (float(values.max(initial=0)) - matrix.floor), "X")
            if not matrix.floor and common_unit(values[:1000].astype(float)):
                unit = common_unit(values.astype(float)) * common_unit(weights)
                self.rounding = replace(self.rounding, unit=unit)

    def _truncate_later(self, count: int) -> None:
        """Finding the neighbours takes a pass over all pairs, so `matrix` puts it off."""
        self._untruncated, self._neighbors = vars(self).pop("matrix"), count
        if not isinstance(self._untruncated, SparseMatrix):
            require_neighbor_memory(len(self.weights), count)
        self.caveat = joined_caveats(self.caveat, _TRUNCATED.format(count))
        self.gain_work = 10 + SparseMatrix.entry_work * count * len(self.weights) / len(
            self.options
        )
        self.hints, self.rounding = replace(self.hints, keeps_gains=False), Rounding()

    @cached_property
    def matrix(self) -> Matrix:
        """The similarities, of clients by options."""
        return nearest(self._untruncated, self._neighbors or 0)

    def for_run(self) -> Objective:
        if self._neighbors is None:
            if isinstance(matrix := self.matrix, ComputedMatrix) and matrix.fits_in_memory:
                if_time_allows(matrix.fastest, matrix.work)
            return self
        work = 0.0 if "matrix" in vars(self) else search_work(self._untruncated)
        truncated = if_time_allows(lambda: self.matrix, work)
        twin = copy(self)
        twin._neighbors = None
        twin._set_up(self.options, truncated or self._untruncated, self.weights)
        if not truncated and self.caveat:
            twin.caveat = self.caveat.replace(_TRUNCATED.format(self._neighbors), _UNTRUNCATED)
        return twin

    def block_dependence(self) -> BlockDependence | None:
        return self._dependence

    def evaluate(self, chosen: Ints) -> float:
        matrix = self.matrix.exact()
        best = np.full(len(self.weights), matrix.floor)
        if isinstance(matrix, SparseMatrix):
            best = self._served_by(chosen).best
        elif len(chosen):

            def serve(begin: int, end: int) -> None:
                for rows in chunks(begin, end, len(chosen)):
                    best[rows] = matrix.part(rows, chosen).max(axis=1)

            with overtime():
                parallel_for(serve, len(best), len(chosen) * (1 + matrix.entry_work))
        return self.at_empty + float((self.weights * np.maximum(best - matrix.floor, 0)).sum())

    def oracle(self) -> FacilityOracle:
        matrix = self.matrix
        if isinstance(matrix, SparseMatrix):
            return SparseOracle(matrix, self.weights, self.at_empty)
        copies = (
            matrix.first_copies
            if isinstance(matrix, ComputedMatrix)
            else np.arange(matrix.shape[1])
        )
        return DenseOracle(matrix, self.weights, self.at_empty, self._first_tally, copies)

    def relaxation(self, chosen: Ints) -> FacilityRelaxation:
        return FacilityRelaxation(self.matrix.fastest(), self._served_by(chosen), self.at_empty)

    def linear_model(self, kept: Ints, options: Ints) -> LinearModel:
        if not isinstance(self.matrix, SparseMatrix):
            require_model_memory(len(options) * len(self.weights))
        return facility_model(
            self.matrix.exact(), self._served_by(kept), options, self.evaluate(kept)
        )

    def extended(self, rows: MatrixLike) -> Objective:
        if self._neighbors:
            raise InputError("a truncated kernel takes no new rows; name items by number")
        matrix = self.matrix
        if isinstance(matrix, ComputedMatrix):
            items = matrix.metric.extended(matrix.right, rows)
            matrix = ComputedMatrix.rounded_if_large(matrix.metric, matrix.left, items)
        elif isinstance(matrix, SparseMatrix | DenseMatrix):
            old = matrix.csr if isinstance(matrix, SparseMatrix) else matrix.values
            matrix = _by_client(stacked(old.T, checked_rows(rows, "rows", width=matrix.shape[0])))
        twin = copy(self)
        twin._set_up(Options.grid(matrix.shape[1]), matrix, self.weights)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_first": None}

    def _served_by(self, chosen: Ints) -> NearestTwo:
        oracle = self.oracle()
        for option in chosen.tolist():
            oracle.add(option)
        return oracle.service

    def _first_tally(self) -> GainTotals:
        if self._first is None:
            levels = np.full(len(self.weights), self.matrix.floor)
            self._first = GainTotals(self.matrix.fastest(), self.weights, levels)
        return self._first


def _dependence_of(
    matrix: Matrix, rows_are_clients: bool, neighbors: int | None
) -> BlockDependence | None:
    if neighbors is not None:
        return BlockDependence(
            obstacle="each client's nearest items differ from block to block; leave out neighbors="
        )
    if not isinstance(matrix, ComputedMatrix):
        # The columns of a square matrix may be its own rows, or as many other clients.
        return None if matrix.shape[0] == matrix.shape[1] else BlockDependence()
    return matrix.metric.dependence(rows_are_clients)


def _by_client(rows: DataMatrix) -> Matrix:
    return SparseMatrix(rows.T.tocsr()) if is_sparse(rows) else DenseMatrix(transposed(rows))
