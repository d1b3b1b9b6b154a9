"""The server's settings, each declared once: as a flag, a TURNHALL_* variable and a key in a TOML file."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import click
import platformdirs

CommandT = TypeVar("CommandT", bound=Callable[..., Any])

PORT = click.IntRange(0, 65_535)


def setting(default: Any, description: str, **click_arguments: Any) -> Any:
    return field(default=default, metadata={"help": description, **click_arguments})


@dataclass(frozen=True)
class Settings:
    host: str | None = setting(None, "Address to listen on.", show_default="127.0.0.1, or all with --lan")
    port: int = setting(4040, "The web port; 0 picks a free one.", type=PORT)
    data: Path = setting(
        platformdirs.user_data_path("turnhall"),
        "Folder for all that is stored.",
        type=click.Path(file_okay=False, path_type=Path),
    )
    lan: bool = setting(False, "Serve the local network, and print a QR code of the address.")
    list: tuple[str, ...] = setting(
        (),
        "A list that a game draws from, such as hangman.en=words.txt.",
        multiple=True,
        metavar="GAME.NAME=FILE",
    )
    absence_seconds: float = setting(
        600, "How long a room keeps a disconnected player between matches.", type=click.FloatRange(0.1, 10**7)
    )
    rate_limits: bool = setting(True, "Throttle noisy connections. Switch off only for benchmarks.")

    @property
    def address(self) -> str:
        return self.host or ("0.0.0.0" if self.lan else "127.0.0.1")


def with_settings(command: CommandT) -> CommandT:
    """Add an option for each setting. Flags win over variables, and variables over the file."""
    for declared in reversed(fields(Settings)):
        flag = declared.name.replace("_", "-")
        names = f"--{flag}/--no-{flag}" if isinstance(declared.default, bool) else f"--{flag}"
        variable = f"TURNHALL_{declared.name.upper()}"
        command = click.option(names, default=declared.default, envvar=variable, **declared.metadata)(command)
    return click.option(
        "--config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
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
    except (OSError, ValueError) as error:
        raise click.BadParameter(f"{path} is not a TOML file in UTF-8: {error}") from None
    known = {declared.name: declared for declared in fields(Settings)}
    context.default_map = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in known:
            raise click.BadParameter(f"{path} has the unknown setting {key!r}; there are: {', '.join(known)}")
        # As text, each value is judged exactly as the flag's would be.
        if known[name].metadata.get("multiple"):
            context.default_map[name] = [
                str(item) for item in (value if isinstance(value, list) else [value])
            ]
        elif isinstance(value, list | dict):
            raise click.BadParameter(f"{path}: {key} takes a single value")
        else:
            context.default_map[name] = str(value)
