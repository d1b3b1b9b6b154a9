"""What `tournament run --out` keeps, and what it refuses."""

import csv
import errno
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.sandbox import needs_bubblewrap
from turnhall.cli import main
from turnhall.contest.contest import Contest
from turnhall.evidence.checksums import changed_files, checksums_of
from turnhall.evidence.folder import ResultsFolder

HOUSE = "memory house:random house:strong house:random --best-of 3 --cores 1 --out results"
PLAYS = "def play(turn):\n    return turn.rng.choice(turn.moves)\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def run(arguments):
    return command(f"tournament run {arguments}")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def contents(folder="results"):
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


@needs_bubblewrap
def test_every_match_replays_and_each_bots_output_is_kept_by_match():
    write(
        {
            "in/talks.py": "def play(turn):\n    print('seat', turn.seat)\n    return turn.moves[-1]\n",
            "in/fails.py": "def play(turn):\n    print('\\x1b[2J')\n    return {}['lost']\n",
        }
    )
    result = run("memory in/talks.py in/fails.py house:strong --cores 1 --seed s --out results")
    assert result.exit_code == 0
    assert json.loads(Path("results/tournament.json").read_text())["seed"] == "s"
    legs = rows("results/matches.csv")
    assert len(legs) == 6
    for row in legs:
        assert command(f"replay results/{row['replay']} --verify").stdout.startswith("Verified")
        players = json.loads(Path("results", row["replay"]).read_text())["players"]
        assert players[int(row["seat"])]["name"] == row["name"]
        if row["name"] == "in/fails.py":
            said = Path(f"results/output/2-in-fails.py/{row['match']}.txt").read_text()
            assert said.startswith("?[2J\n--- forfeit (crash) ---\nTraceback")
            assert said.endswith("KeyError: 'lost'\n")
        elif row["name"] == "in/talks.py" and row["moves"] != "0":
            said = Path(f"results/output/1-in-talks.py/{row['match']}.txt").read_text()
            assert said == f"seat {row['seat']}\n" * int(row["moves"])
    assert len(list(Path("results/output").iterdir())) == 2


def test_a_finished_tournament_is_not_played_again_and_gets_its_report_back():
    first = json.loads(run(f"{HOUSE} --json").stdout)
    before = contents()
    Path("results/report.html").unlink()
    again = run(f"{HOUSE} --json --cores 2 --seats 2 --seed {first['seed']}")
    assert "is over, so nothing is played" in again.stderr
    assert json.loads(again.stdout) | {"seconds": 0} == first | {"seconds": 0, "finished": True}
    assert contents() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("memory", "nope", "the game was memory, version 1, and is nope"),
        ("--best-of 3", "--best-of 5", "--best-of was 3, and is 5"),
        ("--out", "--format swiss --out", "--format was round-robin, and is swiss"),
        ("--out", "--option side=6 --out", "the option side was 4, and is 6"),
        ("--out", "--seed other --out", "--seed is another"),
        ("--out", "--load-seconds 9 --out", "--load-seconds was 30.0, and is 9.0"),
        ("--out", "--trust --out", "--trust was off, and is on"),
        ("--out", "--memory 99 --out", "and is 99"),
        ("house:strong", "", "house:strong is no longer entered"),
        ("house:strong", "house:strong house:random", "house:random #3 was not entered"),
        ("house:random house:strong", "house:strong house:random", "in another order"),
    ],
)
def test_other_settings_are_refused_and_change_nothing(old, new, message):
    run(HOUSE)
    before = contents()
    refused = run(HOUSE.replace(old, new))
    assert (refused.exit_code, message in refused.stderr) == (1, True), refused.stderr
    assert contents() == before


@needs_bubblewrap
def test_a_confined_bot_cannot_read_the_seed_from_a_folder_beside_it():
    looks = "import os\nprint([os.path.exists(name) for name in ('notes.txt', 'results/tournament.json')])\n"
    write({"bot.py": looks + PLAYS, "notes.txt": ""})
    assert run("memory bot.py house:random --out results").exit_code == 0
    assert Path("results/output/1-bot.py/p0-0.txt").read_text() == "[True, False]\n"


