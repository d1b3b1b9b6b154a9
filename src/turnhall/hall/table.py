"""A match being played in the hall: its log goes to the store, its updates to viewers, its clocks run."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from math import inf

import msgspec

from turnhall.engine.commands import Command
from turnhall.engine.errors import GameFault
from turnhall.engine.feed import Feed
from turnhall.engine.match import Match
from turnhall.engine.stage import Clock
from turnhall.hall.context import Context
from turnhall.hall.players import Player
from turnhall.protocol.replies import Identity, Seating
from turnhall.store.records import MatchRecord

log = logging.getLogger(__name__)


class Table:
    def __init__(
        self, context: Context, match: Match, record: MatchRecord, on_end: Callable[["Table"], None]
    ) -> None:
        self.id = record.summary.id
        self.match = match
        self.seats = {player.id: seat for seat, player in enumerate(record.summary.players)}
        self.seating = Seating(self.id, [Identity(p.id, p.name, p.bot) for p in record.summary.players])
        self.running = record.summary.result is None
        self._context = context
        self._record = record
        self._on_end = on_end
        self._journaled = len(record.log)
        self._saved = 0
        self._feeds = [Feed(match, self.id, seat) for seat in range(match.setup.seats)]
        self._spectator_feed = Feed(match, self.id, None)
        self._seated: list[tuple[Feed, Player]] = []
        self._spectators: list[Player] = []
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = inf

    def set_viewers(self, members: Collection[Player], watchers: Collection[Player]) -> None:
        """Members without a seat watch, like anyone else."""
        self._seated = [(self._feeds[self.seats[m.id]], m) for m in members if m.id in self.seats]
        self._spectators = [*(m for m in members if m.id not in self.seats), *watchers]

    def begin(self) -> None:
        self._context.barrier.save_match(self.record())
        now = self._context.clock()
        try:
            self.match.begin(now)
        except GameFault:
            self._report_fault()
        self._publish(now)

    def resume(self) -> None:
        """Carry on from a replayed log. Nobody can tell which events arrived before, so none is resent."""
        for feed in self._feeds:
            feed.skip_events()
        self._publish(self._context.clock())

    def apply(self, command: Command) -> None:
        """Run one command, or raise Refused."""
        now = self._context.clock()
        try:
            self.match.apply(command, now)
        except GameFault:
            self._report_fault()
        self._publish(now)

    def show(self, player: Player) -> None:
        """Send the present state to a viewer who has just arrived or come back."""
        if player.session is None:
            return
        feed = next((feed for feed, seated in self._seated if seated is player), self._spectator_feed)
        if feed.seat is None:
            feed.skip_events()
        now = self._context.clock()
        try:
            self._context.send(player, feed.history(now) if player.session.history else feed.current(now))
        except GameFault:
            self._report_fault()
            self._publish(now)

    def give_time_back(self) -> None:
        """Restart every clock in full, and repeat the open prompts."""
        for clock in self.match.stage.clocks():
            clock.reset()
            self.match.stage.new_clocks.append(clock)
        for feed, player in self._seated:
            if feed.seat in self.match.stage.prompts:
                self.show(player)
        self._publish(self._context.clock())

    def suspend(self) -> None:
        """Let no clock run out from now on, as the server is stopping."""
        if self._timer:
            self._timer.cancel()
        self._timer_at = -inf

    def record(self) -> MatchRecord:
        self._saved = len(self.match.log)
        return msgspec.structs.replace(self._record, log=self.match.log.copy())

    @property
    def unsaved(self) -> bool:
        return self._saved < len(self.match.log)

    def _report_fault(self) -> None:
        log.exception("Match %s is aborted", self.id)

    def _publish(self, now: float) -> None:
        match, barrier = self.match, self._context.barrier
        try:
            self._send_updates(now)
        except GameFault:
            self._report_fault()
            self._send_updates(now)
        if match.result is not None:
            if self.running:
                self._end()
            return
        while self._journaled < len(match.log):
            barrier.journal((self.id, self._journaled, match.log[self._journaled]))
            self._journaled += 1
        if match.stage.new_clocks:
            barrier.then(self._start_clocks, match.take_clocks())

    def _send_updates(self, now: float) -> None:
        only_for, then = self.match.only_for, self._context.barrier.then
        for feed, player in self._seated:
            if player.session and (only_for is None or only_for == feed.seat) and (update := feed.news(now)):
                then(player.session.deliver, update)
        if self._spectators and only_for is None and (update := self._spectator_feed.news(now)):
            for player in self._spectators:
                self._context.send(player, update)

    def _end(self) -> None:
        self.running = False
        self.suspend()
        summary = msgspec.structs.replace(self._record.summary, ended=time.time(), result=self.match.result)
        self._record = msgspec.structs.replace(self._record, summary=summary)
        self._context.barrier.save_match(self.record())
        self._on_end(self)

    def _start_clocks(self, clocks: list[Clock]) -> None:
        now = self._context.clock()
        self.match.start_clocks(clocks, now)
        for clock in clocks:
            if clock.deadline < self._timer_at:
                self._set_timer(now)

    def _set_timer(self, now: float) -> None:
        """The timer only ever moves earlier. One that fires too soon is cheaper than one for each move."""
        if self._timer:
            self._timer.cancel()
        self._timer, self._timer_at = None, self.match.deadline
        if self._timer_at < inf:
            self._timer = self._context.loop.call_later(self._timer_at - now, self._on_timer)

    def _on_timer(self) -> None:
        self._timer, self._timer_at = None, inf
        if self._context.barrier.failing:  # moves are being refused, so nobody is late
            return
        now = self._context.clock()
        while command := self.match.due(now):
            self.apply(command)
        self._set_timer(now)
