"""`turnhall play`, through a real pseudo-terminal and through a pipe."""

import re
import signal
import subprocess
import termios

import pexpect
import pytest

from tests.support.server import PLUGINS, TURNHALL, environment, wait_until


@pytest.fixture
def terminal():
    children = []

    def start(*arguments):
        command, *rest = TURNHALL
        env = environment(PYTHONPATH=str(PLUGINS), PYTHONUTF8="1")
        children.append(
            pexpect.spawn(command, [*rest, "play", *arguments], encoding="utf-8", timeout=60, env=env)
        )
        children[-1].delaybeforesend = None
        return children[-1]

    yield start
    for child in children:
        child.close(force=True)


def answer(child, *pairs):
    for question, text in pairs:
        child.expect(question)
        child.sendline(text)


def exit_status(child):
    child.expect(pexpect.EOF)
    assert "Traceback" not in child.before
    return child.wait()


def is_sane(child):
    flags = termios.tcgetattr(child.child_fd)[3]
    return bool(flags & termios.ICANON and flags & termios.ECHO)


def test_two_terminals_play_hangman_with_a_password_and_a_rematch(terminal, server):
    host = terminal(server.url)
    answer(
        host, ("Your name", "Żaneta"), ("What now", "7"), ("not one of the choices", "2"), ("Which game", "2")
    )
    answer(host, ("name", "Den"), ("password", "sesame"), ("How many", "3"), ("exactly 2 players", ""))
    host.expect("Room ")
    guest = terminal(server.url, "--name", "Bo")
    answer(guest, ("What now", "3"))
    guest.expect(r"(\d+)  Den \(hangman, 1 of 2, password\)")
    answer(guest, ("Which room", guest.match[1]), ("password", "barley"), ("Wrong", "sesame"))
    answer(host, ("to be guessed", "123"), ("Refused.*to be guessed", "żuk"))
    answer(
        guest,
        ("_ _ _.*letter", "xy"),
        ("Refused.*letter", "x"),
        ("Lives: 9.*letter", "Ż"),
        ("ż _ _.*letter", "u"),
    )
    answer(guest, ("letter", "/say nearly"), ("<Bo> nearly.*letter", "k"), ("You win!.*Play again", "y"))
    answer(host, ("<Bo> nearly.*Play again", "maybe"), ("Play again", "y"))
    answer(guest, ("to be guessed", "/leave"), ("What now", "q"))
    answer(host, ("You win!.*What now", "q"))
    assert exit_status(host) == exit_status(guest) == 0


def test_memory_asks_again_after_a_slip_and_a_spectator_follows(terminal, server):
    player = terminal(
        server.url, "--name", "Ada", "--game", "memory", "--option", "side=2", "--option", "faces=1"
    )
    player.expect(r"Room (\w+)")
    watcher = terminal(server.url, "--name", "Cy", "--watch", player.match[1])
    watcher.expect("Pairs: Ada 0")
    answer(player, ("first tile", "c9"), ("a1 to b2", "a1"), ("second tile", "A1"), ("not face down", "b1"))
    answer(player, ("takes the pair.*first tile", "a2"), ("second tile", "b2"), ("You win!.*Play again", "n"))
    watcher.expect("b2 is 1.*1. Ada: 2")
    assert exit_status(player) == exit_status(watcher) == 0


def test_bomberman_takes_single_keys_and_ctrl_c_leaves_the_terminal_sane(terminal, server):
    options = ["--option", "move_seconds=60", "--option", "min_round_seconds=0"]
    player = terminal(server.url, "--name", "Ada", "--game", "bomberman", *options)
    for number, key in enumerate([" ", "\x1b[A", "n"], 1):
        player.expect(f"round {number} of 200.*q leaves")
        assert not is_sane(player)
        player.send(key)
    player.expect("round 4 of 200.*Ada: \\d+ points, 0 bombs")
    player.sendintr()
    player.expect("Aborted")
    assert is_sane(player)
    assert exit_status(player) == 1


def test_play_goes_on_after_a_restart_and_a_link_that_stays_lost_leaves_the_terminal_sane(
    terminal, start_server
):
    server = start_server()
    player = terminal(server.url, "--name", "Ada", "--game", "bomberman", "--option", "move_seconds=60")
    player.expect("round 1 of")
    server.restart()
    player.expect("Reconnecting.*is back.*q leaves")
    player.send("n")
    player.expect("round 2 of")
    server.kill()
    player.expect("Error: the connection to .* is lost")
    assert is_sane(player)
    assert exit_status(player) == 1


def piped(script, *arguments):
    env = environment(PYTHONPATH=str(PLUGINS))
    command = [*TURNHALL, "play", "--name", "Ada", *arguments]
    run = subprocess.run(command, input=script, capture_output=True, text=True, timeout=120, env=env)
    assert run.returncode == 0, run.stderr
    assert "\x1b" not in run.stdout
    return run.stdout


