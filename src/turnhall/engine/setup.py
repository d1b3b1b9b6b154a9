"""All that decides a match before its first command."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from turnhall.engine.errors import GAME_ERRORS, Code, GameFault, Refused
from turnhall.engine.game import Game, GameType
from turnhall.engine.options import Options
from turnhall.engine.rng import Rng
from turnhall.engine.stage import Stage
from turnhall.engine.updates import as_plain

Lists = Mapping[str, Sequence[str]]
_NO_DRAW = vars(Game)["draw"].__func__


class Setup(msgspec.Struct, frozen=True, omit_defaults=True):
    """With the log, this is the whole match. The seed and what was drawn are secret until it ends."""

    game: str
    version: int
    seats: int
    options: dict[str, Any]
    seed: str
    drawn: Any = None
    max_steps: int | None = None
    """The server's limit on a match's length, which lowers a higher `move_cap`."""


def seat_counts(rules: GameType, options: Options) -> range:
    try:
        counts = rules.seat_counts(options)
        if not counts:
            raise ValueError("no number of seats is allowed")
    except GAME_ERRORS as error:
        raise GameFault(f"{rules.name} failed in seat_counts") from error
    return counts


def allowed_count(counts: range, wanted: int) -> int:
    """The smallest table that seats so many, or else the largest that there is."""
    return counts[min(bisect_left(counts, wanted), len(counts) - 1)]


def usual_seats(rules: GameType, options: Options, preferred: int | None = None) -> int:
    """The preferred size, or else the game's usual one, as far as these options allow."""
    return allowed_count(seat_counts(rules, options), preferred or rules.usual_seats)


def check_seats(rules: GameType, options: Options, seats: int, code: Code = Code.BAD_OPTIONS) -> None:
    counts = seat_counts(rules, options)
    if seats not in counts:
        raise Refused(code, f"{rules.name} with these options takes {_in_words(counts)} players, not {seats}")


def _in_words(counts: range) -> str:
    if len(counts) == 1:
        return f"exactly {counts[0]}"
    if counts.step == 1:
        return f"from {counts[0]} up to {counts[-1]}"
    return f"{', '.join(map(str, counts[:-1]))} or {counts[-1]}"


def check_length(rules: GameType, options: Options, seats: int, max_steps: int) -> None:
    """Refuse options that ask for a longer match than a server allows.

    A cap that is past the limit whatever the options only means that the game sets none of its own.
    """
    cap = _cap_before_setup(rules, options, seats)
    if cap > max_steps and cap > _cap_before_setup(rules, rules.options_type(), seats):
        raise Refused(
            Code.BAD_OPTIONS,
            f"with these options a match of {seats} could take {cap:,} steps, and the limit is {max_steps:,}",
            "too_long",
        )


def _cap_before_setup(rules: GameType, options: Options, seats: int) -> float:
    """Returns 0 if the cap depends on the deal. Such a match still ends at the limit."""
    try:
        return max(rules(options, seats, Rng(""), None, Stage(seats)).move_cap(), 0)
    except GAME_ERRORS:
        return 0


def new_setup(
    rules: GameType, options: Options, seats: int, seed: str, lists: Lists, max_steps: int | None = None
) -> Setup:
    """Every option is written out, so that a later change of default cannot alter a replay."""
    check_seats(rules, options, seats)
    draws = getattr(rules.draw, "__func__", None) is not _NO_DRAW
    drawn = _draw(rules, options, seed, lists) if draws else None
    return Setup(rules.name, rules.version, seats, plain_options(options), seed, drawn, max_steps)


def _draw(rules: GameType, options: Options, seed: str, lists: Lists) -> Any:
    try:
        return as_plain(rules.draw(options, lists, Rng(seed).fork("draw")))
    except GAME_ERRORS as error:
        raise GameFault(f"{rules.name} failed in draw") from error


def plain_options(options: Options) -> dict[str, Any]:
    plain: dict[str, Any] = as_plain(options)
    return plain
