"""What anyone may look up: games, listed rooms and finished matches."""

import asyncio
from itertools import islice
from typing import Any

import msgspec

from turnhall.catalog import find_game
from turnhall.engine.game import GameType
from turnhall.engine.log import describe, read_log
from turnhall.engine.offline import house_bots
from turnhall.engine.options import options_schema
from turnhall.engine.setup import Setup
from turnhall.hall.context import Context
from turnhall.hall.lobby import Lobby
from turnhall.protocol.replies import RoomInfo
from turnhall.store.records import MatchSummary as MatchSummary
from turnhall.store.records import Store


class GameInfo(msgspec.Struct):
    name: str
    title: str
    version: int
    min_seats: int
    max_seats: int
    usual_seats: int
    bots: list[str]
    options: dict[str, Any]
    """A JSON Schema."""
    contest_options: dict[str, Any]


class FinishedMatch(MatchSummary, kw_only=True):
    """A whole match, secrets included. Its id is the permission to see it."""

    setup: Setup
    log: list[dict[str, Any]]


class Directory:
    def __init__(self, context: Context, lobby: Lobby, store: Store) -> None:
        self._context = context
        self._lobby = lobby
        self._store = store

    @property
    def healthy(self) -> bool:
        return not self._context.barrier.failing

    def games(self) -> list[GameInfo]:
        return [_game_info(rules) for rules in self._context.policy.games.values()]

    def game(self, name: str) -> GameInfo:
        return _game_info(find_game(self._context.policy.games, name))

    async def rooms(self, game: str | None, offset: int, limit: int) -> list[RoomInfo]:
        """Listed rooms, the oldest first."""
        self._context.check_available()
        found = [room.info() for room in islice(self._lobby.listed(game), offset, offset + limit)]
        await self._context.barrier.passed()
        return found

    async def finished_matches(self, game: str | None, before: str | None, limit: int) -> list[MatchSummary]:
        return await asyncio.to_thread(self._store.finished_matches, game, before, limit)

    async def finished_match(self, match_id: str) -> FinishedMatch | None:
        record = await asyncio.to_thread(self._store.finished_match, match_id)
        if record is None:
            return None
        log = [describe(entry) for entry in read_log(record.log)]
        return FinishedMatch(**msgspec.structs.asdict(record.summary), setup=record.setup, log=log)


def _game_info(rules: GameType) -> GameInfo:
    return GameInfo(
        name=rules.name,
        title=rules.title or rules.name,
        version=rules.version,
        min_seats=rules.min_seats,
        max_seats=rules.max_seats,
        usual_seats=rules.usual_seats,
        bots=list(house_bots(rules)),
        options=options_schema(rules.options_type),
        contest_options=dict(rules.contest_options),
    )
