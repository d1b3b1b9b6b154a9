"""Acts on what the other nodes say, and on their deaths."""

import logging
from dataclasses import dataclass

import msgspec

from turnhall.cluster import messages as say
from turnhall.cluster.call_server import CallServer
from turnhall.cluster.messages import Message, Relayed
from turnhall.cluster.node import ClusterNode
from turnhall.cluster.presence import Presence
from turnhall.cluster.remote_calls import RemoteCalls
from turnhall.cluster.store_poller import StorePoller
from turnhall.hall.hall import Hall
from turnhall.hall.rated.last_updates import LastUpdates
from turnhall.room.commands import Stranded

log = logging.getLogger(__name__)

_decode_relayed = msgspec.json.Decoder(Relayed).decode


@dataclass(eq=False)
class Listener:
    """Takes each message from another node to the part of this one that it is for."""

    _hall: Hall
    _node: ClusterNode
    _presence: Presence
    _last_updates: LastUpdates
    _calls: RemoteCalls
    _call_server: CallServer
    _poller: StorePoller

    def __post_init__(self) -> None:
        self._nodes = self._node.nodes
        self._router = self._node.router

    def greet(self, node: int) -> None:
        self._presence.greet(node)
        for match_id, held in self._hall.matches.held.items():
            self._nodes.send(node, say.Held(match_id, held.hold.reason))
        if self._hall.competition.is_open:
            self._nodes.send(node, say.Coordinating())

    def hear(self, node: int, messages: list[Message]) -> None:
        asked = 0
        for message in messages:
            try:
                asked += self._hear(node, message)
            except Exception:  # The rest of the stream must not be lost with it.
                log.exception("A %s message from node %d failed", type(message).__name__, node)
                asked += type(message) is say.Ask
        if asked:
            self._hall.barrier.then(lambda count: self._nodes.send(node, say.Done(count)), asked)

    def _hear(self, node: int, message: Message) -> bool:
        """Returns whether it was a request, and has been handled."""
        hall = self._hall
        match message:
            case say.Tell():
                own = self._presence.own
                self._router.deliver(node, [own[s] for s in message.stamps if s in own], message.reply)
            case say.Ask() if not hall.barrier.stopping:
                if session := self._presence.find(node, message.stamp):
                    self._node.run(session, _decode_relayed(message.request))
                return True
            case say.Done():
                self._router.done(node, message.count)
            case say.Present():
                self._presence.add(node, message)
            case say.Wishes():
                self._presence.apply_wishes(node, message)
            case say.Gone():
                for session in self._presence.remove(node, message.stamp):
                    hall.disconnect(session)
            case say.Renamed() if message.player in hall.players:
                hall.players[message.player].name = message.name
            case say.Call():
                self._call_server.take_call(node, message)
            case say.Answer():
                self._calls.take_answer(message)
            case say.Held():
                hall.competition.note_hold(message.match, message.reason)
            case say.WrongCode():
                hall.access.guesses.count_wrong(message.address)
            case say.StoreChanged():
                self._poller.polling.hasten()
            case say.Coordinating():
                self._nodes.set_coordinator(node)
        return False

    def lose(self, node: int, orderly: bool) -> None:
        hall, sessions = self._hall, self._presence.remove(node)
        players = [] if hall.barrier.stopping else [session.player for session in sessions if session.player]
        rooms = {live for player in players for live in hall.lobby.rooms_of(player)}
        stranded = Stranded({player.id for player in players if player.cannot_reconnect})
        for live in rooms:
            live.apply(stranded)
        for session in sessions:
            hall.disconnect(session)
        for live in rooms:
            if live.live and live.live.running:
                live.live.give_time_back()  # Its players have to find another node.
        self._calls.lose(node)
        self._router.lose(node, orderly)

    def lease_ended(self) -> None:
        self._poller.lease_ended()
        self._last_updates.look_again()
