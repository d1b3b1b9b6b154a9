"""The spectators' port. All its connections share one session in the hall, and so see the same table."""

import asyncio

from turnhall import limits
from turnhall.engine.updates import Update
from turnhall.gateways.bomberman.follower import RoomFollower
from turnhall.gateways.bomberman.frames import Caption, caption_of, event_types, frame, moments
from turnhall.gateways.services import Services
from turnhall.gateways.tcp import TcpLink
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Reply, RoomState

_HALF_CLOSED_SECONDS = 600


class SpectatorFeed:
    """Watches one table for all spectators, and sends each of them its frames."""

    def __init__(self, services: Services) -> None:
        self.follower = RoomFollower(services, Traits(cannot_reconnect=True), self._note_room, self._show)
        self._links: set[SpectatorLink] = set()
        self._half_closed: list[SpectatorLink] = []
        self._caption = Caption((), 0)
        self._is_taken = services.hall.api.accounts.is_name_taken

    def add(self, link: "SpectatorLink") -> None:
        if not self._links:
            self.follower.start()
        self._links.add(link)

    def note_half_closed(self, link: "SpectatorLink") -> None:
        self._half_closed.append(link)
        if len(self._half_closed) > limits.HALF_CLOSED_LINKS:
            self._half_closed.pop(0).close()

    def remove(self, link: "SpectatorLink") -> None:
        self._links.discard(link)
        if link in self._half_closed:
            self._half_closed.remove(link)
        if not self._links:
            self.follower.stop()

    def _note_room(self, room: RoomState) -> None:
        self._caption = caption_of(room, self._is_taken)

    def _show(self, update: Update) -> None:
        for round_ended in moments(event_types(update)):
            text = frame(bytes(update.view), round_ended, self._caption)
            for link in self._links:
                link.show(text)


class SpectatorLink(TcpLink):
    """One connection to the spectators' port."""

    def __init__(self, services: Services, feed: SpectatorFeed) -> None:
        super().__init__(services)
        self._feed = feed
        self._expiry: asyncio.TimerHandle | None = None

    def on_opened(self) -> None:
        self._feed.add(self)

    def on_closed(self) -> None:
        self._feed.remove(self)
        if self._expiry:
            self._expiry.cancel()

    def show(self, text: bytes) -> None:
        self.write(text)
        if self._expiry:
            self._expiry.cancel()
            self._expire_later()

    def eof_received(self) -> bool:
        """The client may have closed only its sending half.

        Only a write can tell, so wait a while for one.
        """
        self._expire_later()
        self._feed.note_half_closed(self)
        return True

    def _expire_later(self) -> None:
        self._expiry = self.services.loop.call_later(_HALF_CLOSED_SECONDS, self.close)

    def data_received(self, data: bytes) -> None:
        """Whatever a spectator sends is dropped."""

    def on_request(self, request: bytes) -> None:
        """This is never called, since the input is dropped."""

    def on_reply(self, reply: Reply) -> None:
        """This is never called, since the feed talks to the hall for all spectators."""
