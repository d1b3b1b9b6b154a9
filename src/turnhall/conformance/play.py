"""Random play in several styles, and a readable transcript of it for golden playthroughs."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import msgspec

from turnhall.engine.bots import Turn
from turnhall.engine.game import GameType
from turnhall.engine.log import describe
from turnhall.engine.offline import OfflineMatch, seat_bot
from turnhall.engine.rng import Rng
from turnhall.house_bots import house_bots

Style = Literal["attentive", "unreliable", "one_silent", "all_silent"]

_encode = msgspec.json.encode


def transcript(rules: GameType, seats: int | None, options: Mapping[str, Any], seed: str) -> str:
    """Write out a match of random play: each command, and under it the update that each viewer gets."""
    table = OfflineMatch(rules, seats, options, seed)
    lines = [_encode(table.match.setup).decode()]
    for _ in random_play(table, "attentive"):
        for entry in table.match.log.entries()[-1:]:
            lines.append("\n" + _encode(describe(entry)).decode())
        for seat in table.feeds:
            if update := table.update(seat):
                fields = msgspec.json.decode(_encode(update))
                shown = {key: value for key, value in fields.items() if key not in ("type", "match", "seat")}
                lines.append(f"  {'spectator' if seat is None else seat}: {_encode(shown).decode()}")
    return "\n".join(lines) + "\n"


def random_play(
    table: OfflineMatch[Any], style: Style, on_turn: Callable[[Turn], object] = lambda _: None
) -> Iterator[None]:
    """Yield at the start and after every command. `on_turn` is shown each turn before it is answered."""
    setup = table.match.setup
    rng = Rng(setup.seed).fork("play")
    bot = house_bots(table.match.rules)["random"]
    seated = [seat_bot(table.match, bot, rng) for _ in range(setup.seats)]
    feeds = [copy.copy(table.feeds[seat]) for seat in range(setup.seats)]
    silent = {"one_silent": [rng.below(setup.seats)], "all_silent": list(range(setup.seats))}.get(style, [])
    yield
    while table.result is None:
        willing = [seat for seat in table.awaited if seat not in silent]
        mishap = rng.below(40) if style == "unreliable" else None
        if mishap == 0 and table.match.is_playing(leaver := rng.below(setup.seats)):
            table.leave(leaver)
        elif not willing or mishap in range(1, 5):
            table.tick()
        else:
            seat = rng.choice(willing)
            update = feeds[seat].current(table.now)
            seated[seat].observe(update.events)
            on_turn(turn := seated[seat].turn(update))
            table.move(seat, *seated[seat].answer(turn))
        yield
