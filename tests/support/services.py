"""PostgreSQL and NATS of the tests' own, on free loopback ports, and a cluster on them."""

import asyncio
import copy
import itertools
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import asyncpg
import httpx
import pytest

from tests.support.client import ClientFactory
from tests.support.server import PATIENCE, Server, wait_until

PASSWORD = "pa55-word"


def free_port():
    """Below those that the system hands out, so that it stays free while its server restarts."""
    while True:
        port = random.SystemRandom().randrange(15_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def program(name):
    debian = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *debian])) or pytest.skip(
        f"{name} is not installed"
    )


def query(url, statement, *values):
    async def run():
        connection = await asyncpg.connect(url)
        try:
            return await connection.fetch(statement, *values)
        finally:
            await connection.close()

    return asyncio.run(run())


class Postgres:
    def __init__(self):
        initdb = program("initdb")
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="turnhall-postgres-"))
        self._numbers = itertools.count()
        self._as = {"cwd": self._folder}
        if os.geteuid() == 0:  # it will not run as root
            self._as["user"] = "nobody"
            shutil.chown(self._folder, "nobody")
        (self._folder / "password").write_text(PASSWORD)
        options = ["--auth=password", "--pwfile=password", "--username=turnhall", "--no-sync", "--no-locale"]
        subprocess.run([initdb, "-E", "UTF8", *options, "data"], check=True, capture_output=True, **self._as)
        self.start()

    def url(self, database="postgres"):
        return f"postgresql://turnhall:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"hall{next(self._numbers)}"
        query(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        with (self._folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        wait_until(self._answers, "PostgreSQL")

    def _answers(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        with suppress(OSError, asyncpg.PostgresError):
            return query(self.url(), "SELECT 1")

    def crash(self):
        """Without a checkpoint, so that it has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(PATIENCE)

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)


class Nats:
    def __init__(self):
        self.port = free_port()
        self.url = f"nats://turnhall:{PASSWORD}@127.0.0.1:{self.port}"
        self.start()

    def start(self):
        options = ["-a", "127.0.0.1", "-p", str(self.port), "--user", "turnhall", "--pass", PASSWORD]
        self.process = subprocess.Popen([program("nats-server"), *options], stderr=subprocess.DEVNULL)
        wait_until(self._answers, "NATS")

    def _answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as probe:
            return probe.recv(4)

    def crash(self):
        self.process.kill()
        self.process.wait()

    close = crash


class SpreadOut(ClientFactory):
    """Makes each client with the given function, so that they can be on different nodes."""

    def __init__(self, connect):
        self.connect = connect


class Cluster(list):
    """Its nodes, of which the first is the coordinator to begin with."""

    def __init__(self, database, nats_url, new_folder, *arguments, size=3, **settings):
        self.database, self.nats_url = database, nats_url
        flags = ("--database", database, "--nats", nats_url, *arguments)
        first, *others = [new_folder("node") for _ in range(size)]
        self.append(Server(first, *flags, port=free_port(), **settings))
        with ThreadPoolExecutor() as pool:
            self += pool.map(lambda folder: Server(folder, *flags, port=free_port(), **settings), others)
        self.wait_until_whole()

    def table(self, game, order=(0, 1), **options):
        """One client on each of these nodes, in a room that the first of them owns."""
        connections = iter([self[number].connect() for number in order])
        return SpreadOut(connections.__next__).table(game, len(order), **options)

    def front(self, number, owner):
        """Like that node, except that native guests, and so the rooms that they open, are on `owner`."""
        node = copy.copy(self[number])
        node.connect = self[owner].connect
        return node

    def running(self):
        return [node for node in self if node.process.poll() is None]

    def wait_until_whole(self):
        for node in (running := self.running()):
            wait_until(lambda: _figure(node, "nodes") == len(running), "the nodes to meet")  # noqa: B023

    def coordinator(self):
        found = wait_until(
            lambda: [node for node in self.running() if _figure(node, "office")], "a coordinator"
        )
        assert len(found) == 1
        return found[0]

    def close(self):
        for node in self:
            node.close()


def _figure(node, name):
    with suppress(OSError, ValueError, httpx.HTTPError):  # it is starting afresh
        return node.figures()[f"turnhall_{name}"]
