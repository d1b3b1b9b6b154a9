"""Checks the worlds that a game imagines for one turn, against the real match.

That a world shows the seat its present view is easy to see. That it agrees with the seat's past is not,
since no two games keep a past alike. So `redeal` is the judge of what a seat knows: if some line of play
looks the same to the seat after every redeal of the real match, the seat could have foreseen it, and it
must look so in imagined worlds too.

Cards that are out of sight show in no such line. But a redeal that only shuffles says which values are
hidden, and a world that hides others is suspect. That is sound if the seat cannot know them to be gone, as
with a card that was burnt. So it fails only if, at every such turn, the seat had been shown those values.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from turnhall.conformance.secrecy import Leaves, bag, changed, leaves, values_in
from turnhall.conformance.snapshot import position
from turnhall.engine.bots import Turn
from turnhall.engine.game import AnyGame, Game
from turnhall.engine.result import checked_scores
from turnhall.engine.rng import Rng
from turnhall.engine.seen import SeatHistory
from turnhall.engine.updates import decode_events
from turnhall.engine.world import World, copy_game

_LONGEST_LINE = 24
_SAMPLES = 60
"""So many redeals must agree, and a third as many worlds differ from them, before luck is ruled out."""
_ENOUGH_SECRETS = 8
_ENOUGH_SUSPICIONS = 3

_Step = tuple[int, Any]
"""A seat and its move, which is None for free text that is left to time out."""


class BadWorld(Exception):
    """An imagined world breaks the contract."""


@dataclass
class WorldTally:
    """What can be told of a game's `imagine` only from many turns."""

    secret: int = 0
    """The turns with something to guess at."""
    varied: int = 0
    """Those at which two worlds guessed differently."""
    suspicions: list[Exception] = field(default_factory=list)
    """One for each turn at which a world hid more of a value than `redeal` does, and the seat had seen it."""
    hides_unseen_values: bool = False
    """Whether a world has done so with a value that the seat had not seen, which clears the others."""

    @property
    def never_varies(self) -> bool:
        return self.secret >= _ENOUGH_SECRETS and not self.varied

    @property
    def deals_shown_values(self) -> bool:
        return len(self.suspicions) >= _ENOUGH_SUSPICIONS and not self.hides_unseen_values


