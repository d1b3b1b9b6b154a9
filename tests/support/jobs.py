"""A source of jobs that stands in for the hall."""

import asyncio
import hashlib
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, suppress
from textwrap import dedent

import msgspec

from tests.support.server import PATIENCE
from turnhall.catalog import load_catalog
from turnhall.protocol.jobs import HandInBot, HouseBot, Job, JobMatch, Report
from turnhall.runner.entrants import Settings
from turnhall.runner.packing import pack_files
from turnhall.worker import Pool

CATALOG = load_catalog()
RANDOM = "def play(turn):\n    return turn.rng.choice(turn.moves)\n"


class Desk:
    def __init__(self):
        self.waiting = asyncio.Queue()
        self.jobs = {}
        self.equipment = None
        self.zips = {}
        self.fetches = Counter()
        self.reports = defaultdict(list)
        self.taken_back = set()
        self.ended = defaultdict(asyncio.Event)

    def hand_in(self, files):
        if not isinstance(files, bytes):
            files = pack_files({name: dedent(text).encode() for name, text in files.items()})
        name = f"h{len(self.zips)}"
        self.zips[name] = files
        return HandInBot(name, hashlib.sha256(files).hexdigest())

    def add(self, bots, seatings=((0, 1),), game="memory", **options):
        bots = [HouseBot(bot) if isinstance(bot, str) else bot for bot in bots]
        matches = [JobMatch(seating, f"seed {number}") for number, seating in enumerate(seatings)]
        job = Job(
            f"j{len(self.jobs)}", game, CATALOG.games[game].version, options, bots, matches, self.equipment
        )
        self.jobs[job.id] = job
        self.waiting.put_nowait(job)
        return job.id

    async def outcome(self, job):
        """Its matches and its failure, once the pool has let go of it."""
        await asyncio.wait_for(self.ended[job].wait(), PATIENCE)
        matches = {match.number: match for report in self.reports[job] for match in report.matches}
        return list(matches.values()), "".join(report.failure for report in self.reports[job])

    async def play(self, *arguments, **named):
        matches, failure = await self.outcome(self.add(*arguments, **named))
        assert not failure
        return matches

    async def claim(self, claim):
        with suppress(TimeoutError):
            async with asyncio.timeout(0.1):
                return await self.waiting.get()

    async def code(self, job_id, hand_in):
        self.fetches[hand_in] += 1
        return self.zips[hand_in]

    async def report(self, job_id, report):
        self.reports[job_id].append(msgspec.json.decode(msgspec.json.encode(report), type=Report))
        return job_id not in self.taken_back

    @asynccontextmanager
    async def pool(self, cores=1, settings=Settings(), catalog=CATALOG):  # noqa: B008
        pool = Pool(self, catalog, settings, cores, lambda job, _: self.ended[job.id].set())
        running = asyncio.create_task(pool.run())
        try:
            yield running
        finally:
            running.cancel()
            with suppress(asyncio.CancelledError):
                await running
