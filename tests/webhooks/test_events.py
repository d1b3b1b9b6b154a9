"""Which events are stored and what they say, on a clock and a disk that the test controls."""

import json
import time
from datetime import datetime

import pytest

from tests.assignments.test_jobs import Classroom
from tests.hall.test_cups import Cup, answer_of
from tests.hall.test_tournaments import Field
from tests.support.local import LocalHall
from tests.support.tokens import TICKET_KEY, ticket
from turnhall import limits
from turnhall.protocol.tournament_terms import Particulars
from turnhall.store.records import AccountRecord

DAY = 86_400
HOOKED = {"webhooks": True, "ticket_key": TICKET_KEY}
BOSS = AccountRecord("boss", "boss", 0, organiser=True)


@pytest.fixture
def local(tmp_path):
    hall = LocalHall(tmp_path, **HOOKED)
    yield hall
    hall.store.close()


def stored(local, event_type):
    events = local.store.due_webhook_events(event_type, (0, 0), 1_000)
    return [json.loads(event.data) for event in events]


def asked(local):
    return [turn["player"]["seat"] for turn in stored(local, "turn.started")]


def site_table(local, **room):
    """A site's user and a guest, in seats 0 and 1."""
    user, guest = local.connect().hello(ticket=ticket("user-1042", "Student One")), local.guest("Student Two")
    user.ask("create", "room", game="tictactoe", auto_start=True, **room)
    guest.ask("join", "update", code=user.code)
    user.expect("update")
    return user, guest


def resign(client):
    client.send("resign", match=client.update["match"])


def test_a_finished_match_names_its_players_and_holds_nothing_else(local):
    user, guest = site_table(local, private=True)
    resign(guest)
    (event,) = stored(local, "match.finished")
    match = user.update["match"]
    assert datetime.fromisoformat(event.pop("started")).timestamp() == pytest.approx(time.time(), abs=60)
    assert event.pop("players") == [
        {"id": user.id, "name": "Student One", "user": "user-1042", "bot": None}
        | {"seat": 0, "rank": 1, "score": 0, "won": True, "team": None},
        {"id": guest.id, "name": "Student Two", "user": None, "bot": None}
        | {"seat": 1, "rank": 2, "score": 0, "won": False, "team": None},
    ]
    assert event == {
        "match": match,
        "game": "tictactoe",
        "room": user.code,
        "tournament": None,
        "private": True,
        "ending": "abandoned",
        "url": f"/m/{match}",
    }
    assert asked(local) == []


def test_an_event_is_stored_with_its_cause_or_not_at_all(local):
    _, guest = site_table(local)
    local.loop.disk_stalled = True
    resign(guest)
    assert local.store.webhook_backlog() == {}
    local.restart(**HOOKED)
    assert local.store.webhook_backlog() == {}
    guest = local.rejoin(guest)
    guest.expect("update")
    local.loop.disk_stalled = True
    resign(guest)
    local.loop.run_job()
    local.restart(**HOOKED)
    assert local.store.has_finished_match(guest.update["match"])
    assert len(stored(local, "match.finished")) == 1


def test_a_match_whose_room_is_closed_is_announced_too(local):
    user, _ = site_table(local, options={"move_seconds": DAY})
    answer_of(local, local.hall.api.moderation.close_room(BOSS, user.code))
    assert [event["ending"] for event in stored(local, "match.finished")] == ["aborted"]


def test_each_prompt_of_a_slow_game_is_announced_once(local):
    user, guest = site_table(local, options={"move_seconds": DAY})
    guest.close()
    user.move(0)
    first, second = stored(local, "turn.started")
    assert first["player"] == {
        "id": user.id,
        "name": "Student One",
        "user": "user-1042",
        "bot": None,
        "seat": 0,
    }
    assert (first["connected"], second["connected"]) == (True, False)
    assert (second["url"], second["secret"]) == (f"/r/{user.code}", False)
    assert datetime.fromisoformat(second["deadline"]).timestamp() == pytest.approx(time.time() + DAY, abs=60)
    for request in ("pause", "resume"):
        user.ask(request, "update", code=user.code)
    local.restart(**HOOKED)
    local.rejoin(guest).close()
    assert asked(local) == [0, 1]
    local.skip(DAY + 60)
    assert asked(local) == [0, 1, 0]


def test_no_bot_is_called_to_its_turn(local):
    host = local.guest()
    host.ask("create", "room", game="tictactoe", options={"move_seconds": DAY}, auto_start=True)
    host.ask("add_bot", "update", code=host.code, level="random")
    host.move(0)
    local.advance(10)
    Field(local, 2).begin(options={"move_seconds": DAY}).finish()
    assert [turn["player"]["id"] for turn in stored(local, "turn.started")] == [host.id] * 2


def test_a_turn_that_is_a_secret_says_so_and_not_what_is_asked(local):
    local.table("werewolf", 3, step_seconds=DAY)
    for _ in range(3):
        local.skip(DAY)
    turns = stored(local, "turn.started")
    assert turns
    assert all(turn["secret"] for turn in turns)
    assert {*turns[0]} == {
        "match",
        "game",
        "room",
        "tournament",
        "player",
        "connected",
        "secret",
        "deadline",
        "url",
    }


