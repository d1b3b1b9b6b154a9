"""Every node knows every connection that has said hello: its own, and a stand-in for each of the others'.

So the rooms, the schedules and the ladder work on ordinary sessions, wherever the players are. Of two
connections of one player, the one with the later stamp counts.
"""

import time
from collections import defaultdict
from functools import partial

from turnhall.cluster.messages import Gone, Present, Wishes
from turnhall.cluster.nodes import Nodes
from turnhall.hall.hall import Hall
from turnhall.hall.sessions.players import Player, Session
from turnhall.protocol.requests import Follow


class Presence:
    """Tells the other nodes of this one's connections, and keeps the stand-ins for theirs."""

    def __init__(self, nodes: Nodes, hall: Hall) -> None:
        self.own: dict[int, Session] = {}
        """This node's sessions that the others have been told of, by stamp."""
        self._stand_ins: defaultdict[int, dict[int, Session]] = defaultdict(dict)
        """The sessions for other nodes' connections, by node and stamp."""
        self._stamps: dict[Session, tuple[int, int]] = {}
        self._latest = 0
        self._nodes = nodes
        self._hall = hall
        self._followers = hall.competition.tournaments.followers

    # This node's connections.

    def stamp(self, session: Session) -> int:
        """Give the session a stamp later than any that this node knows, however wrong its clock is."""
        self._latest = max(self._latest + 1, time.time_ns())
        self._stamps[session] = self._latest, self._nodes.me
        return self._latest

    def own_session(self, player_id: str) -> Session | None:
        """The player's connection, if that is to this node."""
        session = self._hall.players.session_of(player_id)
        return session if session and self._stamps.get(session, (0, None))[1] == self._nodes.me else None

    def announce(self, session: Session) -> None:
        if session.player:
            stamp = self._stamps[session][0]
            self.own[stamp] = session
            self._nodes.broadcast(_present(stamp, session, session.player))

    def announce_wishes(self, session: Session, follow: Follow | None) -> None:
        if follow:
            self._followers[session] = follow
        self._nodes.broadcast(self._wishes(session))

    def withdraw(self, session: Session) -> None:
        stamp, _ = self._stamps.pop(session, (0, 0))
        if self.own.pop(stamp, None):
            self._nodes.broadcast(Gone(stamp))

    def greet(self, node: int) -> None:
        for stamp, session in self.own.items():
            if session.player:
                self._nodes.send(node, _present(stamp, session, session.player))
                if session.ladders or session in self._followers:
                    self._nodes.send(node, self._wishes(session))

    def _wishes(self, session: Session) -> Wishes:
        follow = self._followers.get(session)
        # Without its ref, which may be a number too large for MessagePack.
        plain = follow and Follow(follow.tournament, follow.game)
        return Wishes(self._stamps[session][0], plain, session.ladders)

    # The other nodes' connections.

    def find(self, node: int, stamp: int) -> Session | None:
        return self._stand_ins[node].get(stamp)

    def add(self, node: int, news: Present) -> None:
        session = self._hall.connect(
            partial(self._nodes.tell, node, news.stamp), None, news.traits, news.address
        )
        session.history, session.concurrency = news.history, news.concurrency
        session.turns_only, session.device = news.turns_only, news.device
        self._stand_ins[node][news.stamp] = session
        self._stamps[session] = news.stamp, node
        self._latest = max(self._latest, news.stamp)
        player = self._hall.players.find_or_add(news.player)
        if player.session and self._stamps.get(player.session, (0, 0)) > (news.stamp, node):
            session.replaced = True
        else:
            self._hall.connections.take_seats(session, player, news.player.name)

    def apply_wishes(self, node: int, wishes: Wishes) -> None:
        if session := self.find(node, wishes.stamp):
            session.ladders = wishes.ladders
            if wishes.follow:
                self._followers[session] = wishes.follow

    def remove(self, node: int, stamp: int | None = None) -> list[Session]:
        """Forget one stand-in, or all of a node's, and return them to be disconnected."""
        held = self._stand_ins.pop(node, {}) if stamp is None else self._stand_ins[node]
        stamps = list(held) if stamp is None else held.keys() & {stamp}
        sessions = [held.pop(stamp) for stamp in stamps]
        for session in sessions:
            del self._stamps[session]
        return sessions


def _present(stamp: int, session: Session, player: Player) -> Present:
    chosen = session.history, session.concurrency, session.turns_only, session.device
    return Present(stamp, player.record(), session.traits, session.address, *chosen)
