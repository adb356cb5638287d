"""Stochastic greedy (Mirzasoleiman et al. 2015): each pick is the best of a random sample."""

import math

import numpy as np

from bisub.core.selection import Guarantee
from bisub.solvers.bounds import bound_from_gains
from bisub.solvers.guarantees import EPSILON, stochastic_guarantee
from bisub.solvers.leaders import best_gains
from bisub.solvers.ranking import Ledger
from bisub.solvers.run import Run
from bisub.solvers.shape import shape_of


def stochastic(run: Run) -> Guarantee | None:
    run.begin("stochastic")
    problem = run.problem
    shape, ledger = shape_of(problem), Ledger(problem, problem.start())
    bound_from_gains(run, ledger)
    pool = problem.candidates
    if shape.only_total:
        most_picks = min(shape.total, len(pool))
    else:
        most_picks = problem.capacity(np.ones(len(problem.options)))
    size = math.ceil(len(pool) / max(most_picks, 1) * math.log(1 / EPSILON))
    scale = None if problem.burden is None else 1 / problem.burden
    if scale is not None:
        # Cheap options of a good ratio can crowd out one that is worth more than all of them.
        greatest = int(pool[ledger.gains[pool].argmax()])
        run.offer([*ledger.state.chosen, greatest], problem.kept_value + ledger.gains[greatest])
    state, alive = ledger.state, np.ones(len(problem.options), dtype=bool)
    try:
        while len(pool) and not state.tracker.full:
            drawn = pool[np.sort(run.rng.choice(len(pool), min(size, len(pool)), replace=False))]
            sample = state.tracker.allowed(drawn)
            best, score = best_gains(ledger, sample, 1, scale)
            if len(best) and score[0] > 0:
                ledger.add(int(best[0]))
                run.report(state.value)
            else:
                alive[drawn] = False
                pool = pool[alive[pool]]
    finally:
        run.offer(state.chosen, state.value)
    bound_from_gains(run, ledger)
    return stochastic_guarantee(problem, shape)
