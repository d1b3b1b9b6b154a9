"""Many offline matches between the same bots, with the seats rotated, on every core."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from turnhall.catalog import load_game
from turnhall.client.line_ups import LineUps, line_ups
from turnhall.contest.batches import with_copies
from turnhall.contest.contest import contest_options
from turnhall.contest.meetings import Meetings
from turnhall.contest.model import Conduct, ModelUse, Played
from turnhall.contest.partners import team_ranks
from turnhall.contest.rank_ranges import Placing, placings
from turnhall.contest.sequential import SequentialTest
from turnhall.contest.series import leg_points, point_unit
from turnhall.contest.strengths import Estimate, bradley_terry, wilson_interval
from turnhall.contest.table_scores import TableScores, counted_scores
from turnhall.engine.rng import Rng
from turnhall.runner.entrants import Settings, prepare
from turnhall.runner.errors import BotNotLoaded, EndpointFailed
from turnhall.runner.match import MatchPlan, MatchRecord
from turnhall.runner.program import Broken
from turnhall.runner.side_by_side import play_side_by_side
from turnhall.runner.workers import Batch, Event, play_batches

log = logging.getLogger(__name__)

_ALONE_SECONDS = 0.3
"""About what it costs to start other processes. A simulation that is over by then needs none."""
_CHUNK_SECONDS = 0.1


@dataclass(frozen=True)
class Job:
    """What is to be simulated."""

    game: str
    specs: tuple[str, ...]
    seed: str
    options: Mapping[str, Any]
    """Laid over the game's contest options."""
    save_to: Path | None = None
    settings: Settings = Settings()
    together: bool = False
    """Whether each bot plays a whole team."""


class Tally(msgspec.Struct):
    """One bot's totals."""

    name: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    """Matches given up by failing, by an illegal move or by running out of time."""
    timeouts: int = 0
    score: float = 0
    win_rate: float = 0
    interval: tuple[float, float] = (0, 1)
    """The 95% confidence interval of the win rate."""
    rank: int = 1
    rank_low: int = 1
    rank_high: int = 1
    tier: int = 1
    matches: int = 0
    mean_score: float | msgspec.UnsetType = msgspec.UNSET
    """In a cooperative game, that of the bot's own tables. The next is its 95% confidence interval."""
    score_interval: tuple[float, float] | msgspec.UnsetType = msgspec.UNSET
    tokens_in: int | msgspec.UnsetType = msgspec.UNSET
    """Where a language model plays, every bot has the figures of a `ModelUse`."""
    tokens_out: int | msgspec.UnsetType = msgspec.UNSET
    retries: int | msgspec.UnsetType = msgspec.UNSET
    defaults: int | msgspec.UnsetType = msgspec.UNSET


class Simulation(msgspec.Struct, omit_defaults=True):
    """The totals of a finished simulation, as `--json` prints them."""

    game: str
    seed: str
    matches: int
    moves: int
    seconds: float
    bots: list[Tally]
    test: SequentialTest | None = None
    teams: tuple[int, ...] = ()
    """Each seat's team. In a cooperative game all are in team 0."""
    shared_score: float | None = None
    """In a cooperative game, the mean score of the matches in which the bots shared a table."""
    resigned: int = 0
    """The matches that ended because a bot gave up."""