def test_a_slow_cup_announces_its_turns_its_matches_and_its_end(local):
    cup = Cup(local, "Student One", "Student Two", options={"move_seconds": DAY})
    winner, loser = cup.friends
    cup.play(winner, loser)
    assert cup.at("over") == cup.friends
    (turn,), (match,) = stored(local, "turn.started"), stored(local, "match.finished")
    assert (turn["tournament"], match["tournament"], match["private"]) == (cup.id, cup.id, True)
    (end,) = stored(local, "tournament.finished")
    assert (end["tournament"], end["private"], end["entrants"], end["url"]) == (
        cup.id,
        True,
        2,
        f"/t/{cup.id}",
    )
    ranking = [(one["id"], one["rank"], one["won"]) for one in end["players"]]
    assert ranking == [(winner.client.id, 1, True), (loser.client.id, 2, False)]


def test_a_reopened_tournament_finishes_again_and_lists_only_its_best(local, monkeypatch):
    monkeypatch.setattr(limits, "WEBHOOK_ENTRANTS", 2)
    field = Field(local, 3).begin()
    field.finish()
    (first,) = stored(local, "tournament.finished")
    assert (first["entrants"], len(first["players"])) == (3, 2)
    champion = first["players"][0]["id"]
    tournaments = local.hall.api.tournaments
    answer_of(local, tournaments.act(BOSS, field.id, "disqualify", Particulars(names=[champion])))
    local.advance(1)
    _, second = stored(local, "tournament.finished")
    assert champion not in [player["id"] for player in second["players"]]


def test_a_final_is_announced_with_its_assignment_and_none_of_its_matches(local):
    course = Classroom(local, 3)
    course.call_final()
    final = course.final
    course.work()
    local.advance(1)
    (end,) = stored(local, "tournament.finished")
    assert (end["tournament"], end["assignment"], end["entrants"]) == (final.record.id, course.id, 3)
    assert sorted(player["id"] for player in end["players"]) == ["s0", "s1", "s2"]
    assert [player["id"] for player in end["players"] if player["won"]] == final.record.winners
    assert stored(local, "match.finished") == []


def test_a_gauntlet_gives_away_no_deal(local):
    field = Field(local, 1).begin(format="gauntlet", against=["house:random"], best_of=2)
    field.finish()
    events = stored(local, "match.finished")
    seeds = [local.store.finished_match(event["match"]).setup.seed for event in events]
    text = str(events + stored(local, "tournament.finished"))
    assert len(seeds) == 2
    assert [secret for secret in (*seeds, field.record.deals) if secret in text] == []


def test_the_ladder_is_not_announced(local):
    field = Field(local, 2)
    for name in field.names:
        field.connect(name).send("ladder", game="tictactoe")
    local.advance(11)
    field.play()
    assert local.store.finished_matches(None, None, 1)
    assert local.store.webhook_backlog() == {}


@pytest.mark.parametrize("webhooks", [True, False])
def test_an_erased_player_leaves_the_waiting_events_and_the_files(local, webhooks):
    user, guest = site_table(local, options={"move_seconds": DAY})
    resign(guest)
    local.restart(webhooks=webhooks, ticket_key=TICKET_KEY)
    answer_of(local, local.hall.api.moderation.erase(BOSS, user.id))
    (turn,), (match,) = stored(local, "turn.started"), stored(local, "match.finished")
    for player in (turn["player"], match["players"][0]):
        assert (player["id"], player["name"], player["user"]) == (user.id, f"Erased {user.id}", None)
    assert match["players"][1]["name"] == "Student Two"
    files = b"".join(file.read_bytes() for file in local.folder.glob("turnhall.sqlite*"))
    assert [text for text in (b"Student One", b"user-1042") if text in files] == []


def test_a_match_that_an_erasure_ends_does_not_name_the_player(local):
    user, _ = site_table(local)
    answer_of(local, local.hall.api.moderation.erase(BOSS, user.id))
    (match,) = stored(local, "match.finished")
    assert (match["players"][0]["name"], match["players"][0]["user"]) == (f"Erased {user.id}", None)


def test_a_later_pseudonym_reaches_the_waiting_events(local):
    Field(local, 2).begin().finish()
    local.hall.accounts.save(AccountRecord("e0", "e0", 0, "Real", "Name", pseudonym="Quiet Otter"))
    answer_of(local, local.hall.api.history.rename({"e0": "e0"}))
    for event in stored(local, "match.finished") + stored(local, "tournament.finished"):
        assert {player["name"] for player in event["players"]} == {"Quiet Otter", "e1"}


def test_a_pruned_match_is_still_announced(local):
    user, guest = site_table(local)
    resign(guest)
    local.hall.barrier.changes().pruned.append(user.update["match"])
    local.advance(0)
    local.store.shrink()
    assert local.store.was_pruned(user.update["match"])
    assert len(stored(local, "match.finished")) == 1


def test_without_a_webhook_nothing_is_added_and_what_waits_is_kept_for_a_time(local, caplog, monkeypatch):
    resign(site_table(local)[1])
    local.restart()
    assert "Events wait for --webhook: 1" in caplog.text
    resign(local.table("tictactoe", move_seconds=DAY)[1])
    assert [backlog.events for backlog in local.store.webhook_backlog().values()] == [1]
    monkeypatch.setattr(limits, "WEBHOOK_KEPT_DAYS", 0)
    local.restart()
    assert local.store.webhook_backlog() == {}
