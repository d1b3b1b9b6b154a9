"""`check_game`: matches of random play, probed as they go and replayed afterwards.

How it works
------------

`isolation.py` goes first, since state that matches share would confuse all that follows. Then each table is
played in several styles (`play.py`). At some of a match's steps, three probes work on copies of it:

- `move_checks.py` tries legal and illegal moves.
- `leaks.py` makes pairs of matches that differ in a secret, and compares what a viewer gets in each.
- `imagining.py` compares the worlds that the game imagines with the real match.

A plain fault fails at once, with the shortest calls found that lead to it. What can be told only from many
pairs gathers in `findings.py`, which judges it by the game's `check_reveals` at the end.
"""

import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any, NoReturn, get_args

import msgspec

from turnhall.conformance.findings import Findings
from turnhall.conformance.imagining import BadWorld, WorldProbe
from turnhall.conformance.isolation import Isolation, fault_in_replay
from turnhall.conformance.leaks import LeakProbe, PlainLeak
from turnhall.conformance.move_checks import BadMove, MoveProbe
from turnhall.conformance.play import Step, Style, opening, random_play
from turnhall.conformance.report import ConformanceError, Report
from turnhall.conformance.twins import Table, copied
from turnhall.engine.bots import Turn
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.game import GameType, can_imagine
from turnhall.engine.match import Match
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.options import Options, parse_options
from turnhall.engine.rng import Rng
from turnhall.engine.setup import Setup, seat_counts, usual_seats
from turnhall.engine.teams import teams_of

_EAGER_PROBES = 300
_SHORTENING_TRIES = 30
_LONGEST_RECIPE = 40
_WATCHED_STEPS = 60
"""Of a longer match, only some of the later steps are looked at for leaks."""
_BANK = {"bank_seconds": 30}
_encode = msgspec.json.encode


def check_game(
    rules: GameType, rounds: int = 2, seed: str = "check", on_step: Callable[[], object] = lambda: None
) -> Report:
    """Play each of the game's `check_options` at its smallest, usual and largest table, in every style."""
    report = Report()
    findings, forms = Findings(rules, report, rounds), Counter[str]()
    for options in rules.check_options:
        parsed = parse_options(rules.options_type, options)
        counts, usual = seat_counts(rules, parsed), usual_seats(rules, parsed)
        try:
            Isolation(rules, usual, options, on_step).check(seed, report)
        except (GameFault, TimeoutError) as fault:
            start = opening(rules, usual, options, f"{seed}-alone")
            raise ConformanceError(f"{rules.name}: {_raised(fault)}\n\n    {start}") from None
        for seats in sorted({counts[0], usual, counts[-1]}):
            _check_teams(rules, parsed, seats)
            capped = []
            for number, style in enumerate(get_args(Style) * rounds):
                # Any host can give a match a bank, and its clocks are then shown to everybody.
                has_bank = not parsed.bank_seconds and number % 8 in (1, 4)
                played_with = {**options, **_BANK} if has_bank else options
                new_match = partial(_ProbedMatch, rules, seats, played_with, style, findings, forms, on_step)
                played = _run_or_shorten(new_match, f"{seed}-{report.matches}")
                capped += [played] if played.capped else []
                report.matches += 1
            if len(capped) == rounds:
                capped[0].fail("no match of random play ends before the move cap; does it call finish()?")
    _judge_forms(rules, forms, report)
    findings.conclude()
    if report.worlds.deals_shown_values:
        raise report.worlds.suspicions[0]
    if report.worlds.never_varies:
        raise ConformanceError(
            f"{rules.name}: imagine() gives the same world every time, though redeal() finds secrets. "
            "Deal them with self.rng"
        )
    return report


def _check_teams(rules: GameType, options: Options, seats: int) -> None:
    try:
        teams, given = teams_of(rules, options, seats), rules.seat_teams(options, seats)
    except Exception as error:
        raise ConformanceError(f"{rules.name}: with {seats} seats, {_raised(error)}") from None
    if rules.cooperative and given and len(set(given)) > 1:
        raise ConformanceError(f"{rules.name}: it is cooperative, yet seat_teams() gives the teams {given}")
    if teams and not rules.cooperative and max(teams) == 0:
        raise ConformanceError(
            f"{rules.name}: seat_teams() puts all {seats} seats in one team. If so, set cooperative = True"
        )


