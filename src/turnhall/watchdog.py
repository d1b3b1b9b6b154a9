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
from typing import Any, NamedTuple

from turnhall.engine.errors import Overrun
from turnhall.engine.match import Match

log = logging.getLogger(__name__)

_COMMANDS = (Match.begin.__code__, Match.apply.__code__)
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
    signal.setitimer(signal.ITIMER_REAL, _LOOK_SECONDS, _LOOK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


class _Call(NamedTuple):
    """What one thread is doing in the engine."""

    timed: FrameType
    in_game: list[FrameType]
    """The frames from the game's hook inwards, if it is in one just now."""


class _Watchdog:
    """Counts looks and not seconds, so that a game is not blamed for a process that was frozen."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._looks: dict[FrameType, int] = {}
        self._stopped: set[FrameType] = set()
        self._culprits: set[CodeType] = set()

    def look(self, _signal: int, interrupted: FrameType | None) -> None:
        main = threading.get_ident()
        innermost = {**sys._current_frames(), main: interrupted}
        calls = {thread: call for thread, frame in innermost.items() if (call := _engine_call(frame))}
        self._looks = {call.timed: self._looks.get(call.timed, 0) + 1 for call in calls.values()}
        self._stopped &= self._looks.keys()
        late = [thread for thread, call in calls.items() if self._is_late(call)]
        for thread in late:
            if thread != main:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overrun))
        if main in late:
            if calls[main].timed in self._stopped:
                _stop_at_next_line(calls[main].in_game)
            self._stopped.add(calls[main].timed)
            raise Overrun

    def _is_late(self, call: _Call) -> bool:
        if not call.in_game:
            return False
        hook, code = call.in_game[0], call.in_game[0].f_code
        allowed = min(self._seconds, _REPEAT_SECONDS) if code in self._culprits else self._seconds
        if (self._looks[call.timed] - 1) * _LOOK_SECONDS < allowed:
            return False
        if code not in self._culprits:
            self._culprits.add(code)
            log.error(
                "%s.%s has run for %g seconds, and is stopped", _module(hook), code.co_qualname, allowed
            )
        return True


def _engine_call(innermost: FrameType | None) -> _Call | None:
    """One command is timed as a whole, since a game can keep the engine calling it over and over."""
    frames = [frame for frame, _ in traceback.walk_stack(innermost)][::-1] if innermost else []
    command, within_engine = None, False
    for depth, frame in enumerate(frames):
        module = _module(frame)
        if within_engine and (module.startswith("turnhall.games.") or not module.startswith("turnhall.")):
            return _Call(command or frame, frames[depth:])
        within_engine = module.startswith("turnhall.engine.")
        command = frame if frame.f_code in _COMMANDS else command
    return _Call(command, []) if command else None


def _stop_at_next_line(frames: list[FrameType]) -> None:
    """A bare `except` has swallowed Overrun. Raised from that clause itself, it gets out of the loop."""

    def trace(_frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            raise Overrun  # This also turns tracing off again.
        return trace

    for frame in frames:
        frame.f_trace = trace
    sys.settrace(lambda *_: None)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
