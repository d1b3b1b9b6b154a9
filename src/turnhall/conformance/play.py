"""Random play in several styles, and a readable transcript of it for golden playthroughs."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from turnhall.engine.bots import Turn
from turnhall.engine.forms import draw
from turnhall.engine.game import GameType
from turnhall.engine.log import describe
from turnhall.engine.offline import OfflineMatch, seat_bot
from turnhall.engine.rng import Rng
from turnhall.engine.updates import as_plain
from turnhall.house_bots import house_bots

Style = Literal["attentive", "unreliable", "one_silent", "all_silent"]

_OPTIONAL_ODDS = 5
_encode = msgspec.json.encode


class Step(NamedTuple):
    """A call of one of OfflineMatch's methods."""

    method: Literal["move", "leave", "tick", "advance"]
    arguments: tuple[Any, ...] = ()

    @property
    def seat(self) -> int | None:
        return self.arguments[0] if self.method in ("move", "leave") else None

    def take(self, table: OfflineMatch[Any]) -> None:
        getattr(table, self.method)(*as_plain(self.arguments))  # It gets a copy, as a game may change a move.

    def written(self, table: str = "table") -> str:
        return f"{table}.{self.method}({', '.join(map(repr, self.arguments))})"


def opening(rules: GameType, seats: int, options: Mapping[str, Any], seed: str) -> str:
    return f"table = OfflineMatch({rules.__name__}, {seats}, {dict(options)!r}, seed={seed!r})"


def described_examples(table: OfflineMatch[Any], seat: int, rng: Rng) -> list[Any]:
    """A few legal moves from each form of the seat's prompt. A range gives its ends too."""
    moves: list[Any] = []
    for form in table.forms(seat):
        schema = form["schema"]
        moves += form["examples"] if "examples" in form else [schema["minimum"], schema["maximum"]]
        moves += [] if "examples" in form else [draw(schema, rng)]
    return moves


def transcript(rules: GameType, seats: int | None, options: Mapping[str, Any], seed: str) -> str:
    """Write out a match of random play: each command, and under it the update that each viewer gets."""
    table = OfflineMatch(rules, seats, options, seed)
    lines = [_encode(table.match.setup).decode()]
    for _ in random_play(table, "attentive"):
        for entry in table.match.log.entries()[-1:]:
            lines.append("\n" + _encode(describe(entry)).decode())
        for seat in table.feeds:
            if update := table.update(seat):
                fields = as_plain(update)
                shown = {key: value for key, value in fields.items() if key not in ("type", "match", "seat")}
                lines.append(f"  {'spectator' if seat is None else seat}: {_encode(shown).decode()}")
    return "\n".join(lines) + "\n"


def random_play(
    table: OfflineMatch[Any],
    style: Style,
    on_turn: Callable[[Turn], object] = lambda _: None,
    before: Callable[[Step], object] = lambda _: None,
) -> Iterator[None]:
    """Yield at the start and after every step. `on_turn` is shown each turn, and `before` each step."""
    setup, rules = table.match.setup, table.match.rules
    rng = Rng(setup.seed).fork("play")
    seated = [seat_bot(table.match, house_bots(rules)["random"], rng) for _ in range(setup.seats)]
    feeds = [copy.copy(table.feeds[seat]) for seat in range(setup.seats)]
    silent = {"one_silent": [rng.below(setup.seats)], "all_silent": list(range(setup.seats))}.get(style, [])

    def answer(seat: int) -> Step:
        update = feeds[seat].current(table.now)
        seated[seat].observe(update.events)
        on_turn(turn := seated[seat].turn(update))
        if turn.forms and "random" not in rules.bots:
            moves = [*turn.moves, *described_examples(table, seat, rng)]
            return Step("move", (seat, rng.choice(moves))) if moves else Step("tick")
        return Step("move", (seat, seated[seat].answer(turn)[0]))

    def optional_move() -> Step | None:
        if not table.match.optional or rng.below(_OPTIONAL_ODDS):
            return None
        moves = [] if (seat := rng.below(setup.seats)) in silent else table.optional_moves(seat)
        return Step("move", (seat, rng.choice(moves))) if moves else None

    yield
    while table.result is None:
        willing = [seat for seat in table.awaited if seat not in silent]
        mishap = rng.below(40) if style == "unreliable" else None
        if mishap == 0 and table.match.is_playing(leaver := rng.below(setup.seats)):
            step = Step("leave", (leaver,))
        elif optional := optional_move():
            step = optional
        elif not willing or mishap in range(1, 5):
            step = Step("tick")
        else:
            step = answer(rng.choice(willing))
        before(step)
        step.take(table)
        yield
