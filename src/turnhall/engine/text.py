"""A game's board for the terminal. The default one works for any game."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from turnhall.engine.forms import Schema
from turnhall.engine.options import describe_schema
from turnhall.engine.text_forms import is_one_value, read_value
from turnhall.engine.text_forms import spell as spell

if TYPE_CHECKING:
    from turnhall.engine.bots import Turn


class FillIn(msgspec.Struct, frozen=True):
    """What `read` returns in place of a move, to have the terminal ask for it field by field."""

    schema: Schema


class TextBoard:
    """One is made for each match. Like a bot, it sees only plain views and events."""

    keys: ClassVar[Mapping[str, Any]] = {}
    """Moves by single key, for a game too quick to type. The arrows are `up`, `down`, `left` and `right`."""

    def __init__(self, names: Sequence[str], options: Mapping[str, Any]) -> None:
        self.names = names
        self.options = options

    def draw(self, view: Any, seat: int | None) -> str:
        if isinstance(view, dict):
            return "\n".join(
                f"{name}:{self._table(value) or ' ' + spell(value)}" for name, value in view.items()
            )
        return spell(view)

    def _table(self, rows: Any) -> str:
        """Several objects with the same plain fields, in columns. Anything else gives nothing."""
        if not (isinstance(rows, list) and len(rows) > 1 and all(_is_row(row, rows[0]) for row in rows)):
            return ""
        cells = [list(rows[0]), *([self._cell(*field) for field in row.items()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "".join(f"\n  {' '.join(map(str.ljust, row, widths))}".rstrip() for row in cells)

    def _cell(self, name: str, value: Any) -> str:
        is_seat = name == "seat" and type(value) is int and value in range(len(self.names))
        return self.names[value] if is_seat else spell(value) or "."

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
        if not (turn.moves or turn.forms):
            return f"{question}: "
        if typed_as_they_are(turn):
            return f"{question} ({', '.join([*map(spell, turn.moves), *map(_form_label, turn.forms)])}): "
        labels = [*(self.label(move, turn) for move in turn.moves), *map(_form_label, turn.forms)]
        choices = [f"{number:>3}  {label}\n" for number, label in enumerate(labels, 1)]
        return f"{''.join(choices)}{question} (1 to {len(labels)}{', or JSON' * bool(turn.forms)}): "

    def read(self, text: str, turn: "Turn") -> Any:
        """The move that was typed. A ValueError asks again; whether it is legal is for the server to say."""
        if typed_as_they_are(turn):
            listed = {spell(move): move for move in turn.moves}
            return listed[text] if text in listed else _guess(text, turn)
        choices = [*turn.moves, *(FillIn(form["schema"]) for form in turn.forms)]
        if text.isdecimal() and 1 <= int(text) <= len(choices):
            return choices[int(text) - 1]
        if turn.forms and text.startswith(("{", "[")):
            return read_json(text)
        raise ValueError(f"type a number from 1 to {len(choices)}")


def read_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("that cannot be read as JSON") from None


def _is_row(row: Any, first: Any) -> bool:
    is_alike = isinstance(row, dict) and row and list(row) == list(first)
    return bool(is_alike) and not any(isinstance(value, dict | list) for value in row.values())


def _form_label(form: Mapping[str, Any]) -> str:
    schema = form["schema"]
    if is_one_value(schema):
        return ": ".join(filter(None, [schema.get("title"), describe_schema(schema)]))
    return f"{schema.get('title', 'another move')}, to fill in"


def typed_as_they_are(turn: "Turn") -> bool:
    """If not, the default board gives the moves numbers."""
    are_plain = all(isinstance(move, int | str) for move in turn.moves)
    return are_plain and all(is_one_value(form["schema"]) for form in turn.forms)


def _guess(text: str, turn: "Turn") -> Any:
    if turn.forms:
        listed = [{"enum": turn.moves}] if turn.moves else []
        return read_value(text, {"anyOf": [*listed, *(form["schema"] for form in turn.forms)]})
    if not turn.moves or isinstance(turn.moves[0], str):
        return text
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        raise ValueError("that is not one of the moves") from None