@needs_bubblewrap
def test_a_changed_bot_is_refused_even_though_the_results_lie_in_its_folder():
    write({"ada/bot.py": "from plan import play", "ada/plan.py": PLAYS})
    event = "memory ada house:random --out ada/results --csv ada/results/own.csv"
    assert [run(event).exit_code for _ in range(2)] == [0, 0]
    write({"ada/plan.py": PLAYS + "# better"})
    assert "other bots or settings:\n  ada/plan.py has changed\nUndo" in run(event).stderr


@pytest.mark.parametrize(
    ("spec", "file", "noticed"),
    [
        ("lone.py", "lone.py", ["lone.py has changed"]),
        ("lone.py", "helper.py", ["helper.py has changed"]),
        ("lone.py", "rival.py", []),
        ("ada", "ada/data/book.txt", ["ada/data/book.txt has changed"]),
        ("ada", "ada/bot.toml", ["ada/bot.toml is new"]),
        ("ada", "ada/Bot.class", []),
        ("ada", "ada/__pycache__/bot.pyc", []),
        ("ada.zip", "ada.zip", ["ada.zip has changed"]),
        ("exec:node bot.js --log log.txt", "bot.js", ["bot.js has changed"]),
        ("exec:node bot.js --log log.txt", "log.txt", []),
    ],
)
def test_which_files_belong_to_a_bot(spec, file, noticed):
    names = "helper.py rival.py ada/bot.py ada/data/book.txt ada/__pycache__/bot.pyc ada.zip bot.js log.txt"
    write(dict.fromkeys(names.split(), "") | {"lone.py": "def play(turn):\n    import helper"})
    began = checksums_of(spec, [])
    with Path(file).open("a") as changed:
        changed.write("\nchanged = 1")
    assert list(changed_files(began, checksums_of(spec, []))) == noticed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out mine", "mine has other files"),
        ("--out mine/notes.txt", "is a file"),
        ("--out mine/notes.txt/results", "cannot write"),
        ("--out standings.csv", "use --csv FILE or --json"),
        ("missing.py --out results", "an existing .py file"),
        ("--csv nowhere/table.csv --out results", "cannot write nowhere"),
    ],
)
def test_a_mistake_leaves_nothing_behind(arguments, message):
    write({"mine/notes.txt": "kept"})
    refused = run(f"memory house:random house:random {arguments}")
    assert (refused.exit_code != 0, message in refused.stderr) == (True, True), refused.stderr
    assert sorted(map(str, Path().rglob("*"))) == ["mine", "mine/notes.txt"]


def test_damage_is_named_and_a_lost_match_costs_only_its_replay():
    run(HOUSE)
    shutil.copy("results/results.jsonl", "whole")
    write({"results/results.jsonl": "\0\0\n" + Path("whole").read_text()})
    assert "line 1 of results/results.jsonl is damaged" in run(HOUSE).stderr
    shutil.copy("whole", "results/results.jsonl")
    write({"results/matches/p0-0.json": "{"})
    assert run(HOUSE).exit_code == 0
    report = Path("results/report.html").read_text()
    assert ['id="match-p0-0"' in report, 'id="match-p0-1"' in report] == [False, True]
    write({"results/tournament.json": "[]"})
    assert "tournament.json is damaged" in run(HOUSE).stderr


@pytest.mark.parametrize(
    ("owner", "method", "error", "status"),
    [
        (Contest, "_judge", KeyboardInterrupt(), 130),
        (ResultsFolder, "_output_file", OSError(errno.ENOSPC, "No space left on device"), 1),
    ],
    ids=["ctrl-c", "full disk"],
)
def test_a_leg_that_is_half_counted_is_played_again(owner, method, error, status, monkeypatch):
    real, failures = getattr(owner, method), [error]

    def fail_once(*arguments):
        if failures and Path("results/results.jsonl").exists():
            raise failures.pop()
        return real(*arguments)

    monkeypatch.setattr(owner, method, fail_once)
    stopped = run(f"{HOUSE} --seed s --json")
    assert (stopped.exit_code, json.loads(stopped.stdout)["finished"]) == (status, False)
    assert "Stopped after 1 match, with seed s" in stopped.stderr
    assert len(rows("results/matches.csv")) == 2
    run(HOUSE)
    run(f"{HOUSE}-unbroken --seed s")
    assert rows("results/matches.csv") == rows("results-unbroken/matches.csv")
