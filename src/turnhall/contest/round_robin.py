"""Schedules in which every two entrants meet."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from turnhall.contest.tables import Round, Seating


def draw(field: Sequence[int], seats: int) -> list[Round]:
    if seats == 2:
        return circle(field)
    seating = Seating()
    rounds: list[Round] = []
    busy = [0] * len(field)  # Each entrant has a bit for each round.
    for table in _covering(len(field), min(seats, len(field))):
        first_free = _lowest(~reduce(or_, (busy[index] for index in table)))
        if first_free == len(rounds):
            rounds.append([])
        rounds[first_free].append(seating.arrange(field[index] for index in table))
        seating.note(rounds[first_free][-1])
        for index in table:
            busy[index] |= 1 << first_free
    return rounds


def circle(field: Sequence[int]) -> list[Round]:
    """Schedule every pair once, with first seats balanced. In an odd field, each round leaves one out."""
    ring = len(field) - 1 + len(field) % 2
    rounds = []
    for turn in range(ring):
        tables = [
            [field[(turn + step) % ring], field[(turn - step) % ring]][:: (-1) ** step]
            for step in range(1, ring // 2 + 1)
        ]
        if ring < len(field):
            tables.append([field[turn], field[ring]][:: (-1) ** turn])
        rounds.append(tables)
    return rounds


def _covering(entrants: int, seats: int) -> Iterator[list[int]]:
    """Full tables, chosen greedily, until all have met. Sets of entrants are bit masks, for speed.

    Everybody plays once in each pass, so no two counts ever differ by more than one.
    """
    everybody = (1 << entrants) - 1
    unmet = [everybody ^ (1 << entrant) for entrant in range(entrants)]
    due = 0  # These have yet to play in this pass.
    neediest: list[int] = []
    while any(unmet) or due.bit_count() >= seats:
        table: list[int] = []
        seated = 0
        strangers = [everybody]  # At index k are those who have yet to meet k or more of the table.
        while len(table) < seats:
            if not due:
                due = everybody
                neediest = sorted(range(entrants), key=lambda entrant: unmet[entrant].bit_count())
            if table:
                chosen = _lowest(next(best for some in reversed(strangers) if (best := some & due & ~seated)))
            else:
                while not due >> (chosen := neediest.pop()) & 1:
                    pass
            table.append(chosen)
            seated |= 1 << chosen
            due ^= 1 << chosen
            strangers.append(0)
            for count in range(len(table), 0, -1):
                strangers[count] |= strangers[count - 1] & unmet[chosen]
        for entrant in table:
            unmet[entrant] &= ~seated
        yield table


def _lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1
