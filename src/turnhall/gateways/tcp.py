"""Joins a TCP connection to the hall, for the gateways whose clients cannot reconnect."""

import asyncio
from abc import abstractmethod
from typing import ClassVar

from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.services import Services
from turnhall.hall.sessions.players import Traits
from turnhall.net.tcp import TcpConnection, peer_address
from turnhall.protocol.replies import Reply


class TcpLink(TcpConnection):
    """A connection with a session in the hall that lasts exactly as long as it does.

    Each request is handled once the hall has answered all that the one before it asked.
    """

    traits: ClassVar[Traits] = Traits(cannot_reconnect=True)

    def __init__(self, services: Services) -> None:
        super().__init__(services.loop, services.admission)
        self.services = services

    @abstractmethod
    def on_reply(self, reply: Reply) -> None:
        """Handle a message from the hall."""

    def on_closed(self) -> None:
        """Called after the hall has been told, even for a connection that was never admitted."""

    def on_stopping(self) -> None:
        self.close()

    def has_answered(self) -> bool:
        return self.hall_client.idle

    def is_ready(self) -> bool:
        return self.hall_client.idle and not self.hall_client.retries_due

    def close(self) -> None:
        """Give up the seat now, though the connection may stay until its output has been read."""
        if not self.closed:
            super().close()
            self.hall_client.disconnect()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        # A banned client is sent what it would be sent at a shutdown, as no wire has other words for a ban.
        on_banned, address = self.on_stopping, peer_address(transport)
        self.hall_client = HallClient(
            self.services.hall, self.traits, self.on_reply, self.take_requests, on_banned, address
        )
        super().connection_made(transport)
        if self.permit:
            self.services.links.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.services.links.discard(self)
        self.hall_client.disconnect()
        self.on_closed()
