"""Opens the two ports, and under `turnhall host` the console."""

from dataclasses import dataclass

from turnhall.games.bomberman import Bomberman
from turnhall.gateways.bomberman.console import Console
from turnhall.gateways.bomberman.player import PlayerLink
from turnhall.gateways.bomberman.spectators import SpectatorFeed, SpectatorLink
from turnhall.gateways.services import Gateway, Port, Services, with_walk_in
from turnhall.hall.policy import Policy, WalkIn

TABLES = WalkIn(start_seconds=1)


@dataclass(frozen=True)
class BombermanGateway(Gateway):
    """Serves Bomberman's own protocol, at walk-in tables."""

    player_port: Port
    spectator_port: Port
    tables: WalkIn = TABLES
    console: bool = False
    once: bool = False

    def amend(self, policy: Policy) -> Policy:
        return with_walk_in(policy, Bomberman.name, self.tables)

    async def open(self, services: Services) -> None:
        feed = SpectatorFeed(services)
        console = Console(services, self.once) if self.console else None
        on_line = console.note_line if console else None

        def on_seated() -> None:
            feed.follower.look()
            if console:
                console.follower.look()

        await services.listen("Bomberman", self.player_port, lambda: PlayerLink(services, on_seated, on_line))
        await services.listen(
            "Bomberman spectators", self.spectator_port, lambda: SpectatorLink(services, feed)
        )
        if console:
            settings = {"players": self.tables.seats, **self.tables.options}
            services.notices.append(", ".join(f"{name} {value}" for name, value in settings.items()))
            services.notices.append("Type help for the console's commands")
