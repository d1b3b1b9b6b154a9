"""Names for wires whose clients tell players apart by name alone. The hall's names may repeat."""

from collections.abc import Callable, Mapping
from itertools import count


def distinct_names(given: Mapping[str, str], spell: Callable[[str], str] = str) -> dict[str, str]:
    """By player id, like `given`. `spell` turns a name into one that the wire can carry.

    The first bearer of a name that needs no change keeps it. Any other gets a number, if it needs one.
    """
    first_bearers = {name: player for player, name in reversed(list(given.items()))}
    names = {player: name for name, player in first_bearers.items() if name == spell(name)}
    for player, name in given.items():
        if player not in names:
            spellings = (f"{spell(name)}{number if number > 1 else ''}" for number in count(1))
            names[player] = next(spelling for spelling in spellings if spelling not in names.values())
    return {player: names[player] for player in given}
