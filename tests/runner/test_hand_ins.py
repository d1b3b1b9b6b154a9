"""Files, folders and zips as students hand them in, confined and not."""

import subprocess
import sys
import venv

import pytest

from tests.support.sandbox import needs_bubblewrap
from tests.support.server import PATIENCE, TURNHALL
from turnhall import limits

pytestmark = needs_bubblewrap

RANDOM = "def play(turn):\n    return turn.rng.choice(turn.moves)\n"
BY_HELPER = "from strategy import choose\ndef play(turn):\n    return choose(turn)\n"
HELPER = RANDOM.replace("play", "choose")

both_ways = pytest.mark.parametrize("trust", ["", "--trust"])


def test_two_versions_of_a_bot_each_run_their_own_modules(classroom):
    classroom.write({"v1/bot.py": BY_HELPER, "v2/bot.py": BY_HELPER, "v1/strategy.py": HELPER})
    classroom.write({"v2/strategy.py": "def choose(turn): return 999"})
    bots = classroom.simulate("memory v1/bot.py v2/bot.py --matches 4")
    assert [bot["forfeits"] for bot in bots] == [0, 4]
    assert classroom.forfeits("memory v1/bot.py v2/bot.py") == {"v1/bot.py": 0, "v2/bot.py": 1}


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": BY_HELPER.replace("strategy", "click"), "click.py": HELPER},
        {"bot.py": BY_HELPER.replace("strategy", "msgspec"), "msgspec.py": HELPER},
        {"bot.py": "import numpy\ndef play(turn):\n    return numpy.random.choice(turn.moves)\n"},
        {
            "bot.py": "class State:\n def play(self, move): 1 / 0\n"
            "class Mine:\n def play(self, turn): return turn.moves[0]\n"
        },
    ],
    ids=[
        "a module named like a package",
        "like one that is in use",
        "a NumPy number",
        "a state with its own play",
    ],
)
def test_ordinary_python_plays(classroom, files):
    classroom.write({f"mine/{name}": text for name, text in files.items()})
    for bot in ("mine", "mine/bot.py"):
        assert classroom.forfeits(f"memory {bot} house:strong")[bot] == 0


def test_a_bot_cannot_reach_the_engine(classroom):
    looks = "import gc\nfrom turnhall import Game\n"
    looks += "def play(turn):\n    assert not any(isinstance(each, Game) for each in gc.get_objects())\n"
    classroom.write({"bot.py": looks + "    return turn.moves[0]\n"})
    assert classroom.simulate("memory bot.py house:strong --matches 1 --option side=2")[0]["forfeits"] == 0


@both_ways
def test_a_zip_plays_however_it_was_made(classroom, trust):
    reads = "assert open('data/book.txt').read() == 'e4'\n" + BY_HELPER
    files = {"bot.py": reads, "strategy.py": HELPER, "data/book.txt": "e4"}
    classroom.zip("flat.zip", files)
    classroom.zip(
        "mac.zip", {f"My Bot/{n}": t for n, t in files.items()} | {"__MACOSX/My Bot/._bot.py": "\0"}
    )
    classroom.zip(
        "WINDOWS.ZIP", {"a\\b\\" + n.replace("/", "\\").replace("bot", "Bot"): t for n, t in files.items()}
    )
    classroom.write({f"folder/inner/{name}": text for name, text in files.items()})
    classroom.write(
        {"folder/report/text.txt": "", "upload/bot.zip": (classroom.folder / "mac.zip").read_bytes()}
    )
    assert set(classroom.forfeits(f"memory flat.zip mac.zip WINDOWS.ZIP folder upload {trust}").values()) == {
        0
    }


