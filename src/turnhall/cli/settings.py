"""The server's settings, each declared once: as a flag, a TURNHALL_* variable and a key in a TOML file."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Any, TypeVar

import click
import platformdirs

from turnhall import limits
from turnhall.cli.values import (
    FILE,
    FOLDER,
    PORT,
    GamePort,
    Network,
    Origin,
    Seconds,
    ServiceUrl,
    known_home,
    ticket_key,
    web_address,
)

CommandT = TypeVar("CommandT", bound=Callable[..., Any])

SettingsT = TypeVar("SettingsT", "Settings", "GatewaySettings")

# These are the ports of the games' original servers.
HANGMAN_PORT = 1773
MEMORY_PORT = 12_000
BOMBERMAN_PORT = 5000
BOMBERMAN_SPECTATOR_PORT = 5001


def setting(default: Any, description: str, **click_arguments: Any) -> Any:
    return field(default=default, metadata={"help": description, **click_arguments})


@dataclass(frozen=True)
class Settings:
    """The settings that every server takes, whichever gateways it runs."""

    host: str | None = setting(None, "Address to listen on.", show_default="127.0.0.1, or all with --lan")
    port: int = setting(4040, "The web port; 0 picks a free one.", type=PORT)
    data: Path = setting(
        platformdirs.user_data_path("turnhall"),
        "Folder for all that is stored.",
        type=FOLDER,
        callback=known_home,
    )
    database: str | None = setting(
        None, "A cluster's PostgreSQL database, with --nats.", type=ServiceUrl("postgresql", "postgres")
    )
    nats: str | None = setting(
        None, "A cluster's NATS server, or several with commas.", type=ServiceUrl("nats", "tls")
    )
    lan: bool = setting(False, "Serve the local network, and print a QR code of the address.")
    public_url: str | None = setting(
        None, "The address by which others reach it, for links.", callback=web_address
    )
    tls_certificate: Path | None = setting(None, "A PEM certificate chain, to serve HTTPS.", type=FILE)
    tls_key: Path | None = setting(None, "Its key, unless that is in the same file.", type=FILE)
    proxy: tuple[IPv4Network | IPv6Network, ...] = setting(
        (), "A reverse proxy whose X-Forwarded headers count.", multiple=True, type=Network()
    )
    allow_origin: tuple[str, ...] = setting(
        (), "A site that may call the API and frame a room.", multiple=True, type=Origin()
    )
    ticket_key: str | None = setting(
        None, "The key with which your site signs in its users. Give it as a variable.", callback=ticket_key
    )
    list: tuple[str, ...] = setting(
        (),
        "A list that a game draws from, such as hangman.en=words.txt.",
        multiple=True,
        metavar="GAME.NAME=FILE",
    )
    absence_seconds: float = setting(
        600, "How long rooms and unrated matches wait for the disconnected.", type=Seconds(0.1, 10**7)
    )
    registration: bool = setting(True, "Let anyone register an account.")
    ladder_seconds: float = setting(10, "The pause between the ladder's rounds.", type=Seconds(0, 86_400))
    hand_in_cores: int | None = setting(
        None,
        "Cores that play hand-ins; 0 leaves that to workers.",
        type=click.IntRange(0),
        show_default="all",
    )
    hand_in_memory: int = setting(
        limits.BOT_MEMORY_MB, "Each hand-in's memory, in MB.", type=click.IntRange(16)
    )
    hand_in_python: str | None = setting(
        None, "The Python or virtual environment that hand-ins use.", show_default="the server's own"
    )
    hand_in_share: tuple[Path, ...] = setting(
        (),
        "A file or folder that hand-ins may read.",
        multiple=True,
        type=click.Path(exists=True, path_type=Path),
    )
    guest_days: float = setting(90, "How long a guest's token lasts unused.", type=Seconds(0.00001, 3650))
    metrics_token: str | None = setting(None, "The bearer token with which Prometheus reads /metrics.")
    webhook: str | None = setting(
        None, "Where to post finished matches and tournaments, and slow games' turns.", metavar="URL"
    )
    webhook_secret: str | None = setting(None, "The key that signs them.", metavar="whsec_...")
    log_level: str = setting(
        "warning", "With info, matches and acts too.", type=click.Choice(["warning", "info"])
    )
    log_format: str = setting("text", "With json, one object a line.", type=click.Choice(["text", "json"]))
    rate_limits: bool = setting(
        True, "Throttle noisy connections and addresses. Switch off only for benchmarks."
    )

    @property
    def address(self) -> str:
        return self.host or ("0.0.0.0" if self.lan else "127.0.0.1")


@dataclass(frozen=True)
class GatewaySettings:
    """The settings of the games' own protocols. A port that is not given is the original server's."""

    hangman_port: int | str | None = setting(
        None, "The WISIELEC port.", type=GamePort(), show_default=str(HANGMAN_PORT)
    )
    hangman_certificate: Path | None = setting(
        None, "Its PEM certificate.", type=FILE, show_default="self-signed"
    )
    hangman_key: Path | None = setting(None, "That certificate's key.", type=FILE)
    memory_port: int | str | None = setting(
        None, "The Memory port.", type=GamePort(), show_default=str(MEMORY_PORT)
    )
    memory_pause: float = setting(0.1, "Seconds between items on it.", type=Seconds(0.001, 2))
    bomberman_port: int | str | None = setting(
        None, "The players' port.", type=GamePort(), show_default=str(BOMBERMAN_PORT)
    )
    bomberman_spectator_port: int | str | None = setting(
        None, "The spectators' port.", type=GamePort(), show_default=str(BOMBERMAN_SPECTATOR_PORT)
    )
    nope: bool = setting(True, "Serve the Nope protocol at /socket.io.")
    nope_dialect: str = setting(
        "documented",
        "Follow Nope's description, or its original server as existing bots need.",
        type=click.Choice(["documented", "deployed"]),
    )
    nope_rules: str = setting(
        "contest",
        "The rules of tournaments that its clients create.",
        type=click.Choice(["contest", "boxed"]),
    )
    nope_move_pause: float = setting(0.2, "Seconds between a state and its prompt.", type=Seconds(0, 30))
    nope_game_pause: float = setting(
        1, "Seconds before each game of those tournaments.", type=Seconds(0, 600)
    )
    werewolf: bool = setting(True, "Serve the Werewolf protocol at /werewolf.")


_DECLARED = {declared.name: declared for declared in (*fields(Settings), *fields(GatewaySettings))}


def take(kind: type[SettingsT], given: dict[str, Any]) -> SettingsT:
    """Move a command's arguments that are settings of this kind out of `given`."""
    return kind(
        **{declared.name: given.pop(declared.name) for declared in fields(kind) if declared.name in given}
    )


