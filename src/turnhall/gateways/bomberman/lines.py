"""What a player's line means."""

from string import digits
from typing import NamedTuple

from turnhall.games.bomberman.moves import DIRECTIONS, IDLE, LAY
from turnhall.gateways.bomberman.frames import SEPARATORS

QUIT = b"q"
RENAME = b"name:"


class Order(NamedTuple):
    """The move that a line stands for, and what else the player is sent because of that line."""

    move: str
    complaint: bytes = b""
    """This says what was wrong with the line, and is sent after the round's frame."""
    extra_frame: bool = False


def read_order(line: bytes) -> Order:
    """Read a line. Even a wrong one counts as some move."""
    text = line.decode(errors="replace")
    if text in DIRECTIONS or text == LAY:
        return Order(text)
    if text in ("n", "l"):
        return Order(IDLE, extra_frame=True)
    if not text.startswith(LAY):
        return Order(IDLE, b"E: unknown command\n")
    if len(text) == 2:
        return Order(LAY, b"E: incomplete bomb command.\n")
    if text[1] not in digits:
        return Order(LAY, f"E: invalid distance {text[1]}.\n".encode())
    if text[2] not in DIRECTIONS:
        return Order(LAY, f"E: invalid direction {text[2]}. Must be in [wasd].\n".encode())
    return Order(text[:3])


def read_name(line: bytes) -> str | None:
    """Return the name that a rename asks for, if this wire can carry it. The hall judges its length."""
    name = line.removeprefix(RENAME).decode(errors="surrogateescape")
    return name if name.isprintable() and set(name).isdisjoint(SEPARATORS) else None
