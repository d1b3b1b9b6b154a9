import msgspec

from turnhall.engine.setup import Setup
from turnhall.store.records import MatchRecord, MatchSummary, RoomRecord


def record(match_id, game="a", result=None, listed=True, players=()):
    summary = MatchSummary(match_id, game, list(players), 0, None, result)
    return MatchRecord(summary, "ROOM", listed, Setup(game, 1, 1, {}, "s"))


def room(match_id, code="ROOM", **fields):
    return {code: RoomRecord(code, "a", "A room", 0, {}, **{"played": 1, "match": match_id} | fields)}


def entries(match_id, *positions):
    return [(match_id, position, msgspec.Raw(b"%d" % position)) for position in positions]
