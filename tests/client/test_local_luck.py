"""`--against` and `--until-sure` on the commands that need no server."""

import csv
import json
from collections import defaultdict
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.sandbox import needs_bubblewrap
from turnhall.cli.simulate import simulate
from turnhall.cli.tournament.run import run
from turnhall.evidence.folder import ResultsFolder


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(arguments, which=run):
    words = f"memory {arguments} --seed a-secret --cores 1".split()
    return CliRunner().invoke(which, words, catch_exceptions=False)


def interrupted(arguments, after):
    add = ResultsFolder.add

    def add_and_stop(folder, played, record):
        add(folder, played, record)
        if len(folder.legs) == after:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ResultsFolder, "add", add_and_stop)
        result = command(arguments)
    assert result.exit_code == 130
    return result


def test_equal_bots_are_said_to_be_alike_and_the_strong_one_stands_apart():
    assert "cannot tell the entrants apart" in command("house:random " * 12).stdout
    result = command("house:random house:strong house:random --budget 100 --csv out.csv")
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [row["rank_low"] + row["rank_high"] + row["tier"] for row in rows] == ["111", "232", "232"]
    assert "The budget is spent, after 100 of at most 100 matches." in result.stdout
    totals = json.loads(command("house:random house:strong --until-sure --json").stdout)
    assert (totals["stop"], totals["matches_used"], totals["budget"]) == ("settled", 17, 1000)


@pytest.mark.parametrize(
    "event", ["--format swiss --budget 60", "--against house:random --best-of 4 --budget 60"]
)
def test_a_run_that_is_resumed_among_its_extra_rounds_ends_as_an_unbroken_one(event):
    event = f"house:random house:random house:random {event} --json"
    interrupted(f"{event} --out results", after=20)
    assert "--budget was 60, and is 70" in command(f"{event} --out results --budget 70").stderr
    resumed, whole = (json.loads(command(words).stdout) for words in (f"{event} --out results", event))
    assert (resumed["standings"], resumed["matches_used"]) == (whole["standings"], 60)


@needs_bubblewrap
def test_a_gauntlet_repeats_its_deals_to_fresh_processes_and_shows_nothing_until_it_ends(caplog):
    Path("bot.py").write_text(
        "class Bot:\n    matches = 0\n    def __init__(self):\n        Bot.matches += 1\n"
        "        print('match', Bot.matches, 'of this process')\n"
        "    def play(self, turn):\n        return turn.moves[turn.rng.below(len(turn.moves))]\n"
    )
    Path("fails.py").write_text("def play(turn):\n    raise ValueError('the deal is ' + 'this')\n")
    event = "fails.py bot.py bot.py --against bot.py --seats 3 --best-of 3 --out results"
    stopped = interrupted(event, after=6)
    assert "fails.py forfeits match p0-0" in caplog.text
    assert not any(
        secret in stopped.output + caplog.text for secret in ("a-secret", "this process", "the deal is")
    )
    assert not Path("results/report.html").exists()

    ended = command(event)
    assert "seed a-secret" in ended.stdout
    assert Path("results/report.html").exists()
    seeds = defaultdict(set)
    for file in Path("results/matches").iterdir():
        seeds[file.stem[-1]].add(json.loads(file.read_text())["setup"]["seed"])
    assert [len(same) for same in seeds.values()] == [1] * 3 == [1] * len(set().union(*seeds.values()))
    for pairing in (1, 2):
        assert Path(f"results/output/4-bot.py-baseline/p{pairing}-0.txt").read_text().startswith("match 1 ")
    first, second, _ = csv.DictReader(Path("results/standings.csv").read_text("utf-8-sig").splitlines())
    assert (first["share"], first["rank"], first["forfeits"]) == (second["share"], second["rank"], "0")


@pytest.mark.parametrize(
    ("which", "arguments", "message"),
    [
        (run, "house:random --format gauntlet", "needs a baseline"),
        (run, "house:random house:random --format swiss --against house:strong", "only a gauntlet"),
        (run, "house:random house:random --format knockout --until-sure", "a knockout cannot"),
        (run, "house:random --against house:random --budget 59", "own 60 matches"),
        (run, "house:random --against broken.py --trust", "the baseline broken.py cannot play"),
        (simulate, "house:random house:random house:random --until-sure", "compares two bots"),
        (simulate, "house:random house:random --budget 9", "go with --until-sure"),
        (simulate, "house:random house:random --until-sure --budget 9 --matches 9", "give only one"),
    ],
)
def test_what_cannot_be_played_is_refused_with_its_cause(which, arguments, message):
    Path("broken.py").write_text("does not compile")
    result = command(arguments, which)
    assert result.exit_code != 0
    assert message in result.stderr


def test_simulate_stops_at_its_verdict_or_its_budget():
    said = command("house:random house:strong --until-sure", simulate).stdout
    assert "house:strong is stronger than house:random, at 95% confidence, after 40 of at most 5000" in said
    totals = json.loads(command("house:random house:random --until-sure --budget 21 --json", simulate).stdout)
    assert (totals["matches"], totals["test"]["verdict"]) == (21, "undecided")
    assert [(bot["rank_low"], bot["rank_high"], bot["tier"]) for bot in totals["bots"]] == [(1, 2, 1)] * 2


def test_simulate_gives_ranges_and_tiers():
    totals = json.loads(command("house:random house:strong house:random --json", simulate).stdout)
    places = [(bot["rank_low"], bot["rank_high"], bot["tier"]) for bot in totals["bots"]]
    assert (places, "test" in totals) == ([(2, 3, 2), (1, 1, 1), (2, 3, 2)], False)
