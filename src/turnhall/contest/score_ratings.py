"""Ratings for a cooperative game, in which a table has no rivals but the other tables.

A match counts as a duel with each of the latest tables that played on the same terms, won by the higher
score. Those who sat at both are left out of it, since it says nothing of them.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from math import inf

from turnhall.contest.ratings import Change, Rating, after_duels, duel

_TABLES_KEPT = 16


class RecentTables:
    """The players and scores of the latest matches that were played to their end."""

    def __init__(self) -> None:
        self._tables = defaultdict[Hashable, deque[tuple[Sequence[str], float]]](
            lambda: deque(maxlen=_TABLES_KEPT)
        )

    def rate(
        self,
        terms: Hashable,
        players: Sequence[str],
        score: float,
        left: Collection[str],
        rating_of: Callable[[str], Rating],
    ) -> list[Rating]:
        """Return the players' new ratings. Those who `left` lose every duel, and then the rest have none."""
        changes: dict[str, list[Change]] = {player: [] for player in players}
        if left:
            score = -inf
        for others, their_score in self._tables[terms]:
            own, theirs = [p for p in players if p not in others], [p for p in others if p not in players]
            if own and theirs:
                ranks = 1 + (score < their_score), 1 + (their_score < score)
                rated, _ = duel([*map(rating_of, own)], [*map(rating_of, theirs)], *ranks)
                for player, change in zip(own, rated, strict=True):
                    if player in left or not left:
                        changes[player].append(change)
        if not left:
            self._tables[terms].append((players, score))
        return [after_duels(rating_of(player), changes[player]) for player in players]
