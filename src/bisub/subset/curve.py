"""A picture of the value against the number of rows picked."""

from pathlib import Path

import numpy as np

from bisub.core.selection import Selection


def draw_curve(best: Selection, objective: str, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6.4, 4), dpi=150, layout="constrained")
    axes = figure.subplots()
    counts = np.arange(1, len(best) + 1)
    marker = "o" if len(best) <= 50 else ""
    axes.plot(counts, best.gains.cumsum(), marker=marker, markersize=3, label="The first k rows")
    if best.upper_bound is not None:
        label = "No choice within the limits is higher"
        axes.axhline(best.upper_bound, color="grey", linestyle="--", linewidth=1, label=label)
    axes.set(xlabel="Rows picked, k", ylabel=f"Value ({objective})")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path)
