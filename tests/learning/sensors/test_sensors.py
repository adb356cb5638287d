import pickle

import numpy as np
import pandas as pd
import pytest

from bisub import InputError
from bisub.learning import estimate_covariance, select_sensors

ROOM = np.arange(12) // 4


def readings(n, seed=0, rooms=ROOM):
    """Sensors that read their room's temperature, with a little noise."""
    rng = np.random.default_rng(seed)
    return 20 + rng.normal(size=(n, 3))[:, rooms] + rng.normal(0, 0.1, (n, len(rooms)))


def with_gaps(table, share):
    return np.where(np.random.default_rng(5).random(table.shape) < share, np.nan, table)


def error(predicted, truth):
    return np.sqrt(np.mean(np.square(np.asarray(predicted) - truth)))


@pytest.mark.parametrize("criterion", ["variance", "mutual-information", "entropy"])
@pytest.mark.parametrize("past", [readings(200), readings(10), with_gaps(readings(200), 0.4)])
def test_one_sensor_a_room_predicts_the_others(criterion, past):
    best = select_sensors(past, 3, criterion=criterion)
    assert sorted(ROOM[best.items]) == [0, 1, 2]
    future = readings(100, seed=1)
    assert error(best.predict(future), future) < 0.2
    assert np.array_equal(best.predict(future), best.predict(future[:, best.items]))


def test_a_gap_in_a_kept_sensor_is_filled_from_its_neighbour():
    best = pickle.loads(pickle.dumps(select_sensors(readings(300), 6, method="greedy")))
    future = readings(50, seed=1)
    broken = future.copy()
    broken[:, best.items[0]] = np.nan
    assert error(best.predict(broken), future) < 0.15


def test_the_estimate_approaches_the_truth_through_gaps():
    mean, covariance = estimate_covariance(with_gaps(readings(3000), 0.5))
    truth = np.equal.outer(ROOM, ROOM) + 0.01 * np.eye(12)
    assert mean == pytest.approx(np.full(12, 20), abs=0.1)
    assert covariance == pytest.approx(truth, abs=0.1)
    assert covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1] < 0.04


def test_few_readings_give_a_definite_matrix():
    for n in (2, 3, 6):
        assert np.linalg.eigvalsh(estimate_covariance(readings(n))[1]).min() > 0


def test_dead_and_stuck_sensors_are_passed_over():
    past = np.column_stack([np.full(50, np.nan), np.full(50, 0.1), readings(50)])
    best = select_sensors(past, 20)
    assert best.items[-1] == 1
    assert 0 not in best.items
    assert best.predict(past)[:, 1:] == pytest.approx(past[:, 1:])
    revived = np.nan_to_num(past, nan=5.0)
    assert error(select_sensors(past, 4, keep=[0]).predict(revived), revived) < 0.2


@pytest.mark.parametrize("criterion", ["variance", "mutual-information", "entropy"])
def test_a_budget_buys_the_cheap_sensor_of_each_room(criterion):
    costs = pd.Series(np.where(np.arange(12) % 4 == 1, 1, 4))[::-1]
    past = pd.DataFrame(readings(200))
    best = select_sensors(past, criterion=criterion, costs=costs, budget=3)
    assert sorted(best.items) == [1, 5, 9]
    assert best.predict(past[[9, 5, 1]]).equals(best.predict(past))


def test_types_have_costs_and_predict_each_other_whatever_their_units():
    def both(n, seed):
        warm = readings(n, seed)
        damp = 1e3 * (warm + np.random.default_rng(9).normal(0, 0.05, warm.shape))
        names = list("abcdefghijkl")
        return {
            "heat": pd.DataFrame(warm, columns=names),
            "damp": pd.DataFrame(damp, columns=names)[names[::-1]],
        }

    best = select_sensors(both(200, 0), costs={"heat": 3, "damp": 1}, budget=3, keep={"damp": "b"})
    assert best.names[0] == "b"
    assert sorted(ROOM[best.sets["damp"]]) == [0, 1, 2]
    future = both(50, 1)
    predicted = best.predict({"damp": future["damp"][best.names]})
    assert list(predicted["heat"]) == list(future["heat"])
    assert error(predicted["heat"], future["heat"].to_numpy()) < 0.2
    with pytest.raises(InputError, match="no table for type 'damp'"):
        best.predict({"heat": future["heat"]})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (readings(1), "at least two rows"),
        ([[1, 2], [np.inf, 3]], r"readings\[1, 0\] is inf"),
        (pd.DataFrame({"room": ["a", "b"], "x": [1, 2]}), "text in column 'room'"),
        (pd.DataFrame({"at": pd.to_datetime([1, 2]), "x": [1, 2]}), "times in column 'at'"),
        ({"a": readings(5), "b": readings(6)}, "one shape"),
    ],
)
def test_bad_readings_are_named(table, message):
    with pytest.raises(InputError, match=message):
        select_sensors(table, 1)


@pytest.mark.parametrize("kind", ["Temperature", "Humidity"])
def test_intel_lab_sensors_beat_random_and_highest_variance_ones(data, kind):
    past, future = (
        np.loadtxt(data / f"tables/intel{kind}{part}.csv", delimiter=",").T
        for part in ("Train", "Test")
    )

    def error_of(**limits):
        return error(select_sensors(past, 5, **limits).predict(future), future)

    rng = np.random.default_rng(0)
    by_chance = np.mean([error_of(keep=rng.permutation(50)[:5]) for _ in range(10)])
    assert error_of() < min(by_chance, error_of(keep=np.argsort(-past.var(axis=0))[:5]))
