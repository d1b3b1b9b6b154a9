"""The checks that every game must pass, and a readable transcript for golden playthroughs."""

import copy
import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import msgspec

from turnhall.engine.bots import BotSeat
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.game import AnyGame, GameType
from turnhall.engine.log import describe
from turnhall.engine.match import Match
from turnhall.engine.offline import OfflineMatch, house_bots
from turnhall.engine.options import parse_options
from turnhall.engine.rng import Rng
from turnhall.engine.setup import Setup, seat_counts, usual_seats

Style = Literal["attentive", "unreliable", "one_silent", "all_silent"]
STYLES: tuple[Style, ...] = ("attentive", "unreliable", "one_silent", "all_silent")

_JUNK: tuple[Any, ...] = (None, True, -1, 10**9, 0.5, "", "\x00?", [], [-1], [[]], {}, {"type": "?"})
_encode = msgspec.json.encode


class ConformanceError(AssertionError):
    """A game broke the contract. The message has what is needed to reproduce it."""


@dataclass
class Report:
    matches: int = 0
    steps: int = 0
    refusals: int = 0
    redeals: int = 0
    """How many redeals changed the state. With none, leaks are unchecked."""

    @property
    def leaks(self) -> str:
        return "none found" if self.redeals else "unchecked"


def check_game(rules: GameType, rounds: int = 2, seed: str = "check") -> Report:
    """Play each of the game's `check_options` at its smallest, usual and largest table, in every style."""
    report = Report()
    for options in rules.check_options:
        parsed = parse_options(rules.options_type, options)
        counts = seat_counts(rules, parsed)
        for seats in sorted({counts[0], usual_seats(rules, parsed), counts[-1]}):
            for style in STYLES * rounds:
                _Trial(rules, seats, options, f"{seed}-{report.matches}", style, report).run()
                report.matches += 1
    return report


def transcript(rules: GameType, seats: int, options: Mapping[str, Any], seed: str) -> str:
    """One match of random play: each command, and under it the update that each viewer gets."""
    table = OfflineMatch(rules, seats, options, seed)
    lines = [_encode(table.match.setup).decode()]
    for _ in _random_play(table, "attentive"):
        for entry in table.match.log.entries()[-1:]:
            lines.append("\n" + _encode(describe(entry)).decode())
        for seat in table.feeds:
            if update := table.update(seat):
                fields = msgspec.json.decode(_encode(update))
                shown = {key: value for key, value in fields.items() if key not in ("type", "match", "seat")}
                lines.append(f"  {'spectator' if seat is None else seat}: {_encode(shown).decode()}")
    return "\n".join(lines) + "\n"


def _random_play(table: OfflineMatch[Any], style: Style) -> Iterator[None]:
    """Yield at the start and after every command."""
    setup = table.match.setup
    rng = Rng(setup.seed).fork("play")
    bot = house_bots(table.match.rules)["random"]
    seated = [BotSeat(bot, setup.game, setup.options, setup.seats, rng) for _ in range(setup.seats)]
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
            seated[seat].observe(update.plain_events())
            table.move(seat, *seated[seat].answer(seated[seat].turn(update)))
        yield


def _fingerprint(game: AnyGame) -> bytes:
    stage = game._stage
    state = {name: value for name, value in vars(game).items() if value is not stage}
    return pickle.dumps((state, len(stage.events), stage.asked, list(stage.prompts), stage.finished))


class _Trial:
    """One match of random play, probed as it goes and replayed afterwards."""

    def __init__(
        self, rules: GameType, seats: int, options: Mapping[str, Any], seed: str, style: Style, report: Report
    ) -> None:
        self.table = OfflineMatch(rules, seats, options, seed)
        self.match = self.table.match
        self.style = style
        self.report = report
        self.rng = Rng(seed).fork("probe")
        self.seen_moves: list[Any] = []

    def run(self) -> None:
        try:
            for step, _ in enumerate(_random_play(self.table, self.style)):
                self.report.steps += 1
                # Probes copy the state, so they thin out as a match gets long.
                if self.table.result is None and self.rng.below(step + 1) < 4:
                    self.probe_moves()
                    self.probe_leaks()
        except GameFault as fault:
            self.fail(f"the game raised {fault.__cause__!r}")
        except Refused as refusal:
            self.fail(f"a move of the random bot was refused: {refusal}")
        assert self.match.result is not None
        if self.match.result.ending == "move_cap" and self.style != "attentive":
            self.fail("with silent seats, nothing but the move cap ended the match")
        self.check_replay()

    def fail(self, problem: str) -> NoReturn:
        setup = self.match.setup
        raise ConformanceError(
            f"{setup.game}: {problem}\nseed {setup.seed!r}, {setup.seats} seats, options {setup.options}\n"
            f"log: {bytes(self.match.log.stored()).decode()}"
        )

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
                self.fail(f"the listed move {move!r} of seat {seat} failed: {error.__cause__ or error!r}")
        free = self.match.stage.prompts[seat].free
        twin = self.twin()
        for move in (*_JUNK, *self.seen_moves[-12:]):
            if _encode(move) in map(_encode, listed):
                continue
            before = _fingerprint(twin.match.game)
            try:
                twin.move(seat, move)
            except Refused:
                self.report.refusals += 1
                if _fingerprint(twin.match.game) != before:
                    self.fail(f"refusing {move!r} from seat {seat} changed the state")
            else:
                typed = msgspec.convert(move, self.match.rules.move_type)
                if not free and _encode(self.match.game.listed_form(typed)) not in map(_encode, listed):
                    self.fail(f"the unlisted move {move!r} of seat {seat} was accepted")
                twin = self.twin()

    def probe_leaks(self) -> None:
        if self.match.rules.redeal is AnyGame.redeal:
            return
        for seat in (None, self.rng.below(self.match.setup.seats)):
            twin = self.twin()
            before = _fingerprint(twin.game)
            twin.game.redeal(seat, self.rng)
            self.report.redeals += _fingerprint(twin.game) != before
            if twin.view(seat) != self.table.view(seat):
                viewer = "a spectator" if seat is None else f"seat {seat}"
                self.fail(
                    f"the view of {viewer} depends on hidden state: "
                    f"{self.table.view(seat)} became {twin.view(seat)}"
                )
            if seat is not None and twin.moves(seat) != self.table.moves(seat):
                self.fail(f"the moves of seat {seat} depend on hidden state")

    def check_replay(self) -> None:
        """Replay from what a store would hold. Unlike the original, this match is never looked at."""
        setup = msgspec.json.decode(_encode(self.match.setup), type=Setup)
        again = Match(self.match.rules, setup)
        try:
            again.replay(self.match.log.entries())
        except GameFault as fault:
            self.fail(f"the replay failed: {fault.__cause__!r}")
        if self.outcome(again) != self.outcome(self.match):
            self.fail("the replay differs from the match")

    def outcome(self, match: Match) -> object:
        return (
            match.result,
            match.log.stored(),
            match.stage.events,
            match.stage.private,
            [match.view(seat) for seat in self.table.feeds],
        )
