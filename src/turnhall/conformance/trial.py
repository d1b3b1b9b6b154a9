"""Matches of random play, probed as they go and replayed afterwards."""

import copy
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from math import inf
from typing import Any, NoReturn, get_args

import msgspec

from turnhall.conformance.imagining import BadWorld, Variety, WorldProbe
from turnhall.conformance.play import Style, random_play
from turnhall.conformance.snapshot import snapshot
from turnhall.engine.bots import Turn
from turnhall.engine.commands import Abort, Command, Leave, Move
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.game import AnyGame, GameType, can_imagine
from turnhall.engine.match import Match
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.options import parse_options
from turnhall.engine.rng import Rng
from turnhall.engine.setup import Setup, seat_counts, usual_seats

_JUNK: tuple[Any, ...] = (None, True, -1, 10**9, 0.5, "", "\x00?", [], [-1], [[]], {}, {"type": "?"})
_EAGER_PROBES = 300
_SHORTENING_TRIES = 30
_LONGEST_RECIPE = 40
_encode = msgspec.json.encode


class ConformanceError(AssertionError):
    """A game broke the contract. The message has what is needed to reproduce it."""

    def __init__(self, message: str, steps: int = 0) -> None:
        super().__init__(message)
        self.steps = steps


@dataclass
class Report:
    """What a successful check has covered."""

    matches: int = 0
    steps: int = 0
    refusals: int = 0
    eager_probes: int = 0
    redeals: int = 0
    """How many redeals changed the state. With none, leaks are unchecked."""
    imagined_turns: int = 0
    """At how many turns the game's `imagine` was checked."""
    variety: Variety = field(default_factory=Variety)

    @property
    def leaks(self) -> str:
        return "none found" if self.redeals else "unchecked"


def check_game(
    rules: GameType, rounds: int = 2, seed: str = "check", on_step: Callable[[], object] = lambda: None
) -> Report:
    """Play each of the game's `check_options` at its smallest, usual and largest table, in every style."""
    report = Report()
    for options in rules.check_options:
        parsed = parse_options(rules.options_type, options)
        counts = seat_counts(rules, parsed)
        for seats in sorted({counts[0], usual_seats(rules, parsed), counts[-1]}):
            capped = []
            for style in get_args(Style) * rounds:
                trial = partial(_Trial, rules, seats, options, style, report, on_step)
                played = _run_or_shorten(trial, f"{seed}-{report.matches}")
                capped += [played] if played.capped else []
                report.matches += 1
            if len(capped) == rounds:
                capped[0].fail("no match of random play ends before the move cap; does it call finish()?")
    if report.variety.is_lacking:
        raise ConformanceError(
            f"{rules.name}: imagine() gives the same world every time, though redeal() finds secrets. "
            "Deal them with self.rng"
        )
    return report


def _run_or_shorten(trial: Callable[[str, bool], "_Trial"], seed: str) -> "_Trial":
    """On a failure, look under other seeds for one that takes fewer moves, and raise the shortest."""
    try:
        return trial(seed, False).run()
    except ConformanceError as failure:
        shortest = failure
    for attempt in range(_SHORTENING_TRIES if shortest.steps > 1 else 0):
        try:
            trial(f"{seed}-{attempt}", True).run(most_steps=min(shortest.steps, _LONGEST_RECIPE) - 1)
        except ConformanceError as failure:
            if "TimeoutError" in str(failure):  # Each further try would take as long again.
                raise
            shortest = failure
    raise shortest


def _near_misses(move: Any) -> Iterator[Any]:
    """Yield the move with one part changed. That keeps its type, and so reaches the game's own refusal."""
    if isinstance(move, dict):
        yield from (move | {key: other} for key, value in move.items() for other in _near_misses(value))
    elif isinstance(move, list):
        yield from ([other, *move[1:]] for first in move[:1] for other in _near_misses(first))
        yield move + move[:1]
    elif isinstance(move, bool):
        yield not move
    elif isinstance(move, int | float):
        yield from (move + 1, move - 1, move + 1000)
    elif isinstance(move, str):
        yield move + "?"


def _raised(error: Exception) -> str:
    cause = error.__cause__ if isinstance(error, GameFault) and error.__cause__ else error
    return "the game raised\n" + "".join(traceback.format_exception(cause)).rstrip()


def _call(command: Command) -> str:
    if isinstance(command, Move):
        return f"table.move({command.seat}, {msgspec.json.decode(_encode(command.move))!r})"
    return f"table.leave({command.seat})" if isinstance(command, Leave) else "table.tick()"


