"""Turns a run into the `Selection` that the caller sees."""

import math

import numpy as np

from bisub.core.properties import Property
from bisub.core.selection import Guarantee, Selection, Status, relative_gap
from bisub.solvers.problem import Problem
from bisub.solvers.ranking import Ledger, Ranking
from bisub.solvers.run import OPTIMAL_GAP, Run


def selection_of(
    run: Run, method: str, guarantee: Guarantee | None, stopped: Status | None
) -> Selection:
    problem, options = run.problem, run.problem.options
    picks, gains = run.best, run.best_gains
    if gains is None and stopped:
        gains = _gains_in_turn(problem, picks)
    elif gains is None:
        picks, gains = _by_importance(problem, picks)
    if run.settings.fill and not stopped:
        picks, gains = _filled(problem, picks, gains)
        if not problem.has(Property.MONOTONE) and len(picks) > len(run.best):
            guarantee = None
    chosen = np.array(picks, dtype=np.int64)
    value = float(problem.objective.evaluate(chosen))
    bound = max(float(run.upper_bound), value) if math.isfinite(run.upper_bound) else None
    return Selection(
        items=options.item[chosen],
        types=np.fromiter(options.types, object)[options.type[chosen]],
        gains=np.array(gains, dtype=float),
        value=value,
        cost=math.fsum(problem.budgets[0][chosen]) if problem.budgets else float(len(chosen)),
        upper_bound=bound,
        guarantee=guarantee,
        method=method,
        status=stopped or _status(run, len(picks), value, bound),
        options=chosen,
        type_names=options.types,
        caveat=problem.objective.caveat,
    )


def _status(run: Run, n_picks: int, value: float, bound: float | None) -> Status:
    if not n_picks:
        return Status.NOTHING_GAINS if len(run.problem.candidates) else Status.NOTHING_FITS
    gap = math.inf if bound is None else relative_gap(value, bound)
    if gap <= OPTIMAL_GAP:
        return Status.OPTIMAL
    return Status.WITHIN_GAP if gap <= run.wanted_gap else Status.FINISHED


def _gains_in_turn(problem: Problem, chosen: list[int]) -> list[float]:
    """For a caller who will not wait for the picks to be sorted."""
    state = problem.start()
    values = [state.value]
    for option in chosen[len(problem.kept) :]:
        state.add(option)
        values.append(state.value)
    return [*problem.kept_gains, *np.diff(values)]


def _by_importance(problem: Problem, chosen: list[int]) -> tuple[list[int], list[float]]:
    """The order in which greedy would pick these options."""
    ledger = Ledger(problem, problem.start())
    free = np.setdiff1d(np.array(chosen, np.int64), problem.kept)
    ranking = Ranking(ledger, free)
    while (option := ranking.best()) is not None:
        ledger.add(option)
    return ledger.state.chosen, problem.kept_gains + ledger.added


def _filled(
    problem: Problem, chosen: list[int], gains: list[float]
) -> tuple[list[int], list[float]]:
    """Go on adding the best option that fits, even if it gains nothing."""
    if not len(problem.fitting(chosen)):
        return chosen, gains
    ledger = Ledger(problem, problem.state_of(chosen))
    ranking = Ranking(ledger, problem.candidates)
    while (option := ranking.best()) is not None:
        ledger.add(option)
    return ledger.state.chosen, gains + ledger.added
