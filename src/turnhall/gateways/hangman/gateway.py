"""Opens the WISIELEC port."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from turnhall.gateways.hangman.certificates import self_signed, server_context, write_client_folder
from turnhall.gateways.hangman.link import HangmanLink
from turnhall.gateways.services import Gateway, GatewayError, Port, Services


@dataclass(frozen=True)
class HangmanGateway(Gateway):
    """Serves Hangman's own protocol, and writes the certificates that its client needs."""

    port: Port
    certificate: Path | None
    key: Path | None

    async def open(self, services: Services) -> None:
        folder = services.data / "hangman-client"
        try:
            certificate = self.certificate or self_signed(services.data / "hangman-server.pem", services.host)
            context = self._context(certificate)
            write_client_folder(folder, certificate)
        except (OSError, ValueError) as error:
            raise GatewayError(f"the Hangman certificates cannot be set up: {error}") from None
        creating: dict[str, HangmanLink] = {}
        await services.listen("Hangman", self.port, lambda: HangmanLink(services, context, creating))
        services.notices.append(f"The Hangman client's certificates are in {folder}")

    def _context(self, certificate: Path) -> ssl.SSLContext:
        try:
            return server_context(certificate, self.key)
        except ssl.SSLError:
            raise GatewayError(
                f"{certificate} must hold a PEM certificate, and {self.key or 'also'} its unencrypted key; "
                "see --hangman-certificate and --hangman-key"
            ) from None
