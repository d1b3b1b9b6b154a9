"""`turnhall admin`: accounts, rooms and bans on a running server, and copies of its data."""

from itertools import count
from pathlib import Path
from urllib.parse import quote

import click

from turnhall import limits
from turnhall.cli.arguments import store_errors
from turnhall.cli.operator_file import is_a_nodes_folder
from turnhall.cli.output import print_table
from turnhall.cli.prune import prune
from turnhall.cli.remote import Remote, with_remote
from turnhall.cli.roster import grade_book, pseudonyms, replace_unused_tokens, roster
from turnhall.cli.settings import setting_options, with_config
from turnhall.cli.values import FOLDER


@click.group(commands=[prune, roster, pseudonyms, replace_unused_tokens, grade_book])
def admin() -> None:
    """Manage accounts, rooms, bans and backups."""


@admin.command()
@click.argument("username")
@click.option("--password", "with_password", is_flag=True, help="Ask for a password, to log in with.")
@click.option("--existing", is_flag=True, help="Promote an account that exists already.")
@with_remote
def organiser(remote: Remote, username: str, with_password: bool, existing: bool) -> None:
    """Make an organiser, and print their token."""
    password = None
    if with_password:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    body = {"username": username, "password": password, "existing": existing}
    click.echo(remote.call("POST", "/organisers", body)["token"])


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


@admin.command("reset-password")
@click.argument("username")
@with_remote
def reset_password(remote: Remote, username: str) -> None:
    """Print a link with which an account's owner sets a new password. It works once, within a day."""
    click.echo(remote.call("POST", "/resets", {"username": username})["link"])


@admin.command()
@with_remote
def accounts(remote: Remote) -> None:
    """List the accounts, and who is connected."""
    names = ("username", "firstname", "lastname", "pseudonym")
    columns = (*names, "organiser", "has_token", "connected", "token_used", "group")
    rows = [
        [{True: "yes", False: "no"}.get(account[key], account[key]) for key in columns]
        for account in remote.call("GET", "/accounts")
    ]
    print_table(columns, rows)


@admin.command()
@click.argument("name")
@click.option("--revoke", is_flag=True, help="Issue no new one.")
@with_remote
def worker(remote: Remote, name: str, revoke: bool) -> None:
    """Print a token for `turnhall worker` on the machine that you call NAME. Its old one stops working."""
    if revoke:
        remote.call("DELETE", "/admin/workers", name=name)
    else:
        click.echo(remote.call("POST", "/admin/workers", {"name": name})["token"])


@admin.command()
@with_remote
def workers(remote: Remote) -> None:
    """List the workers that have a token, and how many of their cores are playing."""
    print_table(
        ["name", "playing"], ([one["name"], one["jobs"]] for one in remote.call("GET", "/admin/workers"))
    )


@admin.command()
@with_remote
def rooms(remote: Remote) -> None:
    """List every room, private ones too, with its members and their ids, and why it is on hold."""
    rows = []
    for offset in count(0, limits.PAGE_ITEMS):
        page = remote.call("GET", "/admin/rooms", offset=offset)
        for room in page:
            members = ", ".join(f"{member['name']} ({member['id']})" for member in room["members"])
            private = "yes" if room["private"] else "no"
            rows.append([room["code"], room["game"], room["name"], private, members, room.get("held", "")])
        if len(page) < limits.PAGE_ITEMS:
            break
    print_table(["code", "game", "name", "private", "members", "held"], rows)


@admin.command()
@click.argument("code")
@with_remote
def close(remote: Remote, code: str) -> None:
    """Close a room, and abort its match."""
    remote.call("DELETE", f"/admin/rooms/{quote(code, safe='')}")
    click.echo(f"Room {code.upper()} is closed")


@admin.command()
@click.argument("player")
@click.option("--reason", default="", help="Shown to the player.")
@click.option("--address", is_flag=True, help="Also turn away new guests and accounts from their address.")
@click.option("--lift", is_flag=True, help="Let them back in.")
@with_remote
def ban(remote: Remote, player: str, reason: str, address: bool, lift: bool) -> None:
    """Ban a PLAYER: an account's name, the name of a guest who is here, an id, or site:SUB."""
    if lift:
        remote.call("DELETE", "/admin/bans", player=player)
        click.echo("The ban is lifted")
    else:
        made = remote.call("POST", "/admin/bans", {"player": player, "reason": reason, "address": address})
        click.echo(f"{made['player']['name']} ({made['player']['id']}) is banned")


@admin.command()
@with_remote
def bans(remote: Remote) -> None:
    """List who is banned."""
    rows = [
        [ban["player"]["name"], ban["player"]["id"], ban.get("address", ""), ban.get("reason", "")]
        for ban in remote.call("GET", "/admin/bans")
    ]
    print_table(["name", "id", "address", "reason"], rows)


@admin.command()
@click.argument("player")
@click.confirmation_option(prompt="This cannot be undone. Go on?")
@with_remote
def erase(remote: Remote, player: str) -> None:
    """Erase a PLAYER's account, name and notes. Their opponents keep their results."""
    erased = remote.call("POST", "/admin/erasures", {"player": player})
    click.echo(f"Erased. Matches changed: {erased['matches']}, tournaments: {erased['tournaments']}")
    if erased.get("remains"):
        click.echo(erased["remains"])


@admin.command()
@click.argument("folder", type=FOLDER)
@with_config
@setting_options("data")
def backup(folder: Path, data: Path) -> None:
    """Copy the data folder to a new FOLDER, whether or not its server is running."""
    if is_a_nodes_folder(data):  # Any database in the folder is left from before the cluster.
        raise click.ClickException("this server is a node of a cluster; back up its database with pg_dump")
    _copy_folder(data, folder)
    click.echo(f"The backup is in {folder}")


@admin.command()
@click.argument("folder", type=FOLDER)
@with_config
@setting_options("data")
def restore(folder: Path, data: Path) -> None:
    """Check the backup in FOLDER, and copy it to a data folder that is new or empty."""
    _copy_folder(folder, data)
    click.echo(f"Restored to {data}")


@admin.command("to-postgres")
@with_config
@setting_options("data", "database")
def to_postgres(data: Path, database: str | None) -> None:
    """Copy a stopped server's data folder into a new PostgreSQL database, for a cluster."""
    from turnhall.cli.server.hall_opener import need_cluster_extra

    if database is None:
        raise click.UsageError("give the database's URL with --database")
    need_cluster_extra()
    from turnhall.store.postgres.transfer import transfer

    with store_errors():
        rows = transfer(data, database)
    shown = ("accounts", "tournaments", "rooms", "live_matches", "finished_matches")
    click.echo("Copied: " + ", ".join(f"{rows[table]} {table.replace('_', ' ')}" for table in shown))


def _copy_folder(source: Path, target: Path) -> None:
    from turnhall.store.folder import copy_folder

    with store_errors():
        copy_folder(source.expanduser(), target.expanduser())
