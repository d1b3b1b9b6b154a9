"""The kinds of value that flags take, each with its own refusal."""

import math
import re
from datetime import datetime
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_network
from pathlib import Path
from typing import Any

import click

from turnhall import limits

PORT = click.IntRange(0, 65_535)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Folder(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # An unset shell variable gives this, and it would mean the current folder.
            self.fail("it is empty; for the current folder, give a dot", param, ctx)
        return super().convert(value, param, ctx)


FOLDER = _Folder(file_okay=False, path_type=Path)


class Seconds(click.FloatRange):
    """A number within a range. It also refuses NaN."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):  # No range keeps NaN out.
            self.fail("it must be a number", param, ctx)
        return number


class Moment(click.ParamType[float | None]):
    """A date and time, as Unix seconds."""

    name = "time"
    HELP = "Such as 2027-03-01T14:00, in local time unless it has an offset."

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | None:
        try:
            return datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            self.fail(f"{value!r} is not a date and time such as 2027-03-01T14:00", param, ctx)


class Deadline(Moment):
    """A moment that must have its time, since a date alone would mean the midnight that begins it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | None:
        if value == "none":
            return None
        if re.fullmatch(r"\d{4}-?\d\d-?\d\d", value):
            self.fail(f"give a time too, such as {value}T23:59", param, ctx)
        return super().convert(value, param, ctx)


class GamePort(click.ParamType[int | str]):
    """A port's number, or `off`."""

    name = "port|off"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int | str:
        return "off" if str(value).lower() in ("off", "false") else int(PORT.convert(value, param, ctx))


class Network(click.ParamType[IPv4Network | IPv6Network]):
    """An IP address, or a network such as 10.0.0.0/8."""

    name = "address|network"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> IPv4Network | IPv6Network:
        try:
            return ip_network(value, strict=False)
        except ValueError:
            self.fail(f"{value!r} is not an address or network such as 127.0.0.1 or 10.0.0.0/8", param, ctx)


def web_address(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    if url and not re.fullmatch(r"https?://[!-~]+", url):
        raise click.BadParameter(f"{url!r} is not an address such as https://example.org/games")
    return url.rstrip("/") if url else None


class Origin(click.ParamType[str]):
    """A site's origin, spelt as a browser sends it."""

    name = "origin"
    _FORM = re.compile(r"(https?)://([\w-]+(?:\.[\w-]+)*\.?|\[[\da-f:]+\])(?::(\d{1,5}))?/?", re.ASCII)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            return self._spelt(value.strip().lower())
        except ValueError as problem:
            self.fail(f"{value!r} is not an origin such as https://example.org: {problem}", param, ctx)

    def _spelt(self, text: str) -> str:
        if not (found := self._FORM.fullmatch(text)):
            raise ValueError(self._problem(text))
        scheme, host, port = found.groups()
        if host.startswith("["):
            host = f"[{IPv6Address(host[1:-1])}]"
        if port and not 0 < int(port) <= 65_535:
            raise ValueError("a port is from 1 up to 65535")
        is_usual = not port or int(port) == {"http": 80, "https": 443}[scheme]
        return f"{scheme}://{host}" if is_usual else f"{scheme}://{host}:{int(port)}"

    def _problem(self, text: str) -> str:
        if "*" in text or text == "null":
            return "name each site, since this would let in sites that you do not know"
        if not text.startswith(("http://", "https://")):
            return "it must begin with http:// or https://"
        if re.search(r"[, ]", text):
            return "repeat the flag for each site, or put spaces between them in the variable"
        if re.search(r"[/?#]", text.partition("://")[2].removesuffix("/")):
            return "leave out the path, since a browser tells only a page's scheme, host and port"
        if not text.isascii():
            return "write the host in its xn-- form"
        return "it has only a scheme, a host and perhaps a port"


def ticket_key(_context: click.Context, _option: click.Parameter, key: str | None) -> str | None:
    """No message shows the key."""
    if key is not None and not (len(key) >= limits.SHORTEST_TICKET_KEY and re.fullmatch("[!-~]+", key)):
        rule = f"at least {limits.SHORTEST_TICKET_KEY} characters, in ASCII and without spaces"
        raise click.BadParameter(f"it must have {rule}; `openssl rand -hex 32` makes one")
    return key


def known_home(_context: click.Context, _option: click.Parameter, path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise click.BadParameter(f"there is no home folder {path.parts[0]}") from None


class ServiceUrl(click.ParamType[str]):
    """The URL of PostgreSQL or NATS. No message shows it, as it may hold a password."""

    name = "url"

    def __init__(self, *schemes: str) -> None:
        self._schemes = schemes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        for url in re.split(r",(?=\w+://)", value):
            scheme, _, rest = url.partition("://")
            if scheme not in self._schemes:
                self.fail(f"it must begin with {self._schemes[0]}://", param, ctx)
            login, _, place = rest.rpartition("@")
            if re.search(r"[@/?#\[\], ]", login):
                self.fail("percent-encode the user and password, such as %40 for @ and %2F for /", param, ctx)
            for host in re.split("[/?]", place)[0].split(","):
                found = re.fullmatch(r"(?:[\w.%-]*|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?", host)
                if not found or int(found[1] or 0) > 65_535:
                    self.fail(f"it must have the form {scheme}://USER:PASSWORD@HOST:PORT", param, ctx)
        return str(value)
