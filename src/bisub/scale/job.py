"""What a caller asked for, in the form in which any block of rows can be solved."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Ints, whole_number
from bisub.core.errors import InputError
from bisub.core.objective import Objective
from bisub.core.selection import Selection, Status
from bisub.scale.blocks import Block
from bisub.scale.limits import Limits
from bisub.solvers.maximize import maximize
from bisub.solvers.methods import solver_named
from bisub.solvers.request import checked_objective

MakeObjective = Callable[[Any], Objective]

_PROBED_ROWS = 80


class Solved(NamedTuple):
    selection: Selection
    """Its items are places in the block that was solved."""
    numbers: Ints
    """The row of each pick."""
    block: Block
    """Those rows."""


class Nature(NamedTuple):
    """How the value of some chosen rows depends on the other rows of their block."""

    types: tuple[str, ...]
    has_clients: bool
    """Whether it does at all, as when each row is also a client to be represented."""
    adds_up: bool
    """Whether each other row then adds a term of its own, so that blocks can be added up."""

    def require_sum(self) -> None:
        if not self.adds_up:
            raise InputError(
                "the objective depends on which rows share a block, so blocks cannot be combined;"
                " fix whatever it fits to the data, such as width= for 'euclidean' or 'rbf'"
            )


@dataclass(frozen=True)
class Job:
    make_objective: MakeObjective
    limits: Limits
    method: str
    fill: bool
    seed: int

    def __post_init__(self) -> None:
        if isinstance(self.make_objective, Objective) or not callable(self.make_objective):
            raise InputError("make_objective must be a function from some rows to an objective")
        solver_named(self.method)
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
        picked = block.take(np.unique(selection.items))
        return Solved(selection, block.numbers[selection.items], picked)

    def nature(self, block: Block) -> Nature:
        """Found by valuing a few rows alone, beside two other sets of rows, and beside both."""
        few = np.arange(0, block.size, math.ceil(block.size / _PROBED_ROWS))
        picks = few[::4]
        # One set holds copies of the picks, which are like them even where nothing else is.
        left, right = np.append(picks, few[1::4]), few[2::4]
        values = []
        for others in ([], [left], [right], [left, right]):
            objective = self.objective(block.take(np.concatenate([picks, *others])))
            types, items = objective.options.types, np.arange(len(picks))
            values.append(objective.evaluate(items * len(types) + items % len(types)))
        alone, one, other, both = values
        noise = 1e-7 * max(map(abs, values))
        return Nature(types, bool(np.ptp(values) > noise), abs(one + other - alone - both) <= noise)


def _renumbered(message: str, block: Block) -> str:
    """An objective names a bad entry by its row in the block, which the caller never sees."""

    def in_whole(match: re.Match[str]) -> str:
        return str(block.numbers[int(match[0])]) if int(match[0]) < block.size else match[0]

    return (
        message
        if message.startswith("clients")
        else re.sub(r"(?<=\[)\d+(?=, \d+\])", in_whole, message)
    )
