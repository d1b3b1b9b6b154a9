"""Several courses on one server."""

import pytest

from tests.hall.test_cups import answer_of
from turnhall import Refused
from turnhall.hall.accounts.roster import RosterSource
from turnhall.protocol.assignments import AssignmentTerms, Upload
from turnhall.store.records import AccountRecord

LECTURER = AccountRecord("boss", "boss", 0, organiser=True)


def enrol(local, rows, **options):
    """Returns the class, and the causes of the notes on it."""
    source, rosters = (
        RosterSource("\n".join(["username,team", *rows.split()]), **options),
        local.hall.api.rosters,
    )
    preview = answer_of(local, rosters.preview(LECTURER, source))
    answer_of(local, rosters.import_roster(LECTURER, source, ""))
    return preview.class_name, *(note.cause for note in preview.notes if "class" in note.cause)


def create(local, class_name=None):
    return local.hall.coursework.assignments.create(AssignmentTerms("tictactoe", class_name=class_name)).id


def test_two_courses_share_no_assignment_grade_or_team(local):
    enrol(local, "a1,Red a2,Blue both,Red")
    first = create(local)
    enrol(local, "b1,Red b2,Blue b3, both,Blue")
    with pytest.raises(Refused, match="'Class 1', 'Class 2'"):
        create(local)
    second = create(local, "class 2")
    local.advance(0)
    local.restart()
    api, account = local.hall.api, local.hall.accounts.find

    def seen_by(name):
        return [one.id for one in answer_of(local, api.assignments.everything(account(name)))]

    assert [*map(seen_by, ("a1", "b1", "both"))] == [[first], [second], [second, first]]
    upload = Upload({"bot.py": b"pass"})
    version = answer_of(local, api.hand_ins.hand_in(account("a1"), first, None, upload))
    assert answer_of(local, api.hand_ins.code(account("both"), version.id))
    for stranger in map(account, ("b1", "b2")):
        with pytest.raises(Refused, match="no hand-in"):
            answer_of(local, api.hand_ins.code(stranger, version.id))
        with pytest.raises(Refused, match="not on the roster"):
            answer_of(local, api.hand_ins.hand_in(stranger, first, None, upload))
    grades = answer_of(local, api.assignments.grades(LECTURER, first))
    assert {row["username"]: row["team"] for row in grades} == {"a1": "Red", "a2": "Blue", "both": "Red"}
    assert [row.get("roster_team", row["team"]) for row in grades] == ["Red", "Blue", "Red"]


def test_a_roster_joins_the_class_that_it_is_a_list_of_or_the_one_that_is_named(local):
    assert enrol(local, "a1, a2, a3,") == ("Class 1",)
    assert enrol(local, "a1, a2, a4,") == ("Class 1",)
    assert enrol(local, "late,", class_name="CLASS 1") == ("Class 1",)
    assert enrol(local, "later,Green") == ("Class 1", "known_class")
    assert enrol(local, "a1,Red b1,") == ("Class 2", "new_class")
    assert enrol(local, "a2,", columns={"group": ""}) == ("Class 1", "known_class")
    assert enrol(local, "a2,Red a3,Red") == ("Class 3", "new_class")
    assert enrol(local, "a1, b1,", class_name="Seminar") == ("Seminar",)
    with pytest.raises(Refused, match="any of the classes 'Class 2', 'Seminar'"):
        enrol(local, "a1, b1,")
    with pytest.raises(Refused, match="no class 'Lab'"):
        create(local, "Lab")


def test_a_short_roster_that_leaves_the_teams_as_they_are_makes_no_new_class(local):
    enrol(local, "a1,Red a2,Red a3,Blue a4,Blue a5,")
    assert enrol(local, "a1,RED") == ("Class 1",)
    assert enrol(local, "a5, late,") == ("Class 1",)
    assert enrol(local, "b1,Blue") == ("Class 2", "new_class")
    assert enrol(local, "a3,Blue") == ("Class 1", "known_class")


def test_a_roster_that_fits_two_classes_is_not_said_to_make_a_new_one(local):
    for name in ("One", "Two"):
        enrol(local, "a1,", class_name=name)
    preview = answer_of(local, local.hall.api.rosters.preview(LECTURER, RosterSource("username\na1")))
    assert [remark.cause for remark in preview.faults + preview.notes] == ["which_class"]


def test_an_assignment_that_is_made_before_any_roster_is_for_the_first_class(local):
    early = create(local)
    enrol(local, "a1,", class_name="Seminar")
    enrol(local, "b1,", class_name="Class 1")
    local.advance(0)
    local.restart()
    everything, account = local.hall.api.assignments.everything, local.hall.accounts.find
    seen = [[one.id for one in answer_of(local, everything(account(name)))] for name in ("a1", "b1")]
    assert seen == [[early], []]
