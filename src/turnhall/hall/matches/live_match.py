"""A match being played in the hall: its log goes to the store, its updates to viewers, its clocks run."""

import asyncio
import logging
from collections.abc import Callable, Collection
from functools import partial
from math import inf
from typing import Protocol

import msgspec

from turnhall import limits
from turnhall.common.signals import Signal
from turnhall.common.tasks import after_pending_input
from turnhall.engine.commands import Abandon, Abort, Command, Leave, Timeout
from turnhall.engine.errors import GameFault, Overrun
from turnhall.engine.feed import Feed, news
from turnhall.engine.fingerprint import Fingerprint, with_fingerprint
from turnhall.engine.match import FAULT_REASON
from turnhall.engine.result import Result
from turnhall.engine.stage import Start
from turnhall.hall.accounts.erasure import erase_from_match, without_notes
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches import kept_clocks
from turnhall.hall.matches.fingerprints import FingerprintBudget
from turnhall.hall.matches.recovery import record_of
from turnhall.hall.metrics import Metrics
from turnhall.hall.sessions.audience import Audience
from turnhall.hall.sessions.outbox import Outbox
from turnhall.hall.sessions.players import Deliver, Player
from turnhall.room.policies import is_slow
from turnhall.room.state import RoomMatch
from turnhall.store.records import ClockReading, MatchRecord, PlayerRecord

log = logging.getLogger(__name__)

DELIVERY_SECONDS = 60
"""How long a paced gateway may take to deliver a prompt before its clock starts anyway."""
PLAYBACK_SECONDS = 2.5
"""For each step since a seat's last move, its clock may be held this long, while that step is shown."""
_PLAYBACK_STEPS = 120
_NEAR_SECONDS = 3
"""A deadline further off gets no timer yet, as most are met and a timer costs as much as a move."""


class MatchListener(Protocol):
    """The room in which a match is played."""

    def match_changed_phase(self) -> None:
        """The match has been paused, resumed or decided, and its viewers are about to be told."""

    def clocks_read(self, reading: ClockReading) -> None:
        """This is to be stored, for the match to go on from after a restart."""

    def match_ended(self, live: "LiveMatch") -> None:
        """Its result has been handed to the store and to its viewers."""


class MatchNews:
    """What all of a hall's matches tell. Whatever a subscriber stores is in the same commit as its cause."""

    def __init__(self) -> None:
        self.ended = Signal[[MatchRecord, bool]]()
        """Gives the record with its result, and whether the match was rated."""
        self.prompted = Signal[["LiveMatch", int]]()
        """Gives the seat that has a new prompt, in a match whose clocks are set to hours."""