def setting_options(*names: str, without_prefix: str = "") -> Callable[[CommandT], CommandT]:
    """Add an option for each named setting. Flags win over variables, and variables over the file."""

    def add(command: CommandT) -> CommandT:
        for declared in (_DECLARED[name] for name in reversed(names)):
            flag = declared.name.removeprefix(without_prefix).replace("_", "-")
            flags = f"--{flag}/--no-{flag}" if isinstance(declared.default, bool) else f"--{flag}"
            variable = f"TURNHALL_{declared.name.upper()}"
            command = click.option(
                flags, declared.name, default=declared.default, envvar=variable, **declared.metadata
            )(command)
        return command

    return add


def with_settings(command: CommandT) -> CommandT:
    """Add the options that every kind of server takes."""
    return with_config(setting_options(*(declared.name for declared in fields(Settings)))(command))


def with_config(command: CommandT) -> CommandT:
    return click.option(
        "--config",
        type=FILE,
        envvar="TURNHALL_CONFIG",
        is_eager=True,
        expose_value=False,
        callback=_read_config,
        help="A TOML file of settings. Each is also a variable, such as TURNHALL_PORT.",
    )(command)


def _read_config(context: click.Context, _option: click.Parameter, path: Path | None) -> None:
    if path is None:
        return
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise click.BadParameter(f"{path} is not a TOML file in UTF-8: {error}") from None
    context.default_map = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in _DECLARED:
            raise click.BadParameter(
                f"{path} has the unknown setting {key!r}; there are: {', '.join(_DECLARED)}"
            )
        # As text, each value is judged exactly as the flag's would be.
        texts = [str(item) for item in (value if isinstance(value, list) else [value])]
        if any("\0" in text for text in texts):
            raise click.BadParameter(f"{path}: {key} must not contain U+0000")
        if _DECLARED[name].metadata.get("multiple"):
            context.default_map[name] = texts
        elif isinstance(value, list | dict):
            raise click.BadParameter(f"{path}: {key} takes a single value")
        else:
            context.default_map[name] = str(value)
