"""Reads a long table, one row a link between a site and a client."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.core.options import ONLY_TYPE, Options
from bisub.siting.headings import parts_of, truths, unused_columns
from bisub.siting.name_columns import (
    NameColumn,
    blanks_mean_above,
    one_spelling,
    rows_note,
    without_marks,
)
from bisub.siting.network import Network
from bisub.siting.or_library import is_or_library, parse_or_library
from bisub.siting.sizes import require_memory_for
from bisub.tables.notes import Note
from bisub.tables.read.formats import Table, frame_table, read_table, read_text


def read_network(
    source: Any,
    columns: Mapping[str, str | None] | None = None,
    *,
    blank_site: str | None = None,
    same_places: bool | None = None,
    exact_names: bool = False,
    **reading: Any,
) -> Network:
    """From a table's path, a pandas or polars frame, or the path of an OR-Library file.

    A row without a site gives the client's distance or impact when no site serves it. The network's
    `notes` say what was left out, filled or joined.

    Args:
        columns: The names of the columns for "site", "client", "distance", "weight", "type", "cost"
            and "covered", where they are not the usual ones. "none" leaves that part out.
        blank_site: What a blank site cell means, if the rows leave that open: the site "above" it,
            or that the client is "unserved". With "named", marks such as NA are names.
        same_places: Whether a site and a client of one name are one place, which serves itself.
        exact_names: Keep apart names that differ only in case or spacing.
        reading: The arguments of `read_table`.
    """
    if hasattr(source, "columns"):
        table = frame_table(source)
    else:
        path = Path(source)
        if path.suffix.lower() == ".txt" and is_or_library(
            text := read_text(path, reading.get("encoding"))
        ):
            return parse_or_library(text, str(path))
        table = read_table(path, **reading)
    if not len(table):
        raise InputError(f"{table.source} has no rows of data")
    network = _LinkReader(table, columns or {}, blank_site, exact_names).network()
    network = network.with_self_links(same_places, ("--same-places", "--different-places"))
    network = network.without_infinite_links()
    return network if "distance" in network.columns else replace(network, distance=None)


class _LinkReader:
    """Turns a table into a network, and keeps a note of each departure from its rows."""

    def __init__(
        self,
        table: Table,
        given: Mapping[str, str | None],
        blank_site: str | None,
        exact_names: bool,
    ) -> None:
        self._table, self._given, self._exact_names = table, given, exact_names
        self._blank_site = blank_site
        self._columns = columns = parts_of(table, given)
        self._is_impact = (
            "impact" in columns.get("distance", "").lower()
            or "scenario" in columns["client"].lower()
        )
        self._notes: list[Note] = []

    def network(self) -> Network:
        """Where a row says that its pair has no link, the distance is infinite."""
        table, columns, rows = self._table, self._columns, np.arange(len(self._table))
        sites, clients, types = self._names()
        site, client, n_clients = sites.codes, clients.codes, len(clients.labels)
        require_memory_for(len(table), len(sites.labels), n_clients)
        self._notes += unused_columns(table, columns, self._given, site, client)
        links, alone = np.flatnonzero(site >= 0), np.flatnonzero(site < 0)
        n_types = len(types.labels)
        offered, option = np.unique(site[links] * n_types + types.codes[links], return_inverse=True)
        options = Options(len(sites.labels), tuple(types.labels), *np.divmod(offered, n_types))
        distance, unserved, costs, weights = self._distances(links), None, None, np.ones(n_clients)
        if "distance" in columns and len(alone):
            unserved = self._one_each("distance", alone, client[alone], n_clients, "client")
        if "weight" in columns:
            weights = self._one_each("weight", rows, client, n_clients, "client")
        if "cost" in columns:
            costs = self._one_each("cost", links, option, len(options), "site")
        self._note_repeats(links, option * n_clients + client[links])
        return Network(
            sites.labels,
            clients.labels,
            options,
            option,
            client[links],
            distance,
            weights,
            costs,
            unserved,
            self._is_impact,
            columns=columns,
            notes=(*table.notes, *self._notes),
        )

    def _names(self) -> tuple[NameColumn, NameColumn, NameColumn]:
        table, columns, notes = self._table, self._columns, self._notes
        sites, clients = (NameColumn.read(table, columns[part]) for part in ("site", "client"))
        types = NameColumn("", np.zeros(len(table), np.int64), [ONLY_TYPE])
        if "type" in columns:
            types = NameColumn.read(table, columns["type"])
        self._refuse_blanks(clients, np.arange(len(table)))
        sites = without_marks(table, sites, self._blank_site, self._is_impact, notes)
        if not sites.labels:
            raise InputError(f"{table.source} names no site in column {sites.heading!r}")
        blank, has_distance = np.flatnonzero(sites.codes < 0), "distance" in columns
        if blanks_mean_above(
            table, sites, clients.codes, self._blank_site, has_distance, self._is_impact
        ):
            sites, types = sites.filled_down(blank), types.filled_down(blank)
            self._refuse_blanks(sites, blank)
            message = "a blank site cell takes the site above it"
            notes.append(rows_note(table, blank, message, sites.heading, "--blank-site unserved"))
        elif len(blank):
            message = "a row without a site is for its client when no site serves it"
            notes.append(rows_note(table, blank, message, sites.heading, "--blank-site above"))
        self._refuse_blanks(types, np.flatnonzero(sites.codes >= 0))
        if not self._exact_names:
            types = one_spelling(table, types, None, notes)
            n_kinds = len(types.labels) + 1
            sites = one_spelling(table, sites, clients.codes * n_kinds + types.codes, notes)
            clients = one_spelling(table, clients, sites.codes * n_kinds + types.codes, notes)
        return sites, clients, types

    def _refuse_blanks(self, names: NameColumn, rows: Ints) -> None:
        if (empty := rows[names.codes[rows] < 0]).size:
            raise self._table.error(empty[0], names.heading, "the cell is empty")

    def _distances(self, links: Ints) -> Floats:
        table, columns = self._table, self._columns
        distance, covers = np.zeros(len(links)), np.ones(len(links), dtype=bool)
        if "covered" in columns:
            covers = truths(table, columns["covered"], links)
        if name := columns.get("distance"):
            distance = self._numbers("distance")[links]
            if (empty := links[np.isnan(distance) & covers]).size:
                problem = "the cell is empty, but needs a number; give inf if there is no link"
                raise table.error(empty[0], name, problem)
            if (infinite := links[np.isinf(distance)]).size:
                message = "an infinite distance is no link"
                self._notes.append(rows_note(table, infinite, message, name, None))
        if not covers.all():
            message = f"no link, since {columns['covered']!r} is false"
            self._notes.append(
                rows_note(table, links[~covers], message, columns["covered"], "--covered none")
            )
        return np.where(covers, distance, np.inf)

    def _numbers(self, part: str) -> Floats:
        """With NaN for an empty cell. Only a distance may be infinite."""
        table, name = self._table, self._columns[part]
        if table.holds_lists(name):
            raise InputError(f"{table.source}: column {name!r} holds lists, not single values")
        if part != "distance":
            return np.asarray(table.numbers(name, allow_empty=True, non_negative=True))
        values = table.extended_numbers(name)
        if (negative := values < 0).any():
            raise table.error(int(negative.argmax()), name, "the number must not be negative")
        return values

    def _one_each(self, part: str, rows: Ints, owner: Ints, count: int, what: str) -> Floats:
        """The number that each owner's rows agree on, which one of them is enough to give."""
        table, name, values = self._table, self._columns[part], self._numbers(part)[rows]
        filled = ~np.isnan(values)
        agreed = np.full(count, np.nan)
        agreed[owner[filled][::-1]] = values[filled][::-1]
        if part != "distance" and (missing := np.isnan(agreed[owner])).any():
            raise table.error(rows[missing.argmax()], name, f"no row of this {what} gives a number")
        if (differing := filled & (values != agreed[owner])).any():
            place = differing.argmax()
            remedy = (
                "a client has one row without a site, unless --blank-site above is meant"
                if part == "distance"
                else f"give --{part} none if this column is not the {what}'s {part}"
            )
            problem = (
                f"{values[place]:.15g}, but an earlier row of this {what} has"
                f" {agreed[owner[place]]:.15g}; {remedy}"
            )
            raise table.error(rows[place], name, problem)
        return agreed

    def _note_repeats(self, links: Ints, pairs: Ints) -> None:
        order = np.argsort(pairs, kind="stable")
        if (repeats := np.sort(links[order[1:][np.diff(pairs[order]) == 0]])).size:
            counts = "the least distance" if "distance" in self._columns else "one cover"
            message = f"an earlier row has the same pair, of which {counts} counts"
            self._notes.append(rows_note(self._table, repeats, message, None, None))
