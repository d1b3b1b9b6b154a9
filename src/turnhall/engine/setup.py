"""All that decides a match before its first command."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from turnhall.engine.errors import Code, GameFault, Refused
from turnhall.engine.game import Game, GameType
from turnhall.engine.options import Options
from turnhall.engine.rng import Rng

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


def seat_counts(rules: GameType, options: Options) -> range:
    try:
        counts = rules.seat_counts(options)
        if not counts:
            raise ValueError("no number of seats is allowed")
    except Exception as error:
        raise GameFault(f"{rules.name} failed in seat_counts") from error
    return counts


def usual_seats(rules: GameType, options: Options) -> int:
    counts = seat_counts(rules, options)
    return min(max(rules.usual_seats, counts[0]), counts[-1])


def check_seats(rules: GameType, options: Options, seats: int, code: Code = Code.BAD_OPTIONS) -> None:
    counts = seat_counts(rules, options)
    if seats not in counts:
        allowed = f"from {counts[0]} up to {counts[-1]}" if len(counts) > 1 else f"exactly {counts[0]}"
        raise Refused(code, f"{rules.name} with these options takes {allowed} players, not {seats}")


def new_setup(rules: GameType, options: Options, seats: int, seed: str, lists: Lists) -> Setup:
    """Every option is written out, so that a later change of default cannot alter a replay."""
    check_seats(rules, options, seats)
    draws = getattr(rules.draw, "__func__", None) is not _NO_DRAW
    drawn = _draw(rules, options, seed, lists) if draws else None
    return Setup(rules.name, rules.version, seats, plain_options(options), seed, drawn)


def _draw(rules: GameType, options: Options, seed: str, lists: Lists) -> Any:
    try:
        return msgspec.json.decode(msgspec.json.encode(rules.draw(options, lists, Rng(seed).fork("draw"))))
    except Exception as error:
        raise GameFault(f"{rules.name} failed in draw") from error


def plain_options(options: Options) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(options))
    return plain
