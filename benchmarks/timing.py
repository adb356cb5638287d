"""What the benchmarks share: timing, the choice of cases, and Markdown tables."""

import os
import sys
import time
from pathlib import Path


def timed(call, repeats=3, warm=True):
    """The least wall time of several calls, and the last result. A first call compiles."""
    if warm:
        call()
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        best = min(best, time.perf_counter() - start)
    return best, result


def peak_megabytes():
    """Of this process alone. `getrusage` would include the parent that started it."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def data_folder():
    if "BISUB_DATA" not in os.environ:
        sys.exit("set BISUB_DATA to the folder of real files")
    return Path(os.environ["BISUB_DATA"])


def run_cases(cases):
    """Call the functions named on the command line, or all of them."""
    names = sys.argv[1:] or list(cases)
    if unknown := set(names) - set(cases):
        sys.exit(f"unknown cases {sorted(unknown)}; choose from {', '.join(cases)}")
    for name in names:
        cases[name]()


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(map(_text, cells)), "|", flush=True)


def _text(cell):
    if isinstance(cell, float):
        return f"{cell:.3g}" if abs(cell) < 999.5 else f"{cell:,.0f}"
    return str(cell)
