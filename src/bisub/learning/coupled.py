"""Chooses columns and gives each to exactly one of several targets (section 6 of the paper)."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bisub.core.constraints import AtMost
from bisub.core.errors import InputError, unknown
from bisub.core.memory import require_memory
from bisub.core.objective import Objective
from bisub.core.selection import Selection, Status
from bisub.learning.columns import Columns
from bisub.learning.limits import choose
from bisub.learning.regression import mean_r_squared
from bisub.learning.rules import Choice, Items, Rules
from bisub.learning.targets import Target
from bisub.objectives.combinators.per_type import PerType
from bisub.objectives.information.biset_information import BisetInformation

CRITERIA = ("variance", "biset")

_WIDEST_BISET = 10_000


def coupled(
    columns: Columns, targets: list[Target], rules: Rules, criterion: str = "variance"
) -> Choice:
    if criterion not in CRITERIA:
        raise unknown("criterion", criterion, CRITERIA)
    items = Items(columns, rules)
    names: list[Any] = [target.name for target in targets]
    objective: Objective
    if criterion == "biset":
        objective = _biset(columns, targets, items)
    else:
        objective = PerType(
            dict(zip(names, mean_r_squared(columns, targets, items)[1], strict=True))
        )
    solve = partial(
        choose,
        objective,
        keep=items.keep,
        exclude=items.exclude,
        method=rules.method,
        seed=rules.seed,
    )
    best = free = solve(items.constraints)
    if criterion == "biset" or not np.isscalar(rules.k) or rules.budget is not None:
        return items.choice(best)
    share = math.ceil(len(free) / len(names))
    excess = sum(max(len(own) - share, 0) for own in free.sets.values())
    if excess and not items.keep and not rules.constraints:
        even = solve([*items.constraints, AtMost(dict.fromkeys(names, share))])
        # The best of p useless columns explains about 2 log(p) / n of what a target has left.
        chance = 2 * math.log(len(items)) / len(columns.values) * (1 - even.value) / len(names)
        if len(even) == len(free) and free.value - even.value < excess * chance:
            best = even
    if counts := _shared_out(best, items.keep):
        best = solve([*items.constraints, AtMost(counts)])
    if best is not free:
        best = replace(best, upper_bound=free.upper_bound, guarantee=None, status=Status.FINISHED)
    return items.choice(best)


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


def _biset(columns: Columns, targets: list[Target], items: Items) -> BisetInformation:
    matrix, _ = columns.numeric()
    wanted = np.hstack([target.standardized() for target in targets])
    if matrix.shape[1] != len(items) or wanted.shape[1] != len(targets):
        raise InputError(
            "the biset criterion takes columns of numbers, without groups, and targets that are "
            "numbers or have two classes"
        )
    if len(items) > _WIDEST_BISET:
        raise InputError(f"the biset criterion takes at most {_WIDEST_BISET:,} columns")
    size = len(items) + len(targets)
    job = f"the biset criterion on {len(items):,} columns"
    require_memory(8 * size * (3 * len(matrix) + 2 * size), job, "use the variance criterion")
    joint = np.hstack([wanted, matrix])
    places: dict[Any, int] = {target.name: place for place, target in enumerate(targets)}
    return BisetInformation(np.cov(joint - joint[0], rowvar=False, bias=True), places)
