"""A class's way from its grade book to accounts: the commands, second imports, pseudonyms and lost tokens."""

import csv

import httpx

from tests.gateways.nope_clients import Wire
from tests.support.grade_books import CANVAS, cells_of, workbook
from tests.support.server import turnhall


def run(server, *arguments):
    done = turnhall(*arguments, "--data", server.data)
    assert done.returncode == 0, done.stderr
    return done.stdout


def imported(server, text, **options):
    return server.operate("POST", "/roster", csv=text, **options).raise_for_status().json()


def listed(server):
    return {row["username"]: row for row in server.operate("GET", "/accounts").json()}


def rows_in(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def as_holder(server, token, method, path):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.request(method, f"{server.url}/api{path}", headers=headers, trust_env=False, verify=False)


def test_a_workbook_is_shown_imported_and_enrolled_with_its_columns_and_no_public_name(server, tmp_path):
    file, out = tmp_path / "class.xlsx", tmp_path / "tokens.csv"
    file.write_bytes(workbook(Grades=cells_of(CANVAS)))
    shown = run(server, "admin", "roster", file, "--dry-run", "--group-column", "Section")
    for fact in ("username from 'SIS Login ID'", "line 3: 'Points Possible'", "'Section' makes teams"):
        assert fact in shown
    assert "s501" not in listed(server)

    assert run(server, "admin", "roster", file, "--out", out).startswith("2 new accounts")
    first, second = rows_in(out)
    assert list(first.items())[6:] == list(zip(cells_of(CANVAS)[0], cells_of(CANVAS)[3], strict=True))
    assert as_holder(server, first["token"], "GET", "/me").json()["columns"] == {}
    assert (listed(server)["s501"]["columns"]["ID"], listed(server)["s501"]["group"]) == ("501", "")
    made = server.operate("POST", "/tournaments", game="memory").json()["id"]
    assert "2 entrants" in run(server, "tournament", "enrol", made, "--roster", file)
    entrants = server.get(f"/api/tournaments/{made}").json()["tournament"]["entrants"]
    assert {entrant["name"] for entrant in entrants} == {first["pseudonym"], second["pseudonym"]}


def test_a_second_import_updates_columns_teams_and_a_changed_name(server):
    address = "student.three@students.department.example.org"
    imported(server, f"Email,Name,Seat,Team\n{address},Student Three,4,Red", pseudonyms=False)
    pseudonym = listed(server)[address]["pseudonym"]
    assert pseudonym, "an address of this length is no public name"
    imported(server, f"Email,Team\n{address},Blue\nfour@example.org,BLUE")
    (row,) = imported(server, f"Email,Name,Seat\n{address},Student Other,5")
    assert (row["token"], row["pseudonym"], row["firstname"], row["Seat"]) == (
        "",
        pseudonym,
        "Student Other",
        "5",
    )
    assert [listed(server)[name]["group"] for name in (address, "four@example.org")] == ["Blue", "Blue"]
    refused = server.operate("POST", "/roster", csv=f"Email,Name\n{address},Somebody Else")
    assert (refused.status_code, "line 2: an earlier roster gave" in refused.text) == (409, True)


def test_an_account_that_goes_by_a_name_is_found_again_and_is_not_its_namesakes(server):
    imported(server, "First name,Last name\nStudent,Five", pseudonyms=False)
    header, five, namesake = "First name,Last name,ID number\n", "Student,Five,05\n", "Student,Five,06\n"
    both = server.operate("POST", "/roster/preview", csv=header + five + namesake).json()
    assert [fault["cause"] for fault in both["faults"]] == ["which_namesake"]
    assert [(row["username"], row["pseudonym"]) for row in imported(server, header + five)] == [
        ("Student Five", "")
    ]
    old, new = imported(server, header + five + namesake, pseudonyms=True)
    assert (old["username"], old["token"], new["username"]) == ("Student Five", "", "06")
    assert old["pseudonym"] not in ("", new["pseudonym"])
    (third,) = imported(server, "First name,Last name,ID number,Email\nStudent,Five,07,five@example.org")
    assert third["username"] == "five@example.org"


def test_a_later_pseudonym_replaces_the_name_in_all_that_was_and_is_being_played(start_server):
    server = start_server()
    rows = imported(server, "Name\nZzone\nZztwo", pseudonyms=False)
    one, two = (server.connect().hello(token=row["token"]) for row in rows)
    made = server.operate("POST", "/tournaments", game="memory").json()["id"]
    server.operate("POST", f"/tournaments/{made}/actions/enrol", names=["Zzone", "Zztwo"])
    server.operate("POST", f"/tournaments/{made}/actions/start")
    two.ask("resign", "left", match=two.expect("update")["match"])
    rated = one.expect("update", lambda update: "result" in update)["match"]
    one.expect("left")
    code = one.ask("create", "room", game="memory", auto_start=True)["code"]
    running = two.ask("join", "update", code=code)["match"]
    one.ask("chat", "chat", code=code, text="hello")

    def public():
        paths = [f"tournaments/{made}{part}" for part in ("", "/acts", "/matches")]
        paths += ["tournaments", "matches", f"matches/{rated}", "ratings/memory"]
        room = server.guest().ask("watch", "room", code=code)
        return [str(room), *(server.get(f"/api/{path}").raise_for_status().text for path in paths)]

    assert sum("Zzone" in text for text in public()) >= 7
    assert run(server, "admin", "pseudonyms").startswith("2 new pseudonyms")
    pseudonym = listed(server)["Zzone"]["pseudonym"]
    assert not any("Zz" in text for text in public())
    assert two.ask("read_chat", "chat_history", code=code)["lines"] == []
    assert two.ask("create", "room", game="memory")["members"][0]["name"] != "Zztwo"
    server.restart()
    assert not any("Zz" in text for text in public())
    two = server.connect().hello(token=rows[1]["token"])
    two.send("resign", match=running)
    two.expect("update", lambda update: "result" in update)
    assert server.get(f"/api/matches/{running}").json()["players"][0]["name"] == pseudonym


def test_only_tokens_that_were_never_used_on_any_wire_are_replaced(start_server, tmp_path):
    server = start_server()
    rows = imported(server, "username,Seat\nbot,1\nlink,2\nnope,3\nrevoked,4\nunused,05")
    tokens = {row["username"]: row["token"] for row in rows}
    server.connect().hello(token=tokens["bot"])
    as_holder(server, tokens["link"], "POST", "/auth/session").raise_for_status()
    Wire(server, {"accessToken": tokens["nope"], "user": listed(server)["nope"]})
    run(server, "admin", "token", "revoked", "--revoke")
    server.restart()
    run(server, "admin", "replace-unused-tokens", "--out", tmp_path / "again.csv")
    (row,) = rows_in(tmp_path / "again.csv")
    assert (list(row), row["username"], row["Seat"]) == (list(rows[0]), "unused", "05")
    assert as_holder(server, tokens["unused"], "GET", "/me").status_code == 401
    assert as_holder(server, row["token"], "GET", "/me").status_code == 200
    assert server.operate("POST", "/roster/unused-tokens").json() == []
    assert not any(row["token"].encode() in path.read_bytes() for path in server.data.glob("turnhall*"))
