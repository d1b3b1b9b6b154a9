"""Dividing a field into tables, and seating them. The formats share this."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from turnhall.contest.model import Plan

Round = list[list[int]]


def smallest_table(plan: Plan) -> int:
    return max(2, plan.min_seats)


def fewest_entrants(plan: Plan) -> int:
    """This counts any baselines. In a cooperative game, one table's worth would all score alike."""
    return plan.baselines + 1 if plan.baselines else smallest_table(plan) + plan.cooperative


def spread(total: int, parts: int) -> list[int]:
    """Divide a total into nearly equal parts, the larger first."""
    return [total // parts + (part < total % parts) for part in range(parts)]


def divided(numbers: list[int], most: int) -> list[list[int]]:
    """Cut a list into as few parts of up to `most` as will do, of nearly equal lengths."""
    waiting = iter(numbers)
    return [[*islice(waiting, size)] for size in spread(len(numbers), -(-len(numbers) // most))]


def table_sizes(plan: Plan, entrants: int) -> list[int]:
    """Seat everybody if the game allows the tables' sizes.

    If not, fill whole tables and let the rest sit out.
    """
    tables = -(-entrants // plan.seats)
    if entrants >= tables * smallest_table(plan):
        return spread(entrants, tables)
    return [plan.seats] * (tables - 1)


class Seating:
    """Remembers who has started a series in which seat, to even that out."""

    def __init__(self) -> None:
        self._sat = Counter[tuple[int, int]]()

    def arrange(self, table: Iterable[int]) -> list[int]:
        """Each seat in turn goes to whoever has had it least."""
        waiting, seated = list(table), []
        for seat in range(len(waiting)):
            _, index = min((self._sat[seat, entrant], index) for index, entrant in enumerate(waiting))
            seated.append(waiting.pop(index))
        return seated

    def note(self, table: list[int]) -> None:
        self._sat.update(enumerate(table))
