"""A round robin on a real server in which some bots never connect, some quit, and the server is killed."""

import csv
import itertools
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass

from tests.support.server import wait_until
from turnhall import Refused
from turnhall.client import BotClient
from turnhall.games.memory import Memory


@dataclass
class Outcome:
    seconds: float
    standings: list
    matches: list


def run_rough_contest(server, entrants, absent, quitters, concurrency, no_show_seconds, options, patience):
    roster = "username\n" + "\n".join(f"bot{number}" for number in range(entrants))
    rows = server.operate("POST", "/roster", csv=roster, pseudonyms=True).json()
    terms = {"game": "memory", "no_show_seconds": no_show_seconds, "options": options}
    path = "/tournaments/" + server.operate("POST", "/tournaments", **terms).json()["id"]
    server.operate("POST", f"{path}/actions/enrol", names=[row["username"] for row in rows])

    ends, playing = itertools.count(1), entrants - absent - quitters
    midway, killed = threading.Event(), threading.Event()

    def run_bot(token, matches):
        client = BotClient(Memory.bots["strong"], server.url, token=token, concurrency=concurrency)
        with suppress(Refused):  # the token is revoked at the end
            for _ in itertools.islice(client.play(), matches):
                if next(ends) == playing * (playing - 1) // 2:  # each match ends for two bots
                    midway.set()
                    killed.wait()  # so that the tournament cannot be over before the kill

    for number, row in enumerate(rows[absent:]):
        threading.Thread(
            target=run_bot, args=(row["token"], 1 if number < quitters else None), daemon=True
        ).start()
    wait_until(lambda: len(server.get(f"/api{path}").json()["connected"]) == entrants - absent)

    began = time.monotonic()
    assert server.operate("POST", f"{path}/actions/start").status_code == 200
    assert midway.wait(patience)
    server.kill()
    killed.set()
    server.start()
    while server.get("/api/tournaments").json()[0]["status"] != "finished":
        assert time.monotonic() < began + patience
        time.sleep(0.1)
    seconds = time.monotonic() - began

    def export(table):
        return list(
            csv.DictReader(
                server.get(f"/api{path}/{table}", format="csv").content.decode("utf-8-sig").splitlines()
            )
        )

    outcome = Outcome(seconds, export("standings"), export("matches"))
    for row in rows:  # which also ends the bots' threads
        server.operate("DELETE", f"/tokens?username={row['username']}")
    return outcome


def check_recount(outcome):
    """Every pair met once, and the points follow from the exported ranks alone."""
    pairings = defaultdict(list)
    for row in outcome.matches:
        pairings[row["pairing"]].append(row)
    names = sorted(row["name"] for row in outcome.standings)
    met = sorted(tuple(sorted(row["name"] for row in rows)) for rows in pairings.values())
    assert met == list(itertools.combinations(names, 2))

    points = Counter()
    for rows in pairings.values():
        present = [row for row in rows if row["absent"] == "0"]
        best = [row for row in present if row["rank"] == min(other["rank"] for other in present)]
        points.update({row["name"]: 1 / len(best) for row in best})
    assert {row["name"]: float(row["points"]) for row in outcome.standings} == {
        name: points[name] for name in names
    }
    ranked = [float(row["points"]) for row in outcome.standings]
    assert ranked == sorted(ranked, reverse=True)
