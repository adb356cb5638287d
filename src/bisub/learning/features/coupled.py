"""Chooses columns and gives each to exactly one of several targets (section 6 of the paper)."""

import math
from collections import Counter
from typing import Any

import numpy as np

from bisub.core.constraints import AtMost
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.core.selection import Selection
from bisub.learning.features.design_matrix import design_matrix
from bisub.learning.features.problem import FeatureProblem
from bisub.learning.features.regression import mean_r_squared
from bisub.objectives.combinators.per_type import PerType
from bisub.objectives.information.biset_information import BisetInformation

_WIDEST_BISET = 10_000


def by_coupled_regression(problem: FeatureProblem) -> Selection:
    """Maximize the mean R² of targets that are each predicted from their own columns.

    Under a plain count, every target gets a column if the count allows, and an even split is
    preferred to an uneven one that gains no more than chance would.
    """
    names: list[Any] = [target.name for target in problem.targets]
    objective = PerType(dict(zip(names, mean_r_squared(problem)[1], strict=True)))
    best = free = problem.solve(objective)
    if not np.isscalar(problem.request.k) or problem.request.budget is not None:
        return free
    share = math.ceil(len(free) / len(names))
    excess = sum(max(len(own) - share, 0) for own in free.sets.values())
    if excess and not problem.keep and not problem.request.constraints:
        even = problem.solve(objective, AtMost(dict.fromkeys(names, share)))
        # The best of p useless columns explains about 2 log(p) / n of what a target has left.
        n_rows = len(problem.columns.values)
        chance = 2 * math.log(problem.n_items) / n_rows * (1 - even.value) / len(names)
        if len(even) == len(free) and free.value - even.value < excess * chance:
            best = even
    if counts := _shared_out(best, problem.keep):
        best = problem.solve(objective, AtMost(counts))
    return free if best is free else best.with_bounds(free.upper_bound)


def _shared_out(best: Selection, keep: Any) -> dict[str, int] | None:
    """Counts under which the least useful picks go to the targets that have none, if any do."""
    counts = Counter(best.types.tolist())
    waiting = [name for name in best.type_names if not counts[name]]
    n_kept = sum(map(len, keep.values())) if isinstance(keep, dict) else len(keep)
    moved = False
    for giver in reversed(best.types[n_kept:].tolist()):
        if waiting and counts[giver] > 1:
            counts[giver] -= 1
            counts[waiting.pop(0)] = 1
            moved = True
    return {name: counts[name] for name in best.type_names} if moved else None


def by_biset(problem: FeatureProblem) -> Selection:
    """Maximize the paper's `BisetInformation`, on the covariance of the columns and the targets."""
    (matrix, _), targets, width = design_matrix(problem), problem.targets, problem.n_items
    wanted = np.hstack([target.standardized() for target in targets])
    if matrix.shape[1] != width or wanted.shape[1] != len(targets):
        raise InputError(
            "the biset criterion takes columns of numbers, without groups, and targets that are "
            "numbers or have two classes"
        )
    if width > _WIDEST_BISET:
        raise InputError(f"the biset criterion takes at most {_WIDEST_BISET:,} columns")
    size = width + len(targets)
    job = f"the biset criterion on {width:,} columns"
    require_memory(8 * size * (3 * len(matrix) + 2 * size), job, "use the variance criterion")
    joint = np.hstack([wanted, matrix])
    positions: dict[Any, int] = {target.name: n for n, target in enumerate(targets)}
    covariance = np.cov(joint - joint[0], rowvar=False, bias=True)
    return problem.solve(BisetInformation(covariance, positions))
