"""A hand as one integer, which is ten times quicker than a list for going through a match again and again.

A card is a hand of one, so that drawing it is adding and laying it is subtracting. The high bits count each
kind of card. The low bits count, for each colour, the cards of each type that show it.
"""

from functools import cache
from itertools import product
from typing import get_args

from turnhall.games.nope.cards import COLORS, DECKS, SHOWN, Card, CardType, Demand, RuleSet
from turnhall.games.nope.legality import Position

_TALLIES = {key: 1 << 6 * index for index, key in enumerate(product(COLORS, get_args(CardType)))}
_KINDS = {
    card: 1 << 6 * len(_TALLIES) + 3 * index for index, card in enumerate(dict.fromkeys(DECKS["boxed"]))
}

PACKED = {
    card: kind + sum(_TALLIES[color, card.type] for color in SHOWN[card.color])
    for card, kind in _KINDS.items()
}
CARDS = {packed: card for card, packed in PACKED.items()}
COPIES = {PACKED[card]: kind * 7 for card, kind in _KINDS.items()}
"""For each packed card, the bits of a hand that count it."""


def unpack(hand: int) -> list[Card]:
    return [card for card, kind in _KINDS.items() if hand & kind * 7 for _ in range(hand // kind % 8)]


class PackedDemand(dict[int, bool]):
    """A demand, which remembers the tallies of the hands that it forces to put. They are all that matters."""

    def __init__(self, rules: RuleSet, demand: Demand) -> None:
        self._position = rules, demand
        self._tallies = sum(bit * 63 for (color, _), bit in _TALLIES.items() if color in demand.colors)
        self.serving = sum(COPIES[card] for card in CARDS if card & self._tallies)
        """The bits that count the cards which show one of its colours."""

    def forces(self, hand: int) -> bool:
        if (forced := self.get(key := hand & self._tallies)) is None:
            rules, demand = self._position
            forced = self[key] = Position(rules, unpack(hand), demand, taken=False).must_put()
        return forced


packed_demand = cache(PackedDemand)
