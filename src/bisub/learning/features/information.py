"""Chooses the columns that say most about a label."""

from numbers import Real

import numpy as np

from bisub.core.errors import InputError
from bisub.core.selection import Selection
from bisub.learning.features.problem import FeatureProblem
from bisub.objectives.information.binning import binned
from bisub.objectives.information.naive_bayes import DAMPING, NaiveBayesInformation


def by_information(problem: FeatureProblem, bins: int = 5, damping: float = DAMPING) -> Selection:
    """Maximize `NaiveBayesInformation`, taking constants and copies only to make up the count."""
    columns, request, (target, *others) = problem.columns, problem.request, problem.targets
    if others:
        raise InputError(f"information gain takes one target, not {len(problem.targets)}")
    if target.is_class:
        labels = target.labels
    else:
        labels = binned(target.values[:, None], bins, np.zeros(1, bool))[0].ravel().astype(np.int64)
    groups, categorical = problem.groups(columns.source), list(columns.levels)
    objective = NaiveBayesInformation(columns.values, labels, bins, categorical, groups, damping)
    # A copy gains exactly 0, which would beat a new column that the model scores just below 0.
    spare = [] if request.constraints else _constants_and_copies(objective, problem)
    best = problem.solve(objective, exclude=problem.exclude + spare)
    if spare and request.budget is None and isinstance(request.k, Real) and len(best) < request.k:
        return problem.solve(objective, keep=best.items, method="auto", seed=0)
    return best


def _constants_and_copies(objective: NaiveBayesInformation, problem: FeatureProblem) -> list[int]:
    """The constants, and all but the cheapest of each set of copies, unless they are kept."""
    groups, originals = objective.groups, objective.original[objective.groups.columns].tolist()
    start, costs = groups.start.tolist(), problem.costs
    ranked = range(problem.n_items) if costs is None else costs.argsort(stable=True).tolist()
    kept, excluded = set(problem.keep), set(problem.exclude)
    seen, spare = {frozenset({-1})}, []
    for item in [*kept, *(item for item in ranked if item not in kept and item not in excluded)]:
        content = frozenset([-1, *originals[start[item] : start[item + 1]]])
        if content in seen and item not in kept:
            spare.append(item)
        seen.add(content)
    return spare
