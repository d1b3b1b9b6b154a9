"""Checks that a match depends on nothing outside itself: no clock, no other randomness, no other match."""

import gc
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice, zip_longest
from types import FrameType, FunctionType, ModuleType
from typing import Any, NoReturn

from turnhall.conformance.move_checks import near_misses
from turnhall.conformance.play import Style, opening, random_play
from turnhall.conformance.report import ConformanceError, Report
from turnhall.conformance.sights import refusals, sight
from turnhall.conformance.snapshot import pickled
from turnhall.engine.game import GameType
from turnhall.engine.offline import OfflineMatch

_STEPS = 50
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
_OUTSIDE = {
    **{f"time.{name}{unit}": "reads the clock" for name in _CLOCKS for unit in ("", "_ns")},
    **dict.fromkeys(("datetime.now", "datetime.utcnow", "datetime.today", "date.today"), "reads the clock"),
    **dict.fromkeys(("time.localtime", "time.gmtime", "time.strftime", "time.ctime"), "reads the clock"),
    **dict.fromkeys(("posix.urandom", "nt.urandom"), "uses randomness other than self.rng"),
}
_NAMES = {name.rpartition(".")[2] for name in _OUTSIDE} | {"random", "getrandbits"}
_GLOBAL_RANDOM = random.random.__self__  # type: ignore[attr-defined]

_CALLS_OUT = "the game {}. A replay, such as after a restart, would differ"
_SHARES = (
    "matches share state, since playing one changes {}. One match can then show another's secrets, "
    "and a replay can differ. Keep it on self, and make it in setup()"
)


@contextmanager
def _outside_calls() -> Iterator[list[str]]:
    """Notes calls for the time or for global randomness. A profiler sees them however they were imported."""
    found: list[str] = []

    def on_event(frame: FrameType, event: str, function: Any) -> None:
        if event != "c_call" or function.__name__ not in _NAMES or found:
            return
        name = f"{getattr(function.__self__, '__name__', 'random')}.{function.__name__}"
        what = _OUTSIDE["nt.urandom"] if function.__self__ is _GLOBAL_RANDOM else _OUTSIDE.get(name)
        if what is None:
            return
        stack = [(each, line, _package(each)) for each, line in traceback.walk_stack(frame)]
        ours = next(depth for depth, (each, _, _) in enumerate(stack) if _is_ours(each.f_globals["__name__"]))
        # A log's time stamp does not reach the match, and nor does what a module does as it is imported.
        if ours and not {package for _, _, package in stack[:ours]} & {"logging", "importlib"}:
            own = (entry for entry in stack if entry[2] not in sys.stdlib_module_names)
            caller, line, _ = next(own)
            found.append(f"{what}: {name}() is called from {caller.f_code.co_filename}, line {line}")

    earlier, collects = sys.getprofile(), gc.isenabled()
    gc.disable()  # A collection runs other libraries' callbacks, whose calls would seem to be the game's.
    sys.setprofile(on_event)
    try:
        yield found
    finally:
        sys.setprofile(earlier)
        if collects:
            gc.enable()


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_ours(module: str | None) -> bool:
    return str(module).startswith("turnhall.") and not str(module).startswith("turnhall.games.")


def _shared_values(rules: GameType) -> Iterator[tuple[str, object]]:
    """The globals of the game's modules, the attributes of their classes, and their functions' defaults."""
    names = [base.__module__ for base in rules.__mro__]
    packages = {name.partition(".")[0] for name in names} - set(sys.stdlib_module_names) | {"__main__"}
    holders: list[Any] = [*rules.__mro__, *filter(None, map(sys.modules.get, names))]
    visited = set()
    while holders:
        holder = holders.pop()
        module = holder.__name__ if isinstance(holder, ModuleType) else holder.__module__
        if holder in visited or _is_ours(module) or module == "turnhall":
            continue
        if str(module).partition(".")[0] not in packages:
            continue
        visited.add(holder)
        holders += filter(None, [sys.modules.get(module)])
        values = {name: value for name, value in vars(holder).items() if not name.startswith(("__", "_abc"))}
        if isinstance(holder, type):
            values["__init__"] = holder.__init__  # type: ignore[misc]
        if isinstance(holder, FunctionType):
            values["defaults"] = holder.__defaults__, holder.__kwdefaults__
            for name, cell in zip(holder.__code__.co_freevars, holder.__closure__ or (), strict=True):
                with suppress(ValueError):  # The cell is empty.
                    values[name] = cell.cell_contents
        for name, value in values.items():
            inner = value.__func__ if isinstance(value, staticmethod | classmethod) else value
            if isinstance(inner, ModuleType | type | FunctionType):
                holders.append(inner)
            else:
                yield f"{getattr(holder, '__qualname__', module)}.{name}", value


