"""Nope for learning agents."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import msgspec

from turnhall import Numbering
from turnhall.games.nope.cards import COLORS, DECKS, SHOWN, Card
from turnhall.games.nope.legality import selections
from turnhall.games.nope.moves import Move, Put, SayNope, Take, listed_form


class NopeNumbering(Numbering):
    """Numbers Nope's moves and views."""

    def __init__(self, options: Mapping[str, Any], seats: int) -> None:
        super().__init__(options, seats)
        self._kinds = list(dict.fromkeys(DECKS[options["rules"]]))

    def moves(self) -> list[Move]:
        return list(dict.fromkeys([Take(), SayNope(), *map(listed_form, self._puts())]))

    def _puts(self) -> Iterator[Put]:
        for card in self._kinds:
            yield from selections(card) if card.type == "selection" else [Put((card,))]
        for demanded in combinations(COLORS, 2):  # No demand for a set has more than two colours.
            serving = [card for card in self._kinds if set(demanded) & set(SHOWN[card.color])]
            for count in (2, 3):
                yield from map(Put, product(serving, repeat=count))

    def features(self, view: Any, events: Sequence[Mapping[str, Any]], seat: int) -> list[float]:
        """The features are the count of each card in hand, the demand, the hand sizes from one's own on, the
        size of the pile, and whether the take is used.
        """
        held, sizes = Counter(msgspec.convert(view["hand"], list[Card])), view["hand_sizes"]
        demand = [*(color in view["demand"]["colors"] for color in COLORS), view["demand"]["count"]]
        return [
            *(held[kind] for kind in self._kinds),
            *demand,
            *sizes[seat:],
            *sizes[:seat],
            view["pile"],
            view["taken"],
        ]
