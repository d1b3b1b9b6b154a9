"""A tournament's log and exports, as an organiser reads them from a server."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.server import turnhall, wait_until

NAMES = ["Ann", "Ann, Lee", "Ann: B", "Bo, Ann", "Lee", "Zoe"]


def accounts(server, names):
    roster = "username\n" + "".join(f'"{name}"\n' for name in names)
    tokens = {row["username"]: row["token"] for row in server.operate("POST", "/roster", csv=roster).json()}
    return tokens, {row["username"]: row["id"] for row in server.operate("GET", "/accounts").json()}


def act(server, tournament, action, **particulars):
    server.operate("POST", f"/tournaments/{tournament}/actions/{action}", **particulars).raise_for_status()


def acts(server, tournament):
    return [
        (a["by"], a["act"], a["detail"]) for a in server.get(f"/api/tournaments/{tournament}/acts").json()
    ]


def rewrite_log_with_names(server, tournament):
    """As format 3 had it: each act holds the text that is shown, and leaving before the start is no act."""
    shown = iter(acts(server, tournament))
    with closing(sqlite3.connect(server.data / "turnhall.sqlite")) as db, db:
        for position, text in db.execute("SELECT position, entry FROM tournament_log ORDER BY 1").fetchall():
            if "act" in (entry := json.loads(text)):
                entry.pop("about", None)
                entry["by"], _, entry["detail"] = next(shown)
                row = json.dumps(entry, separators=(",", ":")).encode(), position
                db.execute("UPDATE tournament_log SET entry = ? WHERE position = ?", row)
                if (entry["act"], entry["detail"]) == ("leave", "Bo, Ann"):
                    left_at = position
        db.execute("DELETE FROM tournament_log WHERE position = ?", [left_at])
        db.execute("UPDATE tournament_log SET position = position - 1 WHERE position > ?", [left_at])
    server.restart()


@pytest.mark.parametrize("stored_as", ["ids", "names"])
def test_erasing_changes_the_erased_players_entries_and_nobody_elses(start_server, stored_as):
    server = start_server()
    tokens, ids = accounts(server, NAMES)
    made = server.operate("POST", "/tournaments", game="memory", pause_seconds=600).json()["id"]

    def leave(name, reason):
        request = {"tournament": made, "action": "leave", "particulars": {"reason": reason}}
        server.connect().hello(token=tokens[name]).ask("tournament", "tournament", **request)

    act(server, made, "enrol", names=NAMES)
    leave("Bo, Ann", "")
    act(server, made, "disqualify", names=["Ann: B"], reason="late")
    act(server, made, "start")
    act(server, made, "disqualify", names=["Ann, Lee"], reason="copied")
    leave("Ann", "B: ill")

    def expected(erased):
        def name(own):
            return f"Erased {ids[own]}" if own in erased else own

        def about(own, reason):
            return name(own) if own in erased else f"{own}: {reason}"

        return [
            ("the operator", "create", ""),
            ("the operator", "enrol", ", ".join(map(name, NAMES))),
            *([(name("Bo, Ann"), "leave", name("Bo, Ann"))] if stored_as == "ids" else []),
            ("the operator", "disqualify", about("Ann: B", "late")),
            ("the operator", "start", ""),
            ("the operator", "disqualify", about("Ann, Lee", "copied")),
            (name("Ann"), "leave", about("Ann", "B: ill")),
        ]

    if stored_as == "names":
        rewrite_log_with_names(server, made)
    assert acts(server, made) == expected([])
    for count, name in enumerate(NAMES, 1):
        server.operate("POST", "/admin/erasures", player=name).raise_for_status()
        assert acts(server, made) == expected(NAMES[:count])
    accounts(server, ["Ann"])
    assert acts(server, made) == expected(NAMES)


def test_the_stored_log_has_no_names(server):
    accounts(server, ["Zzone", "Zztwo", "Zzthree"])
    made = server.operate("POST", "/tournaments", game="memory").json()["id"]
    act(server, made, "enrol", names=["Zzone", "Zztwo", "Zzthree"])
    act(server, made, "disqualify", names=["Zzone"])
    with closing(sqlite3.connect(server.data / "turnhall.sqlite")) as db:
        entries = db.execute("SELECT entry FROM tournament_log WHERE tournament = ?", [made]).fetchall()
    assert [b"Zz" in entry for (entry,) in entries] == [False] * 3


def test_an_export_without_rows_has_the_header_of_one_with_rows(server):
    tokens, _ = accounts(server, ["x;=1+1;", "Other"])
    made = server.operate("POST", "/tournaments", game="memory").json()["id"]

    def exports():
        paths = [f"/tournaments/{made}/{table}?format=csv" for table in ("standings", "matches")]
        answers = [ask(path) for path in paths for ask in (anybody, organiser)]
        return [answer.content.decode("utf-8-sig").splitlines() for answer in answers]

    def anybody(path):
        return server.get(f"/api{path.partition('?')[0]}", format="csv")

    def organiser(path):
        return server.operate("GET", path)

    empty = exports()
    first, _ = (server.connect().hello(token=token) for token in tokens.values())
    act(server, made, "enrol", names=list(tokens))
    act(server, made, "start")
    assert exports()[2:] == empty[2:]
    first.ask("resign", "left", match=first.expect("update")["match"])
    assert [lines[:1] for lines in exports()] == empty
    assert [len(lines) for lines in exports()] == [3] * 4
    keys = server.operate("GET", f"/tournaments/{made}/matches").json()[0]
    assert empty[3] == [",".join(keys)]
    keys = server.operate("GET", f"/tournaments/{made}/standings").json()[0]
    assert empty[1] == [",".join(keys)]
    pieces = [cell for lines in exports() for row in csv.reader(lines, delimiter=";") for cell in row]
    assert ("'=1+1" in pieces, "=1+1" in pieces) == (True, False)


def test_the_command_line_says_who_a_voided_match_waits_for_and_restores_it(server):
    def run(*arguments):
        done = turnhall("tournament", *arguments, TURNHALL_DATA=str(server.data))
        assert done.returncode == 0, done.stderr
        return done.stdout

    tokens, _ = accounts(server, ["Loser", "Winner"])
    loser, winner = (server.connect().hello(token=token) for token in tokens.values())
    made = server.operate("POST", "/tournaments", game="memory").json()["id"]
    act(server, made, "enrol", names=list(tokens))
    act(server, made, "start")
    match = loser.expect("update")["match"]
    loser.ask("resign", "left", match=match)
    winner.close()
    wait_until(lambda: len(server.get(f"/api/tournaments/{made}").json()["connected"]) == 1)
    assert "Voided pairing 0 waits for Winner\n" in run("void", made, match)
    run("restore", made, "--pairing", 0)
    wait_until(
        lambda: server.get(f"/api/tournaments/{made}").json()["tournament"].get("winners") == [winner.id]
    )
