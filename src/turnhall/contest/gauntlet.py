"""A gauntlet: every entrant plays the same deals against the same baselines, and never meets another entrant.

A round has one baseline, and a pairing of each entrant with it. The baseline fills all the other seats.
In a game of teams the entrant has a whole team, and in a cooperative game the baseline is its partner.
"""

from collections.abc import Collection, Sequence

from turnhall.contest.model import Plan, Played
from turnhall.contest.series import Pairing
from turnhall.contest.tables import Round

_USUAL_DEALS = 60


def default_deals(seats: int) -> int:
    """Return a `best_of` that is no lottery, and that gives an entrant each seat equally often."""
    return -(-_USUAL_DEALS // seats) * seats


def draw(plan: Plan, entrants: int, playing: Sequence[int]) -> list[Round]:
    """Return a round for each baseline. `entrants` counts the baselines too."""
    return [[[one, baseline] for one in playing] for baseline in range(entrants - plan.baselines, entrants)]


class GauntletPairing(Pairing):
    """An entrant and a baseline. The baseline is one side, however many seats it fills."""

    seats: int = 2

    def order(self, leg: int) -> tuple[int, ...]:
        entrant, baseline = self.entrants
        return tuple([entrant if seat == leg % self.seats else baseline for seat in range(self.seats)])

    def side_points(self, leg: Played, disqualified: Collection[int], unit: int) -> Sequence[int]:
        entrant, baseline = self.entrants
        own = self.leg_points(leg, disqualified, unit)[leg.seating.index(entrant)]
        return own, 0 if baseline in leg.absent or self.cooperative else unit - own

    def legs_needed(self, best_of: int, unit: int) -> int:
        return best_of - len(self.legs)
