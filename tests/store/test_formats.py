"""A folder of every format opens whole: it shows all that it showed when it was made, and play goes on."""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import jwt
import pytest

from tests.store.record_format import FORMATS
from tests.support.server import Server, turnhall
from turnhall.store.migrate import migrations


def within(old, new):
    """Answers may have gained fields since."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def unpack(version, folder):
    shutil.copytree(FORMATS / str(version), folder)
    with closing(sqlite3.connect(folder / "turnhall.sqlite")) as db:
        (secret,) = db.execute("SELECT value FROM meta WHERE key = 'secret'").fetchone()
    return json.loads((folder / "shown.json").read_text("utf-8")), secret


def check_whole(server, shown, secret):
    def guest_token(player_id):  # one that was kept would have expired
        return jwt.encode({"guest": player_id, "name": "Back", "exp": time.time() + 600}, secret)

    for path, answer in shown["pages"].items():
        assert within(answer, server.get(path).json()), path
    for seat in shown["seats"]:
        client, before = server.connect().hello(token=guest_token(seat["id"])), seat["update"]
        update = client.expect("update")
        assert within({key: before[key] for key in before.keys() & {"view", "ack", "result"}}, update)
        if "prompt" in before:
            assert client.prompt["moves"] == before["prompt"]["moves"]
        if "result" in before:
            assert server.get(f"/api/matches/{before['match']}/replay").json()["frames"]
    if shown["tokens"]:
        first, second = (server.connect().hello(token=token) for token in shown["tokens"])
        first.ask("resign", "left", match=second.expect("update")["match"])
    if "banned" in shown:
        assert (
            "banned" in server.connect().refused("hello", token=guest_token(shown["banned"]["id"]))["message"]
        )
    assert server.log == server.banner


@pytest.mark.parametrize("version", range(1, len(migrations()) + 1))
def test_a_folder_of_this_format_opens_whole(version, tmp_path):
    shown, secret = unpack(version, tmp_path / "data")
    with closing(Server(tmp_path)) as server:
        check_whole(server, shown, secret)


def test_a_folder_is_copied_to_postgres_whole_and_only_into_an_empty_database(
    tmp_path, postgres, start_cluster
):
    shown, secret = unpack(len(migrations()), tmp_path / "data")
    command = ("admin", "to-postgres", "--data", tmp_path / "data", "--database", postgres.new_database())
    copied = turnhall(*command)
    assert (
        copied.stdout == "Copied: 2 accounts, 2 tournaments, 11 rooms, 6 live matches, 7 finished matches\n"
    )
    assert "has data already" in turnhall(*command).stderr
    _, node = start_cluster(database=command[-1], size=2)
    check_whole(node, shown, secret)
    assert len(node.get("/api/matches").json()) == 8
    assert "pg_dump" in turnhall("admin", "backup", tmp_path / "backup", "--data", node.data).stderr
