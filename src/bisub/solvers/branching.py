"""Branch and bound on the dual bound, the most hopeful branch first.

Where the linear model is much larger than the choice, as in facility location, a few warm steps of
the dual settle a branch long before a simplex method would.
"""

import heapq
import math
from typing import NamedTuple, cast

import numpy as np

from bisub.core.abilities import Relaxes
from bisub.core.arrays import Ints
from bisub.solvers.dual import Dual
from bisub.solvers.problem import Problem
from bisub.solvers.run import OPTIMAL_GAP, Run, Settings

_MOST_TURNS = 15
_STALLED = 0.8
"""A branch is split once a turn of the dual leaves this share of its excess over the goal."""


class _Branch(NamedTuple):
    """The sets that hold `kept` and otherwise only `allowed`. They sort by the greatest bound."""

    minus_bound: float
    order: tuple[int, int]
    kept: Ints
    allowed: Ints
    parent: Dual


def branch_and_bound(run: Run, root: Dual, most_branches: int) -> None:
    """Ends at a proved optimum, unless that takes more branches."""
    suits = run.problem.objective.large_model and run.settings.target is None
    if run.done or not suits or most_branches < 3:
        return
    waiting = [
        _Branch(-run.upper_bound, (0, 0), run.problem.kept, root.contenders(_goal(run)), root)
    ]
    run.begin("branch and bound")
    for number in range(1, most_branches + 1):
        branch = heapq.heappop(waiting)
        if -branch.minus_bound >= _goal(run):
            for half in _explore(run, branch, number):
                heapq.heappush(waiting, half)
        # Where values are whole units, one that is short of the goal is short by a whole unit.
        closed = _goal(run, units=0.5)
        run.prove(max(closed, -waiting[0].minus_bound) if waiting else closed)
        if run.done or not waiting:
            return


def _goal(run: Run, units: float = 0.999) -> float:
    """The least value that would be worth finding."""
    share = max(0.9 * run.wanted_gap / (1 + run.wanted_gap), OPTIMAL_GAP / 10)
    return run.value + max(units * run.problem.objective.value_unit, share * abs(run.value), 1e-300)


def _explore(run: Run, branch: _Branch, number: int) -> list[_Branch]:
    """Bound a branch and offer a set from it. Returns its halves, unless that closes it."""
    whole, kept = run.problem, branch.kept
    problem = Problem(whole.objective, whole.constraints, whole.overlap, kept, branch.allowed)
    run.offer(kept.tolist(), problem.kept_value)
    if not len(problem.candidates):
        return []
    own = Run(problem, Settings(seed=run.settings.seed, target=_goal(run)))
    dual = Dual(own, cast(Relaxes, whole.objective), branch.parent)
    for _ in range(_MOST_TURNS):
        excess = own.upper_bound - _goal(run)
        dual.improve(rounds=2, until=math.inf)
        if own.done:
            return []
        if own.upper_bound - _goal(run) > _STALLED * excess:
            break
    _offer_rounded(run, problem, dual)
    allowed = dual.contenders(_goal(run))
    if own.upper_bound < _goal(run) or not len(allowed):
        return []
    amounts = dual.amounts[np.searchsorted(problem.candidates, allowed)]
    doubt = np.minimum(amounts, 1 - amounts)
    place = doubt.argmax() if doubt.max() > 0.02 else amounts.argmax()
    minus_bound, rest = max(branch.minus_bound, -own.upper_bound), np.delete(allowed, place)
    return [
        _Branch(minus_bound, (-number, 0), np.append(kept, allowed[place]), rest, dual),
        _Branch(minus_bound, (-number, 1), kept, rest, dual),
    ]


def _offer_rounded(run: Run, problem: Problem, dual: Dual) -> None:
    likeliest = np.argsort(-dual.amounts)[: np.count_nonzero(dual.amounts)]
    state = problem.state_of_fitting(problem.candidates[likeliest].tolist())
    run.offer(state.chosen, state.value)
