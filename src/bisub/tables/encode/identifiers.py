"""Tells identifiers from measurements, by a column's values as well as its name."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.tables.table import Table

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+|#")
_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "zip", "zipcode", "postcode"}
_SERIAL_WORD = re.compile("no|nr|num|number|code|key|pk|serial|ref|idx|row|#")
_TIME_WORDS = {"year", "age", "day", "week", "month", "hour", "date", "time", "timestamp"}
_ROW_LABEL = re.compile(r"unnamed\W*0[\d.]*|index|level_0|\.\.\.1|_c0", re.IGNORECASE)
_ENGLISH_ID = re.compile(
    r"^(a|ar|b|k|l|la|m|ra|r)id$"
    r"|(ac|cov|flu|gr|hum|hybr|lip|medica|opio|pa|pyram|qu|rap|ro|sol|val)id$"
)
_MOST_VALUES = 10_000
_MOST_SHARED_IDS = 30
_FEWEST_SERIALS = 20
_BEYOND_CHANCE = 10
"""Measurements that should repeat this often are all different once in e¹⁰ tables."""


class Hint(Enum):
    """What a column's heading says of it."""

    NONE = auto()
    TIME = auto()
    """Such as `year`, which may run on one by one and still be a measurement."""
    SERIAL = auto()
    """Such as `order_no`, but also `mach_number`."""
    ID = auto()
    """Such as `PenguinID`, `userid` or `store_id`."""
    ROW_LABEL = auto()
    """A saved DataFrame index: `Unnamed: 0`, `index`, or a first column with no heading."""

    @property
    def may_identify(self) -> bool:
        return self not in (Hint.NONE, Hint.TIME)


def name_hint(table: Table, name: str) -> Hint:
    """What the heading of a table's column says of it."""
    if name == "column1" and table.has_header and "column2" not in table.columns:
        return Hint.ROW_LABEL
    return hint_of(name)


def hint_of(name: str) -> Hint:
    """What a heading says, whatever table it is in."""
    if _ROW_LABEL.fullmatch(name):
        return Hint.ROW_LABEL
    words = [word.lower() for word in _WORD.findall(name)] or [""]
    first, last = words[0], words[-1]
    is_joined = last.endswith("id") and not _ENGLISH_ID.search(last)
    if last in _ID_WORDS or first in _ID_WORDS or is_joined:
        return Hint.ID
    if _SERIAL_WORD.fullmatch(last):
        return Hint.SERIAL
    return Hint.TIME if last.removesuffix("s") in _TIME_WORDS else Hint.NONE


@dataclass(frozen=True)
class Repeats:
    """How often each of a column's least values occurs. Those of blocks add up to the whole's."""

    values: Floats
    counts: Ints

    @classmethod
    def of(cls, values: Floats, hint: Hint) -> Self | None:
        """`None` where the values already show that they are no identifiers."""
        named = hint in (Hint.ID, Hint.ROW_LABEL)
        first = values[:32].tolist()
        if not named and len(set(first)) < len(first):
            return None
        # Codes such as a census tract's have decimals, but no measurement has that many digits.
        is_code = hint is Hint.ID and values.min() >= 1e6
        if not is_code and (first[0] % 1 or (values != np.rint(values)).any()):
            return None
        distinct, counts = np.unique(values, return_counts=True)
        return cls(distinct[:_MOST_VALUES], counts[:_MOST_VALUES])

    def __add__(self, other: "Repeats") -> "Repeats":
        values, positions = np.unique(np.append(self.values, other.values), return_inverse=True)
        counts = np.bincount(positions, np.append(self.counts, other.counts)).astype(np.int64)
        return Repeats(values[:_MOST_VALUES], counts[:_MOST_VALUES])

    @property
    def are_few(self) -> bool:
        """Whether many rows share a few values, as they share the numbers of a few stores."""
        return len(self.values) <= min(_MOST_SHARED_IDS, int(self.counts.sum()) / 2)

    def identify(self, hint: Hint, comes_first: bool) -> bool:
        """Whether these whole numbers tell rows apart, rather than measure them."""
        count, span = len(self.values), float(self.values[-1] - self.values[0]) + 1
        if hint is Hint.ID:
            return not self.are_few
        if hint is Hint.ROW_LABEL:  # Frames that are joined end to end each count from 0.
            restarts = count == span and self.values[0] == 0 and not self.are_few
            return bool(restarts or 2 * count > self.counts.sum())
        if self.counts.max() > 1:
            return False
        if comes_first and count == span > 2 and self.values[0] in (0, 1):
            return True
        if hint is Hint.SERIAL:
            return count >= _FEWEST_SERIALS or count == span > 2
        return hint is Hint.NONE and count * (count - 1) / (2 * span) >= _BEYOND_CHANCE
