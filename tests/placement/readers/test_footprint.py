import numpy as np

from bisub.placement.readers.outline import footprint


def test_a_wide_doorway_is_closed_and_a_recess_stays_outside():
    barrier = np.zeros((200, 300), bool)
    barrier[20:180, 20:280] = True
    barrier[22:178, 22:278] = barrier[178:180, 50:100] = False
    barrier[20:100, 200:230] = True
    barrier[20:98, 202:228] = False
    building = footprint(barrier, 0.1)
    assert building[22:177, 22:198].all()
    assert not building[20:90, 205:225].any()
    assert not building[180:].any()
