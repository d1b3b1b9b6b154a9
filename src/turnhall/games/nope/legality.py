"""Which moves are legal.

`Position.refusal` is the rule. `Position.moves` builds the moves that it accepts, each in its listed
form, without trying the many that it would refuse. A property test holds the two together.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, permutations, product
from typing import get_args

from msgspec import Struct

from turnhall.games.nope.cards import (
    ACTIONS,
    COLORS,
    SHOWN,
    Card,
    Color,
    Count,
    Demand,
    Direction,
    RuleSet,
    sort_key,
)
from turnhall.games.nope.moves import Move, Put, SayNope, Take


class Position(Struct, frozen=True, gc=False):
    """All that decides what the player to move may do."""

    rules: RuleSet
    hand: Sequence[Card]
    demand: Demand
    taken: bool

    def refusal(self, move: Move) -> str | None:
        """Why the move is illegal, or None if it is legal."""
        if isinstance(move, Put):
            return self._refuse_put(move)
        if move.cards:
            return "only a put names cards"
        if self.must_put():
            return "you can serve the demand, so you must put"
        if isinstance(move, Take):
            return "you have taken a card already: put, or say nope" if self.taken else None
        return None if self.taken else "you must take a card before you say nope"

    def _refuse_put(self, put: Put) -> str | None:
        cards, colors, count = put.cards, self.demand.colors, self.demand.count
        if len(cards) != count and not (len(cards) == 1 and cards[0].type in ACTIONS):
            return f"put exactly {count} {'card' if count == 1 else 'cards'}, or one action card"
        for card in cards:
            held = self.hand.count(card)
            if held < cards.count(card):
                return f"you hold {f'only {held} of' if held else 'no'} {card}"
            if not _showing(colors, [card]):
                return f"{card} does not show {' or '.join(colors)}"
        if not any(len(_showing(group, cards)) == len(cards) for group in self._color_groups()):
            return f"the cards must be all {' or all '.join(colors)}"
        if put.selects and put.choice is None:
            return "a lone selection card needs select and selectValue, and selectedColor if it is multi"
        return None

    def _color_groups(self) -> list[tuple[Color, ...]]:
        """A set is sound if, for one of these groups, each of its cards shows a colour of the group."""
        colors = self.demand.colors
        return [(color,) for color in colors] if self.rules == "boxed" else [colors]

    def must_put(self) -> bool:
        colors, count = self.demand.colors, self.demand.count
        matching = _showing(colors, self.hand)
        plain = [card for card in matching if card.type not in ACTIONS]
        has_action = len(plain) < len(matching)
        if self.rules == "contest" and colors == COLORS:
            # A demand for any colour names none, so no number card counts towards it.
            plain = [card for card in plain if card.type == "joker"]
        most = max(len(_showing((color,), plain)) for color in colors)
        return most >= count or (has_action and (self.rules == "boxed" or most == 0))

    def moves(self) -> list[Move]:
        """List the legal moves: take or nope first, if allowed, then action cards alone, then sets."""
        count = self.demand.count
        moves: list[Move] = [] if self.must_put() else [SayNope() if self.taken else Take()]
        matching = sorted(_showing(self.demand.colors, self.hand), key=sort_key)
        for card in dict.fromkeys(matching):
            if card.type == "selection":
                moves += selections(card)
            elif count == 1 or card.type in ACTIONS:
                moves.append(Put((card,)))
        if count > 1:
            # Cards that show both colours make the same set in both groups.
            by_group = (_sets(_showing(group, matching), count) for group in self._color_groups())
            moves += map(Put, dict.fromkeys(chain.from_iterable(by_group)))
        return moves


_SHOWING = {
    group: frozenset(name for name, shown in SHOWN.items() if set(shown) & set(group))
    for group in SHOWN.values()
}


def _showing(colors: tuple[Color, ...], cards: Iterable[Card]) -> list[Card]:
    names = _SHOWING[colors]
    return [card for card in cards if card.color in names]


def selections(card: Card) -> list[Put]:
    colors = COLORS if card.color == "multi" else (None,)
    return [Put((card,), *choice) for choice in product(get_args(Direction), get_args(Count), colors)]


def _sets(cards: Sequence[Card], count: int) -> list[tuple[Card, ...]]:
    """Every set of two or three of these sorted cards. Copies of a card add no work."""
    if len(cards) < count:
        return []
    copies = Counter(cards).items()
    sets: list[tuple[Card, ...]] = []
    for top, _ in copies:
        rest = [card for card, held in copies if held > 1 or card is not top]
        if count == 2:
            sets += [(card, top) for card in rest]
        else:
            pairs = permutations(rest, 2) if top.type == "see-through" else combinations(rest, 2)
            sets += [(first, second, top) for first, second in pairs]
            sets += [(card, card, top) for card, held in copies if held > 1 + (card is top)]
    return sets
