"""Numbers as people type them: decimal commas, grouped thousands, currency and percent signs."""

import re
from collections.abc import Iterable
from typing import Self

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?", "-", "–", "—")
"""What stands for an empty cell in a column of numbers."""
CODE = r"^\s*0\d"
"""A leading zero, which makes digits an identifier."""

_ORNAMENTS = str.maketrans({"−": "-"} | dict.fromkeys("$€£¥%"))
_SPACED = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_UNIT = re.compile(r"(?<=\d)\s+((?:[^\W\d_]|[°/²³]){1,7})$")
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
    return any(parse_number(cell, mark) is not None for mark in _NUMBER)


def without_unit(cells: list[str]) -> list[str]:
    """Without the unit that all share, such as km. With mixed units, the cells stay as they are."""
    found = [_UNIT.search(cell) for cell in cells if cell not in MISSING]
    if len({unit and unit[1] for unit in found}) > 1:
        return cells
    return [_UNIT.sub("", cell) for cell in cells]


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
