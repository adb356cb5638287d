"""What is read from a drawing."""

from dataclasses import dataclass

from .regions import Mask


@dataclass(frozen=True)
class Doubt:
    """Something that the reader is unsure of, and its place in metres from the lower left corner.

    `kind` is one of `outline`, `walls`, `left-out`, `small-floor`, `scale` and `buildings`.
    """

    kind: str
    message: str
    x: float
    y: float


@dataclass(frozen=True)
class Segmentation:
    """A drawing as four masks that do not overlap. What is in none of them is outside.

    Cells are `cell` metres square. The first row is the top one, and the grid's lower left corner
    is the picture's. Rooms are the connected parts of `floor`: two never touch, even at a corner.
    `unusable` says why the reading should be refused, and is None if it need not be.
    """

    cell: float
    floor: Mask
    wall: Mask
    door: Mask
    window: Mask
    doubts: tuple[Doubt, ...] = ()
    unusable: str | None = None
