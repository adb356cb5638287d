"""The names of sites, clients and types: which spellings are one name, and how notes list them."""

import re
from collections.abc import Sequence
from typing import Any

from bisub.core.listing import some_of
from bisub.tables.table import folded

_WHOLE = re.compile(r"(\d+)\.0+")


def name_key(name: str) -> str:
    """The same for names that differ only in case or spacing, or as 7.0 does from 7."""
    return whole[1] if (whole := _WHOLE.fullmatch(name)) else folded(name)


def quoted(names: Sequence[Any]) -> str:
    """Such as "'a', 'b' and 3 more"."""
    return some_of(list(map(repr, names)))
