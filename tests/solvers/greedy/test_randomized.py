import math
from collections import Counter
from functools import partial

import numpy as np
import pytest
from brute import Rules, random_coverage
from functions import directed_cut, draw, k_submodular, monotone_k_submodular, monotone_submodular

import bisub
from bisub import AtMost, Quota
from bisub.solvers.greedy import continuous, multilinear, randomized
from bisub.solvers.greedy.leaders import leaders
from bisub.solvers.request import Request

SEEDS = range(30)
alone = partial(bisub.maximize, as_published=True)


def problem_of(f, *constraints, keep=None):
    return Request(f, keep, None, False).problems(constraints)[0][0]


@pytest.fixture
def uncompleted(monkeypatch):
    """The random algorithms alone, without the greedy picks that follow them."""
    grow = randomized.grow

    def only_samples(run, cache, options, *rest, **named):
        if options is not run.problem.candidates:
            grow(run, cache, options, *rest, **named)

    monkeypatch.setattr(randomized, "grow", only_samples)


@pytest.mark.usefixtures("uncompleted")
@pytest.mark.parametrize(
    ("method", "family", "n", "types", "k", "source"),
    [
        ("stochastic", monotone_submodular, 10, "A", 6, "Mirzasoleiman"),
        ("randomized", directed_cut, 8, "A", 8, "Buchbinder et al. 2012"),
        ("randomized", directed_cut, 8, "A", 3, "Buchbinder et al. 2014"),
        ("randomized", directed_cut, 5, "AB", 3, "Feldman"),
        ("randomized", k_submodular, 4, "ABCD", 4, "Iwata"),
        ("randomized", monotone_k_submodular, 4, "ABC", 4, "Iwata"),
    ],
)
def test_the_mean_over_seeds_meets_the_ratio(method, family, n, types, k, source):
    rules = Rules(n, tuple(types), [AtMost(k)], [lambda pairs: len(pairs) <= k], {"overlap": False})
    for instance in range(3):
        fn, assume = draw(family, np.random.default_rng(instance), n, len(types))
        f = bisub.Function(fn, n, rules.types, assume)
        runs = [alone(f, AtMost(k), method=method, seed=seed) for seed in SEEDS]
        assert source in runs[0].guarantee.source
        assert np.mean([run.value for run in runs]) >= runs[0].guarantee.ratio * rules.optimum(fn)


