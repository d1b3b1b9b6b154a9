"""One pairing's series: what a leg is worth, when the series is over, and who won it.

Points are whole numbers, `unit` to the point, so that no sum depends on its order.
Whether a series is over depends on its legs alone. A disqualification changes only who won.
"""

from collections.abc import Collection, Container, Sequence
from functools import lru_cache
from math import lcm
from typing import Literal

import msgspec

from turnhall.contest.model import Played
from turnhall.contest.partners import rotated

EXTRA_LEGS = 3
"""How many more legs a level knockout series gets, before the order of the draw decides it."""

Verdict = Literal["win", "draw", "loss", "bye", "played"]
"""A cooperative game's series is only played, since nobody wins it."""


def point_unit(seats: int) -> int:
    """Return a unit in which half a point, shared among the opponents at any table, is a whole number."""
    return 2 * lcm(*range(1, seats))


@lru_cache(1024)
def share_out(merits: tuple[int, ...], unit: int) -> Sequence[int]:
    """Return the share of their opponents that each one beat, a tie being half.

    A merit of 0 earns nothing.
    """
    half = unit // (2 * len(merits) - 2)
    ascending = sorted(merits)
    return tuple(
        half * (2 * ascending.index(merit) + ascending.count(merit) - 1) if merit else 0 for merit in merits
    )


def share_among_rivals(merit: int, rivals: Sequence[int], unit: int) -> int:
    """This is `share_out` for one who is not up against everybody else. Without rivals there is nothing."""
    halves = sum([1 + (merit > other) - (merit < other) for other in rivals])
    return halves * unit // (2 * len(rivals)) if merit and rivals else 0


def leg_points(
    leg: Played, disqualified: Container[int], unit: int, teams: Sequence[int] = ()
) -> Sequence[int]:
    """Return the points for one leg, by seat."""
    ranks = [1] * len(leg.ranks) if leg.ending == "aborted" else leg.ranks
    below_last = max(ranks) + 1
    merits = [
        0 if entrant in leg.absent or entrant in disqualified else below_last - rank
        for entrant, rank in zip(leg.seating, ranks, strict=True)
    ]
    if not teams:
        return share_out(tuple(merits), unit)
    # An entrant with a whole team has its worst rank, or one seat could leave to end a match while ahead.
    worst: dict[tuple[int, int], int] = {}
    for side, merit in zip(sides := [*zip(teams, leg.seating, strict=True)], merits, strict=True):
        worst[side] = min(merit, worst.get(side, merit))
    return [
        share_among_rivals(worst[side], [worst[other] for other in worst if other[0] != side[0]], unit)
        for side in sides
    ]


def leaders(points: Sequence[int]) -> list[int]:
    """Return the indexes of those who are first and ahead of somebody."""
    best = max(points)
    return [index for index, own in enumerate(points) if own == best] if best > min(points) else []


