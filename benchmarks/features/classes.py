"""A class, from its roster to the export of who has handed in."""

from collections.abc import Iterator
from functools import partial

import openpyxl
from playwright.sync_api import Browser

from benchmarks.features.timing import command, page, request, timed, wait_until
from benchmarks.figures import Figure
from benchmarks.servers import serving

BOT = "def play(turn):\n    return turn.rng.choice(turn.moves)\n"
HEADINGS = ["Username", "First name", "Last name", "Email address", "ID number"]


def measure(scale: int, browser: Browser) -> Iterator[Figure]:
    numbers, what = range(60 * scale), f"{60 * scale} students"
    rows = [HEADINGS, *([f"s{n}", "Student", f"No{n}", f"s{n}@example.org", f"{7000 + n}"] for n in numbers)]
    with serving("turnhall") as server:
        folder, book, run = server.data.parent, openpyxl.Workbook(), partial(command, server)
        for row in rows:
            book.worksheets[0].append(row)
        book.save(workbook := folder / "roster.xlsx")
        (roster := folder / "roster.csv").write_text("\n".join(map(",".join, rows)))
        (download := folder / "download").mkdir()
        for number in numbers:
            (download / f"s{number}.py").write_text(f"{BOT}# {number}\n")
        (bot := folder / "bot.py").write_text(BOT)

        yield run(f"{what}: roster, an xlsx's preview", "admin", "roster", workbook, "--dry-run")
        yield run(f"{what}: roster, a CSV", "admin", "roster", roster, "--out", folder / "tokens.csv")
        key = server.operate("POST", "/api/assignments", game="memory", practice=False).json()["id"]
        yield run(f"{what}: submit", "submit", key, bot, "--student", "s0")
        yield run(f"{what}: import, with trials", "assignment", "import", key, download)
        board = f"/api/assignments/{key}"
        tried = partial(wait_until, lambda: not server.operate("GET", board).json()["trials_waiting"])
        yield timed(server, f"{what}: the last trials", tried)
        yield request(server, f"{what}: the assignment's board", board)
        yield run(f"{what}: status", "assignment", "status", key)
        yield run(f"{what}: export", "assignment", "export", key, "--out", folder / "grades.csv")
        token = server.operate("POST", "/api/organisers", username="Lecturer").json()["token"]
        yield page(browser, server, f"{what}: its page", f"{server.url}/a/{key}", "tbody tr", token)

        swiss = server.operate("POST", "/api/tournaments", game="memory", format="swiss", options={"side": 2})
        path = f"/api/tournaments/{swiss.json()['id']}"
        server.operate("POST", f"{path}/actions/enrol", names=["house:random", "house:strong"] * 30 * scale)
        server.operate("POST", f"{path}/actions/start")
        what = f"Swiss of {60 * scale}"
        yield timed(
            server,
            f"{what}: house bots play it",
            partial(wait_until, lambda: not server.metric("tournaments")),
        )
        yield request(server, f"{what}: standings, with ranges", path)
        yield page(browser, server, f"{what}: its page", f"{server.url}/t/{swiss.json()['id']}", "tbody tr")
