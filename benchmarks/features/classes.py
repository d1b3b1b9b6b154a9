"""A class: its roster, its hand-ins, its standings, and renaming it afterwards."""

import csv
from collections.abc import Iterator
from functools import partial

import openpyxl
from playwright.sync_api import Browser

from benchmarks.features.timing import command, page, request, timed, wait_until
from benchmarks.figures import Figure
from benchmarks.servers import Server, serving

BOT = "def play(turn):\n    return turn.rng.choice(turn.moves)\n"
HEADINGS = ["Username", "First name", "Last name", "Email address", "ID number"]


def assignment(server: Server, browser: Browser, size: int) -> Iterator[Figure]:
    """The import's trials go on beside all that follows it. A worker's CPU is only in the wait."""
    folder, book, what = server.data.parent, openpyxl.Workbook(), f"{size} students"
    rows = [[f"s{n}", "Student", f"No{n}", f"s{n}@example.org", f"{7000 + n}"] for n in range(size)]
    for row in (HEADINGS, *rows):
        book.worksheets[0].append(row)
    book.save(workbook := folder / "roster.xlsx")
    (roster := folder / "roster.csv").write_text("\n".join(map(",".join, (HEADINGS, *rows))))
    (download := folder / "download").mkdir()
    for username, *_ in rows:
        (download / f"{username}.py").write_text(f"{BOT}# {username}\n")
    (bot := folder / "bot.py").write_text(BOT)
    run, tokens = partial(command, server), folder / "tokens.csv"

    yield run(f"{what}: roster, an xlsx's preview", "admin", "roster", workbook, "--dry-run")
    yield run(f"{what}: roster, a CSV", "admin", "roster", roster, "--out", tokens)
    key = server.operate("POST", "/api/assignments", game="memory", practice=False).json()["id"]
    yield run(f"{what}: import", "assignment", "import", key, download)
    student = list(csv.DictReader(tokens.read_text("utf-8-sig").splitlines()))[-1]["token"]
    yield run(f"{what}: submit, to its verdict", "submit", key, bot, "--url", server.url, "--token", student)
    yield run(f"{what}: status", "assignment", "status", key)
    yield run(f"{what}: export", "assignment", "export", key, "--out", folder / "grades.csv")
    lecturer = server.operate("POST", "/api/organisers", username="Lecturer").json()["token"]
    yield page(browser, server, f"{what}: its page", f"{server.url}/a/{key}", "tbody tr", lecturer)


def play_out(server: Server, key: str) -> None:
    server.operate("POST", f"/api/tournaments/{key}/actions/start")
    wait_until(lambda: not server.metric("tournaments"))


def standings(server: Server, browser: Browser, size: int) -> Iterator[Figure]:
    terms, what = {"game": "memory", "format": "swiss", "options": {"side": 2}}, f"Swiss of {size}"
    key = server.operate("POST", "/api/tournaments", **terms).json()["id"]
    bots = ["house:random", "house:strong"] * (size // 2)
    server.operate("POST", f"/api/tournaments/{key}/actions/enrol", names=bots)
    play_out(server, key)
    yield request(server, f"{what}: standings, with rank ranges", f"/api/tournaments/{key}")
    yield page(browser, server, f"{what}: its page", f"{server.url}/t/{key}", "tbody tr")


def renaming(server: Server, size: int) -> Figure:
    """Nobody turns up, which is the quickest way to a long log."""
    play_out(server, server.enrolled(size, game="memory", no_show_seconds=0.5)[0])
    everybody = partial(server.operate, "POST", "/api/pseudonyms", usernames=[])
    return timed(server, f"round robin of {size}: pseudonyms for all", everybody)


def measure(scale: int, browser: Browser) -> Iterator[Figure]:
    with serving("turnhall") as server:
        yield from assignment(server, browser, 60 * scale)
    with serving("turnhall") as server:
        yield from standings(server, browser, 60 * scale)
        yield renaming(server, 60 * scale)
