"""Each new version plays the random bot from the first seat and the second, which says whether it works."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from turnhall.engine.game import GameType
from turnhall.hall.assignments.assignment import Assignment
from turnhall.hall.assignments.jobs import Batch, can_play
from turnhall.hall.assignments.lineup import Contender, MatchArchive, new_job
from turnhall.hall.ids import new_seed
from turnhall.protocol.jobs import Claim, JobMatch, MatchReport
from turnhall.store.coursework import HandInRecord
from turnhall.store.records import PlayerRecord

_NEVER_IN_TIME = "it answered no prompt in time"


@dataclass(eq=False)
class Trials:
    """Supplies the trials. Students take turns, so that one who hands in again and again holds up nobody."""

    games: Mapping[str, GameType]
    assignments: Mapping[str, Assignment]
    archive: MatchArchive
    playing: set[str] = field(default_factory=set)
    """The ids of the hand-ins that are on trial."""
    _served: Counter[str] = field(default_factory=Counter)
    """How many trials each owner has had since none was waiting."""

    def _due(self) -> list[tuple[Assignment, HandInRecord]]:
        return [
            (assignment, assignment.hand_ins[hand_in])
            for assignment in self.assignments.values()
            if assignment.record.game in self.games
            for hand_in in assignment.untried
            if hand_in not in self.playing
        ]

    @property
    def is_waiting(self) -> bool:
        return bool(self._due())

    def next_batch(self, claim: Claim) -> Batch | None:
        due = [
            (assignment, hand_in)
            for assignment, hand_in in self._due()
            if can_play(claim, assignment.record.game, self.games[assignment.record.game].version)
        ]
        if not due:
            self._served.clear()
            return None
        # A student is waiting for the verdict, and an import may be of a whole class.
        assignment, hand_in = min(due, key=lambda found: (found[1].imported, self._served[found[1].owner]))
        self._served[hand_in.owner] += 1
        return _Trial(self, assignment, hand_in)


class _Trial(Batch):
    """One hand-in's trial."""

    def __init__(self, trials: Trials, assignment: Assignment, hand_in: HandInRecord) -> None:
        self.assignment = assignment
        self._trials = trials
        self._hand_in = hand_in
        seats = range(assignment.record.seats)
        self._seated = [Contender(PlayerRecord(hand_in.owner, ""), hand_in.version)]
        self._seated += [Contender(PlayerRecord(f"bot-{n}", f"Random bot {n}", "random")) for n in seats[1:]]
        version = trials.games[assignment.record.game].version
        matches = [JobMatch(seating, new_seed()) for seating in (tuple(seats), (1, 0, *seats[2:]))]
        self.job = new_job(assignment, version, self._seated, matches)
        trials.playing.add(hand_in.id)

    @property
    def is_wanted(self) -> bool:
        return self._hand_in.id in self.assignment.untried

    def count(self, match: MatchReport) -> None:
        """A failure ends the trial. Only the match that gives the verdict is kept."""
        seating = self.job.matches[match.number].seating
        own = match.seats[seating.index(0)]
        # Some games never put a silent seat out.
        if not own.fault and own.conduct.timeouts and not own.conduct.moves:
            own.fault, own.error = "timeout", _NEVER_IN_TIME
        if own.fault or match.number == len(self.job.matches) - 1:
            trial = self._trials.archive.keep(match, [self._seated[bot] for bot in seating], "trial")
            self.assignment.save(msgspec.structs.replace(self._hand_in, works=not own.fault, trial=trial))

    def release(self) -> None:
        self._trials.playing.remove(self._hand_in.id)
