"""Ratings for a cooperative game, in which a table has no rivals but the other tables.

A match counts as a duel with each of the latest line-ups that played on the same terms, won by the higher
score. Those who sat at both are left out of it, since it says nothing of them.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from math import inf

from turnhall.contest.ratings import Change, Rating, after_duels, duel

_LINE_UPS_KEPT = 16
_SCORES_KEPT = 16

_LineUps = dict[frozenset[str], deque[float]]
"""Each has its latest scores. The one that has played last comes last."""


class RecentTables:
    """The players and scores of the latest matches that were played to their end."""

    def __init__(self) -> None:
        self._line_ups = defaultdict[Hashable, _LineUps](dict)
        self._matches = 0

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
        line_ups = self._line_ups[terms]
        self._matches += 1
        for others, scores in line_ups.items():
            # Their scores take turns, or one lucky match would be counted again and again.
            their_score = scores[self._matches % len(scores)]
            own, theirs = [p for p in players if p not in others], sorted(others.difference(players))
            if own and theirs:
                ranks = 1 + (score < their_score), 1 + (their_score < score)
                rated, _ = duel([*map(rating_of, own)], [*map(rating_of, theirs)], *ranks)
                for player, change in zip(own, rated, strict=True):
                    if player in left or not left:
                        changes[player].append(change)
        if not left:
            self.remember(terms, players, score)
        return [after_duels(rating_of(player), changes[player]) for player in players]

    def remember(self, terms: Hashable, players: Sequence[str], score: float) -> None:
        line_ups, line_up = self._line_ups[terms], frozenset(players)
        line_ups[line_up] = line_ups.pop(line_up, deque(maxlen=_SCORES_KEPT))
        line_ups[line_up].append(score)
        if len(line_ups) > _LINE_UPS_KEPT:
            del line_ups[next(iter(line_ups))]
