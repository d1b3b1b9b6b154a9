"""Names for wires whose clients tell players apart by name alone. The hall's names may repeat."""

from collections.abc import Callable, Mapping
from itertools import count

from turnhall.common.user_text import appearance

IsTaken = Callable[[str], bool]
"""A function that says whether a name belongs to an account."""


def distinct_names(
    given: Mapping[str, str], is_taken: IsTaken, spell: Callable[[str], str] = str
) -> dict[str, str]:
    """Give each player, by id, a name that no other has. `spell` makes a name fit for the wire.

    The first bearer of a name that needs no change keeps it. Any other gets a number, if it needs one, and is
    never made to look like an account.
    """
    bearers: dict[str, str] = {}  # The key is the name's appearance.
    for player, name in given.items():
        if name == spell(name):
            bearers.setdefault(appearance(name), player)
    names = {player: given[player] for player in bearers.values()}
    for player, name in given.items():
        if player not in names:
            spellings = (f"{spell(name)}{number if number > 1 else ''}" for number in count(1))
            names[player] = next(s for s in spellings if appearance(s) not in bearers and not is_taken(s))
            bearers[appearance(names[player])] = player
    return {player: names[player] for player in given}
