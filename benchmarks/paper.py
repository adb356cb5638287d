"""Table 1, Figure 2 and Figure 4 of Singh, Guillory and Bilmes (2012).

Prints the tables of docs/paper.md, and writes its two pictures to docs/images.
"""

from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from timing import header, row, run_cases

import bisub
from bisub.placement import FloorPlan, Sensor, place

IMAGES = Path(__file__).parents[1] / "docs" / "images"
LARGE, SMALL = Sensor("large", range=20, cost=3), Sensor("small", range=10, cost=1)
COLUMNS = {
    "Small only": ([SMALL], "greedy"),
    "Large only": ([LARGE], "greedy"),
    "Both, the paper's method": ([LARGE, SMALL], "budget-split"),
    "Both, default": ([LARGE, SMALL], "auto"),
}


def layout(walls, doors):
    floor = np.zeros((50, 50), dtype=bool)
    floor[1:-1, 1:-1] = True
    for wall in walls:
        floor[wall] = False
    for door in doors:
        floor[door] = True
    return FloorPlan(floor)


def halls_and_offices():
    s = np.s_
    walls = [s[29, :], s[34, :], s[:29, 31], s[:29, 36], s[10, 36:], s[20, 36:]]
    walls += [s[34:, column] for column in (10, 20, 30, 40)]
    doors = [s[29, 13:17], s[12:16, 31], s[29, 32:36]]
    doors += [s[34, column : column + 2] for column in (4, 14, 24, 34, 44)]
    doors += [s[top : top + 2, 36] for top in (4, 14, 24)]
    return layout(walls, doors)


def ring_round_a_hall():
    s = np.s_
    walls = [s[8, :], s[41, :], s[12, 4:46], s[37, 4:46], s[12:38, 4], s[12:38, 45]]
    walls += [s[12:38, 34], s[24, 34:46], s[23:26, 17:20]]
    walls += [s[rows, column] for rows in (s[:8], s[41:]) for column in (12, 25, 37)]
    doors = [s[wall, left : left + 2] for wall in (8, 41) for left in (5, 18, 30, 43)]
    doors += [s[12, 8:11], s[37, 26:29], s[17:19, 45], s[30:32, 45]]
    return layout(walls, doors)


LAYOUTS = {1: halls_and_offices(), 2: ring_round_a_hall()}


@cache
def plans(number, budget):
    return {
        name: place(LAYOUTS[number], sensors, budget, method=method, as_published=method != "auto")
        for name, (sensors, method) in COLUMNS.items()
    }


def table1():
    header("Layout / budget", *COLUMNS, "Proved bound", "Floor covered, default")
    for number in LAYOUTS:
        for budget in (15, 30):
            found = [plan.selection for plan in plans(number, budget).values()]
            values = [selection.value for selection in found] + [found[-1].upper_bound]
            shares = [f"{100 * value / found[2].value:.2f}" for value in values]
            row(f"{number} / {budget}", *shares, f"{found[-1].value / LAYOUTS[number].area:.1%}")


def figure2():
    figure = Figure(figsize=(12, 6.8), layout="constrained")
    colours = ListedColormap(["#39414d", "white", "#bcd9f5"])
    for axes_row, number in zip(figure.subplots(2, 4), LAYOUTS, strict=True):
        for axes, (name, plan) in zip(axes_row, plans(number, 15).items(), strict=True):
            axes.imshow(LAYOUTS[number].floor * 1 + plan.covered, cmap=colours, vmin=0, vmax=2)
            for sensor in plan.sensors:
                look = {"large": ("s", 10), "small": ("o", 5)}[sensor.type]
                axes.plot(sensor.col, sensor.row, look[0], markersize=look[1], color="#c81e1e")
            axes.set(title=f"{name}: {plan.coverage:.1%}", xticks=[], yticks=[])
        axes_row[0].set_ylabel(f"Layout {number}")
    figure.supxlabel("Budget 15. Squares are large sensors, dots small ones; blue is covered.")
    figure.savefig(IMAGES / "paper-figure-2.png", dpi=90)


def gaussian_model(rng):
    """The covariance of C1, C2 and ten features of each, as in section 6.1."""
    while True:
        precision = np.zeros((22, 22))
        precision[0, 1] = -0.3
        precision[np.arange(20) // 10, np.arange(2, 22)] = rng.uniform(-0.5, 0.5, 20)
        precision += precision.T + np.eye(22)
        if np.linalg.eigvalsh(precision)[0] > 0:
            return np.linalg.inv(precision)


def true_information(covariance):
    """I(A ∪ B; C), which does not depend on the side that a feature takes."""
    features, shared = covariance[2:, 2:], covariance[2:, :2]
    both = np.stack([features, features - shared @ np.linalg.solve(covariance[:2, :2], shared.T)])

    @cache
    def information(items):
        chosen = np.array(list(items), dtype=int)
        return -np.diff(np.linalg.slogdet(both[:, chosen[:, None], chosen]).logabsdet)[0] / 2

    assume = {"monotone", "submodular"}
    return bisub.Function(lambda a, b: information(a | b), 20, ("0", "1"), assume)


def percents(objectives, method, budgets):
    """By model and budget, the share of the value with every feature on its own target's side."""
    found = [
        [
            bisub.maximize(f, bisub.AtMost(k), method=method, as_published=True).value
            for k in budgets
        ]
        for f in objectives
    ]
    return 100 * np.array(found) / [[f(range(10), range(10, 20))] for f in objectives]


def figure4():
    rng, shown = np.random.default_rng(0), np.array([1, 2, 5, 10, 15, 20])
    models, budgets = [gaussian_model(rng) for _ in range(100)], np.arange(1, 21)
    methods = {"Reduction": ("greedy", "#c81e1e"), "Coordinate-wise": ("coordinate", "#1d4ed8")}
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    header("Objective", "Method", *(f"k = {k}" for k in shown))
    for name, (method, colour) in methods.items():
        found = percents(list(map(bisub.BisetInformation, models)), method, budgets)
        mean, error = found.mean(axis=0), 2 * found.std(axis=0, ddof=1) / np.sqrt(len(found))
        axes.errorbar(budgets, mean, error, color=colour, label=name, capsize=2, linewidth=1.2)
        row("Biset information", name, *(f"{share:.1f}" for share in mean[shown - 1]))
    objectives = list(map(true_information, models))
    for name, (method, _) in methods.items():
        mean = percents(objectives, method, shown).mean(axis=0)
        row("True information", name, *(f"{share:.1f}" for share in mean))
    axes.set(xlabel="Budget k", ylabel="Percent of the unconstrained maximum", xticks=budgets)
    axes.legend(title="Mean of 100 models ± 2 standard errors", loc="lower right")
    axes.grid(alpha=0.3)
    figure.savefig(IMAGES / "paper-figure-4.png", dpi=100)


if __name__ == "__main__":
    run_cases({"table1": table1, "figure2": figure2, "figure4": figure4})
