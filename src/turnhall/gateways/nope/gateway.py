"""Mounts Socket.IO and the read-only routes on the web port."""

from dataclasses import dataclass
from functools import cache

from litestar import asgi
from litestar.types import ASGIApp, Receive, Scope, Send

from turnhall.gateways.nope.announcer import Announcer
from turnhall.gateways.nope.dialects import NopeSettings
from turnhall.gateways.nope.link import SharedState
from turnhall.gateways.nope.routes import read_only_routes
from turnhall.gateways.services import Gateway, Services
from turnhall.protocol.http import NEEDS_NO_COMMIT


@dataclass(frozen=True)
class NopeGateway(Gateway):
    """Serves the Nope! tournament protocol."""

    settings: NopeSettings

    async def open(self, services: Services) -> None:
        announcer = Announcer(services.hall, self.settings.dialect)
        await announcer.follow()

        @cache
        def start_server() -> ASGIApp:
            # Importing Socket.IO takes a tenth of a second, which most servers need never spend.
            from turnhall.gateways.nope.transport import NopeServer

            server = NopeServer(SharedState(services.hall, self.settings, announcer), services.admission)
            services.is_game_traffic.append(server.is_game_traffic)
            services.before_stop.append(server.release_polls)
            return server.serve

        # All that Socket.IO sends has come from a session of the hall, and so is on disk already.
        @asgi("/socket.io", is_mount=True, copy_scope=False, opt=NEEDS_NO_COMMIT)
        async def socket_io(scope: Scope, receive: Receive, send: Send) -> None:
            await start_server()(scope, receive, send)

        services.routes += [
            socket_io,
            read_only_routes(services.hall, announcer.cache, self.settings.dialect),
        ]
        services.notices.append(f"Nope at /socket.io, in the {self.settings.dialect.name} dialect")
