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


class SitingGoal(StrEnum):
    """What the `value` of a `Siting` measures. Only the first is maximized."""

    COVERED = "covered weight"
    DISTANCE = "total distance"
    IMPACT = "mean impact"
    COST = "cost"


class Site(NamedTuple):
    """One chosen site, and the load on it.

    Attributes:
        site: Its name.
        type: The type in which it is opened, or `None` if the network has no types.
        cost: Its cost in that type, or `None` if the network has no costs.
        clients: The number of clients to which it is the nearest of the chosen sites.
        weight: Their total weight.
    """

    site: str | int
    type: str | None
    cost: float | None
    clients: int
    weight: float


@dataclass(frozen=True, eq=False)
class Siting:
    """The sites chosen for a network, and how good that choice is. `choose_sites` returns one.

    Attributes:
        network: The network that they were chosen for.
        goal: What `value` is: "covered weight", "total distance", "mean impact" or "cost".
        selection: The solver's result, which has the sites' numbers, the `status` and the `method`.
        bound: No choice within the constraints has a better value. `None` where nothing is proved.
        radius: The distance within which a site covers a client, if one was given.
        complete: False if the search ended before every client that had to be served was.

    Examples:
        >>> from bisub.siting import choose_sites
        >>> best = choose_sites(Network.from_matrix([[1, 9], [4, 4]]), k=2)
        >>> best.assignments
        {'client': [0, 1], 'site': [0, 1], 'distance': [1.0, 4.0]}
    """

    network: Network
    goal: SitingGoal
    selection: Selection
    bound: float | None
    radius: float | None = None
    complete: bool = True

    @cached_property
    def sites(self) -> list[Site]:
        """The chosen sites: the kept ones first, and then the rest by importance."""
        network, best, server = self.network, self.selection, self._service[0]
        counts = np.bincount(server + 1, minlength=len(best) + 1)[1:].tolist()
        weights = np.bincount(server + 1, network.weights, len(best) + 1)[1:].tolist()
        costs = [None if network.costs is None else float(network.costs[o]) for o in best.options]
        names = [network.sites[item] for item in best.items]
        types = [None if network.options.types == (ONLY_TYPE,) else kind for kind in best.types]
        return list(map(Site, names, types, costs, counts, weights))

    @property
    def value(self) -> float:
        """What the choice achieves, as `goal` says. It is infinite if that is not `complete`."""
        if not self.complete:
            return math.inf
        if self.goal in (SitingGoal.COVERED, SitingGoal.COST):
            return self.covered if self.goal is SitingGoal.COVERED else self.selection.cost
        return float(np.nansum(self.network.weights * self._service[1])) / self.network.divisor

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
        """The total cost of the chosen sites, or `None` if the network has no costs."""
        costs = self.network.costs
        return None if costs is None else math.fsum(costs[self.selection.options])

    @property
    def assignments(self) -> dict[str, list[Any]]:
        """Columns that give each client's site, or `None`, and its distance or impact."""
        server, distance = self._service
        names = [*(site.site for site in self.sites), None]
        columns = {"client": self.network.clients, "site": [names[position] for position in server]}
        if self.network.distance is not None:
            columns["impact" if self.network.is_impact else "distance"] = distance.tolist()
        return columns

    @cached_property
    def _service(self) -> tuple[Ints, Floats]:
        return self.network.nearest(self.selection.options, self.radius)
