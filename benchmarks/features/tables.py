"""Plays a few real matches, and fills a stopped server's store with copies of them."""

import json
import random
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from msgspec.structs import replace

from benchmarks.servers import Server
from benchmarks.wire import Wire, guest
from turnhall.hall.ids import new_match_id, new_player_id
from turnhall.store.interface import Changes
from turnhall.store.records import MatchRecord, RoomRecord
from turnhall.store.sqlite import SqliteStore


def seat_two(server: Server, game: str, options: dict[str, Any]) -> tuple[list[Wire], str, str]:
    """Returns their connections, the host's token and the room's code."""
    host = guest(server.port).request("create", game=game, seats=2, options=options, auto_start=True)
    token, code = host.reply("welcome")["token"], host.reply("room")["code"]
    return [host, guest(server.port).request("join", code=code)], token, code


def play(wires: Sequence[Wire], moves: int, rng: random.Random) -> None:
    """At random, until so many moves are made or the match ends. Nobody folds or goes all in."""
    latest: dict[Wire, Any] = dict.fromkeys(wires)
    while moves > 0:
        for wire in wires:
            wire.request("ping")
            while (reply := json.loads(wire.receive()))["type"] != "pong":
                latest[wire] = reply if reply["type"] == "update" else latest[wire]
            update, latest[wire] = latest[wire], None
            if update and "result" in update:
                return
            if update and (prompt := update.get("prompt")):
                choices = [move for move in prompt["moves"] if move not in ("fold", "all in")]
                wire.request("move", match=update["match"], prompt=prompt["id"], move=rng.choice(choices))
                moves -= 1


@contextmanager
def stopped(server: Server) -> Iterator[tuple[SqliteStore, Changes]]:
    """The changes are committed, and the server is left for the caller to start."""
    server.kill()
    with closing(SqliteStore(server.data)) as store:
        yield store, (changes := Changes())
        store.commit(changes)


def copy_of(match: MatchRecord) -> MatchRecord:
    return replace(match, summary=replace(match.summary, id=new_match_id()))


def with_strangers(room: RoomRecord, match: MatchRecord, code: str) -> tuple[RoomRecord, MatchRecord]:
    match = copy_of(match)
    players = match.summary.players = [replace(one, id=new_player_id()) for one in match.summary.players]
    members = [replace(member, player=one) for member, one in zip(room.members, players, strict=True)]
    match.room = code
    return replace(room, code=code, members=members, host=players[0].id, match=match.summary.id), match
