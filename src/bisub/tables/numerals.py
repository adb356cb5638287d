"""Numbers as people type them: decimal commas, grouped thousands, currency and percent signs."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Self

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?", "-", "–", "—")
"""The usual marks for an empty cell."""
NO_NUMBER = frozenset(
    [mark.lower() for mark in MISSING]
    + ["none", "nil", "missing", "<na>", "<null>", "(null)", "n.a.", "n.d.", "nat", "-nan", "\\n"]
    + [".", "..", "...", "--", "−", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!"]
)
"""In lower case, all that stands for an empty cell among numbers. Among words, some are words."""
CODE = r"^\s*0\d"
"""A leading zero, which makes digits an identifier."""
CLOCK = r"(-)?(?:(\d+) days?,? \+?)?(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?"
"""A duration or a time of day."""
CLOSE_UNITS = "[kcm]?m|mi|ft|kg|min|°[CF]?"
"""The units that need no space before them. Other letters there make a label, such as 12A."""

_ORNAMENTS = str.maketrans({"−": "-"} | dict.fromkeys("$€£¥%"))
_START = re.compile(r"[\W\d]|inf", re.IGNORECASE)
_SPACED = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_UNIT = re.compile(rf"(?<=\d)(?:\s+|(?=(?:{CLOSE_UNITS})$))((?:[^\W\d_]|[°/²³]){{1,7}})$")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+)(\{mark}\d*)?|\{mark}\d+)(e[-+]?\d+)?"
        r"|[-+]?inf(inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}


class Numeral(str):
    """A number as it was typed. Text formats keep the text; the others get the value."""

    value: float

    def __new__(cls, text: str, value: float) -> Self:
        numeral = super().__new__(cls, text)
        numeral.value = value
        return numeral


def parse_number(cell: str, mark: str) -> float | None:
    """The value of a cell under one decimal mark, or `None` if it is no number."""
    text = cell.strip()
    if text.startswith("(") and text.endswith(")"):  # An accountant's minus.
        text = "-" + text[1:-1]
    text = _SPACED.sub("", text.translate(_ORNAMENTS).strip())
    if not _NUMBER[mark].fullmatch(text):
        return None
    value = float(text.replace("," if mark == "." else ".", "").replace(",", "."))
    return value / 100 if "%" in cell else value


def is_number(cell: str) -> bool:
    return bool(_START.match(cell)) and any(parse_number(cell, m) is not None for m in _NUMBER)


def is_mark(cell: str) -> bool:
    """Whether the cell is empty, or says that there is no number."""
    return cell.strip().lower() in NO_NUMBER


def split_unit(cell: str) -> tuple[str, str]:
    """The cell without a unit such as km, and that unit."""
    found = _UNIT.search(cell)
    return (cell[: found.start()], found[1]) if found else (cell, "")


def parse_minutes(cell: str) -> float | None:
    """The minutes in h:mm or h:mm:ss, which a number of days may precede."""
    if not (found := re.fullmatch(CLOCK, cell)):
        return None
    sign, *parts = found.groups()
    days, hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in parts)
    clock = 60 * hours + minutes + seconds / 60
    return clock + 1440 * (-days if sign else days) if parts[0] else -clock if sign else clock


def clock_text(duration: timedelta) -> str:
    """As h:mm:ss, with any number of hours."""
    minutes, seconds = divmod(round(abs(duration.total_seconds()), 6), 60)
    text = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    return "-" + text if duration < timedelta() else text


def is_ambiguous(cell: str) -> bool:
    """Whether the value depends on the decimal mark, as that of 1,234 does."""
    return len({parse_number(cell, mark) for mark in _NUMBER} - {None}) > 1


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark on which all cells agree that only one mark can read."""
    found = set()
    telling = (cell for cell in cells if ("." in cell or "," in cell) and not re.match(CODE, cell))
    for cell in telling:
        marks = [mark for mark in _NUMBER if parse_number(cell, mark) is not None]
        if len(marks) == 1:
            found.update(marks)
    return found.pop() if len(found) == 1 else None
