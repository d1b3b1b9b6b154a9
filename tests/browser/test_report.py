"""The report of a local tournament, opened from a file with no server."""

import csv
import shutil
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from tests.browser.conftest import AXE
from tests.browser.visitors import DESKTOP, Visitors
from tests.client.llm.stand_in import StandIn
from tests.support.sandbox import needs_bubblewrap
from turnhall import limits
from turnhall.cli.tournament.run import run

FAILS = "<img src=x onerror=alert(1)>.py"


@pytest.fixture
def readers(chromium, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = Visitors(chromium, SimpleNamespace(url=tmp_path.as_uri()), AXE.read_text("utf-8"))
    yield people
    people.close()
    assert people.errors == []


def play(*arguments):
    played = CliRunner().invoke(run, [*arguments, "--seed", "1", "--cores", "1", "--out", "results"])
    assert played.exit_code == 0, played.output


@needs_bubblewrap
def test_the_report_alone_shows_standings_a_cross_table_replays_and_tracebacks(readers):
    Path(FAILS).write_text("def play(turn):\n    print('</script><b>$entry')\n    return {}['lost']\n")
    play("memory", "house:random", FAILS, "house:strong")
    ranked = [row["name"] for row in csv.DictReader(Path("results/standings.csv").read_text().splitlines())]
    shutil.copy("results/report.html", "mailed.html")
    shutil.rmtree("results")

    page = readers.open("/mailed.html", DESKTOP)
    expect(page.get_by_role("tabpanel").locator("tbody tr")).to_contain_text(ranked)
    readers.inspect(page, "report")
    page.get_by_role("tab", name="Cross-table").click()
    page.locator(".cross-table tbody a").first.click()
    expect(page.locator(".room-heading")).to_contain_text("house:strong")
    first = page.locator(".board").inner_html()
    page.get_by_role("slider").press("End")
    expect(page.locator(".result")).to_contain_text("house:strong")
    assert page.locator(".board").inner_html() != first

    page.go_back()
    expect(page.locator(".cross-table")).to_be_visible()
    page.get_by_role("tab", name="Faults").click()
    expect(page.locator(".faults")).to_contain_text(f"{FAILS}KeyError: 'lost'")
    page.locator(".faults a").first.click()
    expect(page.locator(".output:visible")).to_contain_text(["</script><b>$entry"])
    expect(page.locator(".output:visible")).to_contain_text(["line 3, in play"])


@pytest.mark.parametrize("event", ["bomberman --option rounds=5", "hangman", "nope", "werewolf"])
def test_a_replay_beside_the_report_has_the_games_own_board(readers, event, monkeypatch):
    monkeypatch.setattr(limits, "REPORT_BYTES", 0)
    play(*event.split(), *["house:random"] * 5, "--format", "swiss", "--rounds", "1")
    match = min(Path("results/replays").iterdir()).stem
    page = readers.open(f"/results/report.html#m/{match}")
    page.get_by_role("slider").press("End")
    expect(page.locator(".result")).to_be_visible()
    expect(page.locator(".board")).to_be_visible()
    expect(page.locator(".plain-state")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    if event == "nope":
        # The report's own page has a hidden element of this class.
        expect(page.locator(".board .symbols")).to_be_visible()


def test_a_language_models_use_is_in_the_standings_and_its_reasoning_in_the_replay(readers, monkeypatch):
    with closing(StandIn()) as api:
        monkeypatch.setenv("OPENAI_BASE_URL", api.url)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        api.script = ["Hm.", "<b>A corner.</b>\nMOVE: a1"]
        play("memory", "llm:a", "llm:b", "--option", "side=2")
    page = readers.open("/results/report.html", DESKTOP)
    expect(page.get_by_role("columnheader", name="Tokens in")).to_be_visible()
    page = readers.open("/results/report.html#m/p0-0")
    page.get_by_role("button", name="One step on").click()
    expect(page.locator(".replay-notes")).to_contain_text("<b>A corner.</b>")
