"""Every objective on data against its plain definition, and every solver's claims about it."""

import pickle
from functools import cache

import numpy as np
import pytest
from brute import random_rules, subsets
from definitions import ALL, graph_cut, modular, probabilistic_coverage

import bisub
from bisub import Property

each_objective = pytest.mark.parametrize("make", ALL, ids=lambda make: make.__name__)


def cases(make, count):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        types = "AB"[: 1 + seed % 2]
        yield rng, types, *make(rng, 6, types)


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-10)


@each_objective
def test_the_oracle_follows_the_definition(make):
    for rng, _, objective, plain in cases(make, 40):
        oracle, chosen = pickle.loads(pickle.dumps(objective)).oracle(), []
        for option in rng.integers(6, size=10).tolist():
            if option not in chosen:
                oracle.copy().add(option)
                oracle.add(option)
                chosen.append(option)
            elif oracle.removes:
                rests = [[o for o in chosen if o != gone] for gone in chosen]
                assert oracle.losses(np.array(chosen)) == close(
                    [plain(chosen) - plain(r) for r in rests]
                )
                oracle.remove(option)
                chosen.remove(option)
            others = np.setdiff1d(range(6), chosen)
            assert oracle.gains(others) == close(
                [plain([*chosen, o]) - plain(chosen) for o in others]
            )
            assert oracle.value == close(plain(chosen))
            assert objective.evaluate(np.array(chosen, dtype=int)) == close(plain(chosen))


@each_objective
def test_declared_properties_hold(make):
    sets, bits = np.arange(64), 1 << np.arange(6)
    for _, _, objective, plain in cases(make, 40):
        values = np.array([plain(np.flatnonzero(s & bits).tolist()) for s in sets])
        gains = values[sets[:, None] | bits] - values[:, None]
        shrinkage = gains[:, None, :] - gains[sets[:, None] | bits]
        claims = {
            Property.NON_NEGATIVE: values,
            Property.MONOTONE: gains,
            Property.SUBMODULAR: shrinkage[:, ~np.eye(6, dtype=bool)],
        }
        assert all(
            numbers.min() > -1e-9 for p, numbers in claims.items() if p in objective.properties
        )


@each_objective
def test_majorants_lie_above_and_linear_models_agree(make):
    from scipy.optimize import linprog

    everything = np.arange(6)
    for rng, _, objective, plain in cases(make, 12):
        if relaxation := objective.relaxation(np.array([1, 4])):
            for focus in (everything[::2].copy(), everything):
                relaxation.focus(focus)
                relaxation.step(rng.random(len(focus)), 2.0)
                constant, weights = relaxation.majorant(everything)
                for chosen in map(list, subsets(range(6))):
                    assert constant + weights[chosen].sum() >= plain(chosen) - 1e-9
        if model := objective.linear_model(np.array([5]), everything[:5]):
            picks = rng.integers(2, size=5)
            limits = [(pick, pick) for pick in picks] + [(0, most) for most in model.upper[5:]]
            best = linprog(-model.value, model.matrix, model.limit, bounds=limits)
            assert model.constant - best.fun == close(plain([5, *np.flatnonzero(picks)]))


@each_objective
@pytest.mark.parametrize("method", ["greedy", "local-search", "exact"])
def test_solutions_and_bounds_against_brute_force(make, method):
    for rng, types, objective, plain in cases(make, 8):

        @cache
        def fn(*sets, plain=plain):
            return plain([len(sets) * item + t for t, own in enumerate(sets) for item in own])

        rules = random_rules(rng, 6 // len(types), types)
        if (optimum := rules.optimum(fn)) is not None:
            arguments = rules.arguments | {"method": method, "effort": 0.02}
            selection = bisub.maximize(objective, *rules.constraints, **arguments)
            rules.check(selection, fn, optimum)
            assert method != "exact" or selection.value == close(optimum)


@pytest.mark.parametrize("make", [graph_cut, modular, probabilistic_coverage])
def test_slopes_are_mean_gains(make):
    for rng, _, objective, plain in cases(make, 6):
        fractional, chances = objective.fractional(), rng.random(6)
        for share in (0.5, 1):
            for option, chance in enumerate(chances):
                fractional.lift(option, share * chance)
        slopes = np.zeros(6)
        for drawn in subsets(range(6)):
            odds = np.where(np.isin(range(6), drawn), chances, 1 - chances).prod()
            slopes += [odds * (plain([*{*drawn, o}]) - plain([*{*drawn} - {o}])) for o in range(6)]
        assert fractional.slopes(np.arange(6)) == close(slopes)
