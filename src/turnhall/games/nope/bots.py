"""The strong house bot. It reckons in cards: one kept is worth as much as one that a rival must give up."""

from functools import cache
from math import comb

import msgspec

from turnhall import Explained, Turn
from turnhall.games.nope.cards import COLORS, DECKS, Card, Demand, demand_after
from turnhall.games.nope.moves import Put
from turnhall.games.nope.views import NopeView

SHOWS_A_COLOR = 0.43
"""The share of the deck that counts towards any one colour."""


def _worth(card: Card) -> float:
    """A card that completes fewer sets can be kept for longer, and so is worth more."""
    if card.type == "number":
        return 1.4 if card.color in COLORS else 0.6
    return 0.3 if card.type == "joker" else 1.4


WORTH = {card: _worth(card) for card in DECKS["boxed"]}


def hoarder(turn: Turn) -> Explained:
    """Gives up as little as it can, and leaves the demand that should cost the next player most."""
    first = turn.moves[0]
    if first["type"] == "take":
        return Explained(first, "I am not forced to put, so I draw.")
    if first["type"] == "nope":
        return Explained(first, "I am still not forced to put, so I keep my cards.")

    view = msgspec.convert(turn.view, NopeView)
    rivals = [size for size in view.hand_sizes[turn.seat + 1 :] + view.hand_sizes[: turn.seat] if size]
    puts = msgspec.convert(turn.moves, list[Put])
    gains = [
        _expected_loss(rivals[-1 if put.select == -1 else 0], _demand_after(put, view))
        - sum(map(WORTH.__getitem__, put.cards))
        for put in puts
    ]
    best = gains.index(max(gains))
    spent, demand = len(puts[best].cards), _demand_after(puts[best], view)
    return Explained(turn.moves[best], f"I give up {spent} and ask for {demand}.")


def _demand_after(put: Put, view: NopeView) -> Demand:
    demand = demand_after(put.cards, put.choice, view.top, view.top_choice)
    assert demand is not None
    return demand


@cache
def _expected_loss(hand_size: int, demand: Demand) -> float:
    """The cards that an unknown hand loses to this demand. One that cannot serve gains a card."""
    short_of_one_color = sum(
        comb(hand_size, held) * SHOWS_A_COLOR**held * (1 - SHOWS_A_COLOR) ** (hand_size - held)
        for held in range(demand.count)
    )
    fails = short_of_one_color ** len(demand.colors)
    return (1 - fails) * demand.count - fails