@both_ways
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_builds_and_runs_in_its_folder(classroom, trust, encoding):
    manifest = 'build = "cp source.txt built.py"\r\nrun = "python built.py"\r\n'
    program = "import json, sys\nfor line in sys.stdin:\n"
    program += "    print(json.dumps({'move': json.loads(line)['moves'][0]}), flush=True)\n"
    classroom.write({"mine/bot.toml": manifest.encode(encoding), "mine/source.txt": program})
    assert classroom.forfeits(f"memory mine house:strong {trust}")["mine"] == 0
    assert (classroom.folder / "mine/built.py").exists() == bool(trust)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"main.py": RANDOM}, "neither bot.py nor bot.toml, but main.py"),
        ({"bot.toml": "run = node bot.js"}, 'bot.toml takes run = "COMMAND"'),
        ({"bot.toml": 'run = "./bot"\nbuild = "echo no compiler; exit 3"'}, "status 3\nno compiler"),
        ({"bot.toml": 'run = "./missing"'}, "status 127"),
        ({"bot.py": "def play(turn"}, "SyntaxError"),
        ({"a/bot.py": RANDOM, "b/bot.py": RANDOM}, "several bots, in a, b"),
        ({"bot.py": RANDOM, "bot.toml": 'run = "python bot.py"'}, "leave out `run`"),
        ({"bot.py": "import missing"}, 'bot.py", line 1'),
        ({"bot.py": "def play(turn): 1 / 0"}, 'bot.py", line 1, in play'),
    ],
)
def test_a_hand_in_that_cannot_run_forfeits_and_is_told_why(classroom, caplog, files, cause):
    classroom.zip("bad.zip", files)
    forfeits = classroom.forfeits("memory bad.zip house:strong house:random")
    assert forfeits == {"bad.zip": 2, "house:strong": 0, "house:random": 0}
    assert cause in caplog.text
    assert "python_bots.py" not in caplog.text


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("../escaped.py", 1, "outside its folder"),
        ("a\\..\\..\\escaped.py", 1, "outside its folder"),
        ("C:/escaped.py", 1, "outside its folder"),
        ("big.bin", 2_000_000, "unpacks to more than"),
        ("a/" * 40 + "deep.py", 1, "more than 32 deep"),
    ],
)
def test_an_unsafe_zip_is_refused_before_any_play(classroom, monkeypatch, name, size, cause):
    monkeypatch.setattr(limits, "HAND_IN_BYTES", 1_000_000)
    classroom.zip("bad.zip", {"bot.py": RANDOM, name: "0" * size})
    result = classroom.run("memory bad.zip house:random")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "bad.zip is refused" in result.stderr
    assert cause in result.stderr


def test_bots_that_cannot_run_earn_nothing_from_each_other(classroom):
    classroom.write({"empty/notes.txt": "", "typo/bot.py": "def play(turn", "other/bot.py": "1 / 0"})
    rows = classroom.standings("memory empty typo other")
    assert [(row["points"], row["wins"], row["forfeits"]) for row in rows.values()] == [(0, 0, 2)] * 3


def test_half_a_line_is_kept_with_its_own_match(classroom):
    prints = "import itertools\nmatches = itertools.count()\nclass Bot:\n"
    prints += "    def play(self, turn):\n        print('match', next(matches), end=';')\n        1 / 0\n"
    classroom.write({"mine/bot.py": prints})
    classroom.standings("memory mine house:random --best-of 3 --option side=6 --out results")
    kept = [path.read_text() for path in sorted(classroom.folder.glob("results/output/*/*"))]
    assert [[f"match {number};" in text for number in (0, 1)] for text in kept] == [
        [True, False],
        [False, True],
    ]


def test_a_folders_package_comes_before_the_standard_library(classroom):
    classroom.write({"mine/bot.py": BY_HELPER.replace("strategy", "json"), "mine/json/__init__.py": HELPER})
    assert classroom.forfeits("memory mine house:strong")["mine"] == 0


def test_unconfined_a_lone_file_keeps_the_callers_folder(classroom):
    classroom.write({"bots/mine.py": "open('notes.txt').read()\n" + RANDOM, "notes.txt": ""})
    assert classroom.forfeits("memory bots/mine.py house:strong --trust")["bots/mine.py"] == 0


@both_ways
def test_the_organiser_names_the_python_of_the_hand_ins(classroom, trust):
    venv.create(classroom.folder / "course", symlinks=True)
    (packages,) = classroom.folder.glob("course/lib/*/site-packages")
    (packages / "strategy.py").write_text(HELPER)
    classroom.write({"mine/bot.py": BY_HELPER})
    assert classroom.forfeits(f"memory mine house:strong {trust}")["mine"] == 1
    assert classroom.forfeits(f"memory mine house:strong --python course {trust}")["mine"] == 0


def run_with_descriptors(count, bots):
    command = ["prlimit", f"--nofile={count}", *TURNHALL, "tournament", "run", "memory", *bots]
    command += ["--format", "knockout", "--option", "side=2", "--csv", "rows.csv", "--cores", "1"]
    return subprocess.run(command, capture_output=True, text=True, timeout=4 * PATIENCE)


def test_many_entrants_need_few_descriptors_and_a_shortage_is_nobodys_forfeit(classroom):
    answers = "import json, sys\nfor line in sys.stdin:\n"
    classroom.write(
        {"bot.py": answers + "    print('{\"move\": %d}' % json.loads(line)['moves'][0], flush=True)"}
    )
    bots = [f"exec:{sys.executable} -S bot.py"] * 32
    enough = run_with_descriptors(64, bots)
    assert (enough.returncode, enough.stderr) == (0, "")
    short = run_with_descriptors(12, bots)
    assert short.returncode == 1
    assert "Too many open files" in short.stderr
    assert "forfeit" not in short.stderr + short.stdout
