"""`turnhall replay`."""

import re
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import quote

import click

from turnhall.cli.arguments import plain_errors, python_option, read_text, store_errors
from turnhall.cli.llm import open_models
from turnhall.cli.operator_file import OPERATOR_FILE
from turnhall.cli.remote import Remote, chosen_url
from turnhall.cli.settings import setting_options

if TYPE_CHECKING:
    from turnhall.engine.export import ExportedMatch


@click.command()
@click.argument("match")
@click.option("--url", envvar="TURNHALL_URL", help="The server that has it, in place of --data.")
@setting_options("data")
@click.option(
    "--seat", type=click.IntRange(min=0), help="Show what this seat saw.", show_default="a spectator"
)
@click.option("--step", type=click.IntRange(min=1), help="Show only the position before this step.")
@click.option("--bot", "spec", metavar="BOT", help="With --step: what would this bot do there?")
@python_option
@click.option("--debug", is_flag=True, help="With --bot: stop in the debugger as it is asked.")
@click.option(
    "--verify", is_flag=True, help="Only check that the moves are legal and give the stated result."
)
@click.option("--export", type=click.File("wb", atomic=True), help="Only write it to this file, as JSON.")
def replay(
    match: str,
    url: str | None,
    data: Path,
    seat: int | None,
    step: int | None,
    spec: str | None,
    python: str | None,
    debug: bool,
    verify: bool,
    export: BinaryIO | None,
) -> None:
    """Show a finished match, step by step. MATCH is its link, its id or an exported file."""
    import msgspec

    from turnhall.catalog import load_game
    from turnhall.client.loading import load_bot
    from turnhall.client.review import Review, Unfaithful
    from turnhall.client.terminal.keyboard import say
    from turnhall.runner.entrants import Settings

    if spec and step is None:
        raise click.UsageError("--bot needs --step")
    found = _find(match, chosen_url(url), data)
    if export:
        export.write(msgspec.json.encode(found) + b"\n")
        return
    with plain_errors(), ExitStack() as bots:
        try:
            review = Review(rules := load_game(found.setup.game, found.setup.version), found)
            if verify:
                lines = review.verify()
            elif step is None:
                lines = review.show(seat)
            elif spec is None:
                lines = review.position(step, seat, None, debug)
            else:
                models = bots.enter_context(open_models([spec]))
                loaded = bots.enter_context(load_bot(spec, Settings(python, models=models), debug))
                model = models.player(loaded.model, rules) if models else None
                lines = review.position(step, seat, loaded.by_game[found.setup.game], debug, model)
            for line in lines:
                say(line)
        except Unfaithful as problem:
            raise click.ClickException(str(problem)) from None


def _find(match: str, url: str | None, data: Path) -> "ExportedMatch":
    import msgspec

    from turnhall.engine.export import ExportedMatch
    from turnhall.protocol.nesting import TOO_DEEP, is_too_deep

    if "/m/" in match and "://" in match:
        url, _, match = re.split("[?#]", match)[0].rpartition("/m/")
    if Path(match).is_file():
        text = read_text(Path(match)).encode()
    elif not match.isalnum():  # No match has such an id, so a file was meant.
        raise click.ClickException(f"there is no file {match}, and it is not a match's link or id")
    elif url:
        text = Remote.at(url).fetch("GET", f"/matches/{quote(match, safe='')}")
    elif (data / OPERATOR_FILE).exists() and (server := Remote.running_on(data)).answers():
        text = server.fetch("GET", f"/matches/{quote(match, safe='')}")
    else:
        text = _from_folder(match, data)
    # A move is nested two levels deeper in a file than it was in its request.
    if is_too_deep(text, wrapping=2):
        raise click.ClickException(f"{match} is not an exported match: it is {TOO_DEEP}")
    try:
        return msgspec.json.decode(text, type=ExportedMatch)
    except msgspec.DecodeError as error:
        raise click.ClickException(f"{match} is not an exported match: {error}") from None


def _from_folder(match: str, data: Path) -> bytes:
    from turnhall.hall.api.directory import export_match
    from turnhall.store.folder import DATABASE_FILE
    from turnhall.store.sqlite import SqliteStore

    if (data / DATABASE_FILE).is_file():  # Opening the store would make a database if there were none.
        with store_errors(), closing(SqliteStore(data)) as store:
            if exported := export_match(store, match):
                return exported
    raise click.ClickException(
        f"{match} is neither a file nor a finished match in {data}; give --url or --data"
    )
