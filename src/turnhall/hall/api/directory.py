"""What anyone may look up: games, listed rooms and finished matches, unless a gauntlet withholds them."""

import asyncio
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from turnhall import limits
from turnhall.catalog import board_folder, find_game, versioned_name
from turnhall.engine.errors import Code, Refused, RulesChanged
from turnhall.engine.log import describe
from turnhall.engine.replay import Bookmarks, Recording, Replay, replay_frames
from turnhall.engine.setup import Setup
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.api.remote import Remote, on_every_node
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.registry import Matches
from turnhall.hall.policy import Policy
from turnhall.hall.rated.tournaments.withholding import is_withheld, withheld
from turnhall.hall.rooms.lobby import Lobby
from turnhall.protocol.game_info import GameInfo, game_info
from turnhall.protocol.replies import RoomInfo
from turnhall.protocol.requests import Sought
from turnhall.room.messages import room_info
from turnhall.store.interface import Store, StoredMatch
from turnhall.store.interface import StoreError as StoreError
from turnhall.store.interface import store_away as store_away
from turnhall.store.records import AccountRecord
from turnhall.store.records import MatchSummary as MatchSummary

_ENTRIES_AT_ONCE = 1000


class FinishedMatch(MatchSummary, kw_only=True):
    """A whole match, secrets included. Its id is the permission to see it."""

    setup: Setup
    log: list[dict[str, Any]]
    fingerprints: list[tuple[int, int, str]] = []
    """Checksums of some positions, by which a replay notices that the rules have changed."""


class OwnMatch(MatchSummary, kw_only=True):
    """A finished match, with the seat of the player who asks."""

    seat: int