def simulate(
    job: Job,
    matches: int,
    cores: int,
    on_match: Callable[[], None] = lambda: None,
    test: SequentialTest | None = None,
    on_stop: Callable[[Simulation], None] = lambda totals: None,
) -> Simulation:
    """One seed gives the same matches on any number of cores, unless a bot remembers between matches.

    A `test` between two bots ends the simulation as soon as it has a verdict. A language model's matches
    have been paid for, so if Ctrl-C or its endpoint ends it, `on_stop` is given the totals so far.
    """
    rules = load_game(job.game)
    totals = Simulation(job.game, job.seed, 0, 0, 0.0, [Tally(spec) for spec in job.specs], test)
    for tally in totals.bots if job.settings.models else ():
        _add_use(tally, ModelUse())
    early: dict[int, MatchRecord] = {}
    table = line_ups(rules, contest_options(rules, job.options), job.specs, job.together)
    totals.teams = table.teams
    outcomes = Counter[Played]()
    turn: list[Played] = []

    def goes_on(_: object = None) -> bool:
        return test is None or test.verdict == "undecided"

    def count_in_order(record: MatchRecord) -> None:
        early[record.plan.number] = record
        while totals.matches in early and goes_on():
            played = _count(job, totals, early.pop(totals.matches))
            outcomes[played] += 1
            totals.matches += 1
            if test:
                turn.append(played)
            if test and len(turn) == table.turn:
                test.add(*_points_of_first(table, turn))
                turn.clear()
            on_match()

    with prepare(job.specs, rules, job.settings) as entrants:
        for spec, entrant in zip(job.specs, entrants, strict=True):
            if isinstance(entrant, Broken):
                raise BotNotLoaded(f"{spec}: {entrant.reason}")
        began, models = time.perf_counter(), job.settings.models
        event = Event(rules, {**rules.contest_options, **job.options}, entrants * table.seats, echo="all")
        plans = takewhile(goes_on, _plans(job, table, matches))
        try:
            if models:
                play_side_by_side(event, models, lambda: next(plans, None), count_in_order, goes_on)
            else:
                _play(event, plans, matches, cores, count_in_order)
        except (KeyboardInterrupt, EndpointFailed):
            # Those that ended before their turn are the short ones, so to count them would skew the totals.
            for record in early.values() if models else ():
                _save(job, record)
            if models and totals.matches:
                on_stop(_concluded(totals, table, outcomes, began))
            raise
        return _concluded(totals, table, outcomes, began)


def _concluded(totals: Simulation, table: LineUps, outcomes: Counter[Played], began: float) -> Simulation:
    totals.seconds = time.perf_counter() - began
    for tally in totals.bots:
        tally.win_rate = tally.wins / (tally.matches or 1)
        tally.interval = wilson_interval(tally.win_rate, tally.matches)
    if table.cooperative:
        _place_by_score(totals, table, outcomes)
    elif table.bots > 1:
        _place_by_points(totals, table, outcomes)
    return totals


def _points_of_first(table: LineUps, turn: list[Played]) -> tuple[float, int]:
    """Return the first of two bots' points, and out of how many. In a cooperative game, a deal is a duel."""
    if not table.cooperative:
        return sum(leg_points(leg, (), 2, table.teams)[leg.seating.index(0)] for leg in turn) / 2, len(turn)
    first, second = (
        min(score for score in counted_scores(leg, (), -inf) if score is not None) for leg in turn[-2:]
    )
    return (1 + (first > second) - (first < second)) / 2, 1


def _place_by_points(totals: Simulation, table: LineUps, outcomes: Counter[Played]) -> None:
    unit = point_unit(table.bots)
    meetings = Meetings(table.bots, unit)
    for leg, times in outcomes.items():
        meetings.count_leg(leg.seating, leg_points(leg, (), unit, table.teams), times, table.teams)
    _place(totals, [*map(sum, meetings.won)], bradley_terry(meetings, range(table.bots)))


def _place_by_score(totals: Simulation, table: LineUps, outcomes: Counter[Played]) -> None:
    own, shared = TableScores(table.bots), Counter[float]()
    for leg, times in outcomes.items():
        is_shared = len(set(leg.seating)) == table.bots
        if is_shared:
            shared[fmean(leg.scores)] += times
        if not (is_shared and table.has_own_tables):
            own.count_leg(leg, times)
    totals.shared_score = fmean(shared, [*shared.values()])
    means = own.means(range(table.bots), 0)
    for tally, mean in zip(totals.bots, means, strict=True):
        if mean.legs:
            tally.mean_score, tally.score_interval = mean.value, mean.interval
    _place(totals, [mean.value for mean in means], means)


def _place(totals: Simulation, points: Sequence[float], estimates: Sequence[Estimate]) -> None:
    if totals.test and totals.test.verdict in ("first", "second"):
        points = [totals.test.verdict == "first", totals.test.verdict == "second"]
    order = sorted(range(len(points)), key=lambda bot: -points[bot])
    ranked = [1 + sum(other > points[bot] for other in points) for bot in order]
    if totals.test is None:
        placed = placings([(estimates[bot],) for bot in order], ranked)
    elif totals.test.verdict in ("first", "second"):  # Only the test allows for when it was stopped.
        placed = [Placing(1, 1, 1), Placing(2, 2, 2)]
    else:
        placed = [Placing(1, 2, 1)] * 2
    for bot, rank, placing in zip(order, ranked, placed, strict=True):
        tally = totals.bots[bot]
        tally.rank, tally.rank_low, tally.rank_high, tally.tier = rank, *placing


