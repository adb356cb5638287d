"""Chooses the columns that say most about a label."""

from numbers import Real

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.errors import InputError
from bisub.learning.columns import Columns
from bisub.learning.limits import choose
from bisub.learning.rules import Choice, Items, Rules
from bisub.learning.targets import Target
from bisub.objectives.information.binning import binned
from bisub.objectives.information.naive_bayes import DAMPING, NaiveBayesInformation


def by_information(
    columns: Columns, targets: list[Target], rules: Rules, bins: int = 5, damping: float = DAMPING
) -> Choice:
    if len(targets) > 1:
        raise InputError(f"information gain takes one target, not {len(targets)}")
    items = Items(columns, rules)
    objective = NaiveBayesInformation(
        columns.values,
        _labels(targets[0], bins),
        bins,
        np.flatnonzero(columns.categorical),
        None if len(items) == len(columns.source) else items.of_column[columns.source],
        damping,
    )
    settings = {"method": rules.method, "seed": rules.seed}
    # A copy gains exactly 0, which would beat a new column that the model scores just below 0.
    spare = [] if rules.constraints else _spare(objective, items)
    best = choose(
        objective, items.constraints, keep=items.keep, exclude=items.exclude + spare, **settings
    )
    if spare and rules.budget is None and isinstance(rules.k, Real) and len(best) < rules.k:
        best = choose(objective, items.constraints, keep=best.items, exclude=items.exclude)
    return items.choice(best)


def _labels(target: Target, bins: int) -> Ints:
    if target.is_class:
        return target.labels
    states, _ = binned(target.values[:, None], bins, np.zeros(1, dtype=bool))
    return states.ravel().astype(np.int64)


def _spare(objective: NaiveBayesInformation, items: Items) -> list[int]:
    """The constants, and all but the cheapest of each set of copies, unless they are kept."""
    groups, originals = objective.groups, objective.original[objective.groups.columns].tolist()
    start = groups.start.tolist()
    ranked = range(len(items)) if items.costs is None else items.costs.argsort(stable=True).tolist()
    kept, banned = set(items.keep), set(items.exclude)
    seen, spare = {frozenset({-1})}, []
    for item in [*kept, *(item for item in ranked if item not in kept and item not in banned)]:
        content = frozenset([-1, *originals[start[item] : start[item + 1]]])
        if content in seen and item not in kept:
            spare.append(item)
        seen.add(content)
    return spare
