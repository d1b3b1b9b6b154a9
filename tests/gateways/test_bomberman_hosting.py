"""The flags of `turnhall host bomberman`, the pace of a round, and the gateway under `turnhall serve`."""

import os
import pty
import re
import socket
import subprocess
import time

import pytest
from click.testing import CliRunner

from tests.gateways.bomberman_wire import GAME_OVER, PROMPT, Arena, Wire, host_arguments, play_out
from tests.support.server import FREE_PORTS, PATIENCE, TURNHALL, environment, wait_until
from turnhall.cli.host.bomberman import command


@pytest.fixture
def open_arena(start_server):
    arenas = []

    def start(flags=None):
        arenas.append(Arena(start_server(**host_arguments(flags) if flags else {})))
        return arenas[-1]

    yield start
    for arena in arenas:
        arena.close()


@pytest.fixture
def configured(monkeypatch):
    """The gateway that these flags would serve."""
    gateways = []
    monkeypatch.setattr("turnhall.cli.server.run.run_server", lambda settings, given: gateways.extend(given))

    def configure(flags):
        result = CliRunner().invoke(command, flags, env=dict.fromkeys(FREE_PORTS))
        assert result.exit_code == 0, result.output
        return gateways.pop()

    return configure


@pytest.mark.parametrize("spelling", ["-{} {}", "-{}={}", "--{} {}", "--{}={}"])
@pytest.mark.parametrize("speed", ["mintimeout", "maxSpeed"])
def test_flags_are_spelt_in_all_the_original_ways(configured, spelling, speed):
    flags = {"players": 3, "rounds": -4, "width": 21, "height": 11, "timeout": 1.5, speed: 250, "w": "true"}
    flags |= {"fuse": 3, "stun": 2, "hat": 7, "countdown": 4}
    tables = configured(" ".join(spelling.format(*flag) for flag in flags.items())).tables
    assert tables.seats == 3
    assert tables.options == {
        "rounds": 1,
        "width": 21,
        "height": 11,
        "move_seconds": 1.5,
        "min_round_seconds": 0.25,
        "fuse_rounds": 3,
        "stun_rounds": 2,
        "hat_rounds": 7,
        "countdown_seconds": 4,
    }


@pytest.mark.parametrize(
    ("flags", "ports"),
    [
        ("-w", (5000, 5001)),
        ("-w --game-port 6000", (6000, 6001)),
        ("--game-port 0", (0, 0)),
        ("--game-port 6000 --spectator-port off", (6000, "off")),
    ],
)
def test_spectators_are_on_the_next_port_up(configured, flags, ports):
    gateway = configured(flags)
    assert (gateway.player_port.chosen, gateway.spectator_port.chosen) == ports


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-players 0", "from 2"),
        ("-players 5 -width 5 -height 5", "4"),
        ("-width 4", "from 5 up to 99"),
        ("-timeout nan", "from 0.01"),
        ("-maxSpeed -1", "from 0 up to 60"),
        ("-countdown 3 -maxSpeed 600", "shortest round cannot be longer"),
        ("-rounds many", "not a valid integer"),
        ("-widht=9", "not a valid boolean"),
        ("--bots 2", "from 0 up to 1"),
        ("--game-port 65535", "--spectator-port"),
    ],
)
def test_a_bad_value_is_named_with_status_2(tmp_path, flags, message):
    arguments = [*flags.split(), "--port", "0", "--data", str(tmp_path)]
    result = CliRunner().invoke(
        command, arguments, env={**FREE_PORTS, "TURNHALL_BOMBERMAN_SPECTATOR_PORT": None}
    )
    assert result.exit_code == 2
    assert message in result.output.splitlines()[-1]


def test_the_pause_comes_before_the_prompt_and_its_lines_count(open_arena):
    arena = open_arena("--manual -maxSpeed 1200 -timeout 0.3 -width 7 -height 7")
    first, second = players = arena.player(), arena.player()
    began = time.monotonic()
    arena.type("start\npause", "Paused.")  # holds the pause open for these lines
    for player in players:
        player.expect((1, 1))
        player.say("x")
    arena.type("resume", "Resumed.")
    for player in players:
        player.expect(PROMPT, (1, 1), "E: unknown command")
    assert time.monotonic() - began > 1.19

    # The clock starts with the prompt, and silence is an `n`.
    for player in players:
        player.expect(PROMPT, (1, 2), (1, 2))
    assert time.monotonic() - began > 2.69

    # A late answer is the next round's move, and that round has its prompt all the same.
    arena.type("pause", "Paused.")
    first.say("x")
    second.say("x")
    arena.type("resume", "Resumed.")
    for player in players:
        player.expect(PROMPT, (1, 3), "E: unknown command")


def test_a_countdown_only_puts_off_the_opening_frame(open_arena):
    arena = open_arena("--manual -countdown 0.3 -rounds 1 -mintimeout 0 -timeout 600 -width 7 -height 7")
    players = arena.player(), arena.player()
    arena.type("start\npause", "Paused.")  # holds the countdown for this line
    players[0].say("w", "Game waiting for more players.")
    arena.type("resume", "Resumed.")
    for game in (1, 2):
        for player in players:
            player.expect((game, 1), PROMPT)
        for player in players:
            player.say("w")
        for player in players:
            player.expect((game, 1))
    for player in players:
        player.expect(GAME_OVER, None)


