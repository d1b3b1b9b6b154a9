"""Works out who sent a request, and which name they used for the server.

Only configured proxies are believed.
"""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import NamedTuple
from urllib.parse import urlsplit

from turnhall.engine.errors import Code, Refused
from turnhall.net.admission import address_key, plain_address

log = logging.getLogger(__name__)

Address = IPv4Address | IPv6Address
Headers = Sequence[tuple[bytes, bytes]]

_HOST = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d+)?", re.ASCII)
_PREFIX = re.compile(r"(/[\w.~%-]+)*/?", re.ASCII)


class Caller(NamedTuple):
    """Where a request came from, and how its sender reached the server."""

    address: str
    """The client's address, in the form by which limits are counted."""
    root: str | None
    """The server's URL as this caller wrote it, or None if that would be of no use to anybody else."""


@dataclass
class Callers:
    """Identifies the sender of each request, and keeps other sites' pages off a loopback server."""

    proxies: Sequence[IPv4Network | IPv6Network]
    on_loopback: bool
    public_url: str | None
    allowed_origins: Sequence[str] = ()
    _warned: bool = False

    def is_proxy(self, address: Address) -> bool:
        return any(address in network for network in self.proxies)

    def identify(self, peer: Address, scheme: str, headers: Headers) -> Caller:
        """Raises Refused if the Host header is a name that this server cannot have."""
        host, prefix, client = _last(headers, b"host"), "", peer
        proxied = self.is_proxy(peer)
        if proxied:
            client = self._client(peer, headers)
            host = _last(headers, b"x-forwarded-host") or host
            if (said := _last(headers, b"x-forwarded-proto").lower()) in ("http", "https", "ws", "wss"):
                scheme = said.replace("ws", "http")
            if _PREFIX.fullmatch(said := _last(headers, b"x-forwarded-prefix")):
                prefix = said.rstrip("/")
        elif peer.is_private and not self._warned and _last(headers, b"x-forwarded-for"):
            self._warned = True
            log.warning(
                "The forwarded headers of %s are ignored, so all its clients share one address's limits."
                " If it is your proxy, give --proxy %s",
                peer,
                peer,
            )
        found = _HOST.fullmatch(host)
        name = found[1].lower().strip("[]") if found else ""
        if self._is_private() and host and not (self._is_own(name) or _as_address(name)):
            # Otherwise any site could point its own name at 127.0.0.1, and use this server as its own.
            problem = f"this server is for its own machine, and is not called {host!r:.80}"
            raise Refused(Code.NOT_ALLOWED, f"{problem}; behind a proxy, give it --proxy or --public-url")
        shareable = found and (client != peer or not _is_loopback(name))
        return Caller(address_key(client), f"{scheme}://{host}{prefix}" if shareable else None)

    def check_origin(self, headers: Headers) -> None:
        """Browsers let any page open a WebSocket, even to a server that its site could never reach."""
        origin, name = _last(headers, b"origin"), ""
        with suppress(ValueError):
            name = urlsplit(origin).hostname or ""
        if self._is_private() and origin and not (self._is_own(name) or origin in self.allowed_origins):
            problem = "this server is for its own machine, not for other sites' pages"
            raise Refused(Code.NOT_ALLOWED, f"{problem}; --allow-origin lets one in")

    def _is_private(self) -> bool:
        return self.on_loopback and not self.proxies and not self.public_url

    def _is_own(self, name: str) -> bool:
        """A name without a dot counts as this machine's, since no stranger can register one."""
        return _is_loopback(name) or bool(re.fullmatch(r"[\w-]+", name))

    def _client(self, peer: Address, headers: Headers) -> Address:
        """Each proxy appends the address that it heard from.

        So the last one that is not a proxy's is the client's, and any before it may be forged.
        """
        for hop in reversed(_values(headers, b"x-forwarded-for")):
            without_port = re.sub(r"^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$", r"\1\2", hop)
            if (address := _as_address(without_port)) is None:
                break
            peer = address
            if not self.is_proxy(peer):
                break
        return peer


def _values(headers: Headers, name: bytes) -> list[str]:
    return [
        item.strip() for key, value in headers if key == name for item in value.decode("latin-1").split(",")
    ]


def _last(headers: Headers, name: bytes) -> str:
    return (_values(headers, name) or [""])[-1]


def _as_address(text: str) -> Address | None:
    try:
        return plain_address(text)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _as_address(name)
    return address.is_loopback if address else f".{name}".removesuffix(".").endswith(".localhost")