class WorldProbe:
    """The checks of one turn. They raise BadWorld, or whatever the game raises."""

    def __init__(self, real: AnyGame, turn: Turn, rng: Rng, on_step: Callable[[], object]) -> None:
        assert turn.moment is not None
        self._real = real
        self._turn = turn
        self._seat = turn.seat
        self._moment = turn.moment
        self._rng = rng
        self._on_step = on_step

    def run(self, tally: WorldTally) -> str | None:
        """Return a suspicion, which is a fault only if the tally comes to say so."""
        suspicion = None
        first = self._imagine()
        self._check_present(first, "an imagined world")
        guess = position(first.game)
        self._check_play(first)
        second = self._imagine()
        self._check_present(second, "a world that is imagined after another was played in")
        tally.varied += position(second.game) != guess
        # Where the world asks seats that have answered already, their answers may be the only secret.
        if second.awaited == sorted(self._real.awaited):
            tally.secret += position(self._redealt().game) != position(self._redealt().game)
            if not tally.hides_unseen_values:
                suspicion = self._look_at_hidden_values(leaves(second.game), tally)
            self._check_past(second)
        self._check_taking_over()
        return suspicion

    def _imagine(self) -> World:
        self._on_step()
        return self._moment.history.imagine(self._moment, self._rng)

    def _redealt(self) -> World:
        self._on_step()
        game = copy_game(self._real, Rng(str(self._rng.random())))
        if type(game).redeal is not Game.redeal:
            game.redeal(self._seat, self._rng)
        return World(game)

    def _check_present(self, world: World, which: str) -> None:
        seat, turn = self._seat, self._turn
        if seat not in world.awaited:
            raise BadWorld(f"{which} does not ask seat {seat}, whose turn it is")
        asked, real = world.game._stage.prompts[seat], self._real._stage.prompts[seat]
        for what, imagined, true in (
            ("view", world.view(seat), turn.view),
            ("moves", world.moves(seat), turn.moves),
            ("kind of prompt", (asked.kind, asked.free), (real.kind, real.free)),
        ):
            if imagined != true:
                raise BadWorld(f"{which} gives seat {seat} the {what} {imagined}, and not {true}")

    def _check_play(self, world: World) -> None:
        twin, late_twin = world.copy(), world.copy()
        line, sights = self._play_at_random(world)
        for seat in (None, *range(self._turn.seats)):
            world.view(seat)
        checked_scores(world.game.outlook(), self._turn.seats, "outlook")
        if any(list(self._follow(each, line)) != sights for each in (twin, late_twin)):
            raise BadWorld("a copy of an imagined world plays out differently; do they share some state?")
        assert self._moment.seen is not None
        if self._moment.seen.events != decode_events(self._events()):
            raise BadWorld("imagine(), or play in its world, changes seen.events")

    def _check_past(self, world: World) -> None:
        line, sights = self._play_at_random(self._redealt())
        imagined = list(self._follow(world, line))
        step = next((step for step, sight in enumerate(imagined) if sight != sights[step]), None)
        if step is None:
            return
        line, sights = line[: step + 1], sights[: step + 1]
        if any(list(self._follow(self._redealt(), line)) != sights for _ in range(_SAMPLES)):
            return
        awaited = sorted(self._real.awaited)
        worlds = [world for _ in range(_SAMPLES) if (world := self._imagine()).awaited == awaited]
        if type(self._real).redeal is Game.redeal and len({position(world.game) for world in worlds}) > 1:
            return  # The game has secrets, and does not say which.
        if sum(list(self._follow(world, line)) != sights for world in worlds) >= _SAMPLES // 3:
            raise BadWorld(
                f"an imagined world forgets something that seat {self._seat} knows, or else redeal() leaves "
                f"a secret as it is. After the moves {line}, as (seat, move), the seat would see\n"
                f"{sights[step]}\nbut in the world it sees\n{imagined[step]}"
            )

    def _look_at_hidden_values(self, world: Leaves, tally: WorldTally) -> str | None:
        real, redealt = leaves(self._real), [leaves(self._redealt().game) for _ in range(2)]
        names = {path[0] for sample in redealt for path in changed(real, sample)}
        imagined, true, *samples = (
            bag(state, (path for path in state if path[0] in names)) for state in (world, real, *redealt)
        )
        if any(sample != true for sample in samples) or not (surplus := imagined - true):
            return None
        if not surplus.keys() <= self._shown_values():
            tally.hides_unseen_values = True
            return None
        if len(tally.suspicions) >= _ENOUGH_SUSPICIONS:
            return None
        # A place that no redeal changes is not hidden, and may hold a filler that no rule reads.
        places = {path for _ in range(_SAMPLES) for path in changed(real, leaves(self._redealt().game))}
        added = {path for path in world.keys() - real.keys() if path[0] in names}
        if not (surplus := surplus & (bag(world, places | added) - bag(real, places))):
            return None
        return (
            f"an imagined world hides {', '.join(sorted(surplus)[:5])} in {', '.join(sorted(names))} more "
            f"often than redeal() does, though seat {self._seat} has been shown it elsewhere. "
            "Leave out of the deal whatever the seat holds or has seen played"
        )

    def _shown_values(self) -> set[str]:
        assert self._moment.seen is not None
        return set(values_in([self._moment.seen.events, self._moment.seen.views]))

    def _check_taking_over(self) -> None:
        """A bot that starts in the middle of a match has all its events, but no earlier view and no notes."""
        turn, seed = self._turn, str(self._rng.random())
        worlds = []
        for _ in range(2):
            self._on_step()
            history = SeatHistory(type(self._real), turn.options, turn.seats)
            history.batches.append(self._events())
            moment = history.add(self._seat, turn.kind, self._moment.view)
            worlds.append(history.imagine(moment, Rng(seed)))
        self._check_present(worlds[0], "the world of a bot that has just taken over")
        if position(worlds[0].game) != position(worlds[1].game):
            raise BadWorld("imagine() does not repeat: is there randomness other than self.rng?")

    def _events(self) -> bytes:
        return self._real._stage.encoded_events(self._seat)

    def _play_at_random(self, world: World) -> tuple[list[_Step], list[object]]:
        line: list[_Step] = []
        sights: list[object] = []
        while world.result is None and len(line) < _LONGEST_LINE:
            seat = self._rng.choice(world.awaited)
            line.append((seat, self._rng.choice(world.moves(seat) or [None])))
            sights += self._follow(world, line[-1:])
        return line, sights

    def _follow(self, world: World, line: Sequence[_Step]) -> Iterator[object]:
        """Play the line for as long as it is legal, and yield what the seat sees after each step."""
        stage = world.game._stage
        for seat, move in line:
            read, moves = len(stage.events), world.moves(seat)
            if seat not in world.awaited or (moves and move not in moves):
                yield f"that seat {seat} cannot play {move!r}"
                return
            if moves:
                world.move(seat, move)
            else:
                world.time_out(seat)
            yield {
                "view": world.view(self._seat),
                "events": [event.decode() for event in stage.events_for(self._seat, read)],
                "moves": world.moves(self._seat),
                "result": world.result,
            }
