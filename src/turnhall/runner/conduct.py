"""What a contest counts of each seat in a match that the runner has played."""

import msgspec

from turnhall.contest.conduct import conduct_of
from turnhall.protocol.jobs import SeatReport
from turnhall.runner.match import MatchRecord


def seat_reports(record: MatchRecord) -> list[SeatReport]:
    seats = record.seats
    illegal = [int(seat.fault == "illegal") for seat in seats]
    departed = [number for number, seat in enumerate(seats) if seat.fault]
    reports = []
    for seat, logged in zip(seats, conduct_of(record.entries(), len(seats), illegal, departed), strict=True):
        conduct = msgspec.structs.replace(logged, thinking_ms=seat.thinking_ms)
        # A bot that fails before its first move, as one that cannot start does, has not turned up.
        absent = seat.fault not in (None, "illegal") and not conduct.moves
        reports.append(SeatReport(conduct, absent, seat.fault, seat.error, seat.output))
    return reports
