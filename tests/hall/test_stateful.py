"""The hall under random use, against its promises. It is seen only as clients and its store see it.

For a long run with fresh seeds, set TURNHALL_STATEFUL_RUNS to the number of runs for each game.
"""

import logging
import os
import random
import secrets
import sys
import tempfile
from collections import Counter
from logging.handlers import BufferingHandler
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.support.local import LocalHall
from tests.support.witness import Witness
from turnhall.hall.accounts.registry import BOT_TOKEN_PREFIX, hash_token
from turnhall.hall.durability import barrier
from turnhall.store.interface import Changes, StoreError
from turnhall.store.records import AccountRecord

LONG_RUNS = int(os.environ.get("TURNHALL_STATEFUL_RUNS", 0))
POLICY = {"absence_seconds": 40, "rate_limits": False}
SHORT_MATCHES = {
    "bomberman": {"width": 7, "height": 7, "rounds": 6, "move_seconds": 2},
    "hangman": {"setter": "server", "lives": 4, "move_seconds": 5},
    "memory": {"side": 2, "move_seconds": 5},
    "nope": {"move_seconds": 5},
    "werewolf": {"step_seconds": 2, "confirm_seconds": 1, "day_seconds": 8, "move_seconds": 5},
}
ACCOUNTS = ["organiser", "entrant 1", "entrant 2", "entrant 3"]
GUESTS = ["guest 1", "guest 2"]
ROOM_REQUESTS = ["leave", "ready", "rematch", "start", "add_bot", "kick", "configure", "chat"]
CONTROLS = ["pause", "resume", "resume", "extend", "abort"]


class Person:
    """Knows only what the present connection has been told."""

    def __init__(self, token):
        self.token, self.id, self.client = token, None, None
        self.rooms, self.updates = {}, {}

    def hear(self, message):
        match message["type"]:
            case "welcome":
                self.token, self.id = message["token"], message["player"]["id"]
            case "room":
                self.rooms[message["code"]] = message
            case "left":
                room = self.rooms.pop(message["code"], {})
                self.updates.pop(room.get("match", {}).get("id"), None)
            case "update":
                named = [room["match"]["id"] for room in self.rooms.values() if "match" in room]
                assert message["match"] in named, "an update came before its room"
                self.updates[message["match"]] = message

    def seated_rooms(self):
        return [room for room in self.rooms.values() if self.id in [m["id"] for m in room["members"]]]

    def prompted(self):
        return [update for update in self.updates.values() if "prompt" in update]

    def picture(self, rooms):
        """Without what a restart may change: who is connected, the clocks, and events in flight."""
        picture = {}
        for room in rooms:
            members = [{**member, "connected": None} for member in room["members"]]
            update = self.updates.get(room.get("match", {}).get("id"), {})
            if "result" in update and "seat" not in update:
                update = {}  # only a seat is shown a finished match again
            lasting = {key: update.get(key) for key in ("view", "seat", "ack", "paused", "result")}
            prompt = {**update.get("prompt", {}), "ms": None}
            picture[room["code"]] = ({**room, "members": members, "ref": None}, lasting, prompt)
        return picture


