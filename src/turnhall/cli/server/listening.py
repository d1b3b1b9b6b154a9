"""What the server needs from the machine before it can listen: a port, a certificate and descriptors."""

import logging
import socket
import ssl
import sys
from contextlib import suppress

import click

from turnhall import limits
from turnhall.cli.settings import Settings
from turnhall.net.addresses import listening_socket

log = logging.getLogger(__name__)


def listen(settings: Settings) -> socket.socket:
    try:
        return listening_socket(settings.address, settings.port)
    except OSError as error:
        problem = f"cannot listen on {settings.address} port {settings.port}: {error.strerror}"
        raise click.ClickException(f"{problem}; choose another with --host or --port") from None


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    certificate, key = settings.tls_certificate, settings.tls_key or settings.tls_certificate
    if certificate is None:
        if key:
            raise click.UsageError("--tls-key needs --tls-certificate")
        return None

    def no_password() -> str:
        raise click.UsageError(f"the key in {key} is encrypted; give one without a password")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, no_password)
    except OSError as error:
        if getattr(error, "reason", None) in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise click.UsageError(f"the key in {key} is not that of the certificate {certificate}") from None
        needed = f"a PEM certificate in {certificate} (--tls-certificate) and its key in {key} (--tls-key)"
        raise click.UsageError(f"TLS needs {needed}: {error.strerror}") from None
    return context


def connection_capacity() -> int:
    """Raises the limit on open files, and keeps a quarter of them for the store, pages and refusals."""
    if sys.platform == "win32":
        return limits.CONNECTIONS
    import resource

    wanted = limits.CONNECTIONS * 4 // 3 + 1
    soft, hard = (
        wanted if limit == resource.RLIM_INFINITY else limit
        for limit in resource.getrlimit(resource.RLIMIT_NOFILE)
    )
    if soft < wanted:
        with suppress(ValueError, OSError):  # macOS has a lower ceiling than it reports.
            ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard), ceiling))
            soft = min(wanted, hard)
    capacity = min(limits.CONNECTIONS, soft * 3 // 4)
    if soft < wanted and capacity <= limits.CONNECTIONS_FROM_ONE_ADDRESS:
        log.warning(
            "Only %d files may be open, which allows %d connections; raise `ulimit -n`", soft, capacity
        )
    return capacity
