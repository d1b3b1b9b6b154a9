"""`turnhall submit`: a student hands in a bot, and learns whether it works."""

import sys
import time
from base64 import b64encode
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from turnhall import limits
from turnhall.cli.output import local_time
from turnhall.cli.remote import Remote, with_remote
from turnhall.runner.output import harmless

_POLL_SECONDS = 0.1
_SLOW_SECONDS = 5


def _assignment_id(text: str) -> str:
    if not text:
        raise ValueError("it is empty; `turnhall assignment list` shows the ids")
    return quote(text, safe="")


ASSIGNMENT = click.argument("assignment", metavar="ID", type=_assignment_id)


def upload_of(path: Path, most: int = limits.IMPORT_BYTES) -> dict[str, Any]:
    from turnhall.runner.errors import BotNotLoaded
    from turnhall.runner.packing import pack

    try:
        code = pack(path)
    except (OSError, BotNotLoaded) as error:
        raise click.ClickException(f"cannot pack {path}: {error}") from None
    if len(code) > most:
        raise click.ClickException(
            f"{path} is {len(code) / 2**20:.1f} MiB as a zip, and the limit is {most // 2**20}"
        )
    return {"files": {"upload.zip": b64encode(code).decode()}}


def verdict_of(hand_in: dict[str, Any] | None) -> str:
    return f"{hand_in['verdict']}, {local_time(hand_in['at'])}" if hand_in else ""


@click.command()
@ASSIGNMENT
@click.argument("bot", type=click.Path(exists=True, path_type=Path))
@click.option("--student", help="For an organiser: whose bot it is. No deadline applies then.")
@click.option("--wait/--no-wait", default=True, help="Wait for the trial match.")
@with_remote
def submit(remote: Remote, assignment: str, bot: Path, student: str | None, wait: bool) -> None:
    """Hand in BOT, a folder, a zip or a .py file, for the assignment ID. A broken bot is an error."""
    path, whose = f"/assignments/{assignment}/hand-ins", {} if student is None else {"student": student}
    hand_in = remote.call("POST", path, upload_of(bot, limits.UPLOAD_BYTES), **whose)
    click.echo(
        f"Version {hand_in['number']} is stored: {local_time(hand_in['at'])}, SHA-256 {hand_in['sha256']}"
    )
    if not wait:
        return
    if hand_in["verdict"] == "works":  # Its trial may have been pruned since.
        click.echo("It works. This very code was handed in before, so it is no new version.")
    else:
        hand_in = _after_trial(remote, hand_in)
        _print_trial(remote, hand_in)
    counting = next((one for one in remote.call("GET", path, **whose) if one["counts"]), None)
    click.echo(f"Version {counting['number']} counts." if counting else "No version counts so far.")
    if hand_in["verdict"] != "works":
        sys.exit(1)


def _after_trial(remote: Remote, hand_in: dict[str, Any]) -> dict[str, Any]:
    began, pause = time.monotonic(), _POLL_SECONDS
    while hand_in["verdict"] == "waiting":
        if pause == _POLL_SECONDS and time.monotonic() - began > _SLOW_SECONDS:
            click.echo("Waiting for its trial match. It stays handed in if you stop this.", err=True)
            pause *= 10
        time.sleep(pause)
        hand_in = remote.poll(f"/hand-ins/{hand_in['id']}")
    return hand_in


def _print_trial(remote: Remote, hand_in: dict[str, Any]) -> None:
    trial = remote.call("GET", f"/hand-ins/{hand_in['id']}/matches/{hand_in['trial']}")
    if output := trial.get("output", "").strip():
        click.echo(f"It printed:\n{harmless(output)}")
    if trial["fault"]:
        click.echo(f"It does not work:\n{harmless(trial['error']).strip()}")
    else:
        late = f", and missed {trial['timeouts']} by being late" if trial["timeouts"] else ""
        click.echo(f"It works. In its trial match it made {trial['moves']} moves{late}.")
    click.echo(f"The replay is {remote.url}/m/{trial['match']}")
