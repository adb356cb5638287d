"""How well the chosen items represent, or serve, a set of clients."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from bisub.core.abilities import LinearModel
from bisub.core.arrays import Floats, Ints, common_unit, whole_number
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import overtime, spread
from bisub.objectives.data_rows import (
    Rows,
    check_size,
    checked_rows,
    column_weights,
    is_sparse,
    stacked,
)
from bisub.objectives.matrices import (
    Matrix,
    Sparse,
    Stored,
    chunks,
    require_model_memory,
    transposed,
)
from bisub.objectives.preparation import if_time_allows, joined_caveats
from bisub.objectives.similarity.facility_oracles import (
    ROUNDING,
    DenseOracle,
    FacilityOracle,
    SparseOracle,
    noise_of,
)
from bisub.objectives.similarity.facility_relaxation import FacilityRelaxation, facility_model
from bisub.objectives.similarity.neighbors import nearest, require_neighbor_memory, search_work
from bisub.objectives.similarity.service import Service
from bisub.objectives.similarity.similarities import Computed, items_and_clients
from bisub.objectives.similarity.tally import Tally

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

    properties = Property.POLYMATROID
    submodular_information = True
    large_model = True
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
            matrix = Computed.rounded_if_large(fitted, served, items)
            self.default_gap, self.caveat = 0.009, fitted.caveat
        weights = column_weights(weights, matrix.shape[0], "clients")
        self._set_up(options, matrix, weights)
        self._dependence = _dependence_of(matrix, clients is None, count)
        if count is not None and count < len(options):
            self._truncate_later(count)

    @classmethod
    def from_rows(cls, options: Options, rows: Rows, weights: Floats, at_empty: float) -> Self:
        """From a row of similarities an option, with a constant added to every value."""
        objective = cls.__new__(cls)
        objective._set_up(options, _by_client(rows), weights)
        objective.at_empty, objective.value_unit = at_empty, 0.0
        objective.properties = Property.MONOTONE | Property.SUBMODULAR
        return objective

    def _set_up(self, options: Options, matrix: Matrix, weights: Floats) -> None:
        self.options, self.matrix, self.weights = options, matrix, weights
        self._first: Tally | None = None
        self.value_unit = 0.0
        self.keeps_gains = not isinstance(matrix, Sparse)
        total = float(weights.sum())
        if isinstance(matrix, Sparse):
            self.gain_work = 10 + matrix.entry_work * matrix.csr.nnz / max(len(options), 1)
        else:
            stored = not isinstance(matrix, Computed) or matrix.fits_in_memory
            entry_work = 0.2 if stored else matrix.entry_work
            self.gain_work = 2 + entry_work * len(weights) / _USUAL_PICKS
            self.precision = 1e-7 if matrix.error else 1e-12 + ROUNDING * len(options)
            # Each client's similarity may be off, and each gain under the noise is dropped.
            self.absolute_error = 2 * matrix.error * total + len(options) * noise_of(
                matrix, weights
            )
        if isinstance(matrix, Computed):
            check_size(total * (1 + matrix.left.longest) * (1 + matrix.right.longest), "X")
        elif isinstance(matrix, Sparse | Stored):
            values = matrix.csr.data if isinstance(matrix, Sparse) else matrix.values.ravel()
            check_size(total * (float(values.max(initial=0)) - matrix.floor), "X")
            if not matrix.floor and common_unit(values[:1000].astype(float)):
                self.value_unit = common_unit(values.astype(float)) * common_unit(weights)

    def _truncate_later(self, count: int) -> None:
        """Finding the neighbours takes a pass over all pairs, so `matrix` puts it off."""
        self._untruncated, self._neighbors = vars(self).pop("matrix"), count
        if not isinstance(self._untruncated, Sparse):
            require_neighbor_memory(len(self.weights), count)
        self.caveat = joined_caveats(self.caveat, _TRUNCATED.format(count))
        self.gain_work = 10 + Sparse.entry_work * count * len(self.weights) / len(self.options)
        self.keeps_gains, self.value_unit = False, 0.0
        self.precision, self.absolute_error = Objective.precision, 0.0

    @cached_property
    def matrix(self) -> Matrix:
        """The similarities, of clients by options."""
        return nearest(self._untruncated, self._neighbors or 0)

    def for_run(self) -> Objective:
        if self._neighbors is None:
            if isinstance(matrix := self.matrix, Computed) and matrix.fits_in_memory:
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
        if isinstance(matrix, Sparse):
            best = self._served_by(chosen).best
        elif len(chosen):

            def serve(begin: int, end: int) -> None:
                for rows in chunks(begin, end, len(chosen)):
                    best[rows] = matrix.part(rows, chosen).max(axis=1)

            with overtime():
                spread(serve, len(best), len(chosen) * (1 + matrix.entry_work))
        return self.at_empty + float((self.weights * np.maximum(best - matrix.floor, 0)).sum())

    def oracle(self) -> FacilityOracle:
        matrix = self.matrix
        if isinstance(matrix, Sparse):
            return SparseOracle(matrix, self.weights, self.at_empty)
        copies = matrix.first_copies if isinstance(matrix, Computed) else np.arange(matrix.shape[1])
        return DenseOracle(matrix, self.weights, self.at_empty, self._first_tally, copies)

    def relaxation(self, chosen: Ints) -> FacilityRelaxation:
        return FacilityRelaxation(self.matrix.fastest(), self._served_by(chosen), self.at_empty)

    def linear_model(self, kept: Ints, options: Ints) -> LinearModel:
        if not isinstance(self.matrix, Sparse):
            require_model_memory(len(options) * len(self.weights))
        return facility_model(
            self.matrix.exact(), self._served_by(kept), options, self.evaluate(kept)
        )

    def extended(self, rows: object) -> Objective:
        if self._neighbors:
            raise InputError("a truncated kernel takes no new rows; name items by number")
        matrix = self.matrix
        if isinstance(matrix, Computed):
            items = matrix.metric.extended(matrix.right, rows)
            matrix = Computed.rounded_if_large(matrix.metric, matrix.left, items)
        elif isinstance(matrix, Sparse | Stored):
            old = matrix.csr if isinstance(matrix, Sparse) else matrix.values
            matrix = _by_client(stacked(old.T, checked_rows(rows, "rows", width=matrix.shape[0])))
        twin = copy(self)
        twin._set_up(Options.grid(matrix.shape[1]), matrix, self.weights)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_first": None}

    def _served_by(self, chosen: Ints) -> Service:
        oracle = self.oracle()
        for option in chosen.tolist():
            oracle.add(option)
        return oracle.service

    def _first_tally(self) -> Tally:
        if self._first is None:
            levels = np.full(len(self.weights), self.matrix.floor)
            self._first = Tally(self.matrix.fastest(), self.weights, levels)
        return self._first


def _dependence_of(
    matrix: Matrix, rows_are_clients: bool, neighbors: int | None
) -> BlockDependence | None:
    if neighbors is not None:
        return BlockDependence(
            obstacle="each client's nearest items differ from block to block; leave out neighbors="
        )
    if not isinstance(matrix, Computed):
        # The columns of a square matrix may be its own rows, or as many other clients.
        return None if matrix.shape[0] == matrix.shape[1] else BlockDependence()
    return matrix.metric.dependence(rows_are_clients)


def _by_client(rows: Rows) -> Matrix:
    return Sparse(rows.T.tocsr()) if is_sparse(rows) else Stored(transposed(rows))
