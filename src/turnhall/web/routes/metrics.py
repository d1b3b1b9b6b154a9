"""Prometheus metrics. They are closed to the public, since a count of moves can betray a secret one."""

import asyncio
import hmac

from litestar import Response, Router, get
from litestar.exceptions import NotAuthorizedException
from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest

from turnhall.hall.api.accounts import AccountsApi, check_organiser
from turnhall.hall.metrics import Metrics
from turnhall.protocol.http import NEEDS_NO_COMMIT
from turnhall.web.access import AnyRequest, bearer_token


def metrics_route(metrics: Metrics, scraper_token: str | None) -> Router:
    ProcessCollector(registry=metrics.registry)
    metrics.gauge("tasks", "Tasks on the event loop", lambda: len(asyncio.all_tasks()))

    @get("/metrics", summary="Prometheus metrics (the metrics token, or organisers)")
    async def scrape(request: AnyRequest, accounts: AccountsApi) -> Response[bytes]:
        token = bearer_token(request)
        if not token:
            raise NotAuthorizedException("send the metrics token as `Authorization: Bearer TOKEN`")
        is_scraper = scraper_token and hmac.compare_digest(token.encode(), scraper_token.encode())
        if not is_scraper:
            check_organiser(accounts.authenticate(token))
        return Response(generate_latest(metrics.registry), headers={"content-type": CONTENT_TYPE_LATEST})

    return Router("/", route_handlers=[scrape], security=[{"bearer": []}], opt=NEEDS_NO_COMMIT)
