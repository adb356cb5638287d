"""Reads a long table, one row a link between a site and a client."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError, unknown
from bisub.core.options import ONLY_TYPE, Options
from bisub.files.table import folded
from bisub.files.tables import Table, frame_table, read_table, read_text
from bisub.siting.network import Network
from bisub.siting.or_library import is_or_library, parse_or_library

_HEADINGS = {
    "site": ["site", "sensor", "facility", "store", "candidate", "depot", "name"],
    "client": ["client", "scenario", "customer", "demand point", "target", "destination"],
    "distance": ["distance", "impact", "travel time", "time", "duration", "minutes", "dist"],
    "weight": ["weight", "demand", "population", "probability"],
    "type": ["type", "site type", "sensor type"],
    "cost": ["cost", "site cost", "sensor cost", "price"],
}


def read_network(
    source: Any, columns: Mapping[str, str | None] | None = None, **reading: Any
) -> Network:
    """From a table's path, a DataFrame, or the path of an OR-Library file.

    Args:
        columns: The names of the columns for "site", "client", "distance", "weight", "type" and
            "cost", where they are not the usual ones. "none" leaves that part out.
        reading: The arguments of `read_table`.

    A row without a site gives the client's distance or impact when no site serves it.
    """
    if hasattr(source, "columns"):
        return _from_table(frame_table(source), columns or {})
    path = Path(source)
    if path.suffix.lower() == ".txt" and is_or_library(
        text := read_text(path, reading.get("encoding"))
    ):
        return parse_or_library(text, str(path))
    return _from_table(read_table(path, **reading), columns or {})


def _from_table(table: Table, given: Mapping[str, str | None]) -> Network:
    columns = _parts(table, given)
    site, sites = _codes(table, columns["site"])
    client, clients = _filled_codes(table, columns["client"], np.arange(len(table)))
    links, alone = np.flatnonzero(site >= 0), np.flatnonzero(site < 0)
    kind, types = np.zeros(len(links), np.int64), [ONLY_TYPE]
    if "type" in columns:
        kind, types = _filled_codes(table, columns["type"], links)
    if not len(links):
        raise InputError(f"{table.source} names no site in column {columns['site']!r}")
    offered, option = np.unique(site[links] * len(types) + kind, return_inverse=True)
    options = Options(len(sites), tuple(types), *np.divmod(offered, len(types)))
    distance = unserved = costs = None
    weights = np.ones(len(clients))
    if "distance" in columns:
        distance = table.numbers(columns["distance"], non_negative=True)[links]
        if len(alone):
            unserved = _one_each(
                table, columns["distance"], alone, client[alone], len(clients), "client"
            )
    if "weight" in columns:
        rows = np.arange(len(table))
        weights = _one_each(table, columns["weight"], rows, client, len(clients), "client")
    if "cost" in columns:
        costs = _one_each(table, columns["cost"], links, option, len(options), "site")
    is_impact = (
        "impact" in columns.get("distance", "").lower() or "scenario" in columns["client"].lower()
    )
    return Network(
        sites,
        clients,
        options,
        option,
        client[links],
        distance,
        weights,
        costs,
        unserved,
        is_impact,
        columns=columns,
    )


def _parts(table: Table, given: Mapping[str, str | None]) -> dict[str, str]:
    """The column of each part: the one given, or else the first with a usual heading."""
    for part in given:
        if part not in _HEADINGS:
            raise unknown("part of a table", part, _HEADINGS)
    found = {part: table.name(name) for part, name in given.items() if name and name != "none"}
    for part, headings in _HEADINGS.items():
        if not given.get(part):
            endings = ["", " id", " name"] if part in ("site", "client") else [""]
            names = [table.find(heading + end) for heading in headings for end in endings]
            # A unit may follow, as in "Distance (km)" and "distance_m".
            names += [
                n
                for n in table.names
                if part == "distance" and n.lower().startswith(tuple(headings[:3]))
            ]
            if name := next((n for n in names if n and n not in found.values()), None):
                found[part] = name
    spare = [name for name in table.names if name not in found.values()]
    needed = ["site", "client"]
    if not given.get("distance") and any(map(table.is_numeric, spare)):
        needed.append("distance")
    for part in needed:
        if part not in found:
            raise InputError(
                f"{table.source}: which column is the {part}? Give --{part} with one of"
                f" {', '.join(map(repr, spare[:20]))}"
            )
    return {part: found[part] for part in _HEADINGS if part in found}


def _codes(table: Table, name: str) -> tuple[Ints, list[str]]:
    """A common name mistyped once would make a false site or client."""
    codes, labels = table.codes(name)
    counts = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    common = {folded(labels[code]): labels[code] for code in np.flatnonzero(counts > 1)}
    for code in np.flatnonzero(counts == 1):
        if usual := common.get(folded(labels[code])):
            problem = f"{labels[code]!r} is spelt {usual!r} in other rows"
            raise table.error(int(np.argmax(codes == code)), name, problem)
    return codes, labels


def _filled_codes(table: Table, name: str, rows: Ints) -> tuple[Ints, list[str]]:
    codes, labels = _codes(table, name)
    if (empty := rows[codes[rows] < 0]).size:
        raise table.error(empty[0], name, "the cell is empty")
    return codes[rows], labels


def _one_each(table: Table, name: str, rows: Ints, owner: Ints, count: int, what: str) -> Floats:
    """The number that each owner's rows agree on, which one of them is enough to give."""
    values = table.numbers(name, allow_empty=True, non_negative=True)[rows]
    filled = ~np.isnan(values)
    agreed = np.full(count, np.nan)
    agreed[owner[filled][::-1]] = values[filled][::-1]
    if (missing := np.isnan(agreed[owner])).any():
        raise table.error(rows[missing.argmax()], name, f"no row of this {what} gives a number")
    if (differing := filled & (values != agreed[owner])).any():
        place = differing.argmax()
        problem = (
            f"{values[place]:g}, but an earlier row of this {what} has {agreed[owner[place]]:g}"
        )
        raise table.error(rows[place], name, problem)
    return agreed
