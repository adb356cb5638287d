"""Batch active learning: which rows to label next."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.errors import InputError, unknown
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.core.selection import Selection, Status
from bisub.core.validation import indices, whole_number
from bisub.learning import shortlists
from bisub.learning.frames import read_numbers
from bisub.learning.limits import choose, limits_of
from bisub.objectives.information.fisher import FisherRatio, readings_per_row
from bisub.objectives.information.hoi import HoiInformation, gains_on_pool
from bisub.objectives.information.pools import Pool, checked_delta

CRITERIA = ("hoi", "fisher")
REPRESENTATIVE = "no row is uncertain, so the batch is a representative one, by facility location"

_SEARCHED_WHOLE = 2500
_DRAFT_ROWS, _DRAFT_SAMPLE = 300, 1000
_FINAL_ROWS, _FINAL_SAMPLE = 1200, 4500
_FISHER_CELLS = 1 << 22


def select_batch(
    X: object,
    probabilities: object,
    k: int | None,
    *,
    criterion: str = "hoi",
    delta: float = 0.01,
    keep: Iterable[int] | None = None,
    exclude: Iterable[int] | None = None,
    costs: object = None,
    budget: float | None = None,
    seed: int = 0,
) -> Selection:
    """Choose `k` rows of `X` that are uncertain, unlike each other, and like the rest of the pool.

    A copy of a chosen row is taken only when nothing else is left. A large pool is searched through
    a shortlist and a sample. The value and the gains are then still those on the whole pool, but
    there is no bound.

    Args:
        probabilities: A classifier's, by row and class, or by row for the second of two classes.
            With `None`, or if no row is uncertain, the batch is a representative one.
        criterion: "hoi" for `HoiInformation`, or "fisher" for `FisherRatio`.
        costs: That of labelling each row, to be kept within `budget`.
    """
    if criterion not in CRITERIA:
        raise unknown("criterion", criterion, CRITERIA)
    k = None if k is None else whole_number(k, "k")
    limits_of(k, costs, budget)
    delta, seed = checked_delta(delta), whole_number(seed, "seed")
    pool = Pool(read_numbers(X, "X"), read_numbers(probabilities, "probabilities"))
    kept = indices(() if keep is None else keep, "keep", pool.size)
    banned = indices(() if exclude is None else exclude, "exclude", pool.size)
    if len(both := np.intersect1d(kept, banned)):
        raise InputError(f"row {both[0]} is in both keep and exclude")
    search = _Search(pool, k, kept, banned, costs, budget, seed)
    if not pool.uncertainty.any():
        return search.representative()
    return search.by_fisher(delta) if criterion == "fisher" else search.by_hoi(delta)


class _Search:
    """Solves objectives whose items are some of the pool's rows."""

    def __init__(
        self,
        pool: Pool,
        k: int | None,
        kept: Ints,
        banned: Ints,
        costs: object,
        budget: float | None,
        seed: int,
    ) -> None:
        self.pool, self.k, self.budget, self.rng = pool, k, budget, np.random.default_rng(seed)
        self.kept, self.n_allowed = kept, pool.size - len(banned)
        free = np.delete(np.arange(pool.size), np.append(self.kept, banned))
        self.most_picks = pool.size if k is None else k
        self.costs = None
        self.merit = pool.uncertainty if pool.uncertainty.any() else np.ones(pool.size)
        if budget is not None:
            self.costs = Options.grid(pool.size).amounts(1.0 if costs is None else costs, "costs")
            self.merit = self.merit / np.maximum(self.costs, 1e-9 * (self.costs.max() or 1.0))
            free = free[np.argsort(self.costs[free], kind="stable")]
            free = free[self.costs[free] <= budget * (1 + 1e-9)]
            affordable = int((self.costs[free].cumsum() <= budget * (1 + 1e-9)).sum())
            self.most_picks = min(self.most_picks, len(self.kept) + affordable)
        self.free = shortlists.distinct(pool, self.kept, free, self.most_picks)

    def representative(self) -> Selection:
        from bisub.objectives.similarity.facility_location import FacilityLocation

        items = self._shortlist(_SEARCHED_WHOLE)
        objective = FacilityLocation(self.pool.standardized(items), metric="euclidean")
        return replace(self._solve(objective, items), caveat=REPRESENTATIVE)

    def by_fisher(self, delta: float) -> Selection:
        cells_a_row = readings_per_row(self.pool) ** 2 * max(self.pool.width, 16)
        items = self._shortlist(max(_FISHER_CELLS // cells_a_row, _DRAFT_ROWS))
        return self._solve(FisherRatio.on_items(self.pool, items, delta), items)

    def by_hoi(self, delta: float) -> Selection:
        size = max(_FINAL_ROWS, 3 * self.most_picks)
        if len(self.free) <= max(_SEARCHED_WHOLE, size):
            items = np.union1d(self.kept, self.free)
        else:
            items = self._hoi_among(self._shortlist(_DRAFT_ROWS), _DRAFT_SAMPLE, delta).items
            if len(items):
                rivals = shortlists.rivals(self.pool, items, self.free, self.merit, size, delta)
                items = np.union1d(items, rivals)
        best = self._hoi_among(items, _FINAL_SAMPLE, delta)
        gains = gains_on_pool(self.pool, best.items, delta)
        return replace(best, gains=gains, value=float(gains.sum()))

    def _shortlist(self, size: int) -> Ints:
        size = max(size, 2 * self.most_picks)
        return np.union1d(self.kept, shortlists.by_merit(self.free, self.merit, size, self.rng))

    def _hoi_among(self, items: Ints, sample_size: int, delta: float) -> Selection:
        rest = np.delete(np.arange(self.pool.size), items)
        others, counts = shortlists.sample(rest, self.pool.uncertainty, sample_size, self.rng)
        rows, counts = np.append(items, others), np.append(np.ones(len(items)), counts)
        objective = HoiInformation.on_sample(self.pool, rows, counts, len(items), delta)
        return self._solve(objective, items, sampled=bool((counts > 1).any()))

    def _solve(self, objective: Objective, items: Ints, sampled: bool = False) -> Selection:
        limits = limits_of(self.k, None if self.costs is None else self.costs[items], self.budget)
        best = choose(objective, limits, method="greedy", keep=np.searchsorted(items, self.kept))
        best = replace(best, items=items[best.items], options=items[best.items])
        if sampled or len(items) < self.n_allowed:
            status = Status.FINISHED if len(best) else best.status
            return replace(best, upper_bound=None, guarantee=None, status=status)
        return best
