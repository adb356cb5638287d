"""Sites, clients, and the links between them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import unknown
from bisub.core.options import Options
from bisub.linalg.inputs import column_weights, is_sparse
from bisub.siting.matrix import matrix_links
from bisub.siting.names import name_key
from bisub.siting.same_places import self_links
from bisub.tables.notes import Note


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

    notes: tuple[Note, ...] = ()
    """What reading left out, filled or retyped."""

    @staticmethod
    def from_matrix(
        distances: object,
        weights: object = None,
        costs: object = None,
        *,
        same_places: bool | None = None,
    ) -> "Network":
        """Rows are sites and columns are clients, both named by their numbers.

        An infinite or masked distance is no link. In a sparse matrix only the stored entries are
        links, and a stored zero is one.

        Args:
            same_places: Whether row `i` and column `i` of a sparse matrix are one place, which then
                serves itself. By default that is judged from the links.
        """
        n_sites, n_clients, option, client, distance, notes = matrix_links(distances)
        options = Options.grid(n_sites)
        network = Network(
            list(range(n_sites)),
            list(range(n_clients)),
            options,
            option,
            client,
            distance,
            column_weights(weights, n_clients, "clients"),
            None if costs is None else options.amounts(costs, "costs"),
            notes=notes,
        )
        if is_sparse(distances) and (same_places or n_sites == n_clients):
            network = network.with_self_links(
                same_places, ("same_places=True", "same_places=False")
            )
        return network.without_infinite_links()

    def with_self_links(self, same_places: bool | None, overrides: tuple[str, str]) -> "Network":
        """With a link of no length from each site to the client that is the same place.

        Args:
            same_places: Whether a site and a client of one name are one place; `None` to judge.
            overrides: How the caller would say that they are, and that they are not.
        """
        option, client, notes = self_links(self, same_places, overrides)
        if not len(option):
            return replace(self, notes=self.notes + notes)
        return replace(
            self,
            option=np.append(self.option, option),
            client=np.append(self.client, client),
            distance=None if self.distance is None else np.pad(self.distance, (0, len(option))),
            notes=self.notes + notes,
        )

    def without_infinite_links(self) -> "Network":
        if self.distance is None or (finite := np.isfinite(self.distance)).all():
            return self
        option, client = self.option[finite], self.client[finite]
        return replace(self, option=option, client=client, distance=self.distance[finite])

    def site_numbers(self, names: Iterable[Any]) -> list[int]:
        """Each named site once. Case and spacing do not matter, unless they tell sites apart."""
        wanted = [names] if isinstance(names, str) else list(map(str, names))
        number = {str(site): place for place, site in enumerate(self.sites)} if wanted else {}
        for name in (name for name in wanted if name not in number):
            key = name_key(name)
            alike = [place for place, site in enumerate(self.sites) if name_key(str(site)) == key]
            if len(alike) != 1:
                raise unknown("site", name, self.sites[:20])
            number[name] = alike[0]
        return list(dict.fromkeys(number[name] for name in wanted))

    @cached_property
    def missing_pairs(self) -> int:
        """The number of pairs of a site, in one of its types, and a client that have no link."""
        pairs = np.sort(self.option * len(self.clients) + self.client, kind="stable")
        n_linked = int(np.count_nonzero(np.diff(pairs, prepend=-1)))
        return len(self.options) * len(self.clients) - n_linked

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
