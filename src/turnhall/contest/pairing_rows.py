"""A tournament's pairings as they are reported. There can be very many, so each is made when asked for."""

from collections.abc import Iterator

import msgspec

from turnhall.contest.contest import Contest
from turnhall.contest.model import Played
from turnhall.contest.series import Pairing


class Leg(msgspec.Struct, omit_defaults=True):
    """One played match of a pairing."""

    leg: int
    ranks: list[int]
    """In the order of the pairing's entrants. A baseline with several seats has the best of its ranks."""
    ending: str
    match: str | None = None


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


def _best_rank(leg: Played, entrant: int) -> int:
    return min([rank for one, rank in zip(leg.seating, leg.ranks, strict=True) if one == entrant])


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
        legs = [
            Leg(
                leg,
                [_best_rank(played, entrant) for entrant in pairing.entrants],
                played.ending,
                played.match,
            )
            for leg, played in sorted(pairing.legs.items())
        ]
        number = pairing.id
        outcome = self._contest.leg_wins(number), pairing.decided, self._contest.winners(number)
        return PairingRow(number, pairing.round, pairing.entrants, legs, *outcome)
