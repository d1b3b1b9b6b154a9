"""`turnhall worker`: lends this machine's cores to a server."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from turnhall.cli.arguments import cores_option, load_seconds_option, plain_errors
from turnhall.cli.remote import Remote
from turnhall.cli.settings import setting_options, with_config

if TYPE_CHECKING:
    from turnhall.protocol.jobs import Job
    from turnhall.runner.entrants import Settings

_PATIENCE_SECONDS = 30


@click.command()
@with_config
@click.option("--url", envvar="TURNHALL_URL", required=True, help="The server's address.")
@click.option("--token", envvar="TURNHALL_TOKEN", required=True, help="From `turnhall admin worker NAME`.")
@cores_option
@setting_options("hand_in_memory", "hand_in_python", "hand_in_share", without_prefix="hand_in_")
@load_seconds_option
def worker(
    url: str,
    token: str,
    cores: int | None,
    hand_in_memory: int,
    hand_in_python: str | None,
    hand_in_share: tuple[Path, ...],
    load_seconds: float,
) -> None:
    """Play a server's hand-ins on this machine, confined, until stopped."""
    import asyncio

    from turnhall.runner.entrants import Settings
    from turnhall.runner.errors import CannotConfine
    from turnhall.runner.sandbox.confiner import SandboxSettings
    from turnhall.runner.workers import usable_cores
    from turnhall.worker import check_confinement

    if not ((token := token.strip()) and token.isascii() and token.isprintable()):
        raise click.BadParameter("it is empty, or has characters that no token has", param_hint="--token")
    settings = Settings(hand_in_python, load_seconds, sandbox=SandboxSettings(hand_in_memory, hand_in_share))
    with plain_errors():
        try:
            check_confinement(settings)
        except CannotConfine as error:
            raise click.ClickException(f"hand-ins cannot be confined: {error}") from None
    asyncio.run(_work(Remote.at(url).url, token, settings, cores or usable_cores()))


async def _work(url: str, token: str, settings: "Settings", cores: int) -> None:
    import asyncio
    import signal
    import ssl
    from contextlib import suppress

    import httpx

    from turnhall.catalog import load_catalog
    from turnhall.client.proxy import bypasses_proxy
    from turnhall.worker import Pool
    from turnhall.worker.http_source import HttpSource
    from turnhall.worker.reporter import Dismissed

    try:
        client = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=_PATIENCE_SECONDS,
            limits=httpx.Limits(max_connections=None, keepalive_expiry=4),  # The server closes one after 5 s.
            verify=ssl.create_default_context(),
            trust_env=not bypasses_proxy(url),
        )
    except (httpx.InvalidURL, ImportError, ValueError) as error:
        raise click.ClickException(f"cannot reach {url}: {error}") from None
    catalog = load_catalog()
    async with client:
        working = asyncio.create_task(Pool(HttpSource(client), catalog, settings, cores, _tell).run())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, working.cancel)
        games = ", ".join(catalog.games)
        click.echo(f"Lending {_counted(cores, 'core', 'cores')} to {url}, for {games}. Ctrl-C stops.")
        try:
            with suppress(asyncio.CancelledError):
                await working
        except Dismissed as error:
            raise click.ClickException(str(error)) from None


def _tell(job: "Job", reported: int) -> None:
    from turnhall.runner.output import harmless

    asked = _counted(len(job.matches), "match", "matches")
    click.echo(harmless(f"Job {job.id}: played {reported} of {asked} of {job.game}."))


def _counted(number: int, one: str, several: str) -> str:
    return f"{number} {one if number == 1 else several}"
