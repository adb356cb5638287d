"""Values one selection on rows that were not in the block where it was made.

With f_R the objective made from rows R, and S the chosen rows, the whole data's value is
f_S(S) plus, for each block B, f_{S ∪ B}(S) − f_S(S).
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.objective import Objective, Oracle
from bisub.core.properties import Property
from bisub.scale.blocks import Block
from bisub.scale.dependence import require_equal
from bisub.scale.job import Job, Solved

_CLIENTS_AT_ONCE = 1024


class Worth(NamedTuple):
    value: float
    gains: Floats

    @staticmethod
    def total(parts: Iterable["Worth"]) -> "Worth":
        values, gains = zip(*parts, strict=True)
        return Worth(float(np.sum(values)), np.sum(gains, axis=0))


def worth_alone(job: Job, solved: Solved) -> Worth:
    return _worth(job, solved, solved.block)


def worth_added(job: Job, solved: Solved, rows: Block) -> Worth:
    """What these rows add as clients. Few at a time, since the cost grows as their square."""
    alone, parts = worth_alone(job, solved), [Worth(0.0, np.zeros(len(solved.numbers)))]
    others = np.flatnonzero(~rows.holds(solved.numbers))
    step = max(_CLIENTS_AT_ONCE, 2 * solved.block.size)
    for first in range(0, len(others), step):
        block = Block.join([solved.block, rows.take(others[first : first + step])])
        value, gains = _worth(job, solved, block)
        parts.append(Worth(value - alone.value, gains - alone.gains))
    return Worth.total(parts)


def greatest_gains(job: Job, solved: Solved, rows: Block, count: int) -> Floats | None:
    """The most that any `count` of these rows would each add, rounded up, if that bounds f."""
    block = Block.join([solved.block, rows])
    objective = job.objective(block)
    chosen = _options(solved, block)
    require_equal(objective, objective.evaluate(chosen), solved.selection.value)
    if Property.MONOTONE | Property.SUBMODULAR not in objective.properties:
        return None
    if not count:
        return np.empty(0)
    oracle, _ = _replay(objective, chosen)
    gains = np.zeros(len(objective.options))
    open_to = ~np.isin(block.numbers, solved.numbers) | block.holds(rows.numbers)
    options = np.setdiff1d(np.flatnonzero(open_to[objective.options.item]), chosen, True)
    gains[options] = oracle.gains(options)
    bests = np.sort(gains.reshape(block.size, -1).max(axis=1))[::-1][:count]
    rounded: Floats = bests + rounding_of(objective, oracle.value + bests.sum())
    return rounded


def rounding_of(objective: Objective, value: float) -> float:
    return objective.rounding.error(value)


def _worth(job: Job, solved: Solved, block: Block) -> Worth:
    objective, chosen = job.objective(block), _options(solved, block)
    return Worth(objective.evaluate(chosen), np.diff(_replay(objective, chosen)[1]))


def _options(solved: Solved, block: Block) -> Ints:
    n_types = len(solved.selection.type_names)
    return block.places(solved.numbers) * n_types + solved.selection.options % n_types


def _replay(objective: Objective, chosen: Ints) -> tuple[Oracle, list[float]]:
    oracle = objective.oracle()
    values = [oracle.value]
    for option in chosen.tolist():
        oracle.add(option)
        values.append(oracle.value)
    return oracle, values
