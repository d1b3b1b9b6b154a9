"""A cooperative game: lay as many cards as you can on piles that only rise, without showing your hand.

Each number is in the deck once. In turn, lay a card on one of three piles whose top is lower, and draw one.
The match ends as soon as the player whose turn it is cannot lay. Everyone scores the number of cards laid.
"""

from typing import Annotated

from msgspec import Meta, Struct

from turnhall import Game, Options, Rng, Turn

HAND, PILES = 5, 3


class Settings(Options, frozen=True):
    cards: Annotated[int, Meta(ge=20, le=100, description="The cards are numbered from 1 to this.")] = 60


class Lay(Struct, frozen=True):
    card: int
    pile: int


def careful(turn: Turn) -> object:
    """Leaves as much room as it can on the piles."""
    return min(turn.moves, key=lambda move: move["card"] - turn.view["piles"][f"pile {move['pile']}"])


class Ascent(Game[Settings, Lay]):
    name = "ascent"
    title = "Ascent"
    cooperative = True
    max_seats = 4
    bots = {"careful": careful}
    check_reveals = ("view.hand to mover", "ending")

    def setup(self) -> None:
        self.deck = self.rng.shuffled(range(1, self.options.cards + 1))
        self.hands = [sorted(self.deck.pop() for _ in range(HAND)) for _ in range(self.seats)]
        self.piles = dict.fromkeys(range(1, PILES + 1), 0)
        self.laid = 0
        self.ask(0)

    def moves(self, seat: int) -> list[Lay]:
        return [
            Lay(card, pile) for card in self.hands[seat] for pile, top in self.piles.items() if card > top
        ]

    def play(self, seat: int, move: Lay) -> None:
        hand = self.hands[seat]
        hand.remove(move.card)
        if self.deck:
            hand[:] = sorted([*hand, self.deck.pop()])
        self.piles[move.pile] = move.card
        self.laid += 1
        self.announce({"type": "laid", "seat": seat, "card": move.card, "pile": move.pile})
        following = (seat + 1) % self.seats
        if self.moves(following):
            self.ask(following)
        else:
            self.finish()

    def view(self, seat: int | None) -> dict[str, object]:
        return {
            "piles": {f"pile {pile}": top for pile, top in self.piles.items()},
            "laid": self.laid,
            "hand": None if seat is None else self.hands[seat],
        }

    def scores(self) -> list[int]:
        return [self.laid] * self.seats

    def redeal(self, seat: int | None, rng: Rng) -> None:
        others = [other for other in range(self.seats) if other != seat]
        self.deck += [card for other in others for card in self.hands[other]]
        rng.shuffle(self.deck)
        for other in others:
            self.hands[other] = sorted(self.deck.pop() for _ in self.hands[other])
