"""Finds the quoted cells that span lines, and refuses those that come of a stray quote."""

import csv
import re
from collections.abc import Collection, Iterator

from bisub.core.errors import InputError
from bisub.tables.numerals import is_mark, is_number

_LINES_JUDGED = 20
_SELDOM_BY_CHANCE = 10


def continued_lines(text: str, delimiter: str, widths: Collection[int], source: str) -> list[int]:
    """The lines, from 1, that begin inside a quoted cell.

    Args:
        widths: The numbers of cells that a row of this table may have.
    """
    continued: list[int] = []
    suspects, n_cells, line, counted = [], 0, 1, 0
    for start, end, is_closed in _spanning_cells(text, delimiter):
        line, counted = line + text.count("\n", counted, start), start
        last = line + text.count("\n", start, end)
        after = text[end : end + 80].lstrip(" ")[:1]
        if not is_closed or after not in ("", "\n", delimiter):
            raise _unclosed(source, line, "")
        n_cells += 1
        continued += range(line + 1, last + 1)
        if row := _swallowed_row(text, start, end, delimiter, widths):
            until = f" until line {last}, so it would swallow the rows between"
            suspects.append(_unclosed(source, line, until))
            if last - line >= _SELDOM_BY_CHANCE or any(map(is_number, row)):
                raise suspects[-1]
    # Among many true cells of several lines, a few look like rows of words by chance.
    if suspects and 2 * len(suspects) >= n_cells:
        raise suspects[0]
    return continued


def leaves_open(line: str, delimiter: str) -> bool:
    return any(_spanning_cells(line, delimiter))


def _spanning_cells(text: str, delimiter: str) -> Iterator[tuple[int, int, bool]]:
    """Where each quoted cell that does not end on its own line starts and ends."""
    edge = re.escape(delimiter)
    cell = rf' *+(?:"(?:[^"\n]++|"")*+"|(?!"))[^{edge}\n]*+'
    ordinary = re.compile(rf"(?:{cell}(?:[{edge}\n]|\Z))*+ *")
    quoted = re.compile(r'"(?:[^"]++|"")*+("?)')
    end = 0
    while (skipped := ordinary.match(text, end)) and (found := quoted.match(text, skipped.end())):
        end = found.end()
        yield found.start(), end, bool(found[1])


def _swallowed_row(
    text: str, start: int, end: int, delimiter: str, widths: Collection[int]
) -> list[str]:
    """If, without its quotes, the cell's lines would be rows like each other, the first of them."""
    if text.count(delimiter, start, end) < min(widths) - 1:
        return []
    first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end)
    bare = text[first:start] + text[start + 1 : end - 1] + text[end : last if last > 0 else None]
    lines = [line for line in bare.split("\n", _LINES_JUDGED)[:_LINES_JUDGED] if line.strip()]
    rows = [next(csv.reader([line], delimiter=delimiter)) for line in lines]
    whole = [row for row in rows if len(row) in widths]
    if len(whole) < 2:
        return []
    numeric = [n for n, cell in enumerate(whole[0]) if is_number(cell)]
    alike = sum(
        len(row) == len(whole[0]) and all(is_number(row[n]) or is_mark(row[n]) for n in numeric)
        for row in whole
    )
    return whole[0] if 3 * alike > 2 * len(rows) else []


def _unclosed(source: str, line: int, until: str) -> InputError:
    return InputError(
        f"{source}, line {line}: a cell opens a quote that is not closed{until}; "
        "close the quote or remove it"
    )
