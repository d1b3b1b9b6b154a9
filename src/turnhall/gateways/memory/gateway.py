"""The Memory port, and the tables behind it."""

import asyncio
from dataclasses import dataclass, replace

from turnhall.engine.setup import Setup
from turnhall.games.memory import Memory
from turnhall.gateways.memory.link import MemoryLink
from turnhall.gateways.memory.onlooker import Onlooker
from turnhall.gateways.site import Gateway, Port, Site, with_walk_in
from turnhall.gateways.terminal import Printer
from turnhall.hall.policy import Policy, WalkIn


@dataclass(frozen=True)
class Tables:
    players: int
    side: int
    move_seconds: float
    bots: int = 0


class MemoryGateway(Gateway):
    def __init__(
        self,
        port: Port,
        pause: float,
        tables: Tables,
        once: bool = False,
        show_solution: bool = False,
    ) -> None:
        self._port = port
        self._pause = pause
        self._tables = tables
        self._once = once
        self._show_solution = show_solution
        self._onlooker: Onlooker | None = None
        self._links: set[MemoryLink] = set()
        self._told: dict[str, int] = {}
        self._closing = False

    def amend(self, policy: Policy) -> Policy:
        tables = self._tables
        options = {"side": tables.side, "faces": tables.side, "move_seconds": tables.move_seconds}
        plan = WalkIn(tables.players, options, only_one=self._once, house_bots=tables.bots)
        policy = with_walk_in(policy, Memory.name, plan)
        return replace(policy, on_deal=self._on_deal) if self._once or self._show_solution else policy

    async def open(self, site: Site) -> None:
        self._site = site
        await site.listen("Memory", self._port, self._accept)

    def _accept(self) -> asyncio.Protocol:
        if self._closing:
            return _TurnedAway()
        link = MemoryLink(self._site, self._pause, self._told, self._on_gone)
        self._links.add(link)
        return link

    def _on_deal(self, room: str, setup: Setup) -> None:
        if setup.game == Memory.name:
            if self._onlooker is None:
                show = Printer(self._site).print if self._show_solution else None
                self._onlooker = Onlooker(self._site.hall, show, self._on_game_over)
            self._onlooker.on_deal(room, setup)

    def _on_gone(self, link: MemoryLink) -> None:
        self._links.discard(link)
        if self._closing or link.saw_result:  # a match can end before the onlooker has arrived
            self._on_game_over()

    def _on_game_over(self) -> None:
        if self._once:
            self._closing = True
            if not any(link.playing for link in self._links):
                self._site.stop()


class _TurnedAway(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()
