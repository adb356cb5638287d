"""Values one selection on rows that were not in the block where it was made.

With f_R the objective made from rows R, and S the chosen rows, the whole data's value is
f_S(S) plus, for each block B, f_{S ∪ B}(S) − f_S(S).
"""

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.objective import Objective, Oracle
from bisub.core.properties import Property
from bisub.scale.block_solver import BlockSolution, BlockSolver
from bisub.scale.blocks import Block
from bisub.scale.dependence import require_equal

_CLIENTS_AT_ONCE = 1024


def value_alone(solver: BlockSolver, solved: BlockSolution) -> Floats:
    """The selection's value and then each pick's gain, with no rows but the chosen ones."""
    return _value_on(solver, solved, solved.picked)


def _value_on(solver: BlockSolver, solved: BlockSolution, block: Block) -> Floats:
    objective, chosen = solver.objective(block), block.options_of(solved.selection)
    return np.append(objective.evaluate(chosen), np.diff(_replay(objective, chosen)[1]))


def value_added(solver: BlockSolver, solved: BlockSolution, clients: Block) -> Floats:
    """What these rows add to `value_alone`. Few go at once, since the cost is quadratic."""
    alone = value_alone(solver, solved)
    others = np.flatnonzero(~clients.is_among(solved.picked.numbers))
    added, step = np.zeros_like(alone), max(_CLIENTS_AT_ONCE, 2 * solved.picked.size)
    for first in range(0, len(others), step):
        block = Block.join([solved.picked, clients.take(others[first : first + step])])
        added += _value_on(solver, solved, block) - alone
    return added


def greatest_gains(
    solver: BlockSolver, solved: BlockSolution, rows: Block, count: int
) -> Floats | None:
    """The `count` greatest gains of these rows beside the selection, rounded up.

    Returns `None` if the objective is not monotone and submodular, since gains then bound nothing.
    """
    block = Block.join([solved.picked, rows])
    objective, chosen = solver.objective(block), block.options_of(solved.selection)
    require_equal(objective, objective.evaluate(chosen), solved.selection.value)
    if Property.MONOTONE | Property.SUBMODULAR not in objective.properties:
        return None
    if not count:
        return np.empty(0)
    oracle, _ = _replay(objective, chosen)
    gains = np.zeros(len(objective.options))
    own = np.flatnonzero(block.is_among(rows.numbers)[objective.options.item])
    options = np.setdiff1d(own, chosen, assume_unique=True)
    gains[options] = oracle.gains(options)
    bests: Floats = np.sort(gains.reshape(block.size, -1).max(axis=1))[::-1][:count]
    return bests + objective.rounding.error(oracle.value + bests.sum())


def _replay(objective: Objective, chosen: Ints) -> tuple[Oracle, list[float]]:
    """An oracle that holds these options, and its value before and after each was added."""
    oracle = objective.oracle()
    values = [oracle.value]
    for option in chosen.tolist():
        oracle.add(option)
        values.append(oracle.value)
    return oracle, values
