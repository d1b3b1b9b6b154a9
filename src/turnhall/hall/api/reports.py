"""Standings, exports and ratings, for reading.

A tournament is read from the store, on a thread: that shows only what is committed, costs play nothing,
and is the same for one that is running and one that ended last term.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from operator import or_
from typing import Any, TypeVar

import msgspec

from turnhall import limits
from turnhall.contest.budget import most_matches
from turnhall.contest.model import Played, Status, Stop
from turnhall.contest.pairing_rows import Pairings
from turnhall.contest.ratings import Rating
from turnhall.contest.reports import match_columns, match_rows, standing_columns, standing_rows
from turnhall.contest.standings import ranked
from turnhall.contest.tables import fewest_entrants
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.erasure import erased_name
from turnhall.hall.accounts.registry import CLOCK_ID, CLOCK_NAME, OPERATOR_ID, OPERATOR_NAME, Accounts
from turnhall.hall.api.real_names import RealName, name_columns, own_columns, real_names, roster_cells
from turnhall.hall.api.remote import Remote, on_coordinator
from turnhall.hall.rated.ladder_luck import ladder_luck
from turnhall.hall.rated.shown_names import shown_tournament
from turnhall.hall.rated.tournaments.house_entrants import is_house
from turnhall.hall.rated.tournaments.partnerships import JOINED_BY, named_entrants, teams_in
from turnhall.hall.rated.tournaments.reading import Reading, Readings
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import tournament_state
from turnhall.hall.sessions.registry import Players
from turnhall.protocol.replies import Identity, TournamentState
from turnhall.store.interface import Store
from turnhall.store.records import AccountRecord, MatchSummary, TournamentEntry, TournamentRecord

T = TypeVar("T")
Row = dict[str, Any]
Export = Callable[[Iterable[Row], list[str]], T]
"""It is given the rows and the headings of their columns. It runs on a thread, as an export can be large."""

_RECENT_RESULTS = 200
_CHART_POINTS = 60
_WITHOUT_ACCOUNT = {OPERATOR_ID: OPERATOR_NAME, CLOCK_ID: CLOCK_NAME}


class RunningLeg(msgspec.Struct):
    """A match of the tournament that can be watched now."""

    match: str
    room: str
    pairing: int
    players: list[str]


class VoidedPairing(msgspec.Struct):
    """One that cannot be played again until somebody comes back."""

    pairing: int
    players: list[str]
    waiting_for: list[str]


class Sequel(msgspec.Struct):
    """A tournament that one of this one's people has opened for the others to join."""

    id: str
    name: str
    host: Identity


class _Happening(msgspec.Struct):
    """The part of a board that only the coordinator knows."""

    live: list[RunningLeg] = []
    voided: list[VoidedPairing] = []
    ready: list[str] = []
    awaited: list[str] = []
    sequels: list[Sequel] = []


class Board(msgspec.Struct):
    """All that a tournament's page shows at first."""

    tournament: TournamentState
    standings: list[Row] = []
    decided: int = 0
    pairings: int = 0
    """This is an estimate until the last round is drawn."""
    seconds_left: float | None = None
    rounds_drawn: int = 0
    connected: list[str] = []
    """The ids of the entrants, and of their partners, who are online."""
    live: list[RunningLeg] = []
    voided: list[VoidedPairing] = []
    min_entrants: int = 2
    """Where teams enter together, this counts teams."""
    ready: list[str] = []
    """In a tournament for people, the ids of those who are ready for their next match."""
    awaited: list[str] = []
    """The ids of those who have a match to play, and are not ready."""
    sequel: Sequel | None = None
    matches: int = 0
    """The legs that count, with walkovers."""
    most_matches: int | None = None
    """The budget if it has one, and otherwise all of a gauntlet's matches."""
    stop: Stop | None = None
    """Why it has stopped playing on until it is sure."""
    real_names: dict[str, RealName] = {}
    """For an organiser, by id: who the host and the entrants are."""


