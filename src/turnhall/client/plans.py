"""What a bot does about rooms: get in, be ready, play as many matches as it was told to, and go.

Every request follows from the state that the server last reported, never from what was sent before,
so the same code carries on after a lost reply or a restart.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from turnhall.engine.errors import Code, Refused
from turnhall.engine.result import Result
from turnhall.engine.updates import Update
from turnhall.protocol.replies import Error, Identity, Left, Reply, RoomState, Welcome
from turnhall.protocol.requests import AddBot, Create, Join, Leave, Ready, Rematch, Request


@dataclass(frozen=True)
class Finished:
    """A match that the bot has played to its end."""

    room: str
    match: str
    game: str
    players: list[Identity]
    seat: int
    result: Result


@dataclass
class Plan:
    entry: Create | Join | None = None
    matches: int | None = None
    """Ask for rematches until this many are played. Without it, only agree to them."""
    against: str | None = None
    room: RoomState | None = None
    played: int = 0
    ended: str | None = None
    """The last match whose end has been seen."""

    def is_for(self, room: RoomState) -> bool:
        if isinstance(self.entry, Create):
            return (self.entry.name, self.entry.game) == (room.name, room.game)
        return self.entry is not None and self.entry.code == room.code


class Plans:
    def __init__(self) -> None:
        self.outgoing: list[Request] = []
        self.finished: list[Finished] = []
        self.entered: list[RoomState] = []
        self._me = ""
        self._outside: list[Plan] = []
        self._inside: dict[str, Plan] = {}
        self._rooms_by_match: dict[str, str] = {}
        self._awaited: set[str] | None = None  # rooms whose state is still to come after a welcome
        self._had_plans = False

    @property
    def done(self) -> bool:
        """With no plan at all, a bot stays for whatever matches its player is given."""
        return self._had_plans and not self._outside and not self._inside

    def add(self, plan: Plan) -> None:
        assert plan.entry is not None
        plan.entry.ref = id(plan)
        self._had_plans = True
        self._outside.append(plan)
        if self._awaited == set():
            self.outgoing.append(plan.entry)

    def disconnected(self) -> None:
        self._awaited = None
        self.outgoing.clear()

    def retry(self) -> None:
        """Ask again for all that is not yet so."""
        self.outgoing += [plan.entry for plan in self._outside if plan.entry]
        for plan in self._inside.values():
            self.outgoing += self._next_steps(plan)

    def hear(self, reply: Reply) -> None:
        match reply:
            case Update(result=Result() as result):
                self._on_end(reply, result)
            case RoomState():
                self._on_room(reply)
            case Welcome():
                self._me, self._awaited = reply.player.id, set(reply.rooms)
                for code in self._inside.keys() - self._awaited:
                    self._drop(code)
                if not self._awaited:
                    self.retry()
            case Left():
                self._drop(reply.code)
            case Error(ref=int()) if reply.code not in (Code.RATE_LIMITED, Code.UNAVAILABLE):
                raise Refused(reply.code, reply.message)

    def _drop(self, code: str) -> None:
        plan = self._inside.pop(code, None)
        if plan and plan.room and plan.room.match:
            del self._rooms_by_match[plan.room.match.id]

    def _on_room(self, room: RoomState) -> None:
        plan = self._inside.get(room.code)
        if plan is None:
            plan = next((plan for plan in self._outside if plan.is_for(room)), Plan())
            self._outside = [other for other in self._outside if other is not plan]
            self.entered.append(room)
        self._drop(room.code)
        self._inside[room.code], plan.room = plan, room
        if room.match:
            self._rooms_by_match[room.match.id] = room.code
        if self._awaited:
            self._awaited.discard(room.code)
            if not self._awaited:  # only now is it known which entries got through
                self.retry()
        else:
            self.outgoing += self._next_steps(plan)

    def _on_end(self, update: Update, result: Result) -> None:
        plan = self._inside.get(self._rooms_by_match.get(update.match, ""))
        if plan is None or plan.room is None or plan.room.match is None or plan.ended == update.match:
            return
        plan.ended = update.match
        if update.seat is not None:
            plan.played += 1
            room, players = plan.room, plan.room.match.players
            self.finished.append(Finished(room.code, update.match, room.game, players, update.seat, result))
        self.outgoing += self._next_steps(plan)

    def _next_steps(self, plan: Plan) -> Iterator[Request]:
        room = plan.room
        me = next((member for member in room.members if member.id == self._me), None) if room else None
        if room is None or me is None:
            return
        if (plan.matches and plan.played >= plan.matches) or (
            room.match and plan.ended == room.match.id and len(room.members) == 1 < len(room.match.players)
        ):
            yield Leave(room.code)
        elif not me.ready:
            yield Ready(room.code)
        elif plan.against and not room.match:
            yield AddBot(room.code, plan.against, ref=None if len(room.members) > 1 else id(plan))
        elif not me.rematch and (
            any(member.rematch for member in room.members)
            or (plan.matches and room.match and plan.ended == room.match.id)
        ):
            yield Rematch(room.code)
