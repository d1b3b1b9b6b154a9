"""Requests about a seat in a match. They are never throttled, since they keep play going."""

from turnhall.engine import commands
from turnhall.engine.errors import Code, Refused
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.live_match import LiveMatch
from turnhall.hall.matches.registry import Matches
from turnhall.hall.sessions.outbox import Outbox
from turnhall.hall.sessions.players import Session
from turnhall.protocol.requests import CatchingUp, Move, PlayRequest, Resign


class Moves:
    """Takes a move, a resignation or a prompt's delivery from a session to its match."""

    def __init__(self, matches: Matches, barrier: Barrier, outbox: Outbox) -> None:
        self._running = matches.running
        self._held = matches.held
        self._barrier = barrier
        self._outbox = outbox

    def handle(self, session: Session, request: PlayRequest) -> None:
        try:
            if self._barrier.failing or self._barrier.stopping:
                self._barrier.check_available()
            if type(request) is Move:
                live, seat = self._seat(session, request.match)
                live.apply(commands.Move(seat, request.prompt, request.move, request.note))
            elif isinstance(request, Resign):
                live, seat = self._seat(session, request.match)
                live.apply(commands.Leave(seat, "forfeit"))
            elif request.match in self._running:
                live, seat = self._seat(session, request.match)
                (live.hold_clock if type(request) is CatchingUp else live.delivered)(seat, request.prompt)
        except Exception as error:
            if isinstance(error, Refused) and error.code is Code.ILLEGAL_MOVE:
                live.count_illegal(seat)
            if isinstance(error, Refused) and self._repeats_optional_move(session, request):
                error.cause = "made_already"
            self._outbox.fail(session, error, request.ref)

    def has_counted(self, session: Session, request: Move | Resign) -> bool:
        """Whether a request that is sent for the second time has taken effect already."""
        try:
            live, seat = self._seat(session, request.match)
        except Refused as refusal:
            return refusal.code is Code.STALE_PROMPT
        if isinstance(request, Resign):
            return not live.match.is_playing(seat)
        return live.match.has_taken(seat, request.prompt)

    def _repeats_optional_move(self, session: Session, request: PlayRequest) -> bool:
        """No `ack` shows an optional move, so a client that has lost its connection asks by repeating it."""
        if type(request) is not Move or request.prompt >= 0:
            return False
        return request.match in self._running and self.has_counted(session, request)

    def _seat(self, session: Session, match_id: str) -> tuple[LiveMatch, int]:
        player = session.player or session.require_player()
        if (live := self._running.get(match_id)) is None:
            if held := self._held.get(match_id):
                raise held.hold.refusal(Code.PAUSED)
            raise Refused(Code.STALE_PROMPT, f"match {match_id!r:.40} is over, or never was")
        try:
            return live, live.seated.index(player.id)
        except ValueError:
            raise Refused(Code.NOT_ALLOWED, "you have no seat in this match") from None
