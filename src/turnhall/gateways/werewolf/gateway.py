"""The WebSocket at /werewolf, and the default room behind it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import parse_qsl

from picows import WSCloseCode

from turnhall.games.werewolf import Werewolf
from turnhall.gateways.services import Gateway, Services, with_walk_in
from turnhall.gateways.werewolf.absentees import Absentees
from turnhall.gateways.werewolf.client import Client
from turnhall.gateways.werewolf.messages import TOO_LONG_OR_BINARY, parse
from turnhall.hall.policy import Policy, WalkIn
from turnhall.net.admission import Permit
from turnhall.net.websocket import TextSocket

PATH = "/werewolf"


@dataclass(eq=False)
class WerewolfGateway(Gateway):
    """Serves Werewolf's own protocol. Its default room is set up even if that is off, for native players."""

    options: Mapping[str, float]
    listening: bool = True

    def amend(self, policy: Policy) -> Policy:
        return with_walk_in(policy, Werewolf.name, WalkIn(options=self.options, hosted=True, only_one=True))

    async def open(self, services: Services) -> None:
        if self.listening:
            services.websockets[PATH] = partial(_Connection, services, Absentees(), {})
            services.notices.append(f"Werewolf at {PATH} on the web port")


class _Connection(TextSocket):
    """The WebSocket of one Client."""

    def __init__(
        self, services: Services, absentees: Absentees, seated: dict[str, str], query: str, permit: Permit
    ) -> None:
        super().__init__(services.sockets, permit)
        code = dict(parse_qsl(query)).get("room", "").strip() or None
        self._new_client = partial(Client, services.hall, services.loop, absentees, seated, code)

    def on_opened(self) -> None:
        self._client = self._new_client(
            self.send, partial(self.close, WSCloseCode.POLICY_VIOLATION), self._permit.address
        )
        self.expect_hello(lambda: self._client.entered)

    def on_text(self, text: bytes) -> None:
        self._client.receive(parse(text))

    def on_unreadable(self, problem: str) -> None:
        self._client.receive(TOO_LONG_OR_BINARY)

    def on_closed(self) -> None:
        self._client.link_lost()
