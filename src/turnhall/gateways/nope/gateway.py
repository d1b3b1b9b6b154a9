"""Mounts Socket.IO and the read-only routes on the web port."""

from typing import TYPE_CHECKING

from litestar import asgi
from litestar.types import Receive, Scope, Send

from turnhall.gateways.nope.announcer import Announcer
from turnhall.gateways.nope.dialects import NopeSettings
from turnhall.gateways.nope.link import Commons
from turnhall.gateways.nope.routes import read_only_routes
from turnhall.gateways.site import Gateway, Site
from turnhall.protocol.http import NEEDS_NO_COMMIT

if TYPE_CHECKING:
    from turnhall.gateways.nope.transport import Transport


class NopeGateway(Gateway):
    def __init__(self, settings: NopeSettings) -> None:
        self._settings = settings
        self._transport: Transport | None = None

    async def open(self, site: Site) -> None:
        announcer = Announcer(site.hall, self._settings.dialect)
        await announcer.follow()

        # All that Socket.IO sends has come from a session, and so has passed the barrier already.
        @asgi("/socket.io", is_mount=True, copy_scope=False, opt=NEEDS_NO_COMMIT)
        async def socket_io(scope: Scope, receive: Receive, send: Send) -> None:
            if self._transport is None:
                # Importing it takes a tenth of a second, which most servers need never spend.
                from turnhall.gateways.nope.transport import Transport

                self._transport = Transport(Commons(site.hall, self._settings, announcer), site.admission)
                site.carries_play.append(self._transport.carries_play)
                site.before_stop.append(self._transport.release_polls)
            await self._transport.serve(scope, receive, send)

        site.routes += [socket_io, read_only_routes(site.hall, announcer.mirror, self._settings.dialect)]
        site.notices.append(f"Nope at /socket.io, in the {self._settings.dialect.name} dialect")
