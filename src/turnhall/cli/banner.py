"""What the server prints as it starts."""

from ipaddress import ip_address

import click
import ifaddr
import segno

from turnhall.cli.settings import Settings


def server_urls(settings: Settings, port: int) -> list[str]:
    """The best for others first, and the best for this machine last."""
    loopback = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.address)
    hosts = [*_network_addresses(), loopback] if loopback else [settings.address]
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
        segno.make(settings.public_url or first, micro=False).terminal(compact=True)
        click.echo()


def _network_addresses() -> list[str]:
    """This machine's IPv4 addresses, with the range that home routers use first."""
    found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    usable = [host for host in found if not (ip_address(host).is_loopback or ip_address(host).is_link_local)]
    return sorted(usable, key=lambda host: not host.startswith("192.168."))
