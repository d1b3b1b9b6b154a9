"""Players, tournaments, matches and games as the read-only routes show them to one viewer."""

from collections import Counter
from typing import Any

import msgspec

from turnhall import limits
from turnhall.engine.errors import Refused
from turnhall.games.nope.moves import Move
from turnhall.gateways.nope.cards import Json, write_move
from turnhall.gateways.nope.dialects import Dialect
from turnhall.gateways.nope.mirror import GAME, Mirror
from turnhall.gateways.nope.payloads import STATUS, date, match_id
from turnhall.hall.directory import FinishedMatch
from turnhall.hall.hall import Hall
from turnhall.hall.office import Account, may_see_names
from turnhall.hall.tournaments.boards import PairingRow
from turnhall.protocol.replies import PairingNews, TournamentState

Results = tuple[TournamentState, list[PairingRow]]

COUNTERS = ("matchesPlayed", "wonMatches", "lostMatches", "gamesPlayed", "wonGames", "lostGames")


class NotFound(Exception):
    """Its argument is the kind of thing that was looked for."""


class Records:
    def __init__(self, hall: Hall, mirror: Mirror, dialect: Dialect, viewer: Account | None) -> None:
        self._hall = hall
        self._mirror = mirror
        self._dialect = dialect
        self._viewer = viewer

    # Players.

    def account(self, name: str) -> Account:
        if account := self._hall.office.visible_account(name, self._viewer):
            return account
        raise NotFound("Player")

    def who(self, account_id: str | None) -> Json | None:
        account = self._hall.office.account(account_id or "")
        if account is None:  # the operator, as a host
            return {"id": account_id, "username": account_id} if account_id else None
        if may_see_names(self._viewer, account):
            return {name: getattr(account, name) for name in ("id", "username", "firstname", "lastname")}
        return {"id": account.id, "username": account.shown_name, "firstname": None, "lastname": None}

    async def entered_by(self, account: Account) -> list[Results]:
        """The earliest first."""
        started: list[TournamentState] = []
        while page := await self._hall.boards.tournaments(
            account.id, started[-1].id if started else None, limits.PAGE_ITEMS
        ):
            started += page
        found = {state.id: await self.results(state.id) for state in reversed(started) if state.game == GAME}
        for followed in self._mirror.tournaments.values():
            if account.id in (*followed.members, followed.state.host.id):
                found.setdefault(followed.state.id, (followed.state, []))
        return list(found.values())

    def statistic(self, results: Results, account_id: str) -> Json:
        state, rows = results
        counts: Counter[str] = Counter()
        for row in rows:
            ids = _ids(state, row.entrants)
            if account_id not in ids or len(ids) == 1:
                continue
            place = ids.index(account_id)
            if row.decided:
                won = row.entrants[place] in row.winners
                counts.update(matchesPlayed=1, wonMatches=won, lostMatches=bool(row.winners) and not won)
            for ranks in (leg.ranks for leg in row.legs if leg.match):
                won = ranks[place] == 1 and max(ranks) > 1
                counts.update(gamesPlayed=1, wonGames=won, lostGames=ranks[place] > 1)
        counters = {name: int(counts[name]) for name in COUNTERS}
        return {"tournamentId": state.id, **counters, "player": self.who(account_id)}

    # Tournaments and their matches.

    async def results(self, tournament_id: str, kind: str = "Tournament") -> Results:
        try:
            state, rows = await self._hall.boards.results(tournament_id)
        except Refused:
            raise NotFound(kind) from None
        if state.game != GAME or (state.status == "cancelled" and not state.started):
            raise NotFound(kind)
        return state, rows

    def tournament(self, state: TournamentState) -> Json:
        accounts = filter(None, map(self._hall.office.account, (entrant.id for entrant in state.entrants)))
        players = [account.id for account in sorted(accounts, key=lambda account: account.created)]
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

    def match(self, state: TournamentState, row: PairingRow) -> Json:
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
        state, rows = await self.results(wanted.rpartition("m")[0], "Match")
        row = next((row for row in rows if match_id(state.id, row.pairing) == wanted), None)
        if row is None:
            raise NotFound("Match")
        finished = [await self._hall.directory.finished_match(leg.match) for leg in row.legs if leg.match]
        games = [self._finished_game(game, wanted) for game in finished if game]
        news = self._under_way(state, row)
        if news and news.stage == "playing":
            games.append(self._running_game(news))
        return self.match(state, row) | {"games": games}

    def _under_way(self, state: TournamentState, row: PairingRow) -> PairingNews | None:
        followed = self._mirror.tournaments.get(state.id)
        return followed.pairings.get(row.pairing) if followed else None

    # Games.

    async def game(self, game_id: str) -> Json:
        running = self._mirror.pairing_playing(game_id)
        game = await self._hall.directory.finished_match(game_id)
        if game and game.tournament:
            state, rows = await self.results(game.tournament, "Game")
            counted = (row for row in rows if any(leg.match == game_id for leg in row.legs))
            return self._finished_game(game, next((match_id(state.id, r.pairing) for r in counted), None))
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
        """All that is shown of a game while it runs."""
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
            "compliant": True,  # the log holds no other kind
        }


def _ids(state: TournamentState, entrants: list[int]) -> list[str]:
    return [state.entrants[entrant].id for entrant in entrants]
