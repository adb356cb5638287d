"""The names of sites, clients and types: which spellings are one name, and how notes list them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from bisub.core.arrays import Ints
from bisub.tables.notes import some_of
from bisub.tables.table import folded

_WHOLE = re.compile(r"(\d+)\.0+")


def name_key(name: str) -> str:
    """The same for names that differ only in case or spacing, or as 7.0 does from 7."""
    return whole[1] if (whole := _WHOLE.fullmatch(name)) else folded(name)


def quoted(names: Sequence[Any]) -> str:
    """Such as "'a', 'b' and 3 more"."""
    return some_of(list(map(repr, names)))


def spelling_groups(labels: list[str]) -> list[Ints]:
    """The places in `labels` of each name that has several spellings."""
    groups: dict[str, list[int]] = {}
    for code, label in enumerate(labels):
        groups.setdefault(name_key(label), []).append(code)
    return [np.array(group) for group in groups.values() if len(group) > 1]