def _judge_forms(rules: GameType, forms: Counter[str], report: Report) -> None:
    if forms["stuck"] and not forms["with examples"]:
        raise ConformanceError(
            f"{rules.name}: a form yields no legal example, and its prompt lists no move, so random play "
            "cannot go on. Narrow the form, list a move, or give the game a bot called 'random'"
        )
    if empty := forms["without"]:
        shown = empty + forms["with examples"]
        report.note(
            f"a form yielded no legal example in {empty} of {shown} tries, and so went untried there."
        )


def _run_or_shorten(new_match: Callable[[str, bool], "_ProbedMatch"], seed: str) -> "_ProbedMatch":
    """On a failure, look under other seeds for one that takes fewer moves, and raise the shortest."""
    try:
        return new_match(seed, False).run()
    except ConformanceError as failure:
        shortest = failure
    for attempt in range(_SHORTENING_TRIES if shortest.steps > 1 else 0):
        try:
            new_match(f"{seed}-{attempt}", True).run(most_steps=min(shortest.steps, _LONGEST_RECIPE) - 1)
        except ConformanceError as failure:
            if "TimeoutError" in str(failure):  # Each further try would take as long again.
                raise
            shortest = failure
    raise shortest


def _raised(error: BaseException) -> str:
    cause = error.__cause__ if isinstance(error, GameFault) and error.__cause__ else error
    return "the game raised\n" + "".join(traceback.format_exception(cause)).rstrip()


