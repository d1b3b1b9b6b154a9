"""Heads-up no-limit Texas hold'em. The most chips win, after the last hand or once a player has none.

The blinds are 50 and 100. The button posts the small one, and acts first before the flop and last after it.
Seat 0 has it in odd hands, and seat 1 in even ones. A move is "fold", "check", "call", or a number: the total
to bet or raise to in this round of betting. The pot does not yet hold this round's bets. T is a ten.
"""

from collections import Counter
from itertools import combinations
from typing import Annotated, Literal

from msgspec import Meta

from turnhall import Between, Game, Options, Rng

RANKS = "23456789TJQKA"
CARDS = [rank + suit for rank in RANKS for suit in "♣♦♥♠"]
BIG_BLIND = 100
Move = Literal["fold", "check", "call"] | int


class Settings(Options, frozen=True):
    chips: Annotated[int, Meta(ge=200, le=10**6, description="Each player's chips at the start.")] = 20_000
    hands: Annotated[int, Meta(ge=1, le=200, description="The match ends after so many hands.")] = 20


def strength(five: tuple[str, ...]) -> tuple[tuple[float, ...], list[int]]:
    """The sizes of a hand's groups order its kinds, once straights and flushes are fitted in between."""
    groups = sorted(((n, rank) for rank, n in Counter(RANKS.index(c[0]) for c in five).items()), reverse=True)
    kind: tuple[float, ...] = tuple(n for n, _ in groups)
    ranks = [rank for _, rank in groups]
    if ranks == [12, 3, 2, 1, 0]:  # The ace counts as one here.
        ranks = [3, 2, 1, 0, -1]
    straight, flush = len(ranks) == 5 and ranks[0] - ranks[4] == 4, len({c[1] for c in five}) == 1
    return (5,) if straight and flush else (3, 1.7) if flush else (3, 1.5) if straight else kind, ranks


class Poker(Game[Settings, Move]):
    name = "poker"
    title = "Heads-up poker"
    check_options = ({"hands": 5}, {"hands": 5, "chips": 300})
    check_reveals = ("event board.cards", "event showdown.hands")

    def setup(self) -> None:
        self.chips = [self.options.chips] * 2
        self.number = 0
        self.deal()

    def deal(self) -> None:
        self.number += 1
        self.deck = self.rng.shuffled(CARDS)
        self.holes = [[self.deck.pop(), self.deck.pop()] for _ in range(2)]
        self.board: list[str] = []
        self.button, self.pot = (self.number - 1) % 2, 0
        self.open_betting()
        self.bet(self.button, BIG_BLIND // 2)
        self.bet(1 - self.button, BIG_BLIND)
        self.go_on(self.button)

    def open_betting(self) -> None:
        self.bets, self.acted, self.least_raise = [0, 0], [False, False], BIG_BLIND
        self.cap = min(self.chips)  # Nobody can win or lose more than the shorter stack.

    def bet(self, seat: int, total: int) -> None:
        total = min(total, self.cap)
        self.chips[seat] -= total - self.bets[seat]
        self.bets[seat] = total

    def moves(self, seat: int) -> list[Move]:
        return ["fold", "call"] if self.bets[seat] < max(self.bets) else ["check"]

    def described_moves(self, seat: int) -> list[Between]:
        highest = max(self.bets)
        least = max(
            min(highest + self.least_raise, self.cap), highest + 1
        )  # All in may be less than a raise.
        return [Between(least, self.cap, label="raise to" if highest else "bet")]

    def timeout(self, seat: int) -> None:
        self.play(seat, self.moves(seat)[0])

    def play(self, seat: int, move: Move) -> None:
        self.announce({"type": "acted", "seat": seat, "move": move})
        if move == "fold":
            self.award([1 - seat])
            return
        if isinstance(move, int):
            self.least_raise = max(move - max(self.bets), self.least_raise)
        self.bet(seat, move if isinstance(move, int) else max(self.bets))
        self.acted[seat] = True
        self.go_on(1 - seat)

    def go_on(self, seat: int) -> None:
        if self.bets[seat] < max(self.bets) or (not self.acted[seat] and self.bets[seat] < self.cap):
            self.ask(seat)
        elif len(self.board) < 5:
            self.pot += sum(self.bets)
            self.board += [self.deck.pop() for _ in range(1 if self.board else 3)]
            self.announce({"type": "board", "cards": self.board})
            self.open_betting()
            self.go_on(1 - self.button)
        else:
            self.announce({"type": "showdown", "hands": self.holes})
            best = [max(map(strength, combinations(hole + self.board, 5))) for hole in self.holes]
            self.award([player for player in (0, 1) if best[player] == max(best)])

    def award(self, winners: list[int]) -> None:
        share = (self.pot + sum(self.bets)) // len(winners)
        self.pot, self.bets = 0, [0, 0]
        for winner in winners:
            self.chips[winner] += share
            self.announce({"type": "won", "seat": winner, "chips": share})
        if all(self.chips) and self.number < self.options.hands:
            self.deal()
        else:
            self.finish()

    def resignation(self, seat: int) -> None:
        self.chips = [0 if player == seat else 2 * self.options.chips for player in (0, 1)]
        self.pot, self.bets = 0, [0, 0]
        self.finish()

    def view(self, seat: int | None) -> dict[str, object]:
        return {
            "hand": f"{self.number} of {self.options.hands}",
            "cards": None if seat is None else self.holes[seat],
            "board": self.board,
            "pot": self.pot,
            "players": [{"seat": s, "chips": self.chips[s], "bet": self.bets[s]} for s in (0, 1)],
        }

    def scores(self) -> list[int]:
        return self.chips

    def redeal(self, seat: int | None, rng: Rng) -> None:
        others = [other for other in (0, 1) if other != seat]
        self.deck = rng.shuffled([*self.deck, *(card for other in others for card in self.holes[other])])
        for other in others:
            self.holes[other] = [self.deck.pop(), self.deck.pop()]
