"""`turnhall admin`: organisers, rosters and tokens on a running server."""

from pathlib import Path

import click

from turnhall.cli.arguments import read_text
from turnhall.cli.output import print_table
from turnhall.cli.remote import Remote, private_opener, with_remote
from turnhall.cli.settings import FILE


@click.group()
def admin() -> None:
    """Manage the accounts of a running server."""


@admin.command()
@click.argument("username")
@click.option("--password", "with_password", is_flag=True, help="Ask for a password, to log in with.")
@click.option("--existing", is_flag=True, help="Promote an account that exists already.")
@with_remote
def organiser(remote: Remote, username: str, with_password: bool, existing: bool) -> None:
    """Make an organiser, and print their token."""
    password = (
        click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        if with_password
        else None
    )
    body = {"username": username, "password": password, "existing": existing}
    click.echo(remote.call("POST", "/organisers", body)["token"])


@admin.command()
@click.argument("file", type=FILE)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new CSV file for the tokens.",
)
@click.option("--pseudonyms", is_flag=True, help="Give everyone a made-up name for public boards.")
@with_remote
def roster(remote: Remote, file: Path, out: Path, pseudonyms: bool) -> None:
    """Make an account and a bot token for each row of a CSV file."""
    from turnhall.contest.reports import to_csv

    text = read_text(file)
    try:  # first, since tokens are shown only once
        output = open(out, "x", encoding="utf-8", newline="", opener=private_opener)  # noqa: SIM115
    except OSError as error:
        raise click.BadParameter(f"cannot create {out}: {error.strerror}", param_hint="--out") from None
    try:
        with output:
            rows = remote.call("POST", "/roster", {"csv": text, "pseudonyms": pseudonyms})
            output.write(to_csv(rows))
    except click.ClickException:
        out.unlink()
        raise
    new = sum(bool(row["token"]) for row in rows)
    click.echo(
        f"{new} new accounts, and {len(rows) - new} that keep their tokens. The new tokens are in {out}"
    )


@admin.command()
@click.argument("username")
@click.option("--revoke", is_flag=True, help="Issue no new one.")
@with_remote
def token(remote: Remote, username: str, revoke: bool) -> None:
    """Print a new bot token for an account. The old one stops working at once."""
    if revoke:
        remote.call("DELETE", "/tokens", username=username)
    else:
        click.echo(remote.call("POST", "/tokens", {"username": username})["token"])


@admin.command()
@with_remote
def accounts(remote: Remote) -> None:
    """List the accounts, and who is connected."""
    texts, flags = ("username", "firstname", "lastname", "pseudonym"), ("organiser", "has_token", "connected")
    rows = [
        [*(account[key] for key in texts), *("yes" if account[key] else "no" for key in flags)]
        for account in remote.call("GET", "/accounts")
    ]
    print_table([*texts, *flags], rows)
