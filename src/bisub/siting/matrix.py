"""Reads the links of a dense or sparse matrix of sites by clients."""

from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.linalg.inputs import is_sparse
from bisub.siting.sizes import require_memory_for
from bisub.tables.notes import Note


class MatrixLinks(NamedTuple):
    n_sites: int
    n_clients: int
    site: Ints
    client: Ints
    distance: Floats
    notes: tuple[Note, ...] = ()


def matrix_links(distances: Any) -> MatrixLinks:
    """Every entry of a dense matrix, or the stored ones of a sparse one. Some may be infinite."""
    try:
        matrix = distances if is_sparse(distances) else np.asanyarray(distances)
        if matrix.dtype.kind == "c":
            raise TypeError("they are complex")
        if matrix.ndim != 2:
            raise InputError(f"distances must be 2-dimensional, but its shape is {matrix.shape}")
        if not all(matrix.shape):
            raise InputError(f"distances needs a site and a client, but is {matrix.shape}")
        require_memory_for(matrix.size, *matrix.shape)
        links = _stored_links(matrix) if is_sparse(matrix) else _all_links(matrix)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"distances must hold real numbers in a regular shape: {error}") from error
    if not (good := links.distance >= 0).all():
        bad = good.argmin()
        raise InputError(
            f"distances[{links.site[bad]}, {links.client[bad]}] is {links.distance[bad]}, but must"
            " not be negative or NaN; give infinity where there is no link"
        )
    return links


def _all_links(matrix: Any) -> MatrixLinks:
    n_sites, n_clients = matrix.shape
    distance = np.asarray(np.ma.filled(matrix.astype(float), np.inf)).ravel()
    site, client = np.repeat(np.arange(n_sites), n_clients), np.tile(np.arange(n_clients), n_sites)
    return MatrixLinks(n_sites, n_clients, site, client, distance)


def _stored_links(matrix: Any) -> MatrixLinks:
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    notes: tuple[Note, ...] = ()
    if matrix.format == "dia" or getattr(matrix, "blocksize", (1, 1)) != (1, 1):
        entries.eliminate_zeros()
        if n_zeros := matrix.nnz - entries.nnz:
            message = f"{n_zeros:,} zeros are not links, since this format pads with zeros"
            notes = (Note(message, override="store the matrix as CSR or COO"),)
    site, client = entries.row.astype(np.int64), entries.col.astype(np.int64)
    n_sites, n_clients = matrix.shape
    return MatrixLinks(n_sites, n_clients, site, client, entries.data.astype(float), notes)
