"""The parts of a bot's turn that only some games have: described moves, optional moves and clocks."""

import msgspec
from msgspec import Raw

from turnhall.engine.legality import describes_moves
from turnhall.engine.match import Match
from turnhall.engine.updates import NO_MOVES, SeatClock, ShownOptional, Update

_decode_optional = msgspec.json.Decoder(ShownOptional).decode


class Extras(msgspec.Struct, omit_defaults=True, gc=False):
    """They have the names that a `Turn` and a program's line give them."""

    forms: Raw = NO_MOVES
    optional_moves: Raw = NO_MOVES
    clocks: list[float] | None = None
    out_of_turn: bool = False


def may_have_extras(match: Match) -> bool:
    """If not, only a free prompt has any. Drivers ask this once, to keep the other moves quick."""
    return match.shows_more or describes_moves(match.rules)


def extras_of(match: Match, seat: int, now: float) -> Extras | None:
    """What the seat's update would say, or None if there is nothing to add."""
    is_asked = seat in match.stage.prompts
    forms = match.forms(seat) if is_asked else NO_MOVES
    if not (forms or match.shows_more):
        return None
    clocks = match.banks.clocks(match.stage, now) if match.banks and not match.banks.secret else None
    return Extras(forms, optional_moves_of(match, seat), _seconds(clocks), not is_asked)


def extras_in(update: Update, waited: float) -> Extras | None:
    """`waited` is the time since the update came."""
    prompt, optional = update.prompt, update.optional
    forms = prompt.forms if prompt else NO_MOVES
    if not (forms or optional or update.clocks):
        return None
    return Extras(
        forms, optional.moves if optional else NO_MOVES, _seconds(update.clocks, waited), not prompt
    )


def optional_moves_of(match: Match, seat: int) -> Raw:
    shown = match.shown_optional(seat)
    return _decode_optional(shown).moves if shown else NO_MOVES


def _seconds(clocks: list[SeatClock] | None, waited: float = 0.0) -> list[float] | None:
    return [max(clock.ms / 1000 - waited * clock.running, 0.0) for clock in clocks] if clocks else None
