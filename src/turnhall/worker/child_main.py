"""The process that unpacks, builds and plays on one core. It reads orders until its pool has gone."""

import hashlib
import os
import pickle
import re
import select
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

import msgspec

from turnhall import limits
from turnhall.engine.commands import Move
from turnhall.engine.errors import GAME_ERRORS
from turnhall.engine.game import GameType
from turnhall.protocol.jobs import REPORT_BYTES, HandInBot, Job, MatchReport
from turnhall.runner.conduct import seat_reports
from turnhall.runner.cores import one_core
from turnhall.runner.entrants import Workshop
from turnhall.runner.errors import RunnerFault
from turnhall.runner.match import MatchPlan, MatchRecord
from turnhall.runner.python_bots import explain
from turnhall.runner.sandbox.confiner import SandboxSettings
from turnhall.runner.workers import Event, Table
from turnhall.watchdog import watchdog
from turnhall.worker.orders import LENGTH, Build, Built, JobFailed, Play, Start, frame

_MOST_PROCESSES = 9
"""As in a local tournament. A larger table has one for each seat."""
_NICENESS = 5
"""The server gets three times a bot's share of a core that both want."""
_LARGEST_MATCH = REPORT_BYTES - 1024

_encode = msgspec.json.Encoder().encode


def main() -> None:
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a game prints must not end up among the answers.
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the pool's business.
    threading.Thread(target=_end_with_pool, args=(orders.fileno(),), daemon=True).start()
    os.nice(_NICENESS)
    with suppress(EOFError, ConnectionError):
        start = _read(orders)
        executor = _Executor(start)
        with one_core(start.core), watchdog(limits.HOOK_SECONDS):
            while True:
                for answer in executor.answers(_read(orders)):
                    answers.write(frame(answer))
                    answers.flush()
    os._exit(0)


def _read(orders: IO[bytes]) -> Any:
    if len(head := orders.read(LENGTH.size)) < LENGTH.size:
        raise EOFError
    return pickle.loads(orders.read(*LENGTH.unpack(head)))


def _end_with_pool(orders: int) -> None:
    """A poll for no event still ends when the other side closes, as it does even at `kill -9`."""
    poll = select.poll()
    poll.register(orders, 0)
    poll.poll()
    os._exit(0)


class _Executor:
    """Carries out one order at a time."""

    def __init__(self, start: Start) -> None:
        self._start = start
        self._workshops: dict[GameType, Workshop] = {}
        # A hand-in has a folder in the staging folder, and in that one for each of its stages.
        self._our_folders = re.compile(rf"{re.escape(str(start.staging))}/\w+/\w+(/?)")

    def answers(self, order: Build | Play) -> Iterator[Built | bytes | JobFailed]:
        try:
            if isinstance(order, Build):
                yield self._build(order)
            else:
                yield from self._play(order)
        except (JobFailed, RunnerFault, OSError) as error:
            yield JobFailed(str(error))
        except GAME_ERRORS as error:
            yield JobFailed(f"{error}{explain(error.__cause__ or error)}")

    def _build(self, order: Build) -> Built:
        if hashlib.sha256(order.code).hexdigest() != order.sha256:
            raise JobFailed(f"the code of a hand-in does not have its hash, {order.sha256}")
        if order.rules not in self._workshops:
            settings = self._start.settings
            workshop = Workshop(self._start.staging, order.rules, settings)
            workshop.confine(settings.sandbox or SandboxSettings(), [])
            self._workshops[order.rules] = workshop
        entrant = self._workshops[order.rules].upload(order.code, order.folder)
        return Built(entrant, order.folder, _disk_bytes(order.folder))

    def _play(self, order: Play) -> Iterator[bytes]:
        *earlier, last = _plans(order.job)
        with closing(Table(Event(order.rules, order.job.options, order.entrants))) as table:
            for plan in earlier:
                yield self._report(table.play(plan), order)
            record = table.play(last)
        yield self._report(record, order)  # Its bots have ended before the job is seen to be done.

    def _report(self, record: MatchRecord, order: Play) -> bytes:
        seats = seat_reports(record)
        for seat in seats:
            seat.error, seat.output = self._in_own_names(seat.error), self._in_own_names(seat.output)
        report = MatchReport(record.plan.number, record.setup, msgspec.Raw(record.log), record.result, seats)
        if order.shortfall and (lacking := order.shortfall.blamed_for(report)):
            raise JobFailed(f"a hand-in needs {lacking}, which the server has and this worker lacks")
        if len(encoded := _encode(report)) > _LARGEST_MATCH:
            # No rule reads a note, and a bot must not be able to keep a match from counting by writing them.
            log = [
                (at, msgspec.structs.replace(command, note=None) if isinstance(command, Move) else command)
                for at, command in record.entries()
            ]
            report.log = msgspec.Raw(_encode(log))
            if len(encoded := _encode(report)) > _LARGEST_MATCH:
                raise JobFailed(f"the record of a match is larger than {REPORT_BYTES // 2**20} MiB")
        return encoded

    def _in_own_names(self, text: str) -> str:
        text = text.encode(errors="backslashreplace").decode()  # A file's name may be no UTF-8.
        return self._our_folders.sub(lambda found: "" if found[1] else ".", text)


def _plans(job: Job) -> list[MatchPlan]:
    """Each match keeps the processes that are needed soonest."""
    plans, soonest = [], list[int]()
    for number, match in reversed(list(enumerate(job.matches))):
        seated = [bot for bot in match.seating if isinstance(job.bots[bot], HandInBot)]
        soonest = list(dict.fromkeys([*seated, *soonest]))[:_MOST_PROCESSES]
        plans.append(MatchPlan(number, match.seating, match.seed, frozenset(soonest), match.drawn))
    return plans[::-1]


def _disk_bytes(folder: Path) -> int:
    return sum(
        512 * Path(parent, name).lstat().st_blocks
        for parent, folders, files in os.walk(folder)
        for name in (*folders, *files)
    )
