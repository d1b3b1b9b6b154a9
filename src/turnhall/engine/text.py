"""A game's board for the terminal. The default one works for any game."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

if TYPE_CHECKING:
    from turnhall.engine.bots import Turn


class TextBoard:
    """One is made for each match. Like a bot, it sees only plain views and events."""

    keys: ClassVar[Mapping[str, Any]] = {}
    """Moves by single key, for a game too quick to type. The arrows are `up`, `down`, `left` and `right`."""

    def __init__(self, names: Sequence[str], options: Mapping[str, Any]) -> None:
        self.names = names
        self.options = options

    def draw(self, view: Any, seat: int | None) -> str:
        if isinstance(view, dict):
            return "\n".join(f"{name}: {spell(value)}" for name, value in view.items())
        return spell(view)

    def tell(self, event: Mapping[str, Any]) -> str | None:
        """A line about one of the game's own events, or None to pass over it."""
        actor = self.names[event["seat"]] if event.get("seat") in range(len(self.names)) else None
        told = ("type", "seat") if actor else ("type",)
        details = ", ".join(f"{name} {spell(value)}" for name, value in event.items() if name not in told)
        deed = " ".join(filter(None, [actor, str(event.get("type", "event"))]))
        return f"{deed}: {details}" if details else deed

    def label(self, move: Any, turn: "Turn") -> str:
        return spell(move)

    def ask(self, turn: "Turn") -> str:
        """The question, which ends where the player starts to type."""
        question = f"Your {turn.kind or 'move'}"
        if not turn.moves:
            return f"{question}: "
        if _typed_as_they_are(turn.moves):
            return f"{question} ({', '.join(map(spell, turn.moves))}): "
        choices = [f"{number:>3}  {self.label(move, turn)}\n" for number, move in enumerate(turn.moves, 1)]
        return f"{''.join(choices)}{question} (1 to {len(turn.moves)}): "

    def read(self, text: str, turn: "Turn") -> Any:
        """The move that was typed. A ValueError asks again; whether it is legal is for the server to say."""
        if _typed_as_they_are(turn.moves):
            listed = {spell(move): move for move in turn.moves}
            return listed[text] if text in listed else _guess(text, turn)
        if text.isdecimal() and 1 <= int(text) <= len(turn.moves):
            return turn.moves[int(text) - 1]
        raise ValueError(f"type a number from 1 to {len(turn.moves)}")


def spell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _typed_as_they_are(moves: Sequence[Any]) -> bool:
    return all(isinstance(move, int | str) for move in moves)


def _guess(text: str, turn: "Turn") -> Any:
    if not turn.moves or isinstance(turn.moves[0], str):
        return text
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        raise ValueError("that is not one of the moves") from None
