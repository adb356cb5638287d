"""The speed of the learning tools, beside fastcan, scikit-learn, mrmr-selection and BADGE.

python benchmarks/learning.py [regression] [information] [batch] [large_pool] [others]
"""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.datasets import load_digits
from sklearn.linear_model import LinearRegression, LogisticRegression, OrthogonalMatchingPursuit
from timing import data_folder, header, row, run_cases, timed

import bisub
from bisub.learning import (
    CoupledSelector,
    ForwardRegressionSelector,
    InformationGainSelector,
    select_batch,
    select_sensors,
)


def autoregressive(n, width, n_active):
    """Neighbouring columns correlate at 0.9, and noise is a quarter of the target's variance."""
    rng = np.random.default_rng(0)
    X = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], rng.normal(size=(n, width)))
    signal = X[:, rng.choice(width, n_active, replace=False)] @ rng.normal(size=n_active)
    return X, signal + rng.normal(size=n) * signal.std() / np.sqrt(3)


def blobs(n, width=64):
    """A pool, and a classifier fitted to 200 of its rows, whose classes are sets of clusters."""
    rng = np.random.default_rng(0)
    cluster = rng.integers(50, size=n)
    X = np.abs(rng.normal(size=(50, width))[cluster] + 0.5 * rng.normal(size=(n, width)))
    return X, cluster % 2, LogisticRegression(max_iter=500).fit(X[:200], cluster[:200] % 2)


def regression():
    from fastcan import FastCan

    header("Forward regression", "Tool", "Seconds", "Times ours", "R²")
    for n, width, k in [(5000, 2000, 50), (200_000, 200, 20)]:
        X, y = autoregressive(n, width, k)
        tools = {
            "bisub": (ForwardRegressionSelector(k), lambda fit: fit.order_),
            "bisub, swaps": (
                ForwardRegressionSelector(k, method="local-search"),
                lambda f: f.order_,
            ),
            "fastcan": (FastCan(k, verbose=0), lambda fit: fit.indices_),
            "scikit-learn OMP": (
                OrthogonalMatchingPursuit(n_nonzero_coefs=k),
                lambda f: f.coef_ != 0,
            ),
        }
        ours = None
        for name, (tool, columns_of) in tools.items():
            repeats = 1 if name == "fastcan" else 3
            seconds, _ = timed(lambda t=tool, X=X, y=y: t.fit(X, y), repeats, warm=repeats > 1)
            ours, chosen = ours or seconds, X[:, columns_of(tool)]
            score = LinearRegression().fit(chosen, y).score(chosen, y)
            row(f"{n:,} × {width:,}, k={k}", name, seconds, seconds / ours, f"{score:.5f}")


def information():
    from mrmr import mrmr_classif

    mat = pd.read_csv(data_folder() / "tables/pressure_mat.csv")
    digits = load_digits(return_X_y=True, as_frame=True)
    header("Information gain, k=20", "bisub", "mrmr-selection", "Times ours")
    for name, (X, y) in {"digits": digits, "pressure mat": (mat.iloc[:, 3:], mat.posture)}.items():
        ours, _ = timed(lambda X=X, y=y: InformationGainSelector(20).fit(X, y), repeats=5)
        peer = partial(mrmr_classif, X, y, 20, show_progress=False)
        repeats = 3 if name == "digits" else 1
        theirs = min(timed(partial(peer, n_jobs=jobs), repeats, False)[0] for jobs in (1, -1))
        row(name, ours, theirs, theirs / ours)


def batch():
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import Badge

    X, y, model = blobs(20_000)
    chances, labels = model.predict_proba(X[200:]), np.where(np.arange(len(y)) < 200, y, np.nan)
    fitted = SklearnClassifier(model, classes=[0, 1]).fit(X, labels)
    ours, best = timed(lambda: select_batch(X[200:], model.predict_proba(X[200:]), 100), 5)
    fisher, _ = timed(lambda: select_batch(X[200:], chances, 100, criterion="fisher"))
    badge, _ = timed(lambda: Badge(random_state=0).query(X, labels, fitted, False, batch_size=100))
    objective = bisub.HoiInformation(X[200:], chances)
    slow, plain = timed(
        lambda: bisub.maximize(objective, bisub.AtMost(100), method="greedy"), 1, False
    )
    total = objective.mass.sum() / objective.delta
    header("Batch of 100 from 20,000 × 64", "Seconds", "Times ours", "Remaining sum over greedy's")
    row("bisub, Hoi", ours, 1.0, f"{(total - best.value) / (total - plain.value) - 1:+.2%}")
    row("bisub, Fisher", fisher, fisher / ours, "")
    row("Plain greedy on Hoi's objective", slow, slow / ours, "")
    row("scikit-activeml BADGE", badge, badge / ours, "")


def large_pool():
    X, _, model = blobs(1_000_000)
    chances = model.predict_proba(X)
    header("Batch of 100, 64 columns", "Seconds", "MB beyond the data")
    for n in (100_000, 300_000, 1_000_000):
        seconds, _ = timed(lambda n=n: select_batch(X[:n], chances[:n], 100), 1, warm=n < 200_000)
        tracemalloc.start()
        select_batch(X[:n], chances[:n], 100)
        row(f"{n:,} rows", seconds, tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()


def others():
    rng = np.random.default_rng(0)
    X, y = autoregressive(5000, 2000, 50)
    text = pd.DataFrame(np.array([*"abcdefgh"])[(X[:, :200] * 2 + 4).clip(0, 7).astype(int)])
    long, long_y = autoregressive(200_000, 100, 20)
    gappy = np.where(rng.random((2000, 500)) < 0.1, np.nan, X[:2000, :500])
    pool, _, model = blobs(20_000)
    embeddings = rng.normal(size=(20_000, 768)).astype(np.float32)
    chances = rng.dirichlet(np.full(100, 0.05), 20_000)
    jobs = {
        "Regression, 5,000 × 2,000 DataFrame, k=500": (
            lambda: ForwardRegressionSelector(500).fit(pd.DataFrame(X), y)
        ),
        "Regression, 5,000 × 200 text, k=20": lambda: ForwardRegressionSelector(20).fit(text, y),
        "Coupled, 5,000 × 1,990, 10 targets, k=50": (
            lambda: CoupledSelector(50).fit(X[:, 10:], X[:, :10] + X[:, 200::180])
        ),
        "Information, 200,000 × 100, k=20": lambda: InformationGainSelector(20).fit(
            long, long_y > 0
        ),
        "Information, 5,000 × 2,000 in pairs, k=10": (
            lambda: InformationGainSelector(10, groups=np.arange(2000) // 2).fit(X, y)
        ),
        "Sensors, 2,000 × 500 with 10% gaps, k=20": lambda: select_sensors(gappy, 20),
        "Sensors, 200 × 2,000, k=50": lambda: select_sensors(X[:200], 50),
        "Batch of 1,000 from 20,000 × 64": lambda: select_batch(
            pool, model.predict_proba(pool), 1000
        ),
        "Batch of 100 from 20,000 × 768, 100 classes": lambda: select_batch(
            embeddings, chances, 100
        ),
        "Representative batch of 100 from 20,000 × 64": lambda: select_batch(pool, None, 100),
    }
    header("Other shapes", "Seconds")
    for name, job in jobs.items():
        row(name, timed(job, repeats=1)[0])


if __name__ == "__main__":
    run_cases(
        {case.__name__: case for case in (regression, information, batch, large_pool, others)}
    )
