"""Games over days, with nobody connected in between, under the default settings."""

import pytest
from turnhall_chess import OFFER, Chess

from tests.hall.test_absence import is_open
from tests.hall.test_cups import Cup, answer_of
from tests.support.local import GAMES, LocalHall
from turnhall import limits
from turnhall.store.interface import StoreError

DAY = 86_400
SLOW = {"game": "tictactoe", "options": {"move_seconds": 3 * DAY}}
WITH_CHESS = GAMES | {"chess": Chess}


@pytest.fixture
def local(tmp_path):
    hall = LocalHall(tmp_path, games=WITH_CHESS)
    yield hall
    hall.store.close()


def visit(local, client):
    """Returns a new connection of the same player, which has read all that it is greeted with."""
    back = local.rejoin(client)
    back.drain()
    return back


def crash(local):
    local.restart(games=WITH_CHESS)


def close_all(clients):
    for client in clients:
        client.close()


def test_two_who_are_never_online_together_meet_play_see_the_result_and_play_again(local):
    host = local.guest()
    code = host.ask("create", "room", **SLOW)["code"]
    assert host.room["slow"]
    host.close()
    local.skip(9 * DAY)
    guest = local.guest()
    assert guest.ask("join", "room", code=code)["host"] == host.id
    guest.ask("ready", "update", code=code)
    guest.close()
    for turn, cell in enumerate([0, 3, 1, 4, 2]):
        local.skip(2.5 * DAY)
        mover = visit(local, (host, guest)[turn % 2])
        assert mover.prompt["ms"] == pytest.approx(DAY / 2 * 1000)
        mover.move(cell)
        mover.close()
    local.skip(13 * DAY)
    crash(local)
    guest = visit(local, guest)
    assert guest.update["result"]["ranks"] == [1, 2]
    assert guest.ask("rematch", "room", code=code)["waiting_for"] == [host.id]
    guest.close()
    host = visit(local, host)
    assert "result" not in host.ask("rematch", "update", code=code)


def test_a_host_starts_with_a_guest_who_is_ready_and_offline_but_only_once(local):
    host, guest = local.guest(), local.guest()
    code = host.ask("create", "room", game="memory")["code"]
    host.ask("configure", "room", code=code, options={"bank_seconds": 7 * DAY})
    guest.ask("join", "room", code=code)
    guest.send("ready", code=code)
    guest.close()
    local.skip(DAY)
    host.ask("start", "update", code=code)
    host.send("resign", match=host.update["match"])
    assert "not ready" in host.refused("start", code=code)["message"]


def test_a_flag_falls_with_nobody_there_and_the_result_waits_from_then_on(local):
    players = local.table("chess", bank_seconds=30 * DAY)
    close_all(players)
    local.skip(29.9 * DAY)
    assert local.hall.matches.running
    local.skip(0.2 * DAY)
    local.skip(13 * DAY)
    black = visit(local, players[1])
    assert black.update["result"] == {"ranks": [2, 1], "scores": [0, 1]}


@pytest.mark.parametrize("paused", [False, True])
def test_a_slow_match_that_would_never_end_does_so_when_all_stay_away(local, paused):
    players = local.table("bomberman", rounds=10_000, move_seconds=DAY)
    if paused:
        players[0].send("pause", code=players[0].code)
    close_all(players)
    local.skip(14.9 * DAY)
    assert local.hall.matches.running
    local.skip(0.2 * DAY)
    assert local.store.finished_match(players[0].update["match"]).summary.result.ending == "abandoned"
    local.skip(14.1 * DAY)
    assert (local.hall.lobby.rooms, local.hall.players) == ({}, {})


def test_restarts_do_not_keep_an_invitation_for_ever_but_a_visit_renews_it(local):
    forgetful, mindful = local.guest(), local.guest()
    for host in (forgetful, mindful):
        host.ask("create", "room", **SLOW)
        host.close()
    for week in range(3):
        assert is_open(local, forgetful.code)
        local.skip(5 * DAY)
        if week == 1:
            visit(local, mindful)
        crash(local)
    assert (is_open(local, forgetful.code), is_open(local, mindful.code)) == (False, True)


def test_idle_slow_matches_are_not_listed_and_strangers_rooms_are_never_slow(local):
    close_all(local.table("tictactoe", move_seconds=DAY))
    stranger = local.guest()
    assert stranger.ask("list_rooms", "rooms")["rooms"] == []
    stranger.ask("enter", "room", game="memory")
    assert "slow" not in stranger.room


def test_the_quota_of_slow_rooms_outlasts_connections_and_restarts(local, monkeypatch):
    monkeypatch.setattr(limits, "SLOW_ROOMS_FROM_ONE_ADDRESS", 2)
    monkeypatch.setattr(limits, "SLOW_ROOMS", 3)
    crash(local)

    def guest(address="192.0.2.1"):
        return local.connect(address=address).hello(name="Guest")

    first, second = guest(), guest()
    first.ask("create", "room", **SLOW)
    second.ask("create", "room", game="tictactoe")
    second.ask("configure", "room", code=second.code, options=SLOW["options"])
    close_all([first, second])
    crash(local)
    assert "192.0.2.1" not in str(local.store.load().rooms)
    third = guest()
    assert "at most 2 slow rooms" in third.refused("create", **SLOW)["message"]
    third.ask("create", "room", game="tictactoe")
    assert third.refused("configure", code=third.code, options=SLOW["options"])["code"] == "over_limit"
    guest("192.0.2.2").ask("create", "room", **SLOW)
    assert "no room for more slow rooms" in guest("192.0.2.3").refused("create", **SLOW)["message"]
    visit(local, second).ask("configure", "room", code=second.code, options={"move_seconds": 60})
    third.ask("create", "room", **SLOW)


