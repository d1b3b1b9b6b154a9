"""Cuts a contest's open pairings into batches, each of which is played on one core with processes of its own.

To start a bot costs as much as thousands of quick moves, so a batch has many matches among few entrants.
The cut depends on the contest alone, and never on the number of cores.

No process may outlive its batch. A gauntlet's batch has one entrant and one baseline, so then no process
meets a deal twice, and no baseline learns from one entrant what it could use on the next.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from turnhall.contest.contest import Contest
from turnhall.contest.tables import divided

_GROUPS = 4
"""A round robin's entrants form at least this many groups, so that there are batches for several cores."""
_LARGEST_GROUP = 8
"""A core keeps one group's processes, and those of one opponent at a time."""
_POOL_MATCHES = 300
"""A pool that has more matches than this is shared among cores."""


def batches(contest: Contest) -> list[list[int]]:
    """Return the numbers of the open pairings in batches, the longest first."""
    plan = contest.plan
    tables = {pairing: sorted(contest.pairings[pairing].entrants) for pairing in contest.open_pairings()}
    if contest.has_extra_rounds and plan.format != "gauntlet":
        cut = [part for pool in _pools(tables) for part in divided(pool, -(-_POOL_MATCHES // plan.best_of))]
    else:
        meet_often = plan.format == "round-robin" and plan.seats == 2
        cut = _squares(tables, min(-(-contest.entrants // _GROUPS), _LARGEST_GROUP) if meet_often else 1)
    return sorted(cut, key=len, reverse=True)


def with_copies(seating: Sequence[int], bots: int) -> tuple[int, ...]:
    """Give each further seat of a bot to a copy of it. The copies follow the `bots`, in the same order."""
    return tuple([one + bots * seating[:seat].count(one) for seat, one in enumerate(seating)])


def _squares(tables: Mapping[int, list[int]], size: int) -> list[list[int]]:
    """Each has the pairings between the same groups of entrants, since such a square needs fewest starts."""
    squares = defaultdict(list)
    for pairing in sorted(tables, key=tables.__getitem__):
        squares[tuple(entrant // size for entrant in tables[pairing])].append(pairing)
    return [*squares.values()]


def _pools(tables: Mapping[int, list[int]]) -> list[list[int]]:
    """Each has the pairings of some entrants who meet only each other."""
    pool_of: dict[int, frozenset[int]] = {}
    for table in tables.values():
        if not pool_of.get(table[0], frozenset()).issuperset(table):
            pool = frozenset(table).union(*(pool_of.get(entrant, ()) for entrant in table))
            pool_of.update(dict.fromkeys(pool, pool))
    pools = defaultdict(list)
    for pairing in sorted(tables, key=tables.__getitem__):
        pools[pool_of[tables[pairing][0]]].append(pairing)
    return [*pools.values()]
