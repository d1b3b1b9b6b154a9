"""Plays on where the order is in doubt, until it is settled or the budget is spent.

Each draw about doubles the matches played. So the results are looked at only a few times, and the risk of
a wrong claim is shared among those looks.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING

from turnhall.contest import gauntlet, round_robin
from turnhall.contest.estimates import FEWEST_MATCHES, estimates, risk_at_each_look
from turnhall.contest.meetings import Meetings
from turnhall.contest.model import Drawn
from turnhall.contest.rank_ranges import rank_ranges
from turnhall.contest.tables import Round, divided, fewest_entrants
from turnhall.engine.rng import Rng

if TYPE_CHECKING:
    from turnhall.contest.contest import Contest

_POOL = 12
"""Those in doubt play each other in pools of up to this many, whose processes one core can keep."""

_Ranges = dict[int, tuple[int, int]]


def draw(contest: "Contest", rng: Rng) -> Drawn:
    """Return further rounds, or the decision to stop."""
    plan = contest.plan
    assert plan.budget is not None
    meetings = Meetings(contest.entrants, contest.unit)
    meetings.count(contest.pairings, 1, contest.disqualified)
    known = estimates(contest, meetings)
    ranges = dict(zip(known, rank_ranges([*known.values()], risk_at_each_look(contest)), strict=True))
    playing = sorted(known.keys() - contest.withdrawn.keys(), key=lambda one: (-known[one][0].value, one))
    in_doubt = [one for one in playing if ranges[one][0] < ranges[one][1]]
    if all(low == high for low, high in ranges.values()):
        return Drawn([], stop="settled")
    if not in_doubt or (not contest.baselines and len(playing) < fewest_entrants(plan)):
        return Drawn([], stop="withdrawals")
    left = (plan.budget - contest.matches_used) // plan.best_of
    wanted = ceil(max(contest.matches_used, FEWEST_MATCHES) / plan.best_of)
    if left < 1.5 * wanted:  # What would remain is too little for a look of its own.
        wanted = left
    if contest.baselines:
        # Everybody plays on, since shares are comparable only on the same deals.
        cycle = gauntlet.draw(plan, contest.entrants, sorted(playing))
        size = sum(map(len, cycle))
        rounds = cycle * min(max(wanted // size, 1), left // size)
    elif plan.cooperative:
        # Here too everybody plays on, since the strong would lift each other's scores in a pool of their own.
        rounds = _take(_pool_rounds([rng.shuffled(playing)], plan.seats, None), wanted, left)
    else:
        pools = _pools(contest, playing, in_doubt, ranges, rng)
        rounds = _take(_pool_rounds(pools, plan.seats, ranges), wanted, left)
    return Drawn(rounds) if rounds else Drawn([], stop="budget")


def _pools(
    contest: "Contest", playing: list[int], in_doubt: list[int], ranges: _Ranges, rng: Rng
) -> list[list[int]]:
    """Group those whose ranges overlap. Each is placed by lot within their range.

    Pools that went by the present order would keep its luck, since the lucky would meet only each other.
    """
    seats = contest.plan.seats
    chains: list[list[int]] = []
    reach = 0
    for one in sorted(in_doubt, key=ranges.__getitem__):
        if not chains or (ranges[one][0] > reach and len(chains[-1]) >= seats):
            chains.append([])
        chains[-1].append(one)
        reach = max(reach, ranges[one][1])
    if len(chains) > 1 and len(chains[-1]) < seats:
        chains[-2:] = [chains[-2] + chains[-1]]
    if len(chains[0]) < seats:  # The nearest of the others fill the table.
        nearest = sorted(playing, key=lambda one: abs(ranges[one][0] - ranges[in_doubt[0]][0]))
        return [[*dict.fromkeys(in_doubt + nearest)][:seats]]

    def place(one: int) -> int:
        low, high = ranges[one]
        return low + rng.below(high - low + 1)

    size = max(_POOL, 2 * seats)
    return [pool for chain in chains for pool in divided(sorted(rng.shuffled(chain), key=place), size)]


def _pool_rounds(pools: Sequence[list[int]], seats: int, ranges: _Ranges | None) -> Iterator[Round]:
    """Each pool plays one round robin after another, with the seats moved on by one each time.

    With `ranges`, tables at which nobody's order is in doubt are left out.
    """

    def is_in_doubt(table: list[int]) -> bool:
        if ranges is None:
            return True
        return any(low <= high for (_, high), (low, _) in pairwise(sorted(map(ranges.__getitem__, table))))

    def rounds_of(pool: list[int]) -> Iterator[Round]:
        whole = round_robin.draw(pool, seats)
        rounds = [kept for tables in whole if (kept := [*filter(is_in_doubt, tables)])] or whole
        while True:
            yield from rounds
            rounds = [[[*table[1:], table[0]] for table in tables] for tables in rounds]

    for parts in zip(*map(rounds_of, pools), strict=True):
        yield [table for tables in parts for table in tables]


def _take(rounds: Iterator[Round], wanted: int, left: int) -> list[Round]:
    """Take whole rounds until they have the pairings that are wanted, but no more than are left."""
    taken, pairings = [], 0
    for tables in rounds:
        if pairings >= wanted or pairings + len(tables) > left:
            break
        taken.append(tables)
        pairings += len(tables)
    return taken