class Act(msgspec.Struct):
    """One line of a tournament's public log."""

    at: float
    by: str
    act: str
    detail: str
    """It begins with the names in `about`."""
    about: list[str] = []


class RatingRow(msgspec.Struct):
    """One account's place on a game's ladder."""

    name: str
    rating: float
    """A cautious figure: the mean less three deviations."""
    mean: float
    deviation: float
    matches: int
    queued: bool
    id: str
    rank_low: int = 1
    rank_high: int = 1
    tier: int = 1
    """These three are as in the standings, but follow from the means and deviations."""
    real_name: RealName | msgspec.UnsetType = msgspec.UNSET
    """For an organiser."""


@dataclass(eq=False)
class TournamentReports:
    """Reads tournaments and the ladder. `TournamentsApi` changes them."""

    remote: Remote
    _players: Players
    _accounts: Accounts
    _tournaments: Tournaments
    _readings: Readings
    _store: Store

    async def tournaments(self, entrant: str | None, before: str | None, limit: int) -> list[TournamentState]:
        """Lists the latest first, without their entrants."""
        records = await asyncio.to_thread(self._store.tournaments, entrant, before, limit)
        states = (tournament_state(shown_tournament(self._accounts, record), None) for record in records)
        return [msgspec.structs.replace(state, entrants=[]) for state in states]

    async def status(self, tournament_id: str) -> Status:
        return await self._readings.report(tournament_id, lambda reading: reading.record.status)

    async def board(self, tournament_id: str, asker: AccountRecord | None) -> Board:
        board = await self._readings.report(tournament_id, lambda reading: self._board(reading, asker))
        entrants = board.tournament.entrants
        by_workers = board.tournament.assignment
        players = [one for e in entrants for one in [player.id for player in e.players] or [e.id]]
        board.connected = [
            one for one in players if by_workers or is_house(one) or self._players.session_of(one)
        ]
        people = {board.tournament.host.id, *players}
        board.real_names = real_names(self._accounts, people, asker)
        with suppress(Refused):  # If the coordinator is away, the rest is still worth showing.
            now = await self._happening(tournament_id, asker.id if asker else None)
            board.live, board.voided = now.live, now.voided
            board.ready, board.awaited = now.ready, now.awaited
            board.sequel = next((sequel for sequel in now.sequels if sequel.host.id in people), None)
        if board.voided:
            board.seconds_left = None
        return board

    @on_coordinator("tournaments.running_legs")
    async def _happening(self, tournament_id: str, visitor: str | None) -> _Happening:
        if visitor:
            self._tournaments.note_visit(tournament_id, visitor)
        sequels = self._tournaments.sequels_to(tournament_id)
        now = _Happening(sequels=[Sequel(r.id, r.name, Identity(r.host.id, r.host.name)) for r in sequels])
        if schedule := self._tournaments.schedules.get(tournament_id):
            people = named_entrants(schedule.tournament.record)
            for leg in schedule.running_legs():
                seating = schedule.tournament.seating_of(leg.player_ids)
                names = [
                    people[one].name
                    for one in (dict.fromkeys(seating) if schedule.contest.plan.together else seating)
                ]
                now.live.append(RunningLeg(leg.match, leg.room.code, leg.fixture.pairing, names))
            if schedule.tournament.record.for_people and schedule.tournament.in_play:
                now.ready, now.awaited = _readiness(schedule)
            for pairing in schedule.contest.voided if schedule.tournament.record.live else ():
                if awaited := [people[entrant].name for entrant in schedule.attendance.awaited(pairing)]:
                    names = [people[entrant].name for entrant in schedule.contest.pairings[pairing].entrants]
                    now.voided.append(VoidedPairing(pairing, names, awaited))
        return now

    async def standings(self, tournament_id: str, asker: AccountRecord | None, form: Export[T]) -> T:
        def rows(reading: Reading) -> T:
            columns = standing_columns(name_columns(asker))
            return self._export(reading.record, asker, self._board(reading, asker).standings, columns, form)

        return await self._readings.report(tournament_id, rows)

    async def matches(
        self,
        tournament_id: str,
        asker: AccountRecord | None,
        replay_url: Callable[[str], str],
        form: Export[T],
    ) -> T:
        def rows(reading: Reading) -> T:
            people = self._own_columns(reading.record, asker)
            played = match_rows(reading.contest, people, replay_url) if reading.contest else ()
            return self._export(reading.record, asker, played, match_columns(name_columns(asker)), form)

        return await self._readings.report(tournament_id, rows)

    def _own_columns(self, record: TournamentRecord, asker: AccountRecord | None) -> list[dict[str, str]]:
        return _by_entrant(record, own_columns(self._accounts, record.players, asker))

    def _export(
        self,
        record: TournamentRecord,
        asker: AccountRecord | None,
        rows: Iterable[Row],
        columns: list[str],
        form: Export[T],
    ) -> T:
        cells = [_version_cells(record, entrant.id) for entrant in record.entrants]
        taken = [*columns, *_version_cells(record, "")]
        if listed := roster_cells(self._accounts, record.players, asker, taken):
            cells = [*map(or_, cells, _by_entrant(record, listed))]
        if not any(cells):
            return form(rows, columns)
        return form((row | cells[row["entrant"]] for row in rows), [*columns, *cells[0]])

    async def pairings(self, tournament_id: str, form: Callable[[TournamentState, Pairings], T]) -> T:
        """`form` gets the state and the pairings of one moment. The pairings last only until it returns."""
        return await self._readings.report(
            tournament_id,
            lambda reading: form(
                tournament_state(reading.record, reading.contest), Pairings(reading.contest)
            ),
        )

    async def acts(self, tournament_id: str) -> list[Act]:
        """An erasure can rewrite these, so they are read anew each time."""
        record, entries = await self._readings.report(
            tournament_id, lambda reading: (reading.record, self._store.acts_in(tournament_id))
        )
        stored_names = {player.id: player.name for player in record.people} if record.guests else {}
        return [self._act(entry, stored_names) for entry in entries]

    def _act(self, entry: TournamentEntry, stored_names: Mapping[str, str]) -> Act:
        if entry.about is None:
            return Act(entry.at, entry.by, entry.act, entry.detail)
        by, *about = (stored_names.get(one) or self._name(one) for one in (entry.by, *entry.about))
        return Act(entry.at, by, entry.act, ": ".join(filter(None, (", ".join(about), entry.detail))), about)

    def _name(self, actor_id: str) -> str:
        """An account that this node has yet to hear of goes by its id."""
        accounts = self._accounts
        if accounts.bans.is_erased(actor_id):
            return erased_name(actor_id)
        account = accounts.by_id.get(actor_id)
        return account.shown_name if account else _WITHOUT_ACCOUNT.get(actor_id, actor_id)

    async def rating_chart(self, tournament_id: str) -> list[list[tuple[float, float]]]:
        """For each entrant, the mean and deviation after their rated matches, thinned out evenly."""
        return await self._readings.report(tournament_id, _rating_chart)

    async def ratings(self, game: str, limit: int, asker: AccountRecord | None = None) -> list[RatingRow]:
        rows = await self._ratings(game, limit)
        names = real_names(self._accounts, (row.id for row in rows), asker)
        return [msgspec.structs.replace(row, real_name=names.get(row.id, msgspec.UNSET)) for row in rows]

    @on_coordinator("ratings.list")
    async def _ratings(self, game: str, limit: int) -> list[RatingRow]:
        rows, accounts = [], self._accounts
        for account in accounts.by_id.values():
            rating, player = accounts.rating(account.id, game), self._players.get(account.id)
            queued = bool(player and player.session and game in player.session.ladders)
            if rating.matches or queued:
                metrics = rating.ordinal, rating.mu, rating.sigma, rating.matches
                rows.append(RatingRow(account.shown_name, *metrics, queued, account.id))
        rows.sort(key=lambda row: -row.rating)
        listed = [Rating(row.mean, row.deviation) for row in rows[: limits.PAGE_ITEMS]]
        for row, luck in zip(rows, await asyncio.to_thread(ladder_luck, listed, len(rows)), strict=False):
            row.rank_low, row.rank_high, row.tier = luck
        return rows[:limit]

    async def listed_matches(self, game: str, account_id: str, limit: int) -> list[MatchSummary]:
        """Lists an account's latest matches of the game that anybody may see."""
        if account_id not in self._accounts.by_id:
            raise Refused(Code.NO_SUCH_ACCOUNT, f"there is no account {account_id!r:.40}")
        matches = await asyncio.to_thread(self._store.finished_matches, game, None, limit, account_id)
        return [match.public() for match in matches]

    def _board(self, reading: Reading, asker: AccountRecord | None) -> Board:
        record, book, results = reading.record, reading.book, reading.results
        state = tournament_state(record, reading.contest)
        if book is None:
            return Board(state, min_entrants=fewest_entrants(record.plan))
        decided, total = book.contest.progress()
        people = self._own_columns(record, asker)
        board = Board(state, standing_rows(ranked(book), people), decided, total)
        board.rounds_drawn = book.contest.rounds_drawn
        board.matches, board.stop, plan = book.contest.matches_used, book.contest.stop, record.plan
        board.most_matches = most_matches(plan, state.size)
        done, due = (board.matches, board.most_matches) if board.most_matches else (decided, total)
        recent = results[-_RECENT_RESULTS:]
        if record.status == "running" and not (record.held or record.for_people) and done and len(recent) > 1:
            seconds_each = (recent[-1].at - recent[0].at) / (len(recent) - 1)
            board.seconds_left = round(seconds_each * len(results) / done * (due - done), 1)
        return board


