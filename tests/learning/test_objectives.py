"""Each objective against its definition, its declared properties, and the published examples."""

import pickle
from itertools import pairwise, product

import numpy as np
import pytest
from brute import random_rules, subsets
from scipy.stats import entropy, multivariate_normal
from sklearn.metrics import mutual_info_score

import bisub
from bisub import AtMost, InputError, Property, maximize

N = 5


def random_covariance(rng, size):
    factor = rng.normal(size=(size + 3, size)) * rng.uniform(0.3, 3, size)
    return factor.T @ factor


def gaussian_entropy(covariance, chosen):
    chosen = list(chosen)
    return multivariate_normal(cov=covariance[np.ix_(chosen, chosen)]).entropy() if chosen else 0.0


def explained(X, Y):
    design = np.column_stack([np.ones(len(X)), X])
    return (design @ np.linalg.lstsq(design, Y)[0]).var(axis=0).sum()


def directions(X):
    scores = (X - X.mean(axis=0)) / X.std(axis=0)
    return scores / np.linalg.norm(scores, axis=1, keepdims=True)


def variance_case(rng):
    X, Y = rng.normal(size=(30, 9)) @ rng.normal(size=(9, 9)), rng.normal(size=(30, 2))
    X[:, 8], X[:, 2] = X[:, 0] - X[:, 1], 4.0
    groups = np.array([0, 1, 1, 2, 3, 0, 3, 3, 4])
    return bisub.VarianceReduction(X, Y, groups), lambda s: explained(
        X[:, np.isin(groups, [*s])], Y
    )


def typed_variance_case(rng):
    covariance = random_covariance(rng, 8)

    def fn(a, b):
        known = [*a, *(4 + item for item in b)]
        among = covariance[np.ix_(known, known)]
        return np.trace(covariance[:, known] @ np.linalg.solve(among, covariance[known]))

    return bisub.VarianceReduction.from_covariance(covariance, types=("a", "b")), fn


def coupled_case(rng):
    X, Y = rng.normal(size=(30, 4)) @ rng.normal(size=(4, 4)), rng.normal(size=(30, 2))
    parts = {name: bisub.VarianceReduction(X, y) for name, y in zip("ab", Y.T, strict=True)}
    return (
        bisub.PerType(parts),
        lambda a, b: explained(X[:, [*a]], Y[:, 0]) + explained(X[:, [*b]], Y[:, 1]),
    )


def entropy_case(rng):
    covariance = random_covariance(rng, N) * rng.choice([0.002, 5])
    return bisub.GaussianEntropy(covariance), lambda s: gaussian_entropy(covariance, s)


def mutual_information_case(rng):
    covariance = random_covariance(rng, N)

    def fn(s):
        both = gaussian_entropy(covariance, s) + gaussian_entropy(covariance, {*range(N)} - s)
        return both - gaussian_entropy(covariance, range(N))

    return bisub.GaussianMutualInformation(covariance), fn


def biset_case(rng):
    covariance = random_covariance(rng, 6)

    def fn(a, b):
        value = gaussian_entropy(covariance, [2 + item for item in a | b])
        for target, item in [*product([0], a), *product([1], b)]:
            value -= gaussian_entropy(covariance, [target, 2 + item])
            value += gaussian_entropy(covariance, [target])
        return value

    return bisub.BisetInformation(covariance), fn


def information_case(rng):
    X, y = rng.integers(3, size=(40, N)), rng.integers(3, size=40)

    def fn(s):
        return mutual_info_score(y, X[:, [*s]] @ 3 ** np.arange(len(s))) / np.log(2)

    return bisub.InformationGain.from_data(X, y), fn


def naive_bayes_case(rng):
    y = np.arange(12) % 3
    X = (y[:, None] * (rng.random((12, 9)) < 0.6) + rng.integers(2, size=(12, 9))) % 3
    groups = np.array([0, 1, 2, 3, 4, 1, 1, 3, 3])

    def fn(s):
        columns = X[:, np.isin(groups, [*s])]
        same_class = y[:, None] == np.arange(3)
        scores = np.zeros((12, 3))
        for row, column in product(range(12), columns.T):
            alike, others = column == column[row], np.arange(12) != row
            counts = same_class[alike & others].sum(axis=0) + 16 * alike.mean()
            scores[row] += np.log(counts / (same_class[others].sum(axis=0) + 16))
        odds = np.exp(scores / np.sqrt(max(columns.shape[1] / 6, 1)))
        return np.log2(3) + np.log2(odds[same_class] / odds.sum(axis=1)).mean()

    return bisub.NaiveBayesInformation(X, y, groups=groups), fn


