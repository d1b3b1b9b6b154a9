"""Honest games of secrets, in which tests of the conformance check plant their faults."""

from msgspec import Struct

from turnhall import Game, Options

CARDS = [rank + suit for rank in "23456" for suit in "abcd"]


class Claim(Struct, frozen=True):
    card: str
    rank: str


class Bluff(Game[Options, Claim | str]):
    """Lay a card face down and name a rank. The next seat believes it, or has it turned over."""

    name = "bluff"
    min_seats = max_seats = usual_seats = 3
    check_reveals = ("view.hand to mover", "event turned.card")

    def setup(self):
        self.points = [0] * self.seats
        self.deals = 0
        self.deal()

    def deal(self):
        self.deals += 1
        self.deck = self.rng.shuffled(CARDS)
        self.hands = [[self.deck.pop() for _ in range(3)] for _ in range(self.seats)]
        self.pile = []
        self.rank = None
        self.dealt()
        self.ask(0, "lay")

    def dealt(self):
        pass

    def moves(self, seat):
        if self.rank:
            return ["believe", "doubt"]
        return [Claim(card, rank) for card in self.hands[seat] for rank in "23456"]

    def refuse_move(self, seat, move):
        return "you cannot play that"

    def play(self, seat, move):
        if isinstance(move, Claim):
            self.lay(seat, move)
            return
        if move == "doubt":
            self.turn_over(seat)
        self.rank = None
        if len(self.pile) < 4:
            self.ask(seat, "lay")
        elif self.deals < 2:
            self.deal()
        else:
            self.finish()

    def lay(self, seat, move):
        self.hands[seat].remove(move.card)
        self.pile.append([seat, move.card])
        self.rank = move.rank
        self.announce({"type": "claimed", "seat": seat, "rank": move.rank})
        self.draw_card(seat)
        self.open_window((seat + 1) % self.seats)

    def draw_card(self, seat):
        self.hands[seat].append(self.deck.pop())

    def open_window(self, seat):
        self.ask(seat, "judge")

    @property
    def is_bluff(self):
        return self.pile[-1][1][0] != self.rank

    def turn_over(self, seat):
        self.announce({"type": "turned", "card": self.pile[-1][1]})
        self.points[seat] += 1 if self.is_bluff else -1
        self.pile[-1][0] = None

    def view(self, seat):
        return {"hand": None if seat is None else self.hands[seat], "rank": self.rank, "points": self.points}

    def scores(self):
        return self.points

    def redeal(self, seat, rng):
        hands = [hand for holder, hand in enumerate(self.hands) if holder != seat]
        laid = [entry for entry in self.pile if entry[0] not in (None, seat)]
        unseen = rng.shuffled([*self.deck, *(c for hand in hands for c in hand), *(c for _, c in laid)])
        for cards in (self.deck, *hands):
            cards[:] = [unseen.pop() for _ in cards]
        for entry in laid:
            entry[1] = unseen.pop()


class Dice(Game[Options, int]):
    """Each seat rolls a hidden die, and all guess the total in secret."""

    name = "dice"
    check_reveals = ("event shown.dice", "event shown.guesses")

    def setup(self):
        self.points, self.round = [0, 0], 0
        self.roll()

    def roll(self):
        self.round += 1
        self.dice = [1 + self.rng.below(6) for _ in range(self.seats)]
        self.guesses = {}
        for seat in range(self.seats):
            self.ask(seat, sealed=True)

    def moves(self, seat):
        return list(range(2, 13))

    def play(self, seat, move):
        self.guesses[seat] = move
        if self.awaited:
            return
        guesses = [self.guesses[each] for each in range(self.seats)]
        self.announce({"type": "shown", "dice": self.dice, "guesses": guesses})
        self.points = [
            had + (guess == sum(self.dice)) for had, guess in zip(self.points, guesses, strict=True)
        ]
        if self.round < 3:
            self.roll()
        else:
            self.finish()

    def view(self, seat):
        return {"die": None if seat is None else self.dice[seat], "points": self.points}

    def scores(self):
        return self.points

    def redeal(self, seat, rng):
        for other in range(self.seats):
            if other != seat:
                self.dice[other] = 1 + rng.below(6)
                if other in self.guesses:
                    self.guesses[other] = 2 + rng.below(11)
