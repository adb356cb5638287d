import numpy as np
import pytest
import shapely
from scipy import ndimage

from bisub.placement.readers.vector.polygon_grid import PolygonGrid

GRID = PolygonGrid((-3.0, 2.0), 0.25, (40, 50))


@pytest.mark.parametrize("seed", range(10))
def test_the_filled_cells_are_those_whose_centres_shapely_finds_inside(seed):
    corners = np.random.default_rng(seed).uniform((-6, 0), (12, 14), (9, 2))
    shape = shapely.make_valid(shapely.Polygon(corners)) - shapely.Point(3, 7).buffer(1)
    x, y = np.meshgrid(-3 + (np.arange(50) + 0.5) / 4, 12 - (np.arange(40) + 0.5) / 4)
    differ = GRID.fill([shape]) != shapely.contains_xy(shape, x, y)
    assert (shape.boundary.distance(shapely.points(x[differ], y[differ])) < 1e-3).all()


@pytest.mark.parametrize("thickness", [0, 0.01, 0.2, 0.39, 0.5])
@pytest.mark.parametrize("degrees", [0, 13, 45, 90, 117])
def test_a_wall_has_no_gap_even_at_a_corner_of_a_cell(thickness, degrees):
    step = 30 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    line = shapely.LineString(np.add((3, 7), [-step, step]))
    wall = GRID.barrier([line.buffer(thickness / 2) if thickness else line])
    assert ndimage.label(~wall, np.ones((3, 3)))[1] == 2
