"""What is read from a drawing."""

from dataclasses import dataclass

from bisub.core.arrays import Bools
from bisub.placement.floor_plan import Doubt


@dataclass(frozen=True)
class Segmentation:
    """A drawing as four masks that do not overlap. What is in none of them is outside.

    Cells are `cell` metres square. The first row is the top one, and the grid's lower left corner
    is the picture's. Rooms are the connected parts of `floor`: two never touch, even at a corner.
    The places of `doubts` are in metres from that corner.
    `unusable` says why the reading should be refused, and is None if it need not be.
    """

    cell: float
    floor: Bools
    wall: Bools
    door: Bools
    window: Bools
    doubts: tuple[Doubt, ...] = ()
    unusable: str | None = None
