"""Wires the store, the hall, the gateways and the web port into one running server."""

import asyncio
import gc
import signal
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import click
import uvicorn

from turnhall import limits
from turnhall.catalog import find_game, installed_games
from turnhall.cli.arguments import read_text
from turnhall.cli.banner import print_banner, server_urls
from turnhall.cli.logs import configure_logs
from turnhall.cli.remote import OPERATOR_FILE, write_operator_file
from turnhall.cli.settings import Settings
from turnhall.engine.errors import Refused
from turnhall.engine.game import GameType
from turnhall.engine.options import parse_options
from turnhall.engine.setup import check_seats
from turnhall.gateways.native.connection import NativeConnection
from turnhall.gateways.site import Gateway, GatewayError, Site
from turnhall.hall.context import Policy
from turnhall.hall.fair_clock import FairClock
from turnhall.hall.hall import Hall
from turnhall.store.records import Store, StoreError
from turnhall.store.sqlite import SqliteStore
from turnhall.web.app import create_app
from turnhall.web.metrics import metrics_route
from turnhall.web.upgrade import HttpProtocol, websocket_switch


class _WebServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, site: Site) -> None:
        super().__init__(config)
        self._site = site

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for callback in self._site.before_stop:
            callback()
        await super().shutdown(sockets)


Announce = Callable[[Settings, int, list[str]], None]


def run_server(settings: Settings, gateways: Sequence[Gateway], announce: Announce = print_banner) -> None:
    configure_logs(settings.log_level, settings.log_format)
    games = installed_games()
    policy = Policy(
        games,
        _read_lists(games, settings.list),
        settings.absence_seconds,
        settings.rate_limits,
        settings.registration,
        settings.ladder_seconds,
        settings.guest_days * 86_400,
    )
    for gateway in gateways:
        policy = gateway.amend(policy)
    _check_walk_ins(policy)
    try:
        with closing(SqliteStore(settings.data.expanduser())) as store, _listen(settings) as listener:
            # uvicorn picks uvloop where it exists.
            loop_factory = uvicorn.Config("", log_config=None).get_loop_factory()
            with asyncio.Runner(loop_factory=loop_factory) as runner:
                runner.run(_serve(settings, policy, store, listener, gateways, announce))
    except (StoreError, GatewayError) as error:
        raise click.ClickException(str(error)) from None


async def _serve(
    settings: Settings,
    policy: Policy,
    store: Store,
    listener: socket.socket,
    gateways: Sequence[Gateway],
    announce: Announce,
) -> None:
    def stop() -> None:
        server.should_exit = True

    loop = asyncio.get_running_loop()
    hall = Hall(policy, store, loop, FairClock(loop))
    site = Site(hall, loop, settings.address, settings.data.expanduser(), stop)
    site.websockets["/ws"] = lambda query: NativeConnection(hall, site.sockets)
    site.routes.append(metrics_route(hall.figures, settings.metrics_token))
    for gateway in gateways:
        await gateway.open(site)
    port = listener.getsockname()[1]
    urls = server_urls(settings, port)
    config = uvicorn.Config(
        create_app(hall, site.routes, settings.public_url, urls[0]),
        http=HttpProtocol,
        ws=websocket_switch(site.websockets),
        ws_max_size=limits.FRAME_BYTES,
        ws_per_message_deflate=False,
        log_config=None,
        access_log=False,  # a path can hold a private match's id
        proxy_headers=False,
        timeout_graceful_shutdown=3,
    )
    server = _WebServer(config, site)
    # What exists now lives for good, and a move makes no cycles, so the collector can rest.
    gc.freeze()
    gc.set_threshold(20_000)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())  # for before uvicorn takes over, and after it hands back
    write_operator_file(site.data, urls[-1], hall.office.operator_token)
    announce(settings, port, site.notices)
    try:
        await server.serve([listener])
    finally:
        (site.data / OPERATOR_FILE).unlink(missing_ok=True)
        await hall.stop()
        await asyncio.sleep(0)  # lets batched replies go out
        await site.close()


def _check_walk_ins(policy: Policy) -> None:
    """So that a bad flag stops the server from starting, and not the first player from entering."""
    for game, plan in policy.walk_ins.items():
        try:
            rules = find_game(policy.games, game)
            options = parse_options(rules.options_type, plan.options)
            if plan.seats is not None:
                check_seats(rules, options, plan.seats)
        except Refused as refusal:
            raise click.UsageError(refusal.message) from None


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.address else socket.AF_INET
    try:
        return socket.create_server((settings.address, settings.port), family=family, backlog=2048)
    except OSError as error:
        problem = f"cannot listen on {settings.address} port {settings.port}: {error.strerror}"
        raise click.ClickException(f"{problem}; choose another with --host or --port") from None


def _read_lists(games: Mapping[str, GameType], specs: Sequence[str]) -> dict[str, dict[str, Sequence[str]]]:
    lists: dict[str, dict[str, Sequence[str]]] = {}
    for spec in specs:
        key, _, file = spec.partition("=")
        game, _, name = key.partition(".")
        if not (name and file):
            raise click.BadParameter(f"{spec!r} is not GAME.NAME=FILE", param_hint="--list")
        try:
            text = read_text(Path(file).expanduser())
            lists.setdefault(game, {})[name] = find_game(games, game).read_list(name, text)
        except (OSError, ValueError, Refused) as error:
            raise click.BadParameter(f"{file}: {error}", param_hint="--list") from None
    return lists
