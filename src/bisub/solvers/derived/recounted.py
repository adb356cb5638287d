"""The least cost for a target that must also pass a second, finer count."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bisub.core.runtime import OutOfTime
from bisub.core.selection import Selection, Status

_AIM_GROWTH = *(1.5**attempt for attempt in range(7)), math.inf
"""How many times its shortfall each new aim lies above the last selection's value."""


class RecountedTarget:
    """Keeps the cheapest selection that passes a count which the objective only approximates.

    An objective flatters the selection that was fitted to it. So `raise_aim` asks for more than
    the target until a selection passes, and `lower_cost` then tries smaller budgets. Call both
    inside `until_stopped`.

    Args:
        first: The answer of `cheapest` for the target. Only its lower bound speaks for the target.
        shortfall: How much value a selection lacks on the second count. It passes at 0 or less.
        pruned: Returns a selection that passes, less the picks that it does not need for that.
        unit: A step of which every cost is a multiple, or 0.
        gap: The gap in cost that is small enough.

    Attributes:
        best: The cheapest selection that passes or, failing that, the nearest.
        latest_shortfall: That of the last selection offered.
        stopped: Why the search was cut short, if it was.
    """

    def __init__(
        self,
        first: Selection,
        shortfall: Callable[[Selection], float],
        pruned: Callable[[Selection], Selection],
        unit: float,
        gap: float,
    ) -> None:
        self._shortfall, self._pruned, self._unit, self._gap = shortfall, pruned, unit, gap
        self._least, self._rank = first.lower_bound or 0.0, (math.inf, math.inf, math.inf)
        self.best, self.latest_shortfall = first, math.inf
        self.stopped: Status | None = None
        with self.until_stopped():
            self.offer(first)

    @property
    def reached(self) -> bool:
        return self._rank[0] == 0

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """Leave the block, and note why, once a search in it has been cut short."""
        try:
            yield
        except OutOfTime:
            self.stopped = Status.TIME_LIMIT
        except KeyboardInterrupt:
            self.stopped = Status.INTERRUPTED

    def offer(self, selection: Selection) -> bool:
        """Keep a selection if it is the best so far. Returns whether it passes."""
        self.latest_shortfall = shortfall = self._shortfall(selection)
        if shortfall <= 0:
            selection = self._pruned(selection)
            shortfall = self._shortfall(selection)
        if (rank := (max(shortfall, 0), selection.cost, shortfall)) < self._rank:
            self.best, self._rank = selection, rank
        if selection.status.cut_short:
            raise OutOfTime if selection.status is Status.TIME_LIMIT else KeyboardInterrupt
        return shortfall <= 0

    def raise_aim(self, search: Callable[[float, Selection], Selection], most: float) -> None:
        """Call `search(aim, last selection)` with higher aims, up to `most`, until one passes."""
        found = self.best
        for growth in _AIM_GROWTH:
            if self.reached or found.value >= most * (1 - 1e-12):
                return
            aim = min(found.value + self._shortfall(found) * growth, most)
            self.offer(found := search(aim, found))
            if found.value < aim * (1 - 1e-9):
                return

    def lower_cost(
        self, *searches: Callable[[float], Selection | None], least: float, saving: float = 0.0
    ) -> None:
        """Save at least `saving` again and again, for as long as one of the searches still passes.

        Each search is given a budget of at least `least`, and may return `None` to pass its turn.
        """
        least = max(least, self._least)
        while self.reached and (cost := self.best.cost) * (1 - self._gap) > least:
            budget = cost - max(saving, self._unit, 1e-6 * cost)
            found = (search(max(budget, least)) for search in searches)
            if budget < least * (1 - 1e-12) or not any(
                s is not None and self.offer(s) for s in found
            ):
                return

    def result(self, upper_bound: float | None) -> Selection:
        """The best selection, with this upper bound and what is proved about its cost."""
        best = self.best.with_bounds(upper_bound, self._least, self._gap)
        return best.with_status(self.stopped or (best.status if self.reached else Status.FINISHED))
