import numpy as np
import pytest

from bisub.placement.readers.drawing.doubts import _tiling
from bisub.placement.readers.drawing.segmentation import Segmentation


@pytest.mark.parametrize(("pitch", "doubts"), [(20, 1), (40, 0)])
def test_a_grid_of_tiny_rooms_is_doubted_and_one_of_cubicles_is_not(pitch, doubts):
    wall, none = np.zeros((2, 321, 321), dtype=bool)
    wall[::pitch] = wall[:, ::pitch] = True
    assert len(list(_tiling(Segmentation(0.05, ~wall, wall, none, none)))) == doubts
