"""A proved optimum: by enumeration, a linear model or generated cuts, starting from `auto`."""

import math
from dataclasses import replace

from bisub.core.abilities import Linearizes
from bisub.core.arrays import Ints
from bisub.core.errors import InputError
from bisub.core.properties import Property
from bisub.core.selection import Guarantee
from bisub.solvers.auto import search
from bisub.solvers.branching import branch_and_bound
from bisub.solvers.dual import Dual
from bisub.solvers.enumeration import count_sets, enumerate_sets
from bisub.solvers.problem import Problem
from bisub.solvers.run import OPTIMAL_GAP, Run

MOST_SETS = 5_000_000
"""The most sets to enumerate. Where gains diminish, few of them are ever evaluated."""
_MOST_BRANCHES = 3000


def check_provable(problem: Problem) -> None:
    linear = isinstance(problem.objective, Linearizes)
    if not (linear or problem.has(Property.ORTHANT_SUBMODULAR) or _enumerable(problem)):
        raise InputError(
            f"exact would have to try over {MOST_SETS:,} sets, since the objective is not known to"
            " be submodular; declare that if it holds, or use method='auto'"
        )


def _enumerable(problem: Problem) -> bool:
    return count_sets(problem, MOST_SETS) <= MOST_SETS


def exact(run: Run) -> Guarantee | None:
    linear = isinstance(run.problem.objective, Linearizes)
    # A better set to start from rules out far more options than the search for it costs.
    if linear and run.settings.target is None:
        run.settings = replace(run.settings, effort=5 * run.settings.effort)
    guarantee, dual = search(run, default_gap=0.0)
    if not run.done and not linear and _enumerable(run.problem):
        enumerate_sets(run)
    elif not run.done:
        _branch_and_cut(run, dual)
    if run.gap <= OPTIMAL_GAP:
        return Guarantee(1.0, False, "exact search")
    return guarantee


def _branch_and_cut(run: Run, dual: Dual | None) -> None:
    from bisub.solvers.branch_and_cut import LeastCost, MostValue

    if dual:
        dual.improve(rounds=200, until=math.inf)
        branch_and_bound(run, dual, _MOST_BRANCHES)
    if run.done:
        return
    objective, target = run.problem.objective, run.settings.target

    def contenders(value: float) -> Ints:
        return dual.contenders(value) if dual else run.problem.candidates

    if target is not None and isinstance(objective, Linearizes):
        LeastCost(run, contenders(target), objective).solve()
        return
    solver = MostValue(run, contenders(run.value + 0.999 * objective.value_unit))
    if dual:
        solver.cut(dual.majorant)
    solver.solve()
