"""HTTP for organisers: rooms, bans, erasure and pruning."""

import msgspec
from litestar import Router, delete, get, post

from turnhall import limits
from turnhall.hall.api.accounts import Account
from turnhall.hall.api.moderation import BanRecord, Erased, Moderation
from turnhall.hall.api.pruning import PruneStep, Pruning, Selection, Shrinking
from turnhall.protocol.replies import RoomState
from turnhall.web.routes.directory import Limit, Offset


class Subject(msgspec.Struct, forbid_unknown_fields=True):
    """The player whom an organiser means."""

    player: str
    """An account's name, the name of a guest who is here, or any player's id."""


class NewBan(Subject):
    """Whom to ban, and why."""

    reason: str = ""
    address: bool = False
    """Also turn away new guests and accounts from the address that the player is connected from."""


@get("/rooms", summary="Every room with its members, the oldest first")
async def list_all_rooms(
    moderation: Moderation,
    asker: Account,
    game: str | None = None,
    offset: Offset = 0,
    limit: Limit = limits.PAGE_ITEMS,
) -> list[RoomState]:
    return await moderation.rooms(asker, game, offset, limit)


@delete("/rooms/{code:str}", summary="Close a room, and abort its match")
async def close_room(moderation: Moderation, asker: Account, code: str) -> None:
    await moderation.close_room(asker, code)


@get("/bans", summary="Who is banned")
async def list_bans(moderation: Moderation, asker: Account) -> list[BanRecord]:
    return await moderation.bans(asker)


@post("/bans", summary="Ban a player, who loses their connection and seats at once")
async def ban(moderation: Moderation, asker: Account, data: NewBan) -> BanRecord:
    return await moderation.ban(asker, data.player, data.reason, data.address)


@delete("/bans", summary="Lift a ban")
async def lift_ban(moderation: Moderation, asker: Account, player: str) -> None:
    await moderation.lift_ban(asker, player)


@post("/erasures", summary="Erase a player's account, name and notes for good", status_code=200)
async def erase(moderation: Moderation, asker: Account, data: Subject) -> Erased:
    return await moderation.erase(asker, data.player)


@post("/prune", summary="Count or delete old matches; go on from `next` until it is null", status_code=200)
async def prune(pruning: Pruning, asker: Account, data: Selection) -> PruneStep:
    return await pruning.prune(asker, data)


@post("/shrink", summary="Free the space of pruned matches; ask until `done`", status_code=200)
async def shrink(pruning: Pruning, asker: Account) -> Shrinking:
    return await pruning.shrink(asker)


router = Router(
    "/api/admin",
    route_handlers=[list_all_rooms, close_room, list_bans, ban, lift_ban, erase, prune, shrink],
    tags=["organisers"],
    security=[{"bearer": []}],
)
