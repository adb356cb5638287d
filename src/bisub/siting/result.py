"""A choice of sites, with its value and its bound in the user's own terms."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.options import ONLY_TYPE
from bisub.core.selection import Selection
from bisub.siting.network import Network


class Goal(StrEnum):
    """What `value` is. Only the first is maximized."""

    COVERED = "covered weight"
    DISTANCE = "total distance"
    IMPACT = "mean impact"
    COST = "cost"


class Site(NamedTuple):
    site: Any
    type: str | None
    cost: float | None
    clients: int
    """The number of clients to which it is the nearest of the chosen."""
    weight: float
    """Their total weight."""


@dataclass(frozen=True, eq=False)
class Siting:
    """The sites chosen for a network, and how good that choice is."""

    network: Network
    goal: Goal
    selection: Selection
    bound: float | None
    """No choice within the limits has a better value. `None` where nothing is proved."""
    radius: float | None = None
    complete: bool = True
    """False if the search ended before every client that had to be served was."""

    @cached_property
    def sites(self) -> list[Site]:
        """Kept sites first, and then by importance."""
        network, best, server = self.network, self.selection, self._service[0]
        counts = np.bincount(server + 1, minlength=len(best) + 1)[1:].tolist()
        weights = np.bincount(server + 1, network.weights, len(best) + 1)[1:].tolist()
        costs = (
            [None] * len(best) if network.costs is None else network.costs[best.options].tolist()
        )
        names = [network.sites[item] for item in best.items]
        types = [None if network.options.types == (ONLY_TYPE,) else kind for kind in best.types]
        return list(map(Site, names, types, costs, counts, weights))

    @property
    def value(self) -> float:
        """Infinite if the result is not `complete`."""
        if not self.complete:
            return math.inf
        if self.goal in (Goal.COVERED, Goal.COST):
            return self.covered if self.goal is Goal.COVERED else self.selection.cost
        return float(np.nansum(self.network.weights * self._service[1])) / self.divisor

    @property
    def gap(self) -> float | None:
        """The distance between `value` and `bound`, as a share of the greater."""
        if self.bound is None or not self.complete:
            return None
        return abs(self.value - self.bound) / (max(self.value, self.bound) or 1.0)

    @property
    def covered(self) -> float:
        """The weight of the clients that some chosen site serves."""
        return float(self.network.weights[self._service[0] >= 0].sum())

    @property
    def cost(self) -> float | None:
        costs = self.network.costs
        return None if costs is None else math.fsum(costs[self.selection.options])

    @property
    def assignments(self) -> dict[str, list[Any]]:
        """Columns that give each client's site, or `None`, and its distance or impact."""
        server, distance = self._service
        names = [*(site.site for site in self.sites), None]
        columns = {"client": self.network.clients, "site": [names[place] for place in server]}
        if self.network.distance is not None:
            columns["impact" if self.network.is_impact else "distance"] = distance.tolist()
        return columns

    @cached_property
    def _service(self) -> tuple[Ints, Floats]:
        return self.network.nearest(self.selection.options, self.radius)

    @property
    def divisor(self) -> float:
        """What the weighted total is divided by to give `value`."""
        return (float(self.network.weights.sum()) or 1.0) if self.goal is Goal.IMPACT else 1.0
