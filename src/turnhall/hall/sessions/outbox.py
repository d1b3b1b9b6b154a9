"""Replies to sessions. Each waits behind the barrier, so nobody is shown what a crash would undo."""

import asyncio
import logging
import operator

from turnhall import limits
from turnhall.engine.errors import Code, GameFault, Refused
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.metrics import Metrics
from turnhall.hall.sessions.audience import Audiences
from turnhall.hall.sessions.players import Player, Session
from turnhall.hall.sessions.throttle import Throttle
from turnhall.protocol.replies import Error, Reply, encode_reply
from turnhall.protocol.requests import Ref

log = logging.getLogger(__name__)

_WRONG_GUESSES = (Code.BAD_TOKEN, Code.NO_SUCH_ROOM, Code.WRONG_PASSWORD)


class Outbox:
    """Sends one session a reply or an error, in its turn among all else that the session is sent."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, barrier: Barrier, throttle: Throttle, metrics: Metrics
    ) -> None:
        self.audiences = Audiences(loop, barrier)
        self._loop = loop
        self._barrier = barrier
        self._throttle = throttle
        self._metrics = metrics

    def reply(self, session: Session | None, reply: Reply) -> None:
        """A player who is away has no session, and is sent nothing."""
        if session is not None:
            self.audiences.catch_up(session)
            self._barrier.then(session.deliver, encode_reply(reply))

    def refuse(self, session: Session, refusal: Refused, ref: Ref = None) -> None:
        guessed = refusal.code in _WRONG_GUESSES
        self._throttle.spend(session, limits.WRONG_GUESS_COST if guessed else 1, owed=guessed)
        self._metrics.refusals.labels(refusal.code).inc()
        error = Error(refusal.code, refusal.message, ref, refusal.cause)
        if self._barrier.available:
            self.reply(session, error)
        else:  # This error tells of no state, and must not pile up while nothing can be saved.
            self._loop.call_soon(session.deliver, encode_reply(error))

    def fail(self, session: Session, error: Exception, ref: Ref) -> None:
        """Answer a request that has raised, whether it was refused or met a bug."""
        if not isinstance(error, Refused):
            log.error("A request failed", exc_info=error)
            culprit = "the game's code" if isinstance(error, GameFault) else "the server"
            error = Refused(Code.SERVER_ERROR, f"{culprit} failed; see the log")
        self.refuse(session, error, ref)

    def evict(self, player: Player, why: Refused) -> None:
        """Take the player's seats from their connection, which is told why and then closed."""
        if session := player.session:
            if session.on_replaced:
                self.reply(session, Error(why.code, why.message, cause=why.cause))
                self._barrier.then(operator.call, session.on_replaced)
            session.player, session.replaced = None, True
