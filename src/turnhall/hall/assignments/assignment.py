"""One assignment: its deadlines, its versions, and which of them count."""

import hashlib
import secrets
import time
from math import inf
from typing import Any

import msgspec

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.hall.assignments.teams import Team, Teams
from turnhall.hall.durability.barrier import Barrier
from turnhall.store.coursework import AssignmentRecord, CourseworkChanges, HandInRecord
from turnhall.store.records import AccountRecord


def coursework_changes(barrier: Barrier) -> CourseworkChanges:
    changes = barrier.changes()
    changes.coursework = changes.coursework or CourseworkChanges()
    return changes.coursework


class Assignment:
    """Stores each change of an assignment and of its hand-ins."""

    def __init__(self, barrier: Barrier, record: AssignmentRecord, teams: Teams) -> None:
        self.id = record.id
        self.record = record
        self.teams = teams
        self.hand_ins: dict[str, HandInRecord] = {}
        self.untried: dict[str, None] = {}
        """The ids of the hand-ins whose trial is yet to be played, the oldest first."""
        self.failure = ""
        """Why a worker gave its last job back, until a match is played again."""
        self._by_owner: dict[str, dict[str, HandInRecord]] = {}
        self._barrier = barrier

    def change(self, **fields: Any) -> None:
        self.record = msgspec.structs.replace(self.record, **fields)
        coursework_changes(self._barrier).assignments[self.id] = self.record

    # Deadlines.

    def extension(self, team: Team) -> float | None:
        extensions = self.record.extensions
        return max([extensions[member.id] for member in team if member.id in extensions], default=None)

    def deadline(self, team: Team) -> float:
        """It is infinite if there is none."""
        record, extension = self.record, self.extension(team)
        own = record.deadline if extension is None else extension
        closed = None if any(member.id in record.reopened_for for member in team) else record.closed
        return min([at for at in (own, closed) if at is not None], default=inf)

    def extend(self, team: Team, until: float | None) -> None:
        if until is not None and until < self.deadline(()):
            why = "the class has no deadline" if self.deadline(()) == inf else "the class's deadline is later"
            raise Refused(Code.BAD_MESSAGE, f"{why}, so that would be no extension", "not_an_extension")
        members = {member.id for member in team}
        others = {key: at for key, at in self.record.extensions.items() if key not in members}
        reopened = [key for key in self.record.reopened_for if key not in members]
        if until is None:
            self.change(extensions=others, reopened_for=reopened)
        else:
            self.change(extensions=others | dict.fromkeys(members, until), reopened_for=[*reopened, *members])

    def set_deadline(self, at: float | None) -> None:
        """An extension that is no longer one goes, or it would cut that team's time short.

        A final that still waits for trials is called off, or it would start while students hand in.
        """
        later = {key: until for key, until in self.record.extensions.items() if at is not None and until > at}
        self.change(deadline=at, closed=None, called_by=None, extensions=later)

    def close(self) -> None:
        """End everybody's time. An extension that is given afterwards opens it again for that team."""
        self.change(closed=time.time(), reopened_for=[])

    # Versions.

    def versions(self, team: Team) -> list[HandInRecord]:
        """The latest is first."""
        own = [hand_in for member in team for hand_in in self._by_owner.get(member.id, {}).values()]
        return sorted(own, key=lambda hand_in: (hand_in.at, hand_in.number), reverse=True)

    def counting(self, team: Team) -> HandInRecord | None:
        """The last version that works, of those that came in time."""
        return next((one for one in self.versions(team) if one.works and self._is_in_time(team, one)), None)

    def _is_in_time(self, team: Team, hand_in: HandInRecord) -> bool:
        return hand_in.imported or hand_in.at <= self.deadline(team)

    def with_code(self, team: Team, code: bytes) -> HandInRecord | None:
        """The latest version with this very code, of those that came in time."""
        digest = hashlib.sha256(code).hexdigest()
        same = (one for one in self.versions(team) if one.sha256 == digest)
        return next((one for one in same if self._is_in_time(team, one)), None)

    def add(self, team: Team, owner: str, code: bytes, imported: bool) -> HandInRecord:
        """The same code twice running is one version, so that an upload can safely be repeated."""
        now, versions, digest = time.time(), self.versions(team), hashlib.sha256(code).hexdigest()
        if now > self.deadline(team) and not imported:
            when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(self.deadline(team)))
            why = f"the time to hand in ended at {when}; ask an organiser for an extension"
            raise Refused(Code.NOT_ALLOWED, why, "deadline_passed")
        last = versions[0] if versions else None
        if last and last.sha256 == digest and last.works is not False and self._is_in_time(team, last):
            return last
        self._check_room(owner, len(code))
        number = max([version.number for version in versions], default=0) + 1
        hand_in = HandInRecord(secrets.token_hex(8), self.id, owner, number, now, digest, len(code), imported)
        coursework_changes(self._barrier).code[hand_in.id] = code
        self.save(hand_in)
        return hand_in

    def _check_room(self, owner: str, size: int) -> None:
        sizes = [size, *(hand_in.size for hand_in in self._by_owner.get(owner, {}).values())]
        if len(sizes) > limits.STORED_VERSIONS or sum(sizes) > limits.STORED_VERSIONS_BYTES:
            most = f"{limits.STORED_VERSIONS} versions and {limits.STORED_VERSIONS_BYTES // 2**20} MiB"
            raise Refused(Code.NOT_ALLOWED, f"one student may hand in {most} in all", "too_many_versions")

    def save(self, hand_in: HandInRecord) -> None:
        coursework_changes(self._barrier).hand_ins[hand_in.id] = hand_in
        self.learn(hand_in)

    def learn(self, hand_in: HandInRecord) -> None:
        self.hand_ins[hand_in.id] = self._by_owner.setdefault(hand_in.owner, {})[hand_in.id] = hand_in
        if hand_in.works is None:
            self.untried[hand_in.id] = None
        else:
            self.untried.pop(hand_in.id, None)

    def erase(self, student: AccountRecord) -> None:
        """The versions on which a teammate's grade rests pass to them, and the student's others go."""
        mates, entered = self.teams.left_by(student), self.record.entered
        counting = self.counting((student, *mates))
        for hand_in in list(self._by_owner.get(student.id, {}).values()):
            heirs = [mate.id for mate in mates if hand_in is counting or hand_in.works is None]
            heirs += [one for one in entered if entered[one].hand_in == hand_in.id and self.teams.of(one)]
            if heirs:
                del self._by_owner[student.id][hand_in.id]
                self.save(msgspec.structs.replace(hand_in, owner=heirs[0]))
        self._delete_versions(student.id)

    def _delete_versions(self, owner: str) -> None:
        for hand_in in self._by_owner.pop(owner, {}):
            coursework_changes(self._barrier).hand_ins[hand_in] = None
            del self.hand_ins[hand_in]
            self.untried.pop(hand_in, None)

    def delete(self) -> None:
        for owner in list(self._by_owner):
            self._delete_versions(owner)
        coursework_changes(self._barrier).assignments[self.id] = None
