"""Distance, impact and coverage as one problem: the least total penalty that the clients pay."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.memory import require_memory
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.core.runtime import overtime
from bisub.objectives.similarity.facility_location import FacilityLocation
from bisub.siting.search.solver import coverage_of

_BYTES_PER_CELL = 24


@dataclass(frozen=True, eq=False)
class Penalties:
    """What each client pays under any choice of sites: the least penalty that is open to it.

    A penalty is a weighted distance or, in a covering problem, the weight of an uncovered client.
    The least that a client can ever pay is its *floor*, and what it pays above that its *excess*.

    Attributes:
        options: The sites, each in the types that it offers.
        option: The option at one end of each link.
        client: The client at its other end.
        served: For each link, what the client pays if that option is chosen.
        unserved: For each client, what it pays if no site serves it. Infinite if one must.
        unit: A step of which every penalty is a multiple, or 0.
        is_coverage: Whether every link is free, so that a client is simply covered or not.
    """

    options: Options
    option: Ints
    client: Ints
    served: Floats
    unserved: Floats
    unit: float = 0.0
    is_coverage: bool = False

    @cached_property
    def floors(self) -> Floats:
        """For each client, what it pays if every option is chosen, or 0 if that is infinite."""
        return np.nan_to_num(self._least(slice(None)), posinf=0.0)

    def paid(self, chosen: Ints) -> Floats:
        """What each client pays if these options are chosen."""
        return self._least(np.isin(self.option, chosen, kind="table"))

    def changed(self, change: Callable[[Floats, Ints], Floats]) -> Self:
        """With `change(penalties, their clients)` in place of the penalties."""
        unserved = change(self.unserved, np.arange(len(self.unserved)))
        return replace(self, served=change(self.served, self.client), unserved=unserved, unit=0.0)

    def savings(self, ceilings: Floats) -> Floats:
        """For each link, how far its excess is below its client's ceiling."""
        return ceilings[self.client] - (self.served - self.floors[self.client])

    @overtime()
    def objective(self, ceilings: Floats) -> tuple[Objective, float]:
        """An objective whose greatest value is the least excess, with each client's cut off.

        Args:
            ceilings: For each client, the most excess that is counted.

        Returns:
            The objective, and the value that it would have if there were no excess at all.
        """
        scale, floor = float(ceilings.sum()), float(self.floors.sum())
        if self.is_coverage:
            return coverage_of(self.options, self.option, self.client, ceilings), scale
        # With the floors, a gap is a share of the whole total. Huge ones would only cost digits.
        top = -floor if floor <= scale else 0.0
        rows = self._rows(self.savings(ceilings))
        ones = np.ones(len(ceilings))
        objective = FacilityLocation.from_rows(self.options, rows, ones, top - scale)
        objective.rounding = replace(objective.rounding, unit=self.unit)
        return objective, top

    def _least(self, links: Any) -> Floats:
        least = self.unserved.copy()
        np.minimum.at(least, self.client[links], self.served[links])
        return least

    def _rows(self, savings: Floats) -> Any:
        """The links' savings as a matrix of options by clients, sparse if few are positive."""
        shape = len(self.options), len(self.unserved)
        cells: Ints = self.option * shape[1] + self.client
        n_useful = np.count_nonzero(savings > 0)
        if 4 * n_useful > shape[0] * shape[1]:
            job = f"a matrix of {shape[0]:,} sites by {shape[1]:,} clients"
            require_memory(_BYTES_PER_CELL * shape[0] * shape[1], job, "leave out distant pairs")
            rows = np.zeros(shape)
            np.maximum.at(rows.ravel(), cells, savings)
            return rows
        from scipy import sparse

        order = np.argsort(-savings)[:n_useful]
        best = order[np.unique(cells[order], return_index=True)[1]]
        return sparse.csr_array((savings[best], np.divmod(cells[best], shape[1])), shape)
