"""HTTP for accounts: signing up, sessions, passwords, bot tokens, and an organiser's roster."""

from typing import Literal

import msgspec
from litestar import Response, Router, delete, get, post
from litestar.di import Provide

from turnhall.contest.reports import to_csv
from turnhall.hall.api.accounts import Account, AccountInfo, AccountsApi
from turnhall.hall.api.logins import Logins
from turnhall.hall.api.rosters import TOKEN_COLUMNS, Preview, Rosters, RosterSource
from turnhall.web.access import AnyRequest, caller, provide_token


class Token(msgspec.Struct):
    """A token to send as `Authorization: Bearer TOKEN`."""

    token: str


class NewOrganiser(msgspec.Struct, forbid_unknown_fields=True):
    """The account to make an organiser."""

    username: str
    password: str | None = None
    existing: bool = False
    """Promote an account that exists already."""


class Usernames(msgspec.Struct, forbid_unknown_fields=True):
    """Some accounts. An empty list stands for all that came from a roster, except organisers."""

    usernames: list[str] = []


class Named(msgspec.Struct):
    """An account, given by its username."""

    username: str


class NewAccount(msgspec.Struct, forbid_unknown_fields=True):
    """The account to register."""

    username: str
    password: str
    firstname: str
    lastname: str


class NewPassword(msgspec.Struct, forbid_unknown_fields=True):
    """A change of password."""

    password: str
    old_password: str = ""
    """An account that has no password yet leaves this out."""


class ResetLink(msgspec.Struct):
    """A link with which an account's owner can set a new password, once."""

    link: str
    expires: float
    """This is in Unix seconds."""


class ResetSecret(msgspec.Struct, forbid_unknown_fields=True):
    """The secret of a reset link."""

    secret: str
    """What follows `#reset=` in the link."""


class Reset(ResetSecret):
    """The secret of a reset link, and the new password."""

    password: str


@post("/auth/signup", summary="Make an account, whose names may be of one character, and log in")
async def sign_up(request: AnyRequest, logins: Logins, accounts: AccountsApi, data: NewAccount) -> Token:
    account = await logins.register(**msgspec.structs.asdict(data), address=caller(request).address)
    return Token(accounts.login_token(account))


@post("/auth/session", summary="Exchange a bot token for a session, which can be logged out")
async def open_session(logins: Logins, token: str) -> Token:
    return Token(logins.open_session(token))


@post("/auth/logout", summary="End this token's session, and a connection that uses it", status_code=204)
async def log_out(logins: Logins, token: str) -> None:
    await logins.log_out(token)


@post("/auth/password", summary="Change the password, which ends the other sessions", status_code=204)
async def change_password(request: AnyRequest, logins: Logins, token: str, data: NewPassword) -> None:
    await logins.change_password(token, data.old_password, data.password, caller(request).address)


@post("/resets", summary="Issue a one-time link with which to set an account's password (organisers)")
async def issue_reset(accounts: AccountsApi, asker: Account, root: str, data: Named) -> ResetLink:
    secret, expires = await accounts.issue_reset(asker, data.username)
    return ResetLink(f"{root}/account#reset={secret}", expires)


@post("/auth/reset/check", summary="Whose reset link this is, if it still works", status_code=200)
async def check_reset(logins: Logins, data: ResetSecret) -> Named:
    return Named(logins.account_to_reset(data.secret).username)


@post("/auth/reset", summary="Use a reset link: set the password, end all sessions, log in", status_code=200)
async def reset_password(request: AnyRequest, logins: Logins, accounts: AccountsApi, data: Reset) -> Token:
    account = await logins.reset_password(data.secret, data.password, caller(request).address)
    return Token(accounts.login_token(account))


@get("/me", summary="The account that the token belongs to")
async def me(accounts: AccountsApi, asker: Account) -> AccountInfo:
    return accounts.describe(asker)


@get("/accounts", summary="Every account, and whether it is connected (organisers)")
async def list_accounts(accounts: AccountsApi, asker: Account) -> list[AccountInfo]:
    return await accounts.everyone(asker)


@post("/tokens", summary="Issue a bot token in place of the old one (its owner, or organisers)")
async def reissue_token(accounts: AccountsApi, asker: Account, data: Named) -> Token:
    return Token(await accounts.reissue_token(asker, data.username))


@delete("/tokens", summary="Revoke a bot token (its owner, or organisers)")
async def revoke_token(accounts: AccountsApi, asker: Account, username: str) -> None:
    await accounts.revoke_token(asker, username)


@post("/organisers", summary="Make an organiser (organisers)")
async def make_organiser(accounts: AccountsApi, asker: Account, data: NewOrganiser) -> Token:
    return Token(await accounts.make_organiser(asker, data.username, data.password, data.existing))


@post("/roster", summary="Make an account and a bot token for each person in a roster (organisers)")
async def import_roster(
    rosters: Rosters, asker: Account, root: str, data: RosterSource, format: Literal["json", "csv"] = "json"
) -> Response[list[dict[str, str]] | bytes]:
    return _tokens(await rosters.import_roster(asker, data, root), format)


@post("/roster/preview", summary="What importing a roster would do (organisers)", status_code=200)
async def preview_roster(rosters: Rosters, asker: Account, data: RosterSource) -> Preview:
    return await rosters.preview(asker, data)


@post("/roster/unused-tokens", summary="Replace the students' tokens that were never used (organisers)")
async def replace_unused_tokens(
    rosters: Rosters, asker: Account, root: str, format: Literal["json", "csv"] = "json"
) -> Response[list[dict[str, str]] | bytes]:
    return _tokens(await rosters.replace_unused_tokens(asker, root), format)


@post("/pseudonyms", summary="Give pseudonyms to accounts that have none, in old matches too (organisers)")
async def give_pseudonyms(rosters: Rosters, asker: Account, data: Usernames) -> dict[str, str]:
    return await rosters.give_pseudonyms(asker, data.usernames)


def _tokens(rows: list[dict[str, str]], kind: str) -> Response[list[dict[str, str]] | bytes]:
    if kind == "json":
        return Response(rows)
    return Response(to_csv(rows, () if rows else TOKEN_COLUMNS), media_type="text/csv")


_with_a_token = Router(
    "/",
    route_handlers=[
        me,
        open_session,
        log_out,
        change_password,
        list_accounts,
        reissue_token,
        revoke_token,
        issue_reset,
        make_organiser,
        import_roster,
        preview_roster,
        replace_unused_tokens,
        give_pseudonyms,
    ],
    dependencies={"token": Provide(provide_token)},
    security=[{"bearer": []}],
)
router = Router(
    "/api", route_handlers=[sign_up, check_reset, reset_password, _with_a_token], tags=["accounts"]
)
