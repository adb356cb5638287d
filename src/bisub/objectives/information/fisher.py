"""The Fisher criterion for logistic regression, which Hoi's objective approximates."""

from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.dependence import BlockDependence
from bisub.core.memory import require_memory
from bisub.core.options import Options
from bisub.linalg.column_groups import ColumnGroups
from bisub.linalg.moments import FactoredCovariance
from bisub.linalg.pieces import pieces
from bisub.objectives.information.pools import POOL_DEPENDENCE, Pool, checked_delta
from bisub.objectives.information.variance_reduction import VarianceReduction

_MOST_PARAMETERS = 1024


class FisherRatio(VarianceReduction):
    """tr(I_p) / δ − tr((δI + I_q)⁻¹ I_p), on standardized columns and rows of unit length.

    I_p is the mean Fisher information of the pool's rows, and I_q the sum over the chosen ones.
    This is the variance reduction of a model's predictions when a label is a noisy reading of its
    parameters, so it is monotone but not submodular. Past 1,024 parameters (columns times classes
    less one), the classes share one weight a row, and `caveat` says so.
    """

    def __init__(self, X: object, probabilities: object, delta: float = 0.01) -> None:
        pool = Pool(X, probabilities)
        self._read(pool, np.arange(pool.size), delta)

    @classmethod
    def on_items(cls, pool: Pool, items: Ints, delta: float) -> Self:
        """The same function, where only these rows of the pool may be chosen."""
        self = cls.__new__(cls)
        self._read(pool, items, delta)
        return self

    def _read(self, pool: Pool, items: Ints, delta: float) -> None:
        delta, depth = checked_delta(delta), readings_per_row(pool)
        if depth < pool.probabilities.shape[1] - 1:
            self.caveat = "with so many parameters, the classes share one Fisher weight a row"
        size = depth * pool.width
        require_memory(
            8 * size * (5 * size + 3 * depth * len(items)),
            f"the Fisher information of {size:,} parameters for {len(items):,} rows",
            "use fewer rows or columns",
        )
        information = np.zeros((size, size))
        for rows in pieces(pool.size, depth * size, least=2048 // depth):
            readings = _readings(pool, rows)
            information += readings.T @ readings / pool.size
        strengths, axes = np.linalg.eigh(information)
        strengths = np.maximum(strengths, 0.0)
        readings = _readings(pool, items)
        variances = np.vecdot(readings, readings) / delta + 1
        self._set_up(
            Options.grid(len(items)),
            ColumnGroups(depth * np.arange(len(items) + 1), np.arange(len(readings))),
            FactoredCovariance(readings.T, variances, scale=1 / delta, noise=1.0),
            readings @ (axes * np.sqrt(strengths) / delta),
            strengths / delta,
        )

    def block_dependence(self) -> BlockDependence:
        return POOL_DEPENDENCE


def readings_per_row(pool: Pool) -> int:
    """The rank of one row's Fisher information."""
    rank = max(pool.probabilities.shape[1] - 1, 1)
    return rank if rank * pool.width <= _MOST_PARAMETERS else 1


def _readings(pool: Pool, rows: Ints | slice) -> Floats:
    """Vectors whose outer products add up to each row's Fisher information."""
    directions, depth = pool.directions(rows), readings_per_row(pool)
    if depth == 1:
        weighted: Floats = directions * np.sqrt(pool.uncertainty[rows, None])
        return weighted
    # Adding the same to every class's score changes nothing, so that direction is left out.
    contrasts = np.linalg.svd(np.ones((1, depth + 1))).Vh[1:]
    chances = pool.probabilities[rows]
    means = chances @ contrasts.T
    covariances = (contrasts * chances[:, None]) @ contrasts.T - means[:, :, None] * means[:, None]
    strengths, axes = np.linalg.eigh(covariances / 2)
    roots = axes * np.sqrt(np.maximum(strengths, 0.0))[:, None]
    products: Floats = np.einsum("ncr,nd->nrcd", roots, directions)
    return products.reshape(-1, depth * pool.width)
