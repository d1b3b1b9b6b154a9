"""What workers are given and what becomes of it, on a clock that the test controls."""

import time
from collections import Counter

import msgspec
import pytest

from tests.support.local import GAMES
from turnhall import OfflineMatch, limits, random_bot
from turnhall.contest.final_terms import FinalTerms
from turnhall.contest.model import Conduct
from turnhall.engine.errors import Refused
from turnhall.hall.rated.tournaments.actions import perform
from turnhall.hall.rated.tournaments.actor import Actor
from turnhall.protocol.assignments import AssignmentTerms
from turnhall.protocol.jobs import Claim, HandInBot, MatchReport, Report, SeatReport
from turnhall.protocol.tournament_terms import Particulars
from turnhall.store.records import AccountRecord, BanRecord, PlayerRecord

CLAIM = Claim({"tictactoe": [1]})
LECTURER = Actor(PlayerRecord("operator", "the operator"), organiser=True)


def played(job, number):
    match = job.matches[number]
    table = OfflineMatch(GAMES[job.game], len(match.seating), job.options, match.seed)
    result, seats = table.play_out([random_bot] * 2), [SeatReport(Conduct(moves=3)) for _ in match.seating]
    return MatchReport(number, table.match.setup, table.match.log.stored(), result, seats)


class Classroom:
    """The test itself is the worker, and plays at random."""

    def __init__(self, local, students, practice=False, against=(), **final):
        self.local = local
        for number in range(students):
            local.hall.accounts.save(AccountRecord(f"s{number}", f"s{number}", 0, rostered=True))
        terms = AssignmentTerms("tictactoe", against=[*against], practice=practice, final=FinalTerms(**final))
        self.id = self.parts.assignments.create(terms).id
        for number in range(students):
            self.hand_in(f"s{number}")
        self.work()

    @property
    def parts(self):
        return self.local.hall.coursework

    @property
    def assignment(self):
        return self.parts.assignments.find(self.id)

    @property
    def final(self):
        return self.local.hall.competition.tournaments.by_id[self.assignment.record.final]

    def hand_in(self, student, code=b"first"):
        return self.assignment.add(self.assignment.teams.of(student), student, code, imported=False)

    def call_final(self):
        self.parts.finals.call(self.assignment, "operator", FinalTerms())
        self.local.advance(0)

    def act(self, action, **given):
        perform(self.local.hall.competition.tournaments, self.final, LECTURER, action, Particulars(**given))

    def take(self):
        return self.parts.jobs.take("", CLAIM)

    def report(self, job, numbers):
        goes_on = self.parts.jobs.report("", job.id, Report([played(job, number) for number in numbers]))
        self.local.advance(0)
        return goes_on

    def work(self):
        jobs = []
        while job := self.take():
            jobs.append(job)
            self.report(job, range(len(job.matches)))
        return jobs

    def legs(self):
        return [leg for pairing in self.final.contest.pairings for leg in pairing.legs.values()]


@pytest.fixture
def gauntlet(local):
    room = Classroom(local, 2, against=["house:random"], best_of=4, until_sure=False)
    room.call_final()
    return room


def seeds(job):
    return [match.seed for match in job.matches]


def test_what_a_silent_worker_has_not_reported_is_played_by_another_on_the_same_deals(gauntlet):
    lost = gauntlet.take()
    assert gauntlet.report(lost, [0, 0])
    (other,) = gauntlet.work()
    assert seeds(other) == seeds(lost)
    gauntlet.local.advance(limits.WORKER_SILENCE_SECONDS + 1)
    again = gauntlet.take()
    assert (again.bots, seeds(again)) == (lost.bots, seeds(lost)[1:])
    assert not gauntlet.report(lost, [1])
    gauntlet.report(again, range(3))
    assert (len(gauntlet.legs()), gauntlet.final.record.status) == (8, "finished")


def test_a_final_goes_on_after_a_crash_with_the_versions_that_were_frozen(gauntlet):
    job = gauntlet.take()
    gauntlet.report(job, [0])
    gauntlet.assignment.extend(gauntlet.assignment.teams.of("s0"), time.time() + 60)
    later = gauntlet.hand_in("s0", b"second")
    gauntlet.local.advance(0)
    gauntlet.local.restart()
    trial, *rest = gauntlet.work()
    assert trial.bots[0].id == later.id
    assert sorted(len(job.matches) for job in rest) == [3, 4]
    assert later.id not in [job.bots[0].id for job in rest]


