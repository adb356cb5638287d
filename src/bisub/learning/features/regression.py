"""Chooses the columns from which a linear model best predicts one or more targets."""

import math
from dataclasses import replace

import numpy as np

from bisub.core.errors import unknown
from bisub.core.selection import Selection
from bisub.learning.features.design_matrix import design_matrix
from bisub.learning.features.problem import FeatureProblem
from bisub.objectives.information.matching_pursuit import MatchingPursuit
from bisub.objectives.information.variance_reduction import VarianceReduction
from bisub.solvers.methods.registry import METHODS


def mean_r_squared(problem: FeatureProblem) -> tuple[VarianceReduction, list[VarianceReduction]]:
    """The objective that is the mean R² over the targets, and each target's part of it."""
    parts = [target.standardized() / math.sqrt(len(problem.targets)) for target in problem.targets]
    matrix, source = design_matrix(problem)
    whole = VarianceReduction(matrix, np.hstack(parts), problem.groups(source))
    owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    return whole, [whole.for_targets(np.flatnonzero(owner == t)) for t in range(len(parts))]


def by_regression(problem: FeatureProblem, certify: bool = False) -> Selection:
    """Maximize the mean R² of targets that share one set of columns."""
    if (method := problem.request.method) not in (methods := [*METHODS, "omp"]):
        raise unknown("method", method, methods)
    objective, _ = mean_r_squared(problem)
    if certify:
        objective = objective.certified()
    if method != "omp":
        return problem.solve(objective)
    best = problem.solve(MatchingPursuit(objective), method="greedy")
    # Matching pursuit ranks by correlation, but the gains that are reported are those in R².
    oracle, values = objective.oracle(), [0.0]
    for item in best.items.tolist():
        oracle.add(item)
        values.append(oracle.value)
    return replace(best, gains=np.diff(values), method="omp")
