"""One core's process, as its pool sees it."""

import asyncio
import pickle
import sys
from contextlib import suppress
from subprocess import PIPE
from typing import Any

from turnhall.runner.entrants import Settings, environment_without_secrets
from turnhall.worker.orders import LENGTH, Build, JobFailed, Play, Start, frame
from turnhall.worker.staging import Staging

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from turnhall.worker.child_main import main; main()"


class Child:
    """The process starts with its first order, and again after `stop`."""

    def __init__(self, settings: Settings, staging: Staging, core: int) -> None:
        self._settings = settings
        self._staging = staging
        self._core = core
        self._process: asyncio.subprocess.Process | None = None
        self.busy = False
        """Whether it still owes an answer. Then only `stop` makes it fit for another order."""

    async def order(self, order: Build | Play) -> None:
        if self._process and self._process.returncode is not None:
            await self.stop()
        self.busy, greeting = True, b""
        if self._process is None:
            greeting = frame(Start(self._settings, self._staging.folder, self._core))
            command = (sys.executable, "-P", "-c", _PROGRAM, *sys.path)
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, env=environment_without_secrets()
            )
        assert self._process.stdin is not None
        self._process.stdin.write(greeting + frame(order))

    async def answer(self, last: bool = True) -> Any:
        """Raises JobFailed."""
        assert self._process is not None
        answers = self._process.stdout
        assert answers is not None
        try:
            (length,) = LENGTH.unpack(await answers.readexactly(LENGTH.size))
            answer = pickle.loads(await answers.readexactly(length))
        except (asyncio.IncompleteReadError, ConnectionError):
            raise JobFailed("the process that plays the matches has been killed, or has failed") from None
        if isinstance(answer, JobFailed):
            raise answer
        self.busy = not last
        return answer

    async def stop(self) -> None:
        """Its bots end with it."""
        process, self._process, self.busy = self._process, None, False
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            assert process.stdin is not None
            process.stdin.close()
            await process.communicate()  # asyncio waits until the pipe has been read to its end.
