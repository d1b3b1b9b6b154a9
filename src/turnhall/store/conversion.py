"""The parts of migrations that SQL cannot do.

A migration's script leaves a table, such as `plain_matches` with the old matches as whole JSON records.
While that table exists, a store that is opened runs each of its `CONVERSIONS` and then drops the table.
A conversion goes a batch at a time, so its memory does not grow with the history, and a batch that was
committed before a crash does no harm when the conversions begin again.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from turnhall.store.finished import DECODING_ERRORS, pack_match, pack_summary, reporting_damage
from turnhall.store.records import MatchRecord, MatchSummary, TournamentEntry
from turnhall.store.sql import Write, decode, encode, indexed_players, summary_unless_damaged

log = logging.getLogger(__name__)

_MATCHES_BETWEEN_REPORTS = 20_000


class Conversion(NamedTuple):
    """How to read one table's old rows in batches, and what to write for each batch."""

    query: str
    """Selects the batch that follows a key. The key is in the first columns of each row."""
    first_key: tuple[object, ...]
    writes: Callable[[list[Any]], Iterator[Write]]


def _mark_acts(rows: list[Any]) -> Iterator[Write]:
    with reporting_damage("a tournament's log"):
        acts = [(key, position) for key, position, entry in rows if decode(entry, type=TournamentEntry).act]
    yield "UPDATE tournament_log SET is_act = TRUE WHERE tournament = ? AND position = ?", acts


def _pack_matches(rows: list[Any]) -> Iterator[Write]:
    matches, players = [], []
    for number, match_id, game, listed, summary, record in rows:
        try:
            players += [(player, number) for player in indexed_players(decode(summary, type=MatchSummary))]
            columns = pack_match(decode(record, type=MatchRecord))
        except DECODING_ERRORS:  # One damaged match must not keep the server from starting.
            log.warning("The stored match %s is damaged, and stays unreadable", match_id)
            columns = pack_summary(summary), record, b"", b""
        matches.append((number, match_id, game, listed, *columns))
        if number % _MATCHES_BETWEEN_REPORTS == 0:
            log.warning("Upgrading the stored matches: %d are done", number)
    yield "INSERT INTO finished_matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", matches
    yield "INSERT INTO match_players VALUES (?, ?)", players
    yield "DELETE FROM plain_matches WHERE number BETWEEN ? AND ?", [(rows[0][0], rows[-1][0])]


def _unlist_finished(rows: list[Any]) -> Iterator[Write]:
    summaries = [(number, summary_unless_damaged(summary)) for number, summary in rows]
    legs = [(number, summary.tournament) for number, summary in summaries if summary and summary.tournament]
    yield f"UPDATE finished_matches SET listed = FALSE WHERE number = ? AND {_IS_PRIVATE}", legs


def _unlist_live(rows: list[Any]) -> Iterator[Write]:
    legs = []
    for match_id, record in rows:
        with suppress(*DECODING_ERRORS):  # Damage is reported when the rooms are restored.
            match = decode(record, type=MatchRecord)
            match.listed = False
            legs.append((encode(match), match_id, match.summary.tournament))
    yield f"UPDATE live_matches SET record = ? WHERE id = ? AND {_IS_PRIVATE}", legs


_IS_PRIVATE = "EXISTS (SELECT 1 FROM tournaments WHERE tournaments.id = ? AND NOT tournaments.listed)"
_ANY_PRIVATE = "EXISTS (SELECT 1 FROM tournaments WHERE NOT tournaments.listed)"
_NEXT_LISTED = f"""
    SELECT number, summary FROM finished_matches WHERE listed AND number > ? AND {_ANY_PRIVATE}
    ORDER BY number LIMIT 10000
"""
_NEXT_LIVE = f"SELECT id, record FROM live_matches WHERE id > ? AND {_ANY_PRIVATE} ORDER BY id LIMIT 10"
_NEXT_ENTRIES = """
    SELECT tournament, position, entry FROM tournament_log WHERE (tournament, position) > (?, ?)
    ORDER BY tournament, position LIMIT 10000
"""
# A batch has up to 1,000 matches, and ends with the one that takes it over 8 MB.
_NEXT_MATCHES = """
    SELECT number, id, game, listed, summary, record FROM plain_matches WHERE number IN (
        SELECT number FROM (
            SELECT number, sum(size) OVER (ORDER BY number) - size AS bytes_before FROM (
                SELECT number, length(record) AS size FROM plain_matches WHERE number > ?
                ORDER BY number LIMIT 1000
            ) AS sizes
        ) AS batch WHERE bytes_before < 8000000
    ) ORDER BY number
"""
CONVERSIONS = {
    "plain_matches": (
        Conversion(_NEXT_ENTRIES, ("", 0), _mark_acts),
        Conversion(_NEXT_MATCHES, (0,), _pack_matches),
    ),
    "unchecked_listings": (
        Conversion(_NEXT_LISTED, (0,), _unlist_finished),
        Conversion(_NEXT_LIVE, ("",), _unlist_live),
    ),
}
