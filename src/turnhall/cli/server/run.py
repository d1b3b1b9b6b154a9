"""Wires the store, the hall, the gateways and the web port into one running server."""

import asyncio
import gc
import signal
import socket
import ssl
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
import uvicorn

from turnhall import limits
from turnhall.catalog import find_game, load_catalog
from turnhall.cli.arguments import read_text
from turnhall.cli.operator_file import OPERATOR_FILE, write_operator_file
from turnhall.cli.server.banner import print_banner, server_urls
from turnhall.cli.server.hall_opener import OpenHall, hall_opener
from turnhall.cli.server.listening import connection_capacity, listen, tls_context
from turnhall.cli.server.logs import configure_logs
from turnhall.cli.server.own_worker import check_can_run_bots, play_hand_ins
from turnhall.cli.server.webhook import sending_webhooks, webhook_receiver
from turnhall.cli.settings import Settings
from turnhall.engine.errors import Refused
from turnhall.engine.game import GameType
from turnhall.gateways.native.connection import NativeConnection
from turnhall.gateways.services import Gateway, GatewayError, Services
from turnhall.hall.policy import Policy
from turnhall.net.admission import Admission, plain_address
from turnhall.net.callers import Callers
from turnhall.net.http import HttpContext
from turnhall.net.origins import with_cors
from turnhall.net.port import WebPort
from turnhall.room.settings import RoomSettings
from turnhall.store.interface import StoreError
from turnhall.watchdog import watchdog
from turnhall.web.app import create_app
from turnhall.web.routes.metrics import metrics_route

if TYPE_CHECKING:
    from turnhall.hall.webhooks.receiver import Receiver

Announce = Callable[[Settings, int, list[str]], None]


def run_server(
    settings: Settings,
    gateways: Sequence[Gateway],
    announce: Announce = print_banner,
    fingerprints: bool = True,
) -> None:
    gc.disable()  # Nothing that is loaded at start is garbage, so collecting would only cost time.
    configure_logs(settings.log_level, settings.log_format)
    receiver = webhook_receiver(settings)
    games, older_games = load_catalog()
    policy = Policy(
        games,
        lists=_read_lists(games, settings.list),
        absence_seconds=settings.absence_seconds,
        rate_limits=settings.rate_limits,
        registration=settings.registration,
        ladder_seconds=settings.ladder_seconds,
        guest_seconds=settings.guest_days * 86_400,
        older_games=older_games,
        fingerprints=fingerprints,
        check_can_run_bots=partial(check_can_run_bots, settings),
        webhooks=receiver is not None,
        ticket_key=settings.ticket_key,
    )
    for gateway in gateways:
        policy = gateway.amend(policy)
    _check_walk_ins(policy)
    tls, stopping = tls_context(settings), threading.Event()
    guard = watchdog(limits.NODE_HOOK_SECONDS if settings.database else limits.HOOK_SECONDS)
    try:
        with hall_opener(settings, policy, stopping) as open_hall, listen(settings) as listener, guard:
            # uvicorn picks uvloop where it exists.
            loop_factory = uvicorn.Config("", log_config=None).get_loop_factory()
            with asyncio.Runner(loop_factory=loop_factory) as runner:
                runner.run(
                    _serve(settings, policy, open_hall, listener, tls, gateways, announce, stopping, receiver)
                )
    except (StoreError, GatewayError) as error:
        raise click.ClickException(str(error)) from None


async def _serve(
    settings: Settings,
    policy: Policy,
    open_hall: OpenHall,
    listener: socket.socket,
    tls: ssl.SSLContext | None,
    gateways: Sequence[Gateway],
    announce: Announce,
    stopping: threading.Event,
    receiver: "Receiver | None",
) -> None:
    server: WebPort | None = None
    starting = asyncio.current_task()

    def stop() -> None:
        stopping.set()
        if server:
            server.should_exit = True

    def leave() -> None:
        if server:
            server.should_exit = True
        elif starting:
            starting.cancel()  # It may be waiting for a commit that will never be made.

    loop = asyncio.get_running_loop()
    hall = await open_hall(loop, leave)
    admission = Admission(loop, connection_capacity(), by_address=settings.rate_limits)
    gauge = hall.metrics.gauge
    gauge("connections", "Open connections and Socket.IO sessions", lambda: len(admission.permits))
    gauge("held_bytes", "Unsent output and unfinished input", lambda: admission.held_bytes)
    gauge("turned_away", "Connections and requests refused for a limit", lambda: admission.refusals)
    services = Services(hall, loop, settings.address, settings.data, stop, admission)
    services.websockets["/ws"] = lambda query, permit: NativeConnection(hall, services.sockets, permit)
    services.routes.append(metrics_route(hall.metrics, settings.metrics_token))
    try:
        for gateway in gateways:
            await gateway.open(services)
    except GatewayError:
        await hall.stop()
        raise
    host, port = listener.getsockname()[:2]
    urls = server_urls(settings, port)
    origins = settings.allow_origin
    app = create_app(hall, services.routes, settings.public_url, urls[0], settings.rate_limits, origins)
    callers = Callers(settings.proxy, plain_address(host).is_loopback, settings.public_url, origins)
    context = HttpContext(admission, callers, services.websockets, services.is_game_traffic)
    server = WebPort(with_cors(origins, app), context, listener, tls, services.before_stop)
    server.should_exit = stopping.is_set()
    # What exists now lives for good, and a move makes no cycles, so the collector can rest.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    sys.setswitchinterval(0.001)  # A busy thread can delay each of a move's system calls by this long.
    for number in (signal.SIGINT, signal.SIGTERM):
        # This serves before uvicorn takes the signals, and after it hands them back.
        signal.signal(number, lambda *_: stop())
    try:
        write_operator_file(settings, urls[-1], hall.api.accounts.operator_token)
    except OSError as error:
        await hall.stop()
        raise StoreError(f"cannot write to the data folder {settings.data}: {error}") from None
    announce(settings, port, services.notices)
    worker = asyncio.create_task(play_hand_ins(settings, policy.catalog, hall.api.workers))
    try:
        async with sending_webhooks(receiver, hall, settings.public_url or urls[0]):
            await server.serve()
    finally:
        worker.cancel()
        try:
            (services.data / OPERATOR_FILE).unlink(missing_ok=True)
        except OSError as error:  # The token in it ends with this process anyway.
            click.echo(f"Cannot remove {error.filename}: {error.strerror}", err=True)
        await hall.stop()
        await asyncio.sleep(0)  # This lets batched replies go out.
        await services.close()


def _check_walk_ins(policy: Policy) -> None:
    """Check the walk-in rooms' options now, so that a bad flag stops the start and not the first player."""
    for game, plan in policy.walk_ins.items():
        try:
            rules = find_game(policy.games, game)
            room = RoomSettings.parse(rules, plan.options)
            if problem := room.table_problem(room.counts[0] if plan.seats is None else plan.seats):
                raise problem
        except Refused as refusal:
            raise click.UsageError(refusal.message) from None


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
