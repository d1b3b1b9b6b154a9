"""The ASGI application: the hall's own routes, and those that gateways add."""

from collections.abc import Sequence
from importlib.metadata import version

from litestar import Litestar
from litestar.di import Provide
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.types import ControllerRouterHandler

from turnhall import limits
from turnhall.engine.errors import Refused
from turnhall.hall.hall import Hall
from turnhall.web import accounts, auth, directory, pages, tournaments
from turnhall.web.access import provide_asker, provide_viewer, refusal_response


def create_app(
    hall: Hall, gateway_routes: Sequence[ControllerRouterHandler], lan_url: str | None
) -> Litestar:
    """A handler gets a part of the hall, the `viewer` or the `asker` by naming it as a parameter."""
    parts = {"directory": hall.directory, "boards": hall.boards, "office": hall.office, "logins": hall.logins}
    return Litestar(
        [
            directory.router,
            accounts.router,
            auth.router,
            tournaments.router,
            *pages.routes(hall.directory, lan_url),
            *gateway_routes,
        ],
        dependencies={name: _constant(part) for name, part in parts.items()}
        | {"viewer": Provide(provide_viewer), "asker": Provide(provide_asker)},
        exception_handlers={Refused: refusal_response},
        request_max_body_size=limits.HTTP_BODY_BYTES,
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "Turnhall",
            version("turnhall"),
            path="/api",
            render_plugins=[JsonRenderPlugin()],
            components=Components(security_schemes={"bearer": SecurityScheme("http", scheme="bearer")}),
        ),
    )


def _constant(value: object) -> Provide:
    return Provide(lambda: value, sync_to_thread=False)