def test_a_pause_stops_the_jobs_and_a_void_is_played_again_on_a_new_deal(gauntlet):
    job = gauntlet.take()
    gauntlet.act("pause")
    assert not gauntlet.report(job, [0])
    assert (gauntlet.legs(), gauntlet.take()) == ([], None)
    gauntlet.act("resume")
    gauntlet.work()
    gauntlet.act("void", match=gauntlet.legs()[0].match)
    gauntlet.local.advance(1)
    (again,) = gauntlet.work()
    assert (len(again.matches), seeds(again)[0] in seeds(job)) == (1, False)
    assert gauntlet.final.record.status == "finished"


def test_a_student_cannot_take_their_hand_in_out_of_a_final(gauntlet):
    student = Actor(PlayerRecord("s0", "s0"))
    with pytest.raises(Refused):
        perform(gauntlet.local.hall.competition.tournaments, gauntlet.final, student, "leave", Particulars())


def test_an_entrant_who_is_erased_in_a_final_loses_by_walkover_and_leaves_no_output(local):
    room = Classroom(local, 3, until_sure=False)
    room.call_final()
    erased, job = room.assignment.versions(room.assignment.teams.of("s0"))[0].id, room.take()
    assert erased in [bot.id for bot in job.bots]
    local.hall.accounts.save_ban(BanRecord(PlayerRecord("s0", "Erased"), 0, erased=True))
    assert not room.report(job, [0])
    room.work()
    assert sorted(leg.ending for leg in room.legs()) == ["played", "walkover", "walkover"]
    assert (local.store.hand_in_matches(erased, None, 9), local.store.hand_in_code(erased)) == ([], None)


def test_a_workers_own_failure_costs_no_student_anything(local, caplog):
    room = Classroom(local, 1)
    hand_in = room.hand_in("s0", b"second")
    room.parts.jobs.report("", room.take().id, Report(failure="the disk is full"))
    assert (room.take(), room.assignment.failure) == (None, "the disk is full")
    local.advance(6)
    room.work()
    assert (room.assignment.hand_ins[hand_in.id].works, room.assignment.failure) == (True, "")


def test_a_report_of_another_deal_is_refused(gauntlet):
    job = gauntlet.take()
    swapped = msgspec.structs.replace(played(job, 1), number=0)
    with pytest.raises(Refused):
        gauntlet.parts.jobs.report("", job.id, Report([swapped]))
    assert gauntlet.legs() == []


def test_a_trial_waits_neither_for_practice_nor_for_a_classmate_who_keeps_handing_in(local):
    room = Classroom(local, 2, practice=True)
    local.advance(10)
    practice = room.take()
    for number in range(5):
        room.hand_in("s0", b"%d" % number)
    patient = room.hand_in("s1", b"second")
    local.advance(1)
    assert not room.report(practice, [])
    assert patient.id in [room.take().bots[0].id for _ in range(2)]


def test_a_student_s_trial_goes_before_those_of_an_import(local):
    room = Classroom(local, 3)
    for student in ("s0", "s1"):
        room.assignment.add(room.assignment.teams.of(student), student, b"imported", imported=True)
    waiting = room.hand_in("s2", b"second")
    assert room.take().bots[0].id == waiting.id


def test_practice_is_rated_slows_down_quickens_for_a_new_version_and_ends_with_the_final(local):
    room = Classroom(local, 2, practice=True)

    def rounds(count):
        matches = Counter()
        for _ in range(count):
            local.advance(10)
            matches.update(bot.id for job in room.work() for bot in job.bots if isinstance(bot, HandInBot))
        return matches

    assert list(rounds(60).values()) == [30, 30]
    assert local.hall.accounts.rating("s0", "tictactoe").matches == 30
    assert list(rounds(360).values()) == [1, 1]
    new = room.hand_in("s0", b"second")
    room.work()
    assert rounds(5)[new.id] == 5
    room.assignment.close()
    assert rounds(5) == {}


def test_a_final_that_its_last_trials_leave_without_entrants_opens_the_assignment_again(local):
    room = Classroom(local, 0)
    local.hall.accounts.save(AccountRecord("s0", "s0", 0, rostered=True))
    local.hall.accounts.save(AccountRecord("s1", "s1", 0, rostered=True))
    room.hand_in("s0"), room.hand_in("s1")
    room.call_final()
    while job := room.take():
        report = played(job, 0)
        report.seats[0].fault = "crash"
        room.parts.jobs.report("", job.id, Report([report]))
    local.advance(1)
    assert room.assignment.record.problem == "no hand-in works so far"
    assert room.hand_in("s0", b"mended").number == 2


def test_a_new_deadline_calls_off_a_final_that_still_waits_for_trials(local):
    room = Classroom(local, 2)
    room.hand_in("s0", b"second")
    room.call_final()
    room.assignment.set_deadline(None)
    room.work()
    local.advance(1)
    assert (room.assignment.record.final, room.assignment.record.called_by) == (None, None)
