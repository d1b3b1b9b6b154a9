"""The bodies of the lobby's and the tournament's events. Some clients refuse a key that they do not know."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from turnhall.contest.model import Status
from turnhall.gateways.nope.cards import Json
from turnhall.gateways.nope.dialects import Dialect
from turnhall.gateways.nope.tournament_cache import FollowedTournament
from turnhall.protocol.replies import Entrant, Identity, PairingNews

STATUS: dict[Status, str] = {
    "waiting": "WAITING_FOR_MORE_PLAYERS",
    "running": "IN_PROGRESS",
    "paused": "IN_PROGRESS",
    "finished": "FINISHED",
    "cancelled": "FINISHED",
}
MATCH_ID = re.compile("(.+)m(0|[1-9][0-9]{0,8})")
"""This matches the ids that `match_id` makes."""


def date(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def match_id(tournament: str, pairing: int) -> str:
    return f"{tournament}m{pairing}"


def person(player: Identity | Entrant, **more: int) -> Json:
    return {"id": player.id, "username": player.name, **more}


def tournament_list(joinable: Iterable[FollowedTournament], dialect: Dialect) -> Json | list[Json]:
    entries = [
        {
            "id": followed.state.id,
            "createdAt": date(followed.state.created),
            "status": STATUS[followed.state.status],
            "currentSize": len(followed.players),
            "players": [{"username": player.name} for player in followed.players],
        }
        for followed in joinable
    ]
    return entries if dialect.bare_list else {"tournaments": entries}


def summary(followed: FollowedTournament) -> Json:
    state = followed.state
    return {"tournamentId": state.id, "currentSize": len(followed.members), "bestOf": state.best_of}


def line_up(followed: FollowedTournament) -> Json:
    return summary(followed) | {"players": [person(player) for player in followed.players]}


def tournament_info(followed: FollowedTournament, message: str) -> Json:
    state = followed.state
    players = [person(player, score=player.wins) for player in followed.players]
    return {
        "message": message,
        "tournamentId": state.id,
        "currentSize": len(followed.members),
        "status": STATUS[state.status],
        "players": players,
        "winner": next((player for player in reversed(players) if player["id"] in state.winners), None),
        "host": person(state.host),
    }


def match_info(news: PairingNews, best_of: int, status: str, message: str) -> Json:
    opponents = [person(e, points=wins) for e, wins in zip(news.entrants, news.leg_wins, strict=True)]
    winners = [opponent for opponent in opponents if opponent["id"] in news.winners]
    match = {
        "id": match_id(news.tournament, news.pairing),
        "round": 0 if status == "PENDING" else news.leg + 1,
        "bestOf": best_of,
        "status": status,
        "winner": winners[0] if status == "FINISHED" and len(winners) == 1 else None,
        "opponents": opponents,
    }
    return {"message": message, "tournamentId": news.tournament, "match": match}


def versus(players: Iterable[Entrant]) -> str:
    return " vs. ".join(player.name for player in players)
