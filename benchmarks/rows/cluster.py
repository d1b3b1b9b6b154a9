"""A cluster of two nodes: a move on its owner and through the other node, a connection, and failover."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from benchmarks.figures import Figure, Sample, interleaved, percentile
from benchmarks.load import Load
from benchmarks.servers import CLIENT_CORE, Server, cpu_of, serving
from tests.support.services import Nats, Postgres

TABLES = 200
PACE = 2_000
PARTS = ["owner", "other", "PostgreSQL", "NATS"]
IDLE_TABLES = 2_500
FAILOVER_TABLES = 1_000


@contextmanager
def two_nodes(postgres: Postgres, nats: Nats) -> Iterator[tuple[Server, Server]]:
    """The owner has a core of its own. The other node shares one with the services and the clients."""
    flags = "serve", "--database", postgres.new_database(), "--nats", nats.url
    with serving("turnhall", *flags) as owner, serving("turnhall", *flags) as other:
        for thread in Path(f"/proc/{other.process.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), {CLIENT_CORE})
        yield owner, other


def family_cpu(pid: int) -> float:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return cpu_of(pid) + sum(cpu_of(int(child)) for child in children)


def moves(postgres: Postgres, nats: Nats, relayed: bool, pace: int) -> Sample:
    """With `relayed`, one player of each match is on the other node. A pace of 0 is flat out."""

    def spent() -> list[float]:
        return [owner.cpu(), other.cpu(), family_cpu(postgres.process.pid), cpu_of(nats.process.pid)]

    with two_nodes(postgres, nats) as (owner, other), Load("turnhall") as load:
        load.seat(TABLES, owner.port, other.port if relayed else owner.port)
        load.play(2)
        before = spent()
        made = load.play(4, pace)
        costs = [(after - earlier) / made * 1e6 for earlier, after in zip(before, spent(), strict=True)]
        return dict(zip(PARTS, costs, strict=True)) | {"ms": percentile(load.latencies(), 0.5) * 1e3}


def connections(postgres: Postgres, nats: Nats) -> Sample:
    """What a node pays for each connection of another, which has nothing to do with its rooms."""
    with two_nodes(postgres, nats) as (owner, other), Load("turnhall") as load:
        memory, cpu, services = other.resident_bytes(), other.cpu(), family_cpu(postgres.process.pid)
        load.seat(IDLE_TABLES, owner.port)
        return {
            "KiB": (other.resident_bytes() - memory) / 1024 / (2 * IDLE_TABLES),
            "µs": (other.cpu() - cpu) * 1e6 / (2 * IDLE_TABLES),
            "PostgreSQL": (family_cpu(postgres.process.pid) - services) * 1e6 / IDLE_TABLES,
        }


def failover(postgres: Postgres, nats: Nats, signal: str) -> Sample:
    with two_nodes(postgres, nats) as (owner, heir), Load("turnhall", rematch=False) as load:
        load.seat(FAILOVER_TABLES, owner.port, heir.port)
        load.play(moves=20 * FAILOVER_TABLES)
        running, began = owner.metric("matches"), time.monotonic()
        owner.process.kill() if signal == "kill -9" else owner.process.terminate()
        while heir.metric("matches") < running:
            time.sleep(0.02)
        return {"s": time.monotonic() - began}


def measure() -> Iterator[Figure]:
    with ExitStack() as stack:
        postgres, nats = stack.enter_context(closing(Postgres())), stack.enter_context(closing(Nats()))
        ways = [(relayed, pace) for pace in (0, PACE) for relayed in (False, True)]
        for (relayed, pace), cost in interleaved(ways, lambda way: moves(postgres, nats, *way)).items():
            what = f"{'through another node' if relayed else 'on the owner'}, {pace or 'flat out'}"
            others = ", ".join(f"{part} {cost[part]:.1f}" for part in PARTS[1:])
            yield Figure(what, cost["owner"], "µs", beside=f"{others}; median latency {cost['ms']:.1f} ms")
        each = connections(postgres, nats)
        beside = f"{each['µs']:.0f} µs to learn of it; PostgreSQL {each['PostgreSQL']:.0f} µs for a new match"
        yield Figure("another node's connection", each["KiB"], "KiB", beside=beside)
        for signal, took in interleaved(
            ["kill -9", "SIGTERM"], lambda how: failover(postgres, nats, how)
        ).items():
            yield Figure(f"{FAILOVER_TABLES:,} matches after {signal}", took["s"], "s", must=10)
