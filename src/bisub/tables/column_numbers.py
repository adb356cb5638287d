"""Judges by all of its cells whether a column holds numbers, and reads them."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bisub.core.arrays import Floats, Ints
from bisub.core.listing import some_of
from bisub.core.memory import require_memory
from bisub.tables import arrow_columns as arrow
from bisub.tables import numerals
from bisub.tables.numerals import MISSING, NO_NUMBER, parse_number

IN_MINUTES = "times were read as minutes"

_MOST = 0.7
"""Above this share of numbers, the other cells of a column are mistakes."""
_PROBE = 32
_TOGETHER = 200
_MARK = rf"(?i)^({'|'.join(map(re.escape, sorted(NO_NUMBER)))})$"
_NUMBER_LIKE = (
    r"(?i)^[-+−($€£¥%\pZ]*([\d.,][\d.,'’\pZ]*(e[-+]?\d+)?|inf(inity)?)[$€£¥%)\pZ]*"
    rf"(\pZ[\pL°/²³]{{1,7}}|{numerals.CLOSE_UNITS})?$|^{numerals.CLOCK}$"
)
_GROUPED = r"^[-+]?([1-9]\d{0,2}[.,]\d{3}|\d{1,3})$"


class Numbers(NamedTuple):
    """A column as numbers.

    Attributes:
        values: With NaN where a cell is empty or no number; `None` if few cells are numbers.
        is_numeric: Whether the column is one of quantities, and not of words or codes.
        problem: The first row that cannot be read, and why.
        changes: How the values differ from the cells as they were typed.
    """

    values: Floats | None
    is_numeric: bool = True
    problem: tuple[int, str] | None = None
    changes: tuple[str, ...] = ()


def stored_numbers(column: Any) -> Numbers | None:
    """Those of a column whose type is a number, a time or a list. For another type, `None`."""
    kind = column.type
    if arrow.is_real(kind):
        return Numbers(arrow.floats(column))
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        ticks = column.view(pa.int64() if kind.bit_width == 64 else pa.int32())
        return Numbers(arrow.floats(ticks) / arrow.PER_MINUTE[kind.unit], changes=(IN_MINUTES,))
    if pa.types.is_nested(kind) or arrow.is_list(kind):
        return _vectors(column)
    return None


def _vectors(column: Any) -> Numbers:
    """One row a cell. A null or empty list is a row of NaN, and lists of lists are flattened."""
    n_rows, ends = len(column), np.arange(len(column) + 1)
    while arrow.is_list(column.type):
        lengths = np.nan_to_num(arrow.floats(pc.list_value_length(column))).astype(np.int64)
        ends = np.concatenate([[0], np.cumsum(lengths)])[ends]
        column = arrow.stored(column.flatten())
    if not arrow.is_real(column.type) or not len(column):
        return Numbers(None, False, (0, "the cell holds neither a number nor a list of numbers"))
    sizes = np.diff(ends)
    width = int(np.bincount(sizes[sizes > 0]).argmax())
    if (uneven := (sizes > 0) & (sizes != width)).any():
        usually_alike = (sizes == width).sum() > _MOST * (sizes > 0).sum()
        return Numbers(None, usually_alike, (int(uneven.argmax()), "the lists differ in length"))
    require_memory(8 * n_rows * width, f"a column of {n_rows:,} vectors", "use fewer rows")
    vectors = arrow.floats(column).reshape(-1, width)
    if len(vectors) == n_rows:
        return Numbers(vectors)
    values = np.full((n_rows, width), np.nan)
    values[sizes > 0] = vectors
    return Numbers(values)


def typed_numbers(
    column: Any, distinct: Callable[[], tuple[Ints, Any]], decimal: str | None, delimiter: str
) -> Numbers:
    """Those of a column as people type it.

    Args:
        distinct: Gives `arrow_columns.distinct` of the column, which plain numbers do not need.
        decimal: The decimal mark of the file, for numbers that leave it open.
    """
    usual = "," if delimiter == ";" else "."
    if arrow.holds_text(column) and (found := _plain_numbers(column, decimal, usual)):
        return found
    codes, cells = distinct()
    cells = pc.utf8_trim_whitespace(cells)
    counts = np.bincount(codes, minlength=len(cells))
    marks = pc.match_substring_regex(cells, _MARK)
    used = arrow.where(pc.invert(marks))
    texts, counts = cells.take(arrow.arrow_array(used)), counts[used]
    if not len(used):
        return Numbers(np.full(len(codes), np.nan), False)
    likely = arrow.matches(texts, _NUMBER_LIKE)
    if counts[likely].sum() <= _MOST * counts.sum():
        first = int(likely.argmin())
        problem = int(np.argmax(codes == used[first])), f"{texts[first].as_py()!r} is not a number"
        return Numbers(None, False, problem)
    found = _plain_numbers(texts, decimal, usual) or _spelt_numbers(texts, counts, decimal, usual)
    values = np.full(len(cells), np.nan)
    values[used] = found.values
    if found.problem:
        row = int(np.argmax(codes == used[found.problem[0]]))
        found = found._replace(problem=(row, found.problem[1]))
    if odd := [repr(mark) for mark in cells.filter(marks).to_pylist() if mark not in MISSING]:
        found = found._replace(changes=(*found.changes, f"{some_of(odd)} was read as empty"))
    return found._replace(values=values[codes])


def wide_numbers(columns: dict[str, Any], decimal: str | None) -> dict[str, Numbers]:
    """Those of many short columns of plain numbers, which cost less when read as one long one."""
    names = [name for name, column in columns.items() if pa.types.is_string(column.type)]
    found: dict[str, Numbers] = {}
    for start in range(0, len(names), _TOGETHER):
        own = names[start : start + _TOGETHER]
        joined = _plain_numbers(pa.concat_arrays([columns[name] for name in own]), decimal, None)
        if joined and joined.is_numeric and joined.values is not None:
            values = joined.values.reshape(len(own), -1)
            are_numeric = map(bool, np.count_nonzero(~np.isnan(values), axis=1))
            found.update(zip(own, map(Numbers, values, are_numeric), strict=True))
    return found


def _plain_numbers(column: Any, decimal: str | None, usual: str | None) -> Numbers | None:
    """The usual case: bare digits with one decimal mark, which cannot be a thousands mark."""
    if column.null_count == len(column):
        return None
    data, starts = arrow.letters(column)
    plain = column
    if decimal != ".":
        marks = {mark: np.count_nonzero(data[starts[0] :] == ord(mark)) for mark in ".,"}
        if marks["."] and (marks[","] or decimal):
            return None
        if any(marks.values()) and not decimal:
            if usual is None:  # These are several columns, and one may be ambiguous.
                return None
            if marks[usual] < len(column) - column.null_count and _could_be_grouped(column):
                return None
        plain = pc.replace_substring(column, ",", ".") if marks[","] else column
    try:
        if len(plain) > _PROBE:  # Arrow is slow to fail on a long column.
            plain[:_PROBE].cast(pa.float64())
        values = arrow.floats(plain)
    except pa.ArrowInvalid:
        return None
    long = starts[:-1][starts[1:] - starts[:-1] > 1]
    second = data[long[data[long] == ord("0")] + 1]
    is_code = len(second) and ((second >= ord("0")) & (second <= ord("9"))).any()
    return Numbers(values, not is_code and not np.isnan(values).all())


def _could_be_grouped(column: Any) -> bool:
    parts = column[:_PROBE], column
    return all(pc.all(pc.match_substring_regex(p, _GROUPED), min_count=0).as_py() for p in parts)


def _spelt_numbers(texts: Any, counts: Ints, decimal: str | None, usual: str) -> Numbers:
    """Distinct cells with units, signs or grouped digits. `counts` says how often each occurs."""
    typed: list[str] = texts.to_pylist()
    if 2 * sum(":" in cell for cell in typed) > len(typed):
        return _minutes(typed, counts)
    cells, units = map(list, zip(*map(numerals.split_unit, typed), strict=True))
    shared = {unit for cell, unit in zip(cells, units, strict=True) if cell[-1].isdigit()}
    unit = shared.pop() if len(shared) == 1 else ""
    cells = cells if unit else typed
    mark = numerals.decimal_mark(cells) or decimal
    values = np.array([parse_number(cell, mark or usual) for cell in cells], dtype=float)
    problem = _first_unread(values, typed, "a number")
    if not (problem or mark) and (doubt := _doubtful(cells, usual)) is not None:
        either = "may have a decimal mark or a thousands mark; give `decimal='.'` or `decimal=','`"
        problem = doubt, f"{cells[doubt]} {either}"
    signs = sorted(set("$€£¥") & set(everything := "".join(cells)))
    if len(signs) > 1:
        other = max(next(n for n, cell in enumerate(cells) if sign in cell) for sign in signs)
        problem = problem or (other, f"the column mixes {' and '.join(signs)}; use one currency")
    changes = [f"read as numbers, without the unit {name}" for name in [unit, *signs] if name]
    changes += ["percentages were read as fractions, so 50% is 0.5"] * ("%" in everything)
    is_numeric = _mostly_read(values, counts) and not any(
        re.match(numerals.CODE, cell) for cell in cells
    )
    return Numbers(values, is_numeric, problem, tuple(changes))


def _doubtful(cells: list[str], usual: str) -> int | None:
    """The position of a cell such as 1.200, unless its column shows that it has the usual mark."""
    doubts = [n for n, cell in enumerate(cells) if numerals.is_ambiguous(cell)]
    if unusual := [n for n in doubts if usual not in cells[n]]:
        return unusual[0]
    bare = [abs(parse_number(cell, usual) or 0) for cell in cells if usual not in cell]
    if not doubts or not bare or max(bare) >= 1000:
        return None
    # What writes 3 for 3.000 writes 1.2 for 1.200. So 1.234 beside 3 is ordinary, but 1.200 is not.
    padded = any(re.search(r"[.,]\d\d0", cells[n]) for n in doubts)
    return doubts[0] if padded or max(bare) >= 10 else None


def _minutes(cells: list[str], counts: Ints) -> Numbers:
    values = np.array(list(map(numerals.parse_minutes, cells)), dtype=float)
    problem = _first_unread(values, cells, "a time, as the rest of its column is")
    short = [n for n, cell in enumerate(cells) if cell.count(":") == 1]
    if not problem and 0 < len(short) < len(cells):
        problem = short[0], f"{cells[short[0]]} may be h:mm or m:ss; write every time as h:mm:ss"
    change = IN_MINUTES + ", taking 1:30 to be an hour and a half" * bool(short)
    return Numbers(values, _mostly_read(values, counts), problem, (change,))


def _first_unread(values: Floats, cells: list[str], what: str) -> tuple[int, str] | None:
    unread = np.flatnonzero(np.isnan(values))
    return (int(unread[0]), f"{cells[unread[0]]!r} is not {what}") if len(unread) else None


def _mostly_read(values: Floats, counts: Ints) -> bool:
    return bool(counts[~np.isnan(values)].sum() > _MOST * counts.sum())
