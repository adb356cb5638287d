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
_RAISED = 50.0
"""Ceilings that were too low first rise this many times, which is mostly enough."""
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
        self.proved = self.unservable = self._has_best = False
        self.stopped: Status | None = None
        self._cut = self._coarse = False
        """Whether the last ceilings hid part of a choice's shortfall, or were far too high."""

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
        scout = self._scouting_method(ceilings)
        self._solve(ceilings, first=True, method=scout)
        try:
            if scout and not (self.proved or self.stopped or self._cut or self._coarse):
                self._solve(ceilings, first=True)
            if math.isinf(self.total) and len(self.best) and self._may_go_on:
                self._serve_all()
            if self._coarse and not self._cut:
                self._improve(ceilings)
            if self._cut:
                self._improve(_RAISED * ceilings)
            if self._cut:
                self._improve()
            self.proved |= self.total == 0
            self._mend_small_terms(thoroughly=True)
        except KeyboardInterrupt:
            self.stopped, self.proved = Status.INTERRUPTED, False

    def _scouting_method(self, ceilings: Floats) -> str | None:
        """A quicker method to run first, where the ceilings may turn out to be unsuited."""
        shortfall, method = self._shortfall, self._job.search.get("method", "auto")
        weights = shortfall.weights[shortfall.weights > 0]
        if method != "greedy" and len(weights) and weights.max() > _COARSE * np.median(weights):
            return "greedy"
        if method == "exact" and (ceilings < shortfall.alone).any():
            n_within = np.count_nonzero(shortfall.excess < ceilings[shortfall.client])
            return "auto" if 2 * n_within < len(shortfall.options) * len(ceilings) else None
        return None

    def _improve(self, highest: Floats | float = math.inf) -> None:
        """Search under ceilings that suit the best choice, until they still do afterwards."""
        while self._may_go_on and 0 < self.total < math.inf:
            self._solve(np.minimum(self._shortfall.ceilings_under(2 * self.total), highest))
            if self._cut or not self._coarse:
                return

    @property
    def _may_go_on(self) -> bool:
        """Past a time limit each search is only greedy, and still mends a poor scale."""
        return self.stopped is not Status.INTERRUPTED

    def _solve(self, ceilings: Floats, first: bool = False, method: str | None = None) -> None:
        shortfall = self._shortfall
        scale = float((shortfall.weights * ceilings).sum())
        with_floors = first and shortfall.least_total <= scale
        with overtime():
            objective, constant = shortfall.objective(ceilings, with_floors)
        job = self._reporting(constant) if first else self._following()
        found = (job.but(method=method) if method else job).maximize(objective)
        if first and not (self._has_best and found.status in STOPPED):
            self.best, self.nearest = found, shortfall.nearest(found.options)
            self._has_best = True
        else:
            self._offer(found)
        worst = np.maximum(self.nearest, shortfall.nearest(found.options))
        self._cut = bool((worst - shortfall.floors > ceilings).any())
        self._coarse = self._is_coarse(ceilings)
        if found.status in STOPPED:
            self.stopped = found.status
        if found.upper_bound is None:
            return
        self.lower = max(self.lower or 0.0, constant - found.upper_bound - _ROUNDING * scale)
        closed = found.status is Status.OPTIMAL or found.upper_bound <= found.value
        self.proved = closed and not (self._cut or self._coarse)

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

    def _mend_small_terms(self, thoroughly: bool) -> None:
        """Where huge terms cannot be avoided, choose well among the choices that pay the same.

        Scaling them down lets other clients bear them. Done `thoroughly`, a second search then
        holds them where they are, and so sees the small terms at full precision.
        """
        if math.isinf(self.total):
            return
        shortfall = self._shortfall.without_floors_under(LOST_SHARE * self.total)
        if split := split_of(terms := shortfall.terms(self.nearest)):
            self.proved = False
            self._try(shortfall.flattened(split, 2 * float(terms.sum())), thoroughly=False)
        if thoroughly and (split := split_of(terms := shortfall.terms(self.nearest))):
            floors = np.where(terms >= split.least_huge, self.nearest, self._shortfall.floors)
            self._try(shortfall.forgiving(floors), thoroughly=True)

    def _try(self, stand_in: Shortfall, thoroughly: bool) -> None:
        search = LeastShortfall(stand_in, self._job)
        search.best, search.nearest = self.best, stand_in.nearest(self.best.options)
        search.stopped = self.stopped
        search._improve()
        search._mend_small_terms(thoroughly)
        self._offer(search.best)
        self.stopped = search.stopped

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
