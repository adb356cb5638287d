"""The one way in which the state of a search is copied."""

from copy import copy
from typing import ClassVar, Self


class Copyable:
    """State whose `copy` shares everything except the attributes that are changed in place.

    Attributes:
        mutable: The names of those attributes. Each is `None` or has a `copy` method of its own.
    """

    mutable: ClassVar[tuple[str, ...]] = ()

    def copy(self) -> Self:
        """The same state, which can be changed without changing this one."""
        twin = copy(self)
        for name in self.mutable:
            if (value := getattr(self, name)) is not None:
                setattr(twin, name, value.copy())
        return twin
