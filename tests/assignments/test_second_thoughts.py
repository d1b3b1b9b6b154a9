"""A lecturer who does things twice, or takes them back, changes no grade unawares."""

import time
from base64 import b64encode

import pytest

from tests.assignments.course import WORKS, Course
from tests.assignments.test_jobs import Classroom
from tests.support.sandbox import needs_bubblewrap
from turnhall.contest.final_terms import FinalTerms, revised
from turnhall.engine.errors import Refused
from turnhall.hall.assignments.grades import students_of
from turnhall.store.records import AccountRecord, BanRecord, PlayerRecord


def test_a_new_deadline_calls_off_a_waiting_final_and_brings_back_an_extension(local):
    room, due = Classroom(local, 2), time.time() + 600
    team = room.assignment.teams.of("s0")
    room.assignment.set_deadline(due)
    room.assignment.extend(team, due + 600)
    room.hand_in("s1", b"untried")
    room.call_final()
    with pytest.raises(Refused):
        room.hand_in("s0", b"second")
    room.assignment.set_deadline(due)
    room.work()
    local.advance(1)
    assert (room.assignment.deadline(team), room.assignment.record.final) == (due + 600, None)


def test_earlier_terms_do_not_stand_in_the_way_of_new_ones():
    swiss = FinalTerms("swiss", best_of=3, rounds=4, until_sure=True, budget=500)
    assert revised(swiss, FinalTerms("knockout")) == FinalTerms("knockout", best_of=3)
    assert revised(FinalTerms(until_sure=False), FinalTerms(budget=9)) == FinalTerms(budget=9)


@pytest.mark.parametrize("in_final", [False, True])
def test_a_team_keeps_the_version_that_counts_until_its_last_member_is_erased(local, in_final):
    room = Classroom(local, 1, against=["house:random"], best_of=2, until_sure=False)
    for name in ("t0", "t1"):
        local.hall.accounts.save(AccountRecord(name, name, 0, rostered=True, group="Red"))
    older, counting = room.hand_in("t0"), room.hand_in("t0", b"second")
    room.work()

    def erase(student):
        local.hall.accounts.save_ban(BanRecord(PlayerRecord(student, "Erased"), 0, erased=True))
        local.advance(0)
        return [local.store.hand_in_code(version.id) for version in (older, counting)]

    if in_final:
        room.call_final()
        assert [entrant.name for entrant in room.final.state().entrants] == ["s0", "t0 + t1", "house:random"]
    assert erase("t0") == [None, b"second"]
    local.restart()
    if not in_final:
        room.call_final()
    room.work()
    assert [leg.ending for leg in room.legs()] == ["played"] * 4
    assert [student.state for student in students_of(room.assignment)] == ["counts", "counts"]
    assert erase("t1") == [None, None]


@needs_bubblewrap
def test_a_disqualification_outlasts_a_new_final_unless_it_is_lifted(server):
    course = Course(server, "username,team\nq1,Pair\nq2,\nq3,Pair", against=["house:random"])
    for student in ("q1", "q2"):
        course.send(student).raise_for_status()
    course.play_final(until_sure=False, best_of=1)
    final = course.board()["assignment"]["final"]
    server.operate("POST", f"/tournaments/{final}/actions/disqualify", names=["q3"]).raise_for_status()
    course.await_final()
    grades = course.play_final("?again=true")
    assert [grades[student]["status"] for student in course.tokens] == ["disqualified", "", "disqualified"]
    assert course.play_final("?again=true&reinstate=true")["q1"]["status"] == ""


@needs_bubblewrap
def test_an_import_neither_undoes_a_later_version_nor_chooses_among_teammates(server):
    course = Course(server, "username,team\ni1,\ni2,Differ\ni3,Differ\ni4,Agree\ni5,Agree")
    codes = {"i1": "old", "i2": "one", "i3": "other", "i4": "same", "i5": "same"}
    files = {f"{who}/bot.py": b64encode(WORKS.format(text).encode()).decode() for who, text in codes.items()}

    def versions():
        rows = server.operate("POST", f"{course.path}/import", files=files).json()
        return [row["cause"] or row["hand_in"]["number"] for row in rows]

    assert versions() == [1, "senders_differ", "senders_differ", 1, 1]
    mended = course.hand_in("i1")
    assert versions() == [1, "senders_differ", "senders_differ", 1, 1]
    assert course.entry("i1")["counting"]["id"] == mended["id"]
