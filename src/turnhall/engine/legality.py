"""What a real match and an imagined one both ask of a game about the answer to a prompt."""

from collections.abc import Sequence
from typing import Any

import msgspec

from turnhall.engine.game import AnyGame, Game


def _from_array(value: Any) -> Any:
    """The numbers and arrays of NumPy and its kin all turn into Python's by this method."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"a move must be made of JSON values, and not of {type(value).__name__}")
    return value.tolist()


_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder(enc_hook=_from_array).encode


def plain_move(move: object) -> Any:
    """A bot's move as it would arrive over a wire."""
    return _decode(_encode(move))


def refuse_unlisted(game: AnyGame, seat: int, move: Any, moves: Sequence[Any]) -> str | None:
    """Why a move that is not among `moves` is illegal. None for another spelling, or fitting free text."""
    if game.listed_form(move) in moves:
        return None
    reason = game.refuse_move(seat, move)
    return reason or (None if game._stage.prompts[seat].free else "that is not one of the legal moves")


def has_no_default(game: AnyGame, seat: int) -> bool:
    """Free text has none, unless the game supplies one."""
    return game._stage.prompts[seat].free and type(game).timeout is Game.timeout and not game.moves(seat)
