"""Everyone bids a hidden card for a prize at once. Equal bids cancel, and the highest left takes it.

Hands and prizes come from one deck, with four each of 1 to 13. A prize scores its number, and a card that was
bid is spent, win or lose. When the hands are empty, the most points win.
"""

from typing import Annotated

from msgspec import Meta

from turnhall import Game, Options, Rng, Seen

CARDS = [*range(1, 14)] * 4


class Settings(Options, frozen=True):
    hand: Annotated[int, Meta(ge=2, le=10, description="Cards for each player, and so rounds.")] = 5


class OutbidGame(Game[Settings, int]):
    name = "outbid"
    title = "Outbid"
    max_seats = 4
    check_reveals = ("event bids.bids", "view.prize")

    def setup(self) -> None:
        self.deck = self.rng.shuffled(CARDS)
        self.hands = [sorted(self.deck.pop() for _ in range(self.options.hand)) for _ in range(self.seats)]
        self.points = [0] * self.seats
        self.offer_prize()

    def offer_prize(self) -> None:
        self.prize = self.deck.pop()
        self.bids: dict[int, int] = {}
        for seat in range(self.seats):
            self.ask(seat, "bid", sealed=True)

    def moves(self, seat: int) -> list[int]:
        return sorted(set(self.hands[seat]))

    def refuse_move(self, seat: int, move: int) -> str:
        return f"you hold no {move}"

    def play(self, seat: int, move: int) -> None:
        self.hands[seat].remove(move)
        self.bids[seat] = move
        if self.awaited:
            return
        bids = [self.bids[bidder] for bidder in range(self.seats)]
        alone = [bid for bid in bids if bids.count(bid) == 1]
        self.announce({"type": "bids", "bids": bids, "prize": self.prize})
        if alone:
            winner = bids.index(max(alone))
            self.points[winner] += self.prize
            self.announce({"type": "won", "seat": winner, "prize": self.prize})
        if self.hands[0]:
            self.offer_prize()
        else:
            self.finish()

    def view(self, seat: int | None) -> dict[str, object]:
        return {
            "prize": self.prize,
            "points": self.points,
            "hand": None if seat is None else self.hands[seat],
        }

    def scores(self) -> list[int]:
        return self.points

    def redeal(self, seat: int | None, rng: Rng) -> None:
        rivals = [rival for rival in range(self.seats) if rival != seat]
        for rival in rivals:
            self.deck += self.hands[rival] + ([self.bids[rival]] if rival in self.bids else [])
        rng.shuffle(self.deck)
        for rival in rivals:
            self.hands[rival] = sorted(self.deck.pop() for _ in self.hands[rival])
            if rival in self.bids:
                self.bids[rival] = self.deck.pop()

    def imagine(self, seen: Seen) -> None:
        hand, prize, self.points = seen.view["hand"], seen.view["prize"], seen.view["points"]
        spent = [card for e in seen.events if e["type"] == "bids" for card in (e["prize"], *e["bids"])]
        self.deck = CARDS.copy()
        for card in (*hand, prize, *spent):
            self.deck.remove(card)
        self.hands = [hand if s == seen.seat else [self.deck.pop() for _ in hand] for s in range(self.seats)]
        self.deck.append(prize)
        self.offer_prize()
        self.redeal(seen.seat, self.rng)
