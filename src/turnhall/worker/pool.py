"""Plays a source's jobs on several cores. It shares a server's event loop, so all work is in its children."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from time import monotonic

from turnhall.catalog import Catalog
from turnhall.engine.errors import RulesChanged
from turnhall.engine.game import GameType
from turnhall.house_bots import check_level, house_bots
from turnhall.protocol.jobs import Claim, Equipment, HandInBot, HouseBot, Job, JobSource
from turnhall.runner.entrants import Settings
from turnhall.runner.program import Entrant, House
from turnhall.worker.builds import Builds
from turnhall.worker.child import Child
from turnhall.worker.equipment import Shortfall, equipment_of
from turnhall.worker.orders import Build, Built, JobFailed, Play
from turnhall.worker.reporter import FIRST_RETRY_SECONDS, Dismissed, Reporter
from turnhall.worker.staging import Staging, remove_abandoned

log = logging.getLogger(__name__)

IDLE_SECONDS = 300
"""A core's process is let go after so long without a job."""
_LONGEST_PAUSE_SECONDS = 5.0
STAND_BACK_SECONDS = 15
"""A server offers a failed job again after a few seconds, and the same worker must not get it each time."""
_FETCHES = 6


class Pool:
    """Hand-ins are confined even if `settings` has no sandbox. Name a server's data in its `private`.

    `on_job` hears of each job that has ended, and of how many of its matches were reported.
    """

    def __init__(
        self,
        source: JobSource,
        catalog: Catalog,
        settings: Settings,
        cores: int,
        on_job: Callable[[Job, int], None] = lambda job, reported: None,
    ) -> None:
        self._source = source
        self._catalog = catalog
        self._settings = settings
        self._cores = cores
        self._on_job = on_job
        self._claim = Claim({})
        for rules in (*catalog.games.values(), *catalog.older.values()):
            self._claim.games.setdefault(rules.name, []).append(rules.version)
        self._source_is_away = False
        self._compared: tuple[Equipment, Shortfall] | None = None

    async def run(self) -> None:
        """Runs until it is cancelled, or its source raises Dismissed."""
        await asyncio.to_thread(remove_abandoned)
        self._claim.equipment = await asyncio.to_thread(equipment_of, self._settings)
        with closing(Staging()) as staging:
            builds = Builds(staging)
            try:
                async with asyncio.TaskGroup() as cores:
                    for number in range(self._cores):
                        # Counting from our own id spreads pools that each use only some of the cores.
                        child = Child(self._settings, staging, os.getpid() + number)
                        cores.create_task(self._serve(child, builds))
            except* Dismissed as dismissals:
                raise dismissals.exceptions[0] from None

    async def _serve(self, child: Child, builds: Builds) -> None:
        """Keeps one core at work. After any trouble it pauses, so that a sound worker gets the job."""
        pause, last_job = FIRST_RETRY_SECONDS, monotonic()
        try:
            while True:
                if job := await self._next_job():
                    is_sound = await self._run_job(job, child, builds)
                    await builds.tidy()
                    # A job lists equipment only if the server has cores of its own, which can take it over.
                    if not is_sound and job.equipment:
                        pause = STAND_BACK_SECONDS
                    last_job = monotonic()
                else:
                    is_sound = not self._source_is_away
                    if monotonic() - last_job >= IDLE_SECONDS:
                        await child.stop()
                if is_sound:
                    pause = FIRST_RETRY_SECONDS
                    await asyncio.sleep(0)
                else:
                    await asyncio.sleep(pause)
                    pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        finally:
            await child.stop()

    async def _next_job(self) -> Job | None:
        try:
            job = await self._source.claim(self._claim)
        except Dismissed:
            raise
        except Exception as error:
            if not self._source_is_away:
                log.warning("No job can be claimed, and the worker keeps trying: %s", error)
            self._source_is_away = True
            return None
        if self._source_is_away:
            log.warning("Jobs can be claimed again")
        self._source_is_away = False
        return job

    async def _run_job(self, job: Job, child: Child, builds: Builds) -> bool:
        """Returns whether it went without a failure."""
        reporter = Reporter(self._source, job.id)
        playing = asyncio.create_task(self._play_or_fail(job, child, builds, reporter))
        try:
            await reporter.run()
        finally:
            playing.cancel()
            await asyncio.wait([playing])
            if child.busy:
                await child.stop()
        self._on_job(job, reporter.reported)
        return not reporter.failure

    async def _play_or_fail(self, job: Job, child: Child, builds: Builds, reporter: Reporter) -> None:
        try:
            await self._play(job, child, builds, reporter)
        except Exception as error:
            is_expected = isinstance(error, JobFailed | RulesChanged | OSError)
            log.warning("Job %s is given back: %s", job.id, error, exc_info=not is_expected)
            reporter.finish(str(error) or repr(error))
        else:
            reporter.finish()

    async def _play(self, job: Job, child: Child, builds: Builds, reporter: Reporter) -> None:
        rules = self._catalog.rules_for(job.game, job.version)
        entrants: list[Entrant] = []
        with builds.using((bot.sha256, rules) for bot in job.bots if isinstance(bot, HandInBot)):
            for bot in job.bots:
                if isinstance(bot, HouseBot):
                    check_level(bot.level, house_bots(rules), JobFailed)
                    entrants.append(House(bot.level))
                else:
                    build = partial(self._build, child, job, rules, bot)
                    entrants.append(await builds.get((bot.sha256, rules), build))
            if job.matches:
                await child.order(Play(rules, job, entrants, self._shortfall(job)))
            for left in reversed(range(len(job.matches))):
                await reporter.add(await child.answer(last=not left))

    def _shortfall(self, job: Job) -> Shortfall | None:
        if job.equipment is None or self._claim.equipment is None:
            return None
        if self._compared is None or self._compared[0] != job.equipment:
            shortfall = Shortfall(job.equipment, self._claim.equipment)
            if shortfall.names:
                lacking = ", ".join(shortfall.names)
                log.warning("The server gives hand-ins what this worker lacks: %s", lacking)
            self._compared = job.equipment, shortfall
        return self._compared[1]

    async def _build(self, child: Child, job: Job, rules: GameType, bot: HandInBot, folder: Path) -> Built:
        await child.order(Build(rules, await self._fetch(job, bot), bot.sha256, folder))
        built: Built = await child.answer()
        return built

    async def _fetch(self, job: Job, bot: HandInBot) -> bytes:
        for tries in range(_FETCHES):
            try:
                return await self._source.code(job.id, bot.id)
            except Exception as error:
                why = str(error)
            await asyncio.sleep(FIRST_RETRY_SECONDS * 2**tries)
        raise JobFailed(f"the code of hand-in {bot.id} could not be fetched: {why}")
