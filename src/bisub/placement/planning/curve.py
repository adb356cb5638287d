"""The placements for a range of budgets round that of a given one."""

import numpy as np

from bisub.core.runtime import OutOfTime, call_limits
from bisub.core.selection import ProgressCallback, Status
from bisub.core.validation import whole_number
from bisub.placement.planning.problem import ProblemCache
from bisub.placement.planning.search import QUICK, PlacementSearch
from bisub.placement.result import Placement
from bisub.solvers.derived.arguments import checked_progress
from bisub.solvers.derived.curve import budget_curve


def placement_curve(
    placement: Placement, points: int, progress: ProgressCallback, cache: ProblemCache | None = None
) -> list[Placement]:
    """`Placement.curve`, with the lines of sight in `cache` if it has them."""
    points, show = whole_number(points, "points", least=1), checked_progress(progress)
    job, known, settings = placement.job, placement.selection, placement.settings
    own = placement.cost if placement.budget is None else placement.budget
    top = 2 * own if placement.cost > own / 2 else placement.cost
    if top <= job.committed or not job.for_sale or known.status is Status.INTERRUPTED:
        return [placement]
    budgets = np.linspace(job.committed, top, points + 1)[1:].round(9)
    with call_limits(settings["threads"], settings["time_limit"]):
        try:
            problem = (cache or ProblemCache()).get(job, placement.detail, show)
        except (OutOfTime, KeyboardInterrupt):
            return [placement]
        search = PlacementSearch(problem, settings, show)
        curve = budget_curve(
            lambda budget, start: search.within(budget, start, QUICK, gap=None),
            np.delete(budgets, np.abs(budgets - own).argmin()).tolist(),
            own,
            known,
            worth=lambda selection: problem.covered(selection.options)[1],
        )
    return [placement if s is known else search.placement(s, budget) for budget, s in curve.items()]
