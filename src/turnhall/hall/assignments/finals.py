"""Calling a final: waiting for the last trials, freezing the versions, and starting its tournament."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from turnhall import limits
from turnhall.catalog import find_game
from turnhall.common.signals import Signal
from turnhall.contest.final_terms import FinalTerms, revised
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import OPERATOR_ID, OPERATOR_NAME, Accounts
from turnhall.hall.assignments.assignment import Assignment
from turnhall.hall.assignments.final_matches import FinalMatches
from turnhall.hall.assignments.final_terms import tournament_terms
from turnhall.hall.assignments.jobs import Batch
from turnhall.hall.assignments.lineup import MatchArchive
from turnhall.hall.policy import Policy
from turnhall.hall.rated.tournaments.actions import perform
from turnhall.hall.rated.tournaments.actor import Actor
from turnhall.hall.rated.tournaments.partnerships import as_fields, teams_in
from turnhall.hall.rated.tournaments.planning import plan_tournament, starting_plan
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.protocol.jobs import Claim
from turnhall.protocol.tournament_terms import Particulars
from turnhall.store.coursework import AssignmentRecord, Entered
from turnhall.store.records import PlayerRecord


@dataclass(eq=False)
class Finals:
    """Starts finals, and supplies their matches. The earliest is played first."""

    _policy: Policy
    _accounts: Accounts
    _tournaments: Tournaments
    _assignments: Mapping[str, Assignment]
    _archive: MatchArchive

    def __post_init__(self) -> None:
        self.became_due = Signal[[]]()
        self._running: dict[str, FinalMatches] = {}

    def tournament_of(self, assignment: Assignment) -> Tournament | None:
        """None also once it is over and has left memory."""
        return self._tournaments.by_id.get(assignment.record.final or "")

    def check_none_under_way(self, assignment: Assignment) -> None:
        if (final := self.tournament_of(assignment)) and final.record.live:
            why = f"its final is under way; wait for it, or cancel the tournament {final.id}"
            raise Refused(Code.NOT_ALLOWED, why, "final_under_way")

    def call(
        self, assignment: Assignment, by: str, terms: FinalTerms, disqualified: Sequence[str] = ()
    ) -> None:
        """A call that is refused changes nothing, so students can go on handing in."""
        self.check_none_under_way(assignment)
        final_terms = revised(assignment.record.final_terms, terms)
        hopeful = [
            team
            for team in assignment.teams.all()
            if assignment.counting(team) or any(one.works is None for one in assignment.versions(team))
        ]
        self._check_fits(msgspec.structs.replace(assignment.record, final_terms=final_terms), len(hopeful))
        assignment.close()
        assignment.change(final_terms=final_terms, called_by=by, problem="", disqualified=[*disqualified])
        self._start_if_tried(assignment)

    def _check_fits(self, record: AssignmentRecord, teams: int) -> None:
        if not 0 < teams <= limits.ENTRANTS - len(record.against):
            why = f"a final has at most {limits.ENTRANTS} entrants" if teams else "no hand-in works so far"
            raise Refused(Code.NOT_ALLOWED, why, "tournament_full" if teams else "no_hand_ins")
        rules = find_game(self._policy.games, record.game)
        planned = plan_tournament(rules, tournament_terms(record, teams))
        starting_plan(planned.plan, planned.until_sure, teams + len(planned.baselines))

    def _start_if_tried(self, assignment: Assignment) -> None:
        """A version that came in time counts, even if its trial is played after the call."""
        called_by = assignment.record.called_by
        if called_by is None or assignment.untried:
            return
        try:
            self._start(assignment, called_by)
        except Refused as refusal:
            assignment.change(called_by=None, closed=None, problem=refusal.message)

    def _start(self, assignment: Assignment, called_by: str) -> None:
        # They are sorted by name, since the order of the class list would give pseudonyms away.
        teams = sorted(assignment.teams.all(), key=lambda team: team[0].shown_name)
        field = [(team, hand_in) for team in teams if (hand_in := assignment.counting(team))]
        self._check_fits(assignment.record, len(field))
        organiser = self._accounts.by_id.get(called_by)
        by = organiser.player if organiser else PlayerRecord(OPERATOR_ID, OPERATOR_NAME)
        terms = tournament_terms(assignment.record, len(field))
        actor = Actor(by, organiser=True)
        tournament = self._tournaments.create(actor, terms)
        players = [[member.player for member in team] for team, _ in field]
        tournament.change(
            "enrol",
            **as_fields([*players, *teams_in(tournament.record)]),
            assignment=assignment.id,
            hand_ins={team[0].id: hand_in.version for team, hand_in in field},
        )
        self._tournaments.start(tournament, by)
        for team, _ in field:
            if any(member.id in assignment.record.disqualified for member in team):
                given = Particulars(names=[team[0].id], reason="as in the earlier final")
                perform(self._tournaments, tournament, actor, "disqualify", given)
        entered = {
            member.id: Entered(entrant, hand_in.id)
            for entrant, (team, hand_in) in enumerate(field)
            for member in team
        }
        assignment.change(called_by=None, final=tournament.id, entered=entered)
        self._follow_tournaments()

    def sweep(self) -> None:
        for assignment in self._assignments.values():
            self._start_if_tried(assignment)
        self._follow_tournaments()

    def _follow_tournaments(self) -> None:
        """A void can reopen any final, also an earlier one."""
        known, self._running = self._running, {}
        for schedule in self._tournaments.schedules.values() if self._assignments else ():
            record = schedule.tournament.record
            if record.live and (assignment := self._assignments.get(record.assignment or "")):
                matches = known.get(record.id)
                if matches is None or matches.schedule is not schedule:
                    matches = FinalMatches(assignment, schedule, self._archive)
                    schedule.due_for_workers.subscribe(self.became_due)
                self._running[record.id] = matches

    @property
    def is_waiting(self) -> bool:
        return any(matches.has_batches for matches in self._running.values())

    def next_batch(self, claim: Claim) -> Batch | None:
        return next(filter(None, (matches.next_batch(claim) for matches in self._running.values())), None)
