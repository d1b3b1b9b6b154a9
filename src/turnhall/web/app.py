"""The ASGI application: the hall's own routes, and those that gateways add."""

from collections.abc import Sequence
from importlib.metadata import version

from litestar import Litestar
from litestar.di import Provide
from litestar.exceptions import NotFoundException
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme
from litestar.types import ControllerRouterHandler

from turnhall import limits
from turnhall.engine.errors import Refused
from turnhall.hall.hall import AnyHall
from turnhall.web import pages
from turnhall.web.access import AnyRequest, caller, check_request, provide_asker, provide_viewer
from turnhall.web.bodies import whole_bodies
from turnhall.web.durability import after_commit
from turnhall.web.errors import failure_response, not_found_response, refusal_response
from turnhall.web.fair_queue import fair_queues
from turnhall.web.routes import accounts, admin, assignments, auth, directory, tournaments, workers
from turnhall.web.schema import SchemaPlugin


def create_app(
    hall: AnyHall,
    gateway_routes: Sequence[ControllerRouterHandler],
    public_url: str | None,
    own_url: str,
    rate_limits: bool,
    allowed_origins: Sequence[str] = (),
) -> Litestar:
    """Build the application.

    A handler's parameters name what it needs: a part of the hall's API, `viewer` (an account or None),
    `asker` (an account), `root` (the server's URL) or `root_is_public` (the operator has named it).
    """

    async def provide_root(request: AnyRequest) -> str:
        """Provide the start of a link for other people, to whom a loopback address is no use."""
        return public_url or caller(request).root or own_url

    return Litestar(
        [
            directory.router,
            accounts.router,
            admin.router,
            assignments.router,
            auth.router,
            tournaments.router,
            workers.router,
            *pages.routes(hall.api.directory, allowed_origins),
            *gateway_routes,
        ],
        dependencies={name: _constant(part) for name, part in hall.api._asdict().items()}
        | {"viewer": Provide(provide_viewer), "asker": Provide(provide_asker), "root": Provide(provide_root)}
        | {"root_is_public": _constant(bool(public_url))},
        middleware=[whole_bodies, after_commit(hall.api.remote), *(fair_queues() if rate_limits else ())],
        exception_handlers={
            Refused: refusal_response,
            NotFoundException: not_found_response,
            500: failure_response,
        },
        before_request=check_request,
        request_max_body_size=limits.HTTP_BODY_BYTES,
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "Turnhall",
            version("turnhall"),
            render_plugins=[SchemaPlugin()],
            components=Components(security_schemes={"bearer": SecurityScheme("http", scheme="bearer")}),
        ),
    )


def _constant(value: object) -> Provide:
    return Provide(lambda: value, sync_to_thread=False)
