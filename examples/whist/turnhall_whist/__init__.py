"""Partnership whist. Seats 0 and 2 play against 1 and 3, and the most points over all deals win.

Each has 13 cards, and must follow the suit that was led if they can. The highest trump takes the trick, or
else the highest card of that suit. Aces are high. Whoever takes a trick leads the next.
In each deal, each trick past a team's sixth is a point for it.
"""

from typing import Annotated

from msgspec import Meta

from turnhall import Game, Options, Rng

RANKS, SUITS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"], "♣♦♠♥"
CARDS = [rank + suit for suit in SUITS for rank in RANKS]


class Settings(Options, frozen=True):
    deals: Annotated[int, Meta(ge=1, le=16, description="Deals in a match. The trumps take turns.")] = 4


class Whist(Game[Settings, str]):
    name = "whist"
    title = "Whist"
    min_seats = max_seats = usual_seats = 4
    check_options = ({"deals": 2},)

    @classmethod
    def seat_teams(cls, options: Settings, seats: int) -> list[int]:
        return [0, 1, 0, 1]

    def setup(self) -> None:
        self.points = [0, 0]
        self.deal(0)

    def deal(self, number: int) -> None:
        deck = self.rng.shuffled(CARDS)
        self.number, self.trumps = number, SUITS[number % 4]
        self.hands = [sorted(deck[seat::4], key=CARDS.index) for seat in range(4)]
        self.trick: list[tuple[int, str]] = []
        self.tricks = [0, 0]
        self.ask(number % 4)

    def moves(self, seat: int) -> list[str]:
        hand = self.hands[seat]
        return [card for card in hand if self.trick and card[-1] == self.trick[0][1][-1]] or hand

    def refuse_move(self, seat: int, move: str) -> str:
        return "you must follow suit" if move in self.hands[seat] else "you do not hold that card"

    def play(self, seat: int, move: str) -> None:
        self.hands[seat].remove(move)
        self.trick.append((seat, move))
        self.announce({"type": "played", "seat": seat, "card": move})
        if len(self.trick) < 4:
            self.ask((seat + 1) % 4)
            return
        winner, _ = max(self.trick, key=lambda played: self.strength(played[1]))
        self.announce({"type": "took_trick", "seat": winner})
        self.trick = []
        self.tricks[winner % 2] += 1
        self.points[winner % 2] += self.tricks[winner % 2] > 6
        if self.hands[winner]:
            self.ask(winner)
        elif self.number + 1 < self.options.deals:
            self.deal(self.number + 1)
        else:
            self.finish()

    def strength(self, card: str) -> tuple[bool, bool, int]:
        return card[-1] == self.trumps, card[-1] == self.trick[0][1][-1], RANKS.index(card[:-1])

    def view(self, seat: int | None) -> dict[str, object]:
        return {
            "deal": f"{self.number + 1} of {self.options.deals}",
            "trumps": self.trumps,
            "trick": [{"seat": player, "card": card} for player, card in self.trick],
            "hand": None if seat is None else self.hands[seat],
            "teams": [
                {"seats": [t, t + 2], "tricks": self.tricks[t], "points": self.points[t]} for t in (0, 1)
            ],
        }

    def scores(self) -> list[int]:
        return self.points * 2

    def redeal(self, seat: int | None, rng: Rng) -> None:
        others = [other for other in range(4) if other != seat]
        unseen = rng.shuffled(card for other in others for card in self.hands[other])
        for other in others:
            self.hands[other] = sorted((unseen.pop() for _ in self.hands[other]), key=CARDS.index)