class LiveMatch:
    """The driver of one pure `Match`."""

    __slots__ = (
        "_asked", "_audience", "_barrier", "_clock", "_connected", "_feeds", "_fingerprinted",
        "_fingerprints", "_listener", "_loop", "_metrics", "_news", "_outbox", "_paced", "_rated", "_saved",
        "_seated", "_shared", "_shown_paused", "_spectator_feed", "_timer", "_timer_at", "_unseated",
        "id", "illegal", "match", "read_at", "room", "running", "seated",
    )  # fmt: skip

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        clock: Callable[[], float],
        barrier: Barrier,
        outbox: Outbox,
        metrics: Metrics,
        fingerprints: FingerprintBudget,
        match_news: MatchNews,
        shared: RoomMatch,
        listener: MatchListener,
        rated: bool,
    ) -> None:
        """The room reads `shared`, and only this class changes it."""
        record, match = shared.record, shared.match
        assert match is not None
        self.id = record.summary.id
        self.room = record.room
        self.match = match
        self.seated = shared.seated
        self.running = record.summary.result is None
        self.illegal = record.illegal.copy()
        self._loop = loop
        self._clock = clock
        self._barrier = barrier
        self._outbox = outbox
        self._metrics = metrics
        self._fingerprints = fingerprints
        self._news = match_news
        self._shared = shared
        self._listener = listener
        self._rated = rated
        self._saved = 0
        """How many entries of the log the stored record has. The rest are only in the journal."""
        self._fingerprinted = record.fingerprints[-1].step if record.fingerprints else -1
        self._shown_paused = match.paused
        self._feeds = [Feed(match, seat) for seat in range(match.setup.seats)]
        self._spectator_feed = Feed(match, None)
        self._seated: dict[Player, Feed] = {}
        self._connected: tuple[Feed, ...] = ()
        self._unseated: tuple[Player, ...] = ()
        self._audience: Audience | None = None
        self._paced: tuple[int, ...] = ()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = inf
        self._asked = match.stage.asked.copy() if is_slow(match.setup.options) else None
        """In a slow match, each seat's latest prompt that has been announced, also before a restart."""
        self.read_at = clock() if match.banks or self._asked else inf
        """When its clocks are next to be read, which is never if a restart may refill them."""
        barrier.reasons_to_always_commit += self.running and match.rules.secret_timing

    def set_viewers(self, members: Collection[Player], audience: Audience | None) -> None:
        """Call whenever one comes, goes or changes connection. Members without a seat watch."""
        feeds = dict(zip(self.seated, self._feeds, strict=True))
        self._seated = {member: feeds[member.id] for member in members if member.id in feeds}
        self._unseated = tuple([member for member in members if member.id not in feeds])
        self._audience, self._connected = audience, ()

    def _connect_feeds(self) -> tuple[Feed, ...]:
        """Work out where each feed goes. This waits until there is news, so that many arrivals share it."""
        self._paced = ()
        for player, feed in self._seated.items():
            if player.session:
                feed.address, feed.turns_only = player.session.deliver, player.session.turns_only
                self._connected += (feed,)
                if player.session.traits.paced:
                    self._paced += (self.seated.index(player.id),)
        spectators = [player.session.deliver for player in self._unseated if player.session]
        if self._audience and (address := self._audience.address()):
            spectators.append(address)
        if spectators:
            self._spectator_feed.address = partial(_deliver_to_all, spectators)
            self._connected += (self._spectator_feed,)
        return self._connected

    def begin(self) -> None:
        self._barrier.save_match(self.record())
        now = self._clock()
        try:
            self.match.begin(now, self._barrier.start)
        except GameFault:
            self._report_fault()
        self._publish(now)
        self.catch_up_fingerprint(now)

    def resume(self, show_viewers: Callable[[], None]) -> None:
        """Carry on from a replayed log. Nobody can tell which events arrived before, so none is resent."""
        for feed in self._feeds:
            feed.skip_events()
        show_viewers()
        self.match.start_clocks(self._barrier.start)
        self._publish(now := self._clock())
        if self.read_at < inf:  # The stored reading is still good.
            self.read_at = now + kept_clocks.seconds_to_next_reading(self.match, now)

    def apply(self, command: Command) -> None:
        """Run one command, or raise Refused."""
        now, match, barrier = self._clock(), self.match, self._barrier
        try:
            entry = match.apply(command, now, barrier.start)
        except GameFault:
            self._report_fault()
        else:
            barrier.journal(match.quoted_id, len(match.log) - 1, entry)
        self._publish(now)
        if match.stage.departed and self.running and self._shared.is_deserted(self.seated):
            self.apply(Abandon())
        elif now >= self._fingerprints.spent_until:
            self.catch_up_fingerprint(now)

    def catch_up_fingerprint(self, now: float, whatever_it_costs: bool = False) -> None:
        """Store one of the present position, if there is none yet and there is time for it."""
        affordable = whatever_it_costs or now >= self._fingerprints.spent_until
        if affordable and self.running and (fingerprint := self._add_fingerprint(now)):
            self._saved = -1  # The journal now has something that the stored record lacks.
            self._barrier.journal_fingerprint(self.match.quoted_id, msgspec.json.encode(fingerprint))

    def _add_fingerprint(self, now: float) -> Fingerprint | None:
        if self._fingerprinted == len(self.match.log):
            return None
        self._fingerprinted = len(self.match.log)
        try:
            fingerprint = self._fingerprints.take(self.match, now)
        except Overrun:
            self._report_fault()
            self.match.broken = True
            if self.running:
                self.apply(Abort(FAULT_REASON))
            return None
        if fingerprint:
            kept = with_fingerprint(self._shared.record.fingerprints, fingerprint)
            self._shared.record = msgspec.structs.replace(self._shared.record, fingerprints=kept)
        return fingerprint

    def count_illegal(self, seat: int) -> None:
        if self.illegal:
            self.illegal[seat] += 1
            self._shared.record = msgspec.structs.replace(self._shared.record, illegal=self.illegal.copy())
            if sum(self.illegal) <= limits.SAVED_ILLEGAL_MOVES:
                self._barrier.save_match(self.record())

    def erase(self, player_id: str) -> None:
        self._shared.record = erase_from_match(self._shared.record, player_id)
        self.match.log.rewrite(without_notes(self.match.log.entries(), self.seated.index(player_id)))
        if self.running:  # A match that is over is rewritten with the rest of history.
            self._barrier.save_match(self.record())

    def show(self, player: Player) -> None:
        """Send the present state to a viewer who has just arrived or come back."""
        if player.session is None:
            return
        feed = self._seated.get(player, self._spectator_feed)
        if feed.seat is None:
            feed.skip_events()
        now = self._clock()
        try:
            self._outbox.reply(
                player.session, feed.history(now) if player.session.history else feed.current(now)
            )
        except GameFault:
            self._report_fault()
            self._publish(now)

    def hold_clock(self, seat: int, prompt_id: int) -> None:
        """Delay a prompt's clock once for playback, but not in a rated match, where a bot would think on."""
        prompt = self.match.stage.prompts.get(seat)
        if not prompt or prompt.id != prompt_id or prompt.until_wake or prompt.held or self._rated:
            return
        if prompt.start.at <= self._clock():
            steps = self.match.log.steps_since_move(seat, _PLAYBACK_STEPS)
            prompt.held, prompt.start = True, Start(prompt.start.at + steps * PLAYBACK_SECONDS)

    def delivered(self, seat: int, prompt_id: int) -> None:
        prompt = self.match.stage.prompts.get(seat)
        if prompt and prompt.id == prompt_id and not prompt.until_wake:
            now = self._clock()
            if now < prompt.start.at < inf:  # Its clock has been waiting for this delivery.
                prompt.start = Start(now)
                self._set_timer(now)
                if prompt.held and self._correct_shown_clocks(but=seat):
                    self._publish(now)

    def _correct_shown_clocks(self, but: int | None = None) -> bool:
        """Viewers count down by themselves, so they need an update after a clock has stood still."""
        if not self.match.banks or self.match.banks.secret:
            return False
        for feed in (*self._feeds, self._spectator_feed):
            if but is None or feed.seat != but:
                feed.more = feed.more[0], None
        return True

    def read_clocks(self, now: float) -> None:
        self.read_at = now + kept_clocks.seconds_to_next_reading(self.match, now)
        if reading := kept_clocks.read_clocks(self.match, now):
            self._listener.clocks_read(reading)

    def give_time_back(self) -> None:
        """After an outage of the store, treat the clocks as a restart would, and repeat the open prompts."""
        for clock in self.match.stage.clocks():
            kept_clocks.set_with_grace(clock, clock.left(self._clock()) if self.read_at < inf else inf)
        self._correct_shown_clocks()
        self.match.start_clocks(self._barrier.start)
        for player, feed in self._seated.items():
            if feed.seat in self.match.stage.prompts:
                self.show(player)
        self._publish(self._clock())

    def wind_timer(self, now: float) -> None:
        """Call at least once a second. A timer that has fired stays until the next deadline is noted."""
        if -inf < self._timer_at <= now + _NEAR_SECONDS and self._timer is None:
            self._timer = self._loop.call_later(self._timer_at - now, self._on_timer)

    def suspend(self) -> None:
        """Let no clock run out from now on, as the server is stopping."""
        if self._timer:
            self._timer.cancel()
        self._timer_at = -inf

    def record(self) -> MatchRecord:
        self._saved = len(self.match.log)
        return record_of(self.match, self._shared.record)

    @property
    def players(self) -> list[PlayerRecord]:
        return self._shared.record.summary.players

    @property
    def unsaved(self) -> bool:
        return self._saved < len(self.match.log)

    def _report_fault(self) -> None:
        log.exception("Match %s of %s is aborted", self.id, self.match.setup.game)

    def _publish(self, now: float) -> None:
        match = self.match
        if (match.result is not None and self.running) or match.paused is not self._shown_paused:
            self._shown_paused = match.paused
            self._listener.match_changed_phase()
        feeds = self._connected or self._connect_feeds()
        if match.only_for is not None:
            feeds = self._feeds_of(match.only_for)
        try:
            news(match, feeds, now, self._barrier.outbox())
        except GameFault:
            self._report_fault()
            self._listener.match_changed_phase()
            news(match, self._connected, now, self._barrier.outbox())
        if match.result is not None:
            if self.running:
                self._report_end(match.result)
                self._end()
            return
        if self.read_at < inf:
            self.read_at = min(self.read_at, now + kept_clocks.GRACE_SECONDS)
            if self._asked:
                self._announce_prompts(self._asked)
        if self._paced:
            self._await_delivery(now)
        if now + match.stage.shortest < self._timer_at:
            self._set_timer(now)

    def _announce_prompts(self, asked: list[int]) -> None:
        for seat, prompt in self.match.stage.prompts.items():
            if prompt.id > asked[seat]:
                asked[seat] = prompt.id
                self._news.prompted(self, seat)

    def _feeds_of(self, seat: int) -> tuple[Feed, ...]:
        return tuple([feed for feed in self._connected if feed.seat == seat])

    def _end(self) -> None:
        self.running = False
        self._barrier.reasons_to_always_commit -= self.match.rules.secret_timing
        self.suspend()
        if (now := self._clock()) >= self._fingerprints.spent_until:  # Otherwise its result must do.
            self._add_fingerprint(now)
        self._barrier.save_match(record := self.record())
        self._news.ended(record, self._rated)
        self._listener.match_ended(self)

    def _report_end(self, result: Result) -> None:
        """The log gets neither the id, which opens a private replay, nor the names, which can be erased."""
        setup, ending = self.match.setup, result.ending
        self._metrics.finished(setup.game, ending).inc()
        facts = {"game": setup.game, "ending": ending, "seats": setup.seats, "moves": self.match.moves_made}
        log.info("A match of %s has ended: %s", setup.game, ending, extra=facts)

    def _await_delivery(self, now: float) -> None:
        for seat in self._paced:
            prompt = self.match.stage.prompts.get(seat)
            if prompt and prompt.start is self._barrier.start and not prompt.until_wake:
                prompt.start = Start(now + DELIVERY_SECONDS)

    def _set_timer(self, now: float) -> None:
        """The timer only ever moves earlier. One that fires too soon is cheaper than one for each move."""
        seconds = inf if self.match.paused else self.match.stage.check_again_in(now)
        if now + seconds < self._timer_at:
            if self._timer:
                self._timer.cancel()
            self._timer, self._timer_at = None, now + seconds
            self.wind_timer(now)

    def _on_timer(self) -> None:
        """An answer that has arrived by now is not late."""
        after_pending_input(self._loop, self._expire)

    def _expire(self) -> None:
        if self._timer_at == -inf:
            return
        self._timer_at = inf
        if self._barrier.failing:  # Moves are being refused, so nobody is late.
            return
        now = self._clock()
        while command := self.match.stage.due(now):
            if isinstance(command, Timeout) and self._leaves_on_timeout(command.seat):
                self.apply(Leave(command.seat, "timeout"))
            else:
                self.apply(command)
        self._set_timer(now)

    def _leaves_on_timeout(self, seat: int) -> bool:
        impatient = any(player.timeout_leaves for player, feed in self._seated.items() if feed.seat == seat)
        return impatient and self.match.is_playing(seat)


def _deliver_to_all(spectators: list[Deliver], update: bytes) -> None:
    for deliver in spectators:
        deliver(update)
