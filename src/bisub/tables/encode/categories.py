"""Text as categories, classes and groups, which case and spacing do not split."""

from collections.abc import Iterable, Mapping

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.errors import unknown
from bisub.core.listing import some_of
from bisub.tables.notes import Note, column_note
from bisub.tables.numerals import MISSING, is_number
from bisub.tables.table import Table, folded


class Categories:
    """The categories of one column, numbered in the order in which they are first seen.

    Args:
        column: The column's heading.
        spellings: Its distinct cells.
        as_typed: Make every spelling a category of its own, even a mark such as NA.
        read_marks: Whether marks such as NA and ? stand for an empty cell.
    """

    def __init__(
        self, column: str, spellings: Iterable[str], as_typed: bool = False, read_marks: bool = True
    ) -> None:
        self.column, self._as_typed = column, as_typed
        distinct = list(dict.fromkeys(spellings))
        marks = set(MISSING) if read_marks and not as_typed else set()
        if "+" in distinct:
            marks -= {"-", "–"}  # Plus and minus are classes.
        self._marks = [repr(text) for text in distinct if text in marks]
        self._spellings: dict[str, list[str]] = {}
        for text in distinct:
            if text not in marks:
                self._spellings.setdefault(self._key(text), []).append(text)
        self.labels = [texts[0] for texts in self._spellings.values()]
        self.code = {text: n for n, texts in enumerate(self._spellings.values()) for text in texts}

    def __len__(self) -> int:
        return len(self.labels)

    def codes(self, table: Table) -> Ints:
        """The category of each row, or -1 where the cell is empty."""
        positions, texts = table.codes(self.column)
        return np.array([*(self.code.get(text, -1) for text in texts), -1])[positions]

    def by_code(self, counts: Mapping[str, int]) -> dict[int, int]:
        """Counts that a user gave by name, such as a quota for each group."""
        coded: dict[int, int] = {}
        for name, count in counts.items():
            if (texts := self._spellings.get(self._key(name))) is None:
                raise unknown("group", name, self.labels[:20])
            coded[self.code[texts[0]]] = min(count, coded.get(self.code[texts[0]], count))
        return coded

    def notes(self) -> list[Note]:
        """Which spellings were merged, and which marks were read as empty."""
        merged = [" = ".join(map(repr, own)) for own in self._spellings.values() if len(own) > 1]
        facts = {"spellings that count as one": merged, "marks that count as empty": self._marks}
        said = [f"has {what}: {some_of(texts)}" for what, texts in facts.items() if texts]
        return [column_note(self.column, fact, "as_typed") for fact in said]

    def numeral_notes(self) -> list[Note]:
        """A note if most of the categories look like numbers, which the user may have meant."""
        if 2 * (count := sum(map(is_number, self.labels))) <= len(self):
            return []
        fact = f"is read as categories, though {count:,} of its {len(self):,} values are numbers"
        return [column_note(self.column, fact, "numbers")]

    def _key(self, text: str) -> str:
        return text if self._as_typed else folded(text)
