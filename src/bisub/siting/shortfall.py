"""Distance, impact and coverage as one sum: how far each client falls short of its best service.

The solvers maximize savings from a ceiling, so their rounding errors grow with the ceilings. A
shortfall has no part that every choice must pay, and its ceilings can be set to suit the answer.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints, common_unit
from bisub.core.memory import require_memory
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.objectives.similarity.facility_location import FacilityLocation
from bisub.siting.job import coverage_of
from bisub.siting.magnitudes import Split
from bisub.siting.network import Network

_NEVER = 1e200
"""A distance whose sums could overflow, and which is taken to be infinite."""
_BYTES_PER_CELL = 24


@dataclass(frozen=True, eq=False)
class Shortfall:
    """Link `e` serves `client[e]` at `distance[e]`, if `option[e]` is chosen.

    Attributes:
        unserved: By client, the distance when no site serves it. Infinite if one must.
        floors: By client, a distance that no choice improves on. Its excess counts from there.
        is_coverage: Whether every link's distance is zero, so that a client is just covered or not.
    """

    options: Options
    option: Ints
    client: Ints
    distance: Floats
    unserved: Floats
    weights: Floats
    floors: Floats
    is_coverage: bool = False

    @classmethod
    def of_distance(cls, network: Network, usable: Bools) -> Self:
        assert network.distance is not None and network.unserved is not None
        alone = np.where(network.unserved < _NEVER, network.unserved, np.inf)
        alone[network.weights == 0] = 0.0
        option, client, distance = network.option, network.client, network.distance
        useful = usable[option] & (distance < np.minimum(alone, _NEVER)[client])
        if not useful.all():
            option, client, distance = option[useful], client[useful], distance[useful]
        floors = alone.copy()
        np.minimum.at(floors, client, distance)
        floors[np.isinf(floors)] = 0.0
        return cls(network.options, option, client, distance, alone, network.weights, floors)

    @classmethod
    def of_coverage(cls, network: Network, radius: float | None, usable: Bools) -> Self:
        """A client that no usable site covers has no shortfall, however much it weighs."""
        links = network.links_within(radius)
        links = links[usable[network.option[links]]]
        option, client = network.option[links], network.client[links]
        alone = np.zeros(len(network.clients))
        alone[client] = 1.0
        distance, floors = np.zeros(len(links)), np.zeros(len(alone))
        return cls(network.options, option, client, distance, alone, network.weights, floors, True)

    @property
    def least_total(self) -> float:
        """The weighted distance that every choice must pay."""
        return float((self.weights * self.floors).sum())

    @cached_property
    def excess(self) -> Floats:
        """By link."""
        return self.distance - self.floors[self.client]

    @cached_property
    def alone(self) -> Floats:
        """By client, the excess when no site serves it."""
        return self.unserved - self.floors

    def nearest(self, chosen: Ints) -> Floats:
        """Each client's distance under these options."""
        held = np.zeros(len(self.options), dtype=bool)
        held[chosen] = True
        links, nearest = np.flatnonzero(held[self.option]), self.unserved.copy()
        np.minimum.at(nearest, self.client[links], self.distance[links])
        return nearest

    def terms(self, nearest: Floats) -> Floats:
        """Each client's weighted excess at these distances."""
        return self.weights * (nearest - self.floors)

    def ceilings_under(self, most: float) -> Floats:
        """The highest ceilings at which no client's term is above `most`."""
        with np.errstate(divide="ignore", over="ignore"):
            return np.minimum(self.alone, most / self.weights)

    def objective(self, ceilings: Floats, with_floors: bool) -> tuple[Objective, float]:
        """An objective and a constant, which less its value is the shortfall up to the ceilings.

        `with_floors` makes the value minus the total distance, so that a gap is a share of that.
        """
        greatest = float((self.weights * ceilings).sum())
        if self.is_coverage:
            weights = self.weights * ceilings
            return coverage_of(self.options, self.option, self.client, weights), greatest
        savings, uncut = ceilings[self.client] - self.excess, self.alone <= ceilings
        if with_floors:
            offset, weights = self.least_total, self.weights
            # A ceiling that cuts is a floor plus twice an excess, so it has the same unit.
            steps = np.append(self.distance[savings > 0], self.unserved[uncut])
        else:
            # With their weights multiplied in, heavy and light clients are on one scale.
            offset, weights, by_link = 0.0, np.ones(len(ceilings)), self.weights[self.client]
            steps = np.append((by_link * self.excess)[savings > 0], self.weights * ceilings)
            savings *= by_link
        rows = self._rows(savings)
        objective = FacilityLocation.from_rows(self.options, rows, weights, -greatest - offset)
        objective.rounding = replace(
            objective.rounding, unit=common_unit(steps) * common_unit(weights)
        )
        return objective, -offset

    def without_floors_under(self, least: float) -> Self:
        """Taking a small floor from a huge distance changes nothing, so such floors are lost."""
        return replace(self, floors=np.where(self.weights * self.floors < least, 0.0, self.floors))

    def flattened(self, split: Split, most: float) -> Self:
        """With huge terms scaled down, and none above what was `most`."""
        alone = split.flattened(self.weights * self.ceilings_under(most))
        ones, zeros = np.ones(len(alone)), np.zeros(len(alone))
        if self.is_coverage:
            return replace(self, unserved=ones, weights=alone)
        excess = split.flattened(self.weights[self.client] * self.excess)
        return replace(self, distance=excess, unserved=alone, weights=ones, floors=zeros)

    def forgiving(self, floors: Floats) -> Self:
        """With higher floors, below which a client gains nothing."""
        return replace(self, distance=np.maximum(self.distance, floors[self.client]), floors=floors)

    def _rows(self, savings: Floats) -> Any:
        shape = len(self.options), len(self.alone)
        places: Ints = self.option * shape[1] + self.client
        n_useful = np.count_nonzero(savings > 0)
        if 4 * n_useful > shape[0] * shape[1]:
            job = f"a matrix of {shape[0]:,} sites by {shape[1]:,} clients"
            require_memory(_BYTES_PER_CELL * shape[0] * shape[1], job, "leave out distant pairs")
            rows = np.zeros(shape)
            np.maximum.at(rows.ravel(), places, savings)
            return rows
        from scipy import sparse

        order = np.argsort(-savings)[:n_useful]
        best = order[np.unique(places[order], return_index=True)[1]]
        return sparse.csr_array((savings[best], np.divmod(places[best], shape[1])), shape)
