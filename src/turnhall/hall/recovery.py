"""From a live match to its record, and back. Whatever a game does here, the server still starts."""

import logging
import time

import msgspec

from turnhall.engine.errors import GameFault
from turnhall.engine.game import Game, GameType
from turnhall.engine.log import read_log
from turnhall.engine.match import FAULT_REASON, Match
from turnhall.store.records import MatchRecord

log = logging.getLogger(__name__)


def record_of(match: Match, earlier: MatchRecord) -> MatchRecord:
    summary = earlier.summary
    if match.result is not None:
        summary = msgspec.structs.replace(summary, ended=time.time(), result=match.result)
    return msgspec.structs.replace(earlier, summary=summary, log=match.log.stored())


def rebuild_match(rules: GameType, record: MatchRecord, now: float) -> Match:
    """Replay the log. If that cannot be done, the match keeps its moves, and its result or an abort."""
    if rules.version != record.setup.version:
        return _unplayable(
            record, f"the rules changed from version {record.setup.version} to {rules.version}"
        )
    match = Match(rules, record.setup, record.summary.id)
    try:
        match.replay(read_log(record.log), now)
    except GameFault:
        log.exception("Match %s cannot be replayed", record.summary.id)
        return _unplayable(record, FAULT_REASON)
    return match if record.summary.result in (None, match.result) else _unplayable(record, FAULT_REASON)


def aborted_record(record: MatchRecord, reason: str) -> MatchRecord:
    return record_of(_unplayable(record, reason), record)


def _unplayable(record: MatchRecord, reason: str) -> Match:
    if record.summary.result is None:
        log.warning("Match %s is aborted: %s", record.summary.id, reason)
    match = Match(Game, record.setup, record.summary.id)  # type: ignore[type-abstract]  # these rules are never run
    match.keep_unplayable(read_log(record.log), record.summary.result, reason)
    return match
