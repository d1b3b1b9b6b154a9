import sqlite3
from contextlib import closing

from tests.support.local import LocalHall
from tests.support.plugins.trial_games import TicTacToe
from turnhall import Options
from turnhall.hall.durability import barrier
from turnhall.store.interface import StoreError


def test_nothing_is_shown_before_its_commit_not_even_to_a_newcomer(local):
    first, second = local.table("memory")
    watcher = local.guest()
    local.loop.disk_stalled = True
    first.answer(0)
    watcher.send("watch", code=first.code)
    back = local.connect()
    back.send("hello", token=second.token)
    local.advance(1)
    assert not any(client.unread for client in (first, second, watcher, back))
    local.restart()
    update = local.rejoin(first).expect("update")
    assert ("ack" in update, update["prompt"]["id"], max(update["view"]["board"])) == (False, 1, 0)


def test_during_a_secret_night_every_reply_waits_for_the_disk_alike(local):
    def waits(client):
        local.loop.disk_stalled = True
        client.send("ping")
        waited = not client.unread
        local.loop.disk_stalled = False
        local.advance(0)
        client.drain()
        return waited

    host, *_ = local.table("werewolf", 3)
    assert waits(host)
    host.ask("abort", "update", code=host.code)
    assert not waits(host)


def test_a_clock_starts_when_its_prompt_is_released(local):
    first, second = local.table("tictactoe", move_seconds=5)
    local.loop.disk_stalled = True
    first.answer(0)
    local.advance(100)
    local.loop.disk_stalled = False
    local.advance(4.9)
    assert [update["prompt"]["ms"] for update in second.drain()] == [5000]
    local.advance(0.2)
    assert second.drain()[0]["events"][0]["type"] == "timed_out"


def test_a_wait_of_no_length_ends_once_it_has_been_released(tmp_path):
    class Instant(TicTacToe):
        def play(self, seat, move):
            self.wait(0)

        def wake(self):
            self.finish()

    local = LocalHall(tmp_path, games={"tictactoe": Instant})
    first, _ = local.table("tictactoe")
    local.loop.disk_stalled = True
    first.answer(0)
    local.advance(1)
    local.loop.disk_stalled = False
    local.advance(0.002)
    updates = [message for message in first.drain() if message["type"] == "update"]
    assert ["result" in update for update in updates] == [False, True]
    local.store.close()


def test_a_game_may_shorten_its_usual_time(tmp_path):
    class Hurried(TicTacToe):
        def play(self, seat, move):
            self.options = Options(move_seconds=2)
            super().play(seat, move)

    local = LocalHall(tmp_path, games={"tictactoe": Hurried})
    first, second = local.table("tictactoe")
    first.answer(0)
    local.advance(2)
    assert second.drain()[-1]["events"][0]["type"] == "timed_out"
    local.store.close()


def test_a_failing_store_stops_play_and_loses_nothing(local, monkeypatch):
    first, second = local.table("tictactoe")
    other, _ = local.table("tictactoe", move_seconds=5)

    def fail(changes):
        raise StoreError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(local.store, "commit", fail)
        first.answer(4)
        other.answer(0)
        assert other.next()["code"] == "unavailable"
        local.advance(100)
        assert not local.hall.barrier.healthy
        assert not any(client.unread for client in (first, second, other))
    local.advance(1)
    assert first.expect("update")["ack"] == 1
    assert other.expect("update")["prompt"] == {"id": 1, "ms": 5000, "moves": list(range(9))}
    local.restart()
    assert local.rejoin(second).expect("update")["view"]["board"][4] == 0


def test_a_room_comes_back_whole(local):
    host, guest, pest = local.guest("Host"), local.guest("Guest"), local.guest()
    host.ask(
        "create", "room", game="memory", seats=4, name="Den", password="pw", private=True, options={"side": 6}
    )
    for client in (guest, pest):
        client.ask("join", "room", code=host.code, password="pw")
    host.send("kick", code=host.code, player=pest.id)
    host.send("add_bot", code=host.code)
    guest.send("ready", code=host.code)
    host.drain()
    local.restart()
    local.rejoin(guest)
    assert local.rejoin(host).expect("room") == host.room
    assert local.rejoin(pest).refused("join", code=host.code, password="pw")["code"] == "not_allowed"
    assert local.guest().refused("join", code=host.code)["code"] == "wrong_password"


def test_a_result_that_was_missed_is_there_after_a_restart(local):
    first, second = local.table("tictactoe")
    first.move(4)
    first.close()
    second.send("resign", match=second.update["match"])
    local.restart()
    update = local.rejoin(first).expect("update")
    assert (update["ack"], update["result"]["ranks"], update["view"]["board"][4]) == (1, [1, 2], 0)


def test_a_house_bot_still_plays_after_a_restart(local):
    host = local.guest()
    host.ask("create", "room", game="memory", auto_start=True, options={"side": 10, "faces": 1})
    host.ask("add_bot", "update", code=host.code)
    host.move(0)
    local.restart()
    back = local.rejoin(host)
    back.expect("update")
    back.send("resign", match=back.update["match"])
    back.send("rematch", code=back.code)
    assert back.drain()[-1]["result"]["scores"] == [50, 0]


def test_trimming_the_journal_keeps_every_live_move(local, monkeypatch):
    monkeypatch.setattr(barrier, "JOURNAL_ENTRIES", 7)
    local.restart()
    idle, _ = local.table("memory")
    idle.move(3)

    def play(moves):
        (client,) = local.table("memory", 1, side=10, faces=1)
        for tile in range(moves):
            client.move(tile)
        with closing(sqlite3.connect(local.folder / "turnhall.sqlite")) as db:
            return client, b"".join(entries for (entries,) in db.execute("SELECT entries FROM journal"))

    _, journal = play(100)
    assert idle.update["match"].encode() in journal  # all of it was live until the last move
    busy, journal = play(60)
    assert idle.update["match"].encode() not in journal
    local.restart()
    for client in (idle, busy):
        update = local.rejoin(client).expect("update")
        assert (update["ack"], update["view"]) == (client.update["ack"], client.update["view"])
