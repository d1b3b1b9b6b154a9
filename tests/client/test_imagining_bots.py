"""`turn.imagine()` works wherever a bot runs."""

import json

import pytest

from tests.support.server import turnhall
from turnhall.catalog import RulesLoader
from turnhall.client import BotClient

# It keeps no memory of its own, so it plays perfectly only if its worlds know all that was ever flipped.
FORESEEING = """
def known_values(turn):
    worlds = [turn.imagine() for _ in range(20)]
    assert all(world.view(turn.seat) == turn.view for world in worlds)
    values = [{world.game.values[tile] for world in worlds} for tile in range(len(turn.view["board"]))]
    return {tile: each.pop() for tile, each in enumerate(values) if len(each) == 1}


def play(turn):
    known, face_up = known_values(turn), max(turn.view["board"])
    values = [known[tile] for tile in turn.moves if tile in known]
    for tile in turn.moves:
        if known.get(tile) == face_up or (face_up <= 0 and values.count(known.get(tile)) > 1):
            return tile
    return next((tile for tile in turn.moves if tile not in known), turn.moves[0])
"""


@pytest.fixture
def bot_file(tmp_path):
    (tmp_path / "foreseeing.py").write_text(FORESEEING)
    return tmp_path / "foreseeing.py"


def test_a_bot_in_its_own_process_imagines(bot_file):
    run = turnhall("simulate", "memory", bot_file, "house:random", "--matches", "4", "--seed", "1", "--json")
    tally = json.loads(run.stdout)["bots"][0]
    assert (tally["wins"], tally["forfeits"]) == (4, 0)


def test_a_bot_in_its_own_process_imagines_on_a_server(bot_file, server):
    folder = bot_file.parent
    bot_file.rename(folder / "bot.py")
    (folder / "random.py").touch()  # The rules must not take this for the standard library's.
    run = turnhall(
        "bot", folder, "--url", server.url, "--name", "Mine", "--create", "memory", "--against", "search"
    )
    assert (run.returncode, run.stderr) == (0, "Connected as Mine\n")


def test_worlds_know_the_whole_match_after_a_reconnect_and_after_a_takeover(start_server):
    server, bot, flipped, made = start_server(), {}, {}, []
    exec(FORESEEING, bot)

    def forgetful(turn):
        known = bot["known_values"](turn)
        assert known.items() >= flipped.items()
        tile = next((tile for tile in turn.moves if tile not in flipped), None)
        flipped.update({e["tile"]: e["value"] for e in turn.events if e["type"] == "flipped"})
        made.append(len(known))
        if len(made) == 4:
            server.restart()
        if len(made) == 8:
            raise KeyboardInterrupt
        return bot["play"](turn) if tile is None else tile

    welcomes = []
    client = BotClient(forgetful, server.url, on_welcome=welcomes.append)
    client.create("memory", seats=1)
    with pytest.raises(KeyboardInterrupt):
        next(client.play())
    assert len(welcomes) == 2
    finished = next(BotClient(forgetful, server.url, token=client.token).play())
    assert (finished.result.ending, finished.result.scores) == ("played", [8])
    assert made[8] == made[7] >= 3


def test_rules_that_the_bots_machine_lacks_are_named():
    with pytest.raises(LookupError, match="only where that game is installed"):
        RulesLoader("chess", 1)()
    with pytest.raises(LookupError, match="version 99 of memory"):
        RulesLoader("memory", 99)()
