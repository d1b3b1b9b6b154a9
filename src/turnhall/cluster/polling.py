"""The pace of a loop that looks at the store now and then, and at once when it is asked to."""

import asyncio
from contextlib import suppress


class Polling:
    """Lets others hasten the loop's next round, or wait for it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._due = asyncio.Event()
        self._next = asyncio.Event()

    def hasten(self) -> None:
        self._due.set()

    async def fresh(self) -> None:
        """Return once a round that begins after this call is done."""
        self.hasten()
        await self._next.wait()

    def begin(self) -> asyncio.Event:
        """Returns the event to set when this round is done."""
        self._due.clear()
        done, self._next = self._next, asyncio.Event()
        return done

    async def rest(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._due.wait(), self._seconds)
