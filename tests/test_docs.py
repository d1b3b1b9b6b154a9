"""The code in the docs runs, and their links lead somewhere."""

import re
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from tests.support.sandbox import needs_bubblewrap
from tests.support.server import turnhall
from turnhall import OfflineMatch, limits, random_bot
from turnhall.cli.settings import Settings
from turnhall.games.memory import Memory
from turnhall.games.nope import Nope

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = ROOT / "examples" / "outbid"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_on_a_page_runs(page, server, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    module = type(sys)("docs_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for block in blocks(page, "python"):
        before = set(vars(module))
        exec(block.replace("http://127.0.0.1:4040", server.url), vars(module))
        for name in vars(module).keys() - before:
            if name.startswith("test_"):
                getattr(module, name)()
            elif name in ("play", "Recall"):
                assert OfflineMatch(Memory).play_out([getattr(module, name), random_bot]).ending == "played"


def test_each_step_towards_a_search_plays():
    names = {}
    for block in blocks(ROOT / "docs/guides/search.md", "python"):
        exec(block, names)
        names |= {"WORLDS": 2, "PLAYOUTS": 10}
        assert OfflineMatch(Nope).play_out([names["play"], random_bot]).ending == "played"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_limit_is_listed_once_with_its_value():
    def value(text):
        found = re.fullmatch(r"([\d,]+)(?: (KiB|MiB))?", text)
        return (
            int(found[1].replace(",", "")) * {None: 1, "KiB": 2**10, "MiB": 2**20}[found[2]]
            if found
            else text
        )

    section = (ROOT / "docs/reference/promises.md").read_text("utf-8").partition("\n## Limits\n")[2]
    rows = re.findall(r"^\| `([A-Z_]+)` \| (.*?) \|", section.partition("\n## ")[0], re.MULTILINE)
    declared = sorted(item for item in vars(limits).items() if item[0].isupper())
    assert sorted((name, value(text)) for name, text in rows) == declared


def test_every_setting_and_metric_is_listed(server):
    pages = "".join(page.read_text("utf-8") for page in PAGES)
    flags = [field.name.replace("_", "-") for field in fields(Settings)]
    assert [flag for flag in flags if not re.search(rf"`--(no-)?{flag}[` ]", pages)] == []
    served = re.findall(r"^# TYPE (turnhall_\w+)(?<!_created) ", server.metrics(), re.MULTILINE)
    listed = re.findall(
        r"^\| `(turnhall_\w+)`", (ROOT / "docs/guides/operations.md").read_text("utf-8"), re.MULTILINE
    )
    assert sorted(listed) == sorted(served)


@needs_bubblewrap
def test_the_tutorial_is_the_example_and_its_commands_work(tmp_path, make_game):
    page = ROOT / "docs/guides/tutorial.md"
    package, variables = make_game("outbid")
    for path, block in zip(
        ["turnhall_outbid/__init__.py", "tests/test_rules.py"], blocks(page, "python"), strict=True
    ):
        assert (EXAMPLE / path).read_text() == block
        (package / path).write_text(block)
    assert (package / "pyproject.toml").read_text() == (EXAMPLE / "pyproject.toml").read_text()
    commands = [
        line.split()[1:]
        for block in blocks(page, "sh")[1:]
        for line in block.splitlines()
        if line.startswith("turnhall")
    ]
    ending = [command for command in commands if command[0] not in ("dev", "play", "serve")]
    assert len(ending) == 5
    for command in ending:
        run = turnhall(*command, cwd=tmp_path, **variables)
        assert (run.returncode, run.stderr) == (0, ""), command
