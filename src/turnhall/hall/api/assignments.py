"""Creating assignments, setting their deadlines, calling their finals and exporting their grades."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from turnhall.contest.final_terms import FinalTerms
from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.accounts import Account, check_organiser
from turnhall.hall.api.remote import Remote, on_coordinator
from turnhall.hall.api.reports import Row, TournamentReports
from turnhall.hall.api.workers import WorkersApi
from turnhall.hall.assignments.coursework import Coursework
from turnhall.hall.assignments.grades import Student, grade_rows, students_of
from turnhall.hall.assignments.views import assignment_info, entry_of
from turnhall.protocol.assignments import (
    AssignmentBoard,
    AssignmentInfo,
    AssignmentTerms,
    ClassInfo,
    Deadline,
)
from turnhall.store.coursework import AssignmentRecord


@dataclass(eq=False)
class AssignmentsApi:
    """An assignment is seen by its class and by organisers, and changed by organisers alone."""

    remote: Remote
    _coursework: Coursework
    _workers: WorkersApi
    _reports: TournamentReports
    _check_can_run_bots: Callable[[], None]

    async def create(self, asker: Account, terms: AssignmentTerms) -> AssignmentInfo:
        check_organiser(asker)
        await asyncio.to_thread(self._check_can_run_bots)
        await self._workers.summon()
        return await self._create(terms)

    @on_coordinator("assignments.create")
    async def _create(self, terms: AssignmentTerms) -> AssignmentInfo:
        return assignment_info(self._coursework.assignments.create(terms), True)

    @on_coordinator("assignments.list")
    async def everything(self, asker: Account) -> list[AssignmentInfo]:
        """The latest is first. An account that registered itself has none."""
        assignments = reversed(self._coursework.assignments.by_id.values())
        own = (one for one in assignments if asker.organiser or one.teams.of(asker.id))
        return [assignment_info(assignment, asker.organiser) for assignment in own]

    @on_coordinator("assignments.classes")
    async def classes(self, asker: Account) -> list[ClassInfo]:
        check_organiser(asker)
        return [ClassInfo(name, len(ids)) for name, ids in self._coursework.assignments.classes().items()]

    async def board(self, asker: Account, assignment_id: str) -> AssignmentBoard:
        board = await self._board(asker, assignment_id)
        if board.assignment.final and board.final_status is None:
            board.final_status = await self._reports.status(board.assignment.final)
        return board

    @on_coordinator("assignments.board")
    async def _board(self, asker: Account, assignment_id: str) -> AssignmentBoard:
        assignment = self._coursework.assignments.find(assignment_id)
        teams = assignment.teams
        students = teams.students() if asker.organiser else [teams.acted_for(asker, None)]
        entries = [entry_of(assignment, team, student) for student, team in students]
        final = self._coursework.finals.tournament_of(assignment)
        info, status = assignment_info(assignment, asker.organiser), final.record.status if final else None
        return AssignmentBoard(info, status, len(assignment.untried), entries)

    @on_coordinator("assignments.set_deadline")
    async def set_deadline(self, asker: Account, assignment_id: str, deadline: Deadline) -> AssignmentInfo:
        """A new deadline for the class opens an assignment again whose final has been called."""
        check_organiser(asker)
        assignment = self._coursework.assignments.find(assignment_id)
        if deadline.student is None:
            self._coursework.finals.check_none_under_way(assignment)
            assignment.set_deadline(deadline.at)
        else:
            assignment.extend(assignment.teams.acted_for(asker, deadline.student)[1], deadline.at)
        return assignment_info(assignment, True)

    @on_coordinator("assignments.call_final")
    async def call_final(
        self, asker: Account, assignment_id: str, terms: FinalTerms, again: bool, reinstate: bool
    ) -> AssignmentInfo:
        """Without `again`, a final that has been played is left as it is, so the call can be repeated."""
        check_organiser(asker)
        assignment = self._coursework.assignments.find(assignment_id)
        record = assignment.record
        is_called = record.closed is not None and not again
        if record.final and is_called and await self._reports.status(record.final) != "cancelled":
            return assignment_info(assignment, True)
        disqualified = [] if reinstate else await self._disqualified(record, asker)
        assignment = self._coursework.assignments.find(assignment_id)
        if again or assignment.record.called_by is None:
            self._coursework.finals.call(assignment, asker.id, terms, disqualified)
            self._coursework.jobs.wake()
        return assignment_info(assignment, True)

    async def _disqualified(self, record: AssignmentRecord, asker: Account) -> list[str]:
        """A new final for somebody else's late hand-in must not give these accounts a grade back."""
        standings = (await self._reports.board(record.final, asker)).standings if record.final else []
        out = {row["entrant"] for row in standings if row["status"] == "disqualified"}
        return [account for account, entered in record.entered.items() if entered.entrant in out]

    @on_coordinator("assignments.delete")
    async def delete(self, asker: Account, assignment_id: str) -> None:
        """Its code and its bots' output go. Its matches and its final stay, as any others do."""
        check_organiser(asker)
        assignment = self._coursework.assignments.find(assignment_id)
        self._coursework.finals.check_none_under_way(assignment)
        self._coursework.assignments.delete(assignment)

    async def grades(self, asker: Account, assignment_id: str) -> list[Row]:
        """One row for each student. Before the final it tells only who has handed in."""
        check_organiser(asker)
        final, students = await self._students(assignment_id)
        board = await self._reports.board(final, asker) if final else None
        if board and board.tournament.status != "finished":
            why = f"the final is {board.tournament.status}, so there are no grades"
            raise Refused(Code.NOT_ALLOWED, why, "no_grades_yet")
        return await asyncio.to_thread(grade_rows, students, board.standings if board else [])

    @on_coordinator("assignments.students")
    async def _students(self, assignment_id: str) -> tuple[str | None, list[Student]]:
        assignment = self._coursework.assignments.find(assignment_id)
        if assignment.record.called_by is not None:
            raise Refused(
                Code.NOT_ALLOWED, "the final is about to start, so there are no grades", "no_grades_yet"
            )
        return assignment.record.final, students_of(assignment)
