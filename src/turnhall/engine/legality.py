"""What a real match and an imagined one both ask of a game about the answer to a prompt."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import msgspec

from turnhall.engine.errors import Code, Refusal
from turnhall.engine.forms import Between, Described, Form, draw
from turnhall.engine.game import AnyGame, Game, GameType
from turnhall.engine.rng import Rng
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import ShownForm

_EXAMPLES = 3
_TRIES = 300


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


def why_stale(answered: int, ack: int | None, prompt: Prompt | None) -> str:
    """Word the refusal of a move that names another prompt than the seat's open one."""
    if answered == ack:
        return f"prompt {answered} has been answered already"
    if prompt is None:
        return f"prompt {answered} is not open, and it is not your turn"
    return f"prompt {answered} is not open; yours is {prompt.id}"


def typed_move(move: Any, move_type: Any) -> Any:
    """A move of plain values as the game's own type."""
    try:
        return msgspec.convert(move, move_type)
    except msgspec.ValidationError as error:
        raise Refusal(Code.ILLEGAL_MOVE, f"not a move of this game: {error!s:.200}") from None


def describes_moves(rules: GameType) -> bool:
    return rules.described_moves is not Game.described_moves


def own_descriptions(game: AnyGame, seat: int) -> list[Described]:
    """The game's described moves, less those with an empty range."""
    return [one for one in game.described_moves(seat) if one]


def _shown_descriptions(game: AnyGame, seat: int) -> list[Described]:
    """A free prompt takes any move of the game's type, so unless that is text, the type describes it."""
    described = own_descriptions(game, seat)
    if game._stage.prompts[seat].free and not described and not _asks_for_text(game, seat):
        return [Form(game.move_type)]
    return described


def _asks_for_text(game: AnyGame, seat: int) -> bool:
    """A game that has other moves too asks for text by suggesting only the empty one."""
    return game.move_type in (str, Any) or list(game.moves(seat)) == [""]


def refuse_unlisted(game: AnyGame, seat: int, move: Any, moves: Sequence[Any]) -> str | None:
    """Why a move that is not among `moves` is illegal. None for another spelling, or a described move."""
    if game.listed_form(move) in moves:
        return None
    described = own_descriptions(game, seat)
    ranges = [one for one in described if isinstance(one, Between)]
    if any(one.fits(move) for one in ranges):
        return None
    misfits = [one.misfit(move) for one in described if isinstance(one, Form) and one.has_kind(move)]
    reason = game.refuse_move(seat, move)
    if game._stage.prompts[seat].free or None in misfits:
        return reason
    if ranges and type(move) is int:
        misfits = [f"it must be {' or '.join(map(str, ranges))}"]
    return reason or next(iter(misfits), "that is not one of the legal moves")


def examples_of(game: AnyGame, seat: int, described: Described, rng: Rng) -> Iterator[Any]:
    """Random legal moves that fit the description. There may be none, if few of its values are legal."""
    schema = described.schema()
    for _ in range(_TRIES):
        try:
            move = msgspec.convert(draw(schema, rng), game.move_type)
        except msgspec.ValidationError:
            continue
        if refuse_unlisted(game, seat, move, ()) is None:
            yield move


def shown_forms(game: AnyGame, seat: int, rng: Rng) -> list[ShownForm]:
    """Only the game can tell which values of a type are legal, so a form comes with a few that are."""
    return [
        ShownForm(one.schema())
        if isinstance(one, Between)
        else ShownForm(one.schema(), list(islice(examples_of(game, seat, one, rng), _EXAMPLES)))
        for one in _shown_descriptions(game, seat)
    ]


def random_moves(game: AnyGame, seat: int, rng: Rng) -> list[Any]:
    """The listed moves, and one for each of the game's own descriptions."""
    drawn = (islice(examples_of(game, seat, one, rng), 1) for one in own_descriptions(game, seat))
    return [*game.moves(seat), *(move for one in drawn for move in one)]


def default_move(game: AnyGame, seat: int, rng: Rng) -> Callable[[], None]:
    """What acts for a silent seat. Get it while the prompt is open, and call it once that is closed."""
    if describes_moves(type(game)) and type(game).timeout is Game.timeout:
        return partial(game.play, seat, game.rng.choice(random_moves(game, seat, rng)))
    return partial(game.timeout, seat)


def has_no_default(game: AnyGame, seat: int, rng: Rng) -> bool:
    """Free text has none, unless the game supplies one. Nor has a form of which no example can be found."""
    is_open_ended = game._stage.prompts[seat].free or describes_moves(type(game))
    return is_open_ended and type(game).timeout is Game.timeout and not random_moves(game, seat, rng)
