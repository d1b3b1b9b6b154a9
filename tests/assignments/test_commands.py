"""From a class list to a grade book, by the commands of the guide."""

import csv
import subprocess

from tests.assignments.course import RAISES, WORKS
from tests.support.sandbox import needs_bubblewrap
from tests.support.server import TURNHALL, environment, turnhall, wait_until

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section
    Points Possible,,,,
"One, Student",501,007,s1,CS 1
"Two, Student",502,008,s2,CS 1
"Three, Student",503,009,s3,CS 1
"Four, Student",504,010,s4,CS 1
"""


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["username"]: row for row in csv.DictReader(file)}


@needs_bubblewrap
def test_a_class_is_graded_across_a_kill_of_the_server_and_of_a_worker(start_server, tmp_path):
    server = start_server("--hand-in-cores", 1)

    def run(*arguments, status=0):
        done = turnhall(*arguments, cwd=tmp_path, TURNHALL_DATA=str(server.data))
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    (tmp_path / "class.csv").write_text(CANVAS)
    run("admin", "roster", "class.csv", "--out", "tokens.csv")
    token = rows_of(tmp_path / "tokens.csv")["s1"]["token"]
    assignment = run("assignment", "create", "memory", "--against", "house:random", "--no-practice").strip()

    (tmp_path / "mybot").mkdir()
    submit = "submit", assignment, "mybot", "--url", server.url, "--token", token
    (tmp_path / "mybot/bot.py").write_text(WORKS.format("s1"))
    assert "It works" in run(*submit)
    assert "no new version" in run(*submit)
    (tmp_path / "mybot/bot.py").write_text(RAISES.format("s1"))
    told = run(*submit, status=1)
    assert 'File "bot.py", line 2' in told
    assert "Version 1 counts" in told

    (tmp_path / "download").mkdir()
    for name, code in [("twostudent_502_1_bot-1.py", WORKS), ("threestudent_LATE_503_2_bot.py", RAISES)]:
        (tmp_path / "download" / name).write_text(code.format("x"))
    assert "marked late" in run("assignment", "import", assignment, "download")

    worker_token = server.operate("POST", "/admin/workers", name="lab").json()["token"]
    lend = [*TURNHALL, "worker", "--url", server.url, "--token", worker_token, "--cores", "1"]
    final = [*TURNHALL, "assignment", "final", assignment, "--wait", "--budget", "400", "--data", server.data]
    with (
        subprocess.Popen(lend, env=environment(), stdout=subprocess.DEVNULL) as worker,
        subprocess.Popen(final, env=environment(), stdout=subprocess.PIPE, text=True) as waiting,
    ):
        try:
            tournament = waiting.stdout.readline().strip()
            wait_until(lambda: server.get(f"/api/tournaments/{tournament}").json()["matches"])
            worker.kill()
            server.restart()
            assert "tier" in waiting.communicate(timeout=120)[0]
        finally:
            worker.kill()
            waiting.kill()
    assert waiting.returncode == 0

    run("assignment", "export", assignment, "--out", "grades.csv")
    grades = rows_of(tmp_path / "grades.csv")
    assert {name: (row["hand_in"], row["version"], row["SIS User ID"]) for name, row in grades.items()} == {
        "s1": ("counts", "1", "007"),
        "s2": ("counts", "1", "008"),
        "s3": ("broken", "", "009"),
        "s4": ("none", "", "010"),
    }
    assert int(grades["s1"]["legs"]) == int(grades["s2"]["legs"]) > 0
    assert (grades["s1"]["forfeits"], grades["s1"]["tier"], grades["s4"]["tier"]) == ("0", "1", "")
    played = server.get(f"/api/tournaments/{tournament}/matches").json()
    assert {row["sha256"] for row in played} == {grades["s1"]["sha256"], grades["s2"]["sha256"], ""}


def test_without_bubblewrap_an_assignment_is_refused_with_the_remedy(start_server, tmp_path):
    server = start_server(PATH=str(tmp_path))
    refused = turnhall("assignment", "create", "memory", "--data", server.data)
    assert refused.returncode == 1
    assert "apt install bubblewrap" in refused.stderr
    assert server.operate("GET", "/assignments").json() == []
