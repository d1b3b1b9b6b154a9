"""The lines that pass between the runner and a bot's process. docs/guides/bots.md describes them."""

from typing import Any

import msgspec

from turnhall.engine.updates import NO_MOVES

HOST_STARTED = b"started"
"""A Python bot's process prints this before the bot's code runs, and an empty line once it has loaded."""
PLAYS_OUT_OF_TURN = b"out of turn"
"""It prints this in place of the empty line if the bot opts in to such calls."""


class Question(msgspec.Struct, gc=False):
    """The line that a bot reads for each turn."""

    match: int
    finished: list[int]
    seed: str
    game: str
    version: int | None
    options: msgspec.Raw
    seats: int
    seat: int
    view: msgspec.Raw
    events: msgspec.Raw
    moves: msgspec.Raw
    kind: str | None
    seconds: float
    bank_seconds: float
    teams: list[int] | None = None
    forms: msgspec.Raw = NO_MOVES
    optional_moves: msgspec.Raw = NO_MOVES
    clocks: list[float] | None = None
    out_of_turn: bool = False


class Answer(msgspec.Struct, omit_defaults=True, gc=False):
    """The line that a bot prints for each turn."""

    move: Any
    note: str | None = None


class Failure(msgspec.Struct):
    """What a Python bot's process prints in place of an answer if the bot has raised, or has not loaded."""

    error: str
