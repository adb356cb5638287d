"""What a caller asked for, in the form in which any block of rows can be solved."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.objective import Objective, checked_objective
from bisub.core.selection import Selection, Status
from bisub.core.validation import whole_number
from bisub.scale.blocks import Block
from bisub.scale.dependence import check_dependence, require_no_obstacle
from bisub.scale.limits import Limits
from bisub.solvers.api import maximize
from bisub.solvers.methods.registry import method_named

MakeObjective = Callable[[Any], Objective]


class Solved(NamedTuple):
    selection: Selection
    """Its items are places in the block that was solved."""
    numbers: Ints
    """The row of each pick."""
    block: Block
    """Those rows."""


@dataclass(frozen=True)
class Job:
    make_objective: MakeObjective
    limits: Limits
    method: str
    fill: bool
    seed: int
    dependence: BlockDependence | None = None
    """What the combining of blocks assumes, or `None` while all the rows are in one block."""

    def __post_init__(self) -> None:
        if isinstance(self.make_objective, Objective) or not callable(self.make_objective):
            raise InputError("make_objective must be a function from some rows to an objective")
        method_named(self.method)
        whole_number(self.seed, "seed")

    def objective(self, block: Block) -> Objective:
        try:
            objective = checked_objective(self.make_objective(block.data()))
        except InputError as error:
            raise InputError(_renumbered(str(error), block)) from None
        options = objective.options
        if (options.n_items, len(options)) != (block.size, block.size * len(options.types)):
            raise InputError(
                f"make_objective must make one item of each row, but it made {options.n_items}"
                f" of {block.size}"
            )
        if self.dependence:
            require_no_obstacle(objective.block_dependence())
        return objective

    def solve(
        self,
        block: Block,
        among: Ints | None = None,
        objective: Objective | None = None,
        method: str = "greedy",
        start: Ints | tuple[()] = (),
    ) -> Solved:
        """Choose from the rows numbered `among`, or from all. The kept rows here are chosen."""
        objective = objective or self.objective(block)
        barred = np.empty(0, np.int64) if among is None else np.flatnonzero(~block.holds(among))
        selection = maximize(
            objective,
            *self.limits.on(block),
            method=method,
            keep=self.limits.keep_in(block),
            exclude=self.limits.exclude_in(block, barred, objective.options.types),
            fill=self.fill,
            start=start,
            seed=self.seed,
        )
        if selection.status is Status.INTERRUPTED:
            raise KeyboardInterrupt  # An answer for some of the rows is no answer.
        if self.dependence and block.size:
            check_dependence(self.dependence, self.objective, block, objective, selection.items)
        picked = block.take(np.unique(selection.items))
        return Solved(selection, block.numbers[selection.items], picked)


def _renumbered(message: str, block: Block) -> str:
    """An objective names a bad entry by its row in the block, which the caller never sees."""

    def in_whole(match: re.Match[str]) -> str:
        return str(block.numbers[int(match[0])]) if int(match[0]) < block.size else match[0]

    return (
        message
        if message.startswith("clients")
        else re.sub(r"(?<=\[)\d+(?=, \d+\])", in_whole, message)
    )
