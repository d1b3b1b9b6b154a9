"""From a live match to its record, and back. Whatever a game does here, the server still starts."""

import time
from itertools import islice

import msgspec

from turnhall.catalog import Catalog
from turnhall.engine.errors import GameFault, RulesChanged
from turnhall.engine.feed import Feed
from turnhall.engine.fingerprint import Fingerprint, check_fingerprint
from turnhall.engine.game import NO_RULES
from turnhall.engine.log import read_log
from turnhall.engine.match import Match
from turnhall.hall.matches.kept_clocks import set_clocks
from turnhall.store.records import ClockReading, MatchRecord


def record_of(match: Match, earlier: MatchRecord) -> MatchRecord:
    summary = earlier.summary
    if match.result is not None:
        summary = msgspec.structs.replace(summary, ended=time.time(), result=match.result)
    return msgspec.structs.replace(earlier, summary=summary, log=match.log.stored())


def rebuild_match(
    catalog: Catalog, record: MatchRecord, now: float, clocks: ClockReading | None = None
) -> Match:
    """Replay the log by the rules that it began with.

    If it does not play out as it did, a live match raises RulesChanged. A finished one keeps its moves and
    its result, and has no view.
    """
    try:
        return _replay(catalog, record, now, clocks if clocks and clocks.match == record.summary.id else None)
    except RulesChanged:
        if record.summary.result is None:
            raise
        return without_rules(record)


def unreplayed_match(catalog: Catalog, record: MatchRecord) -> Match:
    """Returns a stand-in that has the match's rules and result, but no state. Raises RulesChanged."""
    match = _new_match(catalog, record)
    match.result = record.summary.result
    return match


def without_rules(record: MatchRecord, reason: str = "") -> Match:
    """Returns a match that has no view. It keeps its result, or else is aborted for this reason."""
    match = Match(NO_RULES, record.setup, record.summary.id)
    match.keep_unplayable(read_log(record.log), record.summary.result, reason)
    return match


def _new_match(catalog: Catalog, record: MatchRecord) -> Match:
    return Match(catalog.rules_for(record.setup.game, record.setup.version), record.setup, record.summary.id)


def _replay(catalog: Catalog, record: MatchRecord, now: float, clocks: ClockReading | None) -> Match:
    match = _new_match(catalog, record)
    entries = iter(read_log(record.log))
    marks: list[Fingerprint | ClockReading] = [*record.fingerprints, *([clocks] if clocks else [])]
    try:
        match.begin(now)
        for mark in sorted(marks, key=lambda mark: mark.step):
            match.apply_log(islice(entries, mark.step - len(match.log)), now)
            if isinstance(mark, ClockReading):
                set_clocks(match, mark)
            else:
                check_fingerprint(match, mark)
        match.apply_log(entries, now)
        if match.result is None and not record.fingerprints:
            for seat in (None, *range(record.setup.seats)):  # A view that failed later would abort the match.
                Feed(match, seat).current(now)
    except GameFault as fault:
        # The fault's own message has the seed, which is still a secret.
        raise RulesChanged.silently(record.setup.game) from fault.__cause__
    if match.result != record.summary.result:
        raise RulesChanged.silently(record.setup.game)
    return match
