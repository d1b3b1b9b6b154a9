"""Which servers are reached without the system's proxy."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit


def bypasses_proxy(url: str) -> bool:
    """Whether the URL names this machine. A proxy would take such an address for its own."""
    with suppress(ValueError):
        host = (urlsplit(url).hostname or "").removesuffix(".")
        if f".{host}".endswith(".localhost"):
            return True
        address = ip_address(host.removeprefix("::ffff:"))
        return address.is_loopback or address.is_unspecified
    return False
