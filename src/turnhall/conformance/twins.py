"""Copies of a match that differ from it in one way. The check compares them, and prints these calls."""

import copy
from collections.abc import MutableSequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from turnhall.engine.copying import copy_attributes, copy_state
from turnhall.engine.feed import Feed
from turnhall.engine.log import Log
from turnhall.engine.match import Match
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.rng import Rng
from turnhall.engine.stage import Start
from turnhall.engine.updates import as_plain

Table = OfflineMatch[Any]
Nudge = tuple[int, int, int]
"""Which draw comes out otherwise, a seed for how, and for a shuffle how many pairs change places."""


@dataclass
class Draws:
    """The draws of one stream and its forks, of which one may be nudged."""

    nudge: Nudge | None = None
    sizes: list[int] = field(default_factory=list)
    """For each draw so far: the length of a shuffle, 1 for a number, or 0 if it had one outcome."""

    def count(self, size: int) -> Rng | None:
        """Returns the randomness to change this draw with, if it is the nudged one."""
        self.sizes.append(size)
        is_nudged = size and self.nudge and self.nudge[0] == len(self.sizes) - 1
        return Rng(str(self.nudge)) if is_nudged else None

    def pick(self, rng: Rng, swaps: int = 1) -> Nudge | None:
        """A nudge of one of these draws, if any could have come out otherwise."""
        draws = [draw for draw, size in enumerate(self.sizes) for _ in range(size)]
        return (rng.choice(draws), rng.below(10_000), swaps) if draws else None


class _Nudged(Rng):
    """Goes on as another stream would, but for the one draw."""

    __slots__ = ("_draws",)

    def __init__(self, stream: Rng, draws: Draws) -> None:
        for name in Rng.__slots__:
            setattr(self, name, copy.copy(getattr(stream, name)))
        self._draws = draws

    def fork(self, label: str) -> Rng:
        return _Nudged(super().fork(label), self._draws)

    def below(self, limit: int) -> int:
        number = super().below(limit)
        change = self._draws.count(int(limit > 1))
        return (number + 1 + change.below(limit - 1)) % limit if change else number

    def shuffle(self, items: MutableSequence[Any]) -> None:
        super().shuffle(items)
        size = len(items)
        if (change := self._draws.count(size if size > 1 else 0)) and self._draws.nudge:
            for _ in range(self._draws.nudge[2]):
                first = change.below(size)
                second = (first + 1 + change.below(size - 1)) % size
                items[first], items[second] = items[second], items[first]


def copied(table: Table, draws: Draws | None = None) -> Table:
    """The match as it stands, without its log and events. Its coming draws go through `draws`."""
    real, match = table.match, copy.copy(table.match)
    stage = match.stage = real.stage.copy()
    stage.start, stage.shortest = real.stage.start, real.stage.shortest
    stage.prompts = {seat: copy.copy(prompt) for seat, prompt in stage.prompts.items()}
    stage.wait = copy.copy(stage.wait)
    match.game = object.__new__(type(real.game))
    memo: dict[int, Any] = {
        id(real.game): match.game,
        id(real.game.options): real.game.options,
        id(real.game.rng): _Nudged(real.game.rng, draws) if draws else real.game.rng.copy(),
        id(real.stage): stage,
        id(real.stage.wait): stage.wait,
    }
    copy_attributes(real.game, match.game, memo)
    match.banks, match.optional = copy_state(real.banks, memo), copy_state(real.optional, memo)
    match.acks, match._silences = real.acks.copy(), real._silences.copy()
    match.log, match.listed_for, match.only_for = Log(), None, None
    return _seated(table, match)


def redealt(table: Table, viewer: int | None, seed: str, draws: Draws | None = None) -> Table:
    """A copy after the game's `redeal`. Its luck to come is the same, so that only the secrets differ."""
    twin = copied(table)
    game, stage, luck = twin.game, twin.match.stage, twin.game.rng
    game.redeal(viewer, _Nudged(Rng(seed), draws) if draws else Rng(seed))
    game.rng = luck
    stage.forget_events()
    if twin.match.banks:
        twin.match.banks.lend(stage)
    if viewer is not None and viewer in stage.prompts:  # A redeal may put the same question again.
        stage.prompts[viewer].id = stage.asked[viewer] = table.match.stage.asked[viewer]
    return twin


def restarted(table: Table, draws: Draws) -> Table:
    """The match set up again from its seed, with all draws going through `draws`."""
    rules, setup = table.match.rules, table.match.setup
    rng = _Nudged(Rng(setup.seed), draws)
    drawn = as_plain(rules.draw(table.game.options, {}, rng.fork("draw")))
    match = Match(rules, msgspec.structs.replace(setup, drawn=drawn))
    match.begin(0.0, Start(0.0), rng)
    twin = _seated(table, match)
    twin.now = 0.0
    return twin


def _seated(table: Table, match: Match) -> Table:
    twin = copy.copy(table)
    twin.match, twin.feeds = match, {seat: Feed(match, seat) for seat in table.feeds}
    return twin
