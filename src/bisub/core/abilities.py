"""What an objective or its oracle may offer beyond gains. Solvers use what they find."""

from typing import Protocol, runtime_checkable

from bisub.core.arrays import Floats, Ints


@runtime_checkable
class Removes(Protocol):
    """An oracle that can take a chosen option back, faster than starting afresh."""

    def remove(self, option: int) -> None: ...

    def losses(self, chosen: Ints) -> Floats:
        """What removing each of these chosen options, alone, would cost."""


@runtime_checkable
class Local(Protocol):
    """An objective in which an option changes the gains of only some others."""

    def affected(self, option: int, among: Ints) -> Ints:
        """The places in `among` whose gain or loss can change when `option` comes or goes."""
