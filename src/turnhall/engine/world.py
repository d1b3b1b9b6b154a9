"""A match that a bot has imagined, to play on in its head.

It runs the game's own rules as a Match does, but has no clocks, log or viewers, which makes it several
times quicker to copy and to play.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from turnhall.engine.copying import copy_attributes
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import AnyGame, GameType
from turnhall.engine.legality import default_move, has_no_default, plain_move, refuse_unlisted, shown_forms
from turnhall.engine.result import Ending, Result
from turnhall.engine.rng import Rng
from turnhall.engine.stage import Stage
from turnhall.engine.teams import result_of

_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode


def new_game(
    rules: GameType, options: Mapping[str, Any], seats: int, departed: tuple[int, ...], rng: Rng
) -> AnyGame:
    """A game that is not set up, and whose randomness has nothing to do with that of any real match."""
    parsed, stage = msgspec.convert(options, rules.options_type), Stage(seats)
    stage.departed = departed
    own = Rng(f"imagined:{rng.below(2**64)}")
    return rules(parsed, seats, own, rules.draw(parsed, {}, own), stage)


def copy_game(game: AnyGame, rng: Rng) -> AnyGame:
    """The same state without its events, whose luck from now on comes from `rng`."""
    twin, stage = object.__new__(type(game)), game._stage
    memo = {id(game): twin, id(stage): stage.copy(), id(game.options): game.options, id(game.rng): rng}
    copy_attributes(game, twin, memo)
    return twin


class World:
    """Moves go in, and views come out, as plain JSON values. Waits pass by themselves."""

    __slots__ = ("_listed", "_listed_for", "_plain", "_stage", "_steps_left", "game", "result")

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        """The imagined state, secrets and all."""
        self.result: Result | None = None
        self._stage = game._stage
        self._stage.forget_events()
        self._plain = game.move_type in (int, str)
        """Whether the game's moves are JSON values as they are."""
        self._steps_left = game.move_cap()  # No seat can know how many steps the match has taken.
        self._listed_for: int | None = None
        self._listed: Sequence[Any] = ()
        self._settle()

    def copy(self) -> "World":
        """The same world, down to the luck that is still to come. Neither affects the other."""
        twin = object.__new__(World)
        twin.game = copy_game(self.game, self.game.rng.copy())
        twin._stage = twin.game._stage
        twin.result, twin._plain, twin._steps_left = self.result, self._plain, self._steps_left
        twin._listed_for = None
        return twin

    @property
    def awaited(self) -> list[int]:
        """The seats that are to move. There is at least one until there is a result."""
        return sorted(self._stage.prompts)

    def view(self, seat: int | None) -> Any:
        return _decode(self.encoded_view(seat))

    def moves(self, seat: int) -> list[Any]:
        if seat not in self._stage.prompts:
            return []
        self._listed = moves = list(self.game.moves(seat))
        self._listed_for = seat
        return moves.copy() if self._plain else _decode(_encode(moves))

    def forms(self, seat: int) -> list[Any]:
        """The seat's described moves, as `turn.forms` has them. A world has no optional moves."""
        if seat not in self._stage.prompts:
            return []
        return list(_decode(_encode(shown_forms(self.game, seat, self.game.rng.fork("examples")))))

    def move(self, seat: int, move: Any) -> None:
        """Answer the seat's open prompt, or raise Refused."""
        game = self.game
        if seat not in self._stage.prompts:
            why = "the match is over" if self.result else f"seat {seat} is not asked; {self.awaited} are"
            raise Refused(Code.STALE_PROMPT, why)
        if type(move) is not game.move_type:
            try:
                move = msgspec.convert(plain_move(move), game.move_type)
            except (TypeError, msgspec.ValidationError) as error:
                raise Refused(Code.ILLEGAL_MOVE, f"not a move of this game: {error!s:.200}") from None
        moves = self._listed if seat == self._listed_for else game.moves(seat)
        if move not in moves and (reason := refuse_unlisted(game, seat, move, moves)):
            raise Refused(Code.ILLEGAL_MOVE, reason)
        self.play(seat, move)

    # For a search that works with the game's own types, and needs no checks.

    def play(self, seat: int, move: Any) -> None:
        """Make one of `game.moves(seat)`."""
        stage = self._stage
        del stage.prompts[seat]
        self._listed_for = None
        self._steps_left -= 1
        self.game.play(seat, move)
        if stage.finished or stage.departed or not stage.prompts or self._steps_left <= 0:
            self._settle()

    def time_out(self, seat: int) -> None:
        """Let the game act for a seat that is asked, as it does for one that stays silent."""
        self._play_default(seat)
        self._settle()

    def encoded_view(self, seat: int | None) -> bytes:
        return _encode(self.game.view(None if self.game.one_view else seat))

    def _play_default(self, seat: int) -> None:
        if has_no_default(self.game, seat, self.game.rng.copy()):
            self._end("abandoned")
            return
        move = default_move(self.game, seat, self.game.rng)
        del self._stage.prompts[seat]
        self._listed_for = None
        self._steps_left -= 1
        move()

    def _settle(self) -> None:
        """Go on until somebody who is still there is asked, or the match is over."""
        stage = self._stage
        while self.result is None:
            if stage.finished:
                self._end("played")
            elif self._steps_left <= 0:
                self._end("move_cap")
            elif absent := stage.prompts.keys() & stage.departed:
                self._play_default(min(absent))
            elif stage.prompts:
                return
            elif stage.wait:
                stage.wait = None
                self._steps_left -= 1
                self.game.wake()
            else:
                raise ValueError("the game left no prompt or wait open, and did not finish")

    def _end(self, ending: Ending) -> None:
        self._stage.finished = True  # The game may score otherwise once it is over.
        self.result = result_of(self.game, ending)
        self._stage.close()
