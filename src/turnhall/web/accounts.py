"""HTTP for accounts: one's own token, and an organiser's roster."""

import msgspec
from litestar import Router, delete, get, post

from turnhall.hall.office import Account, AccountInfo, Enrolled, Office


class Token(msgspec.Struct):
    token: str


class NewOrganiser(msgspec.Struct, forbid_unknown_fields=True):
    username: str
    password: str | None = None
    existing: bool = False
    """Promote an account that exists already."""


class Roster(msgspec.Struct, forbid_unknown_fields=True):
    csv: str
    pseudonyms: bool = False


class Named(msgspec.Struct):
    username: str


@get("/me", summary="The account that the token belongs to")
async def me(office: Office, asker: Account) -> AccountInfo:
    return office.describe(asker)


@get("/accounts", summary="Every account, and whether it is connected (organisers)")
async def list_accounts(office: Office, asker: Account) -> list[AccountInfo]:
    return await office.accounts(asker)


@post("/tokens", summary="Issue a bot token in place of the old one (its owner, or organisers)")
async def reissue_token(office: Office, asker: Account, data: Named) -> Token:
    return Token(await office.reissue_token(asker, data.username))


@delete("/tokens", summary="Revoke a bot token (its owner, or organisers)")
async def revoke_token(office: Office, asker: Account, username: str) -> None:
    await office.revoke_token(asker, username)


@post("/organisers", summary="Make an organiser (organisers)")
async def make_organiser(office: Office, asker: Account, data: NewOrganiser) -> Token:
    return Token(await office.make_organiser(asker, data.username, data.password, data.existing))


@post("/roster", summary="Make an account and a bot token for each row of a CSV file (organisers)")
async def import_roster(office: Office, asker: Account, root: str, data: Roster) -> list[Enrolled]:
    enrolled = await office.import_roster(asker, data.csv, data.pseudonyms)
    for row in enrolled:
        row.link = row.token and f"{root}/account#token={row.token}"
    return enrolled


router = Router(
    "/api",
    route_handlers=[me, list_accounts, reissue_token, revoke_token, make_organiser, import_roster],
    tags=["accounts"],
    security=[{"bearer": []}],
)
