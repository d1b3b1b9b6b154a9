"""HTTP for games, rooms and finished matches. Nothing here shows the inside of a running match."""

from typing import Annotated, cast

from litestar import MediaType, Response, Router, get
from litestar.di import Provide
from litestar.exceptions import (
    HTTPException,
    NotFoundException,
    PermissionDeniedException,
    ServiceUnavailableException,
)
from litestar.params import Parameter

from turnhall import limits
from turnhall.engine.replay import Replay
from turnhall.hall.api.accounts import Account
from turnhall.hall.api.directory import Directory, FinishedMatch, MatchSummary, OwnMatch
from turnhall.protocol.game_info import GameInfo
from turnhall.protocol.http import NEEDS_NO_COMMIT
from turnhall.protocol.replies import RoomInfo
from turnhall.web.access import lenient_viewer, provide_token

Limit = Annotated[int, Parameter(ge=1, le=limits.PAGE_ITEMS)]
Offset = Annotated[int, Parameter(ge=0, le=10**9)]


class PrunedException(HTTPException):
    """The match has been pruned."""

    status_code = 410


@get("/healthz", summary="Whether the server can take and save moves", media_type=MediaType.TEXT)
async def health(directory: Directory) -> str:
    if not await directory.check_health():
        raise ServiceUnavailableException("the store is failing")
    return "ok"


@get("/api/games", summary="The installed games, each with the JSON Schema of its options")
async def list_games(directory: Directory) -> list[GameInfo]:
    return directory.games()


@get(
    "/api/games/{name:str}",
    summary="One game, in an older `version` if that is installed",
    raises=[NotFoundException],
)
async def get_game(directory: Directory, name: str, version: int | None = None) -> GameInfo:
    return directory.game(name, version)


@get("/api/rooms", summary="Listed rooms, the oldest first")
async def list_rooms(
    directory: Directory, game: str | None = None, offset: Offset = 0, limit: Limit = limits.PAGE_ITEMS
) -> list[RoomInfo]:
    return await directory.rooms(game, offset, limit)


@get("/api/matches", summary="Finished matches of open rooms, the latest first; `before` takes a match's id")
async def list_matches(
    directory: Directory, game: str | None = None, before: str | None = None, limit: Limit = 50
) -> list[MatchSummary]:
    return await directory.finished_matches(game, before, limit)


@get(
    "/api/me/matches",
    summary="The finished matches of a guest or an account, private ones too, the latest first",
    dependencies={"token": Provide(provide_token)},
    security=[{"bearer": []}],
)
async def list_own_matches(
    directory: Directory, token: str, before: str | None = None, limit: Limit = 50
) -> list[OwnMatch]:
    return await directory.matches_of(token, before, limit)


@get(
    "/api/matches/{match:str}",
    summary="A finished match, with its seed and log",
    dependencies=lenient_viewer,
    raises=[NotFoundException, PermissionDeniedException, PrunedException],
)
async def get_match(directory: Directory, viewer: Account | None, match: str) -> Response[FinishedMatch]:
    found = await directory.exported_match(match, viewer)
    if found is None:
        raise await _missing(directory, match, "no finished match has that id")
    return Response(cast(FinishedMatch, found), media_type=MediaType.JSON)


@get(
    "/api/matches/{match:str}/state",
    summary="A running match's room, or null once it is over",
    raises=[NotFoundException, PrunedException],
)
async def get_match_state(directory: Directory, match: str) -> dict[str, str | None]:
    code = await directory.room_of(match)
    if code is None and not await directory.is_finished(match):
        raise await _missing(directory, match, "no match has that id")
    return {"room": code}


@get(
    "/api/matches/{match:str}/replay",
    summary="A finished match as one seat saw it",
    dependencies=lenient_viewer,
    raises=[NotFoundException, PermissionDeniedException, PrunedException],
)
async def get_replay(
    directory: Directory,
    viewer: Account | None,
    match: str,
    seat: Annotated[int | None, Parameter(ge=0)] = None,
    start: Offset = 0,
) -> Replay:
    found = await directory.replay(match, seat, start, viewer)
    if found is None:
        raise await _missing(directory, match, "no finished match has that id")
    return found


async def _missing(directory: Directory, match: str, otherwise: str) -> HTTPException:
    if await directory.was_pruned(match):
        return PrunedException("this match is over, and an organiser has deleted it to save space")
    return NotFoundException(otherwise)


_stored = Router(
    "/",
    route_handlers=[health, list_games, get_game, list_matches, list_own_matches, get_match, get_replay],
    opt=NEEDS_NO_COMMIT,
)
router = Router("/", route_handlers=[_stored, list_rooms, get_match_state])
