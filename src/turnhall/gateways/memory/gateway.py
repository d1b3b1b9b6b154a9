"""The Memory port, and the tables behind it."""

import asyncio
from dataclasses import dataclass, replace

from turnhall.engine.setup import Setup
from turnhall.games.memory import Memory
from turnhall.gateways.memory.console import Console
from turnhall.gateways.memory.link import MemoryLink
from turnhall.gateways.services import Gateway, Port, Services, with_walk_in
from turnhall.gateways.terminal import Printer
from turnhall.hall.policy import Policy, WalkIn


@dataclass(frozen=True)
class TableSettings:
    """What each of Memory's walk-in tables is like."""

    players: int
    side: int
    move_seconds: float
    bots: int = 0


@dataclass(eq=False)
class MemoryGateway(Gateway):
    """Serves Memory's own protocol. With `once`, it stops the server after one match."""

    port: Port
    pause: float
    tables: TableSettings
    once: bool = False
    show_solution: bool = False

    def __post_init__(self) -> None:
        self._console: Console | None = None
        self._links: set[MemoryLink] = set()
        self._told: dict[str, int] = {}
        self._closing = False

    def amend(self, policy: Policy) -> Policy:
        tables = self.tables
        options = {"side": tables.side, "faces": tables.side, "move_seconds": tables.move_seconds}
        plan = WalkIn(tables.players, options, only_one=self.once, house_bots=tables.bots)
        policy = with_walk_in(policy, Memory.name, plan)
        return replace(policy, on_deal=self._on_deal) if self.once or self.show_solution else policy

    async def open(self, services: Services) -> None:
        self._services = services
        await services.listen("Memory", self.port, self._accept)

    def _accept(self) -> asyncio.Protocol:
        if self._closing:
            return _TurnedAway()
        link = MemoryLink(self._services, self.pause, self._told, self._on_gone)
        self._links.add(link)
        return link

    def _on_deal(self, room: str, setup: Setup) -> None:
        if setup.game == Memory.name:
            if self._console is None:
                show = Printer(self._services).print if self.show_solution else None
                self._console = Console(self._services.hall, show, self._on_game_over)
            self._console.on_deal(room, setup)

    def _on_gone(self, link: MemoryLink) -> None:
        self._links.discard(link)
        if self._closing or link.saw_result:  # A match can end before the console has begun to watch it.
            self._on_game_over()

    def _on_game_over(self) -> None:
        if self.once:
            self._closing = True
            if not any(link.playing for link in self._links):
                self._services.stop()


class _TurnedAway(asyncio.Protocol):
    """Closes a connection that arrives after the only match has ended."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()
