"""A caller's array, pandas frame or polars frame, as `Columns`."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bisub.core.errors import InputError
from bisub.learning.columns import Columns
from bisub.linalg.inputs import RealMatrix, real_matrix, regular_array

if TYPE_CHECKING:
    from bisub.tables.encode.column_encoding import ColumnEncoding
    from bisub.tables.table import Table


def read_columns(data: Any, name: str) -> Columns:
    """Every column of a DataFrame, an array, a sparse matrix or a list of rows."""
    return _read(data, name, None)


def read_features(data: Any, kept: Collection[Hashable]) -> Columns:
    """As `read_columns`, but an identifier is emptied, so that it predicts nothing.

    `kept` holds the names or positions of columns to spare.
    """
    return _read(data, "X", kept)


def read_numbers(data: Any, name: str) -> Any:
    """Data with its columns of vectors side by side. Whatever is no frame is returned as it is."""
    if not (is_frame(data) or _is_series(data)):
        return data
    return numbers_only(read_columns(data, name), name)


def numbers_only(columns: Columns, name: str) -> RealMatrix:
    if columns.categorical.any():
        title = columns.names[columns.source[columns.categorical.argmax()]]
        raise InputError(f"{name} has text in column {title!r}")
    return columns.values


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and hasattr(data, "dtypes")


def _is_series(data: object) -> bool:
    return hasattr(data, "to_frame") and not is_frame(data)


def _read(data: Any, name: str, kept: Collection[Hashable] | None) -> Columns:
    data = data.to_frame() if _is_series(data) else data
    names = list(data.columns) if is_frame(data) else None
    if names is None:
        data = data if hasattr(data, "toarray") else regular_array(data, name)
        if data.dtype.kind in "fiubc" or data.ndim != 2:
            return _plain(data, name, None)
        import pandas as pd

        data = pd.DataFrame(data, dtype=object)
    elif _holds_only_numbers(data) and (kept is None or not _names_identifiers(names)):
        matrix = data.to_numpy(float) if hasattr(data, "iloc") else data.to_numpy()
        return _plain(matrix, name, names)
    return _encoded(data, name, list(data.columns), kept)


def _plain(data: Any, name: str, names: list[Hashable] | None) -> Columns:
    values = real_matrix(data, name)
    width = values.shape[1]
    return Columns(values, np.zeros(width, dtype=bool), names or list(range(width)))


def _holds_only_numbers(frame: Any) -> bool:
    if hasattr(frame, "iloc"):
        return all(isinstance(t, np.dtype) and t.kind in "fiub" for t in set(frame.dtypes))
    return all(kind.is_float() or kind.is_integer() for kind in set(frame.dtypes))


def _names_identifiers(names: list[Hashable]) -> bool:
    from bisub.tables.encode.identifiers import hint_of

    return any(isinstance(name, str) and hint_of(name).may_identify for name in names)


def _encoded(
    frame: Any, source: str, names: list[Hashable], kept: Collection[Hashable] | None
) -> Columns:
    from bisub.tables.encode.column_kinds import Kind, kind_of
    from bisub.tables.encode.encoder import Overrides, fitted_columns

    if not len(frame):
        raise InputError(f"{source} has no rows")
    table = _table_of(frame, source)
    titles = table.names
    types = dict(zip(titles, (str(kind).lower() for kind in frame.dtypes), strict=True))
    declared = [title for title in titles if types[title].startswith(("categor", "enum"))]
    worded = [
        title
        for title in titles
        if (kept is None and types[title].startswith("str"))
        or (kind_of(table, title) is Kind.NUMBERS and table.judged(title).problem)
    ]
    # A program's text is as it was meant: "NA" is a value, since a frame can hold a real gap.
    overrides = Overrides(categories=declared + worded, as_typed=declared)
    encodings = fitted_columns(table, titles, overrides, read_marks=False)
    columns, notes = Columns.encoded(table, encodings, names), []
    for place, own in enumerate(encodings):
        is_spared = kept is None or place in kept or names[place] in kept
        if reason := own.flaw() or (None if is_spared else _objection(own)):
            if kept is None and own.profile.n_empty < len(table):
                raise InputError(f"{source}: column {names[place]!r} {reason}")
            columns.values[:, columns.source == place] = np.nan
            notes.append(own.note(f"is left out: it {reason}", None))
        else:
            notes += own.notes(table.place, "a gap")
    return replace(columns, notes=[replace(note, override=None) for note in notes])


def _objection(own: "ColumnEncoding") -> str | None:
    """The caller chose these columns, so numbers are doubted only where the name gives cause."""
    is_doubted = own.categories is not None or own.hint.may_identify
    return own.objection(comes_first=False, most_categories=None) if is_doubted else None


def _table_of(frame: Any, source: str) -> "Table":
    """With every column in its place, whatever it is called, and with rows counted from 0."""
    from bisub.tables.read.frames import frame_table
    from bisub.tables.table import Table, distinct_names

    titles, _ = distinct_names([str(name) for name in frame.columns])
    places = [str(place) for place in range(len(titles))]
    if hasattr(frame, "iloc"):
        frame = frame.set_axis(places, axis=1)
        for title, (place, column) in zip(titles, list(frame.items()), strict=True):
            if column.dtype.kind == "c":
                raise InputError(f"column {title!r} holds complex numbers")
            if column.dtype == "category":  # Its values may be of any type, such as intervals.
                frame[place] = column.astype(str).where(column.notna())
    else:
        frame = frame.to_arrow().rename_columns(places)
    columns = dict(zip(titles, frame_table(frame).columns.values(), strict=True))
    return Table(source, columns, np.arange(len(frame)), place="row")
