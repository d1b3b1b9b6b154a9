"""Output to a room's watchers, which its players should not have to wait for.

A few watchers are sent each reply at once. For more, replies queue up, in order, and go out in slices
with a pause between. A queue that is long has updates merged, which skips views but never an event.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import msgspec

from turnhall.engine.updates import Update
from turnhall.hall.context import Context
from turnhall.hall.players import Deliver, Player, Session

AT_ONCE = 16
SLICE = 128
PAUSE_SECONDS = 0.002
MOST_SLICES = 500
"""With more than this owed, updates are merged and the slices grow, until the crowd keeps up."""

_decode_update = msgspec.json.Decoder(Update).decode


@dataclass(slots=True)
class _Parcel:
    texts: list[bytes]
    """One reply, or a run of updates that go as one."""
    waiting: set[Session]
    takes_updates_for: frozenset[Session] | None

    def sealed(self) -> bytes:
        self.takes_updates_for = None
        if len(self.texts) > 1:
            updates = [_decode_update(text) for text in self.texts]
            events = [bytes(update.events)[1:-1] for update in updates]
            updates[-1].events = msgspec.Raw(b"[%b]" % b",".join(filter(None, events)))
            self.texts = [msgspec.json.encode(updates[-1])]
        return self.texts[0]


class Crowd:
    __slots__ = ("_context", "_owed", "_parcels", "_present", "_sending", "_watchers")

    def __init__(self, context: Context, watchers: Mapping[str, Player]) -> None:
        self._context = context
        self._watchers = watchers
        self._present: frozenset[Session] | None = None
        self._parcels = deque[_Parcel]()
        self._owed = 0
        self._sending = False

    def changed(self) -> None:
        """Call whenever a watcher comes, goes or changes connection."""
        self._present = None

    def address(self) -> Deliver | None:
        """For a match's updates, to those who are watching now."""
        present = self._sessions()
        return partial(self._post, present, True) if present else None

    def tell(self, text: bytes, but: Player | None) -> None:
        present = self._sessions()
        if but and but.session in present:
            present -= {but.session}
        if present:
            self._context.barrier.then(partial(self._post, present, False), text)

    def catch_up(self, player: Player) -> None:
        """Call before sending a watcher anything directly, which must not overtake the queue."""
        if player.session and player.id in self._watchers:
            self._context.barrier.then(self._send_owed, player.session)

    def _sessions(self) -> frozenset[Session]:
        if self._present is None:  # not before it is needed, so that a crowd's arrival costs only its size
            self._present = frozenset(player.session for player in self._watchers.values() if player.session)
        return self._present

    def _post(self, present: frozenset[Session], is_update: bool, text: bytes) -> None:
        far_behind = self._owed > SLICE * MOST_SLICES
        if len(present) <= AT_ONCE and not self._parcels:
            for session in present:
                session.deliver(text)
        elif is_update and far_behind and self._parcels[-1].takes_updates_for is present:
            self._parcels[-1].texts.append(text)
        else:
            self._parcels.append(_Parcel([text], set(present), present if is_update else None))
            self._owed += len(present)
            self._go_on(0)

    def _go_on(self, seconds: float) -> None:
        if self._parcels and not self._sending:
            self._sending = True
            self._context.loop.call_later(seconds, self._send_slice)

    def _send_slice(self) -> None:
        if self._context.barrier.stopping:  # another node may be showing them a later state
            return
        quota = max(SLICE, self._owed // MOST_SLICES)
        try:
            while quota and self._parcels:
                waiting, text = self._parcels[0].waiting, self._parcels[0].sealed()
                while quota and waiting:
                    quota, self._owed = quota - 1, self._owed - 1
                    waiting.pop().deliver(text)
                if not waiting:
                    self._parcels.popleft()
        finally:
            self._sending = False
            self._go_on(PAUSE_SECONDS)

    def _send_owed(self, session: Session) -> None:
        for parcel in self._parcels:
            if session in parcel.waiting:
                parcel.waiting.remove(session)
                self._owed -= 1
                session.deliver(parcel.sealed())
