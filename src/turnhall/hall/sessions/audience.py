"""Output to a room's watchers, which its players should not have to wait for.

- A few watchers are sent each reply at once. For more, replies queue up and go out in slices.
- Nothing overtakes the queue: a watcher who is to be answered directly is first sent all that is owed.
- A long queue has updates merged, which skips views but never an event.
"""

import asyncio
import logging
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from turnhall.engine.updates import merge_updates
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.sessions.players import Deliver, Player, Session

log = logging.getLogger(__name__)

AT_ONCE = 16
SLICE = 128
PAUSE_SECONDS = 0.002
MOST_SLICES = 500
"""With more than this owed, updates are merged and the slices grow, until the audience keeps up."""


class Audiences:
    """All of a hall's audiences that still owe their watchers something. One may outlast its room."""

    def __init__(self, loop: asyncio.AbstractEventLoop, barrier: Barrier) -> None:
        self.loop = loop
        self.barrier = barrier
        self.owing: set[Audience] = set()

    def catch_up(self, session: Session | None) -> None:
        """Call before answering a session directly."""
        if session and session.has_watched:
            self.barrier.then(self._send_owed, session)

    def flush(self) -> None:
        for audience in self.owing:
            audience.send(audience.owed)

    def _send_owed(self, session: Session) -> None:
        for audience in self.owing:
            audience.send_owed(session)


class _Present(NamedTuple):
    """The watchers' sessions at one moment."""

    direct: list[Session]
    """Gateways that watch for a whole wire, whose clients need every view."""
    queued: frozenset[Session]


@dataclass(slots=True)
class _Parcel:
    """One message in the queue, with the sessions that have yet to get it."""

    texts: list[bytes]
    """One reply, or a run of updates that go as one."""
    waiting: set[Session]
    takes_updates_for: frozenset[Session] | None

    def close(self) -> bytes:
        """Take no more updates, and return what is to be sent."""
        self.takes_updates_for = None
        if len(self.texts) > 1:
            self.texts = [merge_updates(self.texts)]
        return self.texts[0]


class Audience:
    """The watchers of one room, and the queue of what they are owed."""

    __slots__ = ("_audiences", "_parcels", "_present", "owed", "watchers")

    def __init__(self, audiences: Audiences) -> None:
        self.owed = 0
        """How many sends the queue holds."""
        self._audiences = audiences
        self.watchers: dict[str, Player] = {}
        self._present: _Present | None = None
        self._parcels = deque[_Parcel]()

    def add(self, player: Player) -> None:
        self.watchers[player.id] = player

    def remove(self, player_id: str) -> bool:
        return self.watchers.pop(player_id, None) is not None

    def changed(self) -> None:
        """Call whenever a watcher comes, goes or changes connection."""
        self._present = None

    def address(self) -> Deliver | None:
        """Returns a function that sends a match's update to those who are watching now."""
        self._present = self._present or self._gather()
        return partial(self._post, self._present, True) if any(self._present) else None

    def tell(self, text: bytes, but: str | None) -> None:
        present = self._present = self._present or self._gather()
        if but in self.watchers:
            present = self._gather(but)
        self._audiences.barrier.then(partial(self._post, present, False), text)

    def send(self, quota: int) -> None:
        while self._parcels and (quota or not self.owed):
            waiting, text = self._parcels[0].waiting, self._parcels[0].close()
            for _ in range(min(quota, len(waiting))):
                quota, self.owed = quota - 1, self.owed - 1
                _deliver(waiting.pop(), text)
            if not waiting:
                self._parcels.popleft()

    def send_owed(self, session: Session) -> None:
        for parcel in self._parcels:
            if session in parcel.waiting:
                parcel.waiting.remove(session)
                self.owed -= 1
                _deliver(session, parcel.close())

    def _gather(self, but: str | None = None) -> _Present:
        """Collect the sessions. This waits until they are needed, so that many arrivals share it."""
        sessions = [one.session for one in self.watchers.values() if one.session and one.id != but]
        for session in sessions:
            session.has_watched = True
        direct = [session for session in sessions if session.traits.cannot_reconnect]
        return _Present(direct, frozenset(sessions).difference(direct))

    def _post(self, present: _Present, is_update: bool, text: bytes) -> None:
        direct, queued = present
        for session in direct:
            _deliver(session, text)
        if len(queued) <= AT_ONCE and not self._parcels:
            for session in queued:
                _deliver(session, text)
        elif is_update and self.owed > SLICE * MOST_SLICES and self._parcels[-1].takes_updates_for is queued:
            self._parcels[-1].texts.append(text)
        else:
            self._parcels.append(_Parcel([text], set(queued), queued if is_update else None))
            self.owed += len(queued)
            if self not in self._audiences.owing:
                self._audiences.owing.add(self)
                self._audiences.loop.call_soon(self._send_slice)

    def _send_slice(self) -> None:
        if self._audiences.barrier.stopping:  # The hall sends the rest as it stops.
            return
        self.send(max(SLICE, self.owed // MOST_SLICES))
        if self._parcels:
            self._audiences.loop.call_later(PAUSE_SECONDS, self._send_slice)
        else:
            self._audiences.owing.remove(self)


def _deliver(session: Session, text: bytes) -> None:
    try:
        session.deliver(text)
    except Exception:  # One broken connection must not hold back the others.
        log.exception("Output could not be delivered")