def test_a_line_in_the_pause_after_a_rename_still_gets_its_prompt(open_arena):
    arena = open_arena("--manual -maxSpeed 1200 -timeout 600 -width 7 -height 7")
    first, second = players = arena.player(), arena.player()
    arena.begin(*players)
    first.rename("Ada")
    second.say("w", (1, 1))
    first.expect((1, 1))
    for player in players:
        player.send("w\n")
    for player in players:
        assert {player.next(), player.next()} == {"w", PROMPT}
        player.expect((1, 2))


@pytest.mark.parametrize("waiting", [0, 1])
def test_once_exits_on_a_stop_before_the_match(open_arena, waiting):
    arena = open_arena("--once --bots 1 -players 3")
    players = [arena.player() for _ in range(waiting)]
    arena.type("stop", "Stopped.")
    for player in players:
        player.expect(GAME_OVER, None)
    assert arena.server.process.wait(PATIENCE) == 0


def test_once_starts_by_itself_against_house_bots_and_exits(open_arena):
    arena = open_arena(
        "--once --bots 12 -players 13 -rounds 1 -mintimeout 0 -timeout 600 -width 21 -height 11"
    )
    spectator, began = arena.spectator(), time.monotonic()
    [heard] = play_out([arena.player()], lambda player, frame: "w")
    assert time.monotonic() - began > 0.99
    assert heard.count(PROMPT) == len(heard[0].players) == 13
    assert spectator.until(None)[-1] == heard[-2]
    assert arena.server.process.wait(PATIENCE) == 0
    assert "The match is over.\n1. " in arena.server.log


def test_house_bots_do_not_keep_the_table_and_a_restart_abandons_the_match(open_arena):
    arena = open_arena("--manual --bots 1 -timeout 600 -mintimeout 0 -rounds 10000")
    player = arena.player()
    arena.begin(player)
    player.say("q", "good bye")
    wait_until(lambda: not arena.rooms())
    player = arena.player()
    arena.begin(player)
    player.say("w", (1, 1), PROMPT)
    watcher = arena.server.guest()
    match = watcher.ask("watch", "room", code=arena.rooms()[0]["code"])["match"]["id"]
    arena.server.restart()
    assert player.next() is None
    assert (
        wait_until(lambda: arena.server.get(f"/api/matches/{match}").json().get("result"))["ending"]
        == "abandoned"
    )
    player = arena.player()
    arena.server.process.terminate()
    player.expect(GAME_OVER, None)


def test_serve_runs_many_tables_and_spectators_find_a_native_one(open_arena):
    arena = open_arena()
    spectator = arena.spectator()
    natives = [arena.server.guest(name) for name in ("Ada", "Grace")]
    for native in natives:
        native.ask("enter", "room", game="bomberman")
    players = [arena.player() for _ in range(4)]
    assert [player.name for player in players] == ["Player1", "Player2"] * 2
    for player in players:
        assert "round:1/200,players:2,mapsize:x20y20,timeout:0.50s," in player.expect((1, 1), PROMPT)[0].text
    assert [room["playing"] for room in arena.rooms()] == [True] * 3
    assert set(spectator.next().players) == {"Ada", "Grace"}


@pytest.fixture
def launch(tmp_path):
    """Starts a server with streams of the test's choosing, and returns it with its players' port."""
    processes = []

    def start(flags, redirection, output):
        arguments = [*TURNHALL, "host", "bomberman", *flags.split(), "--port", "0", "--data", tmp_path]
        shell = ["sh", "-c", f'exec "$@" {redirection}', "sh", *arguments]
        reading, writing = output
        processes.append(subprocess.Popen(shell, stdout=writing, env=environment(**FREE_PORTS)))
        os.close(writing)
        return processes[-1], int(read_up_to(reading, rb"Bomberman on port (\d+)\s")[1])

    yield start
    for process in processes:
        process.kill()
        process.wait()


def read_up_to(descriptor, pattern):
    printed = b""
    while not (found := re.search(pattern, printed)):
        chunk = os.read(descriptor, 4096)
        assert chunk, printed
        printed += chunk
    return found


def test_closed_input_and_output_that_nobody_reads_hold_up_nothing(launch):
    output = os.pipe()
    process, port = launch("--once -rounds 4 -width 99 -height 99 -mintimeout 0 -timeout 600", "<&-", output)
    players = [Wire(port, lengths=True).greeted() for _ in range(2)]
    heard, _ = play_out(players, lambda player, frame: "w")
    assert heard.count(PROMPT) == 8
    os.close(output[0])
    assert process.wait(PATIENCE) == 0


def test_a_terminal_shows_players_in_colour_and_empty_input_is_harmless(launch):
    output = pty.openpty()
    _, port = launch("--bots 1", "</dev/null", output)
    with socket.create_connection(("127.0.0.1", port)):
        assert read_up_to(output[0], rb"\x1b\[(\d+)mPlayer1: ")[1] == b"101"
    os.close(output[0])
