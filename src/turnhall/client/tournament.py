"""A whole contest on this machine, played by the runner.

The pairings are cut into batches in a way that depends on the entrants alone. So each of a bot's processes
meets the same matches in the same order, and a seed gives the same results on any number of cores.
"""

import logging
from collections import Counter, deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import msgspec

from turnhall.contest.batches import batches, with_copies
from turnhall.contest.budget import default_budget
from turnhall.contest.contest import Contest, contest_options, played_leg
from turnhall.contest.model import Fixture, Format, ModelUse, Played
from turnhall.contest.plan_checks import check_plan
from turnhall.contest.planning import make_plan
from turnhall.contest.reports import match_rows, standing_rows, with_model_use
from turnhall.contest.standings import standings
from turnhall.engine.game import GameType
from turnhall.engine.rng import Rng
from turnhall.protocol.model_player import Models
from turnhall.runner.conduct import seat_reports
from turnhall.runner.entrants import Settings, prepare
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.match import MatchPlan, MatchRecord
from turnhall.runner.program import Broken, Model
from turnhall.runner.sandbox.confiner import SandboxSettings
from turnhall.runner.side_by_side import play_side_by_side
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
        best_of: int | None = None,
        rounds: int | None = None,
        against: Sequence[str] = (),
        until_sure: bool = False,
        budget: int | None = None,
        together: bool = False,
        earlier: Iterable[Played] = (),
    ) -> None:
        """The legs in `earlier`, from an interrupted run with the same seed, are not played again.

        `against` has a gauntlet's baselines. A `budget` implies `until_sure`. With `together`, each bot
        plays all the seats of a team.
        """
        self._rules = rules
        self._specs = [*specs, *against]
        self._options = {**rules.contest_options, **options}
        self._rng = Rng(seed)
        plan = make_plan(
            rules,
            contest_options(rules, options),
            format,
            self._rng.seed_for("draw"),
            seats=seats,
            best_of=best_of,
            rounds=rounds,
            baselines=len(against),
            budget=budget,
            together=together,
        )
        check_plan(plan, len(self._specs))
        if until_sure and budget is None:
            plan = msgspec.structs.replace(plan, budget=default_budget(plan, len(self._specs)))
        self._legs = {(played.pairing, played.leg): played for played in earlier}
        self.contest = Contest(plan, len(self._specs))
        self._count_known_legs()
        self.names = distinct_names(
            [*specs, *(f"{one} (baseline)" if one in specs else one for one in against)]
        )
        self._people = [{"name": name} for name in self.names]
        self._reported: set[int] = set()
        self._withheld_reports: list[str] = []

    def play(
        self,
        settings: Settings = Settings(sandbox=SandboxSettings()),  # noqa: B008
        cores: int | None = None,
        on_leg: Callable[[Played, MatchRecord], None] = lambda played, record: None,
    ) -> None:
        """Play to the end. `on_leg` hears of each leg as soon as `contest` has counted it.

        If play is interrupted, or fails, `contest` has the legs that had ended by then.
        """

        def on_match(record: MatchRecord, fixture: Fixture | None = None) -> None:
            played = self._outcome(record, fixture or self.contest.fixture(record.plan.number))
            self.contest.apply(played)
            record.plan = msgspec.structs.replace(record.plan, seating=played.seating)
            on_leg(played, record)
            self._legs[played.pairing, played.leg] = played

        if self.contest.finished:
            return
        with prepare(self._specs, self._rules, settings) as entrants:
            for number, entrant in enumerate(entrants):
                if isinstance(entrant, Broken):
                    self._check_is_no_baseline(number, entrant.reason)
                    log.error("%s forfeits every match: %s", self.names[number], entrant.reason)
                    self._reported.add(number)
            copies = entrants * self.contest.plan.match_seats
            event = Event(self._rules, self._options, copies, "none" if self.withholds else "some")
            try:
                while not self.contest.finished:
                    slow = {one for one in self.contest.open_pairings() if self._has_model(event, one)}
                    quick = [rest for batch in batches(self.contest) if (rest := _without(batch, slow))]
                    if settings.models:  # They go first, so that a wrong key or address is reported at once.
                        self._play_models(event, settings.models, sorted(slow), on_match)
                    play_batches(event, map(self._batch, quick), cores or usable_cores(), on_match)
                    self._count_known_legs()
            except BaseException:
                # Ctrl-C may have come in the middle of counting a leg.
                self.contest = Contest(self.contest.plan, self.contest.entrants)
                self._count_known_legs()
                raise
        for report in self._withheld_reports:
            log.error("%s", report)

    @property
    def withholds(self) -> bool:
        """Whether deals are yet to be repeated, so that nothing may be shown which could give one away."""
        return bool(self.contest.baselines) and not self.contest.finished

    @property
    def legs_played(self) -> int:
        return self.contest.matches_used

    def standings(self) -> list[dict[str, Any]]:
        return with_model_use(standing_rows(standings(self.contest), self._people), self.contest)

    def matches(self, replay: Callable[[str], str] = lambda match: "") -> list[dict[str, Any]]:
        """`replay` says where a match of this name is kept."""
        return list(match_rows(self.contest, self._people, replay))

    def _count_known_legs(self) -> None:
        """Draw, and count the legs that have been played, until only new ones are due."""
        contest = self.contest
        while True:
            for pairing in contest.open_pairings():
                # Legs with a language model end in any order.
                while known := [due for due in contest.fixtures(pairing) if (pairing, due.leg) in self._legs]:
                    for due in known:
                        contest.apply(self._legs[pairing, due.leg])
            if not contest.needs_draw:
                return
            contest.apply(contest.draw())

    def _batch(self, pairings: list[int]) -> Batch:
        contest = self.contest
        for position, pairing in enumerate(pairings):
            tables = (contest.pairings[later] for later in pairings[position:])
            keep = frozenset(
                one
                for table in tables
                for one in (self._processes(table.seating(0)) if table.together else table.entrants)
            )
            while fixture := contest.fixture(pairing):
                seed = self._rng.seed_for(contest.deal(fixture))
                yield [MatchPlan(pairing, self._processes(fixture.seating), seed, keep)]

    def _has_model(self, event: Event, pairing: int) -> bool:
        return any(isinstance(event.entrants[one], Model) for one in self.contest.pairings[pairing].entrants)

    def _play_models(
        self,
        event: Event,
        models: Models,
        pairings: list[int],
        on_match: Callable[[MatchRecord, Fixture], None],
    ) -> None:
        """All legs that are sure to be needed may run at once. Each starts its bots anew."""
        contest, labels, waiting = self.contest, count(), deque(pairings)
        running: dict[int, Fixture] = {}

        def next_plan() -> MatchPlan | None:
            while waiting:
                for fixture in contest.fixtures(waiting[0]):
                    if fixture not in running.values():
                        running[label := next(labels)] = fixture
                        seed = self._rng.seed_for(contest.deal(fixture))
                        return MatchPlan(label, self._processes(fixture.seating), seed)
                waiting.popleft()
            return None

        def on_record(record: MatchRecord) -> None:
            on_match(record, fixture := running.pop(record.plan.number))
            waiting.appendleft(fixture.pairing)  # Its series may need a further leg now.

        play_side_by_side(event, models, next_plan, on_record)

    def _processes(self, seating: tuple[int, ...]) -> tuple[int, ...]:
        """Each further seat of an entrant goes to a copy of it, since a process plays only one seat."""
        return with_copies(seating, self.contest.entrants)

    def _outcome(self, record: MatchRecord, fixture: Fixture | None) -> Played:
        result, seats, uses = record.result, seat_reports(record), [seat.model_use for seat in record.seats]
        assert fixture is not None
        name = _match_name(fixture)
        for entrant, seat in zip(fixture.seating, seats, strict=True):
            if seat.fault == "load":
                self._check_is_no_baseline(entrant, seat.error)
            if seat.fault:
                self._report(entrant, name, seat.error)
        absent = [entrant for entrant, seat in zip(fixture.seating, seats, strict=True) if seat.absent]
        played = played_leg(fixture, result, (seat.conduct for seat in seats), name, absent)
        model_use = tuple(use or ModelUse() for use in uses) if any(uses) else ()
        return msgspec.structs.replace(played, model_use=model_use)

    def _check_is_no_baseline(self, entrant: int, why: str) -> None:
        """A baseline that does not start would give every entrant full marks."""
        if entrant in self.contest.baselines:
            raise BotNotLoaded(f"the baseline {self.names[entrant]} cannot play: {why}")

    def _report(self, entrant: int, match: str, why: str) -> None:
        if entrant in self._reported:  # One report is enough to debug it.
            return
        self._reported.add(entrant)
        report = f"{self.names[entrant]} forfeits match {match}"
        if self.withholds:
            self._withheld_reports.append(f"{report}: {why}")
            why = "the cause is withheld until the gauntlet ends"
        log.error("%s: %s", report, why)


def _without(pairings: list[int], others: Container[int]) -> list[int]:
    return [pairing for pairing in pairings if pairing not in others]


def _match_name(fixture: Fixture) -> str:
    return f"p{fixture.pairing}-{fixture.leg}"
