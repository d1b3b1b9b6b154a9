"""The machine's addresses, and what `--host` means for the web port and for the games' own ports."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

import ifaddr

BACKLOG = 2048


def wildcard_version(host: str) -> int | None:
    """Return 4 for 0.0.0.0 and 6 for ::, however they are spelt, and None for any other host."""
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return address.version if address.is_unspecified else None


def own_addresses() -> list[IPv4Address | IPv6Address]:
    listed = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    return [ip_address(ip if isinstance(ip, str) else ip[0]) for ip in listed]


def listening_socket(host: str, port: int) -> socket.socket:
    """Open a listening socket. On :: it takes IPv4 clients too, which Python's servers do not by default."""
    return socket.create_server(
        (host, port),
        family=socket.AF_INET6 if ":" in host else socket.AF_INET,
        backlog=BACKLOG,
        dualstack_ipv6=wildcard_version(host) == 6 and socket.has_dualstack_ipv6(),
    )
