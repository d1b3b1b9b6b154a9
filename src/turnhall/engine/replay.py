"""A finished match, step by step, as one viewer saw it."""

from collections.abc import Sequence
from itertools import chain, islice

import msgspec

from turnhall.engine.commands import Move
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.feed import Feed
from turnhall.engine.game import GameType
from turnhall.engine.log import Entry
from turnhall.engine.match import Match
from turnhall.engine.setup import Setup
from turnhall.engine.updates import NO_MOVES, Update

_encode = msgspec.json.Encoder().encode


class Remark(msgspec.Struct):
    seat: int
    note: str


class Frame(msgspec.Struct):
    at: int
    update: Update
    secrets: msgspec.Raw
    notes: list[Remark]
    """The reasons given with the moves since the last frame."""


class Replay(msgspec.Struct, omit_defaults=True):
    frames: list[msgspec.Raw]
    next: int | None = None
    """The `start` of the next page."""
    problem: str | None = None
    """Why the board cannot be shown, or not to the end."""


Bookmarks = dict[tuple[str, int], Match]
"""Matches as the latest pages left them, by seed and `next`. Without one, a page replays all before it."""
_BOOKMARKS = 4


def replay_frames(
    rules: GameType | None,
    setup: Setup,
    log: Sequence[Entry],
    seat: int | None,
    start: int,
    page_bytes: int,
    bookmarks: Bookmarks,
) -> Replay:
    """A frame for each step that changed what the viewer saw, or the secrets. `start` counts steps."""
    if rules is None:
        return Replay([], problem=f"{setup.game} is not installed on this server")
    if rules.version != setup.version:
        return Replay(
            [],
            problem=f"it was played by version {setup.version} of the rules, which are now {rules.version}",
        )
    marked = bookmarks.pop((setup.seed, start), None)
    match = marked or Match(rules, setup, "replay")
    feed, replay, notes, secrets = Feed(match, seat), Replay([]), [], msgspec.Raw()
    try:
        if marked:
            feed.skip_events()
        else:
            match.begin(0)
        for step, (at, command) in islice(enumerate(chain([(0, None)], log)), start if marked else 0, None):
            if command is not None:
                match.apply(command, 0)
            if step < start:
                feed.skip_events()
                continue
            if isinstance(command, Move) and command.note:
                notes.append(Remark(command.seat, command.note))
            earlier, secrets = secrets, match.secrets()
            if match.only_for not in (None, seat) and secrets == earlier:
                continue
            if update := feed.current(0) if secrets != earlier else feed.next(0):
                if update.prompt:
                    update.prompt.moves = NO_MOVES  # nobody can answer, and they may be many
                replay.frames.append(msgspec.Raw(_encode(Frame(at, update, secrets, notes))))
                page_bytes, notes = page_bytes - len(replay.frames[-1]), []
            if page_bytes < 0 and step < len(log):
                replay.next = step + 1
                bookmarks[setup.seed, replay.next] = match
                for oldest in list(bookmarks)[:-_BOOKMARKS]:
                    bookmarks.pop(oldest, None)
                break
    except (GameFault, Refused):
        replay.problem = "the game's code fails as it is replayed"
    return replay
