"""Where the hidden cards could lie, given all that one seat has seen.

Counting cards is not enough. A player who takes or says nope shows that their hand could not serve the
demand, and a card from the discards can be in a hand only if it was drawn after they were reshuffled.

So this keeps one whole story of the match: which card came off the pile at each draw. A *fault* is a
step that the story cannot explain, such as a card laid that its player never got. Each event may add
faults, and cards of the same shuffle are swapped until none is left. Further swaps that add no fault give
other stories, which is how each imagined world comes to be different.

In a match of hundreds of moves few stories are left, and a bot's clock may not allow finding one. A demand
of long ago then stays unexplained for a while, and is tried again for each later world.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import msgspec

from turnhall import Rng
from turnhall.games.nope.cards import DECKS, Card, Choice, RuleSet, demand_after, demand_of
from turnhall.games.nope.legality import Position
from turnhall.games.nope.moves import Put, Take
from turnhall.games.nope.packed import CARDS, COPIES, PACKED, PackedDemand, packed_demand, unpack
from turnhall.games.nope.views import Laid

_REPAIRS = 300
"""Swaps that are tried for a new fault, after which only grave faults are mended."""
_LATER_REPAIRS = 30
"""Swaps that each new world spends on the faults that were left."""
_MOST_REPAIRS = 1500
_URGENCY = 8
"""A grave fault then weighs as much as this many others."""
_RECENT_STEPS = 8
_UPHILL_ODDS = 64
_SWAPS_FOR_A_CARD = 3


@dataclass(eq=False, slots=True)
class _Place:
    """A place in a shuffled pile, and the card that the story puts there."""

    shuffle: int
    card: int
    origin: int
    """The shuffle in which the card was lost sight of. It is an earlier one for an unseen opening card."""
    record: "_Record | None" = None
    """Who drew it."""
    step: int = 0


class _Record:
    """What one player drew, laid and could not serve, in order."""

    def __init__(self, deduction: "Deduction") -> None:
        self.deduction = deduction
        self.steps: list[_Place | int | PackedDemand | Put | Take] = []
        """A Put or a Take is a move on an opening card that the viewer never saw."""
        self.places: list[_Place] = []
        self.hands = [0]
        """The hand before each step, and after the last."""
        self.faults: list[int] = []

    def add(self, step: _Place | int | PackedDemand | Put | Take) -> None:
        if isinstance(step, _Place):
            step.record, step.step = self, len(self.steps)
            self.places.append(step)
        self.steps.append(step)
        self.retrace(len(self.steps) - 1)

    def retrace(self, start: int, most_faults: float = inf) -> bool:
        """Work out the hands and faults from this step on, into new lists. Gives up past `most_faults`."""
        hand, hands = self.hands[start], []
        faults = [fault for fault in self.faults if fault < start]
        for index, step in enumerate(self.steps[start:], start):
            if type(step) is _Place:
                hand += step.card
            elif type(step) is int and hand & COPIES[step]:
                hand -= step
            elif (
                step.forces(hand)
                if type(step) is PackedDemand
                else type(step) is int or not self.deduction.fits_opening(step, hand)
            ):
                faults.append(index)
                if len(faults) > most_faults:
                    return False
            hands.append(hand)
        self.hands, self.faults = self.hands[: start + 1] + hands, faults
        return True

    def grave_faults(self) -> list[int]:
        """No world may have a card laid and never held, or a recent demand passed that was servable."""
        recent = len(self.steps) - _RECENT_STEPS
        return [fault for fault in self.faults if fault >= recent or type(self.steps[fault]) is int]

    def holding(self, cards: int, before: int) -> list[_Place]:
        """The places that may have given the hand these cards, by this step."""
        return [place for place in self.places if place.step < before and cards & COPIES[place.card]]


class Deduction:
    """One seat's story of a match. `follow` brings it up to date, and `vary` makes it another."""

    def __init__(
        self, rules: RuleSet, seat: int, seats: int, hand: Sequence[Card], opening: Card | None, rng: Rng
    ) -> None:
        """`hand` is the seat's own as it was dealt, and `opening` is None if the seat never saw that card."""
        self._rules = rules
        self._seat = seat
        self._rng = rng
        self._read = 0
        self._discards = [opening]
        self._top_choice: Choice | None = None
        self._demand = opening and demand_of(opening)
        self._unseen = Counter(DECKS[rules]) - Counter([*hand, *filter(None, [opening])])
        self._sizes = {rival: len(hand) for rival in range(seats) if rival != seat}
        self._shuffle = 0
        self._begin_story()

    def hand(self, rival: int) -> list[Card]:
        return unpack(self._records[rival].hands[-1])

    def pile(self) -> list[Card]:
        return [CARDS[place.card] for place in self._pile]

    def discards(self) -> list[Card]:
        guessed = [CARDS[self._opening.card]] if self._opening else []
        return [*guessed, *filter(None, self._discards)]

    def fits_opening(self, move: object, hand: int) -> bool:
        if self._opening is None:
            return True
        demand = demand_of(CARDS[self._opening.card])
        if isinstance(move, Put):
            return Position(self._rules, move.cards, demand, False).refusal(move) is None
        return not packed_demand(self._rules, demand).forces(hand)

    def follow(self, events: Sequence[Mapping[str, Any]]) -> None:
        """Take in those of the match's events that are new."""
        for event in events[self._read :]:
            self._hear(event)
        self._read = len(events)

    def vary(self) -> None:
        rng = self._rng
        held = [self._opening] if self._opening else []
        for record in self._records.values():
            held += record.holding(record.hands[-1], len(record.steps))
        for place in held * _SWAPS_FOR_A_CARD:
            self._swap(place, rng.choice(self._places[place.shuffle]), 0, _URGENCY)
        self._repair(_LATER_REPAIRS)

    def _begin_story(self) -> None:
        """Deal the unseen cards at random. All that is known of them, but for which they are, is dropped."""
        self._places: dict[int, list[_Place]] = {}
        self._pile = self._shuffled(self._unseen.elements())
        self._opening: _Place | None = None
        if self._discards[0] is None:
            self._opening = next(place for place in self._pile if CARDS[place.card].type == "number")
            self._pile.remove(self._opening)
        self._records = {rival: _Record(self) for rival in self._sizes}
        self._faulty: list[_Record] = []
        for rival, size in self._sizes.items():
            for _ in range(size):
                self._records[rival].add(self._pile.pop())

    def _shuffled(self, cards: Iterable[Card]) -> list[_Place]:
        self._shuffle = shuffle = self._shuffle + 1
        self._places[shuffle] = [_Place(shuffle, PACKED[card], shuffle) for card in self._rng.shuffled(cards)]
        return self._places[shuffle].copy()

    def _hear(self, event: Mapping[str, Any]) -> None:
        rival = event.get("seat", self._seat)
        record = self._records.get(rival)
        match event["type"]:
            case "took" | "noped" if record:
                record.add(packed_demand(self._rules, self._demand) if self._demand else Take())
                if event.get("count"):
                    record.add(self._pile.pop())
                    self._sizes[rival] += 1
            case "drew":
                # The viewer's own card is told as a player of its own, who draws it and shows it at once.
                card, record = msgspec.convert(event["card"], Card), _Record(self)
                record.add(self._pile.pop())
                record.add(PACKED[card])
                self._unseen[card] -= 1
            case "laid":
                self._lay(msgspec.convert(event, Laid), record)
            case "reshuffled":
                self._reshuffle()
            case "left":  # Their cards are shuffled into the pile, where no story can follow them.
                self._sizes[rival] = 0
                self._begin_story()
                return
        if record and record.grave_faults():
            self._faulty.append(record)
            self._repair(_REPAIRS)

    def _lay(self, laid: Laid, record: _Record | None) -> None:
        if record:
            if self._demand is None:
                record.add(Put(laid.cards, *(msgspec.structs.astuple(laid.choice) if laid.choice else ())))
            for card in laid.cards:
                record.add(PACKED[card])
            self._unseen.subtract(laid.cards)
            self._sizes[laid.seat] -= len(laid.cards)
        self._demand = demand_after(laid.cards, laid.choice, self._discards[-1], self._top_choice)
        self._discards += laid.cards
        self._top_choice = laid.choice

    def _reshuffle(self) -> None:
        known = list(filter(None, self._discards[:-2]))
        del self._discards[:-2]
        self._unseen.update(known)
        self._pile = self._shuffled(known)
        if opening := self._opening:
            self._places[opening.shuffle].remove(opening)
            opening.shuffle, self._opening = self._shuffle, None
            self._places[self._shuffle].append(opening)
            self._pile.insert(self._rng.below(len(self._pile) + 1), opening)

    def _repair(self, tries: int) -> None:
        rng = self._rng
        for done in range(_MOST_REPAIRS):
            self._faulty = [record for record in dict.fromkeys(self._faulty) if record.faults]
            urgent = done >= tries
            faults = [
                (r, fault) for r in self._faulty for fault in (r.grave_faults() if urgent else r.faults)
            ]
            if not faults:
                return
            # A swap that makes things worse is sometimes the only way on.
            more_faults = 0 if rng.below(_UPHILL_ODDS) else 1
            self._swap(*self._remedy(*rng.choice(faults)), more_faults, _URGENCY * urgent)
        self._begin_story()  # A bot has a clock, so the search for a story cannot go on without end.

    def _remedy(self, record: _Record, fault: int) -> tuple[_Place, _Place]:
        """Two places whose swap might mend one of the record's faults."""
        rng = self._rng
        step, hand = record.steps[fault], record.hands[fault]
        suspects = record.holding(hand & step.serving if type(step) is PackedDemand else hand, fault)
        if self._opening and isinstance(step, Put | Take) and rng.below(2):
            suspects = [self._opening]
        elif not suspects or not rng.below(3):
            suspects = record.holding(-1, fault)[-1 - rng.below(len(record.places)) :]
        place = rng.choice(suspects)
        if type(step) is int and rng.below(4):
            others = [other for places in self._places.values() for other in places if other.card == step]
        elif len(record.places) > 1 and rng.below(2):
            others = record.places
        else:
            others = self._places[rng.choice([place.shuffle, place.origin])]
        return place, rng.choice(others)

    def _swap(self, one: _Place, other: _Place, more_faults: int, urgency: int) -> None:
        """Swap two cards if they could be mistaken for each other, unless it adds too many faults."""
        if one.shuffle != other.shuffle and one.origin != other.origin:
            return
        starts: dict[_Record, int] = {}
        for place, card in ((one, other.card), (other, one.card)):
            if place is self._opening:
                if CARDS[card].type != "number":
                    return
                starts |= dict.fromkeys(self._records.values(), 0)
            elif place.record:
                starts[place.record] = min(place.step, starts.get(place.record, place.step))
        before = [(record, record.hands, record.faults) for record in starts]

        def cost() -> int:
            return sum(len(r.faults) + (urgency and urgency * len(r.grave_faults())) for r in starts)

        allowed = cost() + more_faults
        one.card, other.card = other.card, one.card
        if all(record.retrace(start, allowed) for record, start in starts.items()) and cost() <= allowed:
            one.origin, other.origin = other.origin, one.origin
            self._faulty += [record for record in starts if record.faults]
            return
        one.card, other.card = other.card, one.card
        for record, hands, faults in before:
            record.hands, record.faults = hands, faults
