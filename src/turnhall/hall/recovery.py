"""From a stored match back to a live one. Whatever a game does here, the server still starts."""

import logging
import time

import msgspec

from turnhall.engine.commands import Abort
from turnhall.engine.errors import GameFault
from turnhall.engine.game import GameType
from turnhall.engine.match import FAULT_REASON, Match, aborted
from turnhall.store.records import MatchRecord

log = logging.getLogger(__name__)


def rebuild_match(rules: GameType, record: MatchRecord, now: float) -> Match:
    """Replay the log. If that cannot be done, the match keeps its moves, and its result or an abort."""
    match = Match(rules, record.setup)
    if rules.version != record.setup.version:
        reason = f"the rules changed from version {record.setup.version} to {rules.version}"
    else:
        try:
            match.replay(record.log, now)
        except GameFault:
            log.exception("Match %s cannot be replayed", record.summary.id)
            reason = FAULT_REASON
        else:
            if record.summary.result in (None, match.result):
                return match
            reason = FAULT_REASON
    ended = record if record.summary.result else abort_record(record, reason)
    assert ended.summary.result is not None
    match.keep_unplayable(ended.log, ended.summary.result)
    return match


def abort_orphan(record: MatchRecord) -> MatchRecord:
    return abort_record(record, "its game is not installed, or its options have changed")


def abort_record(record: MatchRecord, reason: str) -> MatchRecord:
    log.warning("Match %s is aborted: %s", record.summary.id, reason)
    result = aborted(record.setup.seats, reason)
    return msgspec.structs.replace(
        record,
        summary=msgspec.structs.replace(record.summary, ended=time.time(), result=result),
        log=[*record.log, Abort(reason, at=record.log[-1].at if record.log else 0)],
    )
