"""Turns a started tournament's open pairings into matches, or into walkovers.

- A pairing holds one of each entrant's places from its first leg to its last, so a series is not interleaved.
  Among people it lets go between legs, until all are ready again, and `next_pairings` keeps it together.
- In a slow tournament only the clocks judge the absent. Its matches take no place, and give way to none.
- While the tournament is on hold for its rules, nothing begins, nothing is awarded and nobody is absent.
- In an assignment's final everybody is always present, and workers play the pairings (`hall/assignments/`).
- Everything else here can be worked out again after a restart, and is not stored.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Protocol

import msgspec

from turnhall.common.signals import Signal
from turnhall.contest.contest import walkover
from turnhall.contest.model import Fixture
from turnhall.contest.standings import Standing
from turnhall.engine.commands import Departure, Pause, Resume
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.durability.sliced_work import SlicedWork, one_step
from turnhall.hall.rated.legs import Leg, Legs
from turnhall.hall.rated.tournaments.attendance import Attendance
from turnhall.hall.rated.tournaments.house_entrants import HouseTables, for_each_seat, house_player
from turnhall.hall.rated.tournaments.leg_results import LegResults
from turnhall.hall.rated.tournaments.partnerships import seated_players, teams_in
from turnhall.hall.rated.tournaments.patience import Patience
from turnhall.hall.rated.tournaments.rounds import Rounds
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rated.tournaments.waiting import Waiting
from turnhall.hall.sessions.players import Player
from turnhall.hall.sessions.registry import Players
from turnhall.store.records import Outcome, TournamentRecord


class Others(Protocol):
    """The other tournaments, which want the same players."""

    def offer(self, player: Player) -> None: ...

    def engages(self, player: Player, official: bool = False) -> bool: ...


@dataclass(eq=False)
class Schedule:
    """Decides when each pairing of one tournament is played, and when it is awarded."""

    _loop: asyncio.AbstractEventLoop
    _clock: Callable[[], float]
    _sliced_work: SlicedWork
    _players: Players
    _accounts: Accounts
    _legs: Legs
    _on_finished: Callable[[TournamentRecord, list[Standing]], None]
    tournament: Tournament
    _others: Others

    def __post_init__(self) -> None:
        assert self.tournament.contest is not None
        self.contest = self.tournament.contest
        record = self.tournament.record
        self.teams = [
            [
                house_player(one) if one.bot or record.assignment else self._players.find_or_add(one)
                for one in team
            ]
            for team in teams_in(record)
        ]
        """Each entrant's players. Unless they entered together, that is one."""
        self.everybody = [*chain.from_iterable(self.teams)]
        self.due_for_workers = Signal[[]]()
        self._house_tables = HouseTables(record, self.tournament.rules)
        self.numbers = self.tournament.numbers
        self.active: dict[int, Leg | None] = {}
        """The pairings that hold places, each with its running leg."""
        self.attendance = Attendance(self.tournament, self.contest, self.teams)
        self._waiting = Waiting(len(self.teams))
        self._untried = deque[int]()
        self.patience = Patience(self._clock, self.tournament)
        self._results = LegResults(self._accounts, self.tournament, self.contest, self.attendance)
        self._pauses: dict[int, tuple[asyncio.TimerHandle, float]] = {}
        """Each pause before a leg has the time at which it ends."""
        self._gave_way = False
        self._slow = self.tournament.slow
        self._rounds = Rounds(
            self._loop, self.tournament, self.contest, self.teams, self.active, self._on_finished
        )

    # What the hall reports.

    def advance(self) -> None:
        """Draw, start or award all that can be. This looks at every open pairing."""
        if self.tournament.running:
            self.check_rules()
            self._waiting = Waiting(len(self.teams))
            if self.tournament.record.assignment:
                self.due_for_workers()
            else:
                self._untried = deque(self.contest.open_pairings())
                self._sliced_work.add(self._try_the_untried())
            self._rounds.move_on(self.advance)

    def check_rules(self) -> None:
        """While one of its matches is held, any new one would be played by other rules."""
        held = (self._legs.holds.get(leg.match) for leg in self.running_legs() if not leg.struck)
        self.tournament.check_rules(next(filter(None, held), None))

    def _try_the_untried(self) -> Iterator[None]:
        while self._untried and self.tournament.running:
            self._try(self._untried.popleft())
            yield
        self._rounds.move_on(self.advance)

    def arrived(self, player: Player) -> None:
        """A person who connects again is asked again whether they are ready, unless it is slow."""
        self.set_ready(player.id, self._slow and player.id in self.attendance.said_ready)

    def set_ready(self, player_id: str, ready: bool) -> None:
        """It is too late to say either once the entrant's match has begun."""
        attendance, entrant = self.attendance, self.numbers[player_id]
        own = (
            [p for p in self.active if entrant in self._entrants(p)]
            if self.tournament.record.for_people
            else []
        )
        attendance.arrived(entrant, player_id)
        attendance.set_ready([player_id], ready and not any(self.active[pairing] for pairing in own))
        for pairing in own:
            if pairing in self._pauses and not attendance.is_ready(entrant):
                self.strike(pairing, "a player is not ready")
        self.offer(self.teams[entrant][0])

    def next_pairings(self, entrant: int) -> Iterable[int]:
        """Those of the entrant's waiting pairings of which any may be played next."""
        waiting = self._waiting.of(entrant)
        return self._begun_series(entrant) or waiting

    def _begun_series(self, entrant: int) -> list[int]:
        is_person = self.tournament.record.for_people and not self.teams[entrant][0].bot
        waiting = self._waiting.of(entrant) if is_person else ()
        return [pairing for pairing in waiting if self.contest.pairings[pairing].legs]

    def seconds_until(self, pairing: int) -> float:
        """What is left of the pause before the pairing's next leg."""
        return round(max(self._pauses[pairing][1] - self._clock(), 0), 1) if pairing in self._pauses else 0

    @property
    def _is_idle(self) -> bool:
        """Whether it waits for something that may take days."""
        return not self.tournament.in_play or (not self.active and self.attendance.only_awaits)

    def claims(self, player: Player) -> bool:
        entrant = self.numbers[player.id]
        is_ready = entrant not in self.contest.withdrawn and self.attendance.is_ready(entrant)
        return is_ready and not (self._is_idle or self._slow)

    def offer(self, player: Player) -> None:
        """Fill the player's free places."""
        pairings = self._waiting.freed(self.numbers[player.id])
        for pairing in pairings:
            if not self._is_free(self.numbers[player.id]):
                break
            self._try(pairing)
            if self.contest.pairings[pairing].decided:  # A walkover takes no place, so hundreds may follow.
                self._untried.extend(pairings)
                self._sliced_work.add(self._try_the_untried())
                break
        self._rounds.move_on(self.advance)

    def sweep(self) -> None:
        """The absent lose their running matches, and the rest once nothing else is left to play."""
        if self._is_idle or self.tournament.record.assignment:
            self.patience.restart()
            return
        elapsed = self.patience.lap()
        if not self.tournament.record.official:
            self._give_way()
        gone = self.patience.gone(self.everybody)
        self.unseat(gone, "timeout")
        away = {self.numbers[player_id] for player_id in gone}
        away.update(n for n in range(len(self.teams)) if self.attendance.is_silent(n))
        has_more_to_play = self.active or self._untried or self._rounds.working or self._gave_way
        if has_more_to_play or self.tournament.record.for_people:
            return
        for entrant in range(len(self.teams)):
            is_awaited = self._waiting.has_any(entrant) and not self.attendance.is_connected(entrant)
            if is_awaited and self.patience.wait_for(entrant, elapsed):
                away.add(entrant)
        if not away <= self.attendance.absent:
            self.attendance.absent |= away
            self.advance()

    def _give_way(self) -> None:
        """A player's own tournament stands aside for an organiser's, and plays a stopped leg again later."""
        gave_way, self._gave_way = self._gave_way, any(map(self._summoned, range(len(self.teams))))
        for pairing in [p for p in self.active if any(map(self._summoned, self._entrants(p)))]:
            self.strike(pairing, "an organiser's tournament comes first")
        if gave_way and not self._gave_way:
            self.advance()

    def adopt(self, leg: Leg) -> None:
        fixture = leg.fixture
        if fixture.pairing not in self.active:
            self._hold(fixture.pairing)
        self.active[fixture.pairing] = leg
        self.tournament.tell_of_pairing(fixture.pairing, fixture.leg, "playing", leg.match, leg.room.code)

    def awaits(self, leg: Leg) -> bool:
        return self.active.get(leg.fixture.pairing) is leg

    def settle(self, leg: Leg, outcome: Outcome) -> None:
        self.active[leg.fixture.pairing] = None
        self._loop.call_soon(self._go_on, leg.fixture.pairing)
        if not leg.struck:
            self._results.count(leg, outcome)

    # What an organiser does.

    def running_legs(self) -> list[Leg]:
        return [leg for leg in self.active.values() if leg]

    def command_all(self, command: Pause | Resume) -> None:
        for leg in self.running_legs():
            self._legs.command(leg, command)

    def strike(self, pairing: int, reason: str) -> None:
        """Stop the pairing's running leg without a result."""
        if pause := self._pauses.pop(pairing, None):
            pause[0].cancel()
            self._loop.call_soon(self._go_on, pairing)
        elif leg := self.active.get(pairing):
            self._results.forget_aborts(pairing)
            self._legs.strike(leg, reason)

    def strike_all(self, reason: str) -> None:
        for pairing in list(self.active):
            self.strike(pairing, reason)

    def wait_again(self, pairing: int) -> None:
        """After a void, those who missed the match get as long to come as they had at first."""
        self.attendance.wait_again(pairing)
        self.patience.forgive(self._entrants(pairing))

    def unseat(self, player_ids: Collection[str], reason: Departure) -> None:
        for leg in self.running_legs() if player_ids else ():
            for player in self._players_in(leg.fixture.pairing):
                if player.id in player_ids:
                    self._legs.unseat(leg, player.id, reason)

    # Pairings.

    def _entrants(self, pairing: int) -> list[int]:
        return self.contest.pairings[pairing].entrants

    def _players_in(self, pairing: int) -> list[Player]:
        return [player for entrant in self._entrants(pairing) for player in self.teams[entrant]]

    def _is_free(self, entrant: int) -> bool:
        if self._slow and not self.teams[entrant][0].bot:
            return all(entrant not in self._entrants(pairing) for pairing in self.active)
        return all(player.free for player in self.teams[entrant])

    def _summoned(self, entrant: int) -> bool:
        """Whether an organiser's tournament needs the entrant now.

        `_gave_way` remembers it, so that the sweep tries their pairings again even if the need was brief.
        """
        stands_firm = self.tournament.record.official or self._slow
        if stands_firm or not any(self._others.engages(one, official=True) for one in self.teams[entrant]):
            return False
        self._gave_way = True
        return True

    def _available(self, entrant: int) -> bool:
        if not self._is_free(entrant):
            self._waiting.note_busy(entrant)
            return False
        return self.attendance.can_begin(entrant) and not self._summoned(entrant)

    def _try(self, pairing: int) -> None:
        """Begin the pairing, award it, or have it wait."""
        if pairing in self.active or self.contest.pairings[pairing].decided or not self.tournament.in_play:
            return
        attendance = self.attendance
        entrants, expected = self._entrants(pairing), attendance.expected(pairing)
        if len(expected) > 1:
            is_due = self.contest.pairings[pairing].legs or not any(map(self._begun_series, expected))
            is_ready = all(map(self._available, expected)) and is_due
            if is_ready and not self._house_tables.has_room(pairing, expected):
                if self._house_tables.are_alone(entrants):  # Only a free table can bring its turn.
                    return
                is_ready = False
        else:  # A walkover needs no free place, but it must be certain that not both are absent.
            is_ready = self.tournament.record.for_people or all(
                attendance.is_here(e) or attendance.played_before_void(pairing, e) for e in expected
            )
        if not is_ready:
            self._waiting.add(pairing, entrants)
            return
        self._waiting.discard(pairing, entrants)
        if len(expected) > 1:
            self._hold(pairing)
            self._go_on(pairing)
            return
        # All legs are awarded in one commit, so that no series is left half done.
        while fixture := self.contest.fixture(pairing):
            self.tournament.add_result(walkover(fixture, set(entrants).difference(expected)))

    def _hold(self, pairing: int) -> None:
        self.active[pairing] = None
        self._house_tables.take(pairing, self.attendance.expected(pairing))
        for player in self._players_in(pairing):
            player.load += not self._slow
        self.patience.forgive(self._entrants(pairing))

    def _playable(self, pairing: int) -> Fixture | None:
        """Within a series, an entrant whose link has just dropped is still seated, and may yet return."""
        expected = self.attendance.expected(pairing)
        lost = self.attendance.awaited(pairing) or any(
            self.attendance.is_silent(e)
            or self._summoned(e)
            or any(map(self.patience.has_been_away, self.teams[e]))
            for e in expected
        )
        if self.tournament.record.for_people and not all(map(self.attendance.can_begin, expected)):
            return None
        can_go_on = self.tournament.in_play and len(expected) > 1 and not lost
        return self.contest.fixture(pairing) if can_go_on else None

    def _go_on(self, pairing: int) -> None:
        if fixture := self._playable(pairing):
            self.tournament.tell_of_pairing(pairing, fixture.leg, "due")
            rest = self._house_tables.pause_seconds(self.attendance.expected(pairing))
            pause = max(self.tournament.record.pause_seconds, rest)
            self._pauses[pairing] = (
                self._loop.call_later(pause, self._end_pause, pairing),
                self._clock() + pause,
            )
        else:
            self._release(pairing)

    def _end_pause(self, pairing: int) -> None:
        del self._pauses[pairing]
        self._sliced_work.add(one_step(partial(self._begin_leg, pairing)))

    def _begin_leg(self, pairing: int) -> None:
        fixture, record = self._playable(pairing), self.tournament.record
        if fixture is None:
            self._release(pairing)
            return
        expected = self.attendance.expected(pairing)
        absent = [entrant for entrant in dict.fromkeys(fixture.seating) if entrant not in expected]
        # They are seated under their names in this tournament, which tell guests of one name apart.
        live = {player.id: player for player in self._players_in(pairing)}
        seated = [
            msgspec.structs.replace(live[one.id].record(), name=one.name)
            for one in seated_players(record, fixture.seating)
        ]
        stored = self.tournament.fixture_record(fixture, absent)
        self.attendance.set_ready(live, False)
        leg = self._legs.plan(record.game, record.name, record.options, for_each_seat(seated), stored)
        self.adopt(leg)
        self._legs.begin(leg)
        for player in chain.from_iterable(self.teams[entrant] for entrant in absent):
            self._legs.unseat(leg, player.id, "timeout")

    def _release(self, pairing: int) -> None:
        del self.active[pairing]
        players = self._players_in(pairing)
        for player in players:
            player.load -= not self._slow
        self._house_tables.give_back(pairing)
        for other in chain([pairing], self._house_tables.next_in_queue()):
            self._try(other)
        for player in players:
            self._others.offer(player)
