"""Reads the columns of sites, clients and types, whose cells may be blank or spelt several ways."""

from dataclasses import replace

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.core.errors import InputError, unknown
from bisub.core.options import ONLY_TYPE
from bisub.siting.names import name_key, quoted
from bisub.tables.notes import Note, lines_note
from bisub.tables.numerals import MISSING
from bisub.tables.read.formats import Table

_BLANK_SITES = ("above", "unserved", "named")


def rows_note(
    table: Table, rows: Ints | Bools, column: str | None, message: str, override: str | None = None
) -> list[Note]:
    """One note on these rows of a column, or none if there are no rows."""
    notes = lines_note(table.place, table.lines[rows].tolist(), message, override)
    return [replace(note, column=column) for note in notes]


class NameColumn:
    """A column of names that is being tidied. Each change adds a note to `notes`.

    Attributes:
        heading: The column's name, or `None` for the one type of a table without types.
        labels: The distinct names.
        codes: For each row, the position of its name in `labels`, or -1 if the cell is blank.
    """

    def __init__(self, table: Table, heading: str | None, notes: list[Note]) -> None:
        self._table, self.heading, self._notes = table, heading or "", notes
        only_type = np.zeros(len(table), np.int64), [ONLY_TYPE]
        self.codes, self.labels = table.codes(heading) if heading else only_type

    def note(self, rows: Ints | Bools, message: str, override: str) -> None:
        self._notes += rows_note(self._table, rows, self.heading, message, override)

    def require_names(self, rows: Bools | bool = True) -> None:
        """Refuse a blank cell in any of these rows."""
        if (blank := rows & (self.codes < 0)).any():
            raise self._table.error(int(blank.argmax()), self.heading, "the cell is empty")

    def from_above(self, rows: Bools) -> Ints:
        """The codes, if each blank cell among `rows` took the last name above it."""
        above = np.maximum.accumulate(np.where(self.codes >= 0, np.arange(len(self.codes)), 0))
        return np.where(rows, self.codes[above], self.codes)

    def join_spellings(self, partner: Ints | None = None) -> None:
        """Join the spellings of each name under the commonest.

        Two spellings that each have a row with one `partner` are two names, as "a" and "A" can be.
        """
        spellings: dict[str, list[int]] = {}
        for code, label in enumerate(self.labels):
            spellings.setdefault(name_key(label), []).append(code)
        if len(spellings) == len(self.labels):
            return
        order = np.argsort(self.codes, kind="stable")
        starts = np.searchsorted(self.codes[order], np.arange(len(self.labels) + 1))
        new_code, apart = np.arange(len(self.labels)), []
        for group in (group for group in spellings.values() if len(group) > 1):
            rows = [order[starts[code] : starts[code + 1]] for code in group]
            if partner is not None and _overlap([partner[own] for own in rows]):
                apart += group
            else:
                new_code[group] = group[np.argmax(list(map(len, rows)))]
        old, where = np.flatnonzero(new_code != np.arange(len(new_code))), repr(self.heading)
        message = f"in column {where}, read {self._quoted(old)} as {self._quoted(new_code[old])}"
        self.note(np.isin(self.codes, old), message, "`exact_names=True`")
        if apart:
            message = (
                f"In column {where}, {self._quoted(apart)} are kept apart, since their rows overlap"
            )
            self._notes.append(Note(message, column=self.heading))
        self._recode(new_code)

    def blank_out_marks(self, meaning: str | None, is_impact: bool) -> None:
        """Read marks such as NULL as no site. NA is also a name, so it needs more reason."""
        marks = [
            c for c, label in enumerate(self.labels) if label in MISSING and meaning != "named"
        ]
        blank = [code for code in marks if self.labels[code] != "NA" or meaning or is_impact]
        for codes, verdict, override in [
            (blank, "no site", "`blank_site='named'`"),
            (sorted(set(marks) - set(blank)), "the name of a site", "`blank_site='unserved'`"),
        ]:
            self.note(
                np.isin(self.codes, codes), f"read {self._quoted(codes)} as {verdict}", override
            )
        self._recode(np.array([-1 if c in blank else c for c in range(len(self.labels))], np.int64))
        if not self.labels:
            raise InputError(f"{self._table.source} names no site in column {self.heading!r}")

    def blanks_mean_above(
        self, client: Ints, meaning: str | None, has_distance: bool, is_impact: bool
    ) -> bool:
        """Whether a blank site cell stands for the site above it, rather than for no site.

        A client needs at most one row without a site, and none if it has links and no distances.
        A site that is named once above its clients has each of them once.
        """
        if meaning not in (None, *_BLANK_SITES):
            raise unknown("meaning of a blank site", meaning, _BLANK_SITES)
        if not (blank := self.codes < 0).any() or meaning in ("above", "unserved"):
            return meaning == "above"
        pairs = self.from_above(blank) * (client.max() + 1) + client
        could_fill = not blank[0] and len(np.unique(pairs)) == len(pairs)
        looks_filled = could_fill and len(self.labels) == np.count_nonzero(~blank)
        rows_of_client = np.bincount(client[blank] if has_distance else client)
        could_be_alone = rows_of_client[client[blank]].max() == 1
        if looks_filled and not could_be_alone:
            return True
        if (could_be_alone and (is_impact or not looks_filled)) or (
            has_distance and not could_fill
        ):
            return False
        problem = (
            "the cell is empty; give `blank_site='above'` if it stands for the site above it, or"
            " `blank_site='unserved'` if the row is for a client that no site serves"
        )
        raise self._table.error(int(blank.argmax()), self.heading, problem)

    def _quoted(self, codes: Ints | list[int]) -> str:
        return quoted([self.labels[code] for code in codes])

    def _recode(self, new_code: Ints) -> None:
        """Replace each code by another or by -1, and drop the labels that are no longer used."""
        used = np.unique(new_code[new_code >= 0])
        dense = np.where(new_code >= 0, np.searchsorted(used, new_code), -1)
        self.codes, self.labels = np.append(dense, -1)[self.codes], [self.labels[c] for c in used]


def _overlap(groups: list[Ints]) -> bool:
    members = np.concatenate([np.unique(group) for group in groups])
    return len(np.unique(members)) < len(members)
