"""A table that has been read: its cells as they were typed, and its columns as numbers.

Arrow holds the cells. Most of its conversions to and from Python import pandas, which takes longer
than reading a small file, so this module keeps to those that do not.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError, unknown
from bisub.files.notes import Note
from bisub.files.numerals import (
    CODE,
    MISSING,
    Numeral,
    decimal_mark,
    is_ambiguous,
    is_number,
    parse_number,
    without_unit,
)

_SAMPLE = 1000
_ESCAPED = re.compile(r"^'(?=[-=+@])")


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    columns: dict[str, Any]
    """Arrow arrays by name. Those of a text file or a workbook hold text, as typed."""
    lines: Ints
    """Where each row stands in its file, from 1."""
    has_header: bool = True
    """Without one, the names are column1, column2 and so on."""
    delimiter: str = ","
    decimal: str | None = "."
    """The decimal mark, if it is known for the whole file."""
    place: str = "line"
    """What `lines` counts: a "line" of text, a sheet's "row", a "record" or an "entry"."""
    notes: tuple[Note, ...] = ()
    """What reading left out, filled or retyped."""
    _parsed: dict[str, Floats] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def find(self, *names: str) -> str | None:
        """The first of these columns that exists, whatever its case, spacing and punctuation."""
        for name in names:
            for same in (str, str.casefold, _plain):
                if found := [own for own in self.columns if same(own) == same(name)]:
                    return found[0]
        return None

    def name(self, name: str) -> str:
        """As `find`, but a missing column is an error."""
        if name in self.columns:
            return name
        if (found := self.find(name)) is None:
            raise unknown("column", name, self.names[:30])
        return found

    def error(self, row: int, name: str, problem: str) -> InputError:
        place = f"{self.source}, {self.place} {self.lines[row]}, column {name!r}"
        return InputError(f"{place}: {problem}")

    def holds_lists(self, name: str) -> bool:
        return bool(pa.types.is_nested(self.columns[self.name(name)].type))

    def codes(self, name: str) -> tuple[Ints, list[str]]:
        """Each cell as a place among the distinct texts, first seen first. An empty cell is -1."""
        column = self.columns[self.name(name)]
        if self.holds_lists(name):
            raise InputError(f"{self.source}: column {name!r} holds lists, not single values")
        encoded = column.cast(pa.large_string()).dictionary_encode(null_encoding="encode")
        texts = [_ESCAPED.sub("", (text or "").strip()) for text in encoded.dictionary.to_pylist()]
        texts = [unicodedata.normalize("NFC", text) for text in texts]
        labels = list(dict.fromkeys(filter(None, texts)))
        code = {label: number for number, label in enumerate(labels)}
        codes = np.array([code.get(text, -1) for text in texts], dtype=np.int64)
        return codes[np.from_dlpack(encoded.indices).astype(np.int64)], labels

    def text(self, name: str) -> list[str]:
        """The cells without their outer spaces. An empty one is ""."""
        codes, labels = self.codes(name)
        labels.append("")
        return [labels[code] for code in codes.tolist()]

    def is_numeric(self, name: str) -> bool:
        """Whether nearly all filled cells are numbers. Codes with leading zeros are text."""
        column = self.columns[self.name(name)]
        if not _holds_text(column):
            kind = getattr(column.type, "value_type", column.type)
            checks = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
            return pa.types.is_boolean(kind) or any(check(kind) for check in checks)
        head = column[:_SAMPLE] if column[:_SAMPLE].null_count < _SAMPLE else column.drop_null()
        if pc.any(pc.match_substring_regex(head, CODE)).as_py():
            return False
        if _plain_numbers(head) is not None:
            return bool(head.null_count < len(head))
        cells = [cell for cell in head.drop_null().to_pylist() if cell.strip() not in MISSING]
        return sum(map(is_number, without_unit(cells))) > 0.7 * len(cells)

    def numbers(self, name: str, *, allow_empty: bool = False, non_negative: bool = False) -> Any:
        """A column as finite float64, with NaN for empty cells. A column of lists is a matrix."""
        name = self.name(name)
        if name not in self._parsed:
            self._parsed[name] = self._read_numbers(name)
        values = self._parsed[name]
        rules = [(np.isinf(values), "the number must be finite")]
        if not allow_empty:
            rules.append((np.isnan(values), "the cell is empty, but needs a number"))
        if non_negative:
            rules.append((values < 0, "the number must not be negative"))
        for bad, problem in rules:
            if bad.any():
                raise self.error(int(np.argwhere(bad)[0, 0]), name, problem)
        return values

    def matrix(self, names: Iterable[str] | None = None, *, allow_empty: bool = False) -> Floats:
        """These columns, or all the numeric ones, side by side."""
        names = list(filter(self.is_numeric, self.names) if names is None else names)
        if not names:
            raise InputError(f"{self.source} has no column of numbers")
        return np.vstack([self.numbers(name, allow_empty=allow_empty).T for name in names]).T

    def frame(self) -> Any:
        """A DataFrame of float and text columns, with NaN or `None` in empty cells."""
        import pandas as pd

        def values(name: str) -> object:
            if not self.is_numeric(name):
                return [None if text in MISSING else text for text in self.text(name)]
            numbers = self.numbers(name, allow_empty=True)
            return numbers if numbers.ndim == 1 else list(numbers)

        return pd.DataFrame({name: values(name) for name in self.columns})

    def take(self, rows: Sequence[int] | Ints) -> dict[str, Any]:
        """These rows unchanged, as columns for `table_writers`."""
        places = arrow_array(np.array(rows, dtype=np.int64))
        taken = {name: column.take(places) for name, column in self.columns.items()}
        for name, column in taken.items():
            if _holds_text(column) and self.place != "record" and self.is_numeric(name):
                cells = column.to_pylist()
                mark = decimal_mark(filter(None, cells)) or self.decimal or "."
                taken[name] = [_numeral(cell, mark) for cell in cells]
        return taken

    def _read_numbers(self, name: str) -> Floats:
        column = self.columns[name]
        if hasattr(column.type, "value_type") and pa.types.is_nested(column.type):
            sizes = _floats(pc.list_value_length(column))
            if (uneven := sizes != sizes[0]).any():
                raise self.error(int(uneven.argmax()), name, "the lists differ in length")
            return _floats(column.flatten()).reshape(len(self), -1)
        if not _holds_text(column) and self.is_numeric(name):
            return _floats(column)
        if _holds_text(column) and (values := self._quick_numbers(column)) is not None:
            return values
        codes, cells = self.codes(name)
        cells = without_unit(cells)
        mark = decimal_mark(cells) or self.decimal
        parsed = []
        for code, cell in enumerate(cells):
            parsed.append(np.nan if cell in MISSING else parse_number(cell, mark or "."))
            if parsed[-1] is None:
                raise self.error(int(np.argmax(codes == code)), name, f"{cell!r} is not a number")
            if mark is None and is_ambiguous(cell):
                mark = self._usual_mark(cell, int(np.argmax(codes == code)), name)
                parsed[-1] = parse_number(cell, mark)
        return np.array([*parsed, np.nan])[codes]

    def _quick_numbers(self, column: Any) -> Floats | None:
        """The usual cases, in which every cell is plain digits with a known decimal mark."""
        if self.decimal == "." or (self.decimal is None and self.delimiter != ";"):
            return _plain_numbers(column)
        if pc.any(pc.match_substring(column, ".")).as_py():
            return None
        return _plain_numbers(pc.replace_substring(column, ",", "."))

    def _usual_mark(self, cell: str, row: int, name: str) -> str:
        usual = "," if self.delimiter == ";" else "."
        if usual not in cell:
            problem = f"{cell} may have a decimal mark or a thousands mark; give --decimal . or ,"
            raise self.error(row, name, problem)
        return usual


def folded(label: str) -> str:
    """The same for labels that differ only in case, in the width of letters or by a full stop."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def arrow_array(values: np.ndarray[Any, Any]) -> Any:
    values = np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _floats(column: Any) -> Floats:
    batch = pa.record_batch([column.cast(pa.float64(), safe=False)], names=[""])
    return np.ravel(batch.to_tensor(null_to_nan=True).to_numpy())


def _plain_numbers(column: Any) -> Floats | None:
    try:
        return _floats(column)
    except pa.ArrowInvalid:
        return None


def _holds_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _numeral(cell: str | None, mark: str) -> str | None:
    value = None if cell is None else parse_number(cell, mark)
    return cell if cell is None or value is None else Numeral(cell, value)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold() or name