class HallMachine(RuleBasedStateMachine):
    """Rules say what kind of thing happens. Who does it, and where, follows from the run's seed."""

    def __init__(self, game, folder, chance, tally):
        super().__init__()
        self.game, self.folder, self.chance, self.tally = game, folder, chance, tally
        self.witness, self.codes, self.tournaments = Witness(), [], []
        self.people, self.local, self.disk = [], None, "working"
        self.planted = set()
        self.errors = BufferingHandler(capacity=10**6)
        self.errors.setLevel(logging.ERROR)
        self.errors.addFilter(lambda record: record.name != "engineio.client")  # an earlier test's thread
        logging.getLogger().addHandler(self.errors)

    @initialize(number=st.integers(0, 2**32))
    def open_the_hall(self, number):
        self.chance.seed(f"{self.game} {number}")
        self.local = LocalHall(Path(tempfile.mkdtemp(dir=self.folder)), **POLICY)
        accounts = Changes()
        for name in ACCOUNTS:
            self.people.append(Person(BOT_TOKEN_PREFIX + name))
            token, organiser = hash_token(self.people[-1].token), name == "organiser"
            accounts.accounts[name] = AccountRecord(name, name, 0, token=token, organiser=organiser)
        self.local.store.commit(accounts)
        self.crash()
        self.people += [Person(self.local.guest(name).token) for name in GUESTS]
        for person in self.people:
            self.connect(person)
        self.fill_a_room(self.game)
        self.play(3)

    # Talking.

    def listen(self):
        heard = []
        for person in self.online():
            while person.client and person.client.unread:
                message = person.client.unread.popleft()
                self.witness.hear(person, message)
                person.hear(message)
                heard.append(message)
                if message["type"] == "room" and message["code"] not in self.codes:
                    self.codes.append(message["code"])
                if message["type"] == "error" and message.get("ref") == "hello":
                    assert message["code"] == "unavailable", message
                    self.hang_up(person)
        return heard

    def ask(self, person, kind, /, **fields):
        """Returns all that anybody heard in consequence, which is nothing while the disk holds it back."""
        before = self.stored()
        person.client.send(kind, **{"ref": "asked", **fields})
        heard = self.listen()
        if self.disk == "working" and any(message["type"] == "error" for message in heard):
            self.tally["refusals"] += 1
            assert len(heard) == 1, "more than the error came of a refused request"
            assert self.stored() == before, "a refused request changed the store"
            self.look_again(person)
        return heard

    def look_again(self, person):
        known = person.picture(person.rooms.values())
        for code in person.rooms:
            person.client.send("watch", code=code)
        self.listen()
        assert person.picture(person.rooms.values()) == known, "something changed without a word"

    def stored(self):
        snapshot = self.local.store.load()
        logs = {match: bytes(record.log) for match, record in snapshot.matches.items()}
        return snapshot.rooms, logs, snapshot.rated.tournaments, snapshot.accounts

    def connect(self, person):
        old, person.client, person.rooms, person.updates = person.client, self.local.connect(), {}, {}
        person.client.send("hello", token=person.token, ref="hello", concurrency=2)
        self.listen()
        if old:
            old.close()
            self.listen()

    def hang_up(self, person):
        client, person.client = person.client, None
        client.close()

    def online(self):
        return [person for person in self.people if person.client]

    def some(self, choices):
        """One of them in a list, or none if there is none."""
        return self.chance.sample(choices, min(len(choices), 1))

    def prompts(self):
        return [(person, update) for person in self.online() for update in person.prompted()]

    def send_move(self, person, update, prompt, move):
        note = self.witness.note_for(update["match"], update["seat"], prompt)
        return self.ask(person, "move", match=update["match"], prompt=prompt, move=move, note=note, ref=note)

    # Rooms.

    @rule(game=st.sampled_from(sorted(SHORT_MATCHES)))
    def fill_a_room(self, game):
        seats = self.chance.randint(3, 4) if game == "werewolf" else self.chance.randint(2, 3)
        people = self.chance.sample(self.online(), min(len(self.online()), self.chance.randint(1, seats)))
        known = len(self.codes)
        for host in people[:1]:
            auto_start = not self.codes or self.chance.random() < 0.8
            self.ask(
                host,
                "create",
                game=game,
                name="Two seats" if seats == 2 else None,
                seats=seats,
                options=SHORT_MATCHES[game],
                auto_start=auto_start,
            )
            for code in self.codes[known:][:1]:
                for guest in people[1:]:
                    self.ask(guest, "join", code=code)
                for _ in range(seats - len(people)):
                    self.ask(host, "add_bot", code=code, level="random")

    @rule(kind=st.sampled_from(["join", "watch"]))
    def visit(self, kind):
        for person, code in zip(self.some(self.online()), self.some(self.codes[-4:]), strict=False):
            self.ask(person, kind, code=code)

    @rule(game=st.sampled_from(["hangman", "memory", "nope"]))
    def walk_in(self, game):
        for person in self.some(self.online()):
            self.ask(person, "enter", game=game)

    @rule(kind=st.sampled_from(ROOM_REQUESTS + CONTROLS), as_host=st.booleans())
    def use_a_room(self, kind, as_host):
        places = [(person, room) for person in self.online() for room in person.rooms.values()]
        for person, room in self.some([(p, r) for p, r in places if not as_host or r.get("host") == p.id]):
            particulars = {
                "add_bot": {"level": "random"},
                "kick": {"player": self.chance.choice(room["members"])["id"]},
                "configure": {"options": {"move_seconds": self.chance.choice([3, 7, -1])}},
                "chat": {"text": "hello"},
                "extend": {"seconds": 10},
            }
            self.ask(person, kind, code=room["code"], **particulars.get(kind, {}))

    @rule()
    def play_again(self):
        for code in self.some([room["code"] for person in self.online() for room in person.seated_rooms()]):
            for person in self.online():
                if code in person.rooms:
                    self.ask(person, "rematch", code=code)

    # Moves and time.

    @rule(moves=st.sampled_from([8, 2, 25]))
    def play(self, moves):
        for _ in range(moves):
            if not self.prompts():
                self.wait(1)
            for person, update in self.some(self.prompts()):
                prompt = update["prompt"]
                move = self.chance.choice(prompt.get("moves") or ["secret"])
                heard = self.send_move(person, update, prompt["id"], move)
                if self.disk == "working" and update.get("paused"):
                    assert heard[0]["code"] == "paused"
                elif self.disk == "working":
                    assert (update["seat"], prompt["id"]) in self.witness.acknowledged[update["match"]], heard
                    self.tally["moves"] += 1

    @rule(offset=st.sampled_from([-1, 0, 1]))
    def move_wrongly(self, offset):
        for person, update in self.some(self.prompts()):
            prompt = update["prompt"]
            move = prompt.get("moves", ["secret"])[0] if offset else {"no such": "move"}
            heard = self.send_move(person, update, prompt["id"] + offset, move)
            if self.disk == "working":
                expected = "stale_prompt" if offset else "paused" if update.get("paused") else "illegal_move"
                assert [message.get("code") for message in heard] == [expected]

    @rule()
    def resign(self):
        for person, update in self.some(self.prompts()):
            self.ask(person, "resign", match=update["match"])

    @rule(seconds=st.sampled_from([0.3, 2, 6, 45]))
    def wait(self, seconds):
        self.local.advance(seconds)
        self.listen()

    # Tournaments.

    @rule(form=st.sampled_from(["round-robin", "swiss", "knockout"]))
    def hold_a_tournament(self, form):
        if self.people[0].client and self.disk == "working" and len(self.tournaments) < 2:
            terms = {"game": self.game, "format": form, "options": SHORT_MATCHES[self.game]}
            terms |= {"no_show_seconds": 10, "seats": 3 if self.game == "werewolf" else 2}
            created = self.ask(self.people[0], "create_tournament", terms=terms)[0]
            self.tournaments.append(created["id"])
            self.act(created["id"], "enrol", names=ACCOUNTS)
            assert "error" not in [message["type"] for message in self.act(created["id"], "start")]
            self.tally["tournaments"] += 1

    @rule(action=st.sampled_from(["pause", "resume", "disqualify", "void"]))
    def direct_a_tournament(self, action):
        for tournament in self.some(self.tournaments) if self.people[0].client else []:
            self.act(tournament, action, names=self.some(ACCOUNTS), pairing=self.chance.randrange(3))

    def act(self, tournament, action, **particulars):
        return self.ask(
            self.people[0], "tournament", tournament=tournament, action=action, particulars=particulars
        )

    # Faults.

    @rule()
    def disconnect(self):
        for person in self.some(self.online()):
            self.hang_up(person)
        self.listen()

    @rule()
    def reconnect(self):
        """Everybody who is away, and perhaps one whose old connection is still open."""
        for person in [p for p in self.people if not p.client] or self.some(self.people):
            self.connect(person)

    @rule(
        fault=st.sampled_from(["stalled", "failing", "failing after the write"]),
        outcome=st.sampled_from(["it mends", "a restart", "it lasts"]),
    )
    def break_the_disk(self, fault, outcome):
        self.mend_the_disk()
        self.disk, store = fault, self.local.store
        self.planted.add("The store does not answer" if fault == "stalled" else "disk is full")

        def fail(changes):
            if fault == "failing after the write":
                type(store).commit(store, changes)
            raise StoreError("database or disk is full")

        if fault == "stalled":
            self.local.loop.disk_stalled = True
        else:
            store.commit = fail
        self.play(2)
        if outcome == "it mends":
            self.mend_the_disk()
        elif outcome == "a restart":
            self.restart()

    @rule()
    def mend_the_disk(self):
        if self.disk != "working":
            self.local.loop.disk_stalled = False
            vars(self.local.store).pop("commit", None)
            self.wait(1)
            self.disk = "working"

    @rule()
    def restart(self):
        # What was written and never shown may put the hall ahead of its clients.
        present = self.online() if self.disk != "failing after the write" else []
        known = [(person, person.picture(person.seated_rooms())) for person in present]
        self.crash()
        for person in self.people:
            self.connect(person)
        for person, before in known:
            after = person.picture(person.rooms.values())
            # A room that was waiting for somebody to come back may start now.
            before = {code: shown for code, shown in before.items() if not _waiting(shown[0])}
            assert {code: after.get(code) for code in before} == before, "a restart undid something"
        self.tally["restarts"] += 1

    def crash(self):
        for person in self.people:
            person.client = None
        self.local.restart(**POLICY)
        self.disk = "working"

    # Promises.

    @invariant()
    def all_that_was_shown_is_stored(self):
        live = self.local.store.load().matches
        for match in self.witness.views:
            record = live.get(match) or self.local.store.finished_match(match)
            assert record, "a match was shown that is not stored"
            self.witness.check_log(record)
        logged = [record.getMessage() for record in self.errors.buffer]
        assert [line for line in logged if not any(fault in line for fault in self.planted)] == []

    @invariant()
    def a_search_finds_what_the_whole_list_has(self):
        lobby = self.local.hall.lobby
        listed = list(lobby.search.listed(self.game, attended=True))
        for sought, expected in (
            ("walk-in", [room for room in listed if room.room.facts.walk_in]),
            ("waiting", [room for room in listed if not (room.room.running or room.room.full)]),
            (["Two seats"], [room for room in listed if room.room.facts.name == "Two seats"]),
            (list(lobby.rooms), listed),
        ):
            assert lobby.search.listed(self.game, True, sought) == expected

    def everything_ends_in_silence(self):
        self.mend_the_disk()
        self.connect(self.people[0])
        for tournament in self.tournaments:
            self.act(tournament, "resume")
            self.act(tournament, "restore")  # A voided match would wait for its players for ever.
        self.wait_until(
            "a match goes on though nobody moves",
            lambda: all(
                "result" in update or update.get("paused")
                for person in self.online()
                for update in person.updates.values()
            ),
        )
        for person in self.online():
            self.hang_up(person)
        self.wait_until("a room, match or tournament outlives its people", lambda: not any(self.stored()[:3]))
        self.all_that_was_shown_is_stored()
        for match in self.witness.views:
            self.witness.check_replay(self.local.store.finished_match(match))
        newcomer = self.local.guest()
        for code in self.codes:
            assert newcomer.refused("watch", code=code)["code"] == "no_such_room"

    def wait_until(self, complaint, condition):
        for _ in range(200):
            if condition():
                return
            self.wait(20)
        raise AssertionError(complaint)

    def teardown(self):
        try:
            if self.local and not sys.exception():
                self.everything_ends_in_silence()
        finally:
            logging.getLogger().removeHandler(self.errors)
            if self.local:
                self.local.store.close()


def _waiting(room):
    return room["status"] == "needs_connection" or (room.get("walk_in") and "match" not in room)


@pytest.mark.timeout(0 if LONG_RUNS else 180)
@pytest.mark.parametrize("game", sorted(SHORT_MATCHES))
def test_the_hall_keeps_its_promises_whatever_happens(game, tmp_path, monkeypatch):
    chance, tally = random.Random(), Counter()
    # Deals, codes and ids follow the run's seed too, so that a failure can be repeated.
    monkeypatch.setattr(secrets, "token_bytes", chance.randbytes)
    monkeypatch.setattr(secrets, "choice", chance.choice)
    monkeypatch.setattr(barrier, "JOURNAL_ENTRIES", 40)

    def machine():
        return HallMachine(game, tmp_path, chance, tally)

    run_state_machine_as_test(
        machine if LONG_RUNS else seed(game)(machine),
        settings=settings(
            max_examples=LONG_RUNS or 12,
            stateful_step_count=60 if LONG_RUNS else 30,
            derandomize=False,
            phases=[Phase.generate],  # a step less changes every later choice, so shrinking gains little
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(dict(tally))
    assert tally["moves"] > 0
