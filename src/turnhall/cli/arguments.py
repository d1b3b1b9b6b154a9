"""Arguments and error reporting that several commands share."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from turnhall import limits
from turnhall.cli.settings import CommandT
from turnhall.cli.values import Seconds
from turnhall.engine.errors import Code, GameFault, Refused

if TYPE_CHECKING:
    from turnhall.runner.sandbox.confiner import SandboxSettings


USUAL_SERVER = "http://127.0.0.1:4040"

_TURNED_AWAY = (Code.BAD_TOKEN, Code.NOT_ALLOWED, Code.REPLACED)
"""These refusals, such as a ban, are not the fault of the command's usage, so that is not printed."""


def _parse_options(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Any]:
    import msgspec

    from turnhall.protocol.nesting import TOO_DEEP, is_too_deep

    options = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE")
        if pair.encode(errors="replace").decode() != pair:
            raise click.BadParameter(f"{pair!r:.80} is not UTF-8")
        if is_too_deep(text.encode()):
            raise click.BadParameter(f"{name} is {TOO_DEEP}")
        try:
            options[name] = msgspec.json.decode(text)
        except ValueError:
            options[name] = text  # A plain word needs no quotes.
    return options


game_options = click.option(
    "--option",
    "options",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_options,
    help="An option of the game, such as side=6 or deck=[1,2,6,7,8,11].",
)

python_option = click.option(
    "--python",
    metavar="PATH",
    help="The Python, or virtual environment, that runs Python bots.",
    show_default="Turnhall's own",
)
load_seconds_option = click.option(
    "--load-seconds",
    type=Seconds(0.01, 3_600),
    default=limits.BOT_LOAD_SECONDS,
    help="How long a bot may take to load, before its match.",
)
cores_option = click.option(
    "--cores", type=click.IntRange(1, 256), help="How many to use.", show_default="all"
)


def sandbox_options(command: CommandT) -> CommandT:
    trust = click.option("--trust", is_flag=True, help="Run the bots unconfined, with all your rights.")
    memory = click.option(
        "--memory",
        type=click.IntRange(32, 1_000_000),
        metavar="MB",
        help="What each confined bot may use.",
        show_default=str(limits.BOT_MEMORY_MB),
    )
    share = click.option(
        "--share",
        "shared",
        type=click.Path(exists=True, path_type=Path),
        multiple=True,
        help="A file or folder that every confined bot may read. May be repeated.",
    )
    return trust(memory(share(command)))


def sandbox_settings(
    trust: bool, memory: int | None, shared: Sequence[Path], private: Sequence[Path] = ()
) -> "SandboxSettings | None":
    from turnhall.runner.sandbox.confiner import SandboxSettings

    if trust and memory:
        click.echo("With --trust no bot is confined, so --memory limits nothing.", err=True)
    return None if trust else SandboxSettings(memory or limits.BOT_MEMORY_MB, shared, private)


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise click.UsageError(f'{path} is not UTF-8; save it as that (in Excel, as "CSV UTF-8")') from None


@contextmanager
def plain_errors() -> Iterator[None]:
    """A mistake gets one line. A failure in an author's code also gets its traceback."""
    from turnhall.runner.errors import BotNotLoaded, CannotConfine, RunnerFault

    try:
        yield
    except (GameFault, BotNotLoaded) as error:
        if error.__cause__ is None:
            kind = click.ClickException if "\n" in str(error) else click.UsageError
            raise kind(str(error)) from None
        traceback.print_exception(error.__cause__)
        raise click.ClickException(str(error)) from None
    except Refused as refusal:
        kind = click.ClickException if refusal.code in _TURNED_AWAY else click.UsageError
        raise kind(refusal.message) from None
    except CannotConfine as error:
        remedy = "If you trust their code, --trust runs them unconfined."
        raise click.ClickException(f"the bots cannot be confined: {error}. {remedy}") from None
    except BrokenPipeError:
        raise  # A reader such as `head` has had enough, and click then ends quietly.
    except (ConnectionError, RunnerFault) as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def store_errors() -> Iterator[None]:
    from turnhall.store.interface import StoreError

    try:
        yield
    except StoreError as error:
        raise click.ClickException(str(error)) from None
