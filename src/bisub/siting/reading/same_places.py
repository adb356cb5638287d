"""Whether the sites and the clients are the same places, so that each serves itself.

Words that match are taken to name one place. Numbers match by chance, as those of sensors and
scenarios do, so for them the links must show it.
"""

from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.siting.names import name_key, quoted
from bisub.siting.network import Network
from bisub.tables.notes import Note

_BEYOND_CHANCE = 10.0
"""Where chance would link this many numbers to themselves, it is no chance that none is."""
_MOSTLY, _ALIKE = 0.8, 0.1
"""Links are symmetric if this share of them have a return whose length is this close."""


def with_final_links(network: Network, same_places: bool | None, notes: list[Note]) -> Network:
    """With a link of no length from each place to itself, without infinite links, and with notes.

    Args:
        network: As it was read, with a distance for each link.
        same_places: Whether a site and a client of one name are one place; `None` to judge.
        notes: Those of the reading so far. Any on this judgement are added.
    """
    assert network.distance is not None
    option, client, distance = network.option, network.client, network.distance
    if same_places or (same_places is None and not network.is_impact):
        homes = _homes(network)
        if len(lacking := _lacking_self_links(network, homes, same_places, notes)):
            client = np.append(client, homes[network.options.item[lacking]])
            option, distance = np.append(option, lacking), np.pad(distance, (0, len(lacking)))
    if not (finite := np.isfinite(distance)).all():
        option, client, distance = option[finite], client[finite], distance[finite]
    return replace(network, option=option, client=client, distance=distance, notes=tuple(notes))


def _lacking_self_links(
    network: Network, homes: Ints, same_places: bool | None, notes: list[Note]
) -> Ints:
    """The options that should get a link to the client of the same name."""
    assert network.distance is not None
    home = homes[network.options.item]
    given = home[network.option] == network.client
    lacking = np.setdiff1d(np.flatnonzero(home >= 0), network.option[given])
    if not len(lacking):
        return lacking
    names = list(dict.fromkeys(network.sites[site] for site in network.options.item[lacking]))
    n_links, n_returns, n_alike = _return_links(network, homes, network.distance)
    n_places = int(np.count_nonzero(homes >= 0))
    # Numbers are places if links are as long both ways, or if only the self pairs are missing.
    symmetric = n_alike >= max(_MOSTLY * n_links, 2)
    complete = n_places > 2 and n_links == n_places * (n_places - 1)
    well_filled = complete or n_links >= _BEYOND_CHANCE * max(n_places - 1, 1)
    numbered = all(name_key(str(name)).isdecimal() for name in names)
    are_places = not numbered or symmetric or (well_filled and not given.any())
    if not same_places and (network.distance[given].any() or not are_places):
        message = (
            "A site and a client of one name are not taken to be one place, so the pair is"
            f" missing for {quoted(names)}"
        )
        notes.append(Note(message, override="`same_places=True`"))
        return lacking[:0]
    message = f"A place serves itself, so a link of no length was added for {quoted(names)}"
    notes.append(Note(message, override="`same_places=False`"))
    if n_links > 2 and not n_returns:
        message = "No pair of places is given both ways, and a link serves only as it is given"
        notes.append(Note(message))
    return lacking


def _homes(network: Network) -> Ints:
    """For each site, the number of the client of the same name, or -1."""
    exact = {str(client): number for number, client in enumerate(network.clients)}
    alike = {name_key(name): number for name, number in exact.items()}
    names = map(str, network.sites)
    return np.array([exact.get(name, alike.get(name_key(name), -1)) for name in names])


def _return_links(network: Network, homes: Ints, distance: Floats) -> tuple[int, int, int]:
    """Counts the links between shared names, those with a return, and those with one as long."""
    n_clients = len(network.clients)
    start, end = homes[network.options.item[network.option]], network.client
    links = np.flatnonzero((start >= 0) & (start != end) & np.isin(end, homes))
    pairs, first = np.unique(start[links] * n_clients + end[links], return_index=True)
    returns, there = end[links[first]] * n_clients + start[links[first]], distance[links[first]]
    back = np.minimum(np.searchsorted(pairs, returns), len(pairs) - 1)
    has_return = pairs[back] == returns
    alike = has_return & np.isclose(there, there[back], rtol=_ALIKE, atol=0)
    return len(pairs), int(has_return.sum()), int(alike.sum())
