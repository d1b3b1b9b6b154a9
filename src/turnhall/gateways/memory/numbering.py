"""The numbers by which this wire knows the players at a table.

A client is told its number on arrival and keeps it, but the hall gives out seats only at the start.
The two are the same unless somebody leaves in between.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import count


def _free_number(wanted: int, taken: Collection[int]) -> int:
    return next(number for number in count() if number not in taken) if wanted in taken else wanted


def numbers_by_seat(players: Sequence[str], told: Mapping[str, int]) -> list[int]:
    """Those who have been told a number keep it, and the others take what is left."""
    numbers = {player: told[player] for player in players if player in told}
    for seat, player in enumerate(players):
        if player not in numbers:
            numbers[player] = _free_number(seat, numbers.values())
    return [numbers[player] for player in players]
