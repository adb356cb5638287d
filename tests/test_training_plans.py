"""The generator of the plans that the network is trained on. It needs OpenCV, but no PyTorch."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from bisub.placement.geometry.masks import dilate
from bisub.placement.readers.drawing.network import CLASSES, FLOOR, WALL

pytest.importorskip("cv2")


@pytest.fixture
def sheet(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    return import_module("training.plans.sheet")


def test_a_seed_gives_one_plan(sheet):
    first, again, other = (sheet.draw_plan(seed) for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first[1], other[1])


def test_the_labels_have_every_class_and_lie_on_the_ink(sheet):
    seen, darker = set(), []
    for seed in range(8):
        picture, labels = sheet.draw_plan(seed)
        assert picture.shape == (*labels.shape, 3)
        classes = labels % sheet.SWING
        seen |= set(np.unique(classes))
        ink = dilate(255 - picture.min(axis=2), 3)  # A hollow wall has ink only at its faces.
        darker.append(ink[classes == WALL].mean() > ink[classes == FLOOR].mean())
    assert seen == set(CLASSES)
    assert sum(darker) >= 7
