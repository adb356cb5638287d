"""Chooses the columns from which a linear model best predicts one or more targets."""

import math
from dataclasses import replace

import numpy as np

from bisub.core.errors import unknown
from bisub.learning.columns import Columns
from bisub.learning.limits import choose
from bisub.learning.rules import Choice, Items, Rules
from bisub.learning.targets import Target
from bisub.objectives.information.matching_pursuit import MatchingPursuit
from bisub.objectives.information.variance_reduction import VarianceReduction
from bisub.solvers.methods.registry import METHODS


def mean_r_squared(
    columns: Columns, targets: list[Target], items: Items
) -> tuple[VarianceReduction, list[VarianceReduction]]:
    """The mean R² over the targets, and each target's part of it."""
    parts = [target.standardized() / math.sqrt(len(targets)) for target in targets]
    matrix, source = columns.numeric()
    groups = None if len(items) == len(source) else items.of_column[source]
    whole = VarianceReduction(matrix, np.hstack(parts), groups)
    owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    return whole, [whole.for_targets(np.flatnonzero(owner == t)) for t in range(len(parts))]


def by_regression(
    columns: Columns, targets: list[Target], rules: Rules, certify: bool = False
) -> Choice:
    if rules.method not in (methods := [*METHODS, "omp"]):
        raise unknown("method", rules.method, methods)
    items = Items(columns, rules)
    objective, _ = mean_r_squared(columns, targets, items)
    if certify:
        objective = objective.certified()
    settings = {"keep": items.keep, "exclude": items.exclude, "seed": rules.seed}
    if rules.method != "omp":
        return items.choice(choose(objective, items.constraints, method=rules.method, **settings))
    best = choose(MatchingPursuit(objective), items.constraints, method="greedy", **settings)
    oracle, values = objective.oracle(), [0.0]
    for item in best.items.tolist():
        oracle.add(item)
        values.append(oracle.value)
    return items.choice(replace(best, gains=np.diff(values), method="omp"))
