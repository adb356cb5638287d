"""Local search under p matroids for functions that need not be monotone (Lee et al. 2010)."""

import math
from itertools import combinations

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.properties import Property
from bisub.core.runtime import checkpoint
from bisub.core.selection import Guarantee
from bisub.solvers.bounds.marginal import bound_at
from bisub.solvers.gain_cache import GainCache
from bisub.solvers.greedy.lazy import grow
from bisub.solvers.guarantees import EPSILON, exchange_guarantee
from bisub.solvers.problem import Problem
from bisub.solvers.run import Run
from bisub.solvers.state import State
from bisub.solvers.structure import structure_of

_MOVE_WORK = 30_000.0


class _OutOfWork(Exception):
    pass


def exchange_search(run: Run) -> Guarantee | None:
    """Find p + 1 local optima, each among the options that the earlier ones left."""
    run.begin("exchange search")
    problem = run.problem
    structure = structure_of(problem)
    p, options = structure.matroids or 1, problem.candidates
    # The proof adds up the moves of n options, each of which may still gain this share.
    least_share = EPSILON / ((p + 3) * max(len(options), 1))
    last_work = problem.counter.work + run.params.effort.exchange_work * run.settings.effort
    guarantee = exchange_guarantee(problem, structure)
    try:
        for _ in range(p + 1):
            cache = GainCache(problem)
            grow(run, cache, options)
            state = cache.state
            while better := _move(problem, state, options, p, least_share, last_work):
                state = better
                run.offer(state.chosen, state.value)
            options = np.setdiff1d(options, state.chosen)
    except _OutOfWork:
        guarantee = None
    bound_at(run, run.best)
    return guarantee


def _move(
    problem: Problem, state: State, options: Ints, p: int, least_share: float, last_work: float
) -> State | None:
    """A better state that drops up to p options and adds at most one, if there is any."""
    enough = state.value + least_share * max(abs(state.value), problem.first_gains.max(initial=0))
    picks = np.array(state.chosen[len(problem.kept) :], np.int64)
    losses = state.losses(picks)
    outside = np.setdiff1d(options, picks)
    outside = outside[np.argsort(-problem.first_gains[outside], kind="stable")]
    ceilings = _ceilings(problem, outside)
    weakest_first = np.argsort(losses, kind="stable").tolist()
    for size in range(p + 1):
        for positions in combinations(weakest_first, size):
            checkpoint()
            problem.counter.work += _MOVE_WORK
            if problem.counter.work > last_work:
                raise _OutOfWork
            # Where gains diminish, dropping several options costs at least their separate losses.
            needed = enough - state.value + losses[list(positions)].sum()
            hopeful = outside[: np.searchsorted(-ceilings, -needed)]
            if needed >= 0 and not len(hopeful):
                continue
            rest = state.copy()
            rest.remove(*picks[list(positions)].tolist())
            if rest.value > enough:
                return rest
            if len(hopeful := rest.tracker.allowed(np.sort(hopeful))):
                gains = rest.gains(hopeful)
                if rest.value + gains.max() > enough:
                    rest.add(int(hopeful[gains.argmax()]))
                    return rest
    return None


def _ceilings(problem: Problem, options: Ints) -> Floats:
    """The most that each option can gain."""
    if problem.has(Property.ORTHANT_SUBMODULAR):
        return problem.first_gains[options]
    return np.full(len(options), math.inf)
