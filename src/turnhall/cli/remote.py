"""Commands that act on a running server, through its HTTP API."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import click

from turnhall.cli.operator_file import read_operator_file
from turnhall.cli.settings import setting_options, with_config

if TYPE_CHECKING:
    import ssl


_RESTART_SECONDS = 600


class Unreachable(click.ClickException):
    """The server does not answer, or cannot just now."""


@dataclass
class Remote:
    """A client of a running server's HTTP API, whose failures are click's errors."""

    url: str
    token: str | None
    certificate: str | None = None
    """If this is given, the server must show exactly this certificate, whatever its name and issuer."""
    direct: bool = False
    """Whether to pass by any proxy that the environment names, which would be shown the token."""
    operator_of: Path | None = None
    """The data folder from which the token was read. A server has a new one at each start."""

    @classmethod
    def running_on(cls, data: Path, token: str | None = None) -> "Remote":
        """Find the server of a data folder, and act as its operator unless a token is given."""
        try:
            operator = read_operator_file(data)
        except (OSError, ValueError):  # A server that is starting may have written half of it.
            problem = f"no server is running on {data}; start one, or give --data, or --url and --token"
            raise Unreachable(problem) from None
        url, certificate = operator["url"], operator.get("certificate")
        return cls(url, token or operator["token"], certificate, True, None if token else data)

    @classmethod
    def at(cls, url: str, token: str | None = None) -> "Remote":
        """Accept the address with or without a scheme, or as that of the WebSocket."""
        whole = re.sub("^ws", "http", url) if "://" in url else f"http://{url}"
        return cls(whole.rstrip("/").removesuffix("/ws"), token)

    def answers(self) -> bool:
        try:
            self.fetch("GET", "/site")
        except click.ClickException:
            return False
        return True

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        content = self.fetch(method, path, body, **query)
        try:
            return json.loads(content) if content else None
        except ValueError:
            raise click.ClickException(f"{self.url} does not answer as Turnhall does") from None

    def poll(self, path: str) -> Any:
        """GET for a command that waits. It outlasts a restart of the server."""
        deadline = time.monotonic() + _RESTART_SECONDS
        while True:
            try:
                if self.operator_of:
                    started = self.running_on(self.operator_of)
                    self.url, self.token = started.url, started.token
                return self.call("GET", path)
            except Unreachable:
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.5)

    def fetch(self, method: str, path: str, body: object = None, **query: Any) -> bytes:
        import httpx

        from turnhall.client.proxy import bypasses_proxy

        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            response = httpx.request(
                method,
                f"{self.url}/api{path}",
                json=body,
                params=query,
                headers=headers,
                timeout=120,
                verify=self._trust(),
                trust_env=not (self.direct or bypasses_proxy(self.url)),
            )
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Unreachable(f"cannot reach {self.url}: {error}. Is the server running?") from None
        except (ImportError, ValueError) as error:  # This is how httpx refuses a kind of proxy.
            raise click.ClickException(f"cannot use the system's proxy for {self.url}: {error}") from None
        if response.status_code == httpx.codes.UNAUTHORIZED and not self.token:
            raise click.ClickException(f"{self.url} wants a token: give --token, or the server's --data")
        if not response.is_success:
            status = response.status_code
            # A token that was read just before a restart is refused just after it.
            is_temporary = status in (502, 503, 504) or (status == 401 and self.operator_of)
            problem = _problem_in(response.content) or f"{self.url} answered {status}"
            raise (Unreachable if is_temporary else click.ClickException)(problem)
        return response.content

    def _trust(self) -> "ssl.SSLContext":
        """Trust the one certificate if there is one, and otherwise the system's authorities."""
        import ssl

        if self.url.startswith("http://"):  # Loading the authorities would be a tenth of a command's time.
            return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context = ssl.create_default_context(cadata=self.certificate)
        if self.certificate:
            context.check_hostname = False
            context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        return context


class _Problem(TypedDict, total=False):
    """The body of a refusal. `extra` names the fields that are wrong."""

    detail: str
    extra: list[dict[str, Any]]


def _problem_in(body: bytes) -> str:
    """It is empty if the refusal is not Turnhall's, as a proxy's is not."""
    import msgspec

    try:
        problem = msgspec.json.decode(body, type=_Problem)
    except ValueError:
        return ""
    fields = [f"{item.get('key', '')}: {item.get('message')}" for item in problem.get("extra", ())]
    return "; ".join(fields) or problem.get("detail", "")


def chosen_url(url: str | None) -> str | None:
    """A --data that was typed comes before a TURNHALL_URL that was exported for something else."""
    return None if _was_typed("data") and not _was_typed("url") else url


def _was_typed(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is click.core.ParameterSource.COMMANDLINE


def with_remote(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command a Remote as its first argument: by --url and --token, or else by --data."""

    @with_config
    @setting_options("data")
    @click.option("--url", envvar="TURNHALL_URL", help="A server's address, in place of --data.")
    @click.option("--token", envvar="TURNHALL_TOKEN", help="The token of an organiser, or of any account.")
    @wraps(command)
    def wrapper(data: Path, url: str | None, token: str | None, **arguments: Any) -> None:
        if url != chosen_url(url):  # An exported token belongs to that other server.
            url, token = None, token if _was_typed("token") else None
        command(Remote.running_on(data, token) if url is None else Remote.at(url, token), **arguments)

    return wrapper
