import csv
import io

import pytest

from tests.contest.driving import drawn, finish, lowest_number_wins, play
from turnhall.contest.conduct import conduct_of
from turnhall.contest.model import Conduct
from turnhall.contest.reports import match_rows, standing_rows, to_csv
from turnhall.contest.standings import standings
from turnhall.engine.commands import Leave, Move, Timeout, Wake

SPLIT_FORMULAS = [
    "x;=1+1;",
    "x\t=1+1\t",
    "x; +1;@A1;-1",
    'x;"=1+1";',
    "x,=1+1",
    "\n=1+1",
    "x\r\n=1+1",
    ";;=1",
]


def cells(text, delimiter=","):
    return list(csv.reader(io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", newline=""), delimiter=delimiter))


def formulas(text, delimiter):
    return [cell for row in cells(text, delimiter) for cell in row if cell.strip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", " =1+1", "\uff1d1+1"])
def test_a_formula_stays_text_and_a_negative_number_stays_a_number(name):
    rows = [{name: name, "score": -3, "mean": -0.5}]
    assert cells(to_csv(rows)) == [[f"'{name}", "score", "mean"], [f"'{name}", "-3", "-0.5"]]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("name", SPLIT_FORMULAS)
def test_no_piece_of_a_name_is_a_formula_wherever_a_spreadsheet_splits(name, delimiter):
    written = to_csv([{"first": name, "rank": 1, "name": name, name: name}])
    assert formulas(written, delimiter) == []
    assert cells(written)[1][0].replace("'", "") == name


def test_a_name_with_harmless_separators_is_left_alone():
    assert cells(to_csv([{"name": "a;b\tc-d, -e=f"}]))[1] == ["a;b\tc-d, -e=f"]


def test_a_csv_keeps_accents_commas_and_quotes():
    text = to_csv([{"id": None, "name": 'Zoë "Z", Jr'}])
    assert text.startswith(b"\xef\xbb\xbf")
    assert cells(text) == [["id", "name"], ["", 'Zoë "Z", Jr']]


def test_an_entrants_own_columns_follow_the_rank_and_never_replace_a_figure():
    contest = finish(drawn("round-robin", 2), lowest_number_wins)
    people = [{"name": "a"}, {"name": "b", "points": "many", "entrant_points": "more"}]
    first, second = standing_rows(standings(contest), people)
    assert list(first) == list(second)
    assert list(second.items())[:4] == [
        ("rank", 2),
        ("name", "b"),
        ("entrant_entrant_points", "many"),
        ("entrant_points", "more"),
    ]
    assert second["points"] == 0


def test_the_match_export_has_a_row_for_each_seat_and_each_bye():
    contest = drawn("swiss", 3, best_of=3)
    play(contest, 0, 1, 2, scores=[4, -1], conduct=[Conduct(5, 0, 0, 70), Conduct(4, 1, 2, 90)], match="m1")
    winner, loser, bye = match_rows(contest, [{"name": name} for name in "abc"], "/replays/{}".format)
    assert list(winner) == list(loser) == list(bye)
    assert (winner["leg_points"], winner["result"], winner["replay"]) == (1, None, "/replays/m1")
    assert [loser[column] for column in ("score", "timeouts", "illegal", "thinking_ms")] == [-1, 1, 2, 90]
    assert (bye["ending"], bye["result"], bye["pairing_points"]) == ("bye", "bye", 1)


def test_conduct_is_counted_by_seat():
    commands = [
        *(Move(0, 1, "a", took=30), Timeout(1), Wake(), Move(0, 2, "b", took=12)),
        *(Leave(1, "timeout"), Leave(0, "forfeit")),
    ]
    assert conduct_of(enumerate(commands), 3, [3, 0, 0], departed=(1, 0)) == [
        Conduct(2, 0, 3, 42, 1),
        Conduct(0, 2, 0, 0, 1),
        Conduct(),
    ]
