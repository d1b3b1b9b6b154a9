"""A server process on a core of its own, and what it costs."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import httpx

from benchmarks import tools
from tests.support.example_games import INSTALLED

Kind = Literal["turnhall", "colyseus", "boardgame.io"]

HOST = "127.0.0.1"
PATIENCE = 120
SERVER_CORE, CLIENT_CORE = sorted(os.sched_getaffinity(0))[:2]
TURNHALL = [str(Path(sys.executable).with_name("turnhall"))]
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("TURNHALL_")},
    **{f"TURNHALL_{name}_PORT": "0" for name in ("HANGMAN", "MEMORY", "BOMBERMAN", "BOMBERMAN_SPECTATOR")},
    "PYTHONDONTWRITEBYTECODE": "",  # an installed package is compiled once
    "NODE_ENV": "production",
    "PYTHONPATH": os.pathsep.join([str(tools.HERE / "plugins"), INSTALLED["PYTHONPATH"]]),
}


class Server:
    def __init__(self, kind: Kind, folder: Path, arguments: Sequence[str]) -> None:
        self.kind = kind
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self.data = folder / "data"
        self.log = folder / "log"
        if kind == "turnhall":
            own = ["--port", str(self.port), "--data", str(self.data), "--no-rate-limits"]
            self._command = [*TURNHALL, *(arguments or ["serve"]), *own]
        else:
            script = tools.BUILT / f"{kind.replace('.', '')}.js"
            self._command = [str(tools.node()), str(script), str(self.port)]

    def start(self) -> None:
        """Returns once it answers a request."""
        with self.log.open("ab") as log:
            command = ["taskset", "-c", str(SERVER_CORE), *self._command]
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=ENVIRONMENT
            )
        while True:
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.kind} has exited: {self.log.read_text()[-2000:]}")
            try:
                self.http.get("/healthz")
            except httpx.ConnectError:
                time.sleep(0.01)
            else:
                return

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()

    def cpu(self) -> float:
        return cpu_of(self.process.pid)

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    @cached_property
    def http(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)

    def enrolled(self, entrants: int, **terms: object) -> tuple[str, list[str]]:
        """A new tournament's id, and its entrants' tokens."""
        names = [f"bot{number}" for number in range(entrants)]
        rows = self.operate("POST", "/api/roster", csv="\n".join(["username", *names])).json()
        key = self.operate("POST", "/api/tournaments", **terms).json()["id"]
        self.operate("POST", f"/api/tournaments/{key}/actions/enrol", names=names)
        return key, [row["token"] for row in rows]

    def operate(self, method: str, path: str, /, **body: Any) -> httpx.Response:
        """Call Turnhall with an organiser's powers."""
        token = json.loads((self.data / "operator.json").read_text())["token"]
        headers = {"Authorization": f"Bearer {token}"}
        return self.http.request(method, path, json=body or None, headers=headers).raise_for_status()

    def metric(self, name: str) -> float:
        """The sum over its labels."""
        lines = self.operate("GET", "/metrics").text.splitlines()
        own = (f"turnhall_{name} ", f"turnhall_{name}{{")
        return sum(float(line.split()[-1]) for line in lines if line.startswith(own))


@contextmanager
def serving(kind: Kind, *arguments: str) -> Iterator[Server]:
    """A new server. Its data is beside the checkout, since a temporary folder may be no real disk."""
    tools.BUILT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=tools.BUILT) as folder:
        server = Server(kind, Path(folder), arguments)
        try:
            server.start()
            yield server
        finally:
            server.kill()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def cpu_of(pid: int) -> float:
    """Seconds of user and system time, of all its threads."""
    return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid gives, which Python lacks
