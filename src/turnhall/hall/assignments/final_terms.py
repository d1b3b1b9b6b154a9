"""From an assignment to the terms of its final's tournament."""

from turnhall.contest.model import Format
from turnhall.protocol.tournament_terms import Terms
from turnhall.store.coursework import AssignmentRecord

LARGEST_ROUND_ROBIN = 100
"""A larger class plays a Swiss, since a round robin's matches grow with the square of its size."""


def tournament_terms(record: AssignmentRecord, teams: int) -> Terms:
    final = record.final_terms
    among_classmates: Format = "swiss" if teams > LARGEST_ROUND_ROBIN or final.rounds else "round-robin"
    format = final.format or ("gauntlet" if record.against else among_classmates)
    return Terms(
        record.game,
        record.name,
        format,
        final.best_of,
        final.rounds,
        record.seats,
        record.options,
        open=False,
        against=record.against if format == "gauntlet" else [],
        until_sure=format != "knockout" if final.until_sure is None else final.until_sure,
        budget=None if final.until_sure is False else final.budget,
        together=bool(final.together),
    )
