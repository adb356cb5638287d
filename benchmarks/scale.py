"""Distributed and streaming selection: quality, growth, speed-up, and apricot's `partial_fit`.

`growth` writes 2.6 GB to a temporary folder. `streaming` needs apricot.
"""

import logging
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.array as da
import numpy as np
import pandas as pd
from dask.distributed import Client
from timing import header, row, run_cases, timed

import bisub
from bisub import AtMost, FacilityLocation, FeatureBased
from bisub.scale import distributed, stream

FILE_ROWS = 100_000


def blobs(n, classes=range(50), seed=0):
    """|centre + 0.5 · noise| around normal centres in 64 dimensions, sorted by class."""
    centres = np.random.default_rng(0).standard_normal((50, 64), np.float32)
    rng = np.random.default_rng([1, seed])
    noise = rng.standard_normal((n, 64), np.float32)
    return np.abs(centres[np.sort(rng.choice(classes, n))] + noise / 2)


@contextmanager
def workers(count):
    """Processes of one thread and 2 GB each, with their imports done and kernels loaded."""
    with (
        TemporaryDirectory() as spill,
        Client(
            n_workers=count,
            threads_per_worker=1,
            memory_limit="2GB",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=spill,
            silence_logs=logging.ERROR,
        ) as client,
    ):
        distributed(FeatureBased, pd.DataFrame(blobs(20_000)), AtMost(100))
        yield client


def write_files(folder, n_files):
    folder.mkdir()
    for number in range(n_files):
        classes = range(50 * number // n_files, -(-50 * (number + 1) // n_files))
        frame = pd.DataFrame(blobs(FILE_ROWS, classes, number)).rename(columns=str)
        frame.to_parquet(folder / f"{number}.parquet", compression=None, use_dictionary=False)
    return folder


def quality():
    """100,000 rows sorted by class, against greedy on one machine."""
    X = blobs(100_000)
    header("Objective", "k", "Greedy, s", "Distributed, s", "Share of greedy's value")
    with workers(2):
        for make, k in [(FeatureBased, 100), (FeatureBased, 1000), (FacilityLocation, 100)]:
            alone, greedy = timed(partial(_greedy, make, X, k), 1, warm=False)
            data = da.from_array(X, chunks=(10_000, 64))
            spread, found = timed(partial(distributed, make, data, AtMost(k)), 1, warm=False)
            assert np.isclose(found.value, make(X)(found.items))
            row(make.__name__, k, alone, spread, f"{found.value / greedy.value:.2%}")


def _greedy(make, X, k):
    return bisub.maximize(make(X), AtMost(k), method="greedy")


def _feature_based(folder, repeats=1):
    return timed(partial(distributed, FeatureBased, folder, AtMost(1000)), repeats, warm=False)


def _peak_megabytes():
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def growth():
    """Feature-based selection of 1,000 rows from Parquet files, on two workers."""
    header("Rows", "Seconds", "Multiple", "Peak MB of a worker", "Restarts", "Gap", "Plan")
    with TemporaryDirectory() as root, workers(2) as client:
        started, first = set(client.nthreads()), None
        for n_files in (10, 100):
            seconds, found = _feature_based(write_files(Path(root, str(n_files)), n_files))
            first, peak = first or seconds, max(client.run(_peak_megabytes).values())
            restarts = len(set(client.nthreads()) - started)
            facts = seconds / first, peak, restarts, f"{found.gap:.0%}", found.method
            row(f"{n_files * FILE_ROWS:,}", seconds, *facts)


def speedup():
    """The same on 1,000,000 rows, with one worker and with two."""
    header("Workers", "Seconds", "Speed-up", "Value")
    with TemporaryDirectory() as root:
        folder, first = write_files(Path(root, "rows"), 10), None
        for count in (1, 2):
            with workers(count):
                seconds, found = _feature_based(folder, repeats=2)
            first = first or seconds
            row(count, seconds, first / seconds, found.value)


def streaming():
    """Rows in random order, k = 100. Each answer is valued on all the rows.

    apricot spends over a second on any call, so the batches are few and large.
    """
    from apricot import FacilityLocationSelection, FeatureBasedSelection

    header("Objective", "Rows", "bisub, s", "apricot, s", "Ratio", "bisub's share", "apricot's")
    peers = {
        FeatureBased: (40_000, partial(FeatureBasedSelection, 100, concave_func="sqrt")),
        FacilityLocation: (10_000, partial(FacilityLocationSelection, 100, metric="cosine")),
    }
    for make, (n, peer) in peers.items():
        X = np.random.default_rng(0).permutation(blobs(n)).astype(float)
        batches = np.split(X, 4)
        ours, found = timed(partial(stream, make, batches, AtMost(100)))
        _partial_fit(peer, [X[:500]])
        theirs, ranking = timed(partial(_partial_fit, peer, batches), 1, warm=False)
        best, whole = _greedy(make, X, 100).value, make(X)
        shares = [f"{whole(items) / best:.1%}" for items in (found.items, ranking)]
        row(make.__name__, f"{n:,}", ours, theirs, theirs / ours, *shares)


def _partial_fit(peer, batches):
    selector = peer()
    for batch in batches:
        selector.partial_fit(batch)
    return selector.ranking


if __name__ == "__main__":
    run_cases({"quality": quality, "speedup": speedup, "streaming": streaming, "growth": growth})
