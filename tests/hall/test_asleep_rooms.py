"""After a restart, slow rooms are served before all of their matches have been replayed."""

import asyncio
from unittest.mock import patch

import msgspec
import pytest

from tests.hall.test_slow_rooms import DAY, SLOW, visit
from tests.support.local import GAMES, LocalHall
from turnhall.hall.rooms.restore import RoomRestorer
from turnhall.store.records import BanRecord, PlayerRecord


@pytest.fixture
def local(tmp_path):
    hall = LocalHall(tmp_path)
    yield hall
    hall.store.close()


def played(local, *cells):
    players = local.table(SLOW["game"], **SLOW["options"])
    for turn, cell in enumerate(cells):
        players[turn % 2].drain()
        players[turn % 2].move(cell)
    return players


def restart_and_stay_asleep(local, games=GAMES):
    with patch.object(RoomRestorer, "_wake_next"):
        local.restart(games=games)


def test_a_visit_replays_only_the_visitor_s_match_and_shows_it_once(local):
    (first, _), _ = played(local, 0, 3), played(local, 4)
    restart_and_stay_asleep(local)
    assert local.hall.matches.running == {}
    assert asyncio.run(local.hall.api.directory.room_of(first.update["match"])) == first.code
    back = local.rejoin(first)
    assert [reply["type"] for reply in back.drain()] == ["room", "update"]
    assert back.prompt["moves"] == [1, 2, 4, 5, 6, 7, 8]
    assert list(local.hall.matches.running) == [back.update["match"]]


def test_a_watcher_wakes_a_room_and_a_result_is_still_shown(local):
    (running, _), (winner, _) = played(local, 4), played(local, 0, 3, 1, 4, 2)
    restart_and_stay_asleep(local)
    assert local.guest().ask("watch", "update", code=running.code)["match"] == running.update["match"]
    assert visit(local, winner).update["result"]["ranks"] == [1, 2]


def test_the_rest_wake_unasked(local):
    played(local, 4)
    local.restart()
    assert (len(local.hall.matches.running), local.hall.matches.asleep) == (1, {})


def test_sleep_costs_no_move_and_no_time_through_a_trim_and_another_crash(local):
    first, _ = played(local, 0, 3)
    restart_and_stay_asleep(local)
    local.hall.barrier.trim_journal()
    local.skip(20 * DAY)
    restart_and_stay_asleep(local)
    prompt = visit(local, first).prompt
    assert (prompt["id"], prompt["ms"]) == (2, pytest.approx(3 * DAY * 1000))


def test_a_room_whose_rules_have_changed_is_held_as_it_wakes(local):
    class Changed(GAMES["tictactoe"]):
        def moves(self, seat):
            return [cell for cell in super().moves(seat) if cell != 3]

    first, _ = played(local, 0, 3)
    restart_and_stay_asleep(local, GAMES | {"tictactoe": Changed})
    assert visit(local, first).room["status"] == "held"
    assert list(local.hall.matches.held) == [first.update["match"]]
    restart_and_stay_asleep(local)
    assert visit(local, first).prompt["id"] == 2


def test_an_erasure_reaches_a_sleeping_match_and_wakes_no_other(local):
    (first, second), (other, _) = played(local, 0, 3), played(local, 4)
    restart_and_stay_asleep(local)
    local.hall.accounts.save_ban(BanRecord(PlayerRecord(first.id, "Erased"), 0, erased=True))
    local.advance(0)
    assert list(local.hall.matches.asleep.values()) == [other.code]
    assert b"Seat 0" not in msgspec.json.encode(local.store.finished_match(first.update["match"]))
    assert visit(local, second).update["result"]["ranks"] == [2, 1]
