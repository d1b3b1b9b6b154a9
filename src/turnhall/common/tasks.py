"""Small helpers for work on the event loop."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any


class Tasks(set[asyncio.Task[None]]):
    """A set of running tasks, from which each removes itself when it ends."""

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.add(task)
        task.add_done_callback(self.discard)


def after_pending_input(loop: asyncio.AbstractEventLoop, callback: Callable[[], None]) -> None:
    """Call back once the loop has had one tick to read its sockets, and one to handle what it read."""
    loop.call_soon(loop.call_soon, loop.call_soon, callback)