class Directory:
    """Looks things up for anyone who asks."""

    def __init__(
        self,
        remote: Remote,
        policy: Policy,
        barrier: Barrier,
        matches: Matches,
        lobby: Lobby,
        store: Store,
        identities: Identities,
    ) -> None:
        self.remote = remote
        self._policy = policy
        self._barrier = barrier
        self._matches = matches
        self._lobby = lobby
        self._store = store
        self._identities = identities
        self._bookmarks: Bookmarks = {}

    async def check_health(self) -> bool:
        return await self._barrier.check_health()

    async def was_pruned(self, match_id: str) -> bool:
        return await asyncio.to_thread(self._store.was_pruned, match_id)

    def games(self) -> list[GameInfo]:
        return [game_info(rules, name) for name, rules in self._policy.games.items()]

    def game(self, name: str, version: int | None = None) -> GameInfo:
        """This version if it is installed, or else the one for new matches."""
        catalog = self._policy.catalog
        if older := catalog.older.get(key := versioned_name(name, version or 0)):
            return game_info(older, key)
        return game_info(find_game(catalog.games, name), name)

    async def rooms(self, game: str | None, offset: int, limit: int) -> list[RoomInfo]:
        """Listed rooms, the oldest first."""
        return await self.remote.oldest_first(partial(self._listed, game, False), offset, limit)

    async def attended_rooms(self, game: str | None, sought: Sought | None) -> list[RoomInfo]:
        return await self.remote.oldest_first(
            partial(self._listed, game, True, sought=sought), 0, limits.ROOMS
        )

    @on_every_node("rooms.list")
    async def _listed(
        self, game: str | None, attended: bool, start: int, stop: int, sought: Sought | None = None
    ) -> list[tuple[float, RoomInfo]]:
        rooms = islice(self._lobby.search.listed(game, attended, sought), start, stop)
        return [(live.room.facts.created, room_info(live.room)) for live in rooms]

    def board_folders(self) -> dict[str, Path]:
        games, older = self._policy.catalog
        folders = {name: board_folder(rules) for name, rules in {**older, **games}.items()}
        return {name: folder for name, folder in folders.items() if folder}

    async def room_of(self, match_id: str) -> str | None:
        """The code of the room in which this match is running or held."""
        return self._matches.room_of(match_id) or await self.remote.peers.room_of(match_id)

    async def is_withheld(self, tournament_id: str | None) -> bool:
        """Whether only organisers may see the seeds, logs and replays of this tournament's matches."""
        return await asyncio.to_thread(is_withheld, self._store, tournament_id)

    def _open(self, match_id: str, viewer: AccountRecord | None) -> StoredMatch | None:
        """Every look inside a finished match begins here."""
        stored = self._store.open_match(match_id)
        is_organiser = viewer is not None and viewer.organiser
        if stored and not is_organiser and is_withheld(self._store, stored.record.summary.tournament):
            raise withheld()
        return stored

    async def replay(
        self, match_id: str, seat: int | None, start: int, viewer: AccountRecord | None = None
    ) -> Replay | None:
        def build() -> Replay | None:
            if (stored := self._open(match_id, viewer)) is None:
                return None
            record = stored.record
            if seat is not None and seat >= record.setup.seats:
                raise Refused(Code.BAD_MESSAGE, f"seat must be from 0 up to {record.setup.seats - 1}")
            try:
                rules = self._policy.catalog.rules_for(record.setup.game, record.setup.version)
            except RulesChanged as change:
                return Replay([], problem=str(change))
            if start and next(stored.entries(start - 1), None) is None:
                return Replay([])  # The page lies past the end, so there is no need to play up to it.
            recording = Recording(record.setup, record.summary.result, record.fingerprints, stored.entries)
            return replay_frames(rules, recording, seat, start, limits.REPLAY_PAGE_BYTES, self._bookmarks)

        return await asyncio.to_thread(build)

    async def finished_matches(self, game: str | None, before: str | None, limit: int) -> list[MatchSummary]:
        matches = await asyncio.to_thread(self._store.finished_matches, game, before, limit)
        return [match.public() for match in matches]

    async def matches_of(self, token: str, before: str | None, limit: int) -> list[OwnMatch]:
        """All that the token's holder has finished, private matches too."""
        player, _ = self._identities.redeem(token)
        matches = await asyncio.to_thread(self._store.player_matches, player.id, before, limit)
        return [
            OwnMatch(**msgspec.structs.asdict(match), seat=[one.id for one in match.players].index(player.id))
            for match in map(MatchSummary.public, matches)
        ]

    async def is_finished(self, match_id: str) -> bool:
        return await asyncio.to_thread(self._store.has_finished_match, match_id)

    async def exported_match(self, match_id: str, viewer: AccountRecord | None = None) -> bytes | None:
        """A FinishedMatch as JSON."""

        def read() -> bytes | None:
            stored = self._open(match_id, viewer)
            return _encoded(stored) if stored else None

        return await asyncio.to_thread(read)

    async def finished_match(
        self, match_id: str, viewer: AccountRecord | None = None
    ) -> FinishedMatch | None:
        def read() -> FinishedMatch | None:
            if (stored := self._open(match_id, viewer)) is None:
                return None
            return _with_log(stored, [*map(describe, stored.entries())])

        return await asyncio.to_thread(read)


def export_match(store: Store, match_id: str) -> bytes | None:
    """A FinishedMatch as JSON, for whoever can open the store, and so has nothing withheld."""
    stored = store.open_match(match_id)
    return _encoded(stored) if stored else None


def _encoded(stored: StoredMatch) -> bytes:
    """The log is encoded piece by piece, since as objects it is ten times larger."""
    entries, pieces = map(describe, stored.entries()), []
    while some := list(islice(entries, _ENTRIES_AT_ONCE)):
        pieces.append(msgspec.Raw(msgspec.json.encode(some)[1:-1]))
    return msgspec.json.encode(_with_log(stored, pieces))


def _with_log(stored: StoredMatch, log: list[Any]) -> FinishedMatch:
    record = stored.record
    fingerprints = [(each.step, each.checksum, each.fields) for each in record.fingerprints]
    summary = msgspec.structs.asdict(record.summary.public())
    return FinishedMatch(**summary, setup=record.setup, log=log, fingerprints=fingerprints)
