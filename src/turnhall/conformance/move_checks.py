"""Tries the moves of one moment: listed, described, optional and illegal ones, and giving up."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from turnhall.conformance.play import Step, described_examples
from turnhall.conformance.report import Report
from turnhall.conformance.snapshot import snapshot
from turnhall.conformance.twins import Table, copied
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.forms import Between
from turnhall.engine.rng import Rng

_JUNK: tuple[Any, ...] = (None, True, -1, 10**9, 0.5, "", "\x00?", [], [-1], [[]], {}, {"type": "?"})
_encode = msgspec.json.encode


class BadMove(Exception):
    """A step went wrong. If the game raised, that is the cause."""

    def __init__(self, problem: str, step: Step | None = None) -> None:
        super().__init__(problem)
        self.step = step


def near_misses(move: Any) -> Iterator[Any]:
    """Yield the move with one part changed. That keeps its type, and so reaches the game's own refusal."""
    if isinstance(move, dict):
        yield from (move | {key: other} for key, value in move.items() for other in near_misses(value))
    elif isinstance(move, list):
        yield from ([other, *move[1:]] for first in move[:1] for other in near_misses(first))
        yield move + move[:1]
    elif isinstance(move, bool):
        yield not move
    elif isinstance(move, int | float):
        yield from (move + 1, move - 1, move + 1000)
    elif isinstance(move, str):
        yield move + "?"


def fields_of(move: Any, path: tuple[Any, ...] = ()) -> dict[tuple[Any, ...], Any]:
    """Each plain value in a move, by its place. A text such as `play 7 as 9` has one for each word."""
    if isinstance(move, str) and len(words := re.split(r"[\s:,/=-]+", move)) > 1:
        move = words
    if not isinstance(move, dict | list):
        return {path: move}
    parts = move.items() if isinstance(move, dict) else enumerate(move)
    return {place: value for key, part in parts for place, value in fields_of(part, (*path, key)).items()}


class MoveProbe:
    """The checks of one match's moves. They raise BadMove, or whatever the game raises."""

    def __init__(self, table: Table, report: Report, rng: Rng) -> None:
        self._table = table
        self._report = report
        self._rng = rng
        self._seen: list[Any] = []

    def run(self) -> None:
        table = self._table
        anyone = self._rng.below(table.game.seats)
        if table.match.is_playing(anyone):
            self._try(Step("leave", (anyone,)), "a seat cannot leave")
        for seat in range(table.game.seats) if table.match.optional else ():
            self._check_optional(seat)
        if table.awaited:
            seat = self._rng.choice(table.awaited)
            self._check_legal(seat)
            self._check_illegal(seat)

    def _try(self, step: Step, problem: str) -> None:
        try:
            step.take(copied(self._table))
        except (Refused, GameFault) as error:
            raise BadMove(problem, step) from error

    def _check_optional(self, seat: int) -> None:
        table = self._table
        optional, listed = table.optional_moves(seat), table.moves(seat)
        if len(set(map(_encode, optional))) < len(optional):
            raise BadMove(f"seat {seat} is offered the same optional move twice")
        for move in optional:
            if move in listed or (seat in table.awaited and self._is_in_range(seat, move)):
                raise BadMove(
                    f"{move!r} is an optional move of seat {seat}, and also answers its prompt, "
                    "so play() cannot tell which is meant"
                )
        for move in self._rng.shuffled(optional)[:2]:
            self._try(Step("move", (seat, move)), "an optional move cannot be played")

    def _is_in_range(self, seat: int, move: Any) -> bool:
        return any(
            isinstance(one, Between) and one.fits(move) for one in self._table.game.described_moves(seat)
        )

    def _check_legal(self, seat: int) -> None:
        table, game = self._table, self._table.game
        listed = table.moves(seat)
        if len(set(map(_encode, listed))) < len(listed):
            raise BadMove(f"seat {seat} is offered the same move twice")
        for move in self._rng.shuffled(listed)[:2]:
            self._seen.append(move)
            self._try(Step("move", (seat, move)), "a listed move cannot be played")
        for move in described_examples(table, seat, self._rng):
            self._seen.append(move)
            self._try(Step("move", (seat, move)), "a described move cannot be played")
        for move in listed if table.match.stage.prompts[seat].free else ():
            if reason := game.refuse_move(seat, msgspec.convert(move, game.move_type)):
                raise BadMove(f"seat {seat} is offered {move!r}, which refuse_move refuses: {reason}")

    def _check_illegal(self, seat: int) -> None:
        table = self._table
        legal = set(map(_encode, [*table.moves(seat), *table.optional_moves(seat)]))
        is_open = table.match.stage.prompts[seat].free or table.forms(seat)
        misses = islice(near_misses(self._seen[-1]) if self._seen else (), 12)
        twin, refused = copied(table), []
        for move in (*_JUNK, *self._seen[-12:], *misses):
            if _encode(move) in legal:
                continue
            step = Step("move", (seat, move))
            try:
                step.take(twin)
            except Refused:
                refused.append(step)
            except GameFault as fault:
                raise BadMove("a move that is not listed was not refused", step) from fault
            else:
                typed = msgspec.convert(move, table.game.move_type)
                if not is_open and _encode(table.game.listed_form(typed)) not in legal:
                    raise BadMove(f"the unlisted move {move!r} of seat {seat} was accepted")
                twin = copied(table)
        self._report.refusals += len(refused)
        if self._changes_state(refused):  # A snapshot is slow, so all are tried at once first.
            culprit = next((step for step in refused if self._changes_state([step])), None)
            raise BadMove("a refused move changed the state", culprit)

    def _changes_state(self, refused: list[Step]) -> bool:
        twin = copied(self._table)
        before = snapshot(twin.game)
        for step in refused:
            with suppress(Refused):
                step.take(twin)
        return snapshot(twin.game) != before
