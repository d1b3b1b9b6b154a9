"""A room's many watchers get everything, in order, and its players do not wait for them."""

import asyncio

import pytest

from turnhall.hall.sessions import audience as crowd
from turnhall.hall.sessions.players import Traits


@pytest.fixture
def watched(local, monkeypatch):
    """A long match of one player, and six watchers, who are a crowd and are served two at a time."""
    monkeypatch.setattr(crowd, "AT_ONCE", 2)
    monkeypatch.setattr(crowd, "SLICE", 2)
    player = local.guest()
    player.ask("create", "room", game="memory", seats=2, options={"side": 10})
    watchers = [local.guest() for _ in range(6)]
    for watcher in watchers:
        watcher.ask("watch", "room", code=player.code)
    player.ask("start", "update", code=player.code)
    local.advance(1)
    for watcher in watchers:
        watcher.drain()
    return player, watchers


def play(player, moves):
    updates = [player.move(player.prompt["moves"][0]) for _ in range(moves)]
    return [{key: update[key] for key in ("type", "match", "view", "events")} for update in updates]


def test_players_go_on_while_watchers_are_sent_every_update(local, watched):
    player, watchers = watched
    played = play(player, 10)
    assert sum(len(watcher.unread) for watcher in watchers) == crowd.SLICE
    local.advance(1)
    assert [list(watcher.unread) for watcher in watchers] == [played] * 6


def test_far_behind_they_skip_views_but_no_event(local, watched, monkeypatch):
    monkeypatch.setattr(crowd, "MOST_SLICES", 10)
    player, watchers = watched
    played = play(player, 20)
    player.ask("chat", "chat", code=player.code, text="halfway")
    played += play(player, 19)
    player.ask("resign", "update", match=player.update["match"])
    local.advance(1)
    for watcher in watchers:
        heard = [reply for reply in watcher.unread if reply["type"] != "room"]
        events = [event for reply in heard for event in reply.get("events", [reply.get("text")])]
        expected = [event for update in [*played, player.update] for event in update["events"]]
        expected.insert(sum(len(update["events"]) for update in played[:20]), "halfway")
        assert events == expected
        assert len(heard) < 10
        assert (heard[-1]["view"], heard[-1]["result"]) == (player.update["view"], player.update["result"])


@pytest.mark.parametrize(
    ("request_type", "answers"),
    [
        ("watch", ["room", "update"]),
        ("join", ["room"]),
        ("leave", ["left"]),
        ("ping", ["pong"]),
        ("start", ["error"]),
    ],
)
def test_the_answer_to_a_watcher_follows_all_that_they_are_owed(local, watched, request_type, answers):
    player, (asker, *_) = watched
    played = play(player, 5)
    asker.send(request_type, code=player.code)
    local.advance(1)
    heard = asker.drain()
    assert heard[:5] == played
    assert [reply["type"] for reply in heard[5:]] == answers


def test_a_newcomer_is_sent_nothing_from_before_their_first_update(local, watched):
    player, _ = watched
    before = play(player, 5)
    newcomer = local.guest()
    assert newcomer.ask("watch", "update", code=player.code)["view"] == before[-1]["view"]
    after = play(player, 2)
    local.advance(1)
    assert newcomer.drain() == after


def test_they_hear_the_end_of_a_room_that_closes(local, watched):
    player, watchers = watched
    play(player, 3)
    player.ask("leave", "left", code=player.code)
    local.advance(1)
    for watcher in watchers:
        *_, last_update, left = watcher.unread
        assert ("result" in last_update, left["reason"]) == (True, "closed")


def test_one_broken_connection_holds_back_no_other(local, watched, caplog):
    player, (broken, *others) = watched
    broken.session.deliver = None
    play(player, 1)
    local.advance(1)
    assert [len(watcher.unread) for watcher in others] == [1] * 5
    assert "could not be delivered" in caplog.text


def test_a_watcher_hears_their_own_chat_at_once(watched):
    player, (talker, *_) = watched
    played = play(player, 5)
    talker.ask("chat", "chat", code=player.code, text="oh")
    assert talker.heard[-6:-1] == played


def test_a_connection_that_is_replaced_is_first_sent_all_that_it_is_owed(local, watched):
    player, (old, *_) = watched
    played = play(player, 5)
    local.rejoin(old)
    *updates, error = old.unread
    assert (updates, error["code"]) == (played, "replaced")


def test_a_gateway_that_watches_is_sent_every_view_at_once(local, watched, monkeypatch):
    monkeypatch.setattr(crowd, "MOST_SLICES", 1)
    player, _ = watched
    gateway = local.connect(Traits(cannot_reconnect=True)).hello(name="Wire")
    gateway.ask("watch", "update", code=player.code)
    assert play(player, 10) == list(gateway.unread)


def test_a_hall_that_stops_first_sends_all_that_is_owed(local, watched):
    player, watchers = watched
    played = play(player, 5)

    async def stop():
        stopping = asyncio.ensure_future(local.hall.stop())
        while not stopping.done():
            await asyncio.sleep(0)
            local.advance(0)

    asyncio.run(stop())
    assert [list(watcher.unread) for watcher in watchers] == [played] * 6
