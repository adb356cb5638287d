"""Picks rows that are held in memory, and spends a time limit on as many of them as it allows.

Under a limit, a large table is first solved on a small random sample of its rows. The time that
this takes sets the size of the next sample, and so on up to the whole table. So there is always a
full answer at hand, and a limit that is long enough changes nothing.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.kernel import clock
from bisub.core.objective import Objective
from bisub.core.runtime import OutOfTime, overtime, time_left
from bisub.core.selection import Progress, Selection, Status
from bisub.core.validation import indices
from bisub.solvers.api import maximize
from bisub.solvers.methods.registry import method_named
from bisub.subset.limits import RowLimits
from bisub.subset.objectives import Criterion

_FIRST_SAMPLE = 2000
_MOST_GROWTH, _LEAST_GROWTH = 4.0, 1.2
_SHARE_OF_TIME = 0.7
"""Of the time that is left, what the next sample is sized to take."""
_STOPPED = (Status.TIME_LIMIT, Status.INTERRUPTED)


@dataclass
class SubsetSearch:
    """A search of `rows`, which has a vector for each row of the table.

    Attributes:
        keep: Rows that must be picked.
        exclude: Rows that are not picked, unless they are kept.
    """

    rows: Floats
    criterion: Criterion
    limits: RowLimits
    keep: Sequence[int] | Ints = ()
    exclude: Sequence[int] | Ints = ()
    method: str = "auto"
    gap: float | None = None
    progress: Callable[[Progress], object] = lambda _: None

    def run(self) -> Selection:
        """The best subset within the time limit that is in force."""
        n_rows = len(self.rows)
        method_named(self.method)  # A sample is solved by greedy, which would hide a wrong name.
        self.keep = indices(self.keep, "keep", n_rows)
        self.exclude = np.setdiff1d(self.exclude, self.keep).astype(np.int64)
        if time_left() == math.inf:
            return self._solve(self._objective(None, n_rows), None, self.method)
        size, order, started = min(_FIRST_SAMPLE, n_rows), self._sampling_order(), clock()
        among = self._sample(order, size)
        with overtime():  # Without this first answer there would be none.
            objective = self._objective(among, size)
            best = self._solve(objective, among, "greedy")
        if among is None:
            return self._better(best, objective, None, self.method)
        try:
            while best.status is not Status.INTERRUPTED and size < n_rows:
                if (larger := self._next_size(size, clock() - started)) is None:
                    break
                size, started, among = larger, clock(), self._sample(order, larger)
                del objective  # Two would take twice the memory.
                objective = self._objective(among, size)
                method = self.method if among is None else "greedy"
                best = self._better(best, objective, among, method)
        except OutOfTime:
            pass
        except KeyboardInterrupt:
            return replace(best, status=Status.INTERRUPTED)
        return best

    def _better(
        self, earlier: Selection, objective: Objective, among: Ints | None, method: str
    ) -> Selection:
        """A new answer, unless it is cut short before it is as good as the earlier one."""
        if earlier.status is Status.INTERRUPTED:
            return earlier
        best = self._solve(objective, among, method)
        if best.status not in _STOPPED:
            return best
        with overtime():
            to_beat = objective.evaluate(_places(earlier.items, among))
        if len(best) >= len(earlier) and best.value >= to_beat:
            return best
        return replace(earlier, status=best.status)

    def _sampling_order(self) -> Ints:
        """Every row, so ordered that each sample is a start of it."""
        shuffled = np.random.default_rng(self.criterion.seed).permutation(len(self.rows))
        free = shuffled[~np.isin(shuffled, self.exclude)]
        essential = self.limits.essential(free, max(self.criterion.n_picks, _FIRST_SAMPLE // 4))
        first = np.union1d(self.keep, essential).astype(np.int64)
        return np.concatenate([first, free[~np.isin(free, first)], self.exclude])

    def _sample(self, order: Ints, size: int) -> Ints | None:
        """The rows to pick from while `size` are represented. `None` is the whole problem."""
        return None if size == len(order) else np.sort(order[: self._n_items(size)])

    def _n_items(self, size: int) -> int:
        least = len(self.keep) + max(3 * self.criterion.n_picks, _FIRST_SAMPLE) // 2
        return min(max(size, least), len(self.rows))

    def _next_size(self, size: int, seconds: float) -> int | None:
        """The next sample's size, given what the last took. `None` if no larger one has time."""
        n_rows = len(self.rows)

        def work(size: int) -> float:
            return self.criterion.work(n_rows, self._n_items(size), size)

        affordable = work(size) * _SHARE_OF_TIME * time_left() / max(seconds, 1e-3)
        if work(n_rows) <= affordable:
            return n_rows
        larger = min(size * _MOST_GROWTH, n_rows)
        while larger >= size * _LEAST_GROWTH:
            if work(int(larger)) <= affordable:
                return int(larger)
            larger *= 0.9
        return None

    def _objective(self, among: Ints | None, size: int) -> Objective:
        count = "all" if among is None else f"a sample of {len(among):,} of the"
        self.progress(Progress(f"comparing {count} {len(self.rows):,} rows"))
        return self.criterion.objective(self.rows, among, size)

    def _solve(self, objective: Objective, among: Ints | None, method: str) -> Selection:
        """Its items are rows of the whole table."""
        exclude = self.exclude if among is None else np.intersect1d(self.exclude, among)
        best = maximize(
            objective,
            *self.limits.constraints(slice(None) if among is None else among),
            method=method,
            keep=_places(self.keep, among),
            exclude=_places(exclude, among),
            fill=self.limits.costs is None,
            gap=self.gap,
            seed=self.criterion.seed,
            progress=self.progress,
        )
        if among is None:
            return best
        # What is proved of a sample says nothing of the other rows.
        note = f"picks are from {len(among):,} of the rows, drawn at random to fit the time limit"
        return replace(
            best,
            items=among[best.items],
            options=among[best.items],
            upper_bound=None,
            guarantee=None,
            status=best.status if best.status in _STOPPED else Status.TIME_LIMIT,
            caveat=f"{note}; {best.caveat or 'value is for those rows alone'}",
        )


def _places(rows: Sequence[int] | Ints, among: Ints | None) -> Ints:
    """Rows of the table as items of an objective that is built on the rows `among`."""
    return np.asarray(rows if among is None else np.searchsorted(among, rows), np.int64)
