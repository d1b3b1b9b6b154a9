"""Cards and moves as the wire spells them. Whether a move is legal is for the hall to say."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from turnhall import limits
from turnhall.games.nope.cards import Card, Choice
from turnhall.games.nope.moves import Move, Put, SayNope, Take
from turnhall.gateways.nope.dialects import Dialect

Json = dict[str, Any]


class _NamedCard(msgspec.Struct, rename="camel"):
    """A card as a client describes it, perhaps with some fields left out."""

    type: str
    color: str | None = None
    value: float | None = None
    select: Any = None
    select_value: Any = None
    selected_color: Any = None


class _Answer(msgspec.Struct):
    """A client's answer to `game:makeMove`."""

    type: Literal["put", "take", "nope"]
    card1: _NamedCard | None = None
    card2: _NamedCard | None = None
    card3: _NamedCard | None = None


def write_card(card: Card, dialect: Dialect, choice: Choice | None = None) -> Json:
    written = {
        "type": card.type,
        "color": dialect.wild_color if card.type in ("joker", "reboot") else card.color,
        "value": dialect.joker_value if card.type == "joker" else card.value,
    }
    if choice is None:
        return written
    return written | {
        "select": choice.select,
        "selectValue": choice.select_value,
        "selectedColor": choice.selected_color,
    }


def write_laid(move: Move, dialect: Dialect) -> list[Json]:
    choice = move.choice if isinstance(move, Put) else None
    return [write_card(card, dialect, choice) for card in move.cards]


def write_move(move: Move, reason: str, dialect: Dialect) -> Json:
    first, second, third, *_ = *write_laid(move, dialect), None, None, None
    kind = move.__struct_config__.tag
    return {"type": kind, "card1": first, "card2": second, "card3": third, "reason": reason}


def read_move(answer: object, hand: Sequence[Card]) -> Move | None:
    """Return None if the answer is malformed, or does not say which cards of the hand it means."""
    try:
        parsed = msgspec.convert(answer, _Answer)
        slots = [parsed.card1, parsed.card2, parsed.card3]
        named = [card for card in slots if card]
        if slots[: len(named)] != named:
            return None
        cards = tuple(_find(card, hand) for card in named)
        if parsed.type != "put":
            return Take(cards) if parsed.type == "take" else SayNope(cards)
        if not Put(cards).selects:
            return Put(cards)
        color = named[0].selected_color if cards[0].color == "multi" else None
        chosen = {"select": named[0].select, "selectValue": named[0].select_value, "selectedColor": color}
        choice = msgspec.convert(chosen, Choice)
        return Put(cards, choice.select, choice.select_value, choice.selected_color)
    except ValueError:
        return None


def _find(named: _NamedCard, hand: Sequence[Card]) -> Card:
    (only,) = {
        card
        for card in hand
        if card.type == named.type and named.color in (None, card.color) and named.value in (None, card.value)
    }
    return only


def read_reason(answer: object) -> str:
    reason = answer.get("reason") if isinstance(answer, dict) else None
    parts = reason if isinstance(reason, list) else [reason]
    text = " ".join(part for part in parts if isinstance(part, str))
    # JSON can spell half a surrogate pair, which cannot be stored.
    return text[: limits.NOTE_CHARACTERS].encode(errors="replace").decode()
