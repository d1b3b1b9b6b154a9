"""An operator's and an organiser's commands, on a real server."""

import json
import sqlite3
import stat
import threading
from contextlib import closing

import httpx
import pytest

from tests.support.server import Server, turnhall, wait_until


def admin(server, *arguments):
    done = turnhall("admin", *arguments, "--data", server.data)
    assert done.returncode == 0, done.stderr
    return done.stdout


def accounts(server, roster):
    return [row["token"] for row in server.operate("POST", "/roster", csv=roster).json()]


def test_an_organiser_sees_a_private_room_and_closes_it(server):
    host, guest = server.guest("Host"), server.guest("[bold]Guest")
    host.ask("create", "room", game="memory", private=True, auto_start=True)
    guest.ask("join", "update", code=host.code)
    (line,) = [line for line in admin(server, "rooms").splitlines() if host.code in line]
    assert f"Host ({host.id}), [bold]Guest ({guest.id})" in line
    admin(server, "close", host.code.lower())
    assert guest.until("result")["result"]["reason"] == "an organiser closed the room"
    assert guest.expect("left")["reason"] == "closed"
    assert "there is no room" in turnhall("admin", "close", host.code, "--data", server.data).stderr


@pytest.mark.parametrize(
    ("method", "path"),
    [("GET", "rooms"), ("DELETE", "rooms/X"), ("GET", "bans"), ("POST", "bans"), ("POST", "erasures")],
)
def test_nobody_else_may(server, method, path):
    (token,) = accounts(server, f"username\n{method}-{path[:4]}")
    url, body = f"{server.url}/api/admin/{path}", {"player": "anyone"}
    for headers, status in (({}, 401), ({"Authorization": f"Bearer {token}"}, 403)):
        assert (
            httpx.request(method, url, json=body, headers=headers, trust_env=False, verify=False).status_code
            == status
        )


def test_a_ban_takes_the_seats_and_outlasts_a_restart(start_server):
    server = start_server()
    pest, victim = server.table("memory")
    (token,) = accounts(server, "username\ncheat")
    assert pest.id in admin(server, "ban", "seat 0", "--reason", "abuse in chat")
    admin(server, "ban", "cheat")
    assert pest.expect("error")["message"] == "an organiser has banned you: abuse in chat"
    assert victim.until("result")["result"]["ranks"] == [2, 1]
    server.restart()
    for banned in (pest.token, token):
        assert server.connect().refused("hello", token=banned)["code"] == "not_allowed"
    assert "abuse in chat" in admin(server, "bans")
    admin(server, "ban", "Seat 0", "--lift")
    server.restart()
    assert server.rejoin(pest).id == pest.id
    assert [ban["player"]["name"] for ban in server.operate("GET", "/admin/bans").json()] == ["cheat"]


def test_a_name_that_two_guests_have_is_not_guessed_at(server):
    twins = [server.guest("Twin") for _ in range(2)]
    detail = server.operate("POST", "/admin/bans", player="Twin").json()["detail"]
    assert all(twin.id in detail for twin in twins)
    assert server.operate("POST", "/admin/bans", player="Nobody").status_code == 404


def test_erasing_leaves_no_name_or_note_in_the_folder_and_opponents_keep_their_results(start_server):
    server = start_server()
    tokens = accounts(server, "username,lastname\nzzgone,Zzsurname\nkept,Other")
    gone, kept = (server.connect().hello(token=token) for token in tokens)
    made = server.operate("POST", "/tournaments", game="memory").json()["id"]
    server.operate("POST", f"/tournaments/{made}/actions/enrol", names=["zzgone", "kept"])
    server.operate("POST", f"/tournaments/{made}/actions/start")
    kept.ask("resign", "left", match=kept.expect("update")["match"])
    rated = gone.expect("update", lambda update: "result" in update)["match"]
    gone.expect("left")

    gone.ask("create", "room", game="memory", seats=3, auto_start=True)
    kept.ask("join", "room", code=gone.code)
    server.guest().ask("join", "update", code=gone.code)
    gone.expect("update")
    gone.move(0, note="zznote")
    running = gone.update["match"]

    def traces():
        stored = b"".join(path.read_bytes() for path in server.data.glob("turnhall.sqlite*"))
        return [word for word in (b"zzgone", b"Zzsurname", b"zznote") if word in stored]

    def reports():
        return [server.get(f"/api/tournaments/{made}{part}").text for part in ("", "/acts", "/matches")]

    assert len(traces()) == 3
    assert all("zzgone" in report for report in reports())
    assert "Matches changed: 1, tournaments: 1" in admin(server, "erase", "zzgone", "--yes")
    assert traces() == []
    assert not any("zzgone" in report for report in reports())
    kept.drain()
    assert kept.room["match"]["players"][0]["name"] == f"Erased {gone.id}"
    server.restart()
    assert server.connect().refused("hello", token=tokens[0])["code"] == "bad_token"
    back = server.connect().hello(token=tokens[1])
    assert back.expect("update")["match"] == running
    back.ask("resign", "update", match=running)
    assert traces() == []
    assert server.get(f"/api/matches/{running}").json()["log"][0]["move"] == 0
    assert server.get(f"/api/matches/{rated}/replay").json()["frames"]
    standings = server.operate("GET", f"/tournaments/{made}/standings").json()
    assert [(row["name"], row["points"]) for row in standings] == [(f"Erased {gone.id}", 1), ("kept", 0)]
    assert [row["name"] for row in server.get("/api/ratings/memory").json()] == ["kept"]
    assert "zzgone" not in admin(server, "accounts")
    assert server.guest("zzgone")


