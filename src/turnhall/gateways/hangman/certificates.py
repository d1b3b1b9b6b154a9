"""The port's certificate, and the files without which the original client does not start."""

import logging
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from turnhall.net.addresses import own_addresses

log = logging.getLogger(__name__)

_LIFETIME = timedelta(days=3_650)
_CLOCK_SKEW = timedelta(days=1)


def self_signed(path: Path, host: str) -> Path:
    """Return a file with a key and its certificate.

    Clients hold copies, so it is replaced only if need be.
    """
    names = _names_for(host)
    if path.exists():
        with suppress(ValueError, x509.ExtensionNotFound):
            kept = x509.load_pem_x509_certificate(path.read_bytes())
            known = set(kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
            if names <= known and kept.not_valid_after_utc > datetime.now(UTC):
                return path
            names |= known  # Old names are kept, as a laptop goes back and forth between networks.
        log.warning(
            "%s did not fit the address or date and is replaced; clients need the new server.crt", path
        )
    _write_private(path, b"".join(_issue("Turnhall", names, ExtendedKeyUsageOID.SERVER_AUTH)))
    return path


def server_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.options |= ssl.OP_NO_RENEGOTIATION
    context.num_tickets = 0  # A client connects once, so it has no session to resume.
    # Without a password, OpenSSL would ask for one at the terminal.
    context.load_cert_chain(certificate, key, password="")
    return context


def write_client_folder(folder: Path, certificate: Path) -> None:
    """Write the client's three files. Its own certificate is never asked for, so that key opens nothing."""
    folder.mkdir(mode=0o700, exist_ok=True)
    # The file is parsed and not copied, since it may hold the server's key too.
    chain = x509.load_pem_x509_certificates(certificate.read_bytes())
    _write_private(folder / "server.crt", b"".join(link.public_bytes(Encoding.PEM) for link in chain))
    paths = folder / "client.key", folder / "client.crt"
    if not all(path.exists() for path in paths):
        pems = _issue("Hangman client", {x509.DNSName("localhost")}, ExtendedKeyUsageOID.CLIENT_AUTH)
        for path, pem in zip(paths, pems, strict=True):
            _write_private(path, pem)


def _names_for(host: str) -> set[x509.GeneralName]:
    names: set[x509.GeneralName] = {x509.DNSName("localhost"), x509.IPAddress(ip_address("127.0.0.1"))}
    try:
        served = ip_address(host.partition("%")[0])
    except ValueError:
        return names | {x509.DNSName(host.encode("idna").decode())}
    if not served.is_unspecified:
        return names | {x509.IPAddress(served)}
    return names | {x509.IPAddress(own) for own in own_addresses() if own.version == served.version}


def _issue(title: str, names: set[x509.GeneralName], usage: x509.ObjectIdentifier) -> tuple[bytes, bytes]:
    """Make a key and its certificate.

    That is not an authority's, so trusting it vouches for no other server.
    """
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject, public = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, title)]), key.public_key()
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(public)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName(sorted(names, key=str)), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([usage]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(public), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return private, certificate.public_bytes(Encoding.PEM)


def _write_private(path: Path, content: bytes) -> None:
    """Write through a temporary file, which is private from the start and leaves nothing half written."""
    with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(path)
