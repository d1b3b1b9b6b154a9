"""Standard input and output, each on a thread, so that neither can hold up a match.

Both threads bypass Python's buffered streams, whose locks they would hold as the process exits. A stream
that was closed at start is None, and its number may be another file's by now.
"""

import io
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from turnhall import limits
from turnhall.gateways.services import Services

Obey = Callable[[str, Callable[[], None]], None]
"""A function that takes a typed line, and a callback to call when it is ready for the next."""

_BATCH_SECONDS = 0.02
"""Waking the thread for each line would cost more than the move that the line tells of."""
_BACKLOG_BATCHES = 250


class Printer:
    """Prints a console's lines in batches, from a thread."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._batch: list[str] = []
        self._unprinted: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self.coloured = bool(sys.stdout and sys.stdout.isatty())
        if sys.stdout:
            services.links.add(self)
            threading.Thread(target=self._write, daemon=True).start()

    def print(self, text: str) -> None:
        if not self._batch:
            self._services.loop.call_later(_BATCH_SECONDS, self._hand_over)
        self._batch.append(text)

    def on_stopping(self) -> None:
        self._hand_over()
        self._unprinted.put(None)

    def _hand_over(self) -> None:
        """Text is dropped while nobody reads the output."""
        batch, self._batch = self._batch, []
        if batch and self._unprinted.qsize() < _BACKLOG_BATCHES:
            self._unprinted.put("\n".join(batch))

    def _write(self) -> None:
        while (text := self._unprinted.get()) is not None:
            unwritten = f"{text}\n".encode(sys.stdout.encoding, "backslashreplace")
            with suppress(OSError):  # Only this text is lost, as a full disk may have room again.
                while unwritten:
                    unwritten = unwritten[os.write(sys.stdout.fileno(), unwritten) :]
        self._services.links.discard(self)


def read_commands(services: Services, obey: Obey) -> None:
    if sys.stdin:
        threading.Thread(target=_read, args=(services, obey), daemon=True).start()


def _read(services: Services, obey: Obey) -> None:
    if sys.platform != "win32":  # Otherwise reading would suspend a server that runs in the background.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTIN])
    obeyed = threading.Semaphore(0)
    with suppress(OSError, RuntimeError), io.FileIO(sys.stdin.fileno(), closefd=False) as typed:
        while line := typed.readline(limits.WIRE_REQUEST_BYTES):
            text = line.decode(sys.stdin.encoding, "replace")
            services.loop.call_soon_threadsafe(obey, text, obeyed.release)
            obeyed.acquire()
