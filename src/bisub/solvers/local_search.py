"""Rounds of annealing, guided by the dual if there is one, until the gap closes or they stall."""

import math
from itertools import count

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.properties import Property
from bisub.core.selection import Guarantee
from bisub.solvers.annealing import Annealing
from bisub.solvers.bounds import bound_at
from bisub.solvers.dual import Dual
from bisub.solvers.exchange import exchange_search
from bisub.solvers.greedy import grow, saturate
from bisub.solvers.ranking import Ledger
from bisub.solvers.run import Run
from bisub.solvers.shape import shape_of
from bisub.solvers.state import State

_BASE_WORK = 200e6
_DUAL_SHARE, _FIRST_DUAL_WORK = 0.6, 45e6
_POOL_WORK = 100e3
"""The work of finding every gain in a pool that the dual did not choose."""
_SETBACK = 0.02
"""Annealing seldom makes up for a start that is worse than the best by this share."""
_GAP_ASKED_FOR = 10
"""A caller who names a gap is willing to wait this many times longer for it."""


def local_search(run: Run) -> Guarantee | None:
    problem = run.problem
    improve(run, work_limit(run))
    diminishing = problem.has(Property.ORTHANT_SUBMODULAR)
    if diminishing and not problem.has(Property.MONOTONE) and shape_of(problem).matroids:
        return exchange_search(run)
    if not run.done:
        bound_at(run, run.best)
    return run.guarantee


def work_limit(run: Run) -> float:
    """The meter reading at which to give up, given the work that greedy has taken."""
    spent = run.problem.meter.work
    return spent + _effort(run) * (_BASE_WORK + 2 * spent)


def _effort(run: Run) -> float:
    return run.settings.effort * (1 if run.settings.gap is None else _GAP_ASKED_FOR)


def improve(run: Run, until: float, dual: Dual | None = None) -> None:
    problem, meter = run.problem, run.problem.meter
    patience, stalls = 1 + math.log2(1 + _effort(run)), 0
    for turn in count():
        gap, value = run.upper_bound - run.value, run.value
        if dual:
            work = _DUAL_SHARE * (until - meter.work)
            if not turn:  # Less, until annealing has shown that it can use the prices.
                work = min(work, max(work / 3, _FIRST_DUAL_WORK))
            dual.improve(rounds=10 + 5 * turn, until=meter.work + work)
            run.fractions[problem.candidates] = dual.amounts
        if run.done or meter.work >= until or stalls >= patience:
            return
        if run.settings.bound_only:
            stalls += not dual or dual.settled
            continue
        n_picks = max(1, len(run.best) - len(problem.kept))
        state = _start(run, dual, turn, until)
        if state is None:
            return
        run.pool = dual.promising(n_picks * (2 + 4 * stalls)) if dual else _pool(run, state)
        moves = int(max(100, 10 * n_picks) * 1.6**turn)
        Annealing(run, state, run.pool).cool(moves, until, heat=2.0**stalls)
        saturate(run)  # The pool may lack what fills the last room.
        if dual:
            progressed = run.upper_bound - run.value < 0.9 * gap
        else:
            progressed = run.value > value + 1e-5 * abs(value)
        stalls = 0 if progressed else stalls + 1


def _start(run: Run, dual: Dual | None, turn: int, until: float) -> State | None:
    """Where to anneal from, or `None` if that is not worth beginning."""
    meter = run.problem.meter
    if dual and (turn < 2 or turn % 2):
        rounded = _rounded(run, dual, 3.0 if turn % 2 else 0.5)
        if rounded.value >= run.value - _SETBACK * abs(run.value):
            return rounded
        # The prices are a poor guide, so each pick would have to be swapped out, at three passes.
        one_move = 3 * np.count_nonzero(run.fractions) * meter.gain_work
        if len(run.best) * one_move > until - meter.work:
            return None
    return run.problem.state_of(run.best)


def _rounded(run: Run, dual: Dual, leaning: float) -> State:
    """Greedy among the options of the fractional choice, leaning to those it holds most of."""
    problem = run.problem
    scale = np.zeros(len(problem.options))
    scale[problem.candidates] = dual.amounts**leaning
    if problem.burden is not None:
        scale /= problem.burden
    ledger = Ledger(problem, problem.start())
    grow(run, ledger, np.flatnonzero(scale), scale, augment=False)
    return ledger.state


def _pool(run: Run, state: State) -> Ints:
    """Every candidate if that is cheap; otherwise those that gain most now, and some at random."""
    problem = run.problem
    half = int(max(32, len(state.chosen), _POOL_WORK / problem.objective.gain_work / 2))
    if len(problem.candidates) <= 4 * half:
        return problem.candidates
    taken = np.isin(problem.packing.slot[problem.candidates], problem.packing.slot[state.chosen])
    free = problem.candidates[~taken]
    free = run.rng.permutation(free)[: 50 * half]
    merit = state.gains(free) / (1.0 if problem.burden is None else problem.burden[free])
    retypings = run.rng.permutation(problem.candidates[taken])[: 2 * half]
    return np.concatenate((free[np.argsort(-merit)[:half]], free[:half], retypings))
