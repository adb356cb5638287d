"""Sites, clients, and the links between them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bisub.core.arrays import Floats, Ints, real_array
from bisub.core.errors import unknown
from bisub.core.options import Options
from bisub.objectives.data_rows import column_weights


@dataclass(frozen=True, eq=False)
class Network:
    """Link `e` joins `option[e]`, a site in one of its types, to `client[e]`."""

    sites: list[Any]
    clients: list[Any]
    options: Options
    option: Ints
    client: Ints
    distance: Floats | None
    """By link; an impact or a time serves as well. Without it, a link simply covers its client."""
    weights: Floats
    costs: Floats | None = None
    """By option."""
    unserved: Floats | None = None
    """The distance or impact of each client when no site serves it, or NaN if one must."""
    is_impact: bool = False
    """Whether the result is reported as a mean impact, not as a total distance."""
    usual_k: int | None = None
    """The number of sites that the file itself asks for."""
    columns: dict[str, str] = field(default_factory=dict)
    """Which column of a table played each part."""

    @staticmethod
    def from_matrix(distances: object, weights: object = None, costs: object = None) -> "Network":
        """Rows are sites and columns are clients, both named by their numbers."""
        matrix = real_array(distances, "distances", ndim=2, non_negative=True)
        n_sites, n_clients = matrix.shape
        options = Options.grid(n_sites)
        return Network(
            list(range(n_sites)),
            list(range(n_clients)),
            options,
            np.repeat(np.arange(n_sites), n_clients),
            np.tile(np.arange(n_clients), n_sites),
            matrix.ravel(),
            column_weights(weights, n_clients, "clients"),
            None if costs is None else options.amounts(costs, "costs"),
        )

    def site_numbers(self, names: Iterable[Any]) -> list[int]:
        number = {str(site): place for place, site in enumerate(self.sites)}
        wanted = [names] if isinstance(names, str) else list(map(str, names))
        for name in wanted:
            if name not in number:
                raise unknown("site", name, self.sites[:20])
        return [number[name] for name in wanted]

    def links_within(self, radius: float | None) -> Ints:
        if radius is None or self.distance is None:
            return np.arange(len(self.option))
        return np.flatnonzero(self.distance <= radius)

    def nearest(self, chosen: Ints, radius: float | None = None) -> tuple[Ints, Floats]:
        """For each client, the place in `chosen` of the option that serves it, and the distance.

        An unserved client has -1, and its `unserved` distance or NaN. The earlier place wins a tie.
        """
        place = np.full(len(self.options), -1)
        place[chosen] = np.arange(len(chosen))
        links = self.links_within(radius)
        links = links[place[self.option[links]] >= 0]
        lengths = np.zeros(len(links)) if self.distance is None else self.distance[links]
        order = np.lexsort((place[self.option[links]], lengths))
        clients, first = np.unique(self.client[links[order]], return_index=True)
        server, distance = np.full(len(self.clients), -1), np.full(len(self.clients), np.nan)
        server[clients], distance[clients] = (
            place[self.option[links[order[first]]]],
            lengths[order[first]],
        )
        if self.unserved is not None and radius is None:
            better_alone = (server < 0) | (self.unserved < distance)
            server[better_alone], distance[better_alone] = -1, self.unserved[better_alone]
        return server, distance
