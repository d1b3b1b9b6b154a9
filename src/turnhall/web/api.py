"""The HTTP API. Nothing here shows the inside of a running match."""

from importlib.metadata import version
from typing import Annotated, Any

from litestar import Litestar, MediaType, Request, Response, get
from litestar.di import Provide
from litestar.exceptions import NotFoundException, ServiceUnavailableException
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.params import Parameter

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.hall.directory import Directory, FinishedMatch, GameInfo, MatchSummary
from turnhall.protocol.replies import RoomInfo

Limit = Annotated[int, Parameter(ge=1, le=limits.PAGE_ITEMS)]
Offset = Annotated[int, Parameter(ge=0, le=10**9)]

_STATUS = {Code.NO_SUCH_GAME: 404, Code.UNAVAILABLE: 503}


@get("/healthz", summary="Whether the server can take and save moves", media_type=MediaType.TEXT)
async def health(directory: Directory) -> str:
    if not directory.healthy:
        raise ServiceUnavailableException("the store is failing")
    return "ok"


@get("/api/games", summary="The installed games, each with the JSON Schema of its options")
async def list_games(directory: Directory) -> list[GameInfo]:
    return directory.games()


@get("/api/games/{name:str}", summary="One game", raises=[NotFoundException])
async def get_game(directory: Directory, name: str) -> GameInfo:
    return directory.game(name)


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
    "/api/matches/{match:str}", summary="A finished match, with its seed and log", raises=[NotFoundException]
)
async def get_match(directory: Directory, match: str) -> FinishedMatch:
    found = await directory.finished_match(match)
    if found is None:
        raise NotFoundException("no finished match has that id")
    return found


def _refusal(request: Request[Any, Any, Any], refusal: Refused) -> Response[dict[str, object]]:
    status = _STATUS.get(refusal.code, 400)
    return Response({"status_code": status, "detail": refusal.message}, status_code=status)


def create_app(directory: Directory) -> Litestar:
    return Litestar(
        [health, list_games, get_game, list_rooms, list_matches, get_match],
        dependencies={"directory": Provide(lambda: directory, sync_to_thread=False)},
        exception_handlers={Refused: _refusal},
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "Turnhall", version("turnhall"), path="/api", render_plugins=[JsonRenderPlugin()]
        ),
    )