def hoi_case(rng):
    X, chance = rng.normal(size=(N, 3)), rng.random(N)
    weight, squares = chance * (1 - chance), (directions(X) @ directions(X).T) ** 2

    def fn(s):
        terms = weight / (0.1 + squares[:, [*s]] @ weight[[*s]])
        return weight.sum() / 0.1 - np.delete(terms, [*s]).sum()

    return bisub.HoiInformation(X, chance, delta=0.1), fn


def fisher_case(rng):
    X, chances = rng.normal(size=(N, 3)), rng.dirichlet(np.ones(rng.choice([2, 4])), N)
    each = np.array(
        [
            np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) / 2
            for x, p in zip(directions(X), chances, strict=True)
        ]
    )

    def left(s):
        known = 0.1 * np.eye(each.shape[1]) + each[[*s]].sum(axis=0)
        return np.trace(np.linalg.solve(known, each.mean(axis=0)))

    return bisub.FisherRatio(X, chances, delta=0.1), lambda s: left(()) - left(s)


CASES = [value for name, value in list(globals().items()) if name.endswith("_case")]


def value_of(objective, fn, options):
    sets = objective.options.sets(np.array(options, dtype=int))
    return fn(*(frozenset(items.tolist()) for items in sets.values()))


@pytest.mark.parametrize("case", CASES)
def test_values_and_gains_follow_the_definition(case):
    rng = np.random.default_rng(0)
    for _ in range(3):
        objective, fn = case(rng)
        objective = pickle.loads(pickle.dumps(objective))
        order = rng.permutation(len(objective.options))
        order = order[np.sort(np.unique(objective.options.item[order], return_index=True)[1])]
        oracle = objective.oracle()
        for size, option in enumerate(order):
            here = value_of(objective, fn, order[:size])
            after = [value_of(objective, fn, [*order[:size], other]) for other in order[size:]]
            assert objective.evaluate(order[:size]) == pytest.approx(here, abs=1e-6)
            assert oracle.value == pytest.approx(here, abs=1e-5)
            oracle.copy().add(int(order[-1]))
            assert here + oracle.gains(order[size:]) == pytest.approx(after, abs=1e-5)
            oracle.add(int(option))


@pytest.mark.parametrize("case", CASES)
def test_declared_properties_hold(case):
    for seed in range(3):
        objective, _ = case(np.random.default_rng(seed))
        size, declared = len(objective.options), objective.properties
        values = {s: objective.evaluate(np.array(s, dtype=int)) for s in subsets(range(size))}
        assert Property.NON_NEGATIVE not in declared or min(values.values()) >= 0
        for whole in values:
            disjoint = len(set(objective.options.item[[*whole]])) == len(whole)
            diminishes = Property.SUBMODULAR in declared or (
                disjoint and Property.ORTHANT_SUBMODULAR in declared
            )

            def without(*gone, whole=whole, values=values):
                return values[tuple(option for option in whole if option not in gone)]

            for a, b in product(whole, whole):
                assert Property.MONOTONE not in declared or without() >= without(a) - 1e-9
                if diminishes and a != b:
                    assert without() - without(a) <= without(b) - without(a, b) + 1e-9


@pytest.mark.parametrize("case", CASES)
def test_any_constraints_give_a_feasible_answer_and_a_true_bound(case):
    rng = np.random.default_rng(1)
    for method in ("greedy", "auto", "greedy", "auto"):
        objective, _ = case(rng)
        rules = random_rules(rng, objective.options.n_items, objective.options.types)
        if (optimum := rules.optimum(objective)) is not None:
            best = maximize(objective, *rules.constraints, method=method, **rules.arguments)
            assert rules.feasible(list(zip(best.items.tolist(), best.types, strict=True)))
            assert best.upper_bound is None or best.upper_bound >= optimum - 1e-9
            assert method == "greedy" or best.value == pytest.approx(optimum, abs=1e-5)


def test_biset_information_falls_when_a_feature_serves_the_other_target():
    f = bisub.BisetInformation(
        [[1, 0.5, 1, 1], [0.5, 1, 0.5, 0.5], [1, 0.5, 1.25, 1], [1, 0.5, 1, 1.25]]
    )
    values = f({0}, ()), f({0, 1}, ()), f({0}, {1})
    assert values == pytest.approx((0.804719, 1.098612, 0.405465), abs=1e-6)
    assert Property.MONOTONE not in f.properties


