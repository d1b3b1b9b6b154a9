"""Sets up a room's next match, and makes any match a live one."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from turnhall import limits
from turnhall.engine.match import Match
from turnhall.engine.setup import new_setup
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.ids import new_match_id, new_seed
from turnhall.hall.matches.fingerprints import FingerprintBudget
from turnhall.hall.matches.live_match import LiveMatch, MatchListener
from turnhall.hall.matches.registry import Matches
from turnhall.hall.metrics import Metrics
from turnhall.hall.policy import Policy
from turnhall.hall.sessions.outbox import Outbox
from turnhall.room.seating import seat_order
from turnhall.room.settings import RoomSettings
from turnhall.room.state import Room, RoomMatch
from turnhall.store.records import MatchRecord, MatchSummary


class Dealer:
    """Supplies what a pure room cannot: a match's id, its seed, the time, and a place among the running."""

    def __init__(
        self,
        policy: Policy,
        loop: asyncio.AbstractEventLoop,
        clock: Callable[[], float],
        barrier: Barrier,
        outbox: Outbox,
        metrics: Metrics,
        matches: Matches,
    ) -> None:
        self._policy = policy
        self._barrier = barrier
        self._matches = matches
        fingerprints = FingerprintBudget(policy.fingerprints)
        self._new_live = partial(LiveMatch, loop, clock, barrier, outbox, metrics, fingerprints, matches.news)

    def deal(self, room: Room) -> RoomMatch:
        """Raises GameFault or Refused if the game cannot deal."""
        facts, settings = room.facts, room.settings
        assert isinstance(settings, RoomSettings)
        by_id = {player.id: player for player in room.players()}
        players = [by_id[player_id] for player_id in seat_order(room)]
        seed = (facts.fixture and facts.fixture.seed) or new_seed()
        lists = self._policy.lists.get(facts.game, {})
        setup = new_setup(settings.rules, settings.options, len(players), seed, lists, limits.MATCH_STEPS)
        summary = MatchSummary(new_match_id(), facts.game, players, time.time())
        record = MatchRecord(summary, facts.code, not facts.private and facts.password is None, setup)
        if facts.fixture and facts.match:
            summary.id, summary.tournament = facts.match, facts.fixture.tournament
            record.listed, record.illegal = not facts.fixture.private, [0] * len(players)
        if on_deal := self._policy.on_deal:
            self._barrier.then(partial(on_deal, facts.code), setup)
        return RoomMatch(record, Match(settings.rules, setup, summary.id))

    def make_live(self, match: RoomMatch, listener: MatchListener, rated: bool) -> LiveMatch:
        live = self._new_live(match, listener, rated)
        if live.running:
            self._matches.running[live.id] = live
        return live
