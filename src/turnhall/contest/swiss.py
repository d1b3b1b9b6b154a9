"""One round of a Swiss: entrants with like points meet, and they meet somebody new."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, repeat

from turnhall.contest.model import RULES_VERSION, Plan
from turnhall.contest.round_robin import circle
from turnhall.contest.tables import Round, Seating, table_sizes
from turnhall.engine.rng import Rng

_NOBODY = -1
"""The opponent of whoever has the bye."""


class History:
    """What a draw needs to know of the earlier rounds."""

    def __init__(self, entrants: int) -> None:
        self.byes = Counter[int]()
        self.met = [Counter[int]() for _ in range(entrants)]
        self.seating = Seating()

    def add(self, tables: Round) -> None:
        for table in tables:
            if len(table) == 1:
                self.byes.update(table)
                continue
            self.seating.note(table)
            for seat, entrant in enumerate(table):
                self.met[entrant].update(table[:seat] + table[seat + 1 :])


def round_count(plan: Plan, entrants: int) -> int:
    return plan.rounds or (entrants - 1).bit_length()


def draw(
    plan: Plan,
    field: Sequence[int],
    points: Mapping[int, int],
    history: History,
    rng: Rng,
    version: int = RULES_VERSION,
) -> Round:
    """`field` is everybody, in an order that is the same each round. `points` has those who play on."""
    ranking = sorted(rng.shuffled(points), key=lambda entrant: -points[entrant])
    pairer = _Pairer(ranking, history, bye_first=version >= 2)
    if plan.seats > 2:
        tables = pairer.groups(table_sizes(plan, len(ranking)))
    else:
        # Up to half as many rounds as entrants, a round without repeats always exists (Dirac's theorem).
        # Beyond that, free choices can leave none, so the rounds are picked from one round robin.
        is_long = round_count(plan, len(field)) > (len(field) + 1) // 2
        tables = (is_long and pairer.closest_of(circle(field), points)) or pairer.pairs()
    return [history.seating.arrange(table) for table in tables]


class _Pairer:
    """Forms one round's tables from the entrants, who are ranked by points."""

    def __init__(self, ranking: list[int], history: History, bye_first: bool) -> None:
        """With `bye_first`, giving the bye to the lowest counts for more than making close pairs."""
        self._ranking = ranking
        self._bye_first = bye_first
        self._byes = history.byes
        self._fewest_byes = min(self._byes[entrant] for entrant in ranking)
        self._lowest = next(filter(self._may_sit_out, reversed(ranking)))
        self._met = history.met

    def closest_of(self, rounds: list[Round], points: Mapping[int, int]) -> Round | None:
        """Of the rounds that still fit the field without a repeat, the one with the closest points."""
        fitting = []
        for scheduled in rounds:
            pairs = [pair for pair in scheduled if pair[0] in points and pair[1] in points]
            left_out = points.keys() - {entrant for pair in pairs for entrant in pair}
            if self._bye_first and any(points[entrant] > points[self._lowest] for entrant in left_out):
                continue
            if len(left_out) < 2 and all(map(self._may_sit_out, left_out)) and not self._has_repeat(pairs):
                gaps = sum((points[one] - points[other]) ** 2 for one, other in pairs)
                fitting.append((gaps, pairs + [[entrant] for entrant in left_out]))
        return min(fitting)[1] if fitting else None

    def pairs(self) -> Round:
        """Pair down the ranking. Repeats collect at the bottom, so match exactly only as much as it takes."""
        tables = self._fill([2] * (len(self._ranking) // 2))
        reopened = 1
        while (self._has_repeat(tables) or self._passes_over_lowest(tables)) and reopened < len(tables):
            reopened *= 2
            tables[-reopened:] = self._match({entrant for table in tables[-reopened:] for entrant in table})
        return tables

    def groups(self, sizes: list[int]) -> Round:
        """Fill tables down the ranking, then swap entrants for as long as that saves a repeat."""
        tables = self._fill(sizes)
        if any(self._meetings(entrant, table) for table in tables for entrant in table):
            _Swapper(tables[: len(sizes)], self._met).run()
        return tables

    def _may_sit_out(self, entrant: int) -> bool:
        return self._byes[entrant] == self._fewest_byes

    def _passes_over_lowest(self, tables: Round) -> bool:
        return self._bye_first and len(tables[-1]) == 1 and tables[-1] != [self._lowest]

    def _meetings(self, entrant: int, table: list[int]) -> int:
        return sum(map(self._met[entrant].get, table, repeat(0)))

    def _has_repeat(self, tables: Round) -> bool:
        return any(self._meetings(table[0], table) for table in tables)

    def _fill(self, sizes: list[int]) -> Round:
        """Fill tables of these sizes down the ranking. The byes follow them, as tables of one."""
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
            if self._met[entrant].keys().isdisjoint(table):
                return entrant
        return min(waiting, key=lambda entrant: self._meetings(entrant, table))

    def _match(self, entrants: set[int]) -> Round:
        """The pairs with the fewest repeats; among those, the lowest bye, and the nearest in the ranking."""
        import networkx  # It is slow to load, and many contests never need it.

        ranking = [entrant for entrant in self._ranking if entrant in entrants]
        all_gaps = len(ranking) ** 3  # This is more than the squared gaps of any round add up to.
        bye_cost, repeat_cost = (all_gaps, all_gaps**2) if self._bye_first else (1, all_gaps)
        graph: networkx.Graph[int] = networkx.Graph()
        for (high, one), (low, other) in combinations(enumerate(ranking), 2):
            graph.add_edge(one, other, weight=-repeat_cost * self._met[one][other] - (low - high) ** 2)
        if len(ranking) % 2:
            for above, entrant in enumerate(reversed(ranking), 1):
                if self._may_sit_out(entrant):
                    graph.add_edge(entrant, _NOBODY, weight=-bye_cost * above**2)
        matching = networkx.max_weight_matching(graph, maxcardinality=True)
        tables = [[entrant for entrant in ranking if entrant in pair] for pair in matching]
        return sorted(tables, key=lambda table: (len(table) == 1, ranking.index(table[0])))


class _Swapper:
    """Swaps entrants between tables of three or more, for as long as that saves a repeated meeting."""

    def __init__(self, tables: Round, met: list[Counter[int]]) -> None:
        self._tables = tables
        self._met = met
        self._meetings = [[0] * len(met) for _ in tables]
        """By table and entrant: how often they have met those who sit there."""
        for at, table in enumerate(tables):
            for entrant in table:
                self._count(at, entrant, 1)

    def run(self) -> None:
        places = [(at, seat) for at, table in enumerate(self._tables) for seat in range(len(table))]
        while sum(self._swap_out(*place) for place in places):
            pass

    def _count(self, at: int, entrant: int, sign: int) -> None:
        meetings = self._meetings[at]
        for other, times in self._met[entrant].items():
            meetings[other] += sign * times

    def _put(self, at: int, seat: int, entrant: int) -> None:
        self._count(at, self._tables[at][seat], -1)
        self._tables[at][seat] = entrant
        self._count(at, entrant, 1)

    def _swap_out(self, at: int, seat: int) -> bool:
        """Swap one entrant with somebody at the nearest table where that makes for fewer repeats."""
        one, with_own = self._tables[at][seat], self._meetings[at]
        if not with_own[one]:
            return False
        met = self._met[one]
        for there in sorted(range(len(self._tables)), key=lambda there: abs(there - at))[1:]:
            with_theirs = self._meetings[there]
            saved = with_own[one] - with_theirs[one]
            for other_seat, other in enumerate(self._tables[there]):
                if with_own[other] - with_theirs[other] - 2 * met.get(other, 0) < saved:
                    self._put(at, seat, other)
                    self._put(there, other_seat, one)
                    return True
        return False
