"""Players, tournaments, matches and games as the read-only routes show them to one viewer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import msgspec

from turnhall import limits
from turnhall.contest.pairing_rows import PairingRow, Pairings
from turnhall.engine.errors import Refused
from turnhall.games.nope.moves import Move
from turnhall.gateways.nope.cards import Json, write_move
from turnhall.gateways.nope.dialects import Dialect
from turnhall.gateways.nope.payloads import MATCH_ID, STATUS, date, match_id
from turnhall.gateways.nope.tournament_cache import GAME, TournamentCache
from turnhall.hall.api.accounts import Account, may_see_names
from turnhall.hall.api.directory import FinishedMatch
from turnhall.hall.hall import AnyHall
from turnhall.protocol.http import json_list
from turnhall.protocol.replies import PairingNews, TournamentState

T = TypeVar("T")

COUNTERS = ("matchesPlayed", "wonMatches", "lostMatches", "gamesPlayed", "wonGames", "lostGames")


class NotFound(Exception):
    """Leads to a 404. Its argument is the kind of thing that was looked for."""


@dataclass(eq=False)
class Records:
    """Builds the answers of the read-only routes, with the names that one viewer may see."""

    _hall: AnyHall
    _cache: TournamentCache
    _dialect: Dialect
    _viewer: Account | None

    # Players.

    def account(self, name: str) -> Account:
        if account := self._hall.api.accounts.visible_account(name, self._viewer):
            return account
        raise NotFound("Player")

    def who(self, account_id: str | None) -> Json | None:
        account = self._hall.api.accounts.account(account_id or "")
        if account is None:  # Neither the operator, who can be a host, nor a house bot has one.
            return {"id": account_id, "username": account_id} if account_id else None
        if may_see_names(self._viewer, account):
            return {name: getattr(account, name) for name in ("id", "username", "firstname", "lastname")}
        return {"id": account.id, "username": account.shown_name, "firstname": None, "lastname": None}

    async def entered_by(self, account: Account) -> list[tuple[TournamentState, Json]]:
        """Return the player's tournaments, the earliest first, each with the player's statistic."""

        def own(state: TournamentState, pairings: Pairings) -> tuple[TournamentState, Json]:
            counts = _counts(state, _played_by(account.id, state, pairings))
            return state, self._statistic(state, account.id, counts[account.id])

        started: list[TournamentState] = []
        while page := await self._hall.api.reports.tournaments(
            account.id, started[-1].id if started else None, limits.PAGE_ITEMS
        ):
            started += page
        found = {each.id: await self._read(each.id, own) for each in reversed(started) if each.game == GAME}
        for followed in self._cache.tournaments.values():
            state = followed.state
            if account.id in (*followed.members, state.host.id):
                found.setdefault(state.id, (state, self._statistic(state, account.id, Counter())))
        return list(found.values())

    async def statistics(self, tournament_id: str) -> list[Json]:
        def everybody(state: TournamentState, pairings: Pairings) -> list[Json]:
            counts = _counts(state, pairings)
            return [self._statistic(state, entrant.id, counts[entrant.id]) for entrant in state.entrants]

        return await self._read(tournament_id, everybody)

    def _statistic(self, state: TournamentState, account_id: str, counts: Counter[str]) -> Json:
        counters = {name: counts[name] for name in COUNTERS}
        return {"tournamentId": state.id, **counters, "player": self.who(account_id)}

    # Tournaments and their matches.

    async def _read(
        self, tournament_id: str, form: Callable[[TournamentState, Pairings], T], kind: str = "Tournament"
    ) -> T:
        """`form` runs on a thread."""

        def checked(state: TournamentState, pairings: Pairings) -> T:
            if state.game != GAME or (state.status == "cancelled" and not state.started):
                raise NotFound(kind)
            return form(state, pairings)

        try:
            return await self._hall.api.reports.pairings(tournament_id, checked)
        except Refused:
            raise NotFound(kind) from None

    async def tournament_with_matches(self, tournament_id: str) -> bytes:
        def encoded(state: TournamentState, pairings: Pairings) -> bytes:
            matches = json_list(self._match(state, row) for row in pairings if len(row.entrants) > 1)
            return msgspec.json.encode(self.tournament(state) | {"matches": msgspec.Raw(matches)})

        return await self._read(tournament_id, encoded)

    def tournament(self, state: TournamentState) -> Json:
        accounts = filter(None, (self._hall.api.accounts.account(entrant.id) for entrant in state.entrants))
        players = [account.id for account in sorted(accounts, key=lambda account: account.created)]
        players += [entrant.id for entrant in state.entrants if entrant.bot]
        return {
            "id": state.id,
            "createdAt": date(state.created),
            "endedAt": date(state.ended),
            "startedAt": date(state.started),
            "status": STATUS[state.status],
            "bestOf": state.best_of,
            "host": self.who(state.host.id),
            "winner": self.who(next((p for p in reversed(players) if p in state.winners), None)),
            "players": list(map(self.who, players)),
        }

    def _match(self, state: TournamentState, row: PairingRow) -> Json:
        news = self._under_way(state, row)
        winner = _ids(state, row.winners)[0] if row.decided and len(row.winners) == 1 else None
        return {
            "id": match_id(state.id, row.pairing),
            "round": news.leg + 1 if news else len(row.legs),
            "status": "FINISHED" if row.decided else "IN_PROGRESS" if news or row.legs else "PENDING",
            "createdAt": date(state.started),
            "tournamentId": state.id,
            "winnerId": winner,
            "winner": self.who(winner),
            "opponents": list(map(self.who, _ids(state, row.entrants))),
        }

    async def match_with_games(self, wanted: str) -> Json:
        if (parts := MATCH_ID.fullmatch(wanted)) is None:
            raise NotFound("Match")
        state, row = await self._read(
            parts[1], lambda state, pairings: (state, pairings.numbered(int(parts[2]))), "Match"
        )
        if row is None:
            raise NotFound("Match")
        directory = self._hall.api.directory
        finished = [await directory.finished_match(leg.match, self._viewer) for leg in row.legs if leg.match]
        games = [self._finished_game(game, wanted) for game in finished if game]
        news = self._under_way(state, row)
        if news and news.stage == "playing":
            games.append(self._running_game(news))
        return self._match(state, row) | {"games": games}

    def _under_way(self, state: TournamentState, row: PairingRow) -> PairingNews | None:
        followed = self._cache.tournaments.get(state.id)
        return followed.pairings.get(row.pairing) if followed else None

    # Games.

    async def game(self, game_id: str) -> Json:
        running = self._cache.pairing_playing(game_id)
        game = await self._hall.api.directory.finished_match(game_id, self._viewer)
        if game and game.tournament:
            return self._finished_game(
                game, await self._read(game.tournament, partial(_match_of, game), "Game")
            )
        if running:
            return self._running_game(running)
        raise NotFound("Game")

    def _running_game(self, news: PairingNews) -> Json:
        players = [entrant.id for entrant in news.entrants]
        return self._game(news.match, players, match_id(news.tournament, news.pairing))

    def _finished_game(self, game: FinishedMatch, match: str | None) -> Json:
        assert game.result is not None
        players, ranks = [player.id for player in game.players], game.result.ranks
        moves = (entry for entry in game.log if entry["type"] == "move")
        return self._game(game.id, players, match) | {
            "createdAt": date(game.started),
            "endedAt": date(game.ended),
            "status": "FINISHED",
            "moveHistory": [self._move(game, number, entry) for number, entry in enumerate(moves, 1)],
            "winner": self.who(players[ranks.index(1)] if ranks.count(1) == 1 else None),
        }

    def _game(self, game_id: str | None, players: list[str], match: str | None) -> Json:
        """Return the fields that are shown of a game while it runs."""
        return {
            "id": game_id,
            "gameMode": "TOURNAMENT",
            "createdAt": None,
            "endedAt": None,
            "status": "IN_PROGRESS",
            "roomSize": len(players),
            "private": True,
            "players": list(map(self.who, players)),
            "matchId": match,
            "moveHistory": [],
            "winner": None,
        }

    def _move(self, game: FinishedMatch, number: int, entry: dict[str, Any]) -> Json:
        reason = entry.get("note", "")
        return {
            "id": f"{game.id}n{number}",
            "moveNumber": number,
            "createdAt": date(game.started + entry["at"] / 1000),
            "playerId": game.players[entry["seat"]].id,
            "move": write_move(msgspec.convert(entry["move"], Move), reason, self._dialect),
            "reason": reason,
            "compliant": True,  # The log holds only legal moves.
        }


def _ids(state: TournamentState, entrants: list[int]) -> list[str]:
    return [state.entrants[entrant].id for entrant in entrants]


def _played_by(account_id: str, state: TournamentState, pairings: Pairings) -> Iterable[PairingRow]:
    return pairings.of([entrant.id for entrant in state.entrants].index(account_id))


def _match_of(game: FinishedMatch, state: TournamentState, pairings: Pairings) -> str | None:
    """Return the wire's id of the match that holds this game, or None if the game was voided."""
    for row in _played_by(game.players[0].id, state, pairings):
        if any(leg.match == game.id for leg in row.legs):
            return match_id(state.id, row.pairing)
    return None


def _counts(state: TournamentState, rows: Iterable[PairingRow]) -> defaultdict[str, Counter[str]]:
    """Count the matches and games played, won and lost, by account id."""
    counts = defaultdict[str, Counter[str]](Counter)
    for row in rows:
        for place, entrant in enumerate(row.entrants if len(row.entrants) > 1 else ()):
            own = counts[state.entrants[entrant].id]
            if row.decided:
                own["matchesPlayed"] += 1
                if row.winners:
                    own["wonMatches" if entrant in row.winners else "lostMatches"] += 1
            for ranks in [leg.ranks for leg in row.legs if leg.match]:
                own["gamesPlayed"] += 1
                if max(ranks) > 1:
                    own["wonGames" if ranks[place] == 1 else "lostGames"] += 1
    return counts