def test_a_suppressor_defeats_laziness_and_no_bound_is_claimed():
    covariance = [[2, 1, 0, 3], [1, 1, 0, 0], [0, 0, 1, 2], [3, 0, 2, 13]]
    f = bisub.VarianceReduction.from_covariance(covariance, targets=3)
    assert (f({0, 1}), f({0, 2})) == pytest.approx((9, 8.5))
    best = maximize(f.certified(), AtMost(2), method="greedy")
    assert best.items.tolist() == [0, 1]
    assert best.guarantee is None
    assert best.upper_bound is None or best.upper_bound >= 9
    found = f.find_suppressor()
    assert {found.suppressor, found.feature} == {0, 1}
    assert found.rise == pytest.approx(4.5)


def test_noisy_readings_of_one_target_have_no_suppressor_and_earn_the_guarantee():
    covariance = np.ones((7, 7)) + np.diag(np.arange(7))
    f = bisub.VarianceReduction.from_covariance(covariance, targets=0)
    assert f.find_suppressor() is None
    assert maximize(f, AtMost(3), method="greedy").guarantee is None
    assert maximize(f.certified(), AtMost(3), method="greedy").guarantee.ratio > 0.63
    with pytest.raises(InputError, match="at most 14"):
        bisub.VarianceReduction.from_covariance(np.eye(15)).certified()


def test_xor_is_not_called_submodular():
    joint = np.zeros((2, 2, 2))
    for a, b in product((0, 1), repeat=2):
        joint[a ^ b, a, b] = 0.25
    f = bisub.InformationGain(joint)
    assert (f({0}), f({1}), f({0, 1})) == (0, 0, 1)
    assert Property.SUBMODULAR not in f.properties
    assert maximize(f, AtMost(2)).value == 1


def test_the_naive_bayes_model_counts_a_copy_but_scoring_on_real_rows_does_not():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    strong, weak = (y ^ (rng.random(2000) < noise) for noise in (0.2, 0.35))
    X = np.column_stack([strong, strong, weak])
    tables = [np.histogram2d(y, column, bins=2)[0] / np.bincount(y)[:, None] for column in X.T]
    model = bisub.InformationGain(np.einsum("y,ya,yb,yc->yabc", np.bincount(y), *tables))
    assert Property.SUBMODULAR in model.properties
    assert maximize(model, AtMost(2), method="greedy").items.tolist() == [0, 1]
    scored = maximize(bisub.NaiveBayesInformation(X, y), AtMost(2), method="greedy")
    assert scored.items.tolist() == [0, 2]
    assert scored.value <= bisub.InformationGain.from_data(X, y)({0, 2}) <= entropy([1, 1], base=2)


def test_a_constant_feature_says_nothing_of_a_rare_class():
    X, y = np.ones((500, 1)), np.arange(500) < 2
    assert bisub.NaiveBayesInformation(X, y)({0}) == 0
    assert bisub.InformationGain.from_data(X, y)({0}) == 0


def test_hoi_squares_the_inner_product():
    assert bisub.HoiInformation([[1], [-1]], [0.5, 0.5], delta=3 / 8)({0}) == pytest.approx(14 / 15)


@pytest.mark.parametrize("make", [bisub.GaussianEntropy, bisub.GaussianMutualInformation])
def test_copies_and_constants_have_finite_entropy(make):
    X = np.random.default_rng(0).normal(size=(4, 6))
    f = make(np.cov(np.column_stack([X, X[:, 0], np.ones(4)]), rowvar=False))
    best = maximize(f, AtMost(8), method="greedy", fill=True)
    assert np.isfinite([best.value, *best.gains]).all()
    assert all(a >= b - 1e-4 for a, b in pairwise(best.gains))


@pytest.mark.parametrize(
    ("covariance", "message"),
    [
        ([[1, 2], [2, 1]], "positive semi-definite"),
        ([[1, 0.5], [0, 1]], "symmetric"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
        ([[1, 0], [0, -1]], r"\[1, 1\].*negative"),
        ([[1, np.nan], [0, 1]], r"\[0, 1\] is nan"),
    ],
)
def test_a_bad_covariance_is_named(covariance, message):
    with pytest.raises(InputError, match=message):
        bisub.GaussianEntropy(covariance)
