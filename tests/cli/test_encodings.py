"""Output that is not UTF-8, as in a pipe or a file on Windows."""

import subprocess

from tests.support.server import PATIENCE, TURNHALL, environment

NARROW = {"PYTHONIOENCODING": "cp1252"}


def output(*arguments, cwd=None):
    command = [*TURNHALL, *map(str, arguments)]
    run = subprocess.run(
        command, input=b"", capture_output=True, timeout=PATIENCE, cwd=cwd, env=environment(**NARROW)
    )
    assert b"Traceback" not in run.stderr, run.stderr.decode("cp1252")
    return run.stdout.decode("cp1252")


def test_the_banner_has_its_qr_code(start_server):
    server = start_server("--lan", "--host", "127.0.0.1", **NARROW)
    assert server.log.count("\x1b[7m") > 100
    assert "\\u" not in server.log


def test_the_terminal_escapes_what_it_cannot_show(server):
    server.guest("Host").ask("create", "room", game="memory", name="Łódź")
    shown = subprocess.run(
        [*TURNHALL, "play", server.url, "--name", "Ada"],
        input=b"3\n",
        capture_output=True,
        timeout=PATIENCE,
        env=environment(**NARROW),
    )
    assert "\\u0141ód\\u017a (memory" in shown.stdout.decode("cp1252"), shown.stderr


def test_a_table_stays_in_line(tmp_path):
    (tmp_path / "Łoś.py").write_text("def play(turn):\n    return turn.moves[0]\n")
    table = output("simulate", "nope", "Łoś.py", "house:random", "--matches", 1, cwd=tmp_path)
    heading, row, *_ = table.splitlines()
    assert row.startswith("\\u0141o\\u015b.py  ")
    assert heading.index("wins") == len("\\u0141o\\u015b.py  ")


def test_a_path_is_reported_after_the_work_is_done(server, tmp_path):
    assert output("admin", "backup", "Łódź", "--data", server.data, cwd=tmp_path).endswith(
        "\\u0141ód\\u017a\n"
    )
