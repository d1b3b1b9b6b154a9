"""A child's standard streams, in a form that `select` can wait for on every system.

Windows can only wait for sockets. So there a thread carries each pipe's bytes to or from a socket.
"""

import os
import select
import socket
import threading
from contextlib import suppress
from io import FileIO, RawIOBase
from typing import IO, Any

CHUNK_BYTES = 65_536
SEES_READING = hasattr(select, "poll")
"""Whether we can tell that a program has read what it was sent. Windows cannot."""


def selectable(pipe: IO[bytes] | FileIO) -> RawIOBase:
    """A stream that never blocks. It takes over the pipe."""
    assert isinstance(pipe, FileIO)
    if hasattr(select, "poll"):
        os.set_blocking(pipe.fileno(), False)
        return pipe
    near, far = socket.socketpair()
    with near, far:  # Each stays open until its file is closed.
        near.setblocking(False)
        ours, theirs = near.makefile("rwb", 0), far.makefile("rwb", 0)
    ends = (theirs, pipe) if pipe.writable() else (pipe, theirs)
    threading.Thread(target=_carry, args=ends, daemon=True).start()
    return ours


def _carry(source: Any, sink: Any) -> None:
    with suppress(OSError), source, sink:
        while data := source.read(CHUNK_BYTES):
            while data:
                data = data[sink.write(data) :]


def has_unread(reading_end: FileIO) -> bool:
    return SEES_READING and bool(select.select([reading_end], [], [], 0)[0])