def _plans(job: Job, table: LineUps, matches: int) -> Iterator[MatchPlan]:
    rng, every_process = Rng(job.seed), frozenset(range(table.bots * table.seats))
    keep = every_process if table.has_own_tables or job.settings.models else frozenset()
    for number in range(matches):
        processes = with_copies(table.seating(number), table.bots)
        yield MatchPlan(number, processes, rng.seed_for(table.deal(number)), keep)


def _play(
    event: Event,
    plans: Iterator[MatchPlan],
    matches: int,
    cores: int,
    on_match: Callable[[MatchRecord], None],
) -> None:
    """Begin in this process, and go on with workers once that is seen to pay."""
    began, chunk = time.perf_counter(), 0

    def alone() -> Batch:
        nonlocal chunk
        for played, plan in enumerate(plans, 1):
            yield [plan]
            spent = time.perf_counter() - began
            if (
                cores > 1
                and spent > _ALONE_SECONDS
                and spent / played * (matches - played) > 2 * _ALONE_SECONDS
            ):
                chunk = max(int(played * _CHUNK_SECONDS / spent), 1)
                return

    play_batches(event, [alone()], 1, on_match)
    if chunk:
        shares = [iter(lambda: list(islice(plans, chunk)), []) for _ in range(min(cores, matches - 1))]
        play_batches(event, shares, cores, on_match)


def _count(job: Job, totals: Simulation, record: MatchRecord) -> Played:
    """Returns no more of the outcome than ranking needs, so that those which are alike can be counted."""
    result, number = record.result, record.plan.number + 1
    seating = tuple([process % len(totals.bots) for process in record.plan.seating])
    if job.together:
        result = msgspec.structs.replace(result, ranks=team_ranks(seating, result.ranks))
    totals.moves += record.moves
    totals.resigned += result.ending == "resigned"
    # A bot with several seats is counted once, by one that failed if any did.
    seats = sorted(range(len(seating)), key=lambda seat: bool(record.seats[seat].fault))
    for entrant, fared in zip(seating, record.seats, strict=True):
        totals.bots[entrant].timeouts += fared.timeouts
        if fared.model_use:
            _add_use(totals.bots[entrant], fared.model_use)
    for entrant, seat in {seating[seat]: seat for seat in seats}.items():
        tally, fared = totals.bots[entrant], record.seats[seat]
        tally.matches += 1
        tally.score += result.scores[seat]
        if not result.cooperative:
            tally.wins += (won := result.won(seat))
            tally.draws += result.ranks[seat] == 1 and not won
            tally.losses += result.ranks[seat] > 1
        # A bot that cannot load at all is its author's to mend, and nothing is learnt by playing on.
        if fared.fault == "load" and number <= len(totals.bots) and not tally.name.startswith("exec:"):
            raise BotNotLoaded(f"{tally.name}: {fared.error}")
        if fared.fault:
            tally.forfeits += 1
            if tally.forfeits == 1:  # One report is enough to debug it.
                log.error("%s forfeits match %d of seed %s: %s", tally.name, number, job.seed, fared.error)
    _save(job, record)
    if not result.cooperative:
        return Played(0, 0, seating, tuple(result.ranks))
    conduct = tuple([Conduct(forfeits=bool(fared.fault)) for fared in record.seats])
    return Played(0, 0, seating, tuple(result.ranks), tuple(result.scores), conduct)


def _add_use(tally: Tally, use: ModelUse) -> None:
    for name, figure in msgspec.structs.asdict(use).items():
        setattr(tally, name, (getattr(tally, name) or 0) + figure)


def _save(job: Job, record: MatchRecord) -> None:
    if job.save_to:
        exported = record.exported(job.specs * len(record.seats))
        (job.save_to / f"{job.game}-{record.plan.number + 1}.json").write_bytes(msgspec.json.encode(exported))
