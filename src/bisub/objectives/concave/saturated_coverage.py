"""Similarity to each client counts only until that client has had its share."""

import numpy as np

from bisub.core.arrays import Floats, Ints, real_number
from bisub.core.errors import InputError
from bisub.core.runtime import overtime, spread
from bisub.objectives.concave.concave_sum import ConcaveSum
from bisub.objectives.concave.curves import Cap
from bisub.objectives.data_rows import Rows, check_size, column_weights, stored_values
from bisub.objectives.matrices import chunks
from bisub.objectives.similarity.similarities import Computed, items_and_clients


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
        rows: Rows = given
        if isinstance(given, tuple):
            rows = _OnDemand(Computed(*given))
            rows = rows.stored() if rows.matrix.fits_in_memory else rows
            self.default_gap = 0.01
        else:
            np.maximum(stored_values(rows), 0, out=stored_values(rows))
        weights = column_weights(weights, rows.shape[1], "clients")
        self._set_up(options, rows, Cap(np.zeros(len(weights))), weights)
        totals = self.totals(np.arange(len(options)))
        check_size(float(totals.max(initial=0)) * float(weights.sum()), "X")
        self.curve = Cap(saturation * totals)


class _OnDemand:
    """Rows of similarities, computed when they are asked for."""

    def __init__(self, matrix: Computed) -> None:
        self.matrix, self.shape, self.entry_work = matrix, matrix.shape, matrix.entry_work

    def __getitem__(self, rows: Ints) -> Floats:
        block = self.matrix.part(rows, None)
        block -= self.matrix.floor
        return np.maximum(block, 0, out=block)

    def stored(self) -> Floats:
        values = np.empty(self.shape)

        def fill(begin: int, end: int) -> None:
            for rows in chunks(begin, end, self.shape[1]):
                values[rows] = self[rows]

        with overtime():
            spread(fill, len(values), self.shape[1] * (1 + self.entry_work))
        firsts = self.matrix.left.first_copies()
        copies = np.flatnonzero(firsts != np.arange(len(firsts)))
        values[copies] = values[firsts[copies]]
        return values
