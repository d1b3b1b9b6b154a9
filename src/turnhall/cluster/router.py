"""Takes each request of this node's connections to the node that must handle it.

A connection's requests leave in order. Play in different matches may then run side by side; anything else
waits for the answers from other nodes, so that replies keep the order of their requests.
"""

import re
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import msgspec

from turnhall import limits
from turnhall.cluster.locator import Locator
from turnhall.cluster.messages import Ask, Rejoin, Relayed, Repeat
from turnhall.cluster.nodes import Nodes
from turnhall.engine.errors import Code, Refused
from turnhall.hall.hall import Hall
from turnhall.hall.ids import as_code
from turnhall.hall.sessions.players import Session
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Left, RoomState, decode_reply

_PLAY = ask.PlayRequest | Repeat | Rejoin
_FOR_THE_COORDINATOR = (ask.Enter, ask.CreateTournament, ask.Tournament, ask.Follow)
_HARMLESS_TWICE = (
    ask.CatchingUp | ask.Delivered | ask.Follow | ask.Join | ask.Ready | ask.Watch | ask.RoomQuestion
) | (Repeat | Rejoin)
_POSSIBLE_KEY = re.compile("[0-9A-Za-z]{1,32}")
_OVERHEAD_BYTES = 200

_encode = msgspec.json.Encoder().encode


class Host(Protocol):
    """The node on which the router runs."""

    def run(self, session: Session, request: Relayed) -> None: ...

    def sending(self, session: Session, request: Relayed) -> None:
        """The request has just been handed to this node or to another."""

    def let_go(self, session: Session) -> None: ...


@dataclass(slots=True)
class _Queued:
    """A request that is waiting to be sent, or for its answer."""

    request: Relayed
    text: bytes
    found_at: int | None = None
    """The node that a lookup has named as the owner of its room."""

    @property
    def cost(self) -> int:
        return len(self.text) + _OVERHEAD_BYTES


class _RemoteRoom(NamedTuple):
    """A connection's place in a room on another node."""

    match: str | None
    watching: bool


@dataclass(slots=True, eq=False)
class Relay:
    """One connection's queue of requests, and what is known of its rooms."""

    session: Session
    stamp: int = 0
    holds: int = 0
    """How many things it is waiting for, before its next request can leave."""
    closed: bool = False
    waiting: deque[_Queued] = field(default_factory=deque)
    cost: int = 0
    """The bytes that its waiting and unanswered requests take."""
    play_out: int = 0
    """How many of its moves and the like are unanswered."""
    others_out: int = 0
    others_at: int = 0
    """How many of its other requests are unanswered, and the one node that has them all."""
    remote_rooms: dict[str, _RemoteRoom] = field(default_factory=dict)
    """Its rooms on other nodes, by code, as the replies that passed through have shown."""
    routes: dict[str, int] = field(default_factory=dict)
    """The owners of those rooms, by code and by match."""

    @property
    def is_clear(self) -> bool:
        """Whether a move may pass at once."""
        return not (self.waiting or self.holds or self.others_out)