def test_crashes_do_not_refill_a_clock_of_days(local):
    first, _ = local.table("tictactoe", move_seconds=3 * DAY)
    local.advance(60)
    crash(local)
    assert 3 * DAY - 60 < visit(local, first).prompt["ms"] / 1000 <= 3 * DAY - 49
    for _ in range(2):
        local.skip(DAY)
        crash(local)
    assert DAY - 60 < visit(local, first).prompt["ms"] / 1000 < DAY + 300
    local.skip(DAY + 300)
    assert visit(local, first).prompt is None


def test_a_server_that_is_stopped_stores_the_clocks_as_they_are(local):
    first, _ = local.table("tictactoe", move_seconds=3 * DAY)
    local.skip(DAY)
    answer_of(local, local.hall.stop())
    crash(local)
    assert visit(local, first).prompt["ms"] == pytest.approx((2 * DAY + 5) * 1000, abs=1)


def test_chess_clocks_keep_their_time_through_an_offer_more_time_a_pause_and_crashes(local):
    white, black = local.table("chess", bank_seconds=600, increment_seconds=0)

    def seconds():
        return [clock["ms"] / 1000 for clock in visit(local, black).update["clocks"]]

    local.advance(200)
    white.send("move", match=white.update["match"], prompt=-1, move=OFFER)
    white.send("extend", code=white.code, seconds=30)
    crash(local)
    assert 430 <= seconds()[0] <= 441
    white = visit(local, white)
    local.advance(100)
    white.send("pause", code=white.code)
    paused = seconds()[0]
    local.advance(300)
    crash(local)
    assert seconds() == [pytest.approx(paused + 5), 600]
    white = visit(local, white)
    white.ask("resume", "update", code=white.code)
    local.advance(10)
    white.move("e4")
    crash(local)
    assert seconds() == pytest.approx([paused - 5, 600], abs=0.02)


def test_a_wait_and_its_prompts_go_on_together_after_a_crash(local):
    players = local.table("werewolf", 5, step_seconds=DAY, confirm_seconds=0)
    while not any(player.prompt for player in players):  # The first roles may lie in the centre.
        local.skip(players[0].update["wait"]["ms"] / 1000 + 1)
        for player in players:
            player.drain()
    before = players[0].update["wait"]["ms"]
    local.skip(before / 2000)
    crash(local)
    updates = [visit(local, player).update for player in players]
    assert updates[0]["wait"]["ms"] == pytest.approx(before / 2, abs=440_000)
    assert {update["prompt"]["ms"] for update in updates if "prompt" in update} == {updates[0]["wait"]["ms"]}


def test_a_failing_disk_does_not_refill_a_bank(local, monkeypatch):
    def fail(_changes):
        raise StoreError("the disk is full")

    white, black = local.table("chess", bank_seconds=600)
    local.advance(200)
    with monkeypatch.context() as patch:
        patch.setattr(local.store, "commit", fail)
        local.advance(1)
    local.advance(0.5)
    for player in (white, black):
        assert player.drain()[-1]["clocks"][0]["ms"] == pytest.approx(404_000, abs=1000)


def test_a_slow_cup_needs_nobody_online_and_only_the_clock_forfeits(local):
    cup = Cup(local, "One", "Two", "Three", options=SLOW["options"])
    first, second, third = cup.friends
    third.client.close()
    cup.act(first, "ready")
    first.client.close()
    local.skip(2 * DAY)
    first.connect()
    first.client.close()
    cup.act(second, "ready")
    second.client.close()
    local.advance(6)
    (live,) = local.hall.matches.running.values()
    local.skip(2 * DAY)
    second.connect()
    assert (second.step(cup)["stage"], second.client.room["slow"]) == ("playing", True)
    assert cup.refusal(second, "remove", names=["One"])
    assert (live.running, len(live.match.log)) == (True, 0)
    second.client.close()
    while live.running:
        local.skip(3 * DAY)
    assert [
        entry.step.match for entry in local.store.tournament(cup.id)[1] if hasattr(entry.step, "match")
    ] == [live.id]
    assert cup.record.status == "running"


def test_ready_in_a_slow_cup_outlasts_a_restart_and_holds_for_one_match(local):
    cup = Cup(local, "One", "Two", options=SLOW["options"], best_of=3)
    first, second = cup.friends
    cup.act(first, "ready")
    local.restart()
    second.connect()
    cup.act(second, "ready")
    local.advance(6)
    assert second.step(cup)["stage"] == "playing"
    second.client.send("resign", match=second.client.update["match"])
    local.restart()
    first.connect()
    assert first.step(cup)["stage"] == "needs_ready"
