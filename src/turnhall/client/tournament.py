"""A whole contest on this machine, played by the runner.

The pairings are cut into batches in a way that depends on the entrants alone. So each of a bot's processes
meets the same matches in the same order, and a seed gives the same results on any number of cores.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from turnhall.contest.batches import batches
from turnhall.contest.contest import Contest, check_plan, contest_options, table_seats
from turnhall.contest.model import Fixture, Format, Plan, Played
from turnhall.contest.reports import match_rows, standing_rows
from turnhall.contest.standings import standings
from turnhall.engine.game import GameType
from turnhall.engine.rng import Rng
from turnhall.runner.conduct import seat_reports
from turnhall.runner.entrants import Settings, prepare
from turnhall.runner.match import MatchPlan, MatchRecord
from turnhall.runner.program import Broken
from turnhall.runner.sandbox.confiner import SandboxSettings
from turnhall.runner.workers import Batch, Event, play_batches, usable_cores

log = logging.getLogger(__name__)


def distinct_names(specs: Sequence[str]) -> list[str]:
    """Each BOT as it was typed, numbered if it was given more than once."""
    specs = [spec.encode(errors="backslashreplace").decode() for spec in specs]  # A path may be no UTF-8.
    given, numbers = Counter(specs), {spec: count(1) for spec in specs}

    def numbered(spec: str) -> str:
        return next(name for number in numbers[spec] if (name := f"{spec} #{number}") not in given)

    return [spec if given[spec] == 1 else numbered(spec) for spec in specs]


class LocalTournament:
    """A tournament among bots on this machine. Making one checks the plan, and `play` runs it."""

    def __init__(
        self,
        rules: GameType,
        specs: Sequence[str],
        format: Format,
        seed: str,
        *,
        options: Mapping[str, Any],
        seats: int | None = None,
        best_of: int = 1,
        rounds: int | None = None,
        earlier: Iterable[Played] = (),
    ) -> None:
        """The legs in `earlier`, from an interrupted run with the same seed, are not played again."""
        self._rules = rules
        self._specs = specs
        self._options = {**rules.contest_options, **options}
        seats, smallest = table_seats(rules, contest_options(rules, options), seats)
        self._rng = Rng(seed)
        plan = Plan(format, seats, smallest, best_of, rounds, self._rng.seed_for("draw"))
        check_plan(plan, len(specs))
        self._legs = {(played.pairing, played.leg): played for played in earlier}
        self.contest = Contest(plan, len(specs))
        self._count_known_legs()
        self.names = distinct_names(specs)
        self._people = [{"name": name} for name in self.names]
        self._reported: set[int] = set()

    def play(
        self,
        settings: Settings = Settings(sandbox=SandboxSettings()),  # noqa: B008
        cores: int | None = None,
        on_leg: Callable[[Played, MatchRecord], None] = lambda played, record: None,
    ) -> None:
        """Play to the end. `on_leg` hears of each leg as soon as `contest` has counted it.

        If play is interrupted, or fails, `contest` has the legs that had ended by then.
        """

        def on_match(record: MatchRecord) -> None:
            played = self._outcome(record)
            self.contest.apply(played)
            on_leg(played, record)
            self._legs[played.pairing, played.leg] = played

        if self.contest.finished:
            return
        with prepare(self._specs, self._rules, settings) as entrants:
            for number, entrant in enumerate(entrants):
                if isinstance(entrant, Broken):
                    self._report(number, "every match", entrant.reason)
            event = Event(self._rules, self._options, entrants, echo="some")
            try:
                while not self.contest.finished:
                    play_batches(
                        event, map(self._batch, batches(self.contest)), cores or usable_cores(), on_match
                    )
                    self._count_known_legs()
            except BaseException:
                # Ctrl-C may have come in the middle of counting a leg.
                self.contest = Contest(self.contest.plan, self.contest.entrants)
                self._count_known_legs()
                raise

    @property
    def legs_played(self) -> int:
        return sum(len(pairing.legs) for pairing in self.contest.pairings)

    def standings(self) -> list[dict[str, Any]]:
        return list(standing_rows(standings(self.contest), self._people))

    def matches(self, replay: Callable[[str], str] = lambda match: "") -> list[dict[str, Any]]:
        """`replay` says where a match of this name is kept."""
        return list(match_rows(self.contest, self._people, replay))

    def _count_known_legs(self) -> None:
        """Draw, and count the legs that have been played, until only new ones are due."""
        contest = self.contest
        while True:
            for pairing in contest.open_pairings():
                while (due := contest.fixture(pairing)) and (pairing, due.leg) in self._legs:
                    contest.apply(self._legs[pairing, due.leg])
            if not contest.needs_draw:
                return
            contest.apply(contest.draw())

    def _batch(self, pairings: list[int]) -> Batch:
        contest = self.contest
        for position, pairing in enumerate(pairings):
            keep = frozenset(one for later in pairings[position:] for one in contest.pairings[later].entrants)
            while fixture := contest.fixture(pairing):
                seed = self._rng.seed_for(contest.deal(fixture))
                yield [MatchPlan(pairing, fixture.seating, seed, keep)]

    def _outcome(self, record: MatchRecord) -> Played:
        fixture, result, seats = self.contest.fixture(record.plan.number), record.result, seat_reports(record)
        assert fixture is not None
        name = _match_name(fixture)
        for entrant, seat in zip(fixture.seating, seats, strict=True):
            if seat.fault:
                self._report(entrant, f"match {name}", seat.error)
        return Played(
            fixture.pairing,
            fixture.leg,
            fixture.seating,
            tuple(result.ranks),
            tuple(result.scores),
            tuple(seat.conduct for seat in seats),
            name,
            result.ending,
            tuple(entrant for entrant, seat in zip(fixture.seating, seats, strict=True) if seat.absent),
        )

    def _report(self, entrant: int, lost: str, why: str) -> None:
        if entrant not in self._reported:  # One report is enough to debug it.
            self._reported.add(entrant)
            log.error("%s forfeits %s: %s", self.names[entrant], lost, why)


def _match_name(fixture: Fixture) -> str:
    return f"p{fixture.pairing}-{fixture.leg}"
