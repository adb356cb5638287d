"""The search for the least shortfall, at a scale that suits the answer.

Cutting each client's excess at a ceiling can only lower the shortfall, so a bound under any
ceilings holds for the true problem. Once a choice with shortfall U is known, ceilings that cost 2U
lose nothing either: a choice that meets one is worse than the known one.
"""

import math
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import Unreachable
from bisub.core.runtime import overtime
from bisub.core.selection import Progress, Selection, Status
from bisub.siting.job import ANY_GAP, STOPPED, Job, coverage_of
from bisub.siting.magnitudes import LOST_SHARE, greatest_ordinary, is_less, split_of
from bisub.siting.shortfall import Shortfall

_COARSE = 1e3
"""Ceilings that add up to this many times the shortfall cost the search too many digits."""
_WORTH_LOWERING = 10.0
_ROUNDING = 1e-13
"""The error of a solver's value, as a share of the ceilings' total."""


class LeastShortfall:
    """One search. `run` fills the attributes.

    Attributes:
        best: The best choice found. Its value and bound are those of a stand-in objective.
        nearest: Each client's distance under it; infinite if it must be served and is not.
        lower: No choice has a smaller shortfall. `None` where nothing is proved.
        proved: Whether `best` is proved optimal, down to its smallest terms.
        unservable: Whether it is proved that no choice serves all who must be served.
    """

    best: Selection
    nearest: Floats

    def __init__(self, shortfall: Shortfall, job: Job) -> None:
        self._shortfall, self._job = shortfall, job
        self.lower: float | None = None
        self.proved = self.unservable = False
        self.stopped: Status | None = None

    @property
    def terms(self) -> Floats:
        return self._shortfall.terms(self.nearest)

    @property
    def total(self) -> float:
        return float(self.terms.sum())

    def run(self) -> None:
        shortfall = self._shortfall
        ceilings = shortfall.alone
        if not shortfall.is_coverage:
            excesses = np.append(shortfall.excess, ceilings)
            ceilings = np.minimum(ceilings, 2 * greatest_ordinary(excesses, len(ceilings) // 2))
        self._solve(ceilings, first=True)
        was_cut = self._is_cut(ceilings)
        try:
            if math.isinf(self.total) and len(self.best) and self._may_go_on:
                self._serve_all()
            while self._may_go_on and 0 < self.total < math.inf:
                if not (was_cut or self._is_coarse(ceilings)):
                    break
                ceilings, was_cut = shortfall.ceilings_under(2 * self.total), False
                self._solve(ceilings)
            self.proved |= self.total == 0
            self._mend_small_terms()
        except KeyboardInterrupt:
            self.stopped, self.proved = Status.INTERRUPTED, False

    @property
    def _may_go_on(self) -> bool:
        """Past a time limit each search is only greedy, and still mends a poor scale."""
        return self.stopped is not Status.INTERRUPTED

    def _solve(self, ceilings: Floats, first: bool = False) -> None:
        shortfall = self._shortfall
        scale = float((shortfall.weights * ceilings).sum())
        with_floors = first and shortfall.least_total <= scale
        with overtime():
            objective, constant = shortfall.objective(ceilings, with_floors)
        job = self._reporting(constant) if first else self._following()
        found = job.maximize(objective)
        if first:
            self.best, self.nearest = found, shortfall.nearest(found.options)
        else:
            self._offer(found)
        if found.status in STOPPED:
            self.stopped = found.status
        if found.upper_bound is None:
            return
        self.lower = max(self.lower or 0.0, constant - found.upper_bound - _ROUNDING * scale)
        closed = found.status is Status.OPTIMAL or found.upper_bound <= found.value
        self.proved = closed and not (self._is_cut(ceilings) or self._is_coarse(ceilings))

    def _is_cut(self, ceilings: Floats) -> bool:
        """Whether the best choice is worse than it seems under these ceilings."""
        return bool((self.nearest - self._shortfall.floors > ceilings).any())

    def _is_coarse(self, ceilings: Floats) -> bool:
        """Whether these ceilings are far higher than the best choice needs."""
        weights, total = self._shortfall.weights, self.total
        if not total:
            return False
        lowered = float((weights * self._shortfall.ceilings_under(2 * total)).sum())
        return float((weights * ceilings).sum()) > max(_COARSE * total, _WORTH_LOWERING * lowered)

    def _serve_all(self) -> None:
        """Find any choice that serves all who must be served, or prove that there is none."""
        shortfall = self._shortfall
        needy = np.isinf(shortfall.alone).astype(float)
        cover = coverage_of(shortfall.options, shortfall.option, shortfall.client, needy)
        job = self._following().but(method="auto", gap=ANY_GAP)
        try:
            found = job.cheapest(cover, float(needy.sum()), np.ones(len(shortfall.options)))
        except Unreachable as error:
            found, self.unservable = error.best, True
        self._offer(found)
        if found.status in STOPPED:
            self.stopped = found.status

    def _mend_small_terms(self) -> None:
        """Where huge terms cannot be avoided, choose well among the choices that pay the same."""
        if math.isinf(self.total):
            return
        shortfall = self._shortfall.without_floors_under(LOST_SHARE * self.total)
        if split := split_of(terms := shortfall.terms(self.nearest)):
            self.proved = False
            self._try(shortfall.flattened(split, 2 * float(terms.sum())))
        if split := split_of(terms := shortfall.terms(self.nearest)):
            is_huge = terms >= split.least_huge
            self._try(shortfall.forgiving(np.where(is_huge, self.nearest, self._shortfall.floors)))

    def _try(self, stand_in: Shortfall) -> None:
        if self._may_go_on:
            search = LeastShortfall(stand_in, self._following())
            search.run()
            self._offer(search.best)
            self.stopped = search.stopped or self.stopped

    def _offer(self, found: Selection) -> None:
        nearest, weights = self._shortfall.nearest(found.options), self._shortfall.weights
        if not is_less(weights * self.nearest, weights * nearest):
            self.best, self.nearest = replace(found, guarantee=None), nearest

    def _following(self) -> Job:
        """For a later search, whose values would mean nothing to the caller."""
        job = self._job.but(start=self.best.options)
        if callable(report := job.search.get("progress")):
            return job.but(progress=lambda progress: report(Progress(progress.stage)))
        return job

    def _reporting(self, constant: float) -> Job:
        """For the first search, which reports the total distance or the covered weight."""
        report = self._job.search.get("progress")
        if self._shortfall.is_coverage or not callable(report):
            return self._job
        offset = self._shortfall.least_total + constant

        def report_total(progress: Progress) -> None:
            total = None if progress.value is None else offset - progress.value
            report(Progress(progress.stage, total))

        return self._job.but(progress=report_total)
