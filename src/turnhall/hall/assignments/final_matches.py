"""Turns one final's open pairings into jobs, and the reported matches into results.

Its `Schedule` draws the rounds and names the winners, as in any tournament, but begins no match. Each act of
an organiser, such as a pause or a void, replaces the tournament's record. A job counts only under the record
with which it began, so no act needs to know about jobs.
"""

from collections import Counter, deque

from turnhall.contest.batches import batches, with_copies
from turnhall.contest.contest import played_leg, walkover
from turnhall.contest.model import Fixture, Played
from turnhall.hall.assignments.assignment import Assignment
from turnhall.hall.assignments.jobs import Batch, can_play
from turnhall.hall.assignments.lineup import Contender, MatchArchive, new_job
from turnhall.hall.ids import new_seed
from turnhall.hall.rated.tournaments.leg_results import REPLAYS_AFTER_ABORT
from turnhall.hall.rated.tournaments.planning import deal_seed
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.protocol.jobs import Claim, JobMatch, MatchReport


class FinalMatches:
    """What is due in one final, and what workers have of it."""

    def __init__(self, assignment: Assignment, schedule: Schedule, archive: MatchArchive) -> None:
        self.assignment = assignment
        self.schedule = schedule
        self.taken: set[int] = set()
        """The pairings that are in a job."""
        self._archive = archive
        self._tournament = schedule.tournament
        self._contest = schedule.contest
        self._due = deque[list[int]]()
        self._aborts = Counter[Fixture]()

    @property
    def has_batches(self) -> bool:
        return self._tournament.in_play and len(self._contest.open_pairings()) > len(self.taken)

    def next_batch(self, claim: Claim) -> Batch | None:
        rules = self._tournament.rules
        if not (self._tournament.in_play and rules and can_play(claim, rules.name, rules.version)):
            return None
        if not self._due:
            self._due.extend(batches(self._contest))
        while self._due:
            free = [pairing for pairing in self._due.popleft() if pairing not in self.taken]
            if fixtures := [fixture for pairing in free for fixture in self._to_play(pairing)]:
                return _FinalBatch(self, fixtures, rules.version)
        return None

    def contender(self, entrant: int) -> Contender:
        """One who has withdrawn, or whose code has been erased, comes without a version."""
        record = self._tournament.record
        version = record.hand_ins.get((player := record.entrants[entrant]).id)
        plays = version and version.id in self.assignment.hand_ins and entrant not in self._contest.withdrawn
        return Contender(player, version if plays else None)

    def _to_play(self, pairing: int) -> list[Fixture]:
        """A pairing that too few can play is awarded here."""
        entrants = self._contest.pairings[pairing].entrants
        out = {entrant for entrant in entrants if self.contender(entrant).is_out}
        while len(entrants) - len(out) < 2 and (fixture := self._contest.fixture(pairing)):
            self._record(walkover(fixture, out))
        return self._contest.fixtures(pairing)

    def seed(self, fixture: Fixture) -> str:
        return deal_seed(self._tournament.record, self._contest, fixture) or new_seed()

    def count(self, fixture: Fixture, seated: list[Contender], match: MatchReport) -> None:
        result, seats = match.result, match.seats
        if result.ending == "aborted":
            self._aborts[fixture] += 1
            if self._aborts[fixture] <= REPLAYS_AFTER_ABORT:
                return
        match_id = self._archive.keep(match, seated, "final", self._tournament.id)
        absent = [entrant for entrant, seat in zip(fixture.seating, seats, strict=True) if seat.absent]
        self._record(played_leg(fixture, result, (seat.conduct for seat in seats), match_id, absent))

    def _record(self, played: Played) -> None:
        self._tournament.add_result(played)
        if self._contest.needs_draw or self._contest.finished:
            self.schedule.advance()


class _FinalBatch(Batch):
    """Some pairings' legs that are sure to be needed."""

    def __init__(self, final: FinalMatches, fixtures: list[Fixture], version: int) -> None:
        self.assignment = final.assignment
        self._final = final
        self._fixtures = fixtures
        self._record = final.schedule.tournament.record
        self._lineup = {entrant: final.contender(entrant) for entrant in _entrants(fixtures)}
        position = {entrant: index for index, entrant in enumerate(self._lineup)}
        seatings = [tuple(position[entrant] for entrant in one.seating) for one in fixtures]
        lineup, plan = [*self._lineup.values()], self._record.plan
        if plan.together:
            seatings = [with_copies(seating, len(lineup)) for seating in seatings]
            lineup *= max(map(plan.teams.count, plan.teams))
        matches = [*map(JobMatch, seatings, map(final.seed, fixtures))]
        self.job = new_job(self.assignment, version, lineup, matches)
        final.taken.update(fixture.pairing for fixture in fixtures)

    @property
    def is_wanted(self) -> bool:
        hand_ins = self.assignment.hand_ins
        is_whole = all(one.version.id in hand_ins for one in self._lineup.values() if one.version)
        return is_whole and self._final.schedule.tournament.record is self._record

    def count(self, match: MatchReport) -> None:
        fixture = self._fixtures[match.number]
        self._final.count(fixture, [self._lineup[entrant] for entrant in fixture.seating], match)

    def release(self) -> None:
        self._final.taken.difference_update(fixture.pairing for fixture in self._fixtures)


def _entrants(fixtures: list[Fixture]) -> list[int]:
    return sorted({entrant for fixture in fixtures for entrant in fixture.seating})
