"""Calls the general solvers under the constraints and settings of one choice of sites."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.constraints import Constraint
from bisub.core.errors import Unreachable
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.core.packing import TOLERANCE
from bisub.core.runtime import overtime
from bisub.core.selection import Progress, Selection, Status
from bisub.objectives.covering.coverage import Coverage
from bisub.objectives.covering.runs import Runs
from bisub.solvers.api import cheapest, maximize
from bisub.solvers.request import Request


@dataclass
class SiteSolver:
    """What all the searches for one choice of sites share.

    Attributes:
        options: The sites, each in the types that it offers.
        constraints: What the choice must satisfy.
        keep: The numbers of the sites that must be chosen.
        exclude: Those of the sites that may not be.
        arguments: The other arguments that `maximize` and `cheapest` both take.
        report: The caller's progress function.
        stopped: Why a search was cut short, once one has been.
    """

    options: Options
    constraints: Sequence[Constraint]
    keep: list[int]
    exclude: list[int]
    arguments: dict[str, Any]
    report: Callable[[Progress], object]
    stopped: Status | None = None

    @overtime()
    def usable(self) -> Bools:
        """For each option, false if it is excluded or does not fit beside the kept sites."""
        nothing = np.empty(0, np.int64)
        blank = coverage_of(self.options, nothing, nothing, np.ones(1))
        request = Request(blank, self.keep, self.exclude, overlap=False)
        problems, complete = request.problems(self.constraints)
        usable = np.zeros(len(self.options), dtype=bool)
        for problem in problems if complete else [request.without_keep(self.constraints)]:
            usable[problem.kept] = usable[problem.candidates] = True
        return usable

    def maximize(self, objective: Objective, **changes: Any) -> Selection:
        """Call `maximize`, with `changes` to the usual arguments."""
        return self._run(maximize, objective, **changes)

    def cheapest(self, cover: Coverage, target: float, costs: Floats, **changes: Any) -> Selection:
        """The cheapest cover. It falls short of `target` only if the search was cut short.

        Raises:
            Unreachable: It is proved that nothing within the constraints reaches the target.
        """
        changes["cost"] = by_type(self.options, costs)
        try:
            return self._run(cheapest, cover, target, **changes)
        except Unreachable as error:
            if error.best.upper_bound is not None and not reaches(error.best.upper_bound, target):
                raise
            return self._run(cheapest, cover, target, **changes | {"method": "exact"})

    def report_stage(self, progress: Progress) -> None:
        """Report a search whose values would mean nothing to the caller."""
        self.report(Progress(progress.stage))

    def _run(self, solve: Callable[..., Selection], *problem: object, **changes: Any) -> Selection:
        arguments = {"progress": self.report_stage} | self.arguments | changes
        found = solve(
            *problem, *self.constraints, keep=self.keep, exclude=self.exclude, **arguments
        )
        if found.status.cut_short:
            self.stopped = found.status
        return found


def reaches(value: float, target: float) -> bool:
    """Whether `value` is at least `target`, but for rounding."""
    return value >= target * (1 - TOLERANCE)


def coverage_of(options: Options, option: Ints, client: Ints, weights: Floats) -> Coverage:
    """The weight of the clients that the chosen options cover, where each link is a cover."""
    order = np.argsort(option * len(weights) + client, kind="stable")
    start = np.searchsorted(option[order], np.arange(len(options) + 1))
    runs = Runs.from_members(start, client[order], len(weights))
    return Coverage.from_runs(options, runs, weights)


def by_type(options: Options, costs: Floats) -> dict[str, Floats]:
    """Costs by option, in the form that the solvers take."""
    table = np.zeros((len(options.types), options.n_items))
    table[options.type, options.item] = costs
    return dict(zip(options.types, table, strict=True))
