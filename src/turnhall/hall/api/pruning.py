"""Deletes old matches when an organiser asks for it.

Standings, exports and ratings are kept apart from the matches, so none of them changes. The work goes in
steps, so that no request takes long and no commit holds up play.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal, NamedTuple

import msgspec

from turnhall.hall.api.accounts import Account, check_organiser, log_act
from turnhall.hall.api.remote import Remote, on_coordinator
from turnhall.hall.durability.barrier import Barrier
from turnhall.store.interface import DamagedData, HistoryRow, Store, StoreError
from turnhall.store.records import MatchSummary

Kind = Literal["ladder", "casual", "tournament"]

_STEP_SECONDS = 5
_PAGE_MATCHES = 200
_COMMIT_BYTES = 1024 * 1024


class Selection(msgspec.Struct, forbid_unknown_fields=True):
    """Which finished matches are meant, and what to do with them."""

    ended_before: float
    """This time is in Unix seconds."""
    games: list[str] = []
    """An empty list means every game."""
    kinds: tuple[Kind, ...] = ("ladder", "casual")
    delete: bool = False
    """If this is false, the matches are only counted."""
    after: Annotated[int, msgspec.Meta(ge=0, lt=2**62)] = 0
    """The `next` of the step before."""


class Tally(msgspec.Struct):
    """The selected matches of one game and kind."""

    game: str
    kind: Kind
    matches: int = 0
    bytes: int = 0


class PruneStep(msgspec.Struct):
    """What was found in one stretch of history."""

    tallies: list[Tally]
    in_use: int
    """How many more were selected, and stay: a room's last match, or one of an unfinished tournament."""
    next: int | None
    damaged: list[str]
    """The ids of the matches that stay because their age or kind cannot be read."""


class _Selected(NamedTuple):
    """A match that the selection means."""

    summary: MatchSummary
    kind: Kind
    size: int


class Shrinking(msgspec.Struct):
    """How far the database is with giving the space of pruned matches back."""

    done: bool
    freed_bytes: int = 0
    problem: str | None = None


class Pruning:
    """Counts and deletes finished matches, and then has the store free their space."""

    def __init__(self, remote: Remote, barrier: Barrier, store: Store, history: asyncio.Lock) -> None:
        """`history` is held by whoever changes finished matches."""
        self.remote = remote
        self._barrier = barrier
        self._store = store
        self._history = history
        self._shrinking: asyncio.Task[Shrinking] | None = None

    @on_coordinator("history.prune")
    async def prune(self, asker: Account, selection: Selection) -> PruneStep:
        check_organiser(asker)
        tallies: dict[tuple[str, Kind], Tally] = {}
        step, end = PruneStep([], 0, selection.after, []), time.monotonic() + _STEP_SECONDS
        in_use = await asyncio.to_thread(self._store.in_use)
        while step.next is not None:
            page = await asyncio.to_thread(self._store.history, step.next, _PAGE_MATCHES)
            step.next = page[-1].number if len(page) == _PAGE_MATCHES else None
            found, damaged = await asyncio.to_thread(self._select, selection, page)
            free = [match for match in found if in_use.isdisjoint(_keys(match.summary))]
            step.in_use += len(found) - len(free)
            step.damaged += damaged
            for summary, kind, size in free:
                tally = tallies.setdefault((summary.game, kind), Tally(summary.game, kind))
                tally.matches, tally.bytes = tally.matches + 1, tally.bytes + size
            if selection.delete and free:
                await self._delete(free)
            if time.monotonic() >= end:
                break
        step.tallies = list(tallies.values())
        if selection.delete and (count := sum(tally.matches for tally in step.tallies)):
            log_act(asker, "prune", detail=f"{count} matches")
        return step

    def _select(self, selection: Selection, page: list[HistoryRow]) -> tuple[list[_Selected], list[str]]:
        """Returns the selected matches of one page, and the ids of those that are too damaged to tell."""
        found, damaged = [], []
        for row in page:
            if (summary := row.summary) is None:
                damaged.append(row.id)
                continue
            is_old = (summary.ended or summary.started) < selection.ended_before
            is_wanted = is_old and (not selection.games or summary.game in selection.games)
            try:
                if is_wanted and (kind := self._kind(summary)) in selection.kinds:
                    found.append(_Selected(summary, kind, row.size))
            except DamagedData:
                damaged.append(row.id)
        return found, damaged

    def _kind(self, summary: MatchSummary) -> Kind:
        if summary.tournament:
            return "tournament"
        match = self._store.open_match(summary.id)
        # Only a rated match keeps a count of illegal moves for each seat.
        return "ladder" if match and match.record.illegal else "casual"

    async def _delete(self, matches: list[_Selected]) -> None:
        async with self._history:
            size = 0
            for match in matches:
                self._barrier.changes().pruned.append(match.summary.id)
                if (size := size + match.size) >= _COMMIT_BYTES:
                    size = 0
                    await self._barrier.passed()
            await self._barrier.passed()

    @on_coordinator("history.shrink")
    async def shrink(self, asker: Account) -> Shrinking:
        """Begins the work, or waits a little more for it. Ask until it is done."""
        check_organiser(asker)
        task = self._shrinking = self._shrinking or asyncio.create_task(self._shrink())
        await asyncio.wait([task], timeout=_STEP_SECONDS)
        return task.result() if task.done() else Shrinking(False)

    async def _shrink(self) -> Shrinking:
        # It gets a thread of its own, because a server that stops waits for the loop's default executor.
        thread = ThreadPoolExecutor(1, thread_name_prefix="shrink")
        try:
            async with self._history:
                freed = await asyncio.get_running_loop().run_in_executor(thread, self._store.shrink)
            return Shrinking(True, freed)
        except StoreError as error:
            return Shrinking(True, problem=str(error))
        finally:
            self._shrinking = None
            thread.shutdown(wait=False)


def _keys(summary: MatchSummary) -> tuple[str, str | None]:
    return summary.id, summary.tournament
