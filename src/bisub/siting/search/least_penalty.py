"""The search for the least total penalty, at a scale that suits the answer.

The solvers maximize each client's saving from a ceiling, so their rounding errors grow with the
ceilings. Cutting an excess at a ceiling can only lower the total, so a bound under any ceilings
holds for the true problem. Once a choice with a total excess of U is known, ceilings of 2U lose
nothing either: a choice that meets one is worse than the known one.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import Unreachable
from bisub.core.selection import Progress, Selection, Status
from bisub.siting.search.magnitudes import LOST_SHARE, huge_terms, is_less
from bisub.siting.search.penalties import Penalties
from bisub.siting.search.solver import SiteSolver, coverage_of

_TOO_HIGH, _WORTH_LOWERING = 1e3, 10.0
"""Ceilings are lowered if their sum is this many times the excess, and the lowered ones' sum."""
_RAISED = 50.0
"""Ceilings that were too low first rise this many times, which is mostly enough."""
_ROUNDING = 1e-13
"""The error of a solver's value, as a share of the ceilings' sum."""
_ANY_GAP = 0.999


class PenaltySearch:
    """One search for the sites with the least total penalty. `run` fills the attributes.

    Attributes:
        best: The best choice found. Its value and bound are those of a stand-in objective.
        excess: Its total excess, which is infinite if it leaves out a client who must be served.
        least_excess: No choice has a smaller one. `None` where nothing is proved.
        proved: Whether `best` is proved optimal, down to its smallest penalties.
        unservable: Whether it is proved that no choice serves all who must be served.
    """

    best: Selection

    def __init__(self, penalties: Penalties, solver: SiteSolver) -> None:
        self._penalties, self._solver = penalties, solver
        self._paid: Floats | None = None
        self.excess = math.inf
        self.least_excess: float | None = None
        self.proved = self.unservable = self._settled = False

    def run(self, usual: Floats | float, report: Callable[[float, Progress], object]) -> None:
        """Search under the `usual` ceilings, and then under others if the answer calls for them.

        Args:
            usual: A guess at the most excess that each client will have.
            report: Told of the first search's progress, after its value for no excess.
        """
        try:
            ceilings = np.minimum(self._needed_ceilings(), usual)
            if method := self._trial_method(ceilings):
                self._solve(ceilings, report, method=method)
                self._settled = self.proved
            self._search(usual, report)
        except KeyboardInterrupt:
            if self._paid is None:
                raise
            self._solver.stopped, self.proved = Status.INTERRUPTED, False

    def _trial_method(self, ceilings: Floats) -> str | None:
        """A quicker method to run first, where the ceilings may well turn out to be unsuited."""
        penalties, method = self._penalties, self._solver.arguments["method"]
        if ceilings.any() and ceilings.max() > _TOO_HIGH * np.median(ceilings[ceilings > 0]):
            return None if method == "greedy" else "greedy"
        if method == "exact" and (ceilings < self._needed_ceilings()).any():
            n_useful = np.count_nonzero(penalties.savings(ceilings) > 0)
            return "auto" if 2 * n_useful < len(penalties.options) * len(ceilings) else None
        return None

    def _search(self, usual: Floats | float, report: Callable[..., object] | None = None) -> None:
        for highest in (usual, _RAISED * usual, math.inf):
            too_low = False
            while not too_low and self._goes_on:
                too_low = self._solve(np.minimum(self._needed_ceilings(), highest), report)
                report = None
        self.proved |= self.excess == 0
        self._lower_small_penalties()

    @property
    def _goes_on(self) -> bool:
        """Past a time limit each search is brief, and still mends a poor scale."""
        if self._settled or self._solver.stopped is Status.INTERRUPTED:
            return False
        return self._paid is None or 0 < self.excess < math.inf

    def _needed_ceilings(self) -> Floats:
        """Ceilings that hide nothing from any choice which is better than the best so far."""
        return np.minimum(self._penalties.unserved - self._penalties.floors, 2 * self.excess)

    def _solve(
        self, ceilings: Floats, report: Callable[..., object] | None, **changes: Any
    ) -> bool:
        """Search once. Returns whether the ceilings hid part of a good choice's excess."""
        penalties, scale = self._penalties, float(ceilings.sum())
        objective, top = penalties.objective(ceilings)
        changes |= {"progress": partial(report, top)} if report else {"start": self.best.options}
        found = self._solver.maximize(objective, **changes)
        worst = np.maximum(self._offer(found), penalties.paid(self.best.options))
        too_low = bool((worst - penalties.floors > ceilings).any())
        needed = max(_TOO_HIGH * self.excess, _WORTH_LOWERING * self._needed_ceilings().sum())
        self._settled = not too_low and scale <= needed
        if found.upper_bound is not None:
            least = top - found.upper_bound - _ROUNDING * scale
            self.least_excess = max(self.least_excess or 0.0, least)
            closed = found.status is Status.OPTIMAL or found.upper_bound <= found.value
            self.proved = closed and self._settled
        if math.isinf(self.excess) and len(found) and found.status is not Status.INTERRUPTED:
            self._serve_all()
        return too_low

    def _serve_all(self) -> None:
        """Find any choice that serves all who must be served, or prove that there is none."""
        penalties, must = self._penalties, np.isinf(self._penalties.unserved).astype(float)
        cover = coverage_of(penalties.options, penalties.option, penalties.client, must)
        ones = np.ones(len(penalties.options))
        try:
            self._offer(self._solver.cheapest(cover, must.sum(), ones, method="auto", gap=_ANY_GAP))
        except Unreachable as error:
            self._offer(error.best)
            self.unservable = True

    def _lower_small_penalties(self) -> None:
        """Where huge penalties cannot be avoided, choose well among the choices that pay the same.

        One search scales them down, so that other clients may bear them instead. A second waives
        them for the clients who then do, and so sees the small ones at full precision.
        """
        floors = self._penalties.floors
        # Taking a small floor from a huge penalty would change nothing, and so lose that floor.
        fixed = np.where(floors < LOST_SHARE * self.excess, 0.0, floors)
        if huge := huge_terms(self._penalties.paid(self.best.options) - fixed):
            self.proved, scaled_down = False, huge.scaled_down
            self._try(self._penalties.changed(lambda own, c: scaled_down(own - fixed[c])))
        if huge := huge_terms((paid := self._penalties.paid(self.best.options)) - fixed):
            waived = np.where(paid - fixed >= huge.least, paid, fixed)
            self._try(self._penalties.changed(lambda own, c: np.maximum(own - waived[c], 0.0)))

    def _try(self, stand_in: Penalties) -> None:
        """Go on from the best choice under other penalties, and take the result if it is better."""
        if self._solver.stopped is not Status.INTERRUPTED:
            search = PenaltySearch(stand_in, self._solver)
            search._offer(self.best)
            search._search(math.inf)
            self._offer(search.best)

    def _offer(self, found: Selection) -> Floats:
        """Make a choice the best unless it is worse. Returns what each client pays under it."""
        paid = self._penalties.paid(found.options)
        if self._paid is None or not is_less(self._paid, paid):
            self.best, self._paid = found, paid
            self.excess = float((paid - self._penalties.floors).sum())
        return paid
