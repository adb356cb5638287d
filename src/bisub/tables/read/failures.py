"""Turns whatever goes wrong while a file is read into an `InputError` that names the file."""

import csv
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from bisub.core.errors import InputError

_DAMAGED = (ValueError, KeyError, TypeError, EOFError, SyntaxError, NotImplementedError)


@contextmanager
def reading(path: Path, expected: str = "Parquet") -> Iterator[None]:
    """`expected` is what the file should have been, such as "a .csv table"."""
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"cannot read {path}: it does not fit in memory") from error
    except (OSError, *_DAMAGED, BadZipFile, csv.Error, zlib.error) as error:
        how = "" if isinstance(error, OSError) else f" as {expected}"
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"cannot read {path}{how}: {cause}") from error
