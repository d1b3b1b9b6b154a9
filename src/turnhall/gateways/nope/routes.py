"""The read-only routes. They need no token, and with one they show its owner's or an organiser's names."""

from typing import Any

from litestar import Controller, Request, Response, Router, get
from litestar.di import Provide

from turnhall.gateways.nope.cards import Json
from turnhall.gateways.nope.dialects import Dialect
from turnhall.gateways.nope.payloads import date
from turnhall.gateways.nope.records import COUNTERS, NotFound, Records
from turnhall.gateways.nope.tournament_cache import TournamentCache
from turnhall.hall.api.accounts import Account
from turnhall.hall.hall import AnyHall


class _Routes(Controller):
    """The handlers, each of which is given the Records for its viewer."""

    @get("/player/{name:str}")
    async def player(self, records: Records, name: str) -> Json:
        account = records.account(name)
        return {**(records.who(account.id) or {}), "createdAt": date(account.created)}

    @get("/player/{name:str}/stats")
    async def player_stats(self, records: Records, name: str) -> Json:
        rows = await _statistics(records, name)
        return {"stats": {counter: sum(row[counter] for row in rows) for counter in COUNTERS}}

    @get("/player/{name:str}/tournaments/statistics")
    async def player_statistics(self, records: Records, name: str) -> Json:
        return {"tournamentStatistic": await _statistics(records, name)}

    @get("/player/{name:str}/tournaments")
    async def player_tournaments(self, records: Records, name: str) -> Json:
        return {"tournaments": await _tournaments(records, name)}

    @get("/player/{name:str}/tournaments/won")
    async def won_tournaments(self, records: Records, name: str) -> Json:
        return {"wonTournaments": await _tournaments(records, name, "winner")}

    @get("/player/{name:str}/tournaments/hosted")
    async def hosted_tournaments(self, records: Records, name: str) -> Json:
        return {"hostedTournaments": await _tournaments(records, name, "host")}

    @get("/tournament/{key:str}")
    async def tournament(self, records: Records, key: str) -> Response[bytes]:
        return Response(await records.tournament_with_matches(key), media_type="application/json")

    @get("/tournament/{key:str}/statistic")
    async def tournament_statistic(self, records: Records, key: str) -> Json:
        return {"tournamentStatistic": await records.statistics(key)}

    @get("/match/{key:str}")
    async def match(self, records: Records, key: str) -> Json:
        return await records.match_with_games(key)

    @get("/game/{key:str}")
    async def game(self, records: Records, key: str) -> Json:
        return await records.game(key)


async def _statistics(records: Records, name: str) -> list[Json]:
    return [statistic for _, statistic in await records.entered_by(records.account(name))]


async def _tournaments(records: Records, name: str, role: str | None = None) -> list[Json]:
    account = records.account(name)
    found = [records.tournament(state) for state, _ in await records.entered_by(account)]
    return [each for each in found if role is None or (each[role] and each[role]["id"] == account.id)]


def _not_found(_request: Request[Any, Any, Any], error: NotFound) -> Response[Json]:
    return Response({"message": f"{error} not found"}, status_code=404)


def read_only_routes(hall: AnyHall, cache: TournamentCache, dialect: Dialect) -> Router:
    async def provide_records(viewer: Account | None) -> Records:
        return Records(hall, cache, dialect, viewer)

    return Router(
        "/api",
        route_handlers=[_Routes],
        dependencies={"records": Provide(provide_records)},
        exception_handlers={NotFound: _not_found},
        include_in_schema=False,
    )
