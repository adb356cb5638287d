"""The memory that a network and the search over it need."""

from bisub.core.memory import require_memory

_TO_HOLD_A_LINK, _TO_SEARCH_A_LINK, _PER_PLACE = 24, 64, 200


def require_memory_for(n_links: int, n_sites: int, n_clients: int, built: bool = False) -> None:
    """Refuse a network that cannot be searched. One that is `built` holds its links already."""
    per_link = _TO_SEARCH_A_LINK + (0 if built else _TO_HOLD_A_LINK)
    require_memory(
        per_link * n_links + _PER_PLACE * (n_sites + n_clients),
        f"choosing among {n_sites:,} sites with {n_links:,} links to {n_clients:,} clients",
        "leave out distant pairs, or group the clients",
    )
