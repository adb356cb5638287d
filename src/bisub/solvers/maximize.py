"""The one entry point."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bisub.core.arrays import indices
from bisub.core.constraints import Constraint
from bisub.core.objective import Objective
from bisub.core.options import Items
from bisub.core.runtime import OutOfTime, limits, overtime
from bisub.core.selection import Guarantee, Selection, Status
from bisub.solvers.deadline import finish_by_sampling, time_for_greedy
from bisub.solvers.greedy import greedy, saturate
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
    as_published: bool = False,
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
        as_published: Run the method's algorithm alone, to compare it with others. Otherwise
            greedy runs first, and afterwards fills any room that is left.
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
        settings = replace(settings, start=first, fill=fill, as_published=as_published)
        outcome = solve(request, constraints, method, settings)
        with overtime():
            return selection_of(*outcome)


class Outcome(NamedTuple):
    run: Run
    method: str
    guarantee: Guarantee | None
    stopped: Status | None


def solve(
    request: Request, constraints: Sequence[Constraint], method: str, settings: Settings
) -> Outcome:
    """Run a method on each problem of a request. The run returned has the bound of them all."""
    solvers = solver_named(method)
    solvers = solvers.as_published() if settings.as_published else solvers
    with overtime():
        problems, complete = request.problems(constraints)
        for problem in problems:
            solvers.check(problem)
        if settings.target is None:  # A target may be reached after few of the picks that fit.
            problems[0].check_memory()
        runs = [Run(problem, settings) for problem in problems]
        # Where typings were left untried, only a bound that ignores `keep` speaks for them.
        bounding = runs if complete else [Run(request.without_keep(constraints), settings)]
        for run in runs if settings.start else []:
            run.begin_from(settings.start)
    stopped = None
    try:
        try:
            with time_for_greedy(problems[0]):
                for run in runs:
                    _finish(solvers.first, run)
                if not complete:
                    greedy(bounding[0])
            searched = _search(solvers.then, runs) if solvers.then else runs
        except OutOfTime:
            stopped = Status.TIME_LIMIT
            finish_by_sampling(max(runs, key=_value))
    except KeyboardInterrupt:
        stopped = Status.INTERRUPTED
    best = max(runs, key=_value)
    best.least_cost = min(math.inf if r.upper_bound < r.target else r.least_cost for r in bounding)
    best.upper_bound = max(run.upper_bound for run in bounding)
    weakest = _weakest([run.guarantee for run in searched]) if complete and not stopped else None
    name = f"auto: {', '.join(best.stages)}" if method == "auto" and best.stages else method
    return Outcome(best, name, weakest, stopped)


def _search(solver: Solver, runs: list[Run]) -> list[Run]:
    """Improve the runs, the best first. Returns those that could not be ruled out beforehand."""
    searched: list[Run] = []
    for run in sorted(runs, key=_value, reverse=True):
        best = max(runs, key=_value)
        if not (best.reached_target or (searched and run.upper_bound <= best.value)):
            _finish(solver, run)
            searched.append(run)
    return searched


def _finish(solver: Solver, run: Run) -> None:
    guarantee = solver(run)
    # An algorithm that stops at a target has earned nothing.
    run.guarantee = guarantee = None if run.reached_target else guarantee
    if guarantee and not guarantee.in_expectation:
        run.prove(run.value / guarantee.ratio, run.value / guarantee.ratio**2)
    if not run.settings.as_published:
        saturate(run)


def _value(run: Run) -> float:
    return run.value


def _weakest(guarantees: list[Guarantee | None]) -> Guarantee | None:
    earned = [guarantee for guarantee in guarantees if guarantee]
    if not earned or len(earned) < len(guarantees):
        return None
    return min(earned, key=lambda guarantee: guarantee.ratio)
