"""`turnhall new`, `turnhall check` and `turnhall dev`."""

import re
import tempfile
from importlib.resources import files
from pathlib import Path
from string import Template

import click

from turnhall.cli.arguments import plain_errors
from turnhall.cli.values import PORT

_STARTER_FILES = {
    "java": ("Bot.java", "Json.java"),
    "javascript": ("bot.js",),
    "c": ("bot.c", "json.c", "json.h"),
}


@click.group()
def new() -> None:
    """Start a game or a bot of your own."""


def _name(_context: click.Context, _argument: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,30}[A-Za-z0-9]", name.removesuffix(".py")):
        raise click.BadParameter("use 2 to 32 letters, digits, - and _, from a letter to a letter or digit")
    return name.removesuffix(".py")


def _write(root: Path, templates: dict[Path, str], **values: str) -> None:
    if root.exists():
        raise click.UsageError(f"{root} exists already")
    try:
        for path, template in templates.items():
            text = (files("turnhall.cli") / "templates" / template).read_text("utf-8")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(Template(text).substitute(values), "utf-8")
    except OSError as error:
        raise click.ClickException(f"cannot write {error.filename}: {error.strerror}") from None


@new.command("game")
@click.argument("name", callback=_name)
def new_game(name: str) -> None:
    """Write an installable package in ./NAME, with a small working game and its test."""
    from turnhall.catalog import entry_for

    if entry_for(name):
        raise click.UsageError(f"a game called {name} is installed already")
    words, root = re.split("[-_]+", name), Path(name)
    module = "_".join(["turnhall", *words]).lower()  # The prefix keeps it from hiding another module.
    templates = {
        root / "pyproject.toml": "pyproject.toml.in",
        root / module / "__init__.py": "game.py.in",
        root / "tests" / "test_rules.py": "test_rules.py.in",
    }
    _write(
        root,
        templates,
        name=name,
        module=module,
        title=" ".join(words).title(),
        cls="".join(words).title() + "Game",
    )
    click.echo(f"The rules are in {root / module / '__init__.py'}. Next:")
    click.echo(f"  pip install -e ./{name}\n  turnhall check {name}\n  turnhall dev {name}")


@new.command("bot")
@click.argument("name", callback=_name)
@click.option(
    "--language",
    type=click.Choice(["python", *_STARTER_FILES], case_sensitive=False),
    default="python",
    help="What the bot is written in.",
)
def new_bot(name: str, language: str) -> None:
    """Write a starter bot in ./NAME.py, or for another language in the folder ./NAME."""
    if language == "python":
        path = Path(f"{name}.py")
        templates = {path: "bot.py.in"}
    else:
        path = Path(name)
        templates = {path / file: f"{language}/{file}.in" for file in ("bot.toml", *_STARTER_FILES[language])}
    _write(path, templates, name=name)
    click.echo(f"The bot is in {path}. Next:\n  turnhall simulate nope {path} house:random")


@click.command()
@click.argument("game")
@click.option(
    "--rounds", type=click.IntRange(min=1), default=5, help="Matches for each table and style of play."
)
@click.option("--seed", default="check", help="Another seed plays other matches.")
@click.option("--strict", is_flag=True, help="Also fail if the game has secrets that cannot be checked.")
def check(game: str, rounds: int, seed: str, strict: bool) -> None:
    """Play a game at random, looking for leaks, endless matches and other breaches of the contract."""
    from turnhall.catalog import load_game
    from turnhall.conformance import ConformanceError, check_game
    from turnhall.conformance.processes import check_other_processes, step_time_limit

    with plain_errors():
        rules = load_game(game)
        try:
            with step_time_limit() as on_step:
                report = check_game(rules, rounds, seed, on_step)
            check_other_processes(rules, seed)
        except ConformanceError as failure:
            raise click.ClickException(str(failure)) from None
    click.echo(report.summary(game))
    if strict and report.leaks == "unchecked":
        raise click.ClickException(f"the secrets of {game} are not checked, and --strict requires that")


@click.command()
@click.argument("game")
@click.option("--port", type=PORT, default=4041, help="The web port.")
def dev(game: str, port: int) -> None:
    """Show every seat of a game side by side in the browser, and reload whenever its files change."""
    from watchfiles import watch

    from turnhall.catalog import source_of
    from turnhall.cli.own_server import own_server

    with plain_errors(), tempfile.TemporaryDirectory(prefix="turnhall-") as data:
        source = source_of(game)
        # The first result is empty and shows that watching has begun, so no change can slip in unseen.
        changes = watch(source, yield_on_timeout=True, rust_timeout=200)
        next(changes)
        while True:
            with own_server(data, port) as url:
                port = int(url.rpartition(":")[2])
                click.echo(f"Open {url}/dev/{game}  (watching {source})")
                while not next(changes):
                    pass
