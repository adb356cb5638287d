"""Randomised algorithms for functions that need not be monotone.

Each builds a set, which greedy then completes. That can only add to the value.
"""

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.properties import Property
from bisub.core.runtime import checkpoint
from bisub.core.selection import Guarantee
from bisub.solvers import guarantees
from bisub.solvers.bounds.marginal import bound_from_gains
from bisub.solvers.gain_cache import GainCache
from bisub.solvers.greedy.lazy import grow
from bisub.solvers.greedy.leaders import best_gains
from bisub.solvers.run import Run
from bisub.solvers.structure import ConstraintStructure, structure_of


def randomized(run: Run) -> Guarantee | None:
    """Whichever algorithm fits the constraints. Sample greedy runs under any."""
    problem = run.problem
    structure = structure_of(problem)
    algorithm, guarantee = sample_greedy, guarantees.sample_greedy_guarantee(problem, structure)
    typed = guarantees.typed_greedy_guarantee(problem, structure)
    if typed or (structure.unlimited and structure.rivals and not guarantee):
        algorithm, guarantee = typed_greedy, typed
    elif structure.unlimited and not structure.rivals:
        algorithm, guarantee = double_greedy, guarantees.double_greedy_guarantee(problem, structure)
    elif structure.only_total and not structure.rivals:
        algorithm, guarantee = random_greedy, guarantees.random_greedy_guarantee(problem, structure)
    run.begin(algorithm.__name__.replace("_", " "))
    cache = GainCache(problem)
    bound_from_gains(run, cache)
    try:
        algorithm(run, cache, structure)
        grow(run, cache, problem.candidates, ranked=False)
    finally:
        run.offer(cache.state.chosen, cache.state.value)
    bound_from_gains(run, cache)
    return guarantee


def double_greedy(run: Run, cache: GainCache, structure: ConstraintStructure) -> None:
    """Buchbinder et al. 2012: each option joins a growing set or leaves a shrinking one."""
    problem = run.problem
    objective, candidates = problem.objective, problem.candidates
    if cache.state.removes:
        shrinking = problem.state_of(candidates.tolist())
    else:
        held = np.concatenate((problem.kept, candidates))
        value = objective.evaluate(held)
    for option in candidates.tolist():
        cache.refresh(np.array([option]))
        if cache.state.removes:
            loss = shrinking.losses(np.array([option]))[0]
        else:
            checkpoint()
            loss = value - objective.evaluate(held[held != option])
        joining, leaving = max(cache.gains[option], 0.0), max(-loss, 0.0)
        if run.rng.random() * (joining + leaving) < joining:
            cache.add(option)
            run.report(cache.state.value)
        elif cache.state.removes:
            shrinking.remove(option)
        else:
            held, value = held[held != option], value - loss


def random_greedy(run: Run, cache: GainCache, structure: ConstraintStructure) -> None:
    """Buchbinder et al. 2014: k times, draw one of the k best options, and take it if it gains."""
    k, options = int(structure.total), run.problem.candidates
    for rank in run.rng.integers(max(k, 1), size=k).tolist():
        best, gains = best_gains(cache, options, rank + 1)
        if rank < len(best) and gains[rank] > 0:
            cache.add(int(best[rank]))
            options = options[options != best[rank]]
            run.report(cache.state.value)


def sample_greedy(run: Run, cache: GainCache, structure: ConstraintStructure) -> None:
    """Feldman, Harshaw and Karbasi 2017: greedy on one option in p + 1, under p matroids."""
    problem = run.problem
    drawn = run.rng.random(len(problem.candidates)) < 1 / ((structure.matroids or 1) + 1)
    scale = None if structure.matroids else problem.inverse_cost
    grow(run, cache, problem.candidates[drawn], scale, ranked=False)


def typed_greedy(run: Run, cache: GainCache, structure: ConstraintStructure) -> None:
    """Iwata, Tanigawa and Yoshida 2016: each item in turn draws a type, by the types' gains."""
    problem = run.problem
    starts = np.flatnonzero(np.diff(problem.packing.slot[problem.candidates])) + 1
    for options in np.split(problem.candidates, starts):
        cache.refresh(options)
        gains = cache.gains[options]
        if gains.max() > 0:
            odds = np.cumsum(_odds(gains, problem.has(Property.MONOTONE)))
            cache.add(int(options[np.searchsorted(odds, run.rng.random() * odds[-1], "right")]))
            run.report(cache.state.value)


def _odds(gains: Floats, monotone: bool) -> Floats:
    shares: Floats = np.maximum(gains, 0) / gains.max()
    gaining = np.count_nonzero(shares)
    if monotone:
        return shares ** (len(gains) - 1)
    if gaining <= 2:
        return shares
    odds = np.zeros(len(gains))
    halvings = np.minimum(np.arange(1, gaining + 1), gaining - 1)
    odds[np.argsort(-gains, kind="stable")[:gaining]] = 0.5**halvings
    return odds
