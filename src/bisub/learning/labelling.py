"""One round of active learning on a table in which some rows have labels."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.core.selection import Selection
from bisub.learning.batch import select_batch


class Round(NamedTuple):
    selection: Selection
    """Its items are rows of the whole table."""
    n_labelled: int
    n_classes: int
    confidence: Floats | None
    """For each pick, the probability of its likeliest class. `None` if no model was fitted."""


def next_round(
    rows: Floats,
    labels: Floats,
    k: int | None,
    criterion: str,
    costs: Floats | None,
    budget: float | None,
    seed: int,
    exclude: Ints,
) -> Round:
    """Fit logistic regression where `labels` is not NaN, and choose among the other `rows`.

    The rows in `exclude` are not chosen.
    """
    known = ~np.isnan(labels)
    pool = np.setdiff1d(np.flatnonzero(~known), exclude)
    if not len(pool):
        raise InputError("every row has a label; leave the target empty in those that have none")
    classes, codes = np.unique(labels[known], return_inverse=True)
    job = f"a model of {len(classes):,} classes on {len(rows):,} rows of {rows.shape[1]:,} numbers"
    # The rows are copied, and the optimizer remembers about 25 vectors of weights.
    size = rows.size + len(classes) * (4 * len(rows) + 25 * rows.shape[1])
    require_memory(8 * size, job, "use fewer rows or columns")
    probabilities = _predicted(rows[known], codes, rows[pool]) if len(classes) > 1 else None
    prices = None if costs is None else costs[pool]
    best = select_batch(
        rows[pool], probabilities, k, criterion=criterion, costs=prices, budget=budget, seed=seed
    )
    confidence = None if probabilities is None else probabilities[best.items].max(axis=1)
    best = replace(best, items=pool[best.items], options=pool[best.items])
    return Round(best, len(codes), len(classes), confidence)


def _predicted(rows: Floats, codes: object, pool: Floats) -> Floats:
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings():
        # Early on, most classes have one row, which scikit-learn takes for a regression target.
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(max_iter=1000).fit(rows, codes)
    probabilities: Floats = model.predict_proba(pool)
    return probabilities
