"""A tournament's pairings as they are reported. There can be very many, so each is made when asked for."""

from collections.abc import Iterator

import msgspec

from turnhall.contest.contest import Contest
from turnhall.contest.model import Played
from turnhall.contest.series import Pairing
from turnhall.contest.table_scores import table_score


class Leg(msgspec.Struct, omit_defaults=True):
    """One played match of a pairing."""

    leg: int
    ranks: list[int]
    """In the order of the pairing's entrants."""
    ending: str
    match: str | None = None
    teams: list[int] = []
    """Where partners rotate, each entrant's team in this leg."""
    score: float | None = None
    """In a cooperative game, the table's score."""


class PairingRow(msgspec.Struct):
    """One pairing, as the API shows it."""

    pairing: int
    round: int
    entrants: list[int]
    """Positions in the tournament's list of entrants."""
    legs: list[Leg]
    leg_wins: list[int]
    decided: bool
    winners: list[int]


def _leg(pairing: Pairing, played: Played) -> Leg:
    ranks = [pairing.rank_of(played, entrant) for entrant in pairing.entrants]
    leg = Leg(played.leg, ranks, played.ending, played.match)
    if pairing.cooperative:
        leg.score = table_score(played)
    elif pairing.teams and not pairing.together:
        leg.teams = [pairing.teams[played.seating.index(entrant)] for entrant in pairing.entrants]
    return leg


class Pairings:
    """A contest's pairings, whose rows are made only as they are asked for."""

    def __init__(self, contest: Contest | None) -> None:
        self._contest = contest
        self._drawn = contest.pairings if contest else []

    def __iter__(self) -> Iterator[PairingRow]:
        return map(self._row, self._drawn)

    def numbered(self, number: int) -> PairingRow | None:
        return self._row(self._drawn[number]) if 0 <= number < len(self._drawn) else None

    def of(self, entrant: int) -> Iterator[PairingRow]:
        return (self._row(pairing) for pairing in self._drawn if entrant in pairing.entrants)

    def _row(self, pairing: Pairing) -> PairingRow:
        assert self._contest is not None
        legs = [_leg(pairing, played) for _, played in sorted(pairing.legs.items())]
        number = pairing.id
        outcome = self._contest.leg_wins(number), pairing.decided, self._contest.winners(number)
        return PairingRow(number, pairing.round, pairing.entrants, legs, *outcome)
