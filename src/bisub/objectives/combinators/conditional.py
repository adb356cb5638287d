"""What a set adds to items already held, and what it shares with a query, for any objective."""

from typing import Any

import numpy as np

from bisub.core.arrays import Ints, MatrixLike
from bisub.core.errors import InputError
from bisub.core.objective import Objective, checked_objective
from bisub.core.options import Items, Options
from bisub.core.properties import Property
from bisub.core.vector_columns import unpacked_vectors
from bisub.objectives.combinators.reindexed import NOTHING, Reindexed
from bisub.objectives.combinators.sums import WeightedSum


class ConditionalGain(Reindexed):
    """f(S | held) = f(S ∪ held) − f(held): what a set adds to what you already have.

    Unlike `keep`, the held items are not in the result and use up no constraint.

    Args:
        objective: The function f.
        held: Item numbers, or a dict of them by type; or new rows like the objective's data.

    Raises:
        InputError: Rows were given to an objective that takes no new rows.

    Examples:
        >>> import bisub
        >>> cover = bisub.Coverage([["a", "b"], ["a", "b", "c"], ["d", "e"]])
        >>> bisub.maximize(bisub.ConditionalGain(cover, [0]), bisub.AtMost(1)).items.tolist()
        [2]
    """

    def __init__(self, objective: Objective, held: Items | MatrixLike) -> None:
        whole, chosen = _with_options(objective, held, "held")
        super().__init__(
            whole, objective.options, _source(objective.options, whole, chosen), chosen
        )


class MutualInformation(WeightedSum):
    """I(S; query) = f(S) − f(S | query): the part of a set's value that the query also has.

    Maximizing it picks items that are relevant to the query, and unlike each other.

    Args:
        objective: The function f.
        query: Item numbers, or a dict of them by type; or new rows like the objective's data.

    Raises:
        InputError: Rows were given to an objective that takes no new rows.

    Examples:
        >>> import bisub
        >>> cover = bisub.Coverage([["a", "b"], ["b", "c", "d"], ["e"]])
        >>> bisub.MutualInformation(cover, [0])({1, 2})
        1.0
    """

    def __init__(self, objective: Objective, query: Items | MatrixLike) -> None:
        options, (whole, asked) = objective.options, _with_options(objective, query, "query")
        alone, given = (
            Reindexed(whole, options, _source(options, whole, held), held)
            for held in (asked[:0], asked)
        )
        known = Property.UNKNOWN
        if Property.SUBMODULAR in whole.properties:
            # An item of the query gains what it would under f, so it falls as f does.
            if len(whole.options) > len(options) or Property.MONOTONE in whole.properties:
                known |= Property.MONOTONE | Property.NON_NEGATIVE
            if Property.SUBMODULAR_INFORMATION in whole.properties:
                known |= Property.SUBMODULAR
        super().__init__([(1.0, alone), (-1.0, given)], known)


def _source(options: Options, whole: Objective, held: Ints) -> Ints:
    """An option adds nothing if it is held, or if its item is and may not have two types."""
    numbers = np.arange(len(options))
    if Property.SUBMODULAR in whole.properties:
        return np.where(np.isin(numbers, held), NOTHING, numbers)
    return np.where(np.isin(options.item, whole.options.item[held]), NOTHING, numbers)


def _with_options(objective: Objective, given: Any, name: str) -> tuple[Objective, Ints]:
    """An objective that has an option for each row or item given, and those options."""
    options, given = checked_objective(objective).options, unpacked_vectors(given, name)
    nested = isinstance(given, list | tuple) and given and hasattr(given[0], "__len__")
    if nested or len(getattr(given, "shape", ())) == 2:
        if (whole := objective.extended(given)) is None:
            kind = type(objective).__name__
            raise InputError(f"this {kind} takes no new rows; name items by number")
        return whole, np.arange(len(options), len(whole.options))
    matches = options.matching(given, name)
    if any(len(match) != 1 for match in matches):
        raise InputError(f"{name} must say which type each item has: give a dict by type")
    return objective, np.array([match[0] for match in matches], dtype=np.int64)
