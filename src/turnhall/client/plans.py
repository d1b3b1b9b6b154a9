"""What a bot does about rooms: get in, be ready, play as many matches as it was told to, and go.

Every request follows from the state that the server last reported, never from what was sent before,
so the same code carries on after a lost reply or a restart.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from turnhall.engine.errors import Code, Refused
from turnhall.engine.result import Result
from turnhall.engine.updates import Update
from turnhall.protocol.replies import Error, Identity, Left, Reply, RoomState, TournamentState, Welcome
from turnhall.protocol.requests import (
    AddBot,
    Create,
    Join,
    Ladder,
    Leave,
    Ready,
    Rematch,
    Request,
    Tournament,
)

log = logging.getLogger(__name__)

PASSING = (Code.RATE_LIMITED, Code.UNAVAILABLE)
"""Refusals after which the same request is worth sending again."""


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
class RoomPlan:
    entry: Create | Join | None = None
    matches: int | None = None
    """Ask for rematches until this many are played. Without it, only agree to them."""
    against: str | None = None
    room: RoomState | None = None
    played: int = 0
    inherited: bool = False
    """Whether the player was in the room before this run."""
    seen_running: str | None = None
    ended: str | None = None
    """The last match whose end has been seen."""

    def is_for(self, room: RoomState) -> bool:
        if isinstance(self.entry, Create):
            return (self.entry.name, self.entry.game) == (room.name, room.game)
        return self.entry is not None and self.entry.code.partition("-")[0] == room.code


class Plans:
    def __init__(self) -> None:
        self.outgoing: list[Request] = []
        self.finished: list[Finished] = []
        self.entered: list[RoomState] = []
        self._me = ""
        self._outside: list[RoomPlan] = []
        self._inside: dict[str, RoomPlan] = {}
        self._rooms_by_match: dict[str, str] = {}
        self._awaited: set[str] | None = None  # rooms whose state is still to come after a welcome
        self._had_plans = False
        self._stays = False
        self._first_rooms: set[str] = set()
        self._ladders: list[str] = []
        self._tournaments: set[str] = set()

    @property
    def done(self) -> bool:
        """With no plan at all, a bot stays for whatever matches its player is given."""
        return self._had_plans and not (self._outside or self._inside or self._ladders or self._stays)

    def add(self, plan: RoomPlan) -> None:
        assert plan.entry is not None
        plan.entry.ref = id(plan)
        self._had_plans = True
        self._outside.append(plan)
        if self._awaited == set():
            self.outgoing.append(plan.entry)

    def queue(self, game: str) -> None:
        self._ladders.append(game)

    def enter(self, tournament: str) -> None:
        self._tournaments.add(tournament)
        self._stays = True

    def disconnected(self) -> None:
        self._awaited = None
        self.outgoing.clear()

    def retry(self) -> None:
        """Ask again for all that is not yet so."""
        self.outgoing += [plan.entry for plan in self._outside if plan.entry]
        self.outgoing += [Ladder(game, ref=0) for game in self._ladders]
        self.outgoing += [Tournament(tournament, "join", ref=tournament) for tournament in self._tournaments]
        for plan in self._inside.values():
            self.outgoing += self._next_steps(plan)

    def hear(self, reply: Reply) -> None:
        match reply:
            case Update(result=Result() as result):
                self._on_end(reply, result)
            case Update():
                if plan := self._inside.get(self._rooms_by_match.get(reply.match, "")):
                    plan.seen_running = reply.match
            case TournamentState():
                self._tournaments.discard(reply.id)
            case Error(ref=str(tournament)) if tournament in self._tournaments and reply.code not in PASSING:
                raise Refused(reply.code, reply.message)
            case RoomState():
                self._on_room(reply)
            case Welcome():
                self._first_rooms = self._first_rooms if self._me else set(reply.rooms)
                self._me, self._awaited = reply.player.id, set(reply.rooms)
                for code in self._inside.keys() - self._awaited:
                    self._drop(code)
                if not self._awaited:
                    self.retry()
            case Left():
                self._drop(reply.code)
            case Error(ref=int()) if reply.code not in PASSING:
                raise Refused(reply.code, reply.message)

    def _drop(self, code: str) -> None:
        plan = self._inside.pop(code, None)
        if plan and plan.room and plan.room.match:
            del self._rooms_by_match[plan.room.match.id]

    def _on_room(self, room: RoomState) -> None:
        plan = self._inside.get(room.code)
        if plan is None:
            plan = next((plan for plan in self._outside if plan.is_for(room)), RoomPlan())
            self._outside = [other for other in self._outside if other is not plan]
            plan.inherited = room.code in self._first_rooms
            if not room.rated:
                self.entered.append(room)
        if room.held and not (plan.room and plan.room.held):
            log.warning("Room %s is on hold until its rules are back: %s", room.code, room.held)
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
        # A token can bring along the end of a match that an earlier run played.
        if update.seat is not None and (plan.seen_running == update.match or not plan.inherited):
            plan.played += 1
            room, players = plan.room, plan.room.match.players
            self.finished.append(Finished(room.code, update.match, room.game, players, update.seat, result))
        self.outgoing += self._next_steps(plan)

    def _next_steps(self, plan: RoomPlan) -> Iterator[Request]:
        room = plan.room
        me = next((member for member in room.members if member.id == self._me), None) if room else None
        if room is None or me is None or room.rated or room.held:
            return
        between = room.match is None or plan.ended == room.match.id
        alone = between and all(member.bot or member is me for member in room.members)
        was_company = (isinstance(plan.entry, Join) and not room.walk_in) or bool(
            room.match and not plan.against and len(room.match.players) > 1
        )
        if (plan.matches and plan.played >= plan.matches) or (alone and was_company):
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
