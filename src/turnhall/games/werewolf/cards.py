"""The box of cards, and which decks can be made from it. A deck is a list of indexes into CARDS."""

from collections.abc import Sequence
from typing import Literal

RoleName = Literal[
    "doppelganger",
    "werewolf",
    "minion",
    "mason",
    "seer",
    "robber",
    "witch",
    "troublemaker",
    "drunk",
    "insomniac",
    "villager",
    "tanner",
    "hunter",
]
Team = Literal["village", "werewolf", "tanner"]
DeckWarning = Literal["no_werewolf", "insomniac_without_swapper"]

CARDS: tuple[RoleName, ...] = (
    "doppelganger",
    "werewolf",
    "werewolf",
    "minion",
    "mason",
    "mason",
    "seer",
    "robber",
    "troublemaker",
    "drunk",
    "insomniac",
    "villager",
    "villager",
    "villager",
    "tanner",
    "hunter",
    "witch",
)
CENTRE_CARDS = 3
MIN_SEATS = 3
MAX_SEATS = 10

RECOMMENDED_DECKS = {
    3: (1, 2, 6, 7, 8, 11),
    4: (1, 2, 6, 7, 8, 11, 12),
    5: (1, 2, 6, 7, 8, 11, 12, 13),
    6: (1, 2, 6, 7, 8, 10, 11, 12, 13),
    7: (1, 2, 6, 7, 8, 10, 11, 12, 13, 14),
    8: (1, 2, 3, 6, 7, 8, 10, 11, 12, 13, 14),
    9: (1, 2, 3, 6, 7, 8, 10, 11, 12, 13, 14, 15),
    10: (1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 14, 15),
}


def roles_in(deck: Sequence[int]) -> list[RoleName]:
    return [CARDS[index] for index in deck]


def check_deck(deck: Sequence[int]) -> None:
    """Raise ValueError if these cards cannot be played together."""
    for index in deck:
        if deck.count(index) > 1:
            raise ValueError(f"option deck may hold each card once, but repeats card {index}")
    if roles_in(deck).count("mason") == 1:
        raise ValueError("option deck must hold both Masons (cards 4 and 5) or neither")


def deck_warnings(deck: Sequence[int]) -> list[DeckWarning]:
    """What makes a legal deck a poor game."""
    roles = set(roles_in(deck))
    warnings: list[DeckWarning] = []
    if "werewolf" not in roles:
        warnings.append("no_werewolf")
    if "insomniac" in roles and roles.isdisjoint(("robber", "troublemaker", "witch")):
        warnings.append("insomniac_without_swapper")
    return warnings
