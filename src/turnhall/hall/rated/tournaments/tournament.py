"""One tournament's record and log, and the news of it. The pure Contest is rebuilt from that log."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from turnhall.catalog import Catalog
from turnhall.contest.contest import Contest, check_table
from turnhall.contest.model import Drawn, Fixture, Played, Step
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.engine.game import GameType
from turnhall.engine.options import parse_options
from turnhall.hall.accounts.registry import CLOCK_ID, CLOCK_NAME
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.rated.tournaments.followers import Followers
from turnhall.hall.rated.tournaments.house_entrants import entrant_id
from turnhall.hall.rated.tournaments.partnerships import as_fields, team_name, teams_in
from turnhall.hall.rated.tournaments.planning import deal_seed
from turnhall.hall.rated.tournaments.withholding import withholds
from turnhall.hall.sessions.players import Session
from turnhall.protocol.replies import (
    Entrant,
    Identity,
    PairingNews,
    PairingStage,
    Reply,
    TournamentState,
    encode_reply,
)
from turnhall.protocol.requests import Follow
from turnhall.room.policies import is_slow
from turnhall.store.records import FixtureRecord, PlayerRecord, TournamentEntry, TournamentRecord

log = logging.getLogger(__name__)

CLOCK = PlayerRecord(CLOCK_ID, CLOCK_NAME)
"""The log has this for what happened by itself."""


def rebuild_contest(record: TournamentRecord, log: Sequence[TournamentEntry]) -> Contest:
    steps = (entry.step for entry in log if entry.step)
    return Contest(record.plan, len(record.entrants), steps, record.rules_version)


def _entrant(record: TournamentRecord, contest: Contest | None, number: int) -> Entrant:
    first = record.entrants[number]
    entrant = Entrant(first.id, first.name, contest.pairings_won(number) if contest else 0, first.bot)
    if first.id in record.partners:
        team = record.players_of(first)
        entrant.name, entrant.players = team_name(team), [Identity(one.id, one.name) for one in team]
    return entrant


def tournament_state(record: TournamentRecord, contest: Contest | None) -> TournamentState:
    entrants = [_entrant(record, contest, number) for number in range(len(record.entrants))]
    return TournamentState(
        id=record.id,
        game=record.game,
        name=record.name,
        status=record.status,
        host=Identity(record.host.id, record.host.name),
        format=record.plan.format,
        best_of=record.plan.best_of,
        seats=record.plan.seats,
        options=record.options,
        open=record.open,
        created=record.created,
        size=len(entrants),
        entrants=entrants,
        pause_seconds=record.pause_seconds,
        start_at=record.start_at,
        started=record.started,
        ended=record.ended,
        winners=record.winners,
        held=record.held if record.live else None,
        official=record.official,
        for_people=record.for_people,
        guests=record.guests,
        private=record.private,
        baselines=record.plan.baselines,
        until_sure=record.until_sure or record.plan.budget is not None,
        budget=record.plan.budget,
        withheld=withholds(record),
        assignment=record.assignment,
        teams=[*record.plan.teams],
        together=record.plan.together,
    )


def _numbers(record: TournamentRecord) -> dict[str, int]:
    return {player.id: number for number, team in enumerate(teams_in(record)) for player in team}


@dataclass(eq=False)
class Tournament:
    """Stores each change of one tournament, and tells those who follow it."""

    _catalog: Catalog
    _barrier: Barrier
    host_seen: float
    _followers: Followers
    _note_change: Callable[["Tournament"], None]
    record: TournamentRecord
    _log: Sequence[TournamentEntry]

    def __post_init__(self) -> None:
        self.id = self.record.id
        self.log = list(self._log)
        self.contest = rebuild_contest(self.record, self._log) if self.record.started else None
        self.numbers = _numbers(self.record)
        """Each entrant's number, by the id of any of its players."""
        self.last_play = self.host_seen
        self._entrants_host = False
        self._reported_hold: str | None = None

    @property
    def running(self) -> bool:
        return self.record.status == "running"

    @property
    def slow(self) -> bool:
        """Whether people play it over days, so that being offline says nothing about them."""
        return self.record.for_people and is_slow(self.record.options)

    @property
    def in_play(self) -> bool:
        """Whether matches may begin and walkovers be awarded."""
        return self.record.status == "running" and self.record.held is None

    @property
    def rules(self) -> GameType | None:
        """None while they are not installed."""
        try:
            return self._catalog.rules_for(self.record.game, self.record.game_version)
        except RulesChanged:
            return None

    def fixture_record(self, fixture: Fixture, absent: list[int]) -> FixtureRecord:
        record = self.record
        assert self.contest is not None
        terms = record.game_version, record.private, record.for_people
        stored = FixtureRecord(record.id, fixture.pairing, fixture.leg, absent, *terms)
        stored.seed = deal_seed(record, self.contest, fixture)
        stored.withheld, stored.yields = withholds(record), not record.official
        return stored

    def check_rules(self, match_is_held: str | None = None) -> None:
        """Hold the tournament if the installed games cannot play it, and otherwise lift a hold."""
        self.hold(None if self.contest and self.contest.finished else self._misfit() or match_is_held)

    def _misfit(self) -> str | None:
        game, version = self.record.game, self.record.game_version
        try:
            rules = self._catalog.rules_for(game, version)
            options = parse_options(rules.options_type, self.record.options)
            for seats in self.contest.sizes_drawn if self.contest else ():
                check_table(rules, options, seats)
        except RulesChanged:
            what = f"version {version} of {game}" if game in self._catalog.games else game
            return f"{what} is not installed"
        except (GameFault, Refused) as error:
            return f"the installed {game} does not take this tournament's options: {error}"
        return None

    def take_installed_version(self) -> None:
        """Go on by the newest rules, if those with which it began are gone."""
        game, version = self.record.game, self.record.game_version
        if version and not self._catalog.version_of(game, version) and game in self._catalog.games:
            self.change("hold", game_version=self._catalog.games[game].version)

    def hold(self, reason: str | None) -> None:
        if reason and reason != self._reported_hold:
            log.error("Tournament %s is on hold: %s. Restore the rules and restart.", self.id, reason)
        self._reported_hold = reason
        if reason != self.record.held:
            self.change("hold", held=reason)

    def number_of(self, player_id: str) -> int | None:
        return self.numbers.get(player_id)

    def seating_of(self, player_ids: Iterable[str]) -> tuple[int, ...]:
        """The entrant in each seat of a match."""
        return tuple([self.numbers[entrant_id(player_id)] for player_id in player_ids])

    def concerns(self, player_id: str) -> bool:
        return player_id in self.numbers or player_id == self.record.host.id

    def is_hosted_by(self, player_id: str) -> bool:
        """Whether the player is its host, or may stand in for one who is away."""
        number, withdrawn = self.number_of(player_id), self.contest.withdrawn if self.contest else ()
        stands_in = self._entrants_host and number is not None and number not in withdrawn
        return stands_in or player_id == self.record.host.id

    def let_entrants_host(self, allowed: bool) -> None:
        if allowed != self._entrants_host:
            self._entrants_host = allowed
            self.tell_next_steps()

    def without(self, entrant: PlayerRecord) -> dict[str, Any]:
        """The changes to its record that take a player out before the start."""
        record = self.record
        former = [other for other in record.former_guests if other.id != entrant.id]
        return {
            **as_fields([[other for other in team if other.id != entrant.id] for team in teams_in(record)]),
            "invited": {one: named for one, named in record.invited.items() if one != entrant.id},
            "always_ready": [other for other in record.always_ready if other != entrant.id],
            "former_guests": [*former, entrant] if record.guests else [],
        }

    def state(self) -> TournamentState:
        return tournament_state(self.record, self.contest)

    def change(self, news: str, about: PlayerRecord | None = None, **fields: Any) -> None:
        """Store the record with these fields changed, and tell those who follow."""
        self.record = msgspec.structs.replace(self.record, **fields)
        if "entrants" in fields:
            self.numbers = _numbers(self.record)
        self._barrier.changes().tournaments[self.id] = self.record
        self.tell_state(news, about)

    def tell_next_steps(self) -> None:
        """Call after whatever may have changed where an entrant stands."""
        self._note_change(self)

    def tell_state(self, news: str | None = None, about: PlayerRecord | None = None) -> None:
        self.tell_next_steps()
        if sessions := self._audience():
            subject = Identity(about.id, about.name) if about else None
            self._tell(sessions, msgspec.structs.replace(self.state(), news=news, about=subject))

    def rewrite(self, record: TournamentRecord, entries: Sequence[tuple[int, TournamentEntry]]) -> None:
        """Replace the record and some entries of the log. Only names may differ in them."""
        changes = self._barrier.changes()
        self.record = changes.tournaments[self.id] = record
        for position, entry in entries:
            self.log[position] = entry
            changes.tournament_log.append((self.id, position, entry))

    def note(
        self,
        by: PlayerRecord,
        act: str,
        detail: str = "",
        step: Step | None = None,
        about: Iterable[PlayerRecord] = (),
    ) -> None:
        """Record what somebody did. People go in as ids, so that no name has to be found here again."""
        ids = tuple(player.id for player in about)
        self._append(TournamentEntry(time.time(), step, by.id, act, detail, about=ids))

    def has_noted(self, act: str, about: PlayerRecord) -> bool:
        return any(entry.act == act and entry.about == (about.id,) for entry in self.log)

    def add_draw(self, drawn: Drawn) -> None:
        self._append(TournamentEntry(time.time(), drawn))

    def add_result(self, played: Played, ratings: Iterable[tuple[float, float, float]] = ()) -> None:
        self._append(TournamentEntry(time.time(), played, ratings=tuple(ratings)))
        self.tell_of_pairing(played.pairing, played.leg, "played", played.match, played=played)

    def _append(self, entry: TournamentEntry) -> None:
        if entry.step is not None:
            assert self.contest is not None
            self.contest.apply(entry.step)
        self._barrier.changes().tournament_log.append((self.id, len(self.log), entry))
        self.log.append(entry)

    def tell_of_pairing(
        self,
        number: int,
        leg: int,
        stage: PairingStage,
        match: str | None = None,
        room: str | None = None,
        played: Played | None = None,
    ) -> None:
        self.tell_next_steps()
        sessions, contest = self._audience(), self.contest
        if not sessions or contest is None:
            return
        pairing, people = contest.pairings[number], self.record.entrants
        news = PairingNews(
            tournament=self.id,
            pairing=number,
            round=pairing.round,
            leg=leg,
            stage=stage,
            entrants=[_entrant(self.record, contest, entrant) for entrant in pairing.entrants],
            leg_wins=contest.leg_wins(number),
            decided=contest.fixture(number) is None,
            winners=[people[entrant].id for entrant in contest.winners(number)],
            match=match,
            room=room,
        )
        if played:
            news.ranks = [
                pairing.rank_of(played, entrant)
                if pairing.together
                else played.ranks[played.seating.index(entrant)]
                for entrant in pairing.entrants
            ]
            news.absent = [people[entrant].id for entrant in played.absent]
        self._tell(sessions, news)

    def is_followed_by(self, follow: Follow) -> bool:
        """Those who follow all tournaments are bots and gateways, which are not told of people's."""
        record = self.record
        is_for_all = not (record.private or record.guests or record.for_people or record.assignment)
        is_meant = is_for_all if follow.tournament is None else follow.tournament == self.id
        return is_meant and follow.game in (None, record.game)

    def _audience(self) -> list[Session]:
        return [session for session, follow in self._followers.of_news.items() if self.is_followed_by(follow)]

    def _tell(self, sessions: list[Session], reply: Reply) -> None:
        text = encode_reply(reply)
        for session in sessions:
            self._barrier.then(session.deliver, text)
