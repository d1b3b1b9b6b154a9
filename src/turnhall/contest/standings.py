"""The table of a contest. Entrants are compared on exact fractions, which are rounded only to be shown."""

from fractions import Fraction
from itertools import groupby, repeat
from typing import Literal

import msgspec

from turnhall.contest.contest import Contest
from turnhall.contest.estimates import estimates, risk_at_each_look
from turnhall.contest.rank_ranges import Placing, placings
from turnhall.contest.scorebook import Scorebook
from turnhall.contest.strengths import Estimate, expected_shares, wilson_interval
from turnhall.contest.table_scores import MeanScore

EntrantStatus = Literal["", "withdrawn", "disqualified"]


class Standing(msgspec.Struct, frozen=True, kw_only=True):
    """One entrant's row in the standings. A tie-break that the contest's format does not use is None."""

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
    forfeits: int
    rank_low: int = 1
    """The best rank that the entrant may truly have, at 95% confidence. The next is the worst."""
    rank_high: int = 1
    tier: int = 1
    """The results cannot tell apart those who share a tier."""
    strength: float | None = None
    """Until-sure, but not a gauntlet: the share to expect if the entrant met all others equally often."""
    mean_score: float | None = None
    """Cooperative games: the mean score of the entrant's tables. The next two are its 95% interval."""
    score_low: float | None = None
    score_high: float | None = None


_Criteria = dict[str, Fraction | int]
"""What an entrant is ranked on before their share, by field of Standing and in order of weight."""


def standings(contest: Contest) -> list[Standing]:
    return ranked(Scorebook(contest))


def ranked(book: Scorebook) -> list[Standing]:
    """Return the standings, best first. Entrants of equal rank are in the order in which they entered."""
    contest = book.contest
    known = estimates(contest, book.meetings)
    is_uneven = contest.plan.budget is not None and not contest.baselines
    if contest.plan.cooperative:
        criteria = _by_score(contest, known)
    else:
        criteria = _by_strength(contest, known) if is_uneven else _CRITERIA[contest.plan.format](book)
    shares = [_ratio(own.leg_points, own.legs * contest.unit) for own in book.sums]
    keys = [
        (one not in contest.disqualified, not contest.never_came(one), *criteria[one].values(), shares[one])
        for one in contest.field
    ]
    table: list[Standing] = []
    for entrant in sorted(contest.field, key=keys.__getitem__, reverse=True):
        own = book.sums[entrant]
        is_level = table and keys[entrant] == keys[table[-1].entrant]
        low, high = wilson_interval(float(shares[entrant]), own.legs)
        standing = Standing(
            entrant=entrant,
            rank=table[-1].rank if is_level else len(table) + 1,
            points=shown(contest.points(entrant) / contest.unit),
            wins=own.verdicts["win"],
            draws=own.verdicts["draw"],
            losses=own.verdicts["loss"],
            byes=own.verdicts["bye"],
            legs=own.legs,
            legs_won=own.legs_won,
            share=shown(shares[entrant]),
            share_low=shown(low),
            share_high=shown(high),
            moves=own.moves,
            timeouts=own.timeouts,
            illegal=own.illegal,
            thinking_ms=own.thinking_ms,
            status=status_of(contest, entrant),
            forfeits=own.forfeits,
        )
        figures: dict[str, float] = {
            name: value if isinstance(value, int) else shown(value)
            for name, value in criteria[entrant].items()
        }
        if contest.plan.cooperative:
            figures = _score_figures(known.get(entrant))
        table.append(msgspec.structs.replace(standing, **figures))
    return _with_luck(contest, table, known)


def _with_luck(
    contest: Contest, table: list[Standing], known: dict[int, tuple[Estimate, ...]]
) -> list[Standing]:
    """Add ranges and tiers. Those in `known` head the table, and a rule has placed the rest."""
    rated = table[: len(known)]
    placed = placings(
        [known[row.entrant] for row in rated], [row.rank for row in rated], risk_at_each_look(contest)
    )
    for _, group in groupby(table[len(known) :], key=lambda row: row.status == "disqualified"):
        ranks = [row.rank for row in group]
        placed += [Placing(ranks[0], ranks[-1], placed[-1].tier + 1 if placed else 1)] * len(ranks)
    return [msgspec.structs.replace(row, **own._asdict()) for row, own in zip(table, placed, strict=True)]