@dataclass(eq=False)
class _ProbedMatch:
    """One match of random play, which is probed for breaches of the contract as it goes."""

    rules: GameType
    seats: int
    options: Mapping[str, Any]
    style: Style
    findings: Findings
    forms: Counter[str]
    on_step: Callable[[], object]
    seed: str
    thorough: bool
    """Whether it looks for a shorter way to a known failure, and so probes every step."""

    def __post_init__(self) -> None:
        self.calls = [opening(self.rules, self.seats, self.options, self.seed)]
        self.on_step()
        try:
            self.table = OfflineMatch(self.rules, self.seats, self.options, self.seed)
        except GameFault as fault:
            raise ConformanceError(f"{self.rules.name}: {_raised(fault)}\n\n    {self.calls[0]}") from None
        self.match, self.report = self.table.match, self.findings.report
        self.rng = Rng(self.seed).fork("probe")
        self.moves = MoveProbe(self.table, self.report, self.rng)
        self.turns = 0
        self.last: tuple[Table, Step, int] | None = None
        """The match before its last step, that step, and how many events there were."""

    @property
    def capped(self) -> bool:
        return self.match.result is not None and self.match.result.ending == "move_cap"

    def run(self, most_steps: float = inf) -> "_ProbedMatch":
        try:
            for step, _ in enumerate(random_play(self.table, self.style, self.on_turn, self.before)):
                if step > most_steps:
                    return self
                self.on_step()
                self.report.steps += 1
                if self.table.result is None:
                    self.probe_present(step)
                if not self.thorough:
                    self.probe_last_step(step)
            if self.capped and self.style in ("one_silent", "all_silent"):
                self.fail("with silent seats, nothing but the move cap ends the match")
            self.check_partners()
            self.check_replay()
        except ConformanceError:
            raise
        except PlainLeak as leak:
            self.fail(*leak.args)
        except BadMove as bad:
            problem = f"{bad}: {_raised(bad.__cause__)}" if bad.__cause__ else str(bad)
            self.fail(problem, bad.step.written() if bad.step else None)
        except Refused as refusal:
            self.fail(f"a move of the random bot was refused: {refusal}")
        except Exception as error:
            self.fail(_raised(error))
        return self

    def fail(self, problem: str, *last_calls: str | None) -> NoReturn:
        raise self.failure(problem, *last_calls) from None

    def failure(self, problem: str, *last_calls: str | None) -> ConformanceError:
        calls = [*self.calls, *filter(None, last_calls)]
        if (more := len(calls) - _LONGEST_RECIPE - 1) > len(last_calls):
            calls[-more:] = [f"# and {more} more"]
        recipe = "".join(f"\n    {line}" for line in calls)
        return ConformanceError(f"{self.rules.name}: {problem}\n\nTo get there:{recipe}", len(self.calls) - 1)

    def before(self, step: Step) -> None:
        is_watched = not self.thorough and self.rng.below(len(self.calls)) < _WATCHED_STEPS
        self.last = (copied(self.table), step, len(self.match.stage.events)) if is_watched else None
        self.calls.append(step.written())

    def probe_present(self, step: int) -> None:
        # Probes copy the state, so they thin out as a match gets long.
        if is_due := self.thorough or self.rng.below(step + 1) < 3:
            self.moves.run()
        elif self.style == "attentive" and self.report.eager_probes < _EAGER_PROBES:
            self.report.eager_probes += 1
            is_due = True  # A leak may show for one step only.
        if is_due and self.findings.has_redeal:
            LeakProbe(self.findings, self.table, self.calls.copy(), self.rng).at_present()

    def probe_last_step(self, number: int) -> None:
        """Each kind of step gets its share of probes, so that a rare one is not missed."""
        findings, stage = self.findings, self.match.stage
        if number == 0 and findings.affords(("deal", self.seats, repr(self.options)), 2):
            LeakProbe(findings, self.table, self.calls.copy(), self.rng).at_the_deal()
        if self.last is None:
            return
        table, step, read = self.last
        features = {
            *(event.partition(b",")[0][:40] for event in stage.events[read:]),
            *(prompt.kind for prompt in stage.prompts.values()),
            ("asks more", len(stage.prompts) > len(table.awaited)),
            ("draws", table.game.rng.copy().random() != self.table.game.rng.copy().random()),
        }
        kinds = [(step.method, self.match.banks is None, feature) for feature in features]
        findings.spent.update(kinds)
        if self.rng.below(min(findings.spent[kind] for kind in kinds)) < 2 * findings.effort:
            call = self.calls.pop()  # A failure is of the moment before it.
            LeakProbe(findings, table, self.calls.copy(), self.rng).at_step(step)
            self.calls.append(call)

    def check_partners(self) -> None:
        result = self.match.result
        if not result or not result.teams:
            return
        if len(set(zip(result.teams, result.scores, strict=True))) > len(set(result.teams)):
            self.report.note("partners ended with different scores, so a team stands by their mean.")

    def on_turn(self, turn: Turn) -> None:
        examples = [form.get("examples") != [] for form in turn.forms]
        self.forms.update("with examples" if found else "without" for found in examples)
        if examples and not any(examples) and not turn.moves and "random" not in self.rules.bots:
            self.forms["stuck"] += 1
        self.probe_imagining(turn)

    def probe_imagining(self, turn: Turn) -> None:
        self.turns += 1
        if not can_imagine(self.rules):
            return
        rng = self.rng.fork(f"imagine {self.turns}")
        if not self.thorough and rng.below(self.turns):
            return
        self.report.imagined_turns += 1
        tally, call = self.report.worlds, f"table.imagine({turn.seat})"
        try:
            if suspicion := WorldProbe(self.match.game, turn, rng, self.on_step).run(tally):
                tally.suspicions.append(self.failure(suspicion, call))
        except BadWorld as fault:
            self.fail(str(fault), call)
        except Exception as error:
            self.fail(f"in an imagined world, {_raised(error)}", call)

    def check_replay(self) -> None:
        """Replay from what a store would hold. Unlike the original, this match is never looked at."""
        setup = msgspec.json.decode(_encode(self.match.setup), type=Setup)
        again = Match(self.match.rules, setup)
        replay = partial(again.replay, self.match.log.entries())
        try:
            if not self.findings.affords(("watched replay", self.style), 1):
                replay()
            elif problem := fault_in_replay(self.rules, replay):
                self.fail(problem)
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
