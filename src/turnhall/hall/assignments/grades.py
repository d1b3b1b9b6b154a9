"""The grade book's file: one row for each student of the class, whether or not they handed in."""

import time
from collections.abc import Sequence
from math import inf
from typing import Literal

import msgspec

from turnhall.contest.reports import Row, standing_columns, with_roster_columns
from turnhall.hall.assignments.assignment import Assignment
from turnhall.hall.assignments.teams import Team
from turnhall.store.coursework import HandInRecord

HandInState = Literal["counts", "waiting", "broken", "late", "none", "not in the final", "erased"]
_NAMES = ("name", "username", "firstname", "lastname")


class Student(msgspec.Struct):
    """What the grades say of one student, apart from their standing."""

    names: tuple[str, str, str, str]
    entrant: int | None
    state: HandInState
    hand_in: HandInRecord | None
    team: str
    columns: dict[str, str]


def students_of(assignment: Assignment) -> list[Student]:
    """After a final, each has the version that played in it, whatever has been handed in since."""
    students, record, teams = [], assignment.record, assignment.teams
    for account, team in teams.students():
        names = account.shown_name, account.username, account.firstname, account.lastname
        entered = record.entered.get(account.id)
        if entered:
            hand_in = assignment.hand_ins.get(entered.hand_in)  # A stored erasure may have taken it.
            state: HandInState = "counts" if hand_in else "erased"
        else:
            hand_in = None if record.final else assignment.counting(team)
            state = _state(assignment, team, bool(hand_in))
        entrant = entered.entrant if entered else None
        in_class = teams.name_of(account), teams.columns_of(account)
        students.append(Student(names, entrant, state, hand_in, *in_class))
    return students


def _state(assignment: Assignment, team: Team, counts: bool) -> HandInState:
    verdicts = {hand_in.works for hand_in in assignment.versions(team)}
    if counts or assignment.counting(team):
        return "counts" if counts else "not in the final"
    return "waiting" if None in verdicts else "late" if True in verdicts else "broken" if verdicts else "none"


def grade_rows(students: Sequence[Student], standings: Sequence[Row]) -> list[Row]:
    """The columns are those of a tournament's standings, then the hand-in's, then the roster's."""
    blank, by_entrant = dict.fromkeys(standing_columns(_NAMES)), {row["entrant"]: row for row in standings}
    pairs = []
    for student in students:
        standing, hand_in = by_entrant.get(student.entrant, blank), student.hand_in
        row = {column: standing[column] for column in blank} | dict(zip(_NAMES, student.names, strict=True))
        row |= {"hand_in": student.state, "team": student.team}
        row |= {"version": hand_in and hand_in.number, "sha256": hand_in and hand_in.sha256}
        row["handed_in"] = hand_in and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(hand_in.at))
        pairs.append((row, student.columns))
    pairs.sort(key=lambda pair: pair[0]["rank"] or inf)
    return with_roster_columns([row for row, _ in pairs], [columns for _, columns in pairs])
