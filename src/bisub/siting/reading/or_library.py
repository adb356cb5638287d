"""Reads the p-median and set-covering files of J. E. Beasley's OR-Library."""

import re
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.errors import InputError
from bisub.core.options import Options
from bisub.siting.network import Network, require_memory_for

MOST_NODES = 5000
_FIRST_LINE = re.compile(r"\s*\d+( +\d+){1,2} *\n")


def is_or_library(text: str) -> bool:
    """Whether a text file starts as these do, with a line of two or three whole numbers."""
    return bool(_FIRST_LINE.match(text))


def parse_or_library(text: str, source: str) -> Network:
    """A first line of three numbers starts a graph, and one of two starts a list of sets."""
    try:
        numbers = np.array(text.split(), dtype=np.int64)
        if numbers.min() < 0:
            raise ValueError("a number is negative")
        is_graph = len(text.lstrip().partition("\n")[0].split()) == 3
        return _p_median(numbers) if is_graph else _set_cover(numbers)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{source} starts like an OR-Library file, but {error}") from error


def _p_median(numbers: Ints) -> Network:
    """From the numbers of nodes, edges and medians, and then each edge's ends and length."""
    from scipy.sparse import csgraph, csr_array

    (n_nodes, n_edges, p), rest = numbers[:3].tolist(), numbers[3:]
    if not 0 < n_nodes <= MOST_NODES:
        raise ValueError(f"it must have from 1 to {MOST_NODES:,} nodes")
    if len(rest) != 3 * n_edges:
        raise ValueError(f"its {n_edges} edges need {3 * n_edges} numbers, not {len(rest)}")
    require_memory_for(n_nodes**2, n_nodes, n_nodes)
    edges = rest.reshape(-1, 3)[::-1]  # Of a repeated edge, the last counts.
    ends = np.sort(_from_one(edges[:, :2], n_nodes, "node"), axis=1)
    ends, last = np.unique(ends, axis=0, return_index=True)
    graph = csr_array((edges[last, 2].astype(float), tuple(ends.T)), (n_nodes, n_nodes))
    distances = csgraph.dijkstra(graph, directed=False)
    if np.isinf(distances).any():
        raise ValueError("its graph is not connected")
    names = list(range(1, n_nodes + 1))
    return replace(Network.from_matrix(distances), sites=names, clients=names, usual_k=p)


def _set_cover(numbers: Ints) -> Network:
    """From the numbers of rows and columns, the columns' costs, and then each row's columns."""
    n_clients, n_sites = numbers[:2].tolist()
    position, covers = 2 + n_sites, []
    while position < len(numbers):
        covers.append(numbers[position + 1 : position + 1 + numbers[position]])
        position += 1 + int(numbers[position])
    if not covers or len(covers) != n_clients or position != len(numbers):
        raise ValueError(f"it does not hold the {n_clients} whole rows that it announces")
    return Network(
        sites=list(range(1, n_sites + 1)),
        clients=list(range(1, n_clients + 1)),
        options=Options.grid(n_sites),
        option=_from_one(np.concatenate(covers), n_sites, "column"),
        client=np.repeat(np.arange(n_clients), list(map(len, covers))),
        distance=None,
        weights=np.ones(n_clients),
        costs=numbers[2 : 2 + n_sites].astype(float),
    )


def _from_one(numbers: Ints, count: int, what: str) -> Ints:
    """Numbers that count from 1, checked and made to count from 0."""
    if (outside := numbers[(numbers < 1) | (numbers > count)]).size:
        raise ValueError(f"{what} {outside[0]} is not from 1 to {count}")
    return numbers - 1
