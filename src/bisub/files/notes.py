"""What was left out, filled or retyped between a user's table and the problem that was solved."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Note:
    """One departure from the table as it was typed. Commands print it, and list it in their JSON.

    Attributes:
        message: What was done and why, in words that name the lines or the heading.
        lines: The lines of the file that it concerns, counted from 1.
        column: The heading of the column that it concerns.
        override: The flag that undoes it, as it would be typed.
    """

    message: str
    lines: tuple[int, ...] = ()
    column: str | None = None
    override: str | None = None

    def __str__(self) -> str:
        return self.message + (f" (to override: {self.override})" if self.override else "")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
