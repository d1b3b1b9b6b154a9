"""Seatings in which everybody at a table partners everybody else equally often.

A lap is the fewest legs found to do that. From lap to lap the players change places, so that in time each
has every seat equally often too.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

_LONGEST_LAP = 15
"""If no lap up to this length is even, the most even one is taken."""


def lap_length(teams: tuple[int, ...]) -> int:
    return len(_lap(teams))


def rotated(players: Sequence[int], teams: tuple[int, ...], leg: int) -> tuple[int, ...]:
    """Return who has each seat in this leg. `teams` has each seat's team."""
    laps, at = divmod(leg, lap_length(teams))
    return tuple([players[(index + laps) % len(players)] for index in _lap(teams)[at]])


def team_ranks(seating: Sequence[int], ranks: Sequence[int]) -> list[int]:
    """Rank the seats again, each by the worst seat of its entrant. One who leaves loses for their team."""
    worst = [max(rank for one, rank in zip(seating, ranks, strict=True) if one == own) for own in seating]
    return [1 + sum(other < rank for other in worst) for rank in worst]


@cache
def _lap(teams: tuple[int, ...]) -> list[list[int]]:
    everybody = [*combinations(range(len(teams)), 2)]
    partner_seats = [(one, other) for one, other in everybody if teams[one] == teams[other]]
    partnered, sat = Counter[frozenset[int]](), Counter[tuple[int, int]]()

    def partnerships(seating: list[int]) -> list[frozenset[int]]:
        return [frozenset((seating[one], seating[other])) for one, other in partner_seats]

    def staleness(seating: list[int]) -> tuple[int, int]:
        old_partners = sum(partnered[two] for two in partnerships(seating))
        return old_partners, sum(sat[place] for place in enumerate(seating))

    def freshest_swap(seating: list[int]) -> list[int]:
        return min([seating, *(_swapped(seating, *two) for two in everybody)], key=staleness)

    legs, spreads, seating = list[list[int]](), list[float](), [*range(len(teams))]
    while len(legs) < _LONGEST_LAP and 0 not in spreads:
        # Two players change seats for as long as that gives fresher partners, or else fresher seats.
        while (best := freshest_swap(seating)) != seating:
            seating = best
        legs.append(seating)
        partnered.update(partnerships(seating))
        sat.update(enumerate(seating))
        counts = [partnered[frozenset(two)] for two in everybody]
        spreads.append((max(counts) - min(counts)) / len(legs))
    return legs[: spreads.index(min(spreads)) + 1]


def _swapped(seating: list[int], one: int, other: int) -> list[int]:
    swapped = [*seating]
    swapped[one], swapped[other] = seating[other], seating[one]
    return swapped
