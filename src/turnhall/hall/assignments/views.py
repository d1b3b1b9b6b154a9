"""Assignments, students and versions, as the API shows them."""

import time
from math import inf

from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.assignments.assignment import Assignment
from turnhall.hall.assignments.teams import Team
from turnhall.protocol.assignments import AssignmentInfo, Entry, HandInInfo, PlayedMatch, Verdict
from turnhall.store.coursework import HandInMatch, HandInRecord
from turnhall.store.records import AccountRecord

_VERDICTS: dict[bool | None, Verdict] = {None: "waiting", True: "works", False: "broken"}


def assignment_info(assignment: Assignment, for_organiser: bool) -> AssignmentInfo:
    """Only organisers are told of a problem, since a worker's may name the files of its machine."""
    record = assignment.record
    return AssignmentInfo(
        *(record.id, record.game, record.name, record.created, record.deadline, record.against),
        *(record.seats, record.options, record.practice, record.closed, record.final),
        starting=record.called_by is not None,
        problem=record.problem or assignment.failure if for_organiser else "",
        class_name=record.class_name,
    )


def hand_in_info(team: Team, hand_in: HandInRecord, counts: bool) -> HandInInfo:
    by = next(member.shown_name for member in team if member.id == hand_in.owner)
    facts = hand_in.id, hand_in.number, hand_in.at, hand_in.sha256, hand_in.size
    return HandInInfo(*facts, by, hand_in.imported, _VERDICTS[hand_in.works], hand_in.trial, counts)


def versions_of(assignment: Assignment, team: Team) -> list[HandInInfo]:
    counting = assignment.counting(team)
    return [hand_in_info(team, one, one is counting) for one in assignment.versions(team)]


def entry_of(assignment: Assignment, team: Team, student: AccountRecord) -> Entry:
    versions, counting = assignment.versions(team), assignment.counting(team)
    deadline = assignment.deadline(team)
    return Entry(
        *(student.id, student.shown_name, student.username, student.firstname, student.lastname),
        group=assignment.teams.name_of(student),
        teammates=[member.shown_name for member in team if member.id != student.id],
        deadline=deadline if deadline < inf else None,
        extended=assignment.extension(team) is not None,
        may_hand_in=time.time() <= deadline,
        versions=len(versions),
        latest=hand_in_info(team, versions[0], versions[0] is counting) if versions else None,
        counting=hand_in_info(team, counting, True) if counting else None,
    )


def played_match(accounts: Accounts, row: HandInMatch, output: str | None = None) -> PlayedMatch:
    opponents = [accounts.by_id[key].shown_name if key in accounts.by_id else key for key in row.opponents]
    conduct = row.conduct.moves, row.conduct.timeouts, row.conduct.thinking_ms
    return PlayedMatch(
        row.match,
        row.purpose,
        row.at,
        row.seat,
        row.ranks,
        opponents,
        *conduct,
        row.fault,
        row.error,
        output,
        row.teams,
        row.score,
    )
