"""Tasks that nobody awaits. The loop holds a task only weakly, so each is kept here until it ends."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class Tasks(set[asyncio.Task[None]]):
    """A set of running tasks, from which each removes itself when it ends."""

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.add(task)
        task.add_done_callback(self.discard)
