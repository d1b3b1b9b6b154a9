"""How a gateway that translates talks to the hall for one client.

The hall answers only after a commit. A gateway that waits for `idle` before it takes its client's next
request therefore judges each against the outcome of the last, even if they were sent together.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from turnhall.engine.errors import Code
from turnhall.engine.updates import NO_EVENTS, Update
from turnhall.hall.hall import AnyHall
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Error, Left, Pong, Reply, RoomState, Welcome, decode_reply
from turnhall.protocol.requests import Hello, Ping, Request

Answered = Callable[[Error | None], None]

_TEMPORARY = (Code.PAUSED, Code.RATE_LIMITED, Code.UNAVAILABLE)
_RETRY_SECONDS = 0.5

_split = msgspec.json.Decoder(list[msgspec.Raw]).decode


@dataclass(eq=False)
class HallClient:
    """A session in the hall, with decoded replies and a callback for the end of each request.

    `on_reply` gets every reply, except an error that answers an `ask`. `on_idle` is called when nothing is
    left unanswered, and `on_replaced` when the hall ends the session.
    """

    hall: AnyHall
    traits: Traits
    on_reply: Callable[[Reply], None]
    on_idle: Callable[[], None] = lambda: None
    on_replaced: Callable[[], None] = lambda: None
    address: str = ""

    def __post_init__(self) -> None:
        self.id = ""
        self.room: RoomState | None = None
        """The room that the hall last reported. The games' own wires know only one at a time."""
        self.retries_due = 0
        """How many requests are waiting to be repeated."""
        self.is_name_taken = self.hall.api.accounts.is_name_taken
        self._session = self.hall.connect(self._hear, self.on_replaced, self.traits, self.address)
        self._asked: dict[object, tuple[Answered | None, Error | None]] = {}
        self._events_heard: dict[str, int] = {}  # The key is a running match's id.
        self._next_ref = 0
        self._gone = False

    @property
    def idle(self) -> bool:
        return not self._asked

    def tell(self, request: Request) -> None:
        """Send a request and wait for nothing."""
        if type(request) is Hello:
            request.history = True
        if not self._gone:
            self.hall.handle(self._session, request)

    def ask(self, request: Request, then: Answered | None = None) -> None:
        """Send a request. Once all its replies have been heard, call `then` with its error, if any."""
        request.ref = self._next_ref = self._next_ref + 1
        self._asked[request.ref] = then, None
        self.tell(request)
        self.tell(Ping(ref=-self._next_ref))

    def ask_with_retries(
        self, loop: asyncio.AbstractEventLoop, request: Request, then: Answered | None = None
    ) -> None:
        """Like `ask`, but a request that is refused only for now is repeated until it is judged."""

        def answered(error: Error | None) -> None:
            if error and error.code in _TEMPORARY:
                self.retries_due += 1
                loop.call_later(_RETRY_SECONDS, again)
            elif then:
                then(error)

        def again() -> None:
            self.retries_due -= 1
            self.ask(request, answered)

        self.ask(request, answered)

    def disconnect(self) -> None:
        """End the session. No reply is passed on after this."""
        if not self._gone:
            self._gone = True
            self.hall.disconnect(self._session)

    def _hear(self, text: bytes) -> None:
        if self._gone:
            return
        reply = decode_reply(text)
        match reply:
            case Update():
                self._keep_new_events(reply)
            case Pong(ref=int(ref)) | Error(ref=int(ref)) if -ref in self._asked:
                then, error = self._asked.pop(-ref)
                if then:
                    then(error)
                if self.idle and not self._gone:
                    self.on_idle()
                return
            case Error() if reply.ref in self._asked:
                self._asked[reply.ref] = self._asked[reply.ref][0], reply
                return
            case Welcome():
                self.id = reply.player.id
            case RoomState():
                self.room = reply
            case Left() if self.room and self.room.code == reply.code:
                self.room = None
        self.on_reply(reply)

    def _keep_new_events(self, update: Update) -> None:
        """Leave in the update only the events that this seat has not had.

        These wires cannot skip an event, and in a cluster a room's owner may die between saving one and
        sending it. So the hall sends the whole history whenever it shows a match anew.
        """
        if update.seat is None:
            if update.history:
                update.events = NO_EVENTS
            return
        heard, events = self._events_heard.pop(update.match, 0), _split(update.events)
        if update.history:
            del events[:heard]
            update.events = msgspec.Raw(msgspec.json.encode(events))
        if update.result is None:
            self._events_heard[update.match] = heard + len(events)
