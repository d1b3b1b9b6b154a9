"""What a running server offers its gateways, and what it asks of them."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from litestar.types import ControllerRouterHandler

from turnhall.hall.hall import AnyHall
from turnhall.hall.policy import Policy, WalkIn
from turnhall.net.addresses import BACKLOG, listening_socket, wildcard_version
from turnhall.net.admission import Admission, Permit
from turnhall.net.websocket import Sockets, TextSocket

log = logging.getLogger(__name__)

_FAREWELL_SECONDS = 3


class GatewayError(Exception):
    """A gateway cannot open. The message says why, and which setting to change."""


@dataclass(frozen=True)
class Port:
    """A gateway's TCP port, with what the operator chose for it."""

    default: int
    setting: str
    """The flag that sets it, for error messages."""
    chosen: int | str | None = None
    """This is a number, "off", or None for the default."""


class Link(Protocol):
    """Anything that has to be told when the server stops."""

    def on_stopping(self) -> None:
        """The server is going down: say what the wire can, and close."""


@dataclass(eq=False)
class Services:
    """The running server as a gateway sees it: the hall, and the places to add ports, routes and sockets."""

    hall: AnyHall
    loop: asyncio.AbstractEventLoop
    host: str
    data: Path
    stop: Callable[[], None]
    """Calling this ends the server as Ctrl-C would."""
    admission: Admission

    def __post_init__(self) -> None:
        self.sockets = Sockets(self.loop)
        self.websockets: dict[str, Callable[[str, Permit], TextSocket]] = {}
        """For each path on the web port, a function makes a connection from the query string."""
        self.routes: list[ControllerRouterHandler] = []
        """HTTP handlers and ASGI applications for the web port."""
        self.is_game_traffic: list[Callable[[bytes], bool]] = []
        """Each says from its target whether an HTTP request is a move or a poll, which is not rate limited.
        """
        self.notices: list[str] = []
        """These lines are printed in the banner at start."""
        self.before_stop: list[Callable[[], None]] = []
        """These are called as the web port closes, to end requests that would otherwise be waited for."""
        self.links: set[Link] = set()
        self._listeners: list[asyncio.AbstractServer] = []

    async def listen(self, what: str, port: Port, factory: Callable[[], asyncio.Protocol]) -> None:
        """Open a TCP port. A busy default is only a warning, so that the rest of the server still starts."""
        if isinstance(port.chosen, str):
            return
        number = port.default if port.chosen is None else port.chosen
        try:
            listener = await self._serve(factory, number)
        except OSError as error:
            problem = (
                f"{what} cannot have port {number} ({error.strerror}); choose another with {port.setting}"
            )
            if port.chosen is not None:
                raise GatewayError(problem) from None
            log.warning("%s", problem)
        else:
            self._listeners.append(listener)
            self.notices.append(f"{what} on port {listener.sockets[0].getsockname()[1]}")

    async def _serve(self, factory: Callable[[], asyncio.Protocol], port: int) -> asyncio.Server:
        if wildcard_version(self.host) == 6:
            return await self.loop.create_server(
                factory, sock=listening_socket(self.host, port), backlog=BACKLOG
            )
        return await self.loop.create_server(factory, self.host, port, backlog=BACKLOG)

    async def close(self) -> None:
        for listener in self._listeners:
            listener.close()
        self.sockets.close_all()
        for link in list(self.links):
            link.on_stopping()
        with suppress(TimeoutError):
            async with asyncio.timeout(_FAREWELL_SECONDS):
                while self.links or self.sockets.open:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        self.admission.close()


class Gateway(ABC):
    """One wire protocol, as the server sets it up when it starts."""

    def amend(self, policy: Policy) -> Policy:
        """Say, before the hall opens, which walk-in rooms this wire's clients need."""
        return policy

    @abstractmethod
    async def open(self, services: Services) -> None: ...


def with_walk_in(policy: Policy, game: str, plan: WalkIn) -> Policy:
    return replace(policy, walk_ins={**policy.walk_ins, game: plan})
