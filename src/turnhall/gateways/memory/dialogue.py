"""One client's side of a match, without I/O: updates and picks go in, items and moves come out.

The client follows a fixed script and cannot be interrupted, so whatever happens in the match:
- a turn is BOARD, SIDE, SCORE, TURN and exactly two flips, made up if need be;
- nothing is sent while the client waits for its keyboard, since it would read it all as one item.
"""

from collections import deque
from typing import NamedTuple

import msgspec

from turnhall.engine.errors import Code
from turnhall.engine.updates import Update
from turnhall.games.memory.rules import HIDDEN, MemoryView
from turnhall.gateways.memory import items
from turnhall.gateways.memory.picks import Picks, tile_of
from turnhall.protocol.replies import Error
from turnhall.protocol.requests import Delivered, Move

MADE_UP_VALUES = (98, 99)
"""No deck has them, so they show as a miss and mislead nobody about a tile."""

_PICK_REF = "pick"
_decode_view = msgspec.json.Decoder(MemoryView | None).decode


class _Item(NamedTuple):
    """One write that is waiting to be sent to the client."""

    data: bytes
    asks: bool = False
    """Having read it, the client waits for its keyboard."""
    is_turn: bool = False


class Dialogue:
    """Queues the items of one client's script, and turns its picks into moves."""

    def __init__(self, number: int, numbers: list[int], side: int) -> None:
        self.numbers = numbers
        """What the wire calls each seat. It may change until the first update."""
        self.started = False
        self.over = False
        """The ending is queued, and the hall has no more part in this."""
        self.asking = False
        self._number = number
        self._side = side
        self._view: MemoryView | None = None
        self._queue = deque([_Item(items.number(number))])
        # These describe the match at the back of the queue, where the hall is.
        self._prompt: Delivered | None = None
        self._mover: int | None = None
        self._flips = 0
        # These describe it at the front of the queue, where the client is.
        self._in_turn = False
        self._picks = Picks()
        self._ignored = 0
        self._picked = 0
        self._move_waits = False
        self._move_due = False

    @property
    def finished(self) -> bool:
        return self.over and not self._queue

    @property
    def unanswered(self) -> int:
        """How much the client has sent ahead or out of turn."""
        return len(self._picks) + self._ignored

    @property
    def delivery(self) -> Delivered | None:
        """What to tell the hall, if the last item has put its prompt before the client."""
        return self._prompt if self.asking else None

    # To and from the client.

    def next_item(self) -> bytes | None:
        if self.asking or not self._queue:
            return None
        item = self._queue.popleft()
        self.asking = item.asks
        if item.is_turn:
            self._in_turn = item.asks
            if not self._in_turn:
                self._picks.clear()
        return item.data

    def receive(self, read: bytes) -> None:
        if self._in_turn:
            self._picks.add(read, self._side)
        else:  # It is not refused, as a waiting client would take the wire's only refusal for a flip.
            self._ignored += len(read)

    def next_move(self) -> Move | None:
        """Take a pick if one is due, and return what the hall must judge."""
        if self.asking and (pick := self._picks.take()) is not None:
            self.asking = False
            tile = tile_of(pick, self._side)
            if tile is None:
                self._refuse(0)
            elif self.over:  # A made-up flip is next, and the client should see it where it pointed.
                self._queue[1] = self._queue[1]._replace(data=items.coord(tile, self._side))
            else:
                self._picked, self._move_due = tile, True
        if not (self._move_due and self._prompt):
            return None
        self._move_due = False
        return Move(self._prompt.match, self._prompt.prompt, self._picked, ref=_PICK_REF)

    def _refuse(self, tile: int) -> None:
        self._queue.appendleft(_Item(items.coord(tile, self._side), asks=True))
        self._queue.appendleft(_Item(items.number(items.REFUSED)))

    # From the hall.

    def on_error(self, error: Error) -> None:
        if error.ref != _PICK_REF or self.over:
            return
        if error.code in (Code.PAUSED, Code.UNAVAILABLE):
            self._move_waits = True
        else:
            self._refuse(self._picked)

    def on_update(self, update: Update) -> None:
        self.started = True
        self._view = _decode_view(update.view) or self._view
        self._prompt = Delivered(update.match, update.prompt.id) if update.prompt else None
        if self._move_waits and not update.paused:
            self._move_waits, self._move_due = False, True
        departed = False
        for event in update.plain_events():
            match event:
                case {"type": "flipped", "tile": tile, "value": value}:
                    self._flip(tile, value)
                case {"type": "left", "seat": update.seat}:
                    departed = True
        if update.result or departed or self._view is None:
            ranks = update.result.ranks if update.result and update.result.ending != "aborted" else []
            best = [seat for seat, rank in enumerate(ranks) if rank == 1]
            won = len(best) == 1 and not (departed and best == [update.seat])
            self.end(self.numbers[best[0]] if won else items.NOBODY)
        elif self.numbers[self._view.turn] != self._mover:
            self._announce(self.numbers[self._view.turn])

    def end(self, winner: int = items.NOBODY) -> None:
        if not self.over:
            self.over, self._prompt = True, None
            self._announce(items.NOBODY)
            self._queue.append(_Item(items.number(winner)))

    def _announce(self, mover: int) -> None:
        if self._queue and self._queue[-1].is_turn:
            self._queue.pop()  # Nothing was flipped in that turn, so the client need not hear of it.
        else:
            while self._mover is not None:
                self._flip(0, MADE_UP_VALUES[self._flips])
            view = self._view or MemoryView([HIDDEN] * self._side**2, 0, [0] * len(self.numbers))
            status = items.board(view.board), items.number(self._side), items.score(self.numbers, view.scores)
            self._queue.extend(map(_Item, status))
        self._queue.append(_Item(items.number(mover), asks=mover == self._number, is_turn=True))
        self._mover, self._flips = mover, 0

    def _flip(self, tile: int, value: int) -> None:
        self._flips += 1
        if self._flips == 2:
            self._mover = None
        self._queue.append(_Item(items.number(value)))
        self._queue.append(_Item(items.coord(tile, self._side), asks=self._mover == self._number))
