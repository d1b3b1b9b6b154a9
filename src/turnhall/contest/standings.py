"""The table of a contest. Entrants are compared on exact fractions, which are rounded only to be shown."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from math import sqrt
from typing import Literal

import msgspec

from turnhall.contest.contest import Contest
from turnhall.contest.series import Pairing, Verdict, leaders, leg_points

EntrantStatus = Literal["", "withdrawn", "disqualified"]

_Z_95 = 1.96


class Standing(msgspec.Struct, frozen=True, kw_only=True):
    """A tie-break that the contest's format does not use is None."""

    entrant: int
    rank: int
    points: float
    wins: int
    draws: int
    losses: int
    byes: int
    average: float | None = None
    """Round robin: points for each pairing that the entrant was drawn in."""
    head_to_head: int | None = None
    """Round robin: series ahead of, less series behind, the entrants with the same average."""
    buchholz: float | None = None
    """Swiss: the points of the entrant's opponents."""
    reached: int | None = None
    """Knockout: the round after the last that the entrant won."""
    last_share: float | None = None
    """Knockout: the share of leg points in the entrant's last decided series."""
    legs: int
    legs_won: int
    share: float
    """Leg points for each leg. The next two are its 95% interval."""
    share_low: float
    share_high: float
    moves: int
    timeouts: int
    illegal: int
    thinking_ms: int
    status: EntrantStatus


@dataclass(slots=True)
class _Record:
    drawn_in: int = 0
    decided: list[Pairing] = field(default_factory=list)
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    points: int = 0
    last_round_won: int = 0
    legs: int = 0
    legs_won: int = 0
    leg_points: int = 0
    moves: int = 0
    timeouts: int = 0
    illegal: int = 0
    thinking_ms: int = 0


_Criteria = dict[str, Fraction | int]
"""What an entrant is ranked on before their share, by field of Standing and in order of weight."""


def standings(contest: Contest) -> list[Standing]:
    """Best first. Entrants of equal rank are in the order in which they entered."""
    records = _records(contest)
    criteria = _CRITERIA[contest.plan.format](contest, records)
    shares = [_ratio(record.leg_points, record.legs * contest.unit) for record in records]
    keys = [
        (entrant not in contest.disqualified, *criteria[entrant].values(), shares[entrant])
        for entrant in range(contest.entrants)
    ]
    table: list[Standing] = []
    for entrant in sorted(range(contest.entrants), key=keys.__getitem__, reverse=True):
        record = records[entrant]
        is_level = table and keys[entrant] == keys[table[-1].entrant]
        low, high = wilson_interval(float(shares[entrant]), record.legs)
        standing = Standing(
            entrant=entrant,
            rank=table[-1].rank if is_level else len(table) + 1,
            points=shown(record.points / contest.unit),
            wins=record.verdicts["win"],
            draws=record.verdicts["draw"],
            losses=record.verdicts["loss"],
            byes=record.verdicts["bye"],
            legs=record.legs,
            legs_won=record.legs_won,
            share=shown(shares[entrant]),
            share_low=shown(low),
            share_high=shown(high),
            moves=record.moves,
            timeouts=record.timeouts,
            illegal=record.illegal,
            thinking_ms=record.thinking_ms,
            status=status_of(contest, entrant),
        )
        figures = {
            name: value if isinstance(value, int) else shown(value)
            for name, value in criteria[entrant].items()
        }
        table.append(msgspec.structs.replace(standing, **figures))
    return table


def status_of(contest: Contest, entrant: int) -> EntrantStatus:
    if entrant in contest.disqualified:
        return "disqualified"
    return "withdrawn" if entrant in contest.withdrawn else ""


def shown(figure: Fraction | float) -> float:
    return round(float(figure), 4)


def _records(contest: Contest) -> list[_Record]:
    records = [_Record() for _ in range(contest.entrants)]
    disqualified, unit = contest.disqualified, contest.unit
    for pairing in contest.pairings:
        for entrant, tally in zip(pairing.entrants, pairing.tally, strict=True):
            record = records[entrant]
            record.drawn_in += 1
            record.legs += len(pairing.legs)
            record.leg_points += tally
        for leg in pairing.legs.values():
            for seat in leaders(leg_points(leg, disqualified, unit)):
                records[leg.seating[seat]].legs_won += 1
            for entrant, conduct in zip(leg.seating, leg.conduct, strict=False):  # a walkover has none
                record = records[entrant]
                record.moves += conduct.moves
                record.timeouts += conduct.timeouts
                record.illegal += conduct.illegal
                record.thinking_ms += conduct.thinking_ms
        if pairing.decided:
            outcome = pairing.outcome(disqualified, unit)
            for entrant, (verdict, points) in zip(pairing.entrants, outcome, strict=True):
                record = records[entrant]
                record.verdicts[verdict] += 1
                record.points += points
                if points == unit:
                    record.last_round_won = pairing.round
                if not pairing.is_bye:
                    record.decided.append(pairing)
    return records


def _round_robin(contest: Contest, records: list[_Record]) -> list[_Criteria]:
    averages = [_ratio(record.points, record.drawn_in * contest.unit) for record in records]
    levels = [average.as_integer_ratio() for average in averages]  # far quicker to compare
    ahead = [0] * contest.entrants
    for pairing in contest.pairings:
        if pairing.decided:
            table = zip(pairing.entrants, pairing.tally, strict=True)
            for (one, own), (other, theirs) in combinations(table, 2):
                if levels[one] == levels[other]:
                    lead = (own > theirs) - (own < theirs)
                    ahead[one] += lead
                    ahead[other] -= lead
    return [{"average": average, "head_to_head": net} for average, net in zip(averages, ahead, strict=True)]


def _swiss(contest: Contest, records: list[_Record]) -> list[_Criteria]:
    def opposition(entrant: int, pairing: Pairing) -> Fraction:
        points = [records[other].points for other in pairing.entrants if other != entrant]
        return Fraction(sum(points), len(points) * contest.unit)

    return [
        {
            "points": Fraction(record.points, contest.unit),
            "buchholz": sum((opposition(entrant, pairing) for pairing in record.decided), Fraction()),
        }
        for entrant, record in enumerate(records)
    ]


def _knockout(contest: Contest, records: list[_Record]) -> list[_Criteria]:
    def last_share(entrant: int, series: list[Pairing]) -> Fraction:
        if not series:
            return Fraction()
        last = series[-1]
        return Fraction(last.tally[last.entrants.index(entrant)], len(last.legs) * contest.unit)

    return [
        {"reached": record.last_round_won + 1, "last_share": last_share(entrant, record.decided)}
        for entrant, record in enumerate(records)
    ]


_CRITERIA = {"round-robin": _round_robin, "swiss": _swiss, "knockout": _knockout}


def _ratio(part: int, whole: int) -> Fraction:
    return Fraction(part, whole or 1)


def wilson_interval(share: float, legs: int) -> tuple[float, float]:
    if not legs:
        return 0.0, 1.0
    doubt = _Z_95**2 / legs
    centre = (share + doubt / 2) / (1 + doubt)
    reach = sqrt(doubt * share * (1 - share) + doubt**2 / 4) / (1 + doubt)
    return max(0.0, centre - reach), min(1.0, centre + reach)
