"""`turnhall bot`: a bot plays on a server."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from turnhall import limits
from turnhall.cli.arguments import (
    USUAL_SERVER,
    game_options,
    load_seconds_option,
    plain_errors,
    python_option,
)
from turnhall.cli.llm import llm_options, open_models

if TYPE_CHECKING:
    from turnhall.client import Finished


@click.command()
@click.argument("spec", metavar="BOT")
@click.option("--url", default=USUAL_SERVER, envvar="TURNHALL_URL", help="The server's address.")
@click.option("--token", envvar="TURNHALL_TOKEN", help="Play as this player, and take up their seats.")
@click.option("--name", help="Play as a new guest of this name.", show_default="the bot's name")
@click.option("--join", "codes", multiple=True, metavar="CODE", help="Join this room. May be repeated.")
@click.option("--create", "game", metavar="GAME", help="Open a room, which starts when it is full.")
@click.option(
    "--ladder", "ladders", multiple=True, metavar="GAME", help="With --token: queue for rated practice."
)
@click.option(
    "--tournament", "tournaments", multiple=True, metavar="ID", help="With --token: enter this one."
)
@click.option(
    "--partner", "partners", multiple=True, metavar="NAME", help="With --tournament: enter together."
)
@click.option(
    "--concurrency", type=click.IntRange(1, limits.CONCURRENCY), default=1, help="Rated matches at once."
)
@click.option("--password", help="The room's password.")
@click.option("--seats", type=int, help="With --create: the size of the table.")
@click.option("--against", metavar="LEVEL", help="With --create: fill the table with these house bots.")
@game_options
@click.option(
    "--matches",
    type=click.IntRange(min=1),
    help="Leave a room after this many.",
    show_default="1 with --create; with --join, while others want a rematch",
)
@python_option
@load_seconds_option
@llm_options
def bot(
    spec: str,
    url: str,
    token: str | None,
    name: str | None,
    codes: tuple[str, ...],
    game: str | None,
    ladders: tuple[str, ...],
    tournaments: tuple[str, ...],
    partners: tuple[str, ...],
    concurrency: int,
    password: str | None,
    seats: int | None,
    against: str | None,
    options: dict[str, Any],
    matches: int | None,
    python: str | None,
    load_seconds: float,
    llm_requests: int,
    llm_seconds: float,
) -> None:
    """Run a bot against a server.

    BOT is a Python file, a folder, a zip, exec:COMMAND, llm:MODEL or a house bot, such as house:strong.
    """
    from turnhall.client import BotClient
    from turnhall.client.loading import load_bot
    from turnhall.runner.entrants import Settings
    from turnhall.runner.errors import EndpointFailed

    if not (token or codes or game):
        raise click.UsageError("give --join CODE, --create GAME or --token")
    if not game and (seats is not None or against or options):
        raise click.UsageError("--seats, --against and --option go with --create")
    if partners and not tournaments:
        raise click.UsageError("--partner goes with --tournament")
    with (
        plain_errors(),
        open_models([spec], llm_requests, llm_seconds) as models,
        load_bot(spec, Settings(python, load_seconds, limits.BOT_EXIT_SECONDS, models=models)) as loaded,
    ):
        own_name = loaded.model.rpartition("/")[2] or Path(spec.split()[-1]).resolve().stem
        model_for = models.for_server(loaded.model, filter(None, [game, *ladders])) if models else None
        if models:
            options = {"move_seconds": llm_seconds, **options}
        client = BotClient(
            loaded.by_game,
            url,
            name=name or own_name[: limits.NAME_CHARACTERS],
            token=token,
            concurrency=concurrency,
            on_room=lambda room: click.echo(f"In room {room.code} ({room.game})"),
            on_welcome=lambda welcome: click.echo(f"Connected as {welcome.player.name}", err=True),
            model_for=model_for,
        )
        for ladder in ladders:
            client.join_ladder(ladder)
        for tournament in tournaments:
            client.join_tournament(tournament, *partners)
        for code in codes:
            client.join(code, password=password, matches=matches)
        if game:
            client.create(
                game, seats=seats, options=options, password=password, against=against, matches=matches or 1
            )
        try:
            for finished in client.play():
                click.echo(_outcome(finished))
                loaded.recover()
        except EndpointFailed as failure:
            way_back = "run this again" if token else f"run the bot with --token {client.token}"
            raise EndpointFailed(
                f"{failure}\nIt has not resigned, but the server's clocks run on. To go on, {way_back}"
            ) from None


def _outcome(finished: "Finished") -> str:
    result, seat = finished.result, finished.seat
    if result.ending == "aborted":
        return f"Match {finished.match} was aborted: {result.reason}"
    standing = f"rank {result.ranks[seat]} of {len(result.ranks)}"
    if result.teams:
        standing = "all in one team" if result.cooperative else f"team {result.teams[seat]}, {standing}"
    ending = ", by resignation" if result.ending == "resigned" else ""
    return f"Match {finished.match}: seat {seat}, {standing}, scores {result.scores}{ending}"
