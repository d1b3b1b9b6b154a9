"""The assignments in memory. Only the coordinator has any."""

import secrets
import time
from collections.abc import Mapping
from functools import cache, partial

from msgspec.structs import replace

from turnhall import limits
from turnhall.catalog import find_game
from turnhall.common.user_text import clean_name
from turnhall.contest.contest import contest_options, table_seats
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import GameType
from turnhall.engine.setup import plain_options
from turnhall.hall.accounts.classes import Classes, class_of_assignment, classes_of
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.assignments.assignment import Assignment
from turnhall.hall.assignments.final_terms import tournament_terms
from turnhall.hall.assignments.teams import Teams
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.rated.tournaments.planning import plan_tournament
from turnhall.protocol.assignments import AssignmentTerms
from turnhall.store.coursework import FIRST_CLASS, AssignmentRecord, StoredCoursework
from turnhall.store.records import BanRecord


class Assignments:
    """Creates, finds and deletes assignments."""

    def __init__(self, games: Mapping[str, GameType], barrier: Barrier, accounts: Accounts) -> None:
        self.by_id: dict[str, Assignment] = {}
        self._games = games
        self._barrier = barrier
        self._accounts = accounts
        self._teams_of = cache(partial(Teams, accounts))

    def open(self, stored: StoredCoursework) -> None:
        for record in sorted(stored.assignments, key=lambda record: record.created):
            self._add(record)
        for hand_in in sorted(stored.hand_ins, key=lambda hand_in: hand_in.at):
            self.by_id[hand_in.assignment].learn(hand_in)

    def _add(self, record: AssignmentRecord) -> Assignment:
        self.by_id[record.id] = Assignment(self._barrier, record, self._teams_of(record.class_name))
        return self.by_id[record.id]

    def classes(self) -> Classes:
        return classes_of(self._accounts)

    def give_to_first_class(self) -> None:
        """An assignment that was made before any roster is for the first class, whatever that is called."""
        classes = self.classes()
        if len(classes) != 1 or FIRST_CLASS in classes:
            return
        (name,) = classes
        for assignment in self.by_id.values():
            if assignment.record.class_name == FIRST_CLASS and assignment.record.final is None:
                assignment.change(class_name=name)
                assignment.teams = self._teams_of(name)

    def find(self, assignment_id: str) -> Assignment:
        if assignment_id not in self.by_id:
            raise Refused(Code.NO_SUCH_ASSIGNMENT, f"there is no assignment {assignment_id!r:.40}")
        return self.by_id[assignment_id]

    def create(self, terms: AssignmentTerms) -> Assignment:
        rules = find_game(self._games, terms.game)
        if terms.against and terms.final.format not in (None, "gauntlet"):
            raise Refused(Code.BAD_OPTIONS, f"only a gauntlet has baselines, and not a {terms.final.format}")
        options = contest_options(rules, terms.options)
        record = AssignmentRecord(
            secrets.token_hex(6),
            rules.name,
            clean_name(terms.name or rules.title or rules.name, "a name", limits.ROOM_NAME_CHARACTERS),
            time.time(),
            plain_options(options),
            *table_seats(rules, options, terms.seats),
            against=terms.against,
            practice=terms.practice,
            deadline=terms.deadline,
            final_terms=terms.final,
        )
        # What would stop the final is refused now, and not after the deadline.
        plan_tournament(rules, tournament_terms(record, 0))
        class_name = class_of_assignment(self.classes(), terms.class_name)
        assignment = self._add(replace(record, class_name=class_name))
        assignment.change()
        return assignment

    def delete(self, assignment: Assignment) -> None:
        del self.by_id[assignment.id]
        assignment.delete()
        self._barrier.changes().scrub = True

    def enforce(self, ban: BanRecord) -> None:
        """The hand-ins of somebody who is erased go in the same commit as their name."""
        if ban.erased and (account := self._accounts.by_id.get(ban.player.id)):
            for assignment in self.by_id.values():
                assignment.erase(account)
