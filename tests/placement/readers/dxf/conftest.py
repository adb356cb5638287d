import pytest

from bisub.placement import FloorPlan


@pytest.fixture
def drawing():
    return pytest.importorskip("ezdxf").new(units=6)


@pytest.fixture
def read(tmp_path, drawing):
    def read(**reading):
        drawing.saveas(tmp_path / "plan.dxf")
        return FloorPlan.read(tmp_path / "plan.dxf", **reading)

    return read
