"""Short runs of `python -m soak.lifecycles` and `soak.history`, which judge by counts alone."""

from collections import defaultdict

from soak import history, lifecycles
from tests.support.server import wait_until


def test_rooms_of_every_fate_leave_no_room_player_task_or_descriptor_behind(start_server):
    server = start_server(*lifecycles.FLAGS)
    visits = lifecycles.Visits(server)
    visits.run(30, round_size=30)
    warm = visits.at_rest()
    visits.run(100, round_size=100)
    warm["turnhall_tasks"] += 2  # the two Socket.IO sessions', which linger
    wait_until(lambda: not lifecycles.grown(warm, visits.at_rest()), "tasks and descriptors to go")
    assert server.log == server.banner


def test_start_up_and_the_lists_read_no_more_of_a_long_history(start_server):
    server = start_server()
    history.play_each_game(server)
    short, long = (
        history.measure(server, history.fill(server, matches), 1, defaultdict(list))
        for matches in (1000, 20_000)
    )
    assert long < short + history.MORE_BYTES
