"""What a bot does about rooms: get in, be ready, play as many matches as it was told to, and go.

Every request follows from the state that the server last reported, never from what was sent before,
so the same code carries on after a lost reply or a restart.
"""

import logging
from dataclasses import dataclass

from turnhall.engine.errors import Code, Refused
from turnhall.engine.result import Result
from turnhall.engine.updates import Update
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Error, Identity, Left, Reply, RoomState, TournamentState, Welcome
from turnhall.protocol.tournament_terms import Particulars

log = logging.getLogger(__name__)

TEMPORARY = (Code.RATE_LIMITED, Code.UNAVAILABLE)
"""Refusals after which the same request is worth sending again."""
_RUNNING = ("playing", "paused")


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
    """What the bot wants in one room, and how far it has got."""

    entry: ask.Create | ask.Join | None = None
    """The request that gets the bot in. A room in which it finds itself has none."""
    matches: int | None = None
    """It asks for rematches until this many are played. Without a number, it only agrees to them."""
    against: str | None = None
    """The level of the house bots that are to fill the table."""
    room: RoomState | None = None
    played: int = 0
    seen_running: str | None = None
    ended: str | None = None
    """The last match of which no more news is expected."""

    def is_for(self, room: RoomState) -> bool:
        if isinstance(self.entry, ask.Create):
            return (self.entry.name, self.entry.game) == (room.name, room.game)
        return self.entry is not None and self.entry.code.partition("-")[0] == room.code

    def next_request(self, player_id: str) -> ask.Request | None:
        """What to ask of the room now, going by what it offers and whom it waits for."""
        room = self.room
        me = next((member for member in room.members if member.id == player_id), None) if room else None
        if room is None or me is None or room.rated or room.held:
            return None
        if self.matches and self.played >= self.matches:
            return ask.Leave(room.code)
        if not me.ready:
            return ask.Ready(room.code)
        match, joined = room.match, isinstance(self.entry, ask.Join)
        # A room reports the end of a match just before its result, which has to be counted first.
        result_is_due = match and match.id != self.ended and any(p.id == me.id for p in match.players)
        if result_is_due or room.status in _RUNNING:
            return None
        needed = room.status if me.id in room.waiting_for else None
        had_company = joined or (match and not self.against and len(match.players) > 1)
        deserted = had_company and all(member.bot or member is me for member in room.members)
        # A bot cannot choose options. By leaving, it passes the host's role to somebody who can.
        if deserted or needed == "needs_options":
            return ask.Leave(room.code)
        if self.against and not match and "add_bot" in me.can:
            return ask.AddBot(room.code, self.against, ref=None if len(room.members) > 1 else id(self))
        if "rematch" in me.can and (self.matches or needed == "needs_rematch"):
            return ask.Rematch(room.code)
        # After the first match anybody can ask for another, and a room that a bot opened waits to be full.
        if needed == "needs_start" and "rematch" not in me.can and (joined or not room.auto_start):
            return ask.Start(room.code)
        return None


