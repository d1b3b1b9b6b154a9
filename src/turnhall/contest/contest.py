"""A contest as a state machine. The hall and the command line both drive it.

- The same plan, entrants and steps always give the same state, and a refused step changes nothing.
- Until it is finished, a contest has a fixture due or needs a draw.
- A result costs time in proportion to its table, never to the contest.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from itertools import count, islice
from typing import Any, NoReturn

from turnhall import limits
from turnhall.contest import draws, knockout, swiss
from turnhall.contest.budget import regular_pairings
from turnhall.contest.gauntlet import GauntletPairing
from turnhall.contest.model import (
    RULES_VERSION,
    Conduct,
    Drawn,
    Fixture,
    Plan,
    Played,
    Step,
    Stop,
    Voided,
    Withdrawn,
)
from turnhall.contest.plan_checks import check_plan
from turnhall.contest.series import KnockoutPairing, Pairing, RotatingPairing, point_unit
from turnhall.contest.tables import Round, smallest_table, table_sizes
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import GameType
from turnhall.engine.options import Options, parse_options
from turnhall.engine.result import Result
from turnhall.engine.setup import check_length, check_seats, seat_counts, usual_seats


def contest_options(rules: GameType, given: Mapping[str, Any]) -> Options:
    """Return the game's own options for a contest, overridden by those that are given."""
    return parse_options(rules.options_type, {**rules.contest_options, **given})


def check_table(rules: GameType, options: Options, seats: int) -> None:
    """Raise Refused unless a server would begin a match with this many seats."""
    check_seats(rules, options, seats)
    check_length(rules, options, seats, limits.MATCH_STEPS)


def table_seats(
    rules: GameType, options: Options, wanted: int | None, for_people: bool = False
) -> tuple[int, int]:
    """Return a plan's `seats` and `min_seats`. A contest needs two at a table, even in a game for one."""
    preferred = (None if for_people else rules.contest_seats) or rules.usual_seats
    seats = max(usual_seats(rules, options, max(preferred, 2)), 2) if wanted is None else wanted
    check_table(rules, options, seats)
    counts = seat_counts(rules, options)
    # A draw may use any size between the two, so a game that skips sizes has only full tables.
    return seats, max(counts[0] if counts.step == 1 else seats, 2)


def played_leg(
    fixture: Fixture, result: Result, conduct: Iterable[Conduct], match: str | None, absent: Iterable[int]
) -> Played:
    """Return the outcome of a leg that has had a match. `absent` has entrants, and the rest is by seat."""
    by_seat = fixture.seating, tuple(result.ranks), tuple(result.scores), tuple(conduct)
    return Played(fixture.pairing, fixture.leg, *by_seat, match, result.ending, tuple(dict.fromkeys(absent)))


def walkover(fixture: Fixture, absent: Collection[int]) -> Played:
    """Return the outcome of a leg that too few turned up for."""
    missing = tuple([entrant for entrant in dict.fromkeys(fixture.seating) if entrant in absent])
    last = sum(entrant not in missing for entrant in fixture.seating) + 1
    ranks = tuple([last if entrant in missing else 1 for entrant in fixture.seating])
    return Played(fixture.pairing, fixture.leg, fixture.seating, ranks, ending="walkover", absent=missing)


def _refuse(reason: str, cause: str | None = None) -> NoReturn:
    raise Refused(Code.NOT_ALLOWED, reason, cause)