def _by_entrant(record: TournamentRecord, cells: list[dict[str, str]]) -> list[dict[str, str]]:
    """`cells` are by player. A team's row has those of all its players, joined as its name is."""
    rows = iter(cells)
    teams = [[next(rows) for _ in team] for team in teams_in(record)]
    return [
        {
            key: JOINED_BY.join(one[key] for one in team) if any(one[key] for one in team) else ""
            for key in team[0]
        }
        for team in teams
    ]


def _version_cells(record: TournamentRecord, entrant_id: str) -> Row:
    """Each result of a final names the hand-in that played."""
    if version := record.hand_ins.get(entrant_id):
        return {"version": version.number, "sha256": version.sha256}
    return {"version": None, "sha256": ""} if record.assignment else {}


def _readiness(schedule: Schedule) -> tuple[list[str], list[str]]:
    """The ids of the players who are ready, and of those who could play and are not."""
    ready, awaited = [], []
    playing = {player_id for leg in schedule.running_legs() for player_id in leg.player_ids}
    for player in schedule.everybody:
        entrant, attendance = schedule.numbers[player.id], schedule.attendance
        if entrant in schedule.contest.withdrawn or player.id in playing:
            continue
        is_at_hand = (player.session or schedule.tournament.slow) and not attendance.is_silent(entrant)
        if is_at_hand and attendance.has_said_ready(player):
            ready.append(player.id)
        elif schedule.next_pairings(entrant):
            awaited.append(player.id)
    return ready, awaited


def _rating_chart(reading: Reading) -> list[list[tuple[float, float]]]:
    lines: list[list[tuple[float, float, float]]] = [[] for _ in reading.record.entrants]
    for entry in reading.results:
        assert isinstance(entry.step, Played)
        # A team's line is that of its first player.
        by_seat = [*zip(entry.step.seating, entry.ratings, strict=False)]
        for entrant, rating in dict(reversed(by_seat)).items():
            lines[entrant].append(rating)
    thinned = [line[:: -(len(line) // _CHART_POINTS + 1)][::-1] for line in lines]
    return [[(round(mean, 2), round(deviation, 2)) for mean, deviation, _ in line] for line in thinned]
