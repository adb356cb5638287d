"""The dual bound of a concave sum: each curve lies below its tangent, and tangents are linear."""

from collections.abc import Callable

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.linalg.inputs import DataMatrix, is_sparse
from bisub.linalg.pieces import map_pieces, pieces
from bisub.objectives.concave.curves import Cap, Curve, Smooth

_MOST_IN_FOCUS = 1 << 26
_RANGE = 0.1
"""The natural range of a smooth curve's slope, as a share of that slope."""


class Tangents:
    """The `Relaxation` of a concave sum, whose prices are the slopes of a tangent per column.

    `amounts(options)` gives what each option adds to each total.
    """

    def __init__(
        self, amounts: Callable[[Ints], DataMatrix], curve: Curve, weights: Floats, totals: Floats
    ) -> None:
        self._amounts, self._curve, self._weights = amounts, curve, weights
        self._width = 1 if is_sparse(amounts(np.empty(0, np.int64))) else len(weights)
        # A root has no tangent at zero.
        self._least = 1e-3 * (totals[totals > 0].min(initial=np.inf) if totals.any() else 1.0)
        self._points = np.where(totals > 0, totals, 1e3 * self._least)
        if isinstance(curve, Cap):
            self._slopes = np.where(totals < curve.caps, 1.0, 0.5)
        elif isinstance(curve, Smooth):
            self._slopes = curve.slope(self._points)
        self._focus, self._rows = np.empty(0, np.int64), None

    def majorant(self, options: Ints) -> tuple[float, Floats]:
        points = self._curve.caps if isinstance(self._curve, Cap) else self._points
        constant = (self._weights * (self._curve.value(points) - self._slopes * points)).sum()
        return float(constant), self._products(options, self._weights * self._slopes)

    def focus(self, options: Ints) -> Floats:
        self._focus, self._rows = options, None
        if len(options) * self._width <= _MOST_IN_FOCUS:
            self._rows = self._amounts(options)
        loads = self._totals(np.ones(len(options)))
        self._rates = 1 / np.where(loads > 0, loads, np.inf)
        ranges = _RANGE * self._slopes if isinstance(self._curve, Smooth) else 1.0
        return self._products(options, self._weights * ranges)

    def step(self, amounts: Floats, size: float) -> None:
        totals, curve = self._totals(amounts), self._curve
        if isinstance(curve, Cap):
            self._slopes = np.clip(self._slopes + size * self._rates * (curve.caps - totals), 0, 1)
        elif isinstance(curve, Smooth):
            # An implicit step: the point moves towards the total, and never past it.
            pull = size * _RANGE * self._rates * curve.reach(self._points)
            self._points = np.maximum((self._points + pull * totals) / (1 + pull), self._least)
            self._slopes = curve.slope(self._points)

    def _products(self, options: Ints, prices: Floats) -> Floats:
        if self._rows is not None and np.array_equal(options, self._focus[: len(options)]):
            with one_blas_thread:
                return np.asarray(self._rows @ prices)[: len(options)]
        work = max(self._width, 50)
        parts = pieces(len(options), max(self._width, 8))
        found = map_pieces(lambda p: self._amounts(options[p]) @ prices, parts, work * len(options))
        return np.concatenate([np.empty(0), *found])

    def _totals(self, shares: Floats) -> Floats:
        with one_blas_thread:
            if self._rows is not None:
                return np.asarray(shares @ self._rows)
            used = np.flatnonzero(shares)
            parts = (used[part] for part in pieces(len(used), self._width // 8))
            sums = (shares[part] @ self._amounts(self._focus[part]) for part in parts)
            return sum(sums, np.zeros(len(self._weights)))
