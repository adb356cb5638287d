"""A search that is cut short still gives a plan to use, and says what it left undone."""

import numpy as np
import pytest

import bisub
from bisub.core import memory
from bisub.placement import FloorPlan, Sensor, Zone, place
from bisub.placement.planning import problem

HALL = FloorPlan(np.ones((30, 40), dtype=bool))
LARGE = FloorPlan(np.ones((400, 500), dtype=bool))


@pytest.mark.parametrize("seen_by", [1, 2])
def test_no_time_at_all_still_gives_a_plan(seen_by):
    job = {"zones": [Zone("z", mask=HALL.floor, seen_by=seen_by)], "time_limit": 0}
    plan = place(HALL, Sensor("s", 5), budget=6, **job)
    assert plan.covered.sum() >= 0.7 * 6 * 81 / seen_by
    assert place(HALL, Sensor("s", 5), coverage=0.8, **job).covered.mean() >= 0.8


@pytest.mark.parametrize("goal", [{"budget": 10}, {"coverage": 0.6}])
def test_a_large_job_gets_fewer_sites_and_says_so(goal):
    plan = place(LARGE, Sensor("s", 60), time_limit=0, **goal)
    assert plan.sampling[0].n_sites < LARGE.floor.sum() / 20
    assert plan.covered.mean() >= goal.get("coverage", 0.5)
    assert plan.selection.status is bisub.Status.TIME_LIMIT
    assert "Fewer sites were tried" in str(plan)


def test_a_limit_that_is_not_reached_changes_nothing():
    free, limited = (place(HALL, Sensor("s", 5), 4, time_limit=limit) for limit in (None, 1e4))
    assert (free.sensors, free.selection.status) == (limited.sensors, limited.selection.status)


@pytest.mark.parametrize("goal", [{"budget": 6}, {"coverage": 0.3}])
def test_ctrl_c_while_sensors_are_paired_up_keeps_the_best_so_far(goal):
    def interrupt(progress):
        if progress.stage == "pairing up":
            raise KeyboardInterrupt

    zones = [Zone("z", mask=HALL.floor, seen_by=2)]
    plan = place(HALL, Sensor("s", 5), zones=zones, progress=interrupt, **goal)
    assert plan.selection.status is bisub.Status.INTERRUPTED
    assert plan.coverage == plan.recount > 0


def test_a_grid_too_large_for_memory_is_refused_before_it_is_sampled(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 1e8)
    monkeypatch.delattr(problem, "Candidates")
    with pytest.raises(bisub.InputError, match="raise `sample_spacing`"):
        place(FloorPlan(np.ones((1000, 1000), dtype=bool)), Sensor("s", 3), budget=5)
