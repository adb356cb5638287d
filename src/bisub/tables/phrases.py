"""Counts and lines as the notes on a table's encoding word them."""

from collections.abc import Sequence

from bisub.tables.notes import some_of

_MOST_LISTED = 8


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def at_lines(place: str, lines: Sequence[int], count: int) -> str:
    """Such as "lines 4, 9", where `lines` are the first of `count`, and `place` is "line"."""
    shown = lines[:_MOST_LISTED]
    more = f" and {count - len(shown):,} more" if count > len(shown) else ""
    return f"{place}{'s' * (count != 1)} {some_of(shown)}{more}"