class Plans:
    """All of a bot's rooms, ladders and tournaments. It hears replies, and fills the three public lists."""

    def __init__(self) -> None:
        self.outgoing: list[ask.Request] = []
        self.finished: list[Finished] = []
        self.entered: list[RoomState] = []
        self._me = ""
        self._outside: list[RoomPlan] = []
        self._inside: dict[str, RoomPlan] = {}
        self._by_match: dict[str, RoomPlan] = {}
        self._awaited: set[str] = set()
        """The rooms whose state is still to come after a welcome."""
        self._had_plans = False
        self._stays = False
        self._first_rooms: set[str] = set()
        """The rooms that the player was in before this run."""
        self._ladders: list[ask.Ladder] = []
        self._tournaments: dict[str, ask.Tournament] = {}
        """The entries that the server has not confirmed yet."""

    @property
    def done(self) -> bool:
        """With no plan at all, a bot stays for whatever matches its player is given."""
        return self._had_plans and not (self._outside or self._inside or self._stays)

    def add(self, plan: RoomPlan) -> None:
        assert plan.entry is not None
        plan.entry.ref = id(plan)
        self._had_plans = True
        self._outside.append(plan)
        if not self._awaited:
            self.outgoing.append(plan.entry)

    def join_ladder(self, game: str) -> ask.Request:
        """Returns the request, which is repeated on each new connection."""
        self._stays = True
        self._ladders.append(request := ask.Ladder(game, ref=0))
        return request

    def join_tournament(self, tournament: str, *partners: str) -> ask.Request:
        """Returns the request, which is repeated on each new connection until it is answered."""
        self._stays = True
        request = ask.Tournament(tournament, "join", Particulars(names=[*partners]), ref=tournament)
        self._tournaments[tournament] = request
        return request

    def retry(self) -> None:
        """Ask again for all that is not yet so."""
        self.outgoing += [plan.entry for plan in self._outside if plan.entry]
        self.outgoing += [*self._ladders, *self._tournaments.values()]
        for plan in self._inside.values():
            self._advance(plan)

    def hear(self, reply: Reply) -> None:
        match reply:
            case Update() if plan := self._by_match.get(reply.match):
                if reply.result is None:
                    plan.seen_running = reply.match
                elif plan.ended != reply.match:
                    self._on_end(plan, reply.seat, reply.result)
            case TournamentState():
                self._tournaments.pop(reply.id, None)
            case Error(ref=str(tournament)) if (
                tournament in self._tournaments and reply.code not in TEMPORARY
            ):
                raise Refused(reply.code, reply.message)
            case RoomState():
                self._on_room(reply)
            case Welcome():
                self.outgoing.clear()
                self._first_rooms = self._first_rooms if self._me else set(reply.rooms)
                self._me, self._awaited = reply.player.id, set(reply.rooms)
                for code in self._inside.keys() - self._awaited:
                    self._drop(code)
                if not self._awaited:
                    self.retry()
            case Left():
                self._drop(reply.code)
            case Error(ref=int()) if reply.code not in TEMPORARY:
                raise Refused(reply.code, reply.message)

    def _drop(self, code: str) -> None:
        plan = self._inside.pop(code, None)
        if plan and plan.room and plan.room.match:
            del self._by_match[plan.room.match.id]

    def _on_room(self, room: RoomState) -> None:
        plan = self._inside.get(room.code)
        if plan is None:
            plan = next((plan for plan in self._outside if plan.is_for(room)), RoomPlan())
            self._outside = [other for other in self._outside if other is not plan]
            if room.ref and room.match and room.status not in _RUNNING:
                plan.ended = room.match.id  # It was over before the bot came in.
            if not room.rated:
                self.entered.append(room)
        if room.held and not (plan.room and plan.room.held):
            log.warning("Room %s is on hold until its rules are back: %s", room.code, room.held)
        self._drop(room.code)
        self._inside[room.code], plan.room = plan, room
        if room.match:
            self._by_match[room.match.id] = plan
        if self._awaited:
            self._awaited.discard(room.code)
            if not self._awaited:  # Only now is it known which entries got through.
                self.retry()
        else:
            self._advance(plan)

    def _on_end(self, plan: RoomPlan, seat: int | None, result: Result) -> None:
        assert plan.room is not None
        room, match = plan.room, plan.room.match
        assert match is not None
        plan.ended = match.id
        # A token can bring along the end of a match that an earlier run played.
        if seat is not None and (plan.seen_running == match.id or room.code not in self._first_rooms):
            plan.played += 1
            self.finished.append(Finished(room.code, match.id, room.game, match.players, seat, result))
        self._advance(plan)

    def _advance(self, plan: RoomPlan) -> None:
        if request := plan.next_request(self._me):
            self.outgoing.append(request)