@pytest.mark.parametrize(
    ("game", "options", "script"),
    [
        ("nope", [], "1\n"),
        ("werewolf", ["step_seconds=0.3"], "1\n"),
        ("bomberman", ["rounds=3", "move_seconds=60"], "b\nb9w\nx\nw\n"),
        ("tictactoe", [], "".join(f"{cell}\n" for cell in range(9))),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
def test_a_pipe_plays_to_the_end_on_a_server_of_its_own(game, options, script):
    flags = [part for option in options for part in ("--option", option)]
    transcript = piped(script * 2000, "--local", "--game", game, *flags)
    assert re.search(r"  \d\. Ada: ", transcript)
    assert "Play again?" in transcript


def test_a_question_says_how_long_the_bank_lasts(server):
    flags = ("--option", "move_seconds=30", "--option", "bank_seconds=90")
    assert "You have 30 s, and then 90 s in your bank." in piped("", server.url, "--game", "memory", *flags)


def test_a_slow_game_keeps_the_seat_of_somebody_who_quits(server):
    left = piped("a1\n", server.url, "--game", "memory", "--option", "move_seconds=259200")
    back = piped("/resign\n", *left.split("turnhall play ")[-1].split())
    assert "Ada has resigned" in back


def test_the_end_of_the_input_leaves_the_room(server):
    assert "Here (2 of 2): Ada, Strong bot 1" in piped("2\n3\nPiped\n\n\n/bot\n", server.url)
    wait_until(lambda: "Piped" not in server.get("/api/rooms").text)


def test_a_newcomer_is_told_who_is_waited_for_and_is_asked_to_play_again(terminal, server):
    ada, bo = server.guest("Ada"), server.guest("Bo")
    code = ada.ask("create", "room", game="memory")["code"]
    bo.ask("join", "room", code=code)
    bo.ask("ready", "room", code=code)
    ada.expect("room", lambda room: room["status"] == "needs_start" and len(room["members"]) == 2)
    ada.ask("start", "update", code=code)
    ada.send("abort", code=code)
    ada.until("result")
    cy = terminal(server.url, "--name", "Cy", "--join", code)
    cy.expect("Waiting for Ada to start the match.*Play again")
    cy.sendline("y")
    cy.expect("Waiting for Ada, Bo to agree to a rematch")
    bo.send("rematch", code=code)
    cy.expect("Waiting for Ada to agree")
    bo.close()
    cy.expect("Waiting for Bo to come back online")
    ada.send("rematch", code=code)
    server.rejoin(bo)
    cy.expect("Pairs: ")
    assert "Play again" not in cy.before
    ada.send("abort", code=code)
    cy.expect("The match was stopped")
    assert "Play again" not in cy.before
    answer(cy, ("Play again", "n"))
    assert exit_status(cy) == 0


def test_nobody_is_asked_to_play_again_while_too_few_are_left(terminal, server):
    ada, bo = server.guest("Ada"), server.guest("Bo")
    code = ada.ask("create", "room", game="werewolf", seats=3, auto_start=True)["code"]
    bo.ask("join", "room", code=code)
    cy = terminal(server.url, "--name", "Cy", "--join", code)
    bo.expect("update")
    bo.ask("leave", "left", code=code)
    ada.send("abort", code=code)
    cy.expect("Waiting for 1 more to join")
    assert "Play again" not in cy.before
    ada.send("add_bot", code=code)
    ada.send("abort", code=code)  # The room is full again, and so has started by itself.
    answer(cy, ("The match was stopped.*Play again", "n"))
    assert exit_status(cy) == 0


def test_a_latecomer_who_slept_through_the_end_and_a_restart_gets_the_result(terminal, start_server):
    server = start_server()
    ada = server.guest("Ada")
    code = ada.ask("create", "room", game="memory")["code"]
    ada.ask("start", "update", code=code)
    bo = terminal(server.url, "--name", "Bo", "--join", code)
    bo.expect("Pairs: ")
    bo.kill(signal.SIGSTOP)
    server.restart()
    ada = server.rejoin(ada)
    ada.expect("update")
    ada.send("abort", code=code)
    ada.until("result")
    server.restart()
    bo.kill(signal.SIGCONT)
    answer(bo, ("The match was stopped.*Play again", "n"))
    assert exit_status(bo) == 0


def test_a_room_whose_game_is_missing_can_be_watched(terminal, start_server):
    server = start_server(plugins=True)
    host, _ = server.table("tictactoe")
    server.restart(PYTHONPATH="")
    terminal(server.url, "--name", "Ada", "--watch", host.code).expect("on hold until its rules are back")


def test_a_hold_is_explained_and_play_goes_on_after_it(terminal, start_server):
    server = start_server(plugins=True)
    player = terminal(server.url, "--name", "Ada", "--game", "tictactoe")
    player.expect("board")
    server.restart(PYTHONPATH="")
    player.expect("on hold until its rules are back: .*tictactoe is not installed")
    server.restart()
    answer(player, ("The connection is back", "/resign"), ("Play again", "n"))
    assert exit_status(player) == 0
