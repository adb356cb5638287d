"""What a type of sensor works out from its other fields."""

import copy
import json
import pickle
from dataclasses import asdict, replace

import numpy as np
import pytest

from bisub import InputError
from bisub.placement import Sensor

CAMERA = {"name": "c", "fov": 90, "resolution": 1920, "density": 250}
COPIES = {
    "itself": lambda sensor: sensor,
    "replaced": lambda sensor: replace(sensor, cost=1),
    "deep": copy.deepcopy,
    "pickled": lambda sensor: pickle.loads(pickle.dumps(sensor)),
    "json": lambda sensor: Sensor(**json.loads(json.dumps(asdict(sensor)))),
}


@pytest.mark.parametrize("route", COPIES)
@pytest.mark.parametrize("stated", [None, 2, 10])
def test_a_changed_copy_is_the_sensor_that_would_be_made_afresh(route, stated):
    given = CAMERA | {"range": stated}
    camera = COPIES[route](Sensor(**given))
    for change in [{"density": 25}, {"fov": 30}, {"resolution": 640}, {"range": 3}, {"range": 50}]:
        changed = replace(camera, **change)
        assert changed == Sensor(**given | change)
        assert replace(changed, density=50) == Sensor(**given | change | {"density": 50})


def test_a_mount_that_was_implied_by_points_goes_with_them():
    assert replace(Sensor("s", 1, points=[(0, 0)]), points=()) == Sensor("s", 1)


def test_a_wider_lens_never_reaches_further():
    ranges = [Sensor(**CAMERA | {"fov": fov}).range for fov in range(1, 361)]
    assert np.diff(ranges).max() <= 0


def test_numpy_values_make_the_same_sensor():
    given = Sensor(np.str_("s"), np.float32(0.1), np.int64(2), most=3.0, points=np.eye(2))
    plain = Sensor("s", 0.1, 2, most=3, points=[(1, 0), (0, 1)])
    assert (given, hash(given)) == (plain, hash(plain))
    assert json.dumps(asdict(given)) == json.dumps(asdict(plain))


@pytest.mark.parametrize("value", ["5", True, np.True_, np.inf, np.ones((9, 9)), 1j])
def test_what_is_not_a_number_is_refused_in_one_line(value):
    with pytest.raises(InputError, match=r"\Acost of sensor 's': should be [^\n]*\Z"):
        Sensor("s", 1, cost=value)