class Contest:
    """The state of one tournament: its pairings, their results so far, and what is due next."""

    def __init__(
        self, plan: Plan, entrants: int, steps: Iterable[Step] = (), version: int = RULES_VERSION
    ) -> None:
        check_plan(plan, entrants)
        self.plan = plan
        self.version = version
        self.entrants = entrants
        self.field = range(entrants - plan.baselines)
        """Those who are ranked."""
        self.baselines = range(len(self.field), entrants)
        self.table_size = plan.seats if plan.baselines else min(plan.seats, entrants)
        self.unit = point_unit(self.table_size)
        """What one point is worth in the whole numbers that pairings count in."""
        self.pairings: list[Pairing] = []
        self.rounds_drawn = 0
        self.regular_rounds = 0
        """Those that were the format's own. An until-sure contest draws extra ones after them."""
        self.stop: Stop | None = None
        """Why an until-sure contest draws no more."""
        self.matches_used = 0
        """The legs that count, with walkovers. This is what a budget limits."""
        self.sizes_drawn: set[int] = set()
        """The sizes of the tables that have been drawn so far."""
        self.withdrawn: dict[int, bool] = {}
        """Whether each entrant who plays no more was disqualified."""
        self.disqualified: set[int] = set()
        self.voided: dict[int, dict[int, Played]] = {}
        """The pairings that are open since a void. Each has the legs that are yet to be played again, in the
        order in which they were struck out."""
        self.history = swiss.History(entrants) if plan.format == "swiss" else None
        self._points = [0] * entrants
        self._legs_attended = [0] * entrants
        self._legs_missed = [0] * entrants
        self._offline_at_bye: set[int] = set()
        self._open: set[int] = set()
        self._byes = 0
        self._won = [0] * entrants
        self._voids = Counter[tuple[int, int]]()
        self._last_draw = range(0)
        self._no_points = [(0,) * size for size in range(self.table_size + 1)]
        for step in steps:
            self.apply(step)

    # What is due.

    @property
    def needs_draw(self) -> bool:
        return not self._open and self.has_more_rounds()

    @property
    def finished(self) -> bool:
        return not self._open and not self.has_more_rounds()

    def has_more_rounds(self) -> bool:
        """Whether a draw is to come. The last one of an until-sure contest has no rounds, but a `stop`."""
        return self.has_regular_rounds() or (self.plan.budget is not None and self.stop is None)

    def has_regular_rounds(self) -> bool:
        match self.plan.format:
            case "round-robin" | "gauntlet":
                return not self.rounds_drawn
            case "swiss":
                enough = self.entrants - len(self.withdrawn) >= smallest_table(self.plan)
                return enough and self.rounds_drawn < swiss.round_count(self.plan, self.entrants)
            case "knockout":
                return len(self._last_draw) != 1

    @property
    def has_extra_rounds(self) -> bool:
        return self.rounds_drawn > self.regular_rounds

    def open_pairings(self) -> list[int]:
        return sorted(self._open)

    @property
    def only_voided_are_open(self) -> bool:
        return 0 < len(self.voided) == len(self._open)

    def fixture(self, pairing: int) -> Fixture | None:
        series = self._pairing(pairing)
        return None if series.decided else Fixture(pairing, series.next_leg, series.seating(series.next_leg))

    def fixtures(self, pairing: int) -> list[Fixture]:
        """Return all legs that are sure to be needed. Their results may be applied in any order."""
        series = self._pairing(pairing)
        needed = 0 if series.decided else series.legs_needed(self.plan.best_of, self.unit)
        missing = (leg for leg in count(series.next_leg) if leg not in series.legs)
        return [Fixture(pairing, leg, series.seating(leg)) for leg in islice(missing, needed)]

    def deal(self, fixture: Fixture) -> str:
        """Return the label from which to derive the leg's seed. A leg that was voided gets a new one.

        A gauntlet's entrants all have the same labels, whoever else has entered.
        """
        where = f"r{self._pairing(fixture.pairing).round}" if self.baselines else f"p{fixture.pairing}"
        voids = self._voids[fixture.pairing, fixture.leg]
        return f"deal {where}-{fixture.leg}" + (f" after void {voids}" if voids else "")

    def draw(self) -> Drawn:
        """Draw the next pairings, or decide to stop. Nothing changes until that is applied."""
        self._check_draw_is_due()
        return draws.next_draw(self)

    def survivors(self) -> list[int]:
        """Return those who go on from a knockout's last round."""
        return [
            one for number in self._last_draw for one in self.pairings[number].going_on(self.disqualified)
        ]

    # How it stands.

    def points(self, entrant: int) -> int:
        """Return the entrant's points from the pairings that are decided."""
        return 0 if self.never_came(entrant) else self._points[entrant]

    def came(self, entrant: int) -> bool:
        return self._legs_attended[entrant] > 0

    def never_came(self, entrant: int) -> bool:
        """Whether the entrant has had the chance, and turned up for no leg. Their byes are worth nothing."""
        if self.version < 2 or self.came(entrant):
            return False
        return (
            self._legs_missed[entrant] > 0
            or entrant in self.withdrawn
            or (entrant in self._offline_at_bye and self.finished)
        )

    def is_knocked_out(self, entrant: int) -> bool:
        """Whether a knockout has no further pairing for the entrant."""
        if self.plan.format != "knockout" or not self.pairings:
            return False
        latest = (self.pairings[number] for number in self._last_draw)
        own = next((pairing for pairing in latest if entrant in pairing.entrants), None)
        return own is None or (own.decided and entrant not in own.going_on(self.disqualified))

    def leg_wins(self, pairing: int) -> list[int]:
        return list(self._pairing(pairing).leg_wins)

    def winners(self, pairing: int) -> list[int]:
        return self._pairing(pairing).winners(self.disqualified)

    def pairings_won(self, entrant: int) -> int:
        return self._won[entrant]

    def progress(self) -> tuple[int, int]:
        """Return how many pairings are decided, and an estimate of the total. Neither counts byes."""
        plan, drawn = self.plan, len(self.pairings) - self._byes
        if not self.has_more_rounds():
            total = drawn
        elif plan.budget is not None:
            total = max(drawn, drawn - len(self._open) + (plan.budget - self.matches_used) // plan.best_of)
        elif plan.format == "swiss":
            rounds_left = swiss.round_count(plan, self.entrants) - self.rounds_drawn
            total = drawn + rounds_left * len(table_sizes(plan, self.entrants - len(self.withdrawn)))
        else:
            total = regular_pairings(plan, self.entrants)
        return drawn - len(self._open), total

    # Steps.

    def apply(self, step: Step) -> None:
        match step:
            case Played():
                self._play(step)
            case Drawn():
                self._take_draw(step)
            case Voided():
                self._void(step)
            case Withdrawn():
                self._withdraw(step)

    def _pairing(self, pairing: int) -> Pairing:
        if not 0 <= pairing < len(self.pairings):
            _refuse(f"there is no pairing {pairing}")
        return self.pairings[pairing]

    def _play(self, leg: Played) -> None:
        pairing = self._pairing(leg.pairing)
        if leg.leg in pairing.legs:
            _refuse(f"leg {leg.leg} of pairing {pairing.id} has a result already")
        if pairing.decided:
            _refuse(f"pairing {pairing.id} is decided")
        # Any missing leg is accepted, as an earlier one may have been voided during this one.
        if leg.leg != pairing.next_leg and not 0 <= leg.leg < self.plan.best_of:
            _refuse(f"leg {leg.leg} of pairing {pairing.id} is not due")
        if sorted(leg.seating) != sorted(pairing.seating(0)) or not set(leg.absent) <= set(leg.seating):
            _refuse(f"pairing {pairing.id} is between entrants {pairing.entrants}")
        seats = len(leg.seating)
        if len(leg.ranks) != seats or not {len(leg.scores), len(leg.conduct)} <= {0, seats}:
            _refuse(f"a result of pairing {pairing.id} needs figures for each of its {seats} seats")
        pairing.legs[leg.leg] = leg
        self._count_leg(pairing, leg, 1)
        if voided := self.voided.get(pairing.id):
            # With this result, the series may not come to the extra legs that it once had.
            still_due = [number for number in voided if number != leg.leg and number < self.plan.best_of]
            self.voided[pairing.id] = {number: voided[number] for number in still_due}
            if voided == {leg.leg: leg}:  # The result has been restored, so all is as before the void.
                del self.voided[pairing.id]
        while pairing.next_leg in pairing.legs:
            pairing.next_leg += 1
        self._judge(pairing)

    def _void(self, step: Voided) -> None:
        pairing = self._pairing(step.pairing)
        if step.leg not in pairing.legs:
            _refuse(f"leg {step.leg} of pairing {pairing.id} has no result to void")
        if self.plan.format == "knockout" and pairing.round < self.rounds_drawn:
            why = f"round {pairing.round + 1} has been drawn from this result, so it cannot be voided"
            _refuse(why, "next_round_drawn")
        self._count_outcome(pairing, -1)
        voided = self.voided.setdefault(pairing.id, {})
        # Later extra legs go too: they were played only because of how the series stood.
        for number in (*reversed(range(max(step.leg + 1, self.plan.best_of), pairing.next_leg)), step.leg):
            voided[number] = pairing.legs.pop(number)
            self._count_leg(pairing, voided[number], -1)
            self._voids[pairing.id, number] += 1
        pairing.next_leg = min(pairing.next_leg, step.leg)
        self._judge(pairing)

    def _count_leg(self, pairing: Pairing, leg: Played, sign: int) -> None:
        pairing.count(leg, sign, self.disqualified, self.unit)
        self.matches_used += sign
        for entrant in leg.seating:
            (self._legs_missed if entrant in leg.absent else self._legs_attended)[entrant] += sign

    def _judge(self, pairing: Pairing) -> None:
        pairing.decided = not pairing.legs_needed(self.plan.best_of, self.unit)
        if pairing.decided:
            self._open.discard(pairing.id)
            self.voided.pop(pairing.id, None)
            self._count_outcome(pairing, 1)
        else:
            self._open.add(pairing.id)

    def _count_outcome(self, pairing: Pairing, sign: int) -> None:
        if pairing.decided:
            outcome = pairing.outcome(self.disqualified, self.unit)
            for entrant, (verdict, points) in zip(pairing.entrants, outcome, strict=True):
                self._won[entrant] += sign * (verdict == "win")
                self._points[entrant] += sign * points

    def _withdraw(self, step: Withdrawn) -> None:
        entrant = step.entrant
        if not 0 <= entrant < self.entrants:
            _refuse(f"there is no entrant {entrant}")
        if entrant in self.baselines:
            _refuse("a baseline cannot be taken out, since every entrant is measured against it")
        if entrant in self.disqualified:
            _refuse("this entrant has been disqualified already", "withdrawn_already")
        if entrant in self.withdrawn and not step.disqualified:
            _refuse("this entrant has withdrawn already", "withdrawn_already")
        self.withdrawn[entrant] = step.disqualified
        if step.disqualified:
            theirs = [pairing for pairing in self.pairings if entrant in pairing.entrants]
            for pairing in theirs:
                self._count_outcome(pairing, -1)
            self.disqualified.add(entrant)
            for pairing in theirs:
                pairing.recount(self.disqualified, self.unit)
                self._count_outcome(pairing, 1)

    def _take_draw(self, drawn: Drawn) -> None:
        self._check_draw_is_due()
        if fault := draws.fault_of(self, drawn):
            _refuse(fault)
        self.stop = drawn.stop
        self._offline_at_bye.update(drawn.offline)
        if drawn.rounds:
            self._add_rounds(drawn.rounds)

    def _add_rounds(self, rounds: list[Round]) -> None:
        if self.has_regular_rounds():
            self.regular_rounds += len(rounds)
        first = len(self.pairings)
        for tables in rounds:
            self._add_round(tables)
        earlier, self._last_draw = self._last_draw, range(first, len(self.pairings))
        if self.plan.format == "knockout":
            slots = knockout.layout(self.plan, sum(map(len, rounds[0])))
            for pairing, slot in zip(self.pairings[first:], slots, strict=True):
                pairing.places = slot.places
            for number in earlier:
                self._close(number, self.disqualified)
            if len(slots) == 1:  # A final has no place to pass on.
                self._close(first, ())

    def _close(self, number: int, disqualified: Collection[int]) -> None:
        if isinstance(pairing := self.pairings[number], KnockoutPairing):
            pairing.close(disqualified)

    def _add_round(self, tables: Round) -> None:
        self.rounds_drawn += 1
        kind: Callable[..., Pairing] = Pairing
        if self.plan.format == "knockout" and self.version >= 2:
            kind = KnockoutPairing
        elif self.baselines:
            kind = partial(GauntletPairing, seats=self.table_size)
        elif any(self.plan.teams) and not self.plan.together:
            kind = partial(RotatingPairing, best_of=self.plan.best_of)
        for number, table in enumerate(tables, len(self.pairings)):
            nothing = self._no_points[len(table)]
            pairing = kind(number, self.rounds_drawn, table, nothing, nothing, nothing)
            pairing.teams, pairing.together = self.plan.teams, self.plan.together
            self.pairings.append(pairing)
            if len(table) > 1:
                self.sizes_drawn.add(self.plan.match_seats if self.baselines or pairing.teams else len(table))
                self._open.add(number)
            else:
                pairing.decided = True
                self._byes += 1
                self._count_outcome(pairing, 1)
        if self.history and not self.has_extra_rounds:
            self.history.add(tables)

    def _check_draw_is_due(self) -> None:
        if not self.needs_draw:
            _refuse("some pairings are still open" if self._open else "the tournament is over")
