"""What an objective says of itself, so that it can be solved one block of rows at a time."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class BlockDependence:
    """How the value of some chosen rows depends on the other rows that the objective was made from.

    With no arguments, it says that the value does not depend on them at all.

    Args:
        has_clients: Each other row adds a term of its own, which depends only on that row and on
            the chosen ones. In facility location, that is how well the row is represented.
        obstacle: Why blocks of rows cannot be combined, if they cannot. It is shown to the user.
        local_properties: The objective's `properties` were found by comparing its rows with each
            other, so they can hold in every block and still fail on all the rows together.

    Examples:
        >>> import bisub
        >>> bisub.FacilityLocation([[1, 0], [0, 1]]).block_dependence().has_clients
        True
    """

    has_clients: bool = False
    obstacle: str | None = None
    local_properties: bool = False


def dependence_of_sum(parts: Iterable[BlockDependence | None]) -> BlockDependence | None:
    """The dependence of a sum. It is unknown if a part's is, unless another has an obstacle."""
    listed = list(parts)
    known = [part for part in listed if part]
    obstacle = next((part.obstacle for part in known if part.obstacle), None)
    if len(known) < len(listed) and not obstacle:
        return None
    return BlockDependence(
        has_clients=any(part.has_clients for part in known),
        obstacle=obstacle,
        local_properties=any(part.local_properties for part in known),
    )
