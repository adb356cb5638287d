"""Whether the sites and the clients are the same places, so that each serves itself.

Words that match are taken to name one place. Numbers match by chance, as those of sensors and
scenarios do, so for them the links must show it.
"""

from typing import TYPE_CHECKING

import numpy as np

from bisub.core.arrays import Ints
from bisub.siting.names import name_key, quoted
from bisub.tables.notes import Note

if TYPE_CHECKING:
    from bisub.siting.network import Network

_BEYOND_CHANCE = 10.0
"""Where chance would link this many numbers to themselves, it is no chance that none is."""
_MOSTLY, _ALIKE = 0.8, 0.1


def self_links(
    network: "Network", same_places: bool | None, overrides: tuple[str, str]
) -> tuple[Ints, Ints, tuple[Note, ...]]:
    """The options and clients of the links to add, and a note of what was decided."""
    nothing = np.empty(0, np.int64)
    if same_places is False or (same_places is None and network.is_impact):
        return nothing, nothing, ()
    site_home = _homes(network)
    home = site_home[network.options.item]
    if not (home >= 0).any():
        return nothing, nothing, ()
    given = home[network.option] == network.client
    lacking = np.setdiff1d(np.flatnonzero(home >= 0), network.option[given])
    if not len(lacking):
        return nothing, nothing, ()
    names = list(dict.fromkeys(network.sites[site] for site in network.options.item[lacking]))
    if same_places is None:
        numbered = all(name_key(str(name)).isdecimal() for name in names)
        at_a_distance = network.distance is not None and network.distance[given].any()
        if at_a_distance or (numbered and not _links_show_it(network, site_home, given.any())):
            message = (
                "A site and a client of one name are not taken to be one place, so the pair is"
                f" missing for {quoted(names)}"
            )
            return nothing, nothing, (Note(message, override=overrides[0]),)
    message = f"A place serves itself, so a link of no length was added for {quoted(names)}"
    notes = [Note(message, override=overrides[1])]
    if network.distance is not None:
        n_links, n_returns, _ = _return_links(network, site_home)
        if n_links > 2 and not n_returns:
            message = "No pair of places is given both ways, and a link serves only as it is given"
            notes.append(Note(message))
    return lacking, home[lacking], tuple(notes)


def _homes(network: "Network") -> Ints:
    """By site, the client of the same name, or -1."""
    exact = {str(client): number for number, client in enumerate(network.clients)}
    alike = {name_key(name): number for name, number in exact.items()}
    names = map(str, network.sites)
    return np.array([exact.get(name, alike.get(name_key(name), -1)) for name in names])


def _links_show_it(network: "Network", homes: Ints, some_given: bool) -> bool:
    """Just the self pairs are missing, or links are as long one way as the other."""
    n_places = int(np.count_nonzero(homes >= 0))
    n_links, _, n_alike = _return_links(network, homes)
    symmetric = n_alike >= max(_MOSTLY * n_links, 2 if network.distance is not None else 6)
    if symmetric or some_given:
        return bool(symmetric)
    complete = n_places > 2 and n_links == n_places * (n_places - 1)
    return bool(complete or n_links >= _BEYOND_CHANCE * max(n_places - 1, 1))


def _return_links(network: "Network", homes: Ints) -> tuple[int, int, int]:
    """Counts the links between shared names, those with a return, and those with one as long."""
    n_clients = len(network.clients)
    start, end = homes[network.options.item[network.option]], network.client
    links = np.flatnonzero((start >= 0) & (start != end) & np.isin(end, homes))
    if not len(links):
        return 0, 0, 0
    pairs, first = np.unique(start[links] * n_clients + end[links], return_index=True)
    links = links[first]
    returns = end[links] * n_clients + start[links]
    place = np.minimum(np.searchsorted(pairs, returns), len(pairs) - 1)
    alike = has_return = pairs[place] == returns
    if network.distance is not None:
        there = network.distance[links]
        alike = has_return & np.isclose(there, there[place], rtol=_ALIKE, atol=0)
    return len(links), int(has_return.sum()), int(alike.sum())
