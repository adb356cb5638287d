"""Batch active learning: which rows to label next."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from bisub.core.arrays import Ints, MatrixLike
from bisub.core.errors import InputError, unknown
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.core.selection import Selection
from bisub.core.validation import indices, whole_number
from bisub.learning.active import shortlists
from bisub.learning.frames import read_numbers
from bisub.learning.search import choose, constraints_of
from bisub.objectives.information.fisher import FisherOnItems, readings_per_row
from bisub.objectives.information.hoi import HoiOnSample, gains_on_pool
from bisub.objectives.information.pools import Pool, checked_delta

CRITERIA = ("hoi", "fisher")
REPRESENTATIVE = "no row is uncertain, so the batch is a representative one, by facility location"

_SEARCHED_WHOLE = 2500
_DRAFT_ROWS, _DRAFT_SAMPLE = 300, 1000
_FINAL_ROWS, _FINAL_SAMPLE = 1200, 4500
_FISHER_CELLS = 1 << 22


def select_batch(
    X: MatrixLike,
    probabilities: MatrixLike | None,
    k: int | None,
    *,
    criterion: str = "hoi",
    delta: float = 0.01,
    keep: Iterable[int] | None = None,
    exclude: Iterable[int] | None = None,
    costs: ArrayLike | None = None,
    budget: float | None = None,
    seed: int = 0,
) -> Selection:
    """Choose `k` rows of `X` that are uncertain, unlike each other, and like the rest of the pool.

    A copy of a chosen row is taken only when nothing else is left. A large pool is searched through
    a shortlist and a sample. The value and the gains are then still those on the whole pool, but
    there is no bound.

    Args:
        X: The pool, with one row per example: an array, a frame of numbers and lists, or one
            column of lists.
        probabilities: A classifier's, by row and class, or by row for the second of two classes.
            With `None`, or if no row is uncertain, the batch is a representative one.
        k: The number of rows to pick, or `None` to go by the budget alone.
        criterion: "hoi" for `HoiInformation`, or "fisher" for `FisherRatio`.
        delta: The small number that both objectives add to keep their divisors above 0.
        keep: Rows that must be in the batch. They count towards `k` and the budget.
        exclude: Rows that must not be, such as those that have labels already.
        costs: The cost of labelling each row.
        budget: The most that the batch may cost.
        seed: Seeds the shortlist and the sample of a large pool.

    Returns:
        A selection whose `items` are the numbers of the rows to label.

    Raises:
        InputError: The data or an argument cannot be used.

    Examples:
        >>> X = [[-2, 1], [0, 2], [2, 1], [0, -2]]
        >>> sorted(select_batch(X, [0.0, 0.5, 1.0, 0.4], 2).items.tolist())
        [1, 3]
    """
    if criterion not in CRITERIA:
        raise unknown("criterion", criterion, CRITERIA)
    k = None if k is None else whole_number(k, "k")
    constraints_of(k, costs, budget)
    delta, seed = checked_delta(delta), whole_number(seed, "seed")
    pool = Pool(read_numbers(X, "X"), read_numbers(probabilities, "probabilities"))
    kept = indices(() if keep is None else keep, "keep", pool.size)
    excluded = indices(() if exclude is None else exclude, "exclude", pool.size)
    if len(both := np.intersect1d(kept, excluded)):
        raise InputError(f"row {both[0]} is in both keep and exclude")
    search = _BatchSearch(pool, k, kept, excluded, costs, budget, seed)
    if not pool.uncertainty.any():
        return search.representative()
    return search.by_fisher(delta) if criterion == "fisher" else search.by_hoi(delta)


class _BatchSearch:
    """The search for one batch, which narrows a large pool down to the rows worth trying.

    Attributes:
        free: The rows that may be picked, without needless copies.
        merit: A quick score of each row, for shortlists: its uncertainty per unit of cost.
        most_picks: The largest batch that the constraints allow.
    """

    def __init__(
        self,
        pool: Pool,
        k: int | None,
        kept: Ints,
        excluded: Ints,
        costs: ArrayLike | None,
        budget: float | None,
        seed: int,
    ) -> None:
        self.pool, self.k, self.budget, self.rng = pool, k, budget, np.random.default_rng(seed)
        self.kept, self.n_allowed = kept, pool.size - len(excluded)
        free = np.delete(np.arange(pool.size), np.append(self.kept, excluded))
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
        """A batch that is like the pool, for when no row is uncertain."""
        from bisub.objectives.similarity.facility_location import FacilityLocation

        items = self._shortlist(_SEARCHED_WHOLE)
        objective = FacilityLocation(self.pool.standardized(items), metric="euclidean")
        return self._solve(objective, items).with_caveat(REPRESENTATIVE)

    def by_fisher(self, delta: float) -> Selection:
        cells_per_row = readings_per_row(self.pool) ** 2 * max(self.pool.width, 16)
        items = self._shortlist(max(_FISHER_CELLS // cells_per_row, _DRAFT_ROWS))
        return self._solve(FisherOnItems(self.pool, items, delta), items)

    def by_hoi(self, delta: float) -> Selection:
        """In a large pool, draft a batch, and then choose again among it and its rivals."""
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
        """The best batch of `items`, as judged on them and on a sample of the other rows."""
        rest = np.delete(np.arange(self.pool.size), items)
        others, counts = shortlists.sample(rest, self.pool.uncertainty, sample_size, self.rng)
        rows, counts = np.append(items, others), np.append(np.ones(len(items)), counts)
        objective = HoiOnSample(self.pool, rows, counts, len(items), delta)
        return self._solve(objective, items, sampled=bool((counts > 1).any()))

    def _solve(self, objective: Objective, items: Ints, sampled: bool = False) -> Selection:
        """Run greedy on an objective whose items are these rows of the pool."""
        costs = None if self.costs is None else self.costs[items]
        constraints, kept = (
            constraints_of(self.k, costs, self.budget),
            items.searchsorted(self.kept),
        )
        best = choose(objective, constraints, method="greedy", keep=kept).renumbered(items)
        return best.with_bounds() if sampled or len(items) < self.n_allowed else best
