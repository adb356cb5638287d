"""How each metric turns vectors into similarities."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from bisub.core.arrays import Floats, Ints, real_number
from bisub.core.blas import one_blas_thread
from bisub.core.errors import InputError, unknown
from bisub.core.kernel import simd_kernel
from bisub.core.runtime import overtime, spread
from bisub.objectives.data_rows import Rows, checked_rows, is_sparse, stacked, stored_values
from bisub.objectives.matrices import Block, chunks

METRICS = ("cosine", "euclidean", "rbf", "dot", "precomputed")

_MOST_DENSIFIED = 1 << 24


def check_metric(metric: object, width: object) -> None:
    if not isinstance(metric, str) or metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    if width is not None and metric not in ("euclidean", "rbf"):
        raise InputError(f"width applies to the metrics 'euclidean' and 'rbf', not to {metric!r}")
    if width is not None and real_number(width, "width") == 0:
        raise InputError("width must be above 0")


class Vectors:
    """Rows as a metric needs them, with their squared lengths."""

    def __init__(self, rows: Rows, squares: Floats | None = None) -> None:
        self.rows = rows
        self.squares = _squares(rows) if squares is None else squares

    def __len__(self) -> int:
        return len(self.squares)

    def __getitem__(self, which: Any) -> "Vectors":
        return self if which is None else Vectors(self.rows[which], self.squares[which])

    @property
    def longest(self) -> float:
        return math.sqrt(self.squares.max(initial=0.0))

    @property
    def non_negative(self) -> bool:
        return bool(stored_values(self.rows).min(initial=0) >= 0)

    def first_copies(self) -> Ints:
        """For each row, the first that equals it. BLAS may round copies differently."""
        rows = self.rows
        mix = np.random.default_rng(0).uniform(1, 2, rows.shape[1])
        prints = rows @ mix if is_sparse(rows) else np.einsum("ij,j->i", rows, mix)
        _, first, place = np.unique(prints, return_index=True, return_inverse=True)
        firsts: Ints = first[place]
        copies = np.flatnonzero(firsts != np.arange(len(firsts)))
        unlike = copies[np.ravel((rows[copies] != rows[firsts[copies]]).sum(axis=1)) > 0]
        firsts[unlike] = unlike
        return firsts


@dataclass
class Metric:
    """`name` is one of `METRICS`, or "laplace", the positive definite form of "euclidean"."""

    name: str
    centre: Floats | None = None
    width: float = 1.0

    @staticmethod
    def fitted(
        name: str, width: float | None, items: Rows, clients: Rows | None = None
    ) -> tuple["Metric", Vectors, Vectors]:
        """The metric with its centre and width, and the vectors of the items and the clients."""
        metric = Metric(name)
        data = [_dense_if_small(rows) for rows in (items, clients) if rows is not None]
        if not metric.is_product and not any(map(is_sparse, data)) and len(data[-1]):
            # Far from the origin, squared lengths would drown the distances.
            metric.centre = data[-1].mean(axis=0, dtype=float)
        vectors = [metric.vectors(rows) for rows in data]
        if width is not None:
            metric.width = float(width)
        elif name == "euclidean":
            metric.width = _diameter(vectors[0], vectors[-1])
        elif not metric.is_product:
            metric.width = _radius(vectors[-1]) or 1.0
        return metric, vectors[0], vectors[-1]

    @property
    def is_product(self) -> bool:
        return self.name in ("cosine", "dot")

    @property
    def floor(self) -> float:
        """Euclidean entries are minus the distance: adding the width would blur them."""
        return -self.width if self.name == "euclidean" else 0.0

    def vectors(self, rows: Rows) -> Vectors:
        if self.centre is not None:
            rows = (rows.toarray() if is_sparse(rows) else rows) - self.centre
        vectors = Vectors(rows.astype(float, copy=False))
        if not vectors.longest < 1e100 or (vectors.longest < 1e-100 and abs(rows).sum() > 0):
            raise InputError("the data is too large or too small to square; change its units")
        if self.name != "cosine":
            return vectors
        filled = vectors.squares > 0
        inverse = filled / np.sqrt(np.where(filled, vectors.squares, 1.0))
        unit = vectors.rows * inverse[:, None]
        return Vectors(unit.tocsr() if is_sparse(unit) else unit, filled.astype(float))

    def extended(self, vectors: Vectors, rows: object) -> Vectors:
        new = self.vectors(_dense_if_small(checked_rows(rows, "rows", width=vectors.rows.shape[1])))
        return Vectors(stacked(vectors.rows, new.rows), np.append(vectors.squares, new.squares))

    def between(self, left: Vectors, right: Vectors, out: Block | None = None) -> Block:
        if self.is_product:
            return _product(left.rows, right.rows, out)
        block = _squared_distances(left, right, root=self.name != "rbf")
        scale = {"euclidean": 1.0, "laplace": 1 / self.width, "rbf": self.width**-2.0}
        block = np.multiply(block, -scale[self.name], out=block if out is None else out)
        return block if self.name == "euclidean" else np.exp(block, out=block)


def _dense_if_small(rows: Rows) -> Rows:
    """BLAS is so much faster that only data that is large and very sparse stays sparse."""
    if is_sparse(rows) and math.prod(rows.shape) <= max(_MOST_DENSIFIED, 10 * rows.nnz):
        return rows.toarray()
    return rows


def _squares(rows: Rows) -> Floats:
    with np.errstate(over="ignore"):
        squares = (rows * rows).sum(axis=1) if is_sparse(rows) else np.vecdot(rows, rows)
    return np.asarray(squares, dtype=float)


def _product(left: Rows, right: Rows, out: Block | None = None) -> Block:
    if not (is_sparse(left) or is_sparse(right)):
        if len(right) == 1:
            out = np.empty((len(left), 1), left.dtype) if out is None else out
            spread(lambda a, b: _dots(left[a:b], right[0], out[a:b]), len(left), right.size / 4)
            return out
        with one_blas_thread:
            return np.matmul(left, right.T, out=out)
    # Transposing the shorter side is the cheaper.
    product = (right @ left.T).T if left.shape[0] < right.shape[0] else left @ right.T
    block = np.ascontiguousarray(product.toarray() if is_sparse(product) else product)
    return block if out is None else np.positive(block, out=out)


def _squared_distances(left: Vectors, right: Vectors, root: bool) -> Floats:
    block = _product(left.rows, right.rows)
    if is_sparse(left.rows) or is_sparse(right.rows):
        # With no coordinates to go back to, a distance lost in rounding is zero.
        rows, close = (np.empty((len(left), 0)), np.empty((len(right), 0))), 1e-14
    else:
        rows, close = (left.rows, right.rows), 1e-5
    _to_distances(block, left.squares, right.squares, *rows, close)
    return np.sqrt(block, out=block) if root else block


def _radius(vectors: Vectors) -> float:
    """The root mean square distance from the mean."""
    if not len(vectors):
        return 0.0
    mean = np.ravel(vectors.rows.mean(axis=0))
    return math.sqrt(max(vectors.squares.mean() - (mean * mean).sum(), 0.0))


def _diameter(items: Vectors, clients: Vectors) -> float:
    """The greatest distance. A pair whose lengths add up to less need not be measured."""
    if not (len(items) and len(clients)):
        return 0.0
    same = items is clients
    items, clients = (side[np.argsort(-side.squares)] for side in (items, clients))
    item_lengths, client_lengths = np.sqrt(items.squares), np.sqrt(clients.squares)
    known = math.sqrt(_squared_distances(clients[:16], items, root=False).max())
    found = [known]

    def search(begin: int, end: int) -> None:
        for rows in chunks(begin, end, 4096):
            count = np.count_nonzero(item_lengths + client_lengths[rows[0]] > known)
            for first in range(rows[0] if same else 0, count, 4096):
                others = items[first : min(first + 4096, count)]
                found.append(math.sqrt(_squared_distances(clients[rows], others, False).max()))

    with overtime():
        spread(search, len(clients), len(items))
    return max(found)


@simd_kernel
def _dots(rows: Block, vector: Block, out: Block) -> None:
    """Unlike BLAS, it gives equal rows equal products wherever they stand."""
    for row in range(len(rows)):
        total = out.dtype.type(0)
        for axis in range(len(vector)):
            total += rows[row, axis] * vector[axis]
        out[row, 0] = total


@simd_kernel
def _to_distances(
    block: Floats,
    left_squares: Floats,
    right_squares: Floats,
    left: Floats,
    right: Floats,
    close: float,
) -> None:
    """From products to squared distances. Where those would cancel, subtract coordinates."""
    for row in range(len(block)):
        values, own = block[row], left_squares[row]
        n_close = 0
        for column in range(len(values)):
            values[column] = own + right_squares[column] - 2 * values[column]
            n_close += values[column] < close * own
        column = 0
        while n_close and column < len(values):
            if values[column] < close * own:
                total = 0.0
                for axis in range(left.shape[1]):
                    total += (left[row, axis] - right[column, axis]) ** 2
                values[column] = total
                n_close -= 1
            column += 1
