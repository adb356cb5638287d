"""Reads the columns of sites, clients and types, whose cells may be blank or spelt several ways."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.errors import unknown
from bisub.siting.names import quoted, spelling_groups
from bisub.tables.notes import Note, lines_note
from bisub.tables.numerals import MISSING
from bisub.tables.read.formats import Table

BLANK_SITES = ("above", "unserved", "named")


class NameColumn(NamedTuple):
    """Row `r` of the column `heading` holds `labels[codes[r]]`, or is blank if that code is -1."""

    heading: str
    codes: Ints
    labels: list[str]

    @staticmethod
    def read(table: Table, heading: str) -> "NameColumn":
        return NameColumn(heading, *table.codes(heading))

    def recoded(self, new_code: Ints) -> "NameColumn":
        """With each code replaced by another or by -1, and without the labels that fall idle."""
        used = np.unique(new_code[new_code >= 0])
        dense = np.where(new_code >= 0, np.searchsorted(used, new_code), -1)
        labels = [self.labels[code] for code in used]
        return NameColumn(self.heading, np.append(dense, -1)[self.codes], labels)

    def filled_down(self, rows: Ints) -> "NameColumn":
        """With each blank cell among `rows` taking the last name above it."""
        above = np.maximum.accumulate(np.where(self.codes >= 0, np.arange(len(self.codes)), 0))
        codes = self.codes.copy()
        codes[rows] = self.codes[above[rows]]
        return self._replace(codes=codes)


def rows_note(table: Table, rows: Ints, message: str, column: str | None, flag: str | None) -> Note:
    """A note on some rows of one column."""
    (note,) = lines_note(table.place, table.lines[rows].tolist(), message, flag)
    return replace(note, column=column)


def one_spelling(
    table: Table, names: NameColumn, partner: Ints | None, notes: list[Note]
) -> NameColumn:
    """With the spellings of each name joined under the commonest.

    Two spellings that each have a row with one `partner` are two names, as "a" and "A" can be.
    """
    if not (groups := spelling_groups(names.labels)):
        return names
    order = np.argsort(names.codes, kind="stable")
    starts = np.searchsorted(names.codes[order], np.arange(len(names.labels) + 1))
    new_code, apart = np.arange(len(names.labels)), []
    for group in groups:
        rows = [order[starts[code] : starts[code + 1]] for code in group]
        if partner is not None and _overlap([partner[own] for own in rows]):
            apart += group.tolist()
        else:
            new_code[group] = group[np.argmax(list(map(len, rows)))]
    if len(changed := np.flatnonzero(new_code != np.arange(len(new_code)))):
        old, new = (
            quoted([names.labels[c] for c in codes]) for codes in (changed, new_code[changed])
        )
        rows_changed = np.flatnonzero(np.isin(names.codes, changed))
        message = f"in column {names.heading!r}, read {old} as {new}"
        notes.append(rows_note(table, rows_changed, message, names.heading, "--exact-names"))
    if apart:
        alike = quoted([names.labels[code] for code in apart])
        message = f"In column {names.heading!r}, {alike} are kept apart, since their rows overlap"
        notes.append(Note(message, column=names.heading))
    return names.recoded(new_code)


def _overlap(groups: list[Ints]) -> bool:
    members = np.concatenate([np.unique(group) for group in groups])
    return len(np.unique(members)) < len(members)


def without_marks(
    table: Table, sites: NameColumn, meaning: str | None, is_impact: bool, notes: list[Note]
) -> NameColumn:
    """With marks such as NULL made blank. NA is also a name, so it needs more reason."""
    marks = [code for code, label in enumerate(sites.labels) if label in MISSING]
    if not marks or meaning == "named":
        return sites
    blank = [code for code in marks if sites.labels[code] != "NA" or meaning or is_impact]
    for codes, verdict, flag in [
        (blank, "no site", "--blank-site named"),
        (sorted(set(marks) - set(blank)), "the name of a site", "--blank-site unserved"),
    ]:
        if codes:
            message = f"read {quoted([sites.labels[code] for code in codes])} as {verdict}"
            rows = np.flatnonzero(np.isin(sites.codes, codes))
            notes.append(rows_note(table, rows, message, sites.heading, flag))
    new_code = np.arange(len(sites.labels))
    new_code[blank] = -1
    return sites.recoded(new_code)


def blanks_mean_above(
    table: Table,
    sites: NameColumn,
    client: Ints,
    meaning: str | None,
    has_distance: bool,
    is_impact: bool,
) -> bool:
    """Whether a blank site cell stands for the site above it, rather than for no site.

    A client needs at most one row without a site, and none if it has links and no distances. A site
    that is named once above its clients has each of them once.
    """
    if meaning not in (None, *BLANK_SITES):
        raise unknown("meaning of a blank site", meaning, BLANK_SITES)
    blank = np.flatnonzero(sites.codes < 0)
    if not len(blank) or meaning in ("above", "unserved"):
        return meaning == "above" and bool(len(blank))
    pairs = sites.filled_down(blank).codes * (client.max() + 1) + client
    could_fill = sites.codes[0] >= 0 and len(np.unique(pairs)) == len(pairs)
    named_once = len(sites.labels) == len(client) - len(blank)
    rows_of_client = np.bincount(client[blank] if has_distance else client)
    could_be_alone = rows_of_client[client[blank]].max() == 1
    if could_fill and named_once and not could_be_alone:
        return True
    if could_be_alone and (is_impact or not (could_fill and named_once)):
        return False
    if has_distance and not could_fill:
        return False
    raise table.error(
        blank[0],
        sites.heading,
        "the cell is empty; give --blank-site above if it stands for the site above it, or"
        " --blank-site unserved if the row is for a client that no site serves",
    )
