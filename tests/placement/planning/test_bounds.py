"""Plans and their bounds against enumeration, under each feature of a job."""

import math
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from sight import seen_by

from bisub.placement import Correction, Existing, FloorPlan, Sensor, Zone, place

FEATURES = [
    "camera",
    "wall",
    "points",
    "most",
    "spacing",
    "priority",
    "twice",
    "no_mount",
    "glass",
    "existing",
    "to_buy",
    "floors",
]


class Case:
    """A small random job, and every plan of up to three new sensors for it."""

    def __init__(self, seed, features):
        self.rng, self.features = np.random.default_rng(seed), set(features)
        names = ["a", "b"] if "floors" in features else ["a"]
        shape = (3, 3) if "floors" in features else (4, 4)
        self.plans = {name: FloorPlan(self._floor(shape), cell=0.5) for name in names}
        self.arguments = {"zones": [], "corrections": [], "existing": []}
        self.arguments["min_spacing"] = self.rng.choice([0.6, 1, 1.2]) * ("spacing" in features)
        self.actual = dict(self.plans)
        if "glass" in features:
            self._add_glass()
        self.priority = self._zone("priority", "priority", 1.0, self.rng.choice([0, 2.5]))
        self.needed = self._zone("twice", "seen_by", 1, 2 + seed % 2)
        self.mountable = self._zone("no_mount", "mount", True, False)
        self.types = {sensor.name: sensor for sensor in self._types()}
        self.fixed = []
        for feature in {"existing", "to_buy"} & self.features:
            self._add_existing(to_buy=feature == "to_buy")

    def _floor(self, shape):
        floor = self.rng.random(shape) > 0.2
        floor[0, 0] = floor[-1, -1] = floor[0, -1] = True
        return floor

    def _add_glass(self):
        plan = self.plans["a"]
        line = [plan.to_metres(1, 1), plan.to_metres(2, 1)]
        self.arguments["corrections"].append(Correction("glass", line, floor="a"))
        glass = np.zeros(plan.shape, dtype=bool)
        glass[1:3, 1] = True
        self.actual["a"] = FloorPlan(plan.floor & ~glass, plan.cell, glass=glass)

    def _zone(self, feature, rule, default, value):
        shape = self.plans["a"].shape
        mask = (self.rng.random(shape) < 0.4) & (feature in self.features)
        if feature in self.features:
            mask[-1, -1], mask[0, 0] = True, False
            self.arguments["zones"].append(Zone(feature, mask=mask, **{rule: value}))
        return np.where(mask, value, default)

    def _types(self):
        has = self.features.__contains__
        camera = {"fov": 100, "headings": 3, "min_range": 0.4} if has("camera") else {}
        points = [(0.25, 0.25 + 0.5 * (self.plans["a"].shape[0] - 1))] if has("points") else []
        mount = "wall" if has("wall") else "anywhere"
        return [
            Sensor("far", 1.6, 3, mount=mount, most=1 if has("most") else None, **camera),
            Sensor("near", 0.75, 2, points=points, most=2 if has("most") else None),
        ]

    def _add_existing(self, to_buy):
        rows, cols = self.plans["a"].shape
        cell = (rows - 1) * to_buy, cols - 1
        x, y = map(float, self.plans["a"].to_metres(*cell))
        self.arguments["existing"].append(Existing("far", x, y, 200, floor="a", to_buy=to_buy))
        self.fixed.append(self._option("a", "far", *cell, 200))
        self.fixed[-1].cost *= to_buy

    def _option(self, floor, name, row, col, heading):
        cost = self.types[name].cost
        option = SimpleNamespace(floor=floor, type=name, row=row, col=col, heading=heading)
        seen = seen_by(self.actual[floor], self.types[name], option)
        option.cost, option.seen = cost, np.array([seen & (f == floor) for f in self.plans]) * 1
        return option

    def options(self):
        for floor, plan in self.actual.items():
            solid = np.pad(plan.opaque, 1, constant_values=True)
            for row, col in np.argwhere(plan.floor & self.mountable).tolist():
                edge = not np.pad(plan.floor, 1)[row : row + 3, col : col + 3].flat[1::2].all()
                by_wall = edge and solid[row : row + 3, col : col + 3].any()
                fits = {"anywhere": True, "wall": by_wall, "points": (row, col) == (0, 0)}
                for kind in self.types.values():
                    for heading in [0, 120, 240] if kind.fov < 360 else [0]:
                        if fits[kind.mount]:
                            yield self._option(floor, kind.name, row, col, heading)

    def feasible(self, new):
        pairs = [*combinations(new, 2), *((a, b) for a in new for b in self.fixed)]
        least = max(self.arguments["min_spacing"], 0.1) - 1e-9
        if any(
            a.floor == b.floor and 0.5 * math.dist((a.row, a.col), (b.row, b.col)) < least
            for a, b in pairs
        ):
            return False
        bought = [option.type for option in [*new, *self.fixed] if option.cost]
        return all(bought.count(k.name) <= k.most for k in self.types.values() if k.most)

    def coverage(self, new):
        depth = sum(option.seen for option in [*new, *self.fixed])
        worth = np.array([plan.floor for plan in self.actual.values()]) * self.priority
        return (worth * (depth >= self.needed)).sum() / worth.sum()

    def outcomes(self, most_cost):
        """The cost of the new sensors, and the coverage, of each plan."""
        options = list(self.options())
        for size in range(4):
            for new in combinations(options, size):
                cost = sum(option.cost for option in new)
                if cost <= most_cost and self.feasible(new):
                    yield cost, self.coverage(new)

    def check(self, plan):
        offered = {(o.floor, o.type, o.row, o.col, o.heading): o for o in self.options()}
        added = plan.sensors[len(self.fixed) :]
        new = [offered[s.floor, s.type, s.row, s.col, s.heading] for s in added]
        assert self.feasible(new)
        assert plan.cost == sum(option.cost for option in [*new, *self.fixed])
        assert plan.coverage == pytest.approx(self.coverage(new)) == plan.recount

    def place(self, **goal):
        return place(self.plans, self.types.values(), **self.arguments, **goal)


def mixes():
    rng = np.random.default_rng(0)
    return [(), *((f,) for f in FEATURES)] + [
        tuple(rng.choice(FEATURES, 5, replace=False).tolist()) for _ in range(14)
    ]


@pytest.mark.parametrize(("seed", "features"), list(enumerate(mixes())), ids=str)
def test_plans_are_feasible_and_bounds_hold(seed, features):
    case = Case(seed, features)
    committed = sum(option.cost for option in case.fixed)
    outcomes = list(case.outcomes(most_cost=7))
    best = max(coverage for _, coverage in outcomes)
    for method in ("auto", "greedy", "local-search"):
        plan = case.place(budget=committed + 7, method=method)
        case.check(plan)
        assert plan.cost <= committed + 7
        assert plan.coverage <= best + 1e-12 <= plan.upper_bound + 2e-12
        if method == "auto":
            assert plan.coverage == pytest.approx(best)

    target = 0.9 * best
    least = committed + min(cost for cost, coverage in outcomes if coverage >= target)
    plan = case.place(coverage=target)
    case.check(plan)
    assert plan.coverage >= target
    assert plan.lower_bound <= least == plan.cost
