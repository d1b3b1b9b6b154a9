"""Rosters as grade books export them: what is understood, and what is refused as ambiguous."""

import io
import zipfile

import pytest

from tests.support.grade_books import BLACKBOARD, BRIGHTSPACE, CANVAS, CLASSROOM, MOODLE, cells_of, workbook
from turnhall import limits
from turnhall.contest.reports import with_roster_columns
from turnhall.engine.errors import Refused
from turnhall.hall.accounts.grade_book import upload_rows
from turnhall.hall.accounts.roster import RosterSource, read_roster

FORMS = {
    "csv": str.encode,
    "utf-16": lambda text: text.encode("utf-16"),
    "xlsx": lambda text: workbook(Grades=cells_of(text)),
}


def read(content, **options):
    return read_roster(
        RosterSource(file=content.encode() if isinstance(content, str) else content, **options)
    )


def usernames(content, **options):
    roster = read(content, **options)
    assert roster.faults == []
    return [row.username for row in roster.rows]


def causes(remarks):
    return [(remark.cause, remark.line) for remark in remarks]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("text", "logins", "skipped"),
    [
        pytest.param(CANVAS, ["s501", "s502"], [2, 3, 6], id="canvas"),
        pytest.param(MOODLE, [cells_of(MOODLE)[1][5], "two@example.org"], [], id="moodle"),
        pytest.param(CLASSROOM, ["one@example.org", "two@example.org"], [2, 3], id="classroom"),
        pytest.param(BRIGHTSPACE, ["b1", "b2"], [], id="brightspace"),
        pytest.param(BLACKBOARD, ["k1", "k2"], [3], id="blackboard"),
    ],
)
def test_an_export_gives_its_students_with_every_cell_and_no_name_for_the_public(form, text, logins, skipped):
    roster = read(FORMS[form](text))
    assert roster.faults == []
    assert [(row.username, row.firstname, row.lastname, row.revealing) for row in roster.rows] == [
        (logins[0], "Student", "One", True),
        (logins[1], "Student", "Two", True),
    ]
    assert causes(roster.notes) == [("skipped", line) for line in skipped]
    table = cells_of(text)
    for row in roster.rows:
        assert list(row.columns.values()) == table[row.line - 1]
        assert list(row.columns)[:4] == table[0][:4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a@example.org\n\nb@example.org,\n", ["a@example.org", "b@example.org"]),
        ("Email\na@example.org", ["a@example.org"]),
        ("First name,Last name,ID number\nStudent,One,01\nStudent,One,02", ["01", "02"]),
        ("First name,Last name,ID number\nStudent,One,", ["Student One"]),
        ("Student,ID,Section\n  Mögliche Punkte,,\nStudent One,501,A", ["501"]),
        ('Student,ID,SIS User ID,Section\n"Student, Test",7,U7,A', ["U7"]),
    ],
)
def test_the_best_column_of_ids_gives_the_usernames(text, expected):
    assert usernames(text) == expected


@pytest.mark.parametrize(
    ("text", "revealing"),
    [
        ("username,firstname,lastname\ns1,Student,One", False),
        ("username,firstname,lastname\nstudent.one,Student,One", True),
        ("username\ns1234567", True),
        ("username\na@example.org", True),
        ("Name\nStudent One", True),
    ],
)
def test_only_a_username_that_was_made_up_for_the_contest_may_be_public(text, revealing):
    assert read(text).rows[0].revealing is revealing


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("Name,Seat\nStudent One,1\nStudent One,2", ("namesake", 3)),
        ("Email,Mail\na@example.org,b@example.org", ("which_column", 1)),
        ("Name,Email\nStudent One,\nStudent Two,b@example.org", ("no_username", 2)),
        ("Student ID\n2.02612E+11", ("rounded", 2)),
        ("username\nzoë".encode("cp1252"), ("not_text", None)),
        ("username\nzoe".encode("utf-16-le"), ("not_text", None)),
        (b"PK\x03\x04 and no more", ("bad_workbook", None)),
        ("username\n" + "\n".join(f"s{n}" for n in range(1025)), ("many_people", 1026)),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_what_is_ambiguous_is_refused(content, fault):
    assert causes(read(content).faults) == [fault]


