"""A roster's columns on their way back to the grade book."""

from turnhall.contest.reports import to_csv, with_roster_columns


def test_the_rosters_columns_follow_ours_as_they_were_written():
    rows = [{"rank": 1, "username": "s1"}, {"rank": 2, "username": "house"}]
    cells = {"OrgDefinedId": "#007", "Username": "#s1", "ID": "0042", "Note": "=1+1"}
    assert to_csv(with_roster_columns(rows, [cells, {}])).decode("utf-8-sig").splitlines() == [
        "rank,username,OrgDefinedId,Username,ID,Note",
        "1,s1,#007,#s1,0042,'=1+1",
        "2,house,,,,",
    ]


def test_a_clash_of_headings_loses_neither_column():
    cells = {"rank": "corporal", "roster_rank": "x", "username": "s1"}
    assert with_roster_columns([{"rank": 1, "username": "s1"}], [cells]) == [
        {"rank": 1, "username": "s1", "roster_roster_rank": "corporal", "roster_rank": "x"}
    ]
