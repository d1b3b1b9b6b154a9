"""Accounts, tokens and rosters, through HTTP and the command line."""

import csv
import json
import stat

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.gateways.nope_clients import http
from tests.support.server import turnhall


def admin(server, *arguments):
    return turnhall("admin", *arguments, "--data", server.data)


def imported(server, text, pseudonyms=False):
    rows = server.operate("POST", "/roster", csv=text, pseudonyms=pseudonyms).json()
    return {row["username"]: row for row in rows}


def test_a_roster_gives_tokens_that_play_and_are_stored_only_as_hashes(server, tmp_path):
    (tmp_path / "class.csv").write_text(
        "\ufeffClass of 2027\n\nLogin;Nazwisko\nżaneta;Żółw\n=1+1;Sum\n", "utf-8"
    )
    run = admin(server, "roster", tmp_path / "class.csv", "--out", tmp_path / "tokens.csv")
    assert run.stdout.startswith("2 new accounts"), run.stderr
    first, formula = csv.DictReader((tmp_path / "tokens.csv").read_text("utf-8-sig").splitlines())
    assert formula["username"] == "'=1+1"
    assert server.connect().ask("hello", "welcome", token=first["token"])["player"]["name"] == "żaneta"
    assert not any(first["token"].encode() in path.read_bytes() for path in server.data.glob("turnhall*"))
    for path in (tmp_path / "tokens.csv", server.data / "operator.json"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (
        "File exists"
        in admin(server, "roster", tmp_path / "class.csv", "--out", tmp_path / "tokens.csv").stderr
    )


def test_a_second_roster_adds_latecomers_and_keeps_tokens(server):
    token = imported(server, "username\nearly")["early"]["token"]
    rows = imported(server, "username\nEarly\nlate")
    assert (rows["early"]["token"], bool(rows["late"]["token"])) == ("", True)
    server.connect().hello(token=token)


def test_pseudonyms_are_never_dropped_or_listed_in_the_order_of_the_class(server):
    given = imported(server, "username\nknown", pseudonyms=True)["known"]["pseudonym"]
    assert imported(server, "username\nknown")["known"]["pseudonym"] == given != ""
    rows = imported(server, "username,pseudonym\nfirst,Wren\nsecond,Ibex\nthird,Otter")
    made = server.operate("POST", "/tournaments", game="nope").json()["id"]
    state = server.operate("POST", f"/tournaments/{made}/actions/enrol", names=list(rows)).json()
    assert [entrant["name"] for entrant in state["entrants"]] == ["Ibex", "Otter", "Wren"]


def test_a_noisy_address_does_not_lock_its_class_out(start_server):
    server = start_server()
    with httpx.Client(base_url=f"{server.url}/api/auth", trust_env=False, timeout=30) as web:
        web.post("/register", json=dict.fromkeys(["username", "password", "firstname", "lastname"], "honest"))
        statuses = [
            web.post("/login", json={"username": f"n{n % 300}", "password": "barley"}).status_code
            for n in range(301)
        ]
        assert statuses == [401] * 300 + [429]
        assert web.post("/login", json={"username": "honest", "password": "honest"}).status_code == 200


def test_a_roster_that_clashes_names_the_line_and_imports_nothing(server, tmp_path):
    admin(server, "organiser", "squatter")
    (tmp_path / "class.csv").write_text("username\ninnocent\nSquatter\n")
    run = admin(server, "roster", tmp_path / "class.csv", "--out", tmp_path / "tokens.csv")
    assert "line 3" in run.stderr
    assert not (tmp_path / "tokens.csv").exists()
    assert "innocent" not in admin(server, "accounts").stdout


def test_a_token_can_be_reissued_and_revoked_which_ends_its_connection(server):
    old = imported(server, "username\nforgetful")["forgetful"]["token"]
    connected = server.connect().hello(token=old)
    new = admin(server, "token", "forgetful").stdout.strip()
    assert connected.next()["code"] == "bad_token"
    with pytest.raises(ConnectionClosed):
        connected.next()
    assert server.connect().refused("hello", token=old)["code"] == "bad_token"
    assert server.connect().hello(token=new).id == connected.id
    assert admin(server, "token", "forgetful", "--revoke").returncode == 0
    assert server.connect().refused("hello", token=new)["code"] == "bad_token"


def test_a_guest_cannot_take_an_accounts_name_or_pseudonym(server):
    earlier = server.guest("Zoë")
    pseudonym = imported(server, "username\nZoë", pseudonyms=True)["Zoë"]["pseudonym"]
    for name in ("ZOE\u0308", pseudonym.lower(), "Zo\u200bë", "The Operator"):
        assert server.connect().refused("hello", name=name)["code"] == "name_taken"
    assert server.connect().ask("hello", "welcome", token=earlier.token)["player"]["name"] == "Zoë (guest)"


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("GET", "/accounts", None),
        ("POST", "/organisers", {"username": "usurper"}),
        ("POST", "/roster", {"csv": "username\nsomeone"}),
        ("POST", "/roster/preview", {"csv": "username\nsomeone"}),
        ("POST", "/roster/unused-tokens", None),
        ("POST", "/pseudonyms", {}),
        ("POST", "/tokens", {"username": "victim"}),
        ("DELETE", "/tokens?username=victim", None),
    ],
)
def test_only_organisers_manage_other_accounts(server, method, path, body):
    imported(server, "username\nvictim\nstudent")
    student = server.operate("POST", "/tokens", username="student").json()["token"]

    def status(token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.request(
            method, f"{server.url}/api{path}", json=body, headers=headers, trust_env=False
        ).status_code

    assert [status(token) for token in (None, "nonsense", server.guest().token, student)] == [
        401,
        401,
        401,
        403,
    ]


def test_an_organisers_token_works_from_anywhere_and_no_hash_is_shown(server):
    token = admin(server, "organiser", "lecturer").stdout.strip()
    assert "belongs to an account" in admin(server, "organiser", "lecturer").stderr
    assert "lecturer" in turnhall("admin", "accounts", "--url", server.url, "--token", token).stdout
    listed = server.operate("GET", "/accounts").json()
    assert {"password", "token"}.isdisjoint(key for account in listed for key in account)


def test_without_a_server_the_command_says_so(tmp_path):
    assert "no server is running" in turnhall("admin", "accounts", "--data", tmp_path).stderr


def test_one_character_is_a_name_except_on_nopes_route(server):
    given = {"username": "王", "password": "secret-word", "firstname": "芳", "lastname": "王"}
    assert http.post(f"{server.url}/api/auth/register", json=given).status_code == 400
    token = http.post(f"{server.url}/api/auth/signup", json=given).json()["token"]
    assert server.connect().ask("hello", "welcome", token=token)["player"]["name"] == "王"
    assert http.post(f"{server.url}/api/auth/login", json=given).status_code == 200
    assert imported(server, "username,pseudonym\n李,虎")["李"]["pseudonym"] == "虎"


@pytest.mark.parametrize("name", ["\u3164\u3164", "Holder\u2800", "Holder\ufe0f", "\u0301\u0301"], ids=ascii)
def test_no_route_takes_an_invisible_name(server, name):
    imported(server, "username\nHolder")
    given = {"username": "Unused", "password": "secret-word", "firstname": "An", "lastname": "Na"}
    answers = [
        *(
            http.post(f"{server.url}/api/auth/{route}", json=given | {field: name})
            for route in ("register", "signup")
            for field in ("username", "lastname")
        ),
        server.operate("POST", "/organisers", username=name),
        server.operate("POST", "/roster", csv=f"username\n{name}"),
        server.operate("POST", "/roster", csv=f"username,pseudonym\nUnused,{name}"),
        server.operate("POST", "/tournaments", game="nope", name=name),
    ]
    assert {answer.status_code for answer in answers} <= {400, 409}


@pytest.mark.parametrize("text", ["username\nThe Operator", "username,pseudonym\nticker,the clock"])
def test_a_roster_cannot_take_the_servers_own_names(server, text):
    assert "line 2: the name" in server.operate("POST", "/roster", csv=text).json()["detail"]


def test_a_guest_who_stays_connected_gives_up_a_name_that_becomes_an_accounts(server):
    guest = server.guest("Early bird")
    imported(server, "username\nEarly bird")
    assert guest.ask("create", "room", game="memory")["members"][0]["name"] == "Early bird (guest)"


def test_a_namesake_on_a_games_own_wire_is_not_numbered_into_an_account(server):
    imported(server, "username\nAnn2")
    code = server.guest("Ann").ask("create", "room", game="werewolf")["code"]
    server.guest("Ann").ask("join", "room", code=code)
    with connect(f"ws://127.0.0.1:{server.port}/werewolf?room={code}", proxy=None) as page:
        page.send(json.dumps({"type": "DO_ENTER", "name": "ann"}))
        lobby = next(frame for frame in map(json.loads, page) if frame["type"] == "LOBBY")
    assert [player["name"] for player in lobby["players"]] == ["Ann", "Ann3", "ann"]
