"""What the server prints as it starts."""

import click
import segno

from turnhall.cli.output import printable
from turnhall.cli.settings import Settings
from turnhall.net.addresses import own_addresses, wildcard_version

_BLOCKS = "▀▄█"


def server_urls(settings: Settings, port: int) -> list[str]:
    """List the server's URLs, with the best for others first and the best for this machine last."""
    version = wildcard_version(settings.address)
    hosts = [*_network_addresses(version), "127.0.0.1"] if version else [settings.address]
    scheme = "https" if settings.tls_certificate else "http"
    return [f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}" for host in hosts]


def print_banner(settings: Settings, port: int, notices: list[str]) -> None:
    first, *others = server_urls(settings, port)
    click.echo(f"Turnhall is serving on {first}")
    for url in others:
        click.echo(f"  and on {url}")
    if settings.public_url:
        click.echo(f"  and for others on {settings.public_url}")
    for notice in notices:
        click.echo(notice)
    click.echo(f"Its data is in {'the PostgreSQL of its cluster' if settings.database else settings.data}")
    if settings.lan:
        # The larger form is drawn with spaces and colours alone.
        segno.make(settings.public_url or first, micro=False).terminal(compact=printable(_BLOCKS) == _BLOCKS)
        click.echo()


def _network_addresses(up_to_version: int) -> list[str]:
    """List this machine's addresses, with the range that home routers use first and IPv6 last."""
    found = [ip for ip in own_addresses() if ip.version <= up_to_version]
    usable = [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)]
    return sorted(usable, key=lambda host: (":" in host, not host.startswith("192.168.")))