@pytest.mark.parametrize("constraints", [[], [AtMost(8)], [Quota(np.arange(10) // 5, 4)]])
def test_randomized_escapes_the_hub_that_traps_greedy(constraints):
    def fn(items):
        return 1.1 * (10 - len(items)) / 9 if 0 in items else len(items)

    cut = bisub.Function(fn, 10, assume={"non-negative", "submodular"})
    assert bisub.maximize(cut, *constraints, method="greedy").value == pytest.approx(1.1)
    runs = [bisub.maximize(cut, *constraints, method="randomized", seed=seed) for seed in SEEDS]
    assert np.mean([run.value for run in runs]) >= runs[0].guarantee.ratio * 9


@pytest.mark.parametrize(
    ("gains", "monotone", "chances"),
    [
        ([1, 2, 0], True, [1 / 5, 4 / 5, 0]),
        ([3, -1, 1], False, [3 / 4, 0, 1 / 4]),
        ([2, 5, 1, 3], False, [1 / 8, 1 / 2, 1 / 8, 1 / 4]),
    ],
)
def test_types_are_drawn_with_the_published_chances(gains, monotone, chances):
    odds = randomized._odds(np.array(gains, float), monotone)
    assert odds / odds.sum() == pytest.approx(chances)


def test_stochastic_ends_when_fewer_items_are_left_than_its_sample():
    cover = bisub.Coverage([[item] for item in range(5)] + [[]] * 3)
    assert sorted(bisub.maximize(cover, AtMost(7), method="stochastic").items) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "limits",
    [
        [AtMost({"a": 10, "b": 10})],
        [AtMost({"a": 5, "b": 300})],
        [AtMost({"a": 5}), AtMost(200)],
        [Quota(np.arange(1000) < 900, {True: 3, False: 80})],
        [bisub.Budget(40, {"a": 4, "b": 1})],
    ],
)
def test_stochastic_is_near_greedy_whatever_limits_the_picks(limits):
    values = np.random.default_rng(0).random(1000) ** 8
    f = bisub.Modular({"a": 50 * values, "b": values[::-1]})
    greedy = bisub.maximize(f, *limits, method="greedy").value
    assert bisub.maximize(f, *limits, method="stochastic").value >= 0.97 * greedy


def test_leaders_are_the_best_by_fresh_score():
    rng = np.random.default_rng(0)
    for count in (1, 5, 40, 300):
        fresh = rng.random(200)
        best, scores = leaders(np.arange(200), fresh + rng.random(200), fresh.__getitem__, count)
        assert best.tolist() == np.argsort(-fresh)[:count].tolist()
        assert (scores == fresh[best]).all()


@pytest.mark.parametrize("wrapped", [False, True])
def test_continuous_beats_the_half_to_which_greedy_is_held(wrapped):
    copies = 3 if wrapped else 10
    sets = [s for c in range(0, 2 * copies, 2) for s in ([c], [c + 1], [c])]
    f = cover = bisub.Coverage(sets, [1.01, 1] * copies)
    if wrapped:
        f = bisub.Function(cover, len(sets), assume={"monotone", "submodular"})
    one_each = Quota([2 * (item // 3) + (item % 3 == 2) for item in range(len(sets))], 1)
    assert bisub.maximize(f, one_each, method="greedy").value == pytest.approx(1.01 * copies)
    runs = [alone(f, one_each, method="continuous", seed=seed) for seed in range(3)]
    assert np.mean([run.value for run in runs]) >= runs[0].guarantee.ratio * 2.01 * copies


def test_the_steps_are_enough_for_the_stated_ratio():
    assert 1 - 1 / math.e - 0.01 <= 1 - (1 + 1 / continuous.STEPS) ** -continuous.STEPS


def test_three_kinds_of_slope_agree(monkeypatch):
    rng = np.random.default_rng(1)
    cover = bisub.Coverage(rng.random((8, 30)) < 0.3, rng.random(30))
    f = bisub.Function(cover, 8, assume={"monotone", "submodular"})

    def slopes(objective):
        extension, exact = multilinear.fractional(problem_of(objective, keep=[0]), rng)
        for option, chance in [(1, 0.25), (2, 0.5), (1, 0.75), (5, 0.2)]:
            extension.lift(option, chance)
        return extension.slopes(np.arange(1, 8)), exact

    (closed, _), (tabulated, exact) = slopes(cover), slopes(f)
    assert exact
    assert tabulated == pytest.approx(closed)
    monkeypatch.setattr(multilinear, "MOST_TABULATED", 0)
    sampled = [slopes(f) for _ in range(20)]
    assert not sampled[0][1]
    assert np.mean([found for found, _ in sampled], axis=0) == pytest.approx(closed, rel=0.1)


def test_swap_rounding_keeps_each_chance_and_stays_independent():
    rng, groups = np.random.default_rng(0), np.array([0, 0, 1, 1, 1, 2, 2])
    problem = problem_of(random_coverage(rng, 7, "A")[0], Quota(groups, 1), AtMost(2))
    bases = [
        continuous.swap_round(problem, np.array([0, 2]), np.array([3, 5]), 0.3, rng)
        for _ in range(400)
    ]
    assert all(len(set(groups[base])) == 2 for base in bases)
    seen = Counter(np.concatenate(bases).tolist())
    assert [seen[o] / 400 for o in (0, 2, 3, 5)] == pytest.approx([0.7, 0.7, 0.3, 0.3], abs=0.07)


@pytest.mark.parametrize(
    ("assume", "constraint", "message"),
    [
        ("submodular", AtMost({"A": 1, "B": 1}), "they form 2"),
        ("submodular", bisub.Budget(3, {"A": 2, "B": 1}), "not matroids"),
        ("k-submodular", AtMost(2), "sets that overlap"),
    ],
)
def test_continuous_says_what_is_missing(assume, constraint, message):
    f = bisub.Function(lambda a, b: len(a | b), 5, ("A", "B"), assume)
    with pytest.raises(bisub.InputError, match=message):
        bisub.maximize(f, constraint, method="continuous")
