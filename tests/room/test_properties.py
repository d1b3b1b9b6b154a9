"""The pure room under random use. People act only on what the `room` message tells them."""

import random
from collections import Counter
from contextlib import suppress
from copy import deepcopy

import pytest

from turnhall import Game, Options, limits
from turnhall.engine.commands import Abort
from turnhall.engine.errors import Refused
from turnhall.engine.match import Match
from turnhall.engine.setup import new_setup
from turnhall.protocol import requests as ask
from turnhall.room import commands, events, machine, policies
from turnhall.room.messages import room_state
from turnhall.room.seating import seat_order
from turnhall.room.settings import RoomSettings
from turnhall.room.state import Room, RoomMatch
from turnhall.store.records import MatchRecord, MatchSummary, PlayerRecord, RoomRecord

CODE = "ROOM"
PEOPLE = [PlayerRecord(f"p{number}", name) for number, name in enumerate(["Ann", "Ann", "Bo", "Cy", "Di"])]
POLICIES = {
    "hosted": policies.hosted(600, for_strangers=False),
    "hosted for strangers": policies.hosted(600, for_strangers=True),
    "walk-in": policies.walk_in(600, 0),
    "walk-in with a countdown": policies.walk_in(600, 1),
}
LONGEST_WAIT = policies.HOST_GRACE_SECONDS


class TableOptions(Options, frozen=True):
    exactly: int | None = None
    teams: bool = False


class Idle(Game[TableOptions, int]):
    name, min_seats, max_seats = "idle", 2, 4

    @classmethod
    def seat_counts(cls, options):
        return range(options.exactly, options.exactly + 1) if options.exactly else range(2, 5)

    @classmethod
    def seat_teams(cls, options, seats):
        return [seat % 2 for seat in range(seats)] if options.teams else None

    def setup(self):
        self.wait(1)

    def moves(self, seat):
        return [0]

    def play(self, seat, move):
        pass

    def view(self, seat):
        return {}

    def scores(self):
        return [0] * self.seats


class Driver:
    """The least that carries out a room's events."""

    def __init__(self, policy, chance):
        self.chance, self.now, self.countdown, self.bots = chance, 0.0, False, 0
        auto_start = not policy.has_host or chance.random() < 0.5
        record = RoomRecord(CODE, "idle", CODE, 0, {}, chance.choice([2, 3, 4]), auto_start=auto_start)
        self.room = Room(
            record,
            policy,
            RoomSettings.parse(Idle, self.any_options()),
            None,
            {},
            lambda name: name == "Ann2",
        )
        self.inside = set()
        self.apply(commands.Join(PEOPLE[0]))

    def any_options(self):
        return {"teams": self.chance.random() < 0.5, "move_seconds": self.chance.choice([60, 60, 86_400])}

    def apply(self, command):
        queue = machine.apply(self.room, command, self.now)
        for event in queue:
            if answer := self.carry_out(event):
                queue += machine.apply(self.room, answer, self.now)

    def carry_out(self, event):
        room = self.room
        match event:
            case events.Entered():
                self.inside.add(event.player)
            case events.Removed():
                self.inside.remove(event.player)
            case events.Countdown():
                self.countdown = True
            case events.SeatBot():
                self.bots += 1
                return commands.Join(PlayerRecord(f"bot{self.bots}", event.name, event.level))
            case events.Deal():
                assert room.policy.has_host or not room.away_since, "strangers were dealt in against nobody"
                assert room.slow or room.facts.auto_start or not room.away_since
                by_id = {player.id: player for player in room.players()}
                players = [by_id.pop(one) for one in seat_order(room)]
                assert not by_id
                self.promised = {member.id: member.team for member in room_state(room).members}
                setup = new_setup(Idle, room.settings.options, len(players), "seed", {})
                record = MatchRecord(
                    MatchSummary(f"m{room.facts.played}", "idle", players, 0), CODE, True, setup
                )
                return commands.Dealt(RoomMatch(record, Match(Idle, setup)))
            case events.Begin():
                room.last.match.begin(self.now)
                dealt = {player.id: player.team for player in room_state(room).match.players}
                began_early = room.facts.auto_start and room.facts.played == 1 and not room.full
                assert dealt == self.promised or began_early
            case events.Said() if event.line.team:
                state = room_state(room)
                teams = {one.id: one.team for one in (state.match.players if room.running else state.members)}
                assert {teams[hearer] for hearer in event.only} == {teams[event.line.player.id]}
                assert set(event.only) <= room.members.keys()
            case events.ToMatch() if event.asked or room.running:
                with suppress(*() if event.asked else [Refused]):
                    room.last.match.apply(event.command, self.now)
                return None if room.running else commands.MatchEnded(room.settings)
        return None

    def wait(self, seconds):
        self.now += seconds
        if self.countdown:
            self.countdown = False
            self.apply(commands.CountdownOver())
        self.apply(commands.Tick())

    def end_match(self):
        if self.room.running:
            self.apply(commands.Ruled(Abort("it is over")))

    def present(self):
        return [member for member in room_state(self.room).members if member.connected and not member.bot]

    def request(self, member, action):
        others = [other for other in self.room.members if other != member] or ["nobody"]
        fields = {
            "ready": {"ready": self.chance.random() < 0.7},
            "chat": {"text": "hello"},
            "team_chat": {"text": "hello", "team": True},
            "set_team": {
                "player": self.chance.choice([*self.room.members]),
                "team": self.chance.randrange(2),
            },
            "add_bot": {"level": "random"},
            "kick": {"player": self.chance.choice(others)},
            "configure": {"options": {"exactly": self.chance.choice([None, 4]), **self.any_options()}},
            "extend": {"seconds": 1},
        }
        kind = getattr(ask, action.removeprefix("team_").title().replace("_", ""))
        return commands.Asked(member, kind(CODE, **fields.get(action, {})))

    def do_something(self):
        chance, room = self.chance, self.room
        person = chance.choice(PEOPLE)
        match chance.choice(["come", "come", "go", "ask", "ask", "ask", "ask", "end", "wait"]):
            case "come" if room.has(person.id) and chance.random() < 0.8:
                self.apply(commands.Connected(person))
            case "come" if person.id not in room.away_since:
                watches = chance.random() < 0.2
                self.apply(
                    commands.Watch(person, None) if watches else commands.Join(person, person is PEOPLE[4])
                )
            case "go" if room.has(person.id) and person.id not in room.away_since:
                self.apply(commands.Disconnected(person.id))
            case "ask" if person.id not in room.away_since:
                actions = [*POLICIES["hosted"].host_may, *["ready", "rematch", "start"] * 3]
                self.apply(self.request(person.id, chance.choice(actions)))
            case "end":
                self.end_match()
            case "wait":
                self.wait(chance.choice([1, 11, 31, 61]))

    def do_as_told(self):
        """One step towards the next match, by the offers and the status alone."""
        state, present = room_state(self.room), self.present()

        def somebody(action, among=None, **fields):
            for member in present:
                if action in member.can and (among is None or member.id in among):
                    kind = getattr(ask, action.title().replace("_", ""))
                    self.apply(commands.Asked(member.id, kind(CODE, **fields)))
                    return True
            return False

        connected = {member.id for member in present}
        match state.status:
            case "needs_players" if state.slow and state.host not in connected:
                self.apply(commands.Connected(self.room.members[state.host].player))
                return True
            case "needs_players":
                return somebody("add_bot", level="random")
            case "needs_connection":
                assert connected.isdisjoint(state.waiting_for)
                return somebody("kick", player=state.waiting_for[0])
            case "needs_ready" | "needs_rematch" | "needs_start":
                assert state.waiting_for
                assert state.slow or connected >= set(state.waiting_for)
                if away := sorted(
                    set(state.waiting_for) - connected
                ):  # A slow room waits for them to return.
                    self.apply(commands.Connected(self.room.members[away[0]].player))
                    return True
                for awaited in state.waiting_for:
                    (member,) = [member for member in present if member.id == awaited]
                    assert state.status.removeprefix("needs_") in member.can, "somebody is waited for unasked"
                return somebody(state.status.removeprefix("needs_"), state.waiting_for)
        return False


