"""Similarity to each client counts only until that client has had its share."""

from copy import copy
from functools import cached_property

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.hints import SearchHints
from bisub.core.objective import Objective
from bisub.core.preparation import BRIEF_WORK, if_time_allows
from bisub.core.runtime import checkpoint, overtime, parallel_for
from bisub.core.selection import joined_caveats
from bisub.core.validation import real_number
from bisub.linalg.inputs import DataMatrix, check_size, column_weights, stored_values
from bisub.linalg.matrices import chunks
from bisub.linalg.similarities import ComputedMatrix, items_and_clients
from bisub.objectives.concave.concave_sum import ConcaveSum
from bisub.objectives.concave.curves import Cap

_HEIGHT, _WIDTH = 256, 512
_FEWEST_SAMPLED = 32


class SaturatedCoverage(ConcaveSum):
    """f(S) = Σⱼ weights[j] · min(Σᵢ∈S similarity(i, j), saturation · Σᵢ∈V similarity(i, j)).

    The other arguments are those of `FacilityLocation`. A negative similarity counts as zero.
    """

    def __init__(
        self,
        X: object,
        metric: str = "cosine",
        saturation: float = 0.1,
        clients: object = None,
        weights: object = None,
        *,
        width: float | None = None,
    ) -> None:
        if real_number(saturation, "saturation") > 1:
            raise InputError(f"saturation is a share of at most 1, not {saturation!r}")
        options, given = items_and_clients(X, metric, clients, width)
        rows: DataMatrix = given
        self._dependence: BlockDependence | None = None
        if isinstance(given, tuple):
            rows, fitted = _OnDemand(ComputedMatrix(*given)), given[0]
            self.hints, self.caveat = SearchHints(default_gap=0.01), fitted.caveat
            self._dependence = fitted.dependence(rows_are_clients=clients is None)
            largest = max(given[1].longest * given[2].longest, fitted.width, 1.0)
        else:
            np.maximum(stored_values(rows), 0, out=stored_values(rows))
            largest = float(stored_values(rows).max(initial=0))
        weights = column_weights(weights, rows.shape[1], "clients")
        check_size(largest * len(options) * float(weights.sum()), "X")
        self._saturation = saturation
        self._set_up(options, rows, Cap(np.zeros(len(weights))), weights)
        del self.curve

    @cached_property
    def curve(self) -> Cap:  # type: ignore[override]
        """Each client's share takes a pass over all pairs, so it is found when first needed."""
        return Cap(self._saturation * _column_totals(self.rows, np.arange(len(self.options))))

    def for_run(self) -> Objective:
        if not isinstance(self.rows, _OnDemand):
            return self
        rows, twin, matrix = self.rows, copy(self), self.rows.matrix
        if (stored := if_time_allows(lambda: rows.stored, matrix.work)) is not None:
            twin._set_up(self.options, stored, Cap(self._saturation * stored.sum(0)), self.weights)
            return twin
        work = 0.0 if "curve" in vars(self) else matrix.work
        if if_time_allows(lambda: self.curve, work) is not None:
            return self
        size = len(self.options)
        count = min(size, max(_FEWEST_SAMPLED, int(BRIEF_WORK * size / matrix.work)))
        sample = np.sort(np.random.default_rng(0).choice(size, count, replace=False))
        with overtime():
            caps = self._saturation * size / count * _column_totals(rows, sample)
        twin._set_up(self.options, rows, Cap(caps), self.weights)
        twin.caveat = joined_caveats(
            self.caveat,
            f"value and bound are for clients' shares estimated from {count:,} items, as there was"
            " no time to compare them with all",
        )
        return twin

    def block_dependence(self) -> BlockDependence | None:
        if self._saturation == 1:  # No client is ever saturated.
            return self._dependence
        return BlockDependence(obstacle="each client's share is set by all the items together")


def _column_totals(rows: DataMatrix, items: Ints) -> Floats:
    if not isinstance(rows, _OnDemand):
        return np.ravel(rows.sum(axis=0, dtype=float))
    left, right, metric = rows.matrix.left, rows.matrix.right, rows.matrix.metric
    totals = np.zeros(len(right))
    left = left if len(items) == len(left) else left[items]

    def add_up(begin: int, end: int) -> None:
        for start in range(begin * _WIDTH, end * _WIDTH, _WIDTH):
            across = slice(start, start + _WIDTH)
            for first in range(0, len(left), _HEIGHT):
                checkpoint()
                block = metric.between(left[first : first + _HEIGHT], right[across])
                totals[across] += rows.above_floor(block).sum(axis=0)

    with one_blas_thread:
        parallel_for(add_up, -(-len(right) // _WIDTH), _WIDTH * len(left) * (1 + rows.entry_work))
    return totals


class _OnDemand:
    """Rows of similarities, computed when they are asked for."""

    def __init__(self, matrix: ComputedMatrix) -> None:
        self.matrix, self.shape, self.entry_work = matrix, matrix.shape, matrix.entry_work

    def __getitem__(self, rows: Ints) -> Floats:
        return self.above_floor(self.matrix.part(rows, None))

    def above_floor(self, block: Floats) -> Floats:
        block -= self.matrix.floor
        return np.maximum(block, 0, out=block)

    @cached_property
    def stored(self) -> Floats | None:
        if not self.matrix.has_room():
            return None
        values = np.empty(self.shape)

        def fill(begin: int, end: int) -> None:
            for rows in chunks(begin, end, self.shape[1]):
                values[rows] = self[rows]

        parallel_for(fill, len(values), self.shape[1] * (1 + self.entry_work))
        firsts = self.matrix.left.first_copies()
        copies = np.flatnonzero(firsts != np.arange(len(firsts)))
        values[copies] = values[firsts[copies]]
        return values