def test_the_user_can_name_the_columns_the_encoding_and_the_sheet():
    text = "Kürzel;Wer\nk1;Zoë\n".encode("cp1252")
    assert read(text, encoding="windows-1252").headings == ["Kürzel", "Wer"]
    (row,) = read(text, encoding="windows-1252", columns={"username": "kürzel", "name": "Wer"}).rows
    assert (row.username, row.firstname) == ("k1", "Zoë")
    assert usernames(MOODLE, columns={"username": ""}) == ["Student One", "Student Two"]
    assert causes(read(MOODLE, columns={"group": "Team"}).faults) == [("no_such_column", 1)]
    book = workbook(Notes=[["Read me"]], A=[["username"], ["a"]], B=[["username"], ["b"]])
    assert causes(read(book).faults) == [("which_sheet", None)]
    assert usernames(book, sheet="B") == ["b"]


def test_a_workbooks_numbers_read_as_they_are_shown():
    def pad(sheet):
        sheet["A2"].number_format = "00000"

    assert usernames(workbook(pad, A=[["ID number"], [71], [20261234567.0]])) == ["00071", "20261234567"]


def test_a_small_workbook_cannot_stand_for_a_huge_one():
    packed = io.BytesIO(workbook(A=[["username"], ["a"]]))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(limits.WORKBOOK_BYTES))
    assert causes(read(packed.getvalue()).faults) == [("large_workbook", None)]

    def far_corner(sheet):
        sheet["XFD20000"] = "x"

    assert causes(read(workbook(far_corner, A=[["username"]])).faults) == [("many_lines", 20000)]


def test_tokens_and_passwords_are_not_kept():
    roster = read(f"username,password,Where,Seat\ns1,secret,/account#token=turnhall_{'0' * 48},4")
    assert roster.rows[0].columns == {"Seat": "4"}


@pytest.mark.parametrize(
    ("heading", "groups", "teams"),
    [
        ("Group", ["A", "A", "B", ""], True),
        ("Team", ["A", "A"], True),
        ("Group", ["A", "A"], False),
        ("Groups", ["A"] * 7 + ["B"], False),
        ("Groups", ["A", '"A, B"'], False),
        ("Section", ["A", "A", "B"], False),
    ],
)
def test_classes_and_sections_make_teams_only_if_their_column_is_named(heading, groups, teams):
    text = f"username,{heading}\n" + "".join(f"s{n},{group}\n" for n, group in enumerate(groups))
    roster = read(text)
    assert [row.group for row in roster.rows] == (groups if teams else [None] * len(groups))
    assert causes(roster.notes) == ([] if teams or heading == "Section" else [("not_teams", None)])
    assert read(text, columns={"group": heading}).rows[0].group == "A"


@pytest.mark.parametrize(
    ("text", "headings", "first"),
    [
        (CANVAS, "Student,ID,SIS User ID,SIS Login ID,Section,Bot", "One, Student|501|0071|s501|CS 1|3"),
        (
            BRIGHTSPACE,
            "OrgDefinedId,Username,Email,Bot Points Grade,End-of-Line Indicator",
            "#0071|#b1|one@example.org|3|#",
        ),
        (BLACKBOARD, "Username,Student ID,Bot", "k1||3"),
        ("username\ns1\ns2", "username,Bot", "s1|3"),
    ],
    ids=["canvas", "brightspace", "blackboard", "plain"],
)
def test_an_upload_has_the_grade_books_ids_and_only_the_new_grade(text, headings, first):
    people = read(text).rows
    table = [{"username": name, "points": "3"} for name in [*(person.username for person in people), ""]]
    export = with_roster_columns(table, [*(person.columns for person in people), {}])
    one, _ = upload_rows(export, "points", "Bot")
    assert (",".join(one), "|".join(one.values())) == (headings, first)
    with pytest.raises(Refused, match="several rows"):
        upload_rows(export * 2, "points", "Bot")
