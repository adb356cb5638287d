"""The dual bound of a log-determinant of features, which is concave in the sum of their squares."""

import math

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.linalg.pieces import map_pieces, pieces

_RANGE = 0.3


class VolumeTangent:
    """The `Relaxation` of a log-determinant: its tangent at a matrix B, which is the price.

    With A = Σ x xᵀ / ridge, log det(I + A) ≤ log det(I + B) + tr((I + B)⁻¹ (A − B)).
    """

    def __init__(self, features: Floats, ridge: float, chosen: Ints) -> None:
        self._features, self._ridge = features, ridge
        self._touching = np.zeros((features.shape[1],) * 2)
        self._rows, self._pace = features[chosen], 0.0
        self._move(np.ones(len(chosen)), 1.0)

    def majorant(self, options: Ints) -> tuple[float, Floats]:
        weights = np.empty(len(options))

        def fill(part: slice) -> None:
            white = self._features[options[part]] @ self._whitening
            weights[part] = np.vecdot(white, white) / self._ridge + math.log(self._ridge)

        work = 0.03 * self._whitening.size * len(options)
        map_pieces(fill, pieces(len(options), len(self._whitening)), work)
        return self._constant, weights

    def focus(self, options: Ints) -> Floats:
        self._rows = self._features[options]
        weights = self.majorant(options)[1] - math.log(self._ridge)
        self._pace = _RANGE * self._rows.shape[1] / max(float(weights.sum()), 1e-300)
        return _RANGE * weights

    def step(self, amounts: Floats, size: float) -> None:
        self._move(amounts, 1 - 1 / (1 + size * self._pace))

    def _move(self, amounts: Floats, share: float) -> None:
        used = np.flatnonzero(amounts)
        with one_blas_thread:
            rows = self._rows[used]
            aim = (rows.T * amounts[used]) @ rows / self._ridge
            self._touching += share * (aim - self._touching)
            factor = np.linalg.cholesky(np.eye(len(self._touching)) + self._touching)
            self._whitening = np.linalg.inv(factor).T
        volume = 2 * np.log(factor.diagonal()).sum()
        self._constant = float(volume + (self._whitening**2).sum() - len(factor))