class Pairing(msgspec.Struct, gc=False):
    """A table and its series. Points are in the order of `entrants`."""

    id: int
    round: int
    entrants: list[int]
    as_played: tuple[int, ...]
    """These are the leg points without regard to any disqualification."""
    tally: tuple[int, ...]
    """These are the leg points as they count, after disqualifications."""
    leg_wins: tuple[int, ...]
    places: int | None = None
    """How many go on from this table, in a knockout."""
    legs: dict[int, Played] = {}
    next_leg: int = 0
    decided: bool = False
    teams: tuple[int, ...] = ()
    together: bool = False
    """These two are as in the plan."""

    @property
    def cooperative(self) -> bool:
        return bool(self.teams) and not any(self.teams)

    @property
    def is_bye(self) -> bool:
        return len(self.entrants) == 1

    def leg_points(self, leg: Played, disqualified: Container[int], unit: int) -> Sequence[int]:
        """Return the points for one leg by seat, after disqualifications."""
        return leg_points(leg, disqualified, unit, self.teams)

    def rank_of(self, leg: Played, entrant: int) -> int:
        """A team that entered together has the worst of its seats' ranks, and a baseline the best."""
        ranks = [rank for one, rank in zip(leg.seating, leg.ranks, strict=True) if one == entrant]
        return max(ranks) if self.together else min(ranks)

    def seating(self, leg: int) -> tuple[int, ...]:
        order = self.order(leg)
        return tuple([order[team] for team in self.teams]) if self.together else order

    def order(self, leg: int) -> tuple[int, ...]:
        """Return the entrant for each seat, or for each team if they entered together."""
        first = leg % len(self.entrants)
        return (*self.entrants[first:], *self.entrants[:first])

    def side_points(self, leg: Played, disqualified: Collection[int], unit: int) -> Sequence[int]:
        """Return the points for one leg in the order of `entrants`."""
        points = self.leg_points(leg, disqualified, unit)
        return [points[seat] for seat in map(leg.seating.index, self.entrants)]

    def count(self, leg: Played, sign: int, disqualified: Collection[int], unit: int) -> None:
        """Add a leg's points, or with a sign of -1 take them away."""

        def added(sums: tuple[int, ...], points: Sequence[int]) -> tuple[int, ...]:
            return tuple([own + sign * more for own, more in zip(sums, points, strict=True)])

        as_played = self.side_points(leg, (), unit)
        counted = self.side_points(leg, disqualified, unit) if disqualified else as_played
        self.as_played = added(self.as_played, as_played)
        self.tally = added(self.tally, counted) if disqualified else self.as_played
        ahead = leaders(counted)
        self.leg_wins = added(self.leg_wins, [side in ahead for side in range(len(counted))])

    def recount(self, disqualified: Collection[int], unit: int) -> None:
        self.as_played = self.tally = self.leg_wins = (0,) * len(self.entrants)
        for leg in self.legs.values():
            self.count(leg, 1, disqualified, unit)

    def legs_needed(self, best_of: int, unit: int) -> int:
        """Return how many more legs the series has, however they end. It is over when that is none."""
        points, left = self.as_played, best_of - len(self.legs)
        if left > 0 and len(points) == 2 and not self.cooperative:
            return max(0, (left * unit - abs(points[0] - points[1])) // (2 * unit) + 1)
        if left > 0:
            return left
        if self.places is None or left == -EXTRA_LEGS:
            return 0
        last_in, first_out = sorted(points, reverse=True)[self.places - 1 : self.places + 1]
        # Only entrants who missed every leg can be level on nothing, and more legs would not part them.
        return int(last_in == first_out != 0)

    def going_on(self, disqualified: Container[int]) -> list[int]:
        """Who fills this table's places in the next round of a knockout, best first."""
        order = sorted(
            range(len(self.entrants)),
            key=lambda index: (-self.tally[index], self.entrants[index] in disqualified),
        )
        return [self.entrants[index] for index in order[: self.places]]

    def winners(self, disqualified: Container[int]) -> list[int]:
        if not self.decided or self.is_bye or self.cooperative:
            return []
        if self.places is None:
            return [self.entrants[index] for index in leaders(self.tally)]
        return [one for one in self.going_on(disqualified) if self.tally[self.entrants.index(one)]]

    def outcome(self, disqualified: Container[int], unit: int) -> list[tuple[Verdict, int]]:
        """Each entrant's verdict and points, for a decided pairing."""
        if self.is_bye:
            return [("bye", 0 if self.cooperative or self.entrants[0] in disqualified else unit)]
        if self.cooperative:
            return [("played", 0)] * len(self.entrants)
        winners = self.winners(disqualified)
        if self.places is not None:
            return [("win", unit) if one in winners else ("loss", 0) for one in self.entrants]
        otherwise: Verdict = "draw" if not winners and self.tally[0] else "loss"
        return [
            ("win" if one in winners else otherwise, points)
            for one, points in zip(self.entrants, self.series_points(unit), strict=True)
        ]

    def series_points(self, unit: int) -> Sequence[int]:
        return share_out(self.tally, unit)


class RotatingPairing(Pairing):
    """A table of a game with teams, at which partners change from leg to leg."""

    best_of: int = 1

    def order(self, leg: int) -> tuple[int, ...]:
        # A table that meets again goes on where it stopped, in whatever order it is drawn.
        return rotated(sorted(self.entrants), self.teams, (self.round - 1) * self.best_of + leg)

    def series_points(self, unit: int) -> Sequence[int]:
        """Two who were partners throughout a short series are not compared."""
        tally = dict(zip(self.entrants, self.tally, strict=True))
        legs = [dict(zip(leg.seating, self.teams, strict=True)) for leg in self.legs.values()]

        def rivals(one: int) -> list[int]:
            return [tally[other] for other in tally if any(team[one] != team[other] for team in legs)]

        return [share_among_rivals(own, rivals(one), unit) for one, own in tally.items()]


class KnockoutPairing(Pairing):
    """A knockout's table, from version 2 of the rules.

    A disqualification takes that entrant's points and moves nobody else's, so the others keep their order.
    """

    is_closed: bool = False
    """Whether it is too late to pass a place on: this is the final, or the next round has been drawn."""
    passed_over: frozenset[int] = frozenset()
    """Those who were disqualified before it closed."""

    def close(self, disqualified: Collection[int]) -> None:
        self.is_closed = True
        self.passed_over = frozenset(one for one in self.entrants if one in disqualified)

    def leg_points(self, leg: Played, disqualified: Container[int], unit: int) -> Sequence[int]:
        as_played = zip(leg.seating, leg_points(leg, (), unit, self.teams), strict=True)
        return [0 if entrant in disqualified else points for entrant, points in as_played]

    def going_on(self, disqualified: Container[int]) -> list[int]:
        barred = self.passed_over if self.is_closed else disqualified
        points = dict(zip(self.entrants, self.as_played, strict=True))
        return sorted(self.entrants, key=lambda one: (one in barred, -points[one]))[: self.places]

    def winners(self, disqualified: Container[int]) -> list[int]:
        if not self.decided:
            return []
        return [
            one
            for one in self.going_on(disqualified)
            if one not in disqualified and any(one not in leg.absent for leg in self.legs.values())
        ]
