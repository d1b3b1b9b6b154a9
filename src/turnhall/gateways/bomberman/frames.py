"""The text frame: a picture of the board, and a score table.

Every viewer of a round is sent the same view, one straight after another, so small caches keyed by
that view make each frame once.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import msgspec

from turnhall.engine.updates import Update
from turnhall.games.bomberman.views import BombermanView, PlayerView
from turnhall.protocol.replies import RoomState
from turnhall.room.names import IsTaken, distinct_names

SEPARATORS = ",;"
"""These separate the fields of a score row, so no name on this wire may hold one."""

_CLEAR_SCREEN = "\x1b[H\x1b[2J"
_RULE = "*" * 59
_WITHOUT_SEPARATORS = str.maketrans(dict.fromkeys(SEPARATORS, "_"))


class _Event(msgspec.Struct, gc=False):
    """Reads only the type of an event."""

    type: str


_decode_events = msgspec.json.Decoder(list[_Event]).decode
_decode_view = msgspec.json.Decoder(BombermanView).decode


class Picture(NamedTuple):
    """The board at one moment, ready to be written as a frame or on the console."""

    heading: str
    """Which game and round it is."""
    rows: list[bytearray]
    """Each row has one symbol for each cell."""
    players: dict[int, PlayerView]
    """The players who are present, by seat, with the fox first."""


class Caption(NamedTuple):
    """What a frame says that is not in the view."""

    names: tuple[str, ...]
    move_seconds: float


def event_types(update: Update) -> list[str]:
    return [event.type for event in _decode_events(update.events)]


def moments(events: list[str]) -> Iterator[bool]:
    """Yield once for each frame that these events call for: True if it shows the end of a round."""
    return (event == "round_ended" for event in events if event in ("round_ended", "game_began"))


def _without_separators(name: str) -> str:
    return name.translate(_WITHOUT_SEPARATORS)


def wire_names(room: RoomState, is_taken: IsTaken) -> dict[str, str]:
    return distinct_names({member.id: member.name for member in room.members}, is_taken, _without_separators)


def caption_of(room: RoomState, is_taken: IsTaken) -> Caption:
    names, seats = wire_names(room, is_taken), room.match.players if room.match else ()
    # One who has just left the room may still be on a board that was drawn before.
    by_seat = (names.get(player.id) or _without_separators(player.name) for player in seats)
    return Caption(tuple(by_seat), room.options["move_seconds"])


@lru_cache(maxsize=8)
def picture(view_json: bytes, round_ended: bool) -> Picture:
    """Draw the board as the last round left it, or else as the round being played finds it."""
    view = _decode_view(view_json)
    last = view.last if round_ended else None
    moment = last or view
    rows = [bytearray(row, "ascii") for row in view.map]
    seats = sorted(range(len(view.players)), key=lambda seat: seat != moment.fox)
    players = {seat: view.players[seat] for seat in seats if view.players[seat].present}
    for bomb in view.bombs:
        rows[bomb.y][bomb.x] = ord("B")
    for seat, player in players.items():
        shared = rows[player.y][player.x] in b"fpP"
        rows[player.y][player.x] = ord("P" if shared else "f" if seat == moment.fox else "p")
    for x, y in last.blasts if last else ():
        rows[y][x] = ord("*")
    return Picture(f"game:{moment.game}/{view.games},round:{moment.round}/{view.rounds}", rows, players)


@lru_cache(maxsize=8)
def frame(view_json: bytes, round_ended: bool, caption: Caption) -> bytes:
    """Write a frame as spectators get it."""
    shown = picture(view_json, round_ended)
    size = f"x{len(shown.rows[0]):02}y{len(shown.rows):02}"
    cells = b"".join(row.replace(b"", b"|")[1:] + b"\n" for row in shown.rows).decode()
    scores = "".join(
        f"name:{caption.names[seat]},score:{player.score},x:{player.x},y:{player.y};\n"
        for seat, player in shown.players.items()
    )
    return (
        f"{_CLEAR_SCREEN}{_RULE}\n\n"
        f"{shown.heading},players:{len(shown.players)},mapsize:{size},timeout:{caption.move_seconds:.2f}s,\n\n"
        f"map:\n{cells}\nscoretable:\n{scores}/scoretable\n{_RULE}\n"
    ).encode()


def with_length(text: bytes) -> bytes:
    """Put the frame's length before it, as players get it."""
    return b"messageLength:%d%b" % (len(text), text)
