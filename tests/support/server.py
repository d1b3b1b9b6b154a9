"""A real server process, and the command line."""

import json
import operator
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

from tests.support.client import Client, ClientFactory

PLUGINS = Path(__file__).parent / "plugins"
TURNHALL = [sys.executable, "-m", "turnhall"]
PATIENCE = 30
FREE_PORTS = {
    f"TURNHALL_{name}_PORT": "0" for name in ("HANGMAN", "MEMORY", "BOMBERMAN", "BOMBERMAN_SPECTATOR")
}


def environment(**extra):
    own = {name: value for name, value in os.environ.items() if not name.startswith("TURNHALL_")}
    return own | extra


def ailing(*ailments, switches=""):
    """The variables that plant these faults. With `switches`, each acts while that folder has its name."""
    path = str(Path(__file__).parent / "ailments")
    return {"PYTHONPATH": path, "AILMENTS": " ".join(ailments), "AILMENT_SWITCHES": str(switches)}


def turnhall(*arguments, cwd=None, **variables):
    command = [*TURNHALL, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, cwd=cwd, env=environment(**variables)
    )


def with_limits(limits):
    changes = "".join(f"limits.{name}; limits.{name} = {value!r}; " for name, value in limits.items())
    program = f"from turnhall import limits; {changes}from turnhall.cli import main; main()"
    return [sys.executable, "-c", program]


def wait_until(condition, what="the condition", seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


class Server(ClientFactory):
    templates = None
    """Under pytest, the `Templates` from which a server is forked if nothing about its start is special."""

    def __init__(
        self, folder, *arguments, command=("serve",), plugins=False, limits=None, port=0, **variables
    ):
        """`limits` replaces constants of turnhall.limits, so that a test can reach them."""
        self.python, *self._program = with_limits(limits) if limits else TURNHALL
        self.data = folder / "data"
        self.port = port
        self._log = folder / "server.log"
        self._arguments = [*command, *map(str, arguments)]
        self._variables = {"PYTHONPATH": str(PLUGINS) if plugins else "", **FREE_PORTS, **variables}
        self._clients = []
        self.process = None
        self.start()

    def start(self, *flags, **variables):
        """After the first time, on the same port."""
        program = [self.python, *self._program]
        arguments = [*self._arguments, *map(str, flags), "--port", str(self.port), "--data", str(self.data)]
        env = environment(**self._variables | variables)
        with self._log.open("ab") as log:
            offset = log.tell()
            if self.templates and program == TURNHALL and self.templates.suit(env):
                self.process = self.templates.start(arguments, env, log, self.process)
            else:
                command = program + arguments
                self.process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=env
                )

        def banner():
            assert self.process.poll() is None, self.log
            text = self._log.read_bytes()[offset:].decode()
            return "Its data is in" in text and text

        self.banner = wait_until(banner, "the server to start")
        self.url = self.banner.partition("Turnhall is serving on ")[2].split()[0]
        self.port = int(self.url.rpartition(":")[2])
        assert self.get("/healthz").status_code == 200

    def port_of(self, what):
        """The port that the banner gives for a gateway."""
        return int(re.search(rf"^{what} on port (\d+)", self.banner, re.MULTILINE)[1])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()

    def restart(self, *flags, **variables):
        self.kill()
        self.start(*flags, **variables)

    def close(self):
        self.kill()
        self.close_clients()

    def close_later(self, client):
        self._clients.append(client)

    def close_clients(self):
        while self._clients:
            self._clients.pop().close()

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def forget_log(self):
        self._log.write_text("")

    def get(self, path, **params):
        return httpx.get(self.url + path, params=params, timeout=PATIENCE, trust_env=False, verify=False)

    def operate(self, method, path, /, **body):
        """Call the API with an organiser's powers."""
        token = json.loads((self.data / "operator.json").read_text())["token"]
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.request(
            method,
            f"{self.url}/api{path}",
            json=body or None,
            headers=headers,
            timeout=PATIENCE,
            trust_env=False,
            verify=False,
        )

    def figures(self):
        """What /metrics has without labels, by name."""
        lines = self.metrics().splitlines()
        return {
            name: float(value)
            for name, value in (line.split() for line in lines if "{" not in line and line[0] != "#")
        }

    def wait_until_empty(self, residents):
        """Of rooms, matches, tournaments and players, but for the `residents` that it began with."""
        gauges = [f"turnhall_{name}" for name in ("rooms", "matches", "players", "tournaments")]
        deadline = time.monotonic() + PATIENCE
        while (counts := operator.itemgetter(*gauges)(self.figures())) != (0, 0, residents, 0):
            assert time.monotonic() < deadline, (gauges, counts, self.get("/api/rooms").json())
            time.sleep(0.05)
        assert self.get("/api/rooms").json() == []

    def metrics(self):
        token = json.loads((self.data / "operator.json").read_text())["token"]
        headers = {"Authorization": f"Bearer {token}"}
        url = f"{self.url}/metrics"
        return (
            httpx.get(url, headers=headers, timeout=PATIENCE, trust_env=False, verify=False)
            .raise_for_status()
            .text
        )

    def connect(self):
        client = Client(f"ws://127.0.0.1:{self.port}/ws")
        self._clients.append(client)
        return client
