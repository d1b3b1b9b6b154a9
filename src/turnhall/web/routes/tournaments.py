"""HTTP for tournaments and ratings. Anyone may read; an organiser's token adds real names."""

from collections.abc import Iterable
from typing import Any, Literal

from litestar import Response, Router, get, post

from turnhall import limits
from turnhall.contest.pairing_rows import PairingRow
from turnhall.contest.reports import to_csv
from turnhall.hall.api.accounts import Account
from turnhall.hall.api.directory import Directory, MatchSummary
from turnhall.hall.api.reports import Act, Board, Export, RatingRow, Row, TournamentReports
from turnhall.hall.api.tournaments import TournamentsApi
from turnhall.protocol.http import NEEDS_NO_COMMIT, json_list
from turnhall.protocol.replies import TournamentState
from turnhall.protocol.tournament_terms import Action, Particulars, Terms
from turnhall.web.access import lenient_viewer
from turnhall.web.routes.directory import Limit

ExportFormat = Literal["json", "csv"]

_BEARER: list[dict[str, list[str]]] = [{"bearer": []}]


@get("/tournaments", summary="Tournaments, the latest first; `before` takes an id")
async def list_tournaments(
    reports: TournamentReports, before: str | None = None, limit: Limit = 50
) -> list[TournamentState]:
    return await reports.tournaments(None, before, limit)


@post("/tournaments", summary="Create a tournament", security=_BEARER)
async def create_tournament(tournaments: TournamentsApi, asker: Account, data: Terms) -> TournamentState:
    return await tournaments.create(asker, data)


@get(
    "/tournaments/{tournament:str}", summary="Standings, progress, who is connected, and the running matches"
)
async def get_board(reports: TournamentReports, viewer: Account | None, tournament: str) -> Board:
    return await reports.board(tournament, viewer)


@post(
    "/tournaments/{tournament:str}/actions/{action:str}",
    summary="Act on it",
    status_code=200,
    security=_BEARER,
)
async def act(
    tournaments: TournamentsApi,
    asker: Account,
    tournament: str,
    action: Action,
    data: Particulars | None = None,
) -> TournamentState:
    return await tournaments.act(asker, tournament, action, data or Particulars())


@get("/tournaments/{tournament:str}/standings", summary="Export one row for each entrant")
async def export_standings(
    reports: TournamentReports, viewer: Account | None, tournament: str, format: ExportFormat = "json"
) -> Response[bytes]:
    return await reports.standings(tournament, viewer, export_as("standings", format))


@get("/tournaments/{tournament:str}/matches", summary="Export one row for each seat of each match")
async def export_matches(
    root: str,
    reports: TournamentReports,
    viewer: Account | None,
    tournament: str,
    format: ExportFormat = "json",
) -> Response[bytes]:
    export = export_as("matches", format)
    return await reports.matches(tournament, viewer, lambda match: f"{root}/m/{match}", export)


@get("/tournaments/{tournament:str}/pairings", summary="Every pairing so far, with its legs")
async def list_pairings(reports: TournamentReports, tournament: str) -> Response[list[PairingRow]]:
    return await reports.pairings(tournament, lambda _, pairings: _json(pairings))


@get("/tournaments/{tournament:str}/acts", summary="What its host, entrants and organisers have done")
async def list_acts(reports: TournamentReports, tournament: str) -> list[Act]:
    return await reports.acts(tournament)


@get("/tournaments/{tournament:str}/ratings", summary="Each entrant's mean and deviation as it went")
async def rating_chart(reports: TournamentReports, tournament: str) -> list[list[tuple[float, float]]]:
    return await reports.rating_chart(tournament)


@get("/ratings/{game:str}", summary="A game's ladder, the best first", dependencies=lenient_viewer)
async def list_ratings(
    reports: TournamentReports,
    directory: Directory,
    viewer: Account | None,
    game: str,
    limit: Limit = limits.PAGE_ITEMS,
) -> list[RatingRow]:
    return await reports.ratings(directory.game(game).name, limit, viewer)


@get("/ratings/{game:str}/{account:str}/matches", summary="An account's listed matches, the latest first")
async def list_matches_of(
    reports: TournamentReports, game: str, account: str, limit: Limit = 50
) -> list[MatchSummary]:
    return await reports.listed_matches(game, account, limit)


def export_as(name: str, kind: str) -> Export[Response[bytes]]:
    def respond(rows: Iterable[Row], columns: list[str]) -> Response[bytes]:
        if kind == "json":
            return _json(rows)
        headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return Response(to_csv(rows, columns), media_type="text/csv", headers=headers)

    return respond


def _json(rows: Iterable[object]) -> Response[Any]:
    return Response(json_list(rows), media_type="application/json")


_reports = Router(
    "/",
    route_handlers=[
        list_tournaments,
        get_board,
        export_standings,
        export_matches,
        list_pairings,
        list_acts,
        rating_chart,
        list_matches_of,
    ],
    opt=NEEDS_NO_COMMIT,
)
router = Router("/api", route_handlers=[_reports, create_tournament, act, list_ratings], tags=["tournaments"])