def test_a_guest_can_be_erased_by_the_id_on_an_old_match(server):
    gone, other = server.table("memory")
    match = other.ask("resign", "update", match=other.update["match"])["match"]
    for client in (gone, other):
        client.ask("leave", "left", code=client.code)
        client.close()
    before = server.get(f"/api/matches/{match}").json()
    assert server.operate("POST", "/admin/erasures", player=gone.id).json()["matches"] == 1
    before["players"][0]["name"] = f"Erased {gone.id}"
    assert server.get(f"/api/matches/{match}").json() == before
    assert server.connect().refused("hello", token=gone.token)["code"] == "bad_token"


def test_an_unused_guest_token_expires(start_server):
    server = start_server("--guest-days", 0.00001)
    guest = server.guest()

    def expired():
        client = server.connect()
        client.send("hello", token=guest.token)
        return client.next().get("message")

    assert wait_until(expired) == "this token has expired"


def test_a_backup_under_play_restores_with_all_that_was_acknowledged_before_it(start_server, tmp_path):
    server = start_server()
    (token,) = accounts(server, "username\nada")
    player, _ = server.table("memory")
    player.move(3)
    (busy,), stop = server.table("memory", 1, side=10), threading.Event()

    def keep_writing():
        while not stop.is_set():
            busy.ask("extend", "update", code=busy.code, seconds=1)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        admin(server, "backup", tmp_path / "backup")
    finally:
        stop.set()
        writer.join()
    player.move(4)
    assert "is not empty" in turnhall("admin", "restore", tmp_path / "backup", "--data", server.data).stderr

    assert turnhall("admin", "restore", tmp_path / "backup", "--data", tmp_path / "data").returncode == 0
    with closing(Server(tmp_path)) as restored:
        assert restored.rejoin(player).expect("update")["ack"] == 1
        assert restored.connect().hello(token=token)
        certificates = [(each.data / "hangman-server.pem").read_bytes() for each in (server, restored)]
        assert certificates[0] == certificates[1]
        for path in (tmp_path / "backup", *(tmp_path / "backup").iterdir(), restored.data):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_a_damaged_backup_is_not_restored(server, tmp_path):
    server.table("memory")
    admin(server, "backup", tmp_path / "backup")
    database = tmp_path / "backup" / "turnhall.sqlite"
    with closing(sqlite3.connect(database)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'rooms'").fetchone()
    with database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 64)
    done = turnhall("admin", "restore", tmp_path / "backup", "--data", tmp_path / "data")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert not (tmp_path / "data" / "turnhall.sqlite").exists()


def test_metrics_are_closed_to_the_public_and_the_log_can_be_json(start_server):
    server = start_server("--log-level", "info", "--log-format", "json", TURNHALL_METRICS_TOKEN="scraper")
    (token,) = accounts(server, "username\nada")
    first, _ = server.table("memory")
    first.move(0)
    first.ask("resign", "update", match=first.update["match"])

    def scrape(token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.get(f"{server.url}/metrics", headers=headers, trust_env=False, verify=False)

    assert [scrape(each).status_code for each in (None, "wrong", token)] == [401, 401, 403]
    lines = scrape("scraper").text.splitlines()
    assert {"turnhall_commands_total 2.0", "turnhall_rooms 1.0", "turnhall_matches 0.0"} <= set(lines)
    (line,) = server.log.removeprefix(server.banner).splitlines()
    assert json.loads(line).items() >= {"level": "INFO", "game": "memory", "moves": 1}.items()


def test_a_typed_data_folder_comes_before_an_exported_address(server):
    exported = {"TURNHALL_URL": server.url, "TURNHALL_TOKEN": "another server's"}
    assert turnhall("admin", "rooms", "--data", server.data, **exported).returncode == 0
    assert "give --token" in turnhall("admin", "rooms", TURNHALL_URL=server.url).stderr
