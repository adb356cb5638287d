"""The batch active learning objective of Hoi, Jin, Zhu and Lyu (2006)."""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.core.dependence import BlockDependence
from bisub.core.hints import Rounding
from bisub.core.kernel import simd_kernel
from bisub.core.memory import require_memory
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import parallel_for
from bisub.linalg.pieces import each_piece, pieces, shares
from bisub.objectives.information.pools import POOL_DEPENDENCE, Pool, checked_delta

Singles = NDArray[np.float32]

_MOST_HELD = 1 << 26


class HoiInformation(Objective):
    """Σ σ²(x) / δ over all rows, less Σ σ²(x) / (δ + Σ_{s∈A} σ²(s) (xᵀs)²) over those not chosen.

    σ² is π(1 − π), or (1 − Σ π²) / 2 for many classes. The columns are standardized and the rows
    scaled to unit length first. A gain reads the whole pool; `select_batch` samples large ones.
    """

    properties = Property.POLYMATROID

    def __init__(self, X: object, probabilities: object, delta: float = 0.01) -> None:
        pool = Pool(X, probabilities)
        self._set_up(pool, np.arange(pool.size), np.ones(pool.size), pool.size, delta)

    @classmethod
    def on_sample(cls, pool: Pool, rows: Ints, counts: Floats, n_items: int, delta: float) -> Self:
        """Each of `rows` stands for `counts` rows of the pool. The first `n_items` are items."""
        self = cls.__new__(cls)
        self._set_up(pool, rows, counts, n_items, delta)
        return self

    def _set_up(self, pool: Pool, rows: Ints, counts: Floats, n_items: int, delta: float) -> None:
        self.options, self.delta = Options.grid(n_items), checked_delta(delta)
        require_memory(
            12 * len(rows) * pool.width,
            f"a pool of {len(rows):,} rows of {pool.width:,} columns",
            "use select_batch, which samples it",
        )
        self.directions, self.uncertainty = pool.directions(rows), pool.uncertainty[rows]
        self.mass = self.uncertainty * counts
        self.singles = self.directions.astype(np.float32)
        self.cosines: Singles | None = None
        self.rounding = Rounding(max(1e-4, 4e-9 * len(rows)))  # Gains are added up in float32.
        self.gain_work = 0.15 * len(rows)
        if n_items * len(rows) <= _MOST_HELD:
            held = self.cosines = np.empty((n_items, len(rows)), np.float32)
            each_piece(
                lambda part: np.matmul(self.singles[part], self.singles.T, out=held[part]),
                shares(n_items),
                held.size * pool.width / 60,
            )
        else:
            self.gain_work *= 2 + pool.width / 8

    def evaluate(self, chosen: Ints) -> float:
        picked = self.directions[chosen] * np.sqrt(self.uncertainty[chosen, None])
        parts = pieces(len(self.mass), len(chosen))
        known = np.concatenate([((self.directions[rows] @ picked.T) ** 2).sum(1) for rows in parts])
        known[chosen] = 1e300
        return float(self.mass @ (known / (self.delta + known))) / self.delta

    def block_dependence(self) -> BlockDependence:
        return POOL_DEPENDENCE

    def oracle(self) -> "_HoiOracle":
        return _HoiOracle(self)


def gains_on_pool(pool: Pool, chosen: Ints, delta: float) -> Floats:
    """What each of these rows adds to those before it, on the whole pool and in float64."""
    picked = pool.directions(chosen) * np.sqrt(pool.uncertainty[chosen, None])
    turn = np.full(pool.size, len(chosen))
    turn[chosen] = np.arange(len(chosen))

    def gains_on(rows: slice) -> Floats:
        gains = np.zeros(len(chosen))
        _add_gains(
            pool.directions(rows) @ picked.T, pool.uncertainty[rows], turn[rows], delta, gains
        )
        return gains

    total: Floats = np.sum(pool.each_piece(gains_on, len(chosen)), axis=0)
    return total


class _HoiOracle(Oracle):
    def __init__(self, objective: HoiInformation) -> None:
        self._objective = objective
        self._known = np.full(len(objective.mass), objective.delta, np.float32)
        self._left = objective.mass / objective.delta
        self._left_singles = self._left.astype(np.float32)
        self._total = float(self._left.sum())
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        objective, gains = self._objective, np.empty(len(options))
        state = objective.uncertainty, self._known, self._left_singles

        def fill(begin: int, end: int) -> None:
            asked, out = options[begin:end], gains[begin:end]
            if objective.cosines is not None:
                _gains(objective.cosines, asked, asked, *state, out)
                return
            for part in pieces(len(asked), len(self._known), least=64):
                cosines = objective.singles[asked[part]] @ objective.singles.T
                _gains(cosines, np.arange(len(cosines)), asked[part], *state, out[part])

        with one_blas_thread:
            parallel_for(fill, len(options), objective.gain_work)
        return gains

    def add(self, option: int) -> None:
        objective, held = self._objective, self._objective.cosines
        cosines = objective.singles @ objective.singles[option] if held is None else held[option]
        more = np.float32(objective.uncertainty[option]) * cosines**2
        known = self._known + more
        # In float32, a little more beside much that is known would be lost.
        self._left = self._left / (1 + (more / self._known).astype(float))
        self._left[option] = 0.0
        self._known, self._left_singles = known, self._left.astype(np.float32)
        self.value = self._total - float(self._left.sum())

    def copy(self) -> Self:
        return copy(self)


@simd_kernel
def _gains(
    cosines: Singles,
    places: Ints,
    options: Ints,
    uncertainty: Floats,
    known: Singles,
    left: Singles,
    out: Floats,
) -> None:
    for at in range(len(options)):
        option, row = options[at], cosines[places[at]]
        weight = np.float32(uncertainty[option])
        total = np.float32(0)
        for client in range(len(known)):
            more = weight * row[client] * row[client]
            total += left[client] * more / (known[client] + more)
        # The row itself leaves the sum, so it also gains what the loop left of its term.
        out[at] = total + left[option] * known[option] / (known[option] + weight * row[option] ** 2)


@simd_kernel
def _add_gains(
    products: Floats, uncertainty: Floats, turn: Ints, delta: float, gains: Floats
) -> None:
    for row in range(len(products)):
        known, left = delta, uncertainty[row] / delta
        for pick in range(turn[row]):
            known += products[row, pick] ** 2
            now = uncertainty[row] / known
            gains[pick] += left - now
            left = now
        if turn[row] < len(gains):
            gains[turn[row]] += left
