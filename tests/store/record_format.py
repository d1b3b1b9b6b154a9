"""Keeps a sample of the present format, and what its server showed.

Run it as `python -m tests.store.record_format sqlite`, or with `postgres`. To record a format again before
its release, delete its folder first. The sample of a released format must never change.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.assignments.course import Course
from tests.support.server import Server
from tests.support.services import Nats, Postgres, program
from tests.webhooks.site import SECRET, Site
from turnhall.store.migrate import migrations

FORMATS = Path(__file__).parent / "formats"
TABLES = {
    "bomberman": (2, {"width": 9, "height": 9, "min_round_seconds": 0}),
    "hangman": (1, {"setter": "server"}),
    "memory": (2, {}),
    "nope": (2, {}),
    "werewolf": (3, {"step_seconds": 3600}),
}


def make_moves(clients, count):
    for _ in range(count):
        for client in clients:
            client.drain()
        if asked := [client for client in clients if client.prompt]:
            asked[0].move(asked[0].prompt["moves"][0], note="naïve 猜测")


def record(server):
    shown = {"seats": [], "tokens": [], "pages": ["/api/matches", "/api/rooms"]}
    seated = []
    for game, (seats, options) in TABLES.items():
        for finished in (True, False):
            clients = server.table(game, seats, move_seconds=3600, **options)
            make_moves(clients, 4)
            if finished:
                clients[0].ask("abort", "update", code=clients[0].code)
                path = f"/api/matches/{clients[0].update['match']}"
                shown["pages"] += [path, f"{path}/replay"]
            seated += clients
    rows = server.operate("POST", "/roster", csv="username,lastname\nfirst,One\nsecond,Two").json()
    shown["tokens"] = [row["token"] for row in rows]
    entrants = [server.connect().hello(token=token) for token in shown["tokens"]]
    for best_of in (1, 3):  # so that one is over, and one is under way
        terms = {"game": "memory", "best_of": best_of, "options": {"move_seconds": 3600}}
        path = "/tournaments/" + server.operate("POST", "/tournaments", **terms).json()["id"]
        server.operate("POST", f"{path}/actions/enrol", names=["first", "second"])
        server.operate("POST", f"{path}/actions/start")
        entrants[0].ask("resign", "left", match=entrants[0].expect("update")["match"])
        shown["pages"] += [f"/api{path}/standings", f"/api{path}/pairings", f"/api{path}/acts"]
    entrants[0].expect("update")
    shown["pages"].append("/api/ratings/memory")
    course = Course(server, "username,lastname\nfirst,One")
    course.tokens = {"first": shown["tokens"][0]}
    hand_in = course.hand_in("first")
    own = f"/hand-ins/{hand_in['id']}"
    paths = [course.path, f"{own}/matches/{hand_in['trial']}"]
    shown["own_pages"] = {path: course.call("first", "GET", path).json() for path in paths}
    shown["code"] = {f"{own}/code": hand_in["sha256"]}
    shown["banned"] = server.operate("POST", "/admin/bans", player=server.guest().id).json()["player"]
    for client in seated:
        client.drain()
        shown["seats"].append({"id": client.id, "update": client.update})
    return shown | {"pages": {path: server.get(path).json() for path in shown["pages"]}}


def run_and_record(scratch, *flags):
    """The webhook's site never answers, so the sample keeps the events that it was sent."""
    with closing(Site()) as site:
        site.hang()
        with closing(Server(scratch, *flags, "--webhook", site.url, "--webhook-secret", SECRET)) as server:
            shown = record(server)
            server.process.terminate()
            server.process.wait()
        return shown | {"events": {request.id: without_link(request.event) for request in site.requests}}


def without_link(event):
    """A link has the port of the server that sends it."""
    return event | {"data": event["data"] | {"url": None}}


def keep(name, shown):
    folder = FORMATS / name
    folder.mkdir(parents=True)  # a kept sample is never made again
    (folder / "shown.json").write_text(json.dumps(shown, ensure_ascii=False) + "\n", "utf-8")
    return folder


def keep_sqlite(scratch):
    shown = run_and_record(scratch)
    shutil.copy(scratch / "data" / "turnhall.sqlite", keep(str(len(migrations())), shown))


def keep_postgres(scratch):
    with closing(Postgres()) as postgres, closing(Nats()) as nats:
        url = postgres.new_database()
        shown = run_and_record(scratch, "--database", url, "--nats", nats.url)
        dump = subprocess.check_output([program("pg_dump"), "--inserts", "--no-owner", url], text=True)
    statements = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
    folder = keep(f"postgres-{len(migrations('turnhall.store.postgres'))}", shown)
    (folder / "dump.sql").write_text("\n".join(statements) + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"sqlite": keep_sqlite, "postgres": keep_postgres}[sys.argv[1]](Path(scratch))
