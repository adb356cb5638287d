"""Facts about an objective, and what follows from them."""

from collections.abc import Iterable
from enum import Flag, auto

from bisub.core.errors import unknown


class Property(Flag):
    """What is known to hold of an objective. A property that is absent is unknown, not false.

    Bounds, guarantees and lazy evaluation all rest on these. They are combined with `|`.

    Examples:
        >>> import bisub
        >>> bisub.Property.MONOTONE in bisub.Coverage([[0], [1]]).properties
        True
    """

    UNKNOWN = 0
    NON_NEGATIVE = auto()
    """No set has a value below zero."""
    MONOTONE = auto()
    """No option ever lowers the value."""
    SUBMODULAR = auto()
    """Gains diminish on all sets of options, even those that hold an item twice."""
    ORTHANT_SUBMODULAR = auto()
    """Gains diminish while each item has at most one type."""
    PAIRWISE_MONOTONE = auto()
    """The gains of two types of one item never add up to less than zero."""
    SUBMODULAR_INFORMATION = auto()
    """f(S) − f(S | Q) is submodular in S for every Q, so `MutualInformation` of f is."""

    K_SUBMODULAR = ORTHANT_SUBMODULAR | PAIRWISE_MONOTONE
    POLYMATROID = NON_NEGATIVE | MONOTONE | SUBMODULAR

    @staticmethod
    def named(names: Iterable[str]) -> "Property":
        """The properties with these names, such as "monotone" and "submodular"."""
        found = Property.UNKNOWN
        for name in [names] if isinstance(names, str) else names:
            if name not in _NAMES:
                raise unknown("property", name, _NAMES)
            found |= _NAMES[name]
        return found

    def implied(
        self, *, one_per_item: bool, overlap: bool = False, at_empty: float = -1.0
    ) -> "Property":
        """All that holds on the sets that a problem allows, given the value of the empty set."""
        known = self
        if overlap and not one_per_item:
            # What holds only on disjoint sets says nothing once they may overlap.
            known &= ~Property.K_SUBMODULAR
        if one_per_item and Property.ORTHANT_SUBMODULAR in known:
            known |= Property.SUBMODULAR
        if Property.SUBMODULAR in known:
            known |= Property.ORTHANT_SUBMODULAR
        if Property.MONOTONE in known:
            known |= Property.PAIRWISE_MONOTONE
            if at_empty >= 0:
                known |= Property.NON_NEGATIVE
        return known


_NAMES = {
    "non-negative": Property.NON_NEGATIVE,
    "monotone": Property.MONOTONE,
    "submodular": Property.SUBMODULAR,
    "orthant-submodular": Property.ORTHANT_SUBMODULAR,
    "k-submodular": Property.K_SUBMODULAR,
}
