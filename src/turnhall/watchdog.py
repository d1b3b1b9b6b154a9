"""Interrupts a game's code that does not return, so that it costs its own match and not the server.

A timer signal looks at every thread ten times a second, which costs a move nothing. A call from the
engine into a game that is found there time after time has `Overrun` raised inside it. The engine treats
that like any other fault of the game. Windows has no such timer, and so no watchdog.
"""

import ctypes
import logging
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType

from turnhall.engine.errors import Overrun

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.1
_REPEAT_SECONDS = 0.5
"""The time for a hook that has overrun before, since it may be about to do so in many more matches."""


@contextmanager
def watchdog(seconds: float) -> Iterator[None]:
    """Enter it on the main thread."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.signal(signal.SIGALRM, _Watchdog(seconds).look)
    signal.siginterrupt(signal.SIGALRM, False)  # so that no library's system call fails for it
    signal.setitimer(signal.ITIMER_REAL, _LOOK_SECONDS, _LOOK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


class _Watchdog:
    """Counts looks and not seconds, so that a game is not blamed for a process that was frozen."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._looks: dict[FrameType, int] = {}
        self._culprits: set[CodeType] = set()

    def look(self, _signal: int, interrupted: FrameType | None) -> None:
        main = threading.get_ident()
        innermost = {**sys._current_frames(), main: interrupted}
        calls = {thread: call for thread, frame in innermost.items() if (call := _call_into_game(frame))}
        self._looks = {call: self._looks.get(call, 0) + 1 for call in calls.values()}
        late = [thread for thread, call in calls.items() if self._is_late(call)]
        for thread in late:
            if thread != main:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overrun))
        if main in late:
            raise Overrun

    def _is_late(self, call: FrameType) -> bool:
        code = call.f_code
        allowed = min(self._seconds, _REPEAT_SECONDS) if code in self._culprits else self._seconds
        if (self._looks[call] - 1) * _LOOK_SECONDS < allowed:
            return False
        if code not in self._culprits:
            self._culprits.add(code)
            log.error(
                "%s.%s has run for %g seconds, and is stopped", _module(call), code.co_qualname, allowed
            )
        return True


def _call_into_game(innermost: FrameType | None) -> FrameType | None:
    """The outermost frame that the engine has called, and that is not part of the server."""
    frames = [frame for frame, _ in traceback.walk_stack(innermost)] if innermost else []
    within_engine = False
    for frame in reversed(frames):
        module = _module(frame)
        if within_engine and (module.startswith("turnhall.games.") or not module.startswith("turnhall.")):
            return frame
        within_engine = module.startswith("turnhall.engine.")
    return None


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