def _shared_state(rules: GameType) -> dict[str, bytes]:
    state = {}
    for name, value in _shared_values(rules):
        with suppress(Exception):  # What cannot be pickled, such as a lock, is left to the replays.
            state[name] = pickled(value)
    return state


def _changes(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> str:
    return ", ".join(sorted(name for name in after if after[name] != before.get(name)))


def fault_in_replay(rules: GameType, replay: Callable[[], object]) -> str | None:
    """Watches a whole match that has just been played, since the short ones may not reach its end."""
    before = _shared_state(rules)
    with _outside_calls() as calls:
        replay()
    if calls:
        return _CALLS_OUT.format(calls[0])
    shared = _changes(before, _shared_state(rules))
    return _SHARES.format(shared) if shared else None


class Isolation:
    """Plays short matches alone, again, and side by side. A fault in one is left to later matches."""

    def __init__(
        self, rules: GameType, seats: int, options: Mapping[str, Any], on_step: Callable[[], object]
    ) -> None:
        self._rules, self._seats, self._options, self._on_step = rules, seats, options, on_step

    def check(self, seed: str, report: Report) -> None:
        matches: list[tuple[str, Style]] = [
            (f"{seed}-alone", "attentive"),
            (f"{seed}-beside", "unreliable"),
            (f"{seed}-silent", "all_silent"),
        ]
        cold = _shared_state(self._rules)
        with _outside_calls() as calls:
            alone = [list(self._play(*match)) for match in matches]
        if calls:
            self._fail(_CALLS_OUT.format(calls[0]), seed)
        warm = _shared_state(self._rules)
        together = zip(*zip_longest(*(self._play(*match) for match in matches[1::-1])), strict=True)
        differs = [[step for step in steps if step] for steps in together] != alone[1::-1]
        # A cache is full by now, so whatever changes again is no cache.
        if shared := _changes(warm, _shared_state(self._rules)) or (differs and _changes(cold, warm)):
            self._fail(_SHARES.format(shared), seed)
        if differs and any(alone):
            self._fail(
                "a match differs when it is played again beside another, so a replay would too. "
                "Do matches share state, or is there a clock, or randomness other than self.rng?",
                seed,
            )
        if filled := _changes(cold, warm):
            report.note(f"matches share {filled}, which grew like a cache and was not seen to alter play.")

    def _play(self, seed: str, style: Style) -> Iterator[object]:
        self._on_step()
        try:
            table = OfflineMatch(self._rules, self._seats, self._options, seed)
            for number, _ in enumerate(islice(random_play(table, style), _STEPS)):
                self._on_step()
                viewer = table.awaited[0] if table.awaited and number % 4 else None
                seen = sight(table, viewer)
                misses = [miss for move in seen["moves"][:1] for miss in near_misses(move)][:2]
                yield repr((seen, refusals(table, viewer, misses), table.result))
        except Exception as error:
            if isinstance(error.__cause__ or error, TimeoutError):
                raise
            yield repr(error)

    def _fail(self, problem: str, seed: str) -> NoReturn:
        start = opening(self._rules, self._seats, self._options, f"{seed}-alone")
        raise ConformanceError(f"{self._rules.name}: {problem}.\n\nSeen in play from:\n    {start}")
