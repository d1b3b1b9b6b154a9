"""Hand-ins on the ladder, from their trial until the final is called.

A new version plays in every round until its rating has had time to follow it, and then once in a while.
Without that rest, a term would fill the disk.
"""

import secrets
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from turnhall.contest.ratings import TRIAL_MATCHES
from turnhall.engine.rng import Rng
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.assignments.assignment import Assignment
from turnhall.hall.assignments.jobs import Batch, can_play
from turnhall.hall.assignments.lineup import Contender, MatchArchive, new_job
from turnhall.hall.ids import new_seed
from turnhall.hall.policy import Policy
from turnhall.hall.rated.mixing import STAND_IN, practice_tables
from turnhall.protocol.jobs import Claim, JobMatch, MatchReport
from turnhall.store.coursework import HandInRecord

RESTING_ROUNDS = 360
_NEW_FOR_SECONDS = 86_400
"""Matches are counted in memory, so after a restart only its age tells that a version is not new."""


@dataclass(eq=False)
class Practice:
    """Supplies the ladder's matches, a round at a time."""

    _policy: Policy
    _clock: Callable[[], float]
    accounts: Accounts
    _assignments: Mapping[str, Assignment]
    archive: MatchArchive
    is_waiting = False

    def __post_init__(self) -> None:
        self.playing: set[str] = set()
        """The ids of the hand-ins that are in a match."""
        self._rng = Rng(secrets.token_hex(16))
        self._tables = deque[tuple[Assignment, list[Contender]]]()
        self._next_round = 0.0
        self._matches = Counter[str]()
        self._rests_until: dict[str, float] = {}

    def sweep(self) -> None:
        """A round that the workers have not got through is dropped, so that no old version plays."""
        if self._clock() >= self._next_round:
            self._next_round = self._clock() + self._policy.ladder_seconds
            assignments = filter(self.is_open, self._assignments.values())
            tables = [(assignment, table) for assignment in assignments for table in self._draw(assignment)]
            self._tables = deque(self._rng.shuffled(tables))

    def is_open(self, assignment: Assignment) -> bool:
        record = assignment.record
        is_installed = record.game in self._policy.games
        return record.practice and record.closed is None and is_installed and record.id in self._assignments

    def _draw(self, assignment: Assignment) -> list[list[Contender]]:
        """Resting hand-ins are drawn too, so that a newcomer meets those who are near its strength."""
        record, field, due = assignment.record, list[Contender](), set()
        for team in assignment.teams.all():
            hand_in = assignment.counting(team)
            if hand_in and hand_in.id not in self.playing and hand_in.owner not in self.accounts.bans.by_id:
                if self._is_due(hand_in):
                    due.add(len(field))
                field.append(Contender(team[0].player, hand_in.version))
        if not due or len(field) < record.min_seats:
            return []
        ratings = [self.accounts.rating(contender.player.id, record.game) for contender in field]
        cooperative = self._policy.games[record.game].cooperative
        tables = practice_tables(ratings, min(record.seats, len(field)), cooperative, self._rng)
        field.append(Contender(STAND_IN))
        return [[field[index] for index in table] for table in tables if not due.isdisjoint(table)]

    def _is_due(self, hand_in: HandInRecord) -> bool:
        is_new = self._matches[hand_in.id] < TRIAL_MATCHES and time.time() - hand_in.at < _NEW_FOR_SECONDS
        return is_new or self._rests_until.get(hand_in.id, 0) <= self._clock()

    def note_match(self, hand_in: str) -> None:
        self._matches[hand_in] += 1
        self._rests_until[hand_in] = self._clock() + RESTING_ROUNDS * self._policy.ladder_seconds

    def next_batch(self, claim: Claim) -> Batch | None:
        for position, (assignment, table) in enumerate(self._tables):
            version = self._policy.games[assignment.record.game].version
            if can_play(claim, assignment.record.game, version) and self.is_open(assignment):
                del self._tables[position]
                return _PracticeMatch(self, assignment, table, version)
        return None


class _PracticeMatch(Batch):
    """One match of the ladder."""

    def __init__(
        self, practice: Practice, assignment: Assignment, seated: list[Contender], version: int
    ) -> None:
        self.assignment = assignment
        self.job = new_job(assignment, version, seated, [JobMatch(tuple(range(len(seated))), new_seed())])
        self._practice = practice
        self._seated = seated
        self._hand_ins = {contender.version.id for contender in seated if contender.version}
        practice.playing |= self._hand_ins

    @property
    def is_wanted(self) -> bool:
        return self._practice.is_open(self.assignment) and self._hand_ins <= self.assignment.hand_ins.keys()

    def count(self, match: MatchReport) -> None:
        self._practice.archive.keep(match, self._seated, "practice")
        for hand_in in self._hand_ins:
            self._practice.note_match(hand_in)
        if match.result.ending != "aborted":
            players = [contender.player.id for contender in self._seated]
            conduct = [seat.conduct for seat in match.seats]
            self._practice.accounts.rate(self.job.game, self.job.options, players, match.result, conduct)

    def release(self) -> None:
        self._practice.playing -= self._hand_ins
