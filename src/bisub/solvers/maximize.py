"""The one entry point."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bisub.core.arrays import indices
from bisub.core.constraints import Constraint
from bisub.core.objective import Objective
from bisub.core.options import Items
from bisub.core.runtime import OutOfTime, limits, overtime
from bisub.core.selection import Guarantee, Selection, Status
from bisub.solvers.greedy import greedy
from bisub.solvers.methods import Solver, solver_named
from bisub.solvers.request import Reporter, Request, checked_settings
from bisub.solvers.result import selection_of
from bisub.solvers.run import Run, Settings


def maximize(
    objective: Objective,
    *constraints: Constraint,
    method: str = "auto",
    keep: Items | None = None,
    exclude: Items | None = None,
    overlap: bool = False,
    fill: bool = False,
    start: Iterable[int] = (),
    gap: float | None = None,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Reporter = None,
) -> Selection:
    """Choose items, and a type for each, to make `objective` as large as the constraints allow.

    Args:
        method: A solver's name. "auto" chooses from the properties and the constraints.
        keep: Items, or a dict of items by type, that are in the result and count against the
            constraints. An item without a type gets the one that serves best.
        exclude: Items, or a dict of items by type, that may not be chosen.
        overlap: Let an item be chosen in several types at once.
        fill: Go on picking while anything fits, even if it gains nothing.
        start: The `options` of an earlier selection to improve on, as far as they fit.
        gap: Stop once the proved gap is at most this fraction.
        effort: Scales the work that the search may do. Work is counted, not timed, so an input
            and a seed give one answer.
        time_limit: Seconds after which the best selection so far is returned, as on Ctrl-C.
        progress: True prints to stderr; a function is called with a `Progress`.
    """
    settings = checked_settings(gap, effort, seed, progress)
    with limits(threads, time_limit):
        request = Request(objective, keep, exclude, overlap)
        first = tuple(indices(start, "start", len(objective.options)).tolist())
        outcome = solve(request, constraints, method, replace(settings, start=first))
        with overtime():
            return selection_of(
                outcome.run, outcome.method, outcome.guarantee, outcome.stopped, fill
            )


class Outcome(NamedTuple):
    run: Run
    method: str
    guarantee: Guarantee | None
    stopped: Status | None


def solve(
    request: Request, constraints: Sequence[Constraint], method: str, settings: Settings
) -> Outcome:
    """Run a solver on each problem of a request. The run returned has the bound of them all."""
    solver = solver_named(method)
    with overtime():
        problems, complete = request.problems(constraints)
        runs = [Run(problem, settings) for problem in problems]
        # Where typings were left untried, only a bound that ignores `keep` speaks for them.
        bounding = runs if complete else [Run(request.without_keep(constraints), settings)]
        for run in runs if settings.start else []:
            run.begin_from(settings.start)
    guarantees, stopped = [], None
    try:
        guarantees = [_finish(solver, run) for run in runs]
        if not complete:
            greedy(bounding[0])
    except OutOfTime:
        stopped = Status.TIME_LIMIT
    except KeyboardInterrupt:
        stopped = Status.INTERRUPTED
    best = max(runs, key=lambda run: run.value)
    best.upper_bound = max(run.upper_bound for run in bounding)
    best.least_cost = min(run.least_cost for run in bounding)
    earned = [guarantee for guarantee in guarantees if guarantee]
    weakest = None
    if complete and len(earned) == len(runs):
        weakest = min(earned, key=lambda guarantee: guarantee.ratio)
    name = f"auto: {', '.join(best.stages)}" if method == "auto" and best.stages else method
    return Outcome(best, name, weakest, stopped)


def _finish(solver: Solver, run: Run) -> Guarantee | None:
    """A ratio that always holds is a bound as well."""
    guarantee = solver(run)
    if guarantee and not guarantee.in_expectation:
        run.prove(run.value / guarantee.ratio, run.value / guarantee.ratio**2)
    return guarantee
