"""Picks one storey of a file that has several."""

from collections.abc import Sequence
from pathlib import Path

from bisub.core.errors import InputError
from bisub.placement.floor_plan import Doubt


def choose_storey(
    path: Path, names: Sequence[str], wanted: str | None, usual: int
) -> tuple[int, list[Doubt]]:
    """The index of the storey to read, and a doubt if the user has not chosen among several.

    Args:
        path: The file.
        names: The names of its storeys, from the lowest up.
        wanted: A name in any case, or else a number from 1.
        usual: The index to read if none is wanted.
    """
    folded = [name.strip().casefold() for name in names]
    # A number is of no use where it is also another storey's name.
    choices = [
        repr(name) if str(number) in folded else f"{number} ({name})"
        for number, name in enumerate(names, 1)
    ]
    if wanted is None:
        others = ", ".join(choices[:usual] + choices[usual + 1 :])
        message = f"only storey {choices[usual]} is read; `storey` chooses another: {others}"
        return usual, [Doubt(message)] if others else []
    key = wanted.strip().casefold()
    if folded.count(key) == 1:
        return folded.index(key), []
    if key in (numbers := [str(number) for number in range(1, len(names) + 1)]):
        return numbers.index(key), []
    count = "several storeys named" if key in folded else "no storey"
    raise InputError(f"{path} has {count} {wanted!r}; give `storey` as one of {', '.join(choices)}")
