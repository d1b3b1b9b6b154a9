from itertools import pairwise

import pytest

from tests.support.local import ManualLoop
from turnhall.hall.clock import FairClock


@pytest.fixture
def loop():
    return ManualLoop()


def test_it_keeps_time_while_the_loop_runs(loop):
    clock = FairClock(loop, loop.time)
    began = clock.now()
    loop.advance(5.005)
    assert (clock.now() - began, clock.lost) == (pytest.approx(5.005), 0)


def test_a_stall_costs_a_moment_whether_it_is_read_before_or_after_the_next_beat(loop):
    clock = FairClock(loop, loop.time)
    began = clock.now()
    loop.now += 60
    assert clock.now() - began == pytest.approx(0.03)
    loop.advance(1)
    assert clock.now() - began == pytest.approx(1.03)


def test_it_stands_still_while_it_is_held_and_never_goes_back(loop):
    clock, held, readings = FairClock(loop, loop.time), [], []
    clock.stop_while(lambda: bool(held))
    for step in range(300):
        held[:] = [True] if 100 <= step < 200 else []
        loop.advance(0.01)
        readings.append(clock.now())
    assert all(later > earlier - 1e-9 for earlier, later in pairwise(readings))
    assert readings[-1] - readings[0] == pytest.approx(2, abs=0.05)


def test_a_slow_disk_holds_it(local):
    (is_held,) = local.clock.holds
    first, _ = local.table("tictactoe")
    local.loop.disk_stalled = True
    first.answer(0)
    assert not is_held()
    local.advance(0.2)
    assert is_held()
    local.loop.disk_stalled = False
    local.advance(0)
    assert not is_held()