@dataclass(eq=False)
class _Trial:
    """One match of random play, which is probed for breaches of the contract as it goes."""

    rules: GameType
    seats: int
    options: Mapping[str, Any]
    style: Style
    report: Report
    on_step: Callable[[], object]
    seed: str
    thorough: bool

    def __post_init__(self) -> None:
        arguments = f"{self.rules.__name__}, {self.seats}, {dict(self.options)!r}, seed={self.seed!r}"
        self.opening = f"table = OfflineMatch({arguments})"
        self.on_step()
        try:
            self.table = OfflineMatch(self.rules, self.seats, self.options, self.seed)
        except GameFault as fault:
            raise ConformanceError(f"{self.rules.name}: {_raised(fault)}\n\n    {self.opening}") from None
        self.match = self.table.match
        self.rng = Rng(self.seed).fork("probe")
        self.seen_moves: list[Any] = []
        self.turns = 0

    @property
    def capped(self) -> bool:
        return self.match.result is not None and self.match.result.ending == "move_cap"

    def run(self, most_steps: float = inf) -> "_Trial":
        try:
            for step, _ in enumerate(random_play(self.table, self.style, self.probe_imagining)):
                if step > most_steps:
                    return self
                self.on_step()
                self.report.steps += 1
                running = self.table.result is None
                # Probes copy the state, so they thin out as a match gets long.
                if running and (self.thorough or self.rng.below(step + 1) < 4):
                    self.probe_moves()
                    self.probe_leaks()
                elif running and self.style == "attentive" and self.report.eager_probes < _EAGER_PROBES:
                    self.report.eager_probes += 1
                    self.probe_leaks()  # A leak may show for one step only.
            if self.capped and self.style in ("one_silent", "all_silent"):
                self.fail("with silent seats, nothing but the move cap ends the match")
            self.check_replay()
        except ConformanceError:
            raise
        except Refused as refusal:
            self.fail(f"a move of the random bot was refused: {refusal}")
        except Exception as error:
            self.fail(_raised(error))
        return self

    def fail(self, problem: str, last_call: str | None = None) -> NoReturn:
        commands = [command for _, command in self.match.log.entries() if not isinstance(command, Abort)]
        calls = [_call(command) for command in (*commands, *filter(None, [self.match.failed_command]))]
        calls += [last_call] if last_call else []
        if len(calls) > _LONGEST_RECIPE:
            calls[_LONGEST_RECIPE:] = [f"# and {len(calls) - _LONGEST_RECIPE} more"]
        recipe = "".join(f"\n    {line}" for line in (self.opening, *calls))
        raise ConformanceError(
            f"{self.match.rules.name}: {problem}\n\nTo get there:{recipe}", len(commands)
        ) from None

    def twin(self) -> OfflineMatch[Any]:
        return copy.deepcopy(self.table)

    def probe_moves(self) -> None:
        if not self.table.awaited:
            return
        seat = self.rng.choice(self.table.awaited)
        listed = self.table.moves(seat)
        if len({_encode(move) for move in listed}) < len(listed):
            self.fail(f"seat {seat} is offered the same move twice")
        for move in self.rng.shuffled(listed)[:2]:
            self.seen_moves.append(move)
            try:
                self.twin().move(seat, move)
            except (Refused, GameFault) as error:
                self.fail(
                    f"a listed move cannot be played: {_raised(error)}", f"table.move({seat}, {move!r})"
                )
        free = self.match.stage.prompts[seat].free
        for move in listed if free else ():
            if reason := self.match.game.refuse_move(seat, msgspec.convert(move, self.match.rules.move_type)):
                self.fail(f"seat {seat} is offered {move!r}, which refuse_move refuses: {reason}")
        twin = self.twin()
        for move in (
            *_JUNK,
            *self.seen_moves[-12:],
            *islice(_near_misses(self.seen_moves[-1]) if listed else (), 12),
        ):
            if _encode(move) in map(_encode, listed):
                continue
            before = snapshot(twin.match.game)
            try:
                twin.move(seat, move)
            except Refused:
                self.report.refusals += 1
                if snapshot(twin.match.game) != before:
                    self.fail("a refused move changed the state", f"table.move({seat}, {move!r})")
            except GameFault as fault:
                self.fail(_raised(fault), f"table.move({seat}, {move!r})")
            else:
                typed = msgspec.convert(move, self.match.rules.move_type)
                if not free and _encode(self.match.game.listed_form(typed)) not in map(_encode, listed):
                    self.fail(f"the unlisted move {move!r} of seat {seat} was accepted")
                twin = self.twin()

    def probe_leaks(self) -> None:
        if self.match.rules.redeal is AnyGame.redeal:
            return
        for seat in (None, *self.rng.shuffled(range(self.match.setup.seats))[:3]):
            twin = self.twin()
            before = snapshot(twin.game)
            twin.game.redeal(seat, self.rng)
            self.report.redeals += snapshot(twin.game) != before
            if twin.view(seat) != self.table.view(seat):
                viewer = "a spectator" if seat is None else f"seat {seat}"
                self.fail(
                    f"the view of {viewer} depends on hidden state: "
                    f"{self.table.view(seat)} became {twin.view(seat)}"
                )
            if seat is not None and twin.moves(seat) != self.table.moves(seat):
                self.fail(f"the moves of seat {seat} depend on hidden state")

    def probe_imagining(self, turn: Turn) -> None:
        self.turns += 1
        if not can_imagine(self.rules):
            return
        rng = self.rng.fork(f"imagine {self.turns}")
        if self.thorough or not rng.below(self.turns):
            self.report.imagined_turns += 1
            try:
                WorldProbe(self.match.game, turn, rng, self.on_step).run(self.report.variety)
            except BadWorld as fault:
                self.fail(str(fault), f"table.imagine({turn.seat})")
            except Exception as error:
                self.fail(f"in an imagined world, {_raised(error)}", f"table.imagine({turn.seat})")

    def check_replay(self) -> None:
        """Replay from what a store would hold. Unlike the original, this match is never looked at."""
        setup = msgspec.json.decode(_encode(self.match.setup), type=Setup)
        again = Match(self.match.rules, setup)
        try:
            again.replay(self.match.log.entries())
        except GameFault as fault:
            self.fail(f"the replay fails, so something is not deterministic: {fault.__cause__!r}")
        if self.outcome(again) != self.outcome(self.match):
            self.fail(
                "the replay differs from the match: is there randomness other than self.rng, "
                "or a view that changes the state?"
            )

    def outcome(self, match: Match) -> object:
        return (
            match.result,
            match.log.stored(),
            match.stage.events,
            match.stage.audiences,
            [match.view(seat) for seat in self.table.feeds],
        )
