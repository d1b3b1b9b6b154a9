"""The commit barrier: nothing is shown before all that came before it is on disk.

How it works
------------

The hall changes its memory at once, and never waits for the disk. It hands the barrier two things: what
must be stored, and what must be sent. Both gather in a *group*.

    gathering          closed, and committed on a thread          released
    +-----------+      +-----------+                              +-----------+
    | group n+1 |  ->  |  group n  |  -- one sync for all of it ->| its output goes out, in order
    +-----------+      +-----------+                              +-----------+

One group at a time is committed, while the next one gathers. A group closes as soon as the one before it
is on disk, so an idle server commits each move alone, and a busy one commits hundreds together. All output
takes this way, errors included. So a client can never have seen something that a crash would undo.

Clocks. A prompt's time must not run before its player can see it. The prompts of one group share one
`Start`, which is filled in as the group is released.

The journal. A move is stored as one entry of an append-only journal, which is far cheaper than rewriting
its match. When the journal has grown long, the whole logs of the live matches are stored, and it is emptied.

Failure. A group that fails to commit is tried again until it succeeds, and the hall refuses requests
meanwhile. Memory is never rolled back, so it never has to be reconciled with the disk. An idle barrier
commits an empty group about once a second, to notice a store that is gone or hung before somebody moves.

Secret timing. A reply that waits for the disk is slower than one that does not. A player who keeps asking
for anything could tell from one slow answer that somebody had made a secret move. So while such a game
runs, every group is committed, whether or not it has changes.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from math import inf
from typing import Any, Protocol

from msgspec import Raw

from turnhall.common.signals import Signal
from turnhall.common.tasks import after_pending_input
from turnhall.engine.errors import Code, Refused
from turnhall.engine.stage import Start
from turnhall.hall.durability.committer import Committer
from turnhall.hall.metrics import Metrics
from turnhall.store.interface import FINGERPRINT, Changes
from turnhall.store.records import MatchRecord, RoomRecord

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
STALL_SECONDS = 0.1
"""A commit that has taken this long is holding up play, so the clocks wait for it."""
HUNG_SECONDS = 3
"""A commit that has taken this long makes the server unhealthy."""
PROBE_SECONDS = 1
"""A write that is this recent proves that the disk works."""
JOURNAL_ENTRIES = 50_000
"""The journal is trimmed at this length, or later if that would only move most of it elsewhere."""

_FILLER = b'""', 0, b"0"
"""A journal entry that belongs to no match, and only makes the store write."""
_NOTHING = Changes()

Calls = list[Any]
"""A callback, its argument, the next callback and so on."""


class LiveLogs(Protocol):
    """What the barrier needs to empty its journal."""

    def unsaved_matches(self) -> Iterable[MatchRecord]:
        """Every live match that has entries in the journal."""

    def unsaved_log_length(self) -> int:
        """How many entries their logs have in all."""


class Barrier:
    """Gathers changes into commits, and holds back all output until its commit is on disk."""

    def __init__(
        self,
        committer: Committer,
        loop: asyncio.AbstractEventLoop,
        clock: Callable[[], float],
        logs: LiveLogs,
        journal_length: int,
        metrics: Metrics,
    ) -> None:
        self.failing = False
        self.stopping = False
        self.recovered = Signal[[]]()
        """Tells that a failing store works again."""
        self.reasons_to_always_commit = 0
        """While this is above 0, even a group without changes is committed."""
        self.start = Start()
        """The clocks that share this start to run once the present group has been released."""
        self._clock = clock
        self._loop = loop
        self._logs = logs
        self._committer = committer
        self._journal_length = journal_length
        self._trim_at = JOURNAL_ENTRIES
        self._busy = False  # A group is being committed, or is about to be.
        self._may_wait = True  # Nothing in the present group has asked for it to close.
        self._journal: list[bytes | int] = []  # The parts of all entries are formatted in one go.
        self._fingerprints = 0  # So many of those entries are not commands.
        self._matches: dict[str, MatchRecord] = {}
        self._rooms: dict[str, Callable[[], RoomRecord | None]] = {}
        self._others: Changes | None = None
        self._releases: Calls = []
        self._linger: asyncio.TimerHandle | None = None
        self._closed = False
        self._metrics = metrics
        self._committing_since = inf
        self._hang_logged = False
        self._written_at = -inf  # This is when a commit last proved that the disk takes writes.
        self._must_write = False
        self._health_checks: set[asyncio.Event] = set()

    def journal(self, quoted_id: bytes, position: int, entry: bytes) -> None:
        """Add one entry to the journal. The match's id and the entry are JSON already."""
        self._journal += quoted_id, position, entry
        if self._may_wait:
            self._wake()

    def journal_fingerprint(self, quoted_id: bytes, fingerprint: bytes) -> None:
        self._fingerprints += 1
        self.journal(quoted_id, FINGERPRINT, fingerprint)

    def save_match(self, record: MatchRecord) -> None:
        self._matches[record.summary.id] = record
        self._wake()

    def save_room(self, code: str, record: Callable[[], RoomRecord | None]) -> None:
        """The record is taken when the group closes, so that many changes cost one write."""
        self._rooms[code] = record
        self._wake()

    def changes(self) -> Changes:
        """The present group's changes, to add an account or a tournament to."""
        self._others = self._others or Changes()
        self._wake()
        return self._others

    def trim_journal(self) -> None:
        """Empty the journal with the present group, since it holds something that must not be kept."""
        self._trim_at = 0
        self.changes()

    def then(self, callback: Callable[[Any], None], argument: Any) -> None:
        """Call this once everything so far is on disk."""
        self._releases += callback, argument
        if self._may_wait:
            self._wake()

    def outbox(self) -> Calls:
        """Returns the present group's list of calls, to add many as `then` would. Do not keep it."""
        if self._may_wait:
            self._wake()
        return self._releases

    def unhurried(self, seconds: float, work: Callable[[], None]) -> None:
        """Do work whose output may wait so long for more. Anything else still closes the group at once."""
        # Where timing is secret, an early answer would tell of somebody's move.
        if not self._may_wait or self.reasons_to_always_commit:
            work()
            return
        self._may_wait = False  # Now nothing that the work adds can close the group.
        try:
            work()
        finally:
            self._may_wait = True
            self._linger = self._linger or self._loop.call_later(seconds, self._wake)

    async def passed(self) -> None:
        """Wait until everything so far is on disk."""
        released = asyncio.Event()
        self.then(asyncio.Event.set, released)
        await released.wait()

    @asynccontextmanager
    async def durably(self) -> AsyncIterator[None]:
        """For work that is done without a session. It ends only once all that it did or saw is on disk."""
        self.check_available()
        try:
            yield
        except Refused:  # A refusal can tell of something that is not stored yet, too.
            await self.passed()
            raise
        await self.passed()

    @property
    def available(self) -> bool:
        return not (self.failing or self.stopping)

    def check_available(self) -> None:
        if not self.available:
            why = "is stopping" if self.stopping else "cannot save just now"
            raise Refused(Code.UNAVAILABLE, f"the server {why}; try again shortly")

    def is_stalled(self) -> bool:
        return self._loop.time() - self._committing_since > STALL_SECONDS

    @property
    def healthy(self) -> bool:
        return not self.failing and self._loop.time() - self._committing_since < HUNG_SECONDS

    async def check_health(self) -> bool:
        """Tries the store, since a disk that hangs shows only when it is written to."""
        if not self.healthy:
            return False
        self._must_write |= self._loop.time() - self._written_at > PROBE_SECONDS
        self.changes()
        answered = asyncio.Event()
        self.then(asyncio.Event.set, answered)
        self._health_checks.add(answered)
        try:
            await asyncio.wait_for(answered.wait(), HUNG_SECONDS)
        except TimeoutError:
            return False
        finally:
            self._health_checks.discard(answered)
        return not self.failing

    def probe(self) -> None:
        """Call this about once a second."""
        if not self._busy:
            self.changes()
        elif not (self.healthy or self.failing or self._hang_logged):
            log.error("The store does not answer, and play waits for it")
            self._hang_logged = True

    def stop_taking(self) -> None:
        """From now on, requests are refused. What has been taken is still committed."""
        self.stopping = True

    def close(self) -> None:
        self._closed = True
        self._committer.close()

    def _wake(self) -> None:
        if self._may_wait:
            self._may_wait = False
            if not self._busy:
                self._busy = True
                self._loop.call_soon(self._close_group)

    def _go_on(self) -> None:
        if self._may_wait:
            self._busy = False
        else:
            self._close_group()

    def _close_group(self) -> None:
        if self._linger:
            self._linger.cancel()
            self._linger = None
        if self._journal:
            self._metrics.commands.inc(len(self._journal) // 3 - self._fingerprints)
        if (self._must_write or (self.reasons_to_always_commit and self._releases)) and not self._journal:
            self.journal(*_FILLER)
        self._must_write = False
        releases, self._releases = self._releases, []
        releases += self._start_clocks, self.start
        self.start, self._may_wait = Start(), True
        if self._journal or self._matches or self._rooms or self._others:
            self._committing_since = self._loop.time()
            self._commit(self._take_changes(), releases)
        else:
            self._busy = False
            _release(releases)

    def _start_clocks(self, start: Start) -> None:
        start.at = self._clock()

    def _take_changes(self) -> Changes:
        entries = len(self._journal) // 3
        self._journal_length += entries - self._fingerprints
        self._fingerprints = 0
        if 0 < self._trim_at <= self._journal_length:
            self._trim_at = max(JOURNAL_ENTRIES, 2 * self._logs.unsaved_log_length())
        trim = self._trim_at <= self._journal_length
        if trim:
            self._matches.update((record.summary.id, record) for record in self._logs.unsaved_matches())
            self._journal_length, self._trim_at = 0, JOURNAL_ENTRIES
        changes = self._others or Changes()
        template = b",".join([b"[%b,%d,%b]"] * entries)
        changes.journal = [Raw(template % tuple(self._journal))] if entries else []
        changes.matches, changes.trim_journal = [*self._matches.values()], trim
        changes.rooms = {code: record() for code, record in self._rooms.items()}
        self._journal, self._matches, self._rooms, self._others = [], {}, {}, None
        return changes

    def _commit(self, changes: Changes, releases: Calls) -> None:
        def done(error: Exception | None) -> None:
            if error:
                if not self.failing:
                    log.error("The store is failing, and play waits for it: %s", error)
                self.failing = True
                for check in self._health_checks:
                    check.set()
                self._loop.call_later(RETRY_SECONDS, self._commit, changes, releases)
                return
            if changes.journal or changes != _NOTHING:
                self._written_at = self._loop.time()
                self._metrics.commit_seconds.observe(self._written_at - self._committing_since)
            self._committing_since = inf
            _release(releases)
            # The requests that this release prompts join the next group, which makes a move 12% cheaper.
            after_pending_input(self._loop, self._go_on)
            if self.failing or self._hang_logged:
                log.warning("The store works again")
                self._hang_logged = False
            if self.failing:
                self.failing = False
                self.recovered()

        if not self._closed:
            self._committer.commit(changes, done)


def _release(releases: Calls) -> None:
    items = iter(releases)
    for callback, argument in zip(items, items, strict=True):
        try:
            callback(argument)
        except Exception:  # One broken connection must not hold back the rest of the group.
            log.exception("Output could not be delivered")
