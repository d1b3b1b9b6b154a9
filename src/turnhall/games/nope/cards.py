"""The cards, the two decks, and what a card demands of the next player."""

from typing import Literal, get_args

from msgspec import Struct

RuleSet = Literal["contest", "boxed"]
Color = Literal["red", "green", "blue", "yellow"]
ColorPair = Literal["red-yellow", "blue-green", "yellow-blue", "red-blue", "red-green", "yellow-green"]
CardColor = Literal[Color, ColorPair, "multi"]
CardType = Literal["number", "joker", "reboot", "see-through", "selection"]
Count = Literal[1, 2, 3]
Direction = Literal[1, -1]

COLORS: tuple[Color, ...] = get_args(Color)
SHOWN: dict[CardColor, tuple[Color, ...]] = {
    name: COLORS if name == "multi" else tuple(name.split("-")) for name in get_args(CardColor)
}
ACTIONS = frozenset({"reboot", "see-through", "selection"})


class Card(Struct, frozen=True, gc=False):
    """One card. Copies of the same card are equal."""

    type: CardType
    color: CardColor
    value: Count | None

    def __str__(self) -> str:
        if self.type == "number":
            return f"{self.color} {self.value}"
        return f"{self.color} {self.type}"


class Choice(Struct, frozen=True, gc=False, omit_defaults=True, rename="camel"):
    """What the player of a lone selection card asked for. Only a multi card has a selected colour."""

    select: Direction
    select_value: Count
    selected_color: Color | None = None


class Demand(Struct, frozen=True, gc=False):
    """How many cards of which colours the next player must serve."""

    colors: tuple[Color, ...]
    count: int

    def __str__(self) -> str:
        return f"{self.count} of {'any colour' if self.colors == COLORS else ' or '.join(self.colors)}"


def demand_of(card: Card, choice: Choice | None = None) -> Demand:
    """What this card asks for by itself. Looking through a see-through card is up to the caller."""
    if choice is None:
        return Demand(SHOWN[card.color], card.value or 1)
    return Demand(SHOWN[choice.selected_color or card.color], choice.select_value)


def demand_after(
    cards: tuple[Card, ...], choice: Choice | None, top: Card | None, top_choice: Choice | None
) -> Demand | None:
    """The demand once these cards lie on `top`. None if that card shows through and is not known."""
    if cards[-1].type != "see-through":
        return demand_of(cards[-1], choice)
    if len(cards) > 1:
        return demand_of(cards[-2])
    return demand_of(top, top_choice) if top else None


def sort_key(card: Card) -> tuple[str, str, int]:
    return card.type, card.color, card.value or 0


_ONE_COLOR_VALUES: tuple[Count, ...] = (1, 1, 2, 2, 3)
_TWO_COLOR_VALUES: tuple[Count, ...] = (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3)
_COMMON_CARDS = (
    *(Card("number", color, value) for color in COLORS for value in _ONE_COLOR_VALUES),
    *(Card("number", pair, value) for pair in get_args(ColorPair) for value in _TWO_COLOR_VALUES),
    *[Card("joker", "multi", 1)] * 4,
    *[Card("reboot", "multi", None)] * 4,
    *(Card("see-through", color, None) for color in COLORS),
)
_SELECTION_CARDS = (
    *(Card("selection", color, None) for color in COLORS),
    *[Card("selection", "multi", None)] * 2,
)
DECKS: dict[RuleSet, tuple[Card, ...]] = {
    "contest": _COMMON_CARDS,
    "boxed": _COMMON_CARDS + _SELECTION_CARDS,
}
