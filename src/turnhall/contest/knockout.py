"""The shape of a knockout. It follows from the size of the field, so only the first round has byes."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from turnhall.contest.model import Plan
from turnhall.contest.tables import Round, spread, table_sizes
from turnhall.engine.rng import Rng


class Slot(NamedTuple):
    """A table in the bracket, and how many go on from it. A bye is a table of one."""

    size: int
    places: int


_BYE = Slot(1, 1)


def layout(plan: Plan, entrants: int) -> list[Slot]:
    """Return one round's tables, in order."""
    if entrants <= plan.seats:
        return [Slot(entrants, 1)]
    if plan.seats == 2:
        slots = 1 << ((entrants - 1).bit_length() - 1)  # The next round has a power of two.
        pairs = entrants - slots
        # The byes are spaced out, so that as few entrants as possible meet another who also had one.
        return [Slot(2, 1) if slot * pairs % slots < pairs else _BYE for slot in range(slots)]
    sizes = table_sizes(plan, entrants)
    tables, playing = len(sizes), sum(sizes)
    byes = entrants - playing
    seatable = [
        places
        for places in range(tables, playing - tables + 1)
        if sum(table_sizes(plan, places + byes)) == places + byes
    ]
    going_on = min(seatable, key=lambda places: (places % tables > 0, abs(2 * places - playing)))
    return [*map(Slot, sizes, spread(going_on, tables)), *[_BYE] * byes]


def pairing_count(plan: Plan, entrants: int) -> int:
    total = 0
    while entrants > 1:
        slots = layout(plan, entrants)
        total += len(slots) - slots.count(_BYE)
        entrants = sum(slot.places for slot in slots)
    return total


def draw(plan: Plan, field: Sequence[int], rng: Rng) -> Round:
    """`field` is in bracket order. A table's own order is by lot, because it is the last tie-break."""
    slots = layout(plan, len(field))
    if plan.seats > 2:
        # Entrants are dealt out like cards, which separates those who come from one table.
        field = [entrant for first in range(len(slots)) for entrant in field[first :: len(slots)]]
    waiting = iter(field)
    return [rng.shuffled(islice(waiting, slot.size)) for slot in slots]
