"""The operator's webhook: the checks on its settings, and the start of its sender."""

import asyncio
from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import click

from turnhall.cli.settings import Settings
from turnhall.hall.hall import AnyHall

if TYPE_CHECKING:
    from turnhall.hall.webhooks.receiver import Receiver

_PREFIX = "whsec_"
_KEY_BYTES = range(24, 65)
_MAKE_ONE = 'make one with: echo "whsec_$(openssl rand -base64 32)"'


def webhook_receiver(settings: Settings) -> "Receiver | None":
    """No message shows the URL or the secret."""
    if not (url := settings.webhook):
        return None
    import httpx

    from turnhall.client.proxy import bypasses_proxy
    from turnhall.hall.webhooks.receiver import Receiver

    _check_url(url)
    key = _signing_key(settings.webhook_secret)
    try:
        return Receiver(url, key, use_proxy=not bypasses_proxy(url))
    except OSError as error:
        raise click.ClickException(f"--webhook cannot read the file of SSL_CERT_FILE: {error}") from None
    except (ImportError, ValueError, httpx.InvalidURL):
        why = "a variable such as HTTPS_PROXY or ALL_PROXY is malformed, or names no HTTP proxy"
        raise click.ClickException(f"--webhook cannot be used, as {why}") from None


def _check_url(text: str) -> None:
    import httpx

    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        has_place = url.host and 0 < (443 if url.port is None else url.port) <= 65_535
        if url.scheme in ("http", "https") and has_place and text.split() == [text]:
            return
    raise click.BadParameter("it must be a URL such as https://example.org/hooks", param_hint="--webhook")


def _signing_key(secret: str | None) -> bytes:
    if not secret:
        raise click.UsageError(f"--webhook needs --webhook-secret, to sign its events; {_MAKE_ONE}")
    encoded = secret.strip().removeprefix(_PREFIX).rstrip("=")
    with suppress(ValueError):
        key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if secret.startswith(_PREFIX) and len(key) in _KEY_BYTES:
            return key
    raise click.BadParameter(
        f"it must be {_PREFIX} and then 24 to 64 random bytes in base64; {_MAKE_ONE}",
        param_hint="--webhook-secret",
    )


@asynccontextmanager
async def sending_webhooks(receiver: "Receiver | None", hall: AnyHall, root: str) -> AsyncIterator[None]:
    if not (receiver and hall.webhook_events):
        yield
        return
    from turnhall.hall.webhooks.sender import Sender

    sender = asyncio.create_task(Sender(hall.webhook_events, receiver, root).run())
    try:
        yield
    finally:
        sender.cancel()
        with suppress(asyncio.CancelledError):
            await sender
