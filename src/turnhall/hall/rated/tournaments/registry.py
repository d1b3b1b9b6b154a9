"""The tournaments in memory, and the hall's news passed on to those that it concerns."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from functools import partial

from turnhall import limits
from turnhall.catalog import find_game
from turnhall.common.user_text import clean_name
from turnhall.contest.contest import check_plan, contest_options, table_seats
from turnhall.contest.model import RULES_VERSION, Plan
from turnhall.engine.errors import Code, Refused
from turnhall.engine.setup import plain_options
from turnhall.hall.accounts.registry import CLOCK_ID, CLOCK_NAME, Accounts
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.durability.sliced_work import SlicedWork
from turnhall.hall.policy import Policy
from turnhall.hall.rated.legs import Legs
from turnhall.hall.rated.tournaments.freeing import free_slowly
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import Followers, Tournament, rebuild_contest
from turnhall.hall.sessions.players import Player
from turnhall.hall.sessions.registry import Players
from turnhall.protocol.tournament_terms import Terms
from turnhall.room.policies import HOST_GRACE_SECONDS
from turnhall.store.records import (
    AccountRecord,
    PlayerRecord,
    StoredTournament,
    TournamentEntry,
    TournamentRecord,
)

_UNSTARTED_SECONDS = 86_400
_CLOCK = PlayerRecord(CLOCK_ID, CLOCK_NAME)


class Tournaments:
    """Creates, starts and forgets tournaments, and shares their players out among them."""

    def __init__(
        self,
        policy: Policy,
        loop: asyncio.AbstractEventLoop,
        clock: Callable[[], float],
        barrier: Barrier,
        sliced_work: SlicedWork,
        players: Players,
        accounts: Accounts,
        legs: Legs,
    ) -> None:
        self.by_id: dict[str, Tournament] = {}
        """Those that are not over, and for a moment those that have just ended or been recalled."""
        self.schedules: dict[str, Schedule] = {}
        self.followers: Followers = {}
        self.accounts = accounts
        self._policy = policy
        self._loop = loop
        self._clock = clock
        self._barrier = barrier
        self._players = players
        self._new_schedule = partial(Schedule, loop, clock, sliced_work, players, accounts, legs)
        barrier.recovered.subscribe(self._restart_absence_clocks)

    def find(self, tournament_id: str) -> Tournament:
        if tournament_id not in self.by_id:
            raise Refused(Code.NO_SUCH_TOURNAMENT, f"tournament {tournament_id!r:.40} is over, or never was")
        return self.by_id[tournament_id]

    def rebuild(self, record: TournamentRecord, entries: Sequence[TournamentEntry]) -> Tournament:
        """It changes nothing, and so may run on a thread."""
        return Tournament(self._policy.catalog, self._barrier, self._clock(), self.followers, record, entries)

    def rebuild_all(self, stored: Sequence[StoredTournament]) -> list[Tournament]:
        return [self.rebuild(*one) for one in stored]

    def add(self, tournament: Tournament) -> Tournament:
        self.by_id[tournament.id] = tournament
        if tournament.contest is not None:
            self._schedule(tournament)
        return tournament

    def create(self, creator: AccountRecord, terms: Terms) -> Tournament:
        hosted = sum(t.record.host.id == creator.id and t.record.live for t in self.by_id.values())
        if hosted >= limits.HOSTED_TOURNAMENTS and not creator.organiser:
            raise Refused(Code.NOT_ALLOWED, f"you host {hosted} tournaments already")
        if len(self.by_id) >= limits.TOURNAMENTS and not creator.organiser:
            raise Refused(Code.OVER_LIMIT, "the server has no room for more tournaments; try again later")
        rules = find_game(self._policy.games, terms.game)
        options = contest_options(rules, terms.options)
        seats, smallest = table_seats(rules, options, terms.seats)
        plan = Plan(terms.format, seats, smallest, terms.best_of, terms.rounds, secrets.token_hex(16))
        check_plan(plan, limits.ENTRANTS)  # The true number of entrants is checked at the start.
        record = TournamentRecord(
            id=secrets.token_hex(6),
            game=rules.name,
            name=clean_name(terms.name or rules.title or rules.name, "a name", limits.ROOM_NAME_CHARACTERS),
            host=creator.player,
            plan=plan,
            options=plain_options(options),
            created=time.time(),
            no_show_seconds=terms.no_show_seconds,
            pause_seconds=terms.pause_seconds,
            open=terms.open,
            official=creator.organiser,
            start_at=terms.start_at,
            entrants=[creator.player] if terms.join else [],
            rules_version=RULES_VERSION,
        )
        tournament = self.add(self.rebuild(record, []))
        tournament.note(creator.player, "create")
        tournament.change("create", creator.player)
        return tournament

    def start(self, tournament: Tournament, by: PlayerRecord) -> None:
        record = tournament.record
        check_plan(record.plan, len(record.entrants))
        tournament.contest = rebuild_contest(record, [])
        tournament.note(by, "start")
        rules = self._policy.games.get(record.game)
        fields = {"started": time.time(), "start_at": None, "game_version": rules.version if rules else None}
        tournament.change("start", by, status="running", **fields)
        self._schedule(tournament).advance()

    def _schedule(self, tournament: Tournament) -> Schedule:
        schedule = self._new_schedule(tournament, self)
        self.schedules[tournament.id] = schedule
        for player in schedule.players:
            player.tournaments += (tournament.id,)
        return schedule

    def resume_all(self) -> None:
        for tournament in self.by_id.values():
            (self.schedules.get(tournament.id) or tournament).check_rules()
            if _paused_by_nobody(tournament):
                tournament.change("resume", status="running")
        for schedule in self.schedules.values():
            schedule.advance()

    def _restart_absence_clocks(self) -> None:
        for schedule in self.schedules.values():
            schedule.restart_absence_clock()

    def remind_followers(self, just_ended: Sequence[Tournament]) -> None:
        """On becoming the coordinator, as the last one may have died between a commit and its news."""
        for tournament in (*just_ended, *self.by_id.values()):
            tournament.tell_state()

    def arrived(self, player: Player) -> None:
        for schedule in self._schedules_of(player):
            schedule.arrived(player)

    def offer(self, player: Player) -> None:
        for schedule in self._schedules_of(player):
            schedule.offer(player)

    def engages(self, player: Player, official: bool = False) -> bool:
        """Whether a running tournament, or with `official` an organiser's, has a claim on the player."""
        return any(
            s.claims(player)
            for s in self._schedules_of(player)
            if s.tournament.record.official or not official
        )

    def _schedules_of(self, player: Player) -> list[Schedule]:
        return [self.schedules[tournament_id] for tournament_id in player.tournaments]

    def sweep(self) -> None:
        for tournament in list(self.by_id.values()):
            record, schedule = tournament.record, self.schedules.get(tournament.id)
            if not record.live and not (schedule and schedule.active):
                self._barrier.then(partial(self._forget, tournament, record), len(tournament.log))
            elif schedule:
                schedule.sweep()
            elif record.start_at is not None and record.start_at <= time.time():
                self._start_on_time(tournament)
            elif record.start_at is None and not record.official:
                self._mind_the_host(tournament)

    def _mind_the_host(self, tournament: Tournament) -> None:
        """A player's tournament that waits on an absent host passes to an entrant who is here, or expires."""
        record, now = tournament.record, self._clock()
        online = [
            p for p in (record.host, *record.entrants) if (known := self._players.get(p.id)) and known.session
        ]
        if record.host in online:
            tournament.host_seen = now
        elif online and record.host in record.entrants and now - tournament.host_seen >= HOST_GRACE_SECONDS:
            staying = [entrant for entrant in record.entrants if entrant != record.host]
            tournament.change("leave", record.host, entrants=staying, host=online[0])
            tournament.host_seen = now
        elif now - tournament.host_seen >= _UNSTARTED_SECONDS:
            tournament.change("cancel", status="cancelled", ended=time.time())

    def _start_on_time(self, tournament: Tournament) -> None:
        try:
            self.start(tournament, _CLOCK)
        except Refused as refusal:
            tournament.note(_CLOCK, "not started", refusal.message)
            tournament.change("start", start_at=None)

    def _forget(self, tournament: Tournament, saved: TournamentRecord, saved_entries: int) -> None:
        """Only while all of it is on disk, since from then on that is where it is read from."""
        unchanged = tournament.record is saved and len(tournament.log) == saved_entries
        if unchanged and self.by_id.get(tournament.id) is tournament:
            free_slowly(self._loop, tournament.contest, tournament.log)
            del self.by_id[tournament.id]
            schedule = self.schedules.pop(tournament.id, None)
            for player in schedule.players if schedule else ():
                player.tournaments = tuple([other for other in player.tournaments if other != tournament.id])
                self._players.forget_if_idle(player)


def _paused_by_nobody(tournament: Tournament) -> bool:
    """A stored tournament may have been paused, with no act in its log, because its game was missing."""
    acts = (entry.act for entry in reversed(tournament.log) if entry.act in ("pause", "resume"))
    return tournament.record.status == "paused" and next(acts, None) != "pause"
