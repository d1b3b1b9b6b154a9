"""One round of a Swiss: entrants with like points meet, and they meet somebody new."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations

from turnhall.contest.model import Plan
from turnhall.contest.round_robin import circle
from turnhall.contest.tables import Round, Seating, table_sizes
from turnhall.engine.rng import Rng

_NOBODY = -1
"""The opponent of whoever has the bye."""


def round_count(plan: Plan, entrants: int) -> int:
    return plan.rounds or (entrants - 1).bit_length()


def draw(plan: Plan, field: Sequence[int], points: Mapping[int, int], earlier: Round, rng: Rng) -> Round:
    """`field` is everybody, in an order that is the same each round. `points` has those who play on."""
    ranking = sorted(rng.shuffled(points), key=lambda entrant: -points[entrant])
    pairer = _Pairer(ranking, earlier)
    if plan.seats > 2:
        tables = pairer.groups(table_sizes(plan, len(ranking)))
    else:
        # Up to half as many rounds as entrants, a round without repeats always exists (Dirac's theorem).
        # Beyond that, free choices can leave none, so the rounds are picked from one round robin.
        is_long = round_count(plan, len(field)) > (len(field) + 1) // 2
        tables = (is_long and pairer.closest_of(circle(field), points)) or pairer.pairs()
    seating = Seating(earlier)
    return [seating.arrange(table) for table in tables]


class _Pairer:
    def __init__(self, ranking: list[int], earlier: Round) -> None:
        self._ranking = ranking
        self._byes = Counter(table[0] for table in earlier if len(table) == 1)
        self._fewest_byes = min(self._byes[entrant] for entrant in ranking)
        self._met: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for table in earlier:
            for one, other in permutations(table, 2):
                self._met[one][other] += 1

    def closest_of(self, rounds: list[Round], points: Mapping[int, int]) -> Round | None:
        """Of the rounds that still fit the field without a repeat, the one with the closest points."""
        fitting = []
        for scheduled in rounds:
            pairs = [pair for pair in scheduled if pair[0] in points and pair[1] in points]
            left_out = points.keys() - {entrant for pair in pairs for entrant in pair}
            if len(left_out) < 2 and all(map(self._may_sit_out, left_out)) and not self._has_repeat(pairs):
                gaps = sum((points[one] - points[other]) ** 2 for one, other in pairs)
                fitting.append((gaps, pairs + [[entrant] for entrant in left_out]))
        return min(fitting)[1] if fitting else None

    def pairs(self) -> Round:
        """Pair down the ranking. Repeats collect at the bottom, so match exactly only as much as it takes."""
        tables = self._fill([2] * (len(self._ranking) // 2))
        reopened = 1
        while self._has_repeat(tables) and reopened < len(tables):
            reopened *= 2
            tables[-reopened:] = self._match({entrant for table in tables[-reopened:] for entrant in table})
        return tables

    def groups(self, sizes: list[int]) -> Round:
        """Fill tables down the ranking, then swap entrants for as long as that saves a repeat."""
        tables = self._fill(sizes)
        playing = tables[: len(sizes)]
        while sum(self._swap_out(playing, at, seat) for at, size in enumerate(sizes) for seat in range(size)):
            pass
        return tables

    def _may_sit_out(self, entrant: int) -> bool:
        return self._byes[entrant] == self._fewest_byes

    def _meetings(self, entrant: int, table: list[int]) -> int:
        met = self._met[entrant]
        return sum(met.get(other, 0) for other in table)

    def _has_repeat(self, tables: Round) -> bool:
        return any(self._meetings(table[0], table) for table in tables)

    def _fill(self, sizes: list[int]) -> Round:
        """The tables, and then the byes."""
        waiting = list(self._ranking)
        byes = sorted(waiting, key=lambda entrant: -self._byes[entrant])[sum(sizes) :]
        for entrant in byes:
            waiting.remove(entrant)
        tables: Round = [[] for _ in sizes]
        for table, size in zip(tables, sizes, strict=True):
            while len(table) < size:
                table.append(self._least_met(waiting, table))
                waiting.remove(table[-1])
        return tables + [[entrant] for entrant in byes]

    def _least_met(self, waiting: list[int], table: list[int]) -> int:
        for entrant in waiting:
            if not self._meetings(entrant, table):
                return entrant
        return min(waiting, key=lambda entrant: self._meetings(entrant, table))

    def _match(self, entrants: set[int]) -> Round:
        """The pairs with the fewest repeats and, among those, the nearest in the ranking."""
        import networkx  # slow to load, and many contests never need it

        ranking = [entrant for entrant in self._ranking if entrant in entrants]
        repeat_cost = len(ranking) ** 3
        graph: networkx.Graph[int] = networkx.Graph()
        for (high, one), (low, other) in combinations(enumerate(ranking), 2):
            graph.add_edge(one, other, weight=-repeat_cost * self._met[one][other] - (low - high) ** 2)
        if len(ranking) % 2:
            for above, entrant in enumerate(reversed(ranking), 1):
                if self._may_sit_out(entrant):
                    graph.add_edge(entrant, _NOBODY, weight=-(above**2))
        matching = networkx.max_weight_matching(graph, maxcardinality=True)
        tables = [[entrant for entrant in ranking if entrant in pair] for pair in matching]
        return sorted(tables, key=lambda table: (len(table) == 1, ranking.index(table[0])))

    def _swap_out(self, tables: Round, at: int, seat: int) -> bool:
        """Swap one entrant with somebody at the nearest table where that makes for fewer repeats."""
        table = tables[at]
        one = table[seat]
        repeats = self._meetings(one, table)
        if not repeats:
            return False
        for there in sorted(range(len(tables)), key=lambda there: abs(there - at))[1:]:
            other_table = tables[there]
            repeats_there = self._meetings(one, other_table)
            for other_seat, other in enumerate(other_table):
                after = repeats_there + self._meetings(other, table) - 2 * self._met[one][other]
                if after < repeats + self._meetings(other, other_table):
                    table[seat], other_table[other_seat] = other, one
                    return True
        return False
