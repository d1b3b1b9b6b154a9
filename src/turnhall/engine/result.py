"""How a match ended."""

from collections.abc import Sequence
from math import inf
from typing import Literal

import msgspec

Ending = Literal["played", "move_cap", "abandoned", "aborted", "resigned"]


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a match ended. Its lists are by seat, and rank 1 is the best."""

    ranks: list[int]
    scores: list[int | float]
    ending: Ending = "played"
    reason: str | None = None
    """Why the match was aborted."""
    teams: list[int] | None = None
    """Each seat's team, if seats play together. In a cooperative game all are in team 0."""

    @property
    def cooperative(self) -> bool:
        """Whether all played together, so that only the score tells how well."""
        return self.teams is not None and max(self.teams) == 0

    def won(self, seat: int) -> bool:
        """Whether the seat came first and ahead of somebody. If all are level, it is a draw."""
        return self.ranks[seat] == 1 and any(rank > 1 for rank in self._rivals_ranks(seat))

    def _rivals_ranks(self, seat: int) -> list[int]:
        teams = self.teams or range(len(self.ranks))
        return [rank for rank, team in zip(self.ranks, teams, strict=True) if team != teams[seat]]

    def payoffs(self) -> list[float]:
        """By seat: 1 for beating every rival, -1 for losing to all, and evenly spaced between.

        In a cooperative game, which has no rivals, it is the score.
        """
        if self.cooperative:
            return [sum(self.scores) / len(self.scores)] * len(self.scores)
        rivals = map(self._rivals_ranks, range(len(self.ranks)))
        return [
            sum((other > rank) - (other < rank) for other in others) / max(len(others), 1)
            for rank, others in zip(self.ranks, rivals, strict=True)
        ]


def aborted(seats: int, reason: str) -> Result:
    return Result([1] * seats, [0] * seats, "aborted", reason)


def checked_scores(given: Sequence[float], seats: int, hook: str = "scores") -> list[float]:
    scores = list(given)
    if len(scores) != seats or not all(type(each) in (int, float) and -inf < each < inf for each in scores):
        raise ValueError(f"{hook}() must give one finite number for each seat, not {scores!r}")
    return scores


def rank(scores: Sequence[float], tiebreaks: Sequence[float], departed: Sequence[int]) -> list[int]:
    """Rank 1 is the best and ties are equal. Seats that left come last, the earliest at the bottom."""
    keys = [
        (departed.index(seat) if seat in departed else len(departed), score, tiebreak)
        for seat, (score, tiebreak) in enumerate(zip(scores, tiebreaks, strict=True))
    ]
    best_first = sorted(keys, reverse=True)
    return [best_first.index(key) + 1 for key in keys]
