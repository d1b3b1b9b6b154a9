"""The server's own worker, which plays hand-ins on this machine's cores."""

import asyncio
import logging
from typing import TYPE_CHECKING

from turnhall.catalog import Catalog
from turnhall.cli.settings import Settings
from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.workers import OwnJobs, WorkersApi
from turnhall.runner.errors import BotNotLoaded, RunnerFault

if TYPE_CHECKING:
    from turnhall.runner import entrants

log = logging.getLogger(__name__)

_RETRY_SECONDS = 10


def check_can_run_bots(settings: Settings) -> None:
    """Raise Refused, with the remedy, if this server is to play hand-ins and cannot confine them."""
    from turnhall.worker import check_confinement

    try:
        if settings.hand_in_cores != 0:
            check_confinement(_runner_settings(settings))
    except (RunnerFault, BotNotLoaded) as error:
        why = f"this server cannot run hand-ins: {error}\nWith --hand-in-cores 0 it leaves them to workers."
        raise Refused(Code.NOT_ALLOWED, why, "cannot_confine") from None


async def play_hand_ins(settings: Settings, catalog: Catalog, workers: WorkersApi) -> None:
    """Run until cancelled."""
    if settings.hand_in_cores == 0:
        return
    await workers.until_needed()
    from turnhall.runner.workers import usable_cores
    from turnhall.worker import Pool

    cores = settings.hand_in_cores or usable_cores()
    while True:
        try:
            await _until_able(settings)
            await Pool(OwnJobs(workers), catalog, _runner_settings(settings), cores).run()
        except Exception:  # Nothing awaits this task, so hand-ins would wait for ever without a word.
            log.exception("Hand-ins cannot be played. The next try is in %d s", _RETRY_SECONDS)
        await asyncio.sleep(_RETRY_SECONDS)


async def _until_able(settings: Settings) -> None:
    told = ""
    while True:
        try:
            return await asyncio.to_thread(check_can_run_bots, settings)
        except Refused as refusal:
            if refusal.message != told:
                log.error("Hand-ins wait, as %s", told := refusal.message)
        await asyncio.sleep(_RETRY_SECONDS)


def _runner_settings(settings: Settings) -> "entrants.Settings":
    from turnhall.runner import entrants
    from turnhall.runner.sandbox.confiner import SandboxSettings

    private = [path for path in (settings.data, settings.tls_key, settings.tls_certificate) if path]
    sandbox = SandboxSettings(settings.hand_in_memory, settings.hand_in_share, private)
    return entrants.Settings(settings.hand_in_python, sandbox=sandbox)
