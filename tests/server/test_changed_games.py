"""An author's package is broken, changed and upgraded under a real server."""

import json

import pytest

from tests.support.server import turnhall
from turnhall import OfflineMatch
from turnhall.catalog import load_game


@pytest.fixture
def stones(make_game, start_server):
    """The server, the file of the rules, and two players after one move."""
    package, variables = make_game("stones")
    server = start_server(**variables, PYTHONDONTWRITEBYTECODE="1")
    players = server.table("stones")
    players[0].move(players[0].prompt["moves"][0])
    return server, package / "turnhall_stones" / "__init__.py", players


def finish(first, second):
    while "result" not in first.update:
        for client in (first, second):
            client.drain()
            if client.prompt:
                client.move(client.prompt["moves"][0])
        first.drain()
    return first.update["match"]


def is_open(server, player):
    """Whether the player's match is still in its room, and has no result."""
    match = player.update["match"]
    return server.get(f"/api/matches/{match}/state").json() == {"room": player.code}


def newer(rules):
    return rules.replace('name = "stones"', 'name = "stones"\n    version = 2')


@pytest.mark.parametrize("breakage", ["import no_such_module", "raise SystemExit"])
def test_a_start_with_a_failing_import_costs_no_match(stones, breakage):
    server, file, (first, second) = stones
    rules = file.read_text()
    file.write_text(f"{breakage}\n{rules}")
    server.restart()
    assert is_open(server, first)
    assert "cannot be loaded" in server.rejoin(first).expect("room")["held"]
    assert "Matches are on hold: stones" in server.log
    assert "cannot be loaded" in turnhall("admin", "rooms", "--data", server.data).stdout
    assert server.figures()["turnhall_held_matches"] == 1
    file.write_text(rules)
    server.restart()
    assert server.rejoin(second).expect("update")["view"] == first.update["view"]


def test_an_older_version_beside_the_new_one_finishes_and_replays_its_matches(stones, tmp_path):
    server, file, players = stones
    file.with_name("old.py").write_text(file.read_text())
    file.write_text(newer(file.read_text()))
    server.restart()
    assert is_open(server, players[0])
    assert "version 1 of the rules, which are now 2" in server.rejoin(players[0]).expect("room")["held"]

    (listing,) = file.parents[1].glob("*.dist-info/entry_points.txt")
    listing.write_text(listing.read_text() + "stones-v1 = turnhall_stones.old:StonesGame\n")
    server.restart()
    first, second = (server.rejoin(player) for player in players)
    first.expect("update")
    match = finish(first, second)
    assert "problem" not in server.get(f"/api/matches/{match}/replay").json()
    assert [game["version"] for game in server.get("/api/games").json() if "stones" in game["name"]] == [2]
    assert server.get("/api/games/stones", version=1).json()["version"] == 1
    assert server.table("stones")[0].room["match"]["version"] == 2
    verified = turnhall("replay", match, "--verify", "--data", server.data, PYTHONPATH=str(file.parents[1]))
    assert verified.stdout.startswith("Verified"), verified.stderr


def test_the_newer_of_two_packages_with_one_game_deals_and_the_older_finishes(stones):
    server, file, (first, _) = stones
    root = file.parents[1]
    (root / "later.py").write_text(newer(file.read_text()))
    (root / "later-2.dist-info").mkdir()
    (root / "later-2.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: later\nVersion: 2\n")
    (root / "later-2.dist-info/entry_points.txt").write_text("[turnhall.games]\nstones = later:StonesGame\n")
    server.restart()
    assert server.rejoin(first).expect("update")["ack"] == 1
    assert server.table("stones")[0].room["match"]["version"] == 2


def test_scoring_that_changes_without_a_new_version_gives_no_replay_another_winner(stones):
    server, file, players = stones
    path = f"/api/matches/{finish(*players)}/replay"
    assert not server.get(path).json().get("problem")
    file.write_text(file.read_text().replace("seat == self.winner", "seat != self.winner"))
    server.restart()
    assert "has changed" in (server.get(path).json().get("problem") or "no problem")


def test_a_live_position_does_not_change_silently_with_the_code(stones):
    server, file, (first, _) = stones
    server.process.terminate()  # A stop takes the last fingerprint even on a busy machine.
    server.process.wait()
    file.write_text(file.read_text().replace("self.taken += move", "self.taken += move + 1"))
    server.restart()
    back = server.rejoin(first)
    assert [message["view"] for message in back.drain() if message["type"] == "update"] == []
    assert "stones" in back.room["held"]


def test_an_exported_match_is_not_shown_by_code_that_gives_other_positions(stones, tmp_path):
    server, file, players = stones
    exported = tmp_path / "match.json"
    exported.write_text(json.dumps(server.get(f"/api/matches/{finish(*players)}").json()))
    file.write_text(file.read_text().replace('{"taken": self.taken', '{"taken": self.taken + 1'))
    shown = turnhall("replay", exported, PYTHONPATH=str(file.parents[1]), PYTHONDONTWRITEBYTECODE="1")
    assert (shown.returncode, "not the one that was played" in shown.stderr) == (1, True)


@pytest.mark.parametrize(("version", "mask"), [(1, [None, None]), (2, ["İ", None])])
def test_hangmans_dotted_capital_is_uncovered_by_i_only_in_new_matches(version, mask):
    table = OfflineMatch(load_game("hangman", version))
    table.move(0, "İz")
    table.move(1, "i")
    assert table.view(1)["mask"] == mask
