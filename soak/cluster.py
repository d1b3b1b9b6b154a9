"""Does one harm after another to a cluster of three under play, then audits what it has stored."""

import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import click

from tests.support.crowd import Crowd, appoint_organiser
from tests.support.lossy_nats import LossyNats
from tests.support.services import Cluster, Nats, Postgres


class Harms:
    def __init__(self, cluster, postgres, nats, lossy, rng):
        self.cluster, self.postgres, self.nats, self.lossy, self.rng = cluster, postgres, nats, lossy, rng

    def kill(self):
        node = self.rng.choice(self.cluster)
        node.kill()
        time.sleep(self.rng.choice([0, 6]))
        node.start()

    def kill_two(self):
        first, second = self.rng.sample(self.cluster, 2)
        first.kill()
        time.sleep(self.rng.uniform(3.8, 4.8))  # about as the second inherits
        second.restart()
        first.start()

    def freeze(self):
        node = self.rng.choice(self.cluster)
        node.process.send_signal(signal.SIGSTOP)
        time.sleep(self.rng.uniform(3, 7))
        node.process.send_signal(signal.SIGCONT)

    def stop(self):
        node = self.rng.choice(self.cluster)
        node.process.terminate()
        assert node.process.wait() == 0
        node.restart()

    def crash_nats(self):
        self._crash(self.nats)

    def crash_postgres(self):
        self._crash(self.postgres)

    def lose_messages(self):
        self.lossy.loss = 0.1
        time.sleep(5)
        self.lossy.loss = 0

    def _crash(self, service):
        service.crash()
        time.sleep(self.rng.choice([0, 1, 10]))
        service.start()


@click.command(help=__doc__)
@click.option("--rounds", default=35, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(rounds, seed):
    rng, done = random.Random(seed), Counter()
    kinds = [name for name in vars(Harms) if not name.startswith("_")]
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        postgres, nats = stack.enter_context(closing(Postgres())), stack.enter_context(closing(Nats()))
        lossy = stack.enter_context(closing(LossyNats(nats)))
        cluster = Cluster(postgres.new_database(), lossy.url, lambda _: Path(tempfile.mkdtemp(dir=scratch)))
        stack.callback(lambda: print(*(node.log for node in cluster if "Traceback" in node.log), end=""))
        stack.callback(cluster.close)
        harms = Harms(cluster, postgres, nats, lossy, rng)
        with Crowd([node.url for node in cluster], appoint_organiser(cluster[0]), seed, 2) as crowd:
            for kind in rng.sample((kinds * rounds)[:rounds], rounds):
                crowd.wait_for_play()
                time.sleep(rng.random())
                print(kind, flush=True)
                getattr(harms, kind)()
                cluster.wait_until_whole()
                done[kind] += 1
            problems = crowd.audit()
        problems += ["a node has logged a traceback" for node in cluster if "Traceback" in node.log]
    print(
        f"{dict(done)}: {len(crowd.ledger.matches)} matches, {crowd.ledger.acks.total()} acknowledged moves"
    )
    print("\n".join(problems) or "None is lost or doubled, no match has forked, and each result counts once.")
    raise SystemExit(bool(problems))


if __name__ == "__main__":
    main()