class Router:
    """Holds each connection's requests until it is known where they go, and until they may leave."""

    def __init__(self, host: Host, hall: Hall, nodes: Nodes, locator: Locator) -> None:
        self.relays: dict[Session, Relay] = {}
        self._host = host
        self._barrier = hall.barrier
        self._refuse = hall.refuse
        self._rooms = hall.lobby.rooms
        self._running = hall.matches.running
        self._nodes = nodes
        self._locator = locator
        self._unanswered: defaultdict[int, deque[tuple[Relay, _Queued]]] = defaultdict(deque)
        self._awaiting_coordinator: set[Relay] = set()
        nodes.coordinator_found.subscribe(self._coordinator_found)

    def submit(self, relay: Relay, request: ask.Request) -> None:
        queued = _Queued(request, _encode(request))
        if relay.cost > limits.RELAYED_BYTES:
            why = "too many of this connection's requests are waiting for another node"
            self._refuse(relay.session, Refused(Code.UNAVAILABLE, why), request.ref)
            return
        relay.cost += queued.cost
        relay.waiting.append(queued)
        self._send_waiting(relay)

    def put_first(self, relay: Relay, request: Relayed) -> None:
        queued = _Queued(request, _encode(request))
        relay.cost += queued.cost
        relay.waiting.appendleft(queued)

    def release(self, relay: Relay) -> None:
        relay.holds -= 1
        self._send_waiting(relay)

    def close(self, relay: Relay) -> None:
        """Let a closed connection go, once all that it has asked for has gone out."""
        relay.closed = True
        if relay.session.player is None:
            relay.waiting.clear()
        self._send_waiting(relay)

    def _send_waiting(self, relay: Relay) -> None:
        while relay.waiting and not relay.holds:
            queued = relay.waiting[0]
            node = self._destination(relay, queued)
            if node is None or not self._may_leave(relay, queued.request, node):
                return
            relay.waiting.popleft()
            self._dispatch(relay, queued, node)
        # A hello that holds it may have replaced another node's connection, which must hear so.
        if relay.closed and not (relay.waiting or relay.holds) and relay.session in self.relays:
            del self.relays[relay.session]
            self._host.let_go(relay.session)

    def _may_leave(self, relay: Relay, request: Relayed, node: int) -> bool:
        if self._barrier.stopping:
            return True
        if relay.others_out and relay.others_at != node:
            return False
        has_no_match = node == self._nodes.me and _key(relay, request) not in self._running
        return not relay.play_out or (isinstance(request, _PLAY) and not has_no_match)

    def _dispatch(self, relay: Relay, queued: _Queued, node: int) -> None:
        request, is_play = queued.request, isinstance(queued.request, _PLAY)
        if is_play:
            relay.play_out += 1
        else:
            relay.others_out, relay.others_at = relay.others_out + 1, node
        if node != self._nodes.me:
            self._unanswered[node].append((relay, queued))
            self._nodes.send(node, Ask(relay.stamp, queued.text))
        elif is_play or self._barrier.failing or self._barrier.stopping:
            self._host.run(relay.session, request)
            _settle(relay, queued)  # The barrier keeps a later ping behind it.
        else:
            self._host.run(relay.session, request)
            self._barrier.then(self._answered, (relay, queued))
        self._host.sending(relay.session, request)

    def _destination(self, relay: Relay, queued: _Queued) -> int | None:
        """Returns the node that must handle the request, or None while that is being found out."""
        me, key = self._nodes.me, _key(relay, queued.request)
        if relay.session.player is None or self._barrier.stopping:
            return me
        if isinstance(queued.request, _FOR_THE_COORDINATOR):
            if self._nodes.coordinator is None:
                self._awaiting_coordinator.add(relay)
            return self._nodes.coordinator
        if key is None or key in self._running or key in self._rooms:
            return me
        node = relay.routes.get(key, queued.found_at)
        if node == me or node in self._nodes.peers:
            return node
        if not _POSSIBLE_KEY.fullmatch(key):
            return me
        keys = (_key(relay, later.request) for later in relay.waiting)
        relay.holds += 1
        self._locator.locate(
            {k for k in keys if k and _POSSIBLE_KEY.fullmatch(k)}, partial(self._found, relay)
        )
        return None

    def _found(self, relay: Relay, owners: Mapping[str, int]) -> None:
        for queued in relay.waiting:
            queued.found_at = owners.get(_key(relay, queued.request) or "")
        self.release(relay)

    def _answered(self, sent: tuple[Relay, _Queued]) -> None:
        _settle(*sent)
        self._send_waiting(sent[0])

    # News of other nodes.

    def deliver(self, node: int, sessions: list[Session], reply: bytes) -> None:
        if isinstance(news := decode_reply(reply), RoomState | Left):
            for session in sessions:
                _note(self.relays[session], node, news)
        for session in sessions:
            session.deliver(reply)

    def done(self, node: int, count: int) -> None:
        for _ in range(count):
            self._answered(self._unanswered[node].popleft())

    def _coordinator_found(self) -> None:
        waiting, self._awaiting_coordinator = self._awaiting_coordinator, set()
        for relay in waiting:
            self._send_waiting(relay)

    def lose(self, node: int, orderly: bool) -> None:
        """A node is gone. Each of its requests that can safely be repeated is sent to the next owner."""
        for relay, queued in reversed(self._unanswered.pop(node, ())):
            request = queued.request
            _settle(relay, queued)
            if relay.session not in self.relays:
                continue
            if orderly or isinstance(request, _HARMLESS_TWICE):
                self.put_first(relay, request)
            elif isinstance(request, ask.Move | ask.Resign):
                self.put_first(relay, Repeat(request))
            else:
                why = "the node that had this request is gone; see whether it was done, and try again"
                self._refuse(relay.session, Refused(Code.UNAVAILABLE, why), request.ref)
        for relay in list(self.relays.values()):
            for code in [code for code in relay.remote_rooms if relay.routes[code] == node]:
                room = relay.remote_rooms[code]
                self.put_first(relay, Rejoin(code, room.watching, room.match))
                _forget(relay, code)
            self._send_waiting(relay)


def _key(relay: Relay, request: Relayed) -> str | None:
    """Returns the match or room whose owner must handle the request."""
    if isinstance(request, Repeat):
        return request.request.match
    if isinstance(request, ask.PlayRequest):
        return request.match
    if isinstance(request, ask.RoomRequest | Rejoin):
        return as_code(request.code)
    return next(iter(relay.remote_rooms), None) if isinstance(request, ask.Rename) else None


def _settle(relay: Relay, queued: _Queued) -> None:
    relay.cost -= queued.cost
    if isinstance(queued.request, _PLAY):
        relay.play_out -= 1
    else:
        relay.others_out -= 1


def _note(relay: Relay, node: int, news: RoomState | Left) -> None:
    _forget(relay, news.code)
    if isinstance(news, RoomState) and (player := relay.session.player):
        match = news.match.id if news.match else None
        relay.remote_rooms[news.code] = _RemoteRoom(
            match, all(member.id != player.id for member in news.members)
        )
        relay.routes.update(dict.fromkeys(filter(None, (news.code, match)), node))


def _forget(relay: Relay, code: str) -> None:
    if room := relay.remote_rooms.pop(code, None):
        del relay.routes[code]
        relay.routes.pop(room.match or "", None)
