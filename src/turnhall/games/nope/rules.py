"""The course of a match: dealing, passing the turn and scoring. Position decides which moves are legal.

Every card of the deck is always in a hand, the draw pile or the discards, and while the match runs a
seat takes turns exactly if it holds cards.
"""

from collections import Counter
from typing import Annotated

import msgspec
from msgspec import Meta

from turnhall import Game, Options, Rng, Seen
from turnhall.games.nope.bots import WORTH, hoarder
from turnhall.games.nope.cards import DECKS, Card, Choice, Demand, RuleSet, demand_of
from turnhall.games.nope.deduction import Deduction
from turnhall.games.nope.legality import Position
from turnhall.games.nope.moves import Move, Put, Take, listed_form
from turnhall.games.nope.numbering import NopeNumbering
from turnhall.games.nope.text import NopeText
from turnhall.games.nope.views import Drew, Laid, Noped, NopeView, Reshuffled, Took, WentOut

LEAD = 1
"""What it is worth, in cards, to be the one who sets the next demand."""


class NopeOptions(Options, frozen=True):
    """The options of a Nope! match."""

    rules: Annotated[
        RuleSet,
        Meta(description="Boxed has sets of one colour, a duty to serve, and selection cards."),
    ] = "contest"


class Nope(Game[NopeOptions, Move]):
    """Keep your cards: whoever has none left is out, and the last player with cards wins.

    The top discard says how many cards of which colours are wanted from the next player. A red-blue 2 wants
    two cards that each show red or blue, whatever their numbers. A multi card shows every colour.
    If you have enough cards of one wanted colour, you must lay them. Otherwise you may take a card, and if
    you still need not lay, say nope, which passes the same demand on. Only legal moves are offered.
    The last card that you lay ends on top, and sets the next demand.

    A joker or a reboot on top wants one card of any colour, and a see-through card what the card under it
    wants. A reboot, see-through or selection card of a wanted colour may be laid alone, in place of a whole
    set. A lone selection card makes a demand of your choice on either neighbour.
    """

    name = "nope"
    title = "Nope!"
    max_seats = 6
    bots = {"strong": hoarder}
    text_board = NopeText
    numbering = NopeNumbering
    contest_options = {"rules": "contest", "move_seconds": 10}
    check_options = ({"rules": "contest"}, {"rules": "boxed"})
    check_reveals = ("event drew.card to mover",)

    def setup(self) -> None:
        deck = list(DECKS[self.options.rules])
        opening = self.rng.choice([card for card in deck if card.type == "number"])
        deck.remove(opening)
        self.rng.shuffle(deck)
        hand_size = 8 if self.seats == 2 else 7
        self.hands = [[deck.pop() for _ in range(hand_size)] for _ in range(self.seats)]
        self.pile = deck
        self.discards = [opening]
        self.top_choice: Choice | None = None
        self.under_choice: Choice | None = None
        self.out: list[int] = []
        self.previous: int | None = None
        self.last_move: Move | None = None
        self.taken = False
        self.turn = 0
        self.ask(self.turn)

    def demand(self) -> Demand:
        if self.discards[-1].type == "see-through":
            return demand_of(self.discards[-2], self.under_choice)
        return demand_of(self.discards[-1], self.top_choice)

    def position(self, seat: int) -> Position:
        return Position(self.options.rules, self.hands[seat], self.demand(), self.taken)

    def moves(self, seat: int) -> list[Move]:
        return self.position(seat).moves()

    def refuse_move(self, seat: int, move: Move) -> str | None:
        return self.position(seat).refusal(move)

    def listed_form(self, move: Move) -> Move:
        return listed_form(move)

    def play(self, seat: int, move: Move) -> None:
        self.previous = seat
        if isinstance(move, Put):
            self.last_move = move.without_idle_choices()
            self.put(seat, move.cards, move.choice)
            return
        self.last_move = move
        if isinstance(move, Take):
            self.take(seat)
        else:
            self.announce(Noped(seat))
            self.pass_turn()

    def put(self, seat: int, cards: tuple[Card, ...], choice: Choice | None) -> None:
        for card in cards:
            self.hands[seat].remove(card)
        self.discards += cards
        self.under_choice = self.top_choice if len(cards) == 1 else None
        self.top_choice = choice
        self.announce(Laid(seat, cards, choice))
        if not self.hands[seat]:
            self.out.append(seat)
            self.retire(seat)
            self.announce(WentOut(seat))
        self.pass_turn(choice.select if choice else 1)

    def take(self, seat: int) -> None:
        if not self.pile and len(self.discards) > 2:
            # The top two stay, since a see-through card needs the one under it.
            self.pile = self.rng.shuffled(self.discards[:-2])
            del self.discards[:-2]
            self.announce(Reshuffled(len(self.pile)))
        self.announce(Took(seat, 1 if self.pile else 0))
        if self.pile:
            card = self.pile.pop()
            self.hands[seat].append(card)
            self.tell(seat, Drew(card))
        self.taken = True
        self.ask(seat)

    def pass_turn(self, step: int = 1) -> None:
        self.taken = False
        self.turn = (self.turn + step) % self.seats
        while not self.hands[self.turn]:
            self.turn = (self.turn + step) % self.seats
        if self.decided:
            self.finish()
        else:
            self.ask(self.turn)

    @property
    def decided(self) -> bool:
        return self.hands.count([]) == self.seats - 1

    def timeout(self, seat: int) -> None:
        # The list starts with the move that gives up the fewest cards.
        self.play(seat, self.moves(seat)[0])

    def leave(self, seat: int) -> None:
        # Were these cards set aside, the rest might hold none that forces a put, and never finish.
        self.pile += self.hands[seat]
        self.hands[seat] = []
        self.rng.shuffle(self.pile)
        if seat == self.turn:
            self.withdraw(seat)
            self.pass_turn()
        elif self.decided:
            self.finish()

    def view(self, seat: int | None) -> NopeView:
        return NopeView(
            hand=None if seat is None else self.hands[seat],
            hand_sizes=list(map(len, self.hands)),
            top=self.discards[-1],
            under=self.discards[-2] if len(self.discards) > 1 else None,
            demand=self.demand(),
            pile=len(self.pile),
            turn=self.turn,
            taken=self.taken,
            previous=self.previous,
            last_move=self.last_move,
            out=self.out,
            left=list(self.departed),
            top_choice=self.top_choice,
            under_choice=self.under_choice,
        )

    def scores(self) -> list[int]:
        """How many seats each has outlasted. Leaving counts as going before anyone went out."""
        gone = [*self.departed, *self.out]
        return [gone.index(seat) if seat in gone else len(gone) for seat in range(self.seats)]

    def tiebreaks(self) -> list[int]:
        return list(map(len, self.hands))

    def secrets(self) -> dict[str, list[list[Card]]]:
        return {"hands": self.hands}

    def redeal(self, seat: int | None, rng: Rng) -> None:
        hidden = [self.pile, *(hand for holder, hand in enumerate(self.hands) if holder != seat)]
        unseen = rng.shuffled(card for cards in hidden for card in cards)
        for cards in hidden:
            cards[:] = [unseen.pop() for _ in cards]
        self.rng = rng.fork(str(rng.random()))  # The order of later shuffles is a secret too.

    def imagine(self, seen: Seen) -> None:
        view = msgspec.convert(seen.view, NopeView)
        if not seen.notes:
            hand, opening = self.dealt_hand(seen), self.opening_card(seen)
            seen.notes["story"] = Deduction(
                self.options.rules, seen.seat, self.seats, hand, opening, self.rng.fork("story")
            )
        story: Deduction = seen.notes["story"]
        story.follow(seen.events)
        story.vary()
        own = view.hand or []
        self.hands = [own if seat == seen.seat else story.hand(seat) for seat in range(self.seats)]
        self.pile, self.discards = self.rng.shuffled(story.pile()), story.discards()
        self.top_choice, self.under_choice = view.top_choice, view.under_choice
        self.out, self.previous, self.last_move = view.out, view.previous, view.last_move
        self.taken, self.turn = view.taken, view.turn
        for seat in self.out:
            self.retire(seat)
        self.ask(self.turn)

    def dealt_hand(self, seen: Seen) -> list[Card]:
        events = seen.events
        laid = [card for e in events if e["type"] == "laid" and e["seat"] == seen.seat for card in e["cards"]]
        drawn = [event["card"] for event in events if event["type"] == "drew"]
        ever_held = Counter(msgspec.convert(seen.view["hand"] + laid, list[Card]))
        return list((ever_held - Counter(msgspec.convert(drawn, list[Card]))).elements())

    def opening_card(self, seen: Seen) -> Card | None:
        """No event names it, so it is known only if it still showed at the seat's first turn."""
        kinds = [event["type"] for event in seen.events if event.get("seat", seen.seat) == seen.seat]
        if "reshuffled" in kinds and len(seen.views) <= sum(map(kinds.count, ("laid", "took", "noped"))):
            return None  # Some views are missing, so the first could be from after a reshuffle.
        first = msgspec.convert(seen.views[0], NopeView)
        discards = len(DECKS[self.options.rules]) - first.pile - sum(first.hand_sizes)
        return first.under or first.top if discards <= 2 else None

    def outlook(self) -> list[float]:
        """The worth of each hand, once the demand has gone round to somebody who must serve it."""
        outlook = [sum(map(WORTH.__getitem__, hand)) for hand in self.hands]
        demand, taken = self.demand(), self.taken
        holders = [seat for seat in (*range(self.turn, self.seats), *range(self.turn)) if self.hands[seat]]
        for seat in holders:
            position = Position(self.options.rules, self.hands[seat], demand, taken)
            if position.must_put():
                cheapest = position.moves()[0].cards
                outlook[seat] += LEAD - sum(map(WORTH.__getitem__, cheapest))
                break
            outlook[seat] += not taken
            taken = False
        return outlook
