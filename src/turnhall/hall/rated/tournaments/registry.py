"""The tournaments in memory, and the hall's news passed on to those that it concerns."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from turnhall import limits
from turnhall.catalog import find_game
from turnhall.common.signals import Signal
from turnhall.common.user_text import clean_name
from turnhall.contest.model import RULES_VERSION
from turnhall.contest.standings import Standing
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.durability.sliced_work import SlicedWork
from turnhall.hall.ids import new_seed
from turnhall.hall.policy import Policy
from turnhall.hall.rated.legs import Legs
from turnhall.hall.rated.tournaments.actor import Actor
from turnhall.hall.rated.tournaments.followers import Followers
from turnhall.hall.rated.tournaments.freeing import free_slowly
from turnhall.hall.rated.tournaments.hosting import mind_the_host
from turnhall.hall.rated.tournaments.house_entrants import check_players_share
from turnhall.hall.rated.tournaments.next_steps import NextSteps
from turnhall.hall.rated.tournaments.partnerships import as_fields, full_teams
from turnhall.hall.rated.tournaments.planning import plan_tournament, starting_plan
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import CLOCK, Tournament, rebuild_contest
from turnhall.hall.sessions.players import Player
from turnhall.hall.sessions.quotas import Tally
from turnhall.hall.sessions.registry import Players
from turnhall.protocol.tournament_terms import Terms
from turnhall.store.records import PlayerRecord, StoredTournament, TournamentEntry, TournamentRecord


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
        self.followers = Followers()
        self.next_steps = NextSteps(loop, barrier, players, self.followers, self.by_id, self.schedules)
        self.finished = Signal[[TournamentRecord, list[Standing]]]()
        """Gives a tournament with its standings, in the commit that finishes it."""
        self.accounts = accounts
        self.games = policy.games
        self._policy = policy
        self._loop = loop
        self._clock = clock
        self._barrier = barrier
        self._players = players
        for_one_address = limits.GUESTS_TOURNAMENTS_FROM_ONE_ADDRESS if policy.rate_limits else None
        self._with_guests = Tally("tournaments with guests", limits.TOURNAMENTS_WITH_GUESTS, for_one_address)
        self._new_schedule = partial(
            Schedule, loop, clock, sliced_work, players, accounts, legs, self.finished
        )
        barrier.recovered.subscribe(self._restart_absence_clocks)

    def find(self, tournament_id: str) -> Tournament:
        if tournament_id not in self.by_id:
            raise Refused(
                Code.NO_SUCH_TOURNAMENT,
                f"tournament {tournament_id!r:.40} is over, or never was",
                "tournament_over",
            )
        return self.by_id[tournament_id]

    def rebuild(self, record: TournamentRecord, entries: Sequence[TournamentEntry]) -> Tournament:
        """It changes nothing, and so may run on a thread."""
        audience = self.followers, self.next_steps.note_change
        return Tournament(self._policy.catalog, self._barrier, self._clock(), *audience, record, entries)

    def rebuild_all(self, stored: Sequence[StoredTournament]) -> list[Tournament]:
        return [self.rebuild(*one) for one in stored]

    def add(self, tournament: Tournament) -> Tournament:
        self.by_id[tournament.id] = tournament
        if tournament.contest is not None:
            self._schedule(tournament)
        return tournament

    def create(self, creator: Actor, terms: Terms, address: str = "") -> Tournament:
        if not terms.guests:
            creator.check_has_account()
        if not creator.organiser:
            self._check_quotas(creator.player, terms, address)
        rules = find_game(self._policy.games, terms.game)
        plan, options, baselines, until_sure = plan_tournament(rules, terms)
        if baselines and not creator.organiser:
            creator.check_has_account()
            check_players_share(baselines)
        record = TournamentRecord(
            id=secrets.token_hex(6),
            game=rules.name,
            name=clean_name(terms.name or rules.title or rules.name, "a name", limits.ROOM_NAME_CHARACTERS),
            host=creator.player,
            plan=plan,
            options=options,
            created=time.time(),
            no_show_seconds=terms.no_show_seconds,
            pause_seconds=terms.pause_seconds,
            open=terms.open,
            official=creator.organiser and not terms.guests,
            start_at=terms.start_at,
            entrants=[creator.player, *baselines] if terms.join else baselines,
            rules_version=RULES_VERSION,
            for_people=terms.for_people,
            guests=terms.guests,
            private=terms.private,
            sequel_to=terms.sequel_to,
            deals=new_seed() if baselines else "",
            until_sure=until_sure,
        )
        if creator.is_guest:
            self._with_guests.add(record.id, address)
        tournament = self.add(self.rebuild(record, []))
        tournament.note(creator.player, "create")
        tournament.change("create", creator.player)
        return tournament

    def _check_quotas(self, creator: PlayerRecord, terms: Terms, address: str) -> None:
        live = [tournament.record for tournament in self.by_id.values() if tournament.record.live]
        if (hosted := sum(record.host.id == creator.id for record in live)) >= limits.HOSTED_TOURNAMENTS:
            raise Refused(Code.NOT_ALLOWED, f"you host {hosted} tournaments already", "hosts_too_many")
        alike = sum(record.guests == terms.guests for record in live)
        if terms.guests:
            self._with_guests.check(address, alike)
        elif alike >= limits.TOURNAMENTS:
            raise Refused(Code.OVER_LIMIT, "the server has no room for more tournaments; try again later")

    def sequels_to(self, tournament_id: str) -> list[TournamentRecord]:
        """Those that can still be joined. Anybody can name any tournament, so check who hosts them."""
        records = (tournament.record for tournament in self.by_id.values())
        return [r for r in records if r.sequel_to == tournament_id and r.status == "waiting"]

    def note_visit(self, tournament_id: str, player_id: str) -> None:
        """A host who is looking at the tournament's page is present, even without a connection."""
        if (tournament := self.by_id.get(tournament_id)) and tournament.record.host.id == player_id:
            tournament.host_seen = self._clock()

    def start(self, tournament: Tournament, by: PlayerRecord) -> None:
        teams = as_fields(full_teams(tournament.record))
        record = msgspec.structs.replace(tournament.record, **teams)
        plan = starting_plan(record.plan, record.until_sure, len(record.entrants))
        tournament.contest = rebuild_contest(msgspec.structs.replace(record, plan=plan), [])
        tournament.note(by, "start")
        rules = self._policy.games.get(record.game)
        fields = {"started": time.time(), "start_at": None, "game_version": rules.version if rules else None}
        tournament.change("start", by, status="running", plan=plan, invited={}, **teams, **fields)
        self._schedule(tournament).advance()

    def _schedule(self, tournament: Tournament) -> Schedule:
        schedule = self._new_schedule(tournament, self)
        self.schedules[tournament.id] = schedule
        for player in schedule.everybody:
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
            schedule.patience.restart()

    def remind_followers(self, just_ended: Sequence[Tournament]) -> None:
        """Call on becoming the coordinator. The last one may have died between a commit and its news."""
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
            if tournament.record.live:
                mind_the_host(tournament, self.schedules.get(tournament.id), self._players, self._clock())

    def _start_on_time(self, tournament: Tournament) -> None:
        try:
            self.start(tournament, CLOCK)
        except Refused as refusal:
            tournament.note(CLOCK, "not started", refusal.message)
            tournament.change("start", start_at=None)

    def _forget(self, tournament: Tournament, saved: TournamentRecord, saved_entries: int) -> None:
        """It is dropped only if all of it is on disk, since from then on it is read from there."""
        unchanged = tournament.record is saved and len(tournament.log) == saved_entries
        if unchanged and self.by_id.get(tournament.id) is tournament:
            free_slowly(self._loop, tournament.contest, tournament.log)
            del self.by_id[tournament.id]
            self._with_guests.discard(tournament.id)
            schedule = self.schedules.pop(tournament.id, None)
            for player in schedule.everybody if schedule else ():
                player.tournaments = tuple([other for other in player.tournaments if other != tournament.id])
                self._players.forget_if_idle(player)


def _paused_by_nobody(tournament: Tournament) -> bool:
    """A stored tournament may have been paused, with no act in its log, because its game was missing."""
    acts = (entry.act for entry in reversed(tournament.log) if entry.act in ("pause", "resume"))
    return tournament.record.status == "paused" and next(acts, None) != "pause"