def reachable_rooms(policy, count):
    """Yields one driver again and again, after each thing that happens to it."""
    for seed in range(count):
        driver = Driver(policy, random.Random(seed))
        for _ in range(40):
            before = snapshot(driver.room)
            try:
                driver.do_something()
            except Refused:
                assert snapshot(driver.room) == before, "a refused command has changed the room"
            if driver.room.closed:
                break
            yield driver


def snapshot(room):
    return deepcopy((room.record(), room.watchers, room.away_since, room.witnesses, room.counting_down))


def copy_of(driver):
    return deepcopy(driver, {id(driver.room.policy): driver.room.policy, id(driver.chance): driver.chance})


@pytest.mark.parametrize("kind", POLICIES)
def test_those_who_are_present_can_start_the_next_match_by_what_they_are_offered(kind):
    statuses = Counter()
    for original in reachable_rooms(POLICIES[kind], 60):
        driver = copy_of(original)
        driver.end_match()
        room, waited = driver.room, 0
        if room.closed or all(room.members[member.id].companion for member in driver.present()):
            continue
        statuses[room_state(room).status] += 1
        for _ in range(12 + LONGEST_WAIT):
            if room.running:
                break
            if not driver.do_as_told():
                assert room.away_since or room.counting_down, f"nobody can go on from {room_state(room)}"
                driver.wait(1)
                waited += 1
        assert room.running
        assert waited <= LONGEST_WAIT
    assert {"needs_players", "needs_connection", "needs_rematch"} <= statuses.keys()


@pytest.mark.parametrize("kind", POLICIES)
def test_a_request_is_taken_if_and_only_if_it_is_offered(kind):
    for number, driver in enumerate(reachable_rooms(POLICIES[kind], 20)):
        for member in driver.present() if number % 3 == 0 else ():
            for action in POLICIES["hosted"].host_may:
                trial = copy_of(driver)
                try:
                    trial.apply(trial.request(member.id, action))
                    taken = True
                except Refused as refusal:
                    taken = action == "kick" and "nobody else" in refusal.message
                repeated = action == "rematch" and member.rematch
                assert repeated or taken == (action in member.can), (action, room_state(driver.room))


@pytest.mark.parametrize("kind", POLICIES)
def test_members_can_be_told_apart_and_the_kicked_stay_out(kind):
    for driver in reachable_rooms(POLICIES[kind], 100):
        room, names = driver.room, [member.name for member in room_state(driver.room).members]
        assert len(set(names)) == len(names)
        assert "Ann2" not in names
        assert driver.inside == {*room.members, *room.watchers}
        assert driver.inside.isdisjoint(room.facts.kicked)
        assert not room.facts.host or not room.members[room.facts.host].companion


@pytest.mark.parametrize("kind", POLICIES)
def test_a_room_to_which_nobody_returns_closes_by_itself(kind):
    slow = Counter()
    for number, original in enumerate(reachable_rooms(POLICIES[kind], 30)):
        if number % 5 == 0:
            driver = copy_of(original)
            slow[driver.room.slow] += 1
            for member in driver.present():
                driver.apply(commands.Disconnected(member.id))
            for _ in range(3):
                driver.wait(limits.SLOW_ABSENCE_SECONDS + 86_400 if driver.room.slow else 600)
            assert driver.room.closed
    assert bool(slow[True]) == (kind == "hosted")
