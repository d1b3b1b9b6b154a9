"""Nope in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from turnhall import TextBoard, Turn
from turnhall.games.nope.cards import Card, Demand

_MOST_LISTED = 24


def _spell(cards: Sequence[Any]) -> str:
    return ", ".join(str(msgspec.convert(card, Card)) for card in cards)


class NopeText(TextBoard):
    """Shows the demand and the hand, and reads a set of cards by their letters."""

    def draw(self, view: Any, seat: int | None) -> str:
        sizes = ", ".join(f"{name} {size}" for name, size in zip(self.names, view["hand_sizes"], strict=True))
        lines = [
            f"Cards held: {sizes}",
            f"On top: {_spell([view['top']])}. Wanted: {msgspec.convert(view['demand'], Demand)}.",
        ]
        if view["hand"]:
            cards = (f"{_letter(index)}) {_spell([card])}" for index, card in enumerate(view["hand"]))
            lines.append(f"Your hand: {'  '.join(cards)}")
        return "\n".join(lines)

    def tell(self, event: Mapping[str, Any]) -> str:
        if event["type"] == "drew":
            return f"You draw {_spell([event['card']])}."
        if event["type"] == "reshuffled":
            return "The discards are shuffled into a new pile."
        if event["type"] == "took" and not event["count"]:
            return f"{self.names[event['seat']]} finds no card to take."
        deeds = {"took": "takes a card", "noped": "says nope", "went_out": "has no cards left, and is out"}
        return f"{self.names[event['seat']]} {deeds.get(event['type']) or 'lays ' + _spell(event['cards'])}."

    def label(self, move: Any, turn: Turn) -> str:
        if move["type"] != "put":
            return "take a card" if move["type"] == "take" else "say nope"
        if "select" not in move:
            return f"lay {_spell(move['cards'])}"
        wanted = f"{move['selectValue']} {move.get('selectedColor') or move['cards'][0]['color']}"
        whom = "next" if move["select"] == 1 else "previous"
        return f"lay {_spell(move['cards'])}: ask the {whom} player for {wanted}"

    def ask(self, turn: Turn) -> str:
        # Sets can be too many to read, and can always be named by their letters.
        singles = sum(len(move.get("cards", ())) <= 1 for move in turn.moves)
        listed = msgspec.structs.replace(turn, moves=turn.moves[: max(singles, _MOST_LISTED)])
        return super().ask(listed).removesuffix("): ") + ", or your cards' letters with the top one last): "

    def read(self, text: str, turn: Turn) -> Any:
        hand = {_letter(index): card for index, card in enumerate(turn.view["hand"])}
        letters = text.lower().replace(",", " ").split()
        if all(letter in hand for letter in letters):
            return {"type": "put", "cards": [hand[letter] for letter in dict.fromkeys(letters)]}
        return super().read(text, turn)


def _letter(index: int) -> str:
    """Name the cards of a hand a to z, then aa, bb and so on."""
    return chr(ord("a") + index % 26) * (index // 26 + 1)
