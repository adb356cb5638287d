"""Randomised algorithms for functions that need not be monotone.

Each returns a ledger, which greedy then completes. That can only add to the value.
"""

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.properties import Property
from bisub.core.runtime import checkpoint
from bisub.core.selection import Guarantee
from bisub.solvers import guarantees
from bisub.solvers.bounds import bound_from_gains
from bisub.solvers.greedy import grow
from bisub.solvers.leaders import best_gains
from bisub.solvers.ranking import Ledger
from bisub.solvers.run import Run
from bisub.solvers.shape import Shape, shape_of


def randomized(run: Run) -> Guarantee | None:
    """Whichever algorithm fits the constraints. Sample greedy runs under any."""
    problem = run.problem
    shape = shape_of(problem)
    algorithm, guarantee = sample_greedy, guarantees.sample_greedy_guarantee(problem, shape)
    typed = guarantees.typed_greedy_guarantee(problem, shape)
    if typed or (shape.unlimited and shape.rivals and not guarantee):
        algorithm, guarantee = typed_greedy, typed
    elif shape.unlimited and not shape.rivals:
        algorithm, guarantee = double_greedy, guarantees.double_greedy_guarantee(problem, shape)
    elif shape.only_total and not shape.rivals:
        algorithm, guarantee = random_greedy, guarantees.random_greedy_guarantee(problem, shape)
    run.begin(algorithm.__name__.replace("_", " "))
    ledger = Ledger(problem, problem.start())
    bound_from_gains(run, ledger)
    try:
        algorithm(run, ledger, shape)
        grow(run, ledger, problem.candidates)
    finally:
        run.offer(ledger.state.chosen, ledger.state.value)
        if run.best == ledger.state.chosen:
            run.best_gains = None  # The order of these picks is chance, not importance.
    bound_from_gains(run, ledger)
    return guarantee


def double_greedy(run: Run, ledger: Ledger, shape: Shape) -> None:
    """Buchbinder et al. 2012: each option joins a growing set or leaves a shrinking one."""
    problem = run.problem
    objective, candidates = problem.objective, problem.candidates
    if ledger.state.removes:
        shrinking = problem.state_of(candidates.tolist())
    else:
        held = np.concatenate((problem.kept, candidates))
        value = objective.evaluate(held)
    for option in candidates.tolist():
        ledger.refresh(np.array([option]))
        if ledger.state.removes:
            loss = shrinking.losses(np.array([option]))[0]
        else:
            checkpoint()
            loss = value - objective.evaluate(held[held != option])
        joining, leaving = max(ledger.gains[option], 0.0), max(-loss, 0.0)
        if run.rng.random() * (joining + leaving) < joining:
            ledger.add(option)
            run.report(ledger.state.value)
        elif ledger.state.removes:
            shrinking.remove(option)
        else:
            held, value = held[held != option], value - loss


def random_greedy(run: Run, ledger: Ledger, shape: Shape) -> None:
    """Buchbinder et al. 2014: k times, draw one of the k best options, and take it if it gains."""
    k, options = int(shape.total), run.problem.candidates
    for rank in run.rng.integers(max(k, 1), size=k).tolist():
        best, gains = best_gains(ledger, options, rank + 1)
        if rank < len(best) and gains[rank] > 0:
            ledger.add(int(best[rank]))
            options = options[options != best[rank]]
            run.report(ledger.state.value)


def sample_greedy(run: Run, ledger: Ledger, shape: Shape) -> None:
    """Feldman, Harshaw and Karbasi 2017: greedy on one option in p + 1, under p matroids."""
    problem = run.problem
    drawn = run.rng.random(len(problem.candidates)) < 1 / ((shape.matroids or 1) + 1)
    grow(run, ledger, problem.candidates[drawn], None if shape.matroids else _thrift(run))


def typed_greedy(run: Run, ledger: Ledger, shape: Shape) -> None:
    """Iwata, Tanigawa and Yoshida 2016: each item in turn draws a type, by the types' gains."""
    problem = run.problem
    starts = np.flatnonzero(np.diff(problem.packing.slot[problem.candidates])) + 1
    for options in np.split(problem.candidates, starts):
        ledger.refresh(options)
        gains = ledger.gains[options]
        if gains.max() > 0:
            odds = np.cumsum(_odds(gains, problem.has(Property.MONOTONE)))
            ledger.add(int(options[np.searchsorted(odds, run.rng.random() * odds[-1], "right")]))
            run.report(ledger.state.value)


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


def _thrift(run: Run) -> Floats | None:
    return None if run.problem.burden is None else 1 / run.problem.burden
