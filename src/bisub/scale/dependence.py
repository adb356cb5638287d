"""Checks that an objective depends on the other rows of its block only as it says it does.

An objective knows its own formula, but not what `make_objective` did to the rows before it saw
them, such as dividing them by their greatest. So its statement is checked on every block.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.objective import Objective
from bisub.scale.blocks import Block

T = TypeVar("T")

UNSTATED = BlockDependence(has_clients=True, local_properties=True)
"""What is assumed of an objective that says nothing: each row adds a term of its own, perhaps 0."""
UNSTATED_CAVEAT = (
    "no block_dependence is known for the objective, so the value assumes that each row adds a term"
    " of its own, or nothing"
)

_ROWS_VALUED = 10
_TOLERANCE = 1e-7


class BlocksDisagree(InputError):
    """Blocks of rows cannot be combined in the way that was assumed."""


def trying_stated(stated: BlockDependence | None, search: Callable[[BlockDependence], T]) -> T:
    """Search under what the objective states or, if that is nothing or is false, under `UNSTATED`.

    It can be false because `make_objective` made the rows clients without the objective knowing.
    """
    try:
        return search(stated or UNSTATED)
    except BlocksDisagree:
        if not stated or stated.obstacle:
            raise
    return search(UNSTATED)


def require_no_obstacle(dependence: BlockDependence | None) -> None:
    if dependence and dependence.obstacle:
        raise BlocksDisagree(
            f"the objective cannot be solved one block of rows at a time: {dependence.obstacle}"
        )


def require_equal(objective: Objective, value: float, *terms: float) -> None:
    """Raise unless `value` is the sum of `terms`, up to the objective's rounding."""
    size = max(map(abs, (value, *terms)))
    if abs(value - sum(terms)) > _TOLERANCE * size + 2 * objective.rounding.absolute:
        raise BlocksDisagree(
            "the objective depends on which rows share a block, so blocks cannot be combined; fix"
            " beforehand whatever make_objective fits to its rows, such as a mean, scale or width"
        )


def check_dependence(
    assumed: BlockDependence,
    make: Callable[[Block], Objective],
    block: Block,
    objective: Objective,
    picks: Ints,
) -> None:
    """Value a few rows in the block's `objective`, and again in objectives made from its parts.

    The rows are the last of `picks`, which are worth something whatever the other rows are like,
    and some evenly spaced ones. The first picks are left out, since they often set a fitted scale.
    """
    count = min(_ROWS_VALUED, -(-block.size // 6))
    spaced = np.linspace(0, block.size - 1, count, dtype=np.int64)
    few = np.union1d(picks[-(-len(picks) // 2) :][-count:], spaced)
    n_types = len(objective.options.types)
    types = np.arange(len(few)) % n_types

    def value_beside(others: Ints) -> float:
        positions = np.union1d(few, others)
        return make(block.take(positions)).evaluate(
            np.searchsorted(positions, few) * n_types + types
        )

    whole, alone = objective.evaluate(few * n_types + types), value_beside(few)
    if not assumed.has_clients:
        require_equal(objective, whole, alone)
        return
    first, second = np.array_split(np.arange(block.size), 2)
    require_equal(objective, whole, value_beside(first), value_beside(second), -alone)
