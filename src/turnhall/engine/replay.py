"""A finished match, step by step, as one viewer saw it.

Every viewer has a frame at the same steps, so that a replay can change its viewer and keep its moment.
Between those, a viewer has an `aside` frame for news of its own, such as its sealed move.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from turnhall.engine.commands import Command, Move, Wake
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.engine.feed import Feed
from turnhall.engine.fingerprint import Fingerprint, check_fingerprint
from turnhall.engine.game import GameType
from turnhall.engine.log import Entry
from turnhall.engine.match import Match
from turnhall.engine.result import Result
from turnhall.engine.setup import Setup
from turnhall.engine.updates import NO_MOVES, Update

_encode = msgspec.json.Encoder().encode


class Note(msgspec.Struct):
    """The note that a seat gave with its move."""

    seat: int
    note: str


class Frame(msgspec.Struct, omit_defaults=True):
    """One step of a replay."""

    at: int
    update: Update
    secrets: msgspec.Raw
    notes: list[Note]
    """The reasons given with the moves since the last frame."""
    aside: bool = False
    """Whether other viewers may have no frame at this step."""


class Replay(msgspec.Struct, omit_defaults=True):
    """One page of a replay."""

    frames: list[msgspec.Raw]
    next: int | None = None
    """The `start` of the next page."""
    problem: str | None = None
    """Why the board cannot be shown, or not to the end."""


class Recording(NamedTuple):
    """A finished match, whose log is read only as far as it is needed."""

    setup: Setup
    result: Result | None
    fingerprints: Sequence[Fingerprint]
    entries_from: Callable[[int], Iterable[Entry]]


Bookmarks = dict[tuple[str, int], Match]
"""Matches as the latest pages left them, by seed and `next`. Without one, a page replays all before it."""
_BOOKMARKS = 4


def replay_frames(
    rules: GameType, recording: Recording, seat: int | None, start: int, page_bytes: int, bookmarks: Bookmarks
) -> Replay:
    """A frame for each step that all viewers share, or that was news to this one. `start` counts steps.

    A page on which the match does not play out as it did has no frames, since any of them may be false.
    """
    setup = recording.setup
    match = bookmarks.pop((setup.seed, start), None) or Match(rules, setup, "replay")
    feed, replay, notes = Feed(match, seat), Replay([]), []
    steps = _play_on(match, recording)
    try:
        for _ in islice(steps, 0 if match.begun else start):
            pass
        feed.skip_events()
        signs = _Signs.of(match) if match.begun else None
        for step, at, command in steps:
            if isinstance(command, Move) and command.note:
                notes.append(Note(command.seat, command.note))
            earlier, signs = signs, _Signs.of(match)
            shared = _is_shared(match, command, earlier, signs)
            if shared or step == start:
                update: Update | None = feed.current(0)
            else:
                update = feed.next(0) if match.only_for in (None, seat) else None
            if update:
                if update.prompt:
                    # Nobody can answer in a replay, and the moves may be many.
                    update.prompt.moves = update.prompt.forms = NO_MOVES
                update.optional = None
                frame = Frame(at, update, signs.secrets, notes, aside=not shared)
                replay.frames.append(msgspec.Raw(_encode(frame)))
                page_bytes, notes = page_bytes - len(replay.frames[-1]), []
            if page_bytes < 0 and match.result is None:
                replay.next = step + 1
                bookmarks[setup.seed, replay.next] = match
                for oldest in list(bookmarks)[:-_BOOKMARKS]:
                    bookmarks.pop(oldest, None)
                break
    except GameFault:
        replay.problem = "the game's code fails as it is replayed"
    except (Refused, RulesChanged):
        return Replay([], problem=str(RulesChanged.silently(setup.game)))
    return replay


class _Signs(NamedTuple):
    """What shows that a match has moved on, whoever is looking."""

    secrets: msgspec.Raw
    events: int
    prompts: int

    @classmethod
    def of(cls, match: Match) -> "_Signs":
        return cls(match.secrets(), len(match.stage.events), sum(match.stage.asked))


def _is_shared(match: Match, command: Command | None, earlier: _Signs | None, signs: _Signs) -> bool:
    """Every step is, but for a sealed move and the end of a wait that leaves the match waiting for moves."""
    if earlier is None or signs.secrets != earlier.secrets or match.result:
        return True
    if isinstance(command, Wake):
        return signs != earlier or match.stage.wait is not None
    return match.only_for is None


def _play_on(match: Match, recording: Recording) -> Iterator[tuple[int, int, Command | None]]:
    """Take the match through the rest of its log, and yield each step that is as it was played."""
    fingerprints = {fingerprint.step: fingerprint for fingerprint in recording.fingerprints}

    def check(step: int) -> None:
        if match.result not in (None, recording.result):
            raise RulesChanged
        check_fingerprint(match, fingerprints.get(step))

    if not match.begun:
        match.begin(0)
        check(0)
        yield 0, 0, None
    for step, (at, command) in enumerate(recording.entries_from(len(match.log)), len(match.log) + 1):
        match.apply(command, 0)  # This is refused if the match has ended sooner than it did.
        check(step)
        yield step, at, command
    if match.result is None:
        raise RulesChanged