def champions(contest: Contest, table: list[Standing]) -> list[int]:
    """Return those who rank first in a finished contest, unless they got there without playing for it."""

    def has_earned_it(row: Standing) -> bool:
        # Whoever lost only to a disqualified champion has no win to show.
        is_heir = contest.plan.format == "knockout" and contest.version >= 2 and contest.came(row.entrant)
        has_scored = row.share > 0 if contest.baselines else row.wins + row.draws > 0
        if contest.plan.cooperative:
            has_scored = row.mean_score is not None and row.forfeits < row.legs
        return row.status != "disqualified" and (is_heir or has_scored)

    return [row.entrant for row in table if row.rank == 1 and has_earned_it(row)]


def status_of(contest: Contest, entrant: int) -> EntrantStatus:
    if entrant in contest.disqualified:
        return "disqualified"
    return "withdrawn" if entrant in contest.withdrawn else ""


def shown(figure: Fraction | float) -> float:
    return round(float(figure), 4)


def _round_robin(book: Scorebook) -> list[_Criteria]:
    averages = [
        _ratio(book.contest.points(entrant), own.drawn_in * book.contest.unit)
        for entrant, own in enumerate(book.sums)
    ]
    level: dict[Fraction, list[int]] = {}
    for entrant, average in enumerate(averages):
        level.setdefault(average, []).append(entrant)
    return [
        {"average": average, "head_to_head": sum(map(own.leads.get, level[average], repeat(0)))}
        for average, own in zip(averages, book.sums, strict=True)
    ]


def _swiss(book: Scorebook) -> list[_Criteria]:
    unit, opposition = book.contest.unit, [0] * len(book.sums)
    earned = [*map(book.contest.points, range(len(book.sums)))]
    for pairing in book.contest.pairings:
        if pairing.decided and not pairing.is_bye:
            points = [earned[entrant] for entrant in pairing.entrants]
            # The weight keeps the mean a whole number.
            total, weight = sum(points), unit // (len(points) - 1)
            for entrant, own in zip(pairing.entrants, points, strict=True):
                opposition[entrant] += (total - own) * weight
    return [
        {"points": Fraction(own, unit), "buchholz": Fraction(faced, unit * unit)}
        for own, faced in zip(earned, opposition, strict=True)
    ]


def _knockout(book: Scorebook) -> list[_Criteria]:
    contest = book.contest
    criteria: list[_Criteria] = [{"reached": 1, "last_share": Fraction()} for _ in book.sums]
    for pairing in [pairing for pairing in contest.pairings if pairing.decided]:
        outcome = pairing.outcome(contest.disqualified, contest.unit)
        for entrant, tally, (_, points) in zip(pairing.entrants, pairing.tally, outcome, strict=True):
            if points and not contest.never_came(entrant):
                criteria[entrant]["reached"] = pairing.round + 1
            if not pairing.is_bye:
                criteria[entrant]["last_share"] = Fraction(tally, len(pairing.legs) * contest.unit)
    return criteria


def _gauntlet(book: Scorebook) -> list[_Criteria]:
    return [{} for _ in book.sums]


def _by_strength(contest: Contest, known: dict[int, tuple[Estimate, ...]]) -> list[_Criteria]:
    """Points would punish those who have played on against close rivals."""
    expected = dict(zip(known, expected_shares([own[0].value for own in known.values()]), strict=True))
    return [{"strength": Fraction(shown(expected.get(one, 0)))} for one in contest.field]


def _by_score(contest: Contest, known: dict[int, tuple[Estimate, ...]]) -> list[_Criteria]:
    return [{"mean_score": Fraction(known[one][0].value if one in known else 0)} for one in contest.field]


def _score_figures(known: tuple[Estimate, ...] | None) -> dict[str, float]:
    if not (known and isinstance(own := known[0], MeanScore) and own.legs):
        return {}
    low, high = own.interval
    return {"mean_score": shown(own.value), "score_low": shown(low), "score_high": shown(high)}


_CRITERIA = {"round-robin": _round_robin, "swiss": _swiss, "knockout": _knockout, "gauntlet": _gauntlet}


def _ratio(part: int, whole: int) -> Fraction:
    return Fraction(part, whole or 1)
