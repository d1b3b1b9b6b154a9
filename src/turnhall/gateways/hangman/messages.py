"""The wire's framing, its requests, and the replies that never vary."""

from typing import NamedTuple

TERMINATOR = b"\r\n\r\n"
MESSAGE_BYTES = 1024
"""The original client reads this much at a time, and takes each read as one message."""

_HEADER = "WISIELEC"
_FIELDS = {
    "ROOMLIST": (),
    "CREATE": ("NAME: ", "PASSWORD: "),
    "JOIN": ("NAME: ", "PASSWORD: "),
    "SETGAMEKEY": ("GAMEKEY: ",),
    "PLAY": ("LETTER: ",),
    "WANTNEXT": ("VALUE: ",),
    "CLOSED": (),
}


def message(*lines: str) -> bytes:
    return "\r\n".join((_HEADER, *lines)).encode() + TERMINATOR


GREETING = message("HELLO").removesuffix(TERMINATOR)

OK = message("200 OK")
START_GAME = message("STARTGAME")
NEXT_GAME = message("NEXTGAME")
END_GAME = message("END GAME")

# The spelling of each refusal is the protocol's, and clients tell them apart by it.
BAD_GREETING = BAD_ROOM = message("400 Bad request")
BAD_REQUEST = message("400 Bad Request")
WRONG_SESSION = message("401 Unauthorized")
WRONG_PASSWORD = message("401 UNAUTHORIZED")
NO_VOTE = message("401 Not Authoritated")
ROOM_FULL = message("408 Room is full")
NAME_TAKEN = message("409 Conflict")
NOT_ON = message("409 NOT ON")


class Command(NamedTuple):
    """A parsed request from the client."""

    session: str
    verb: str
    values: list[str] | None
    """This is None if the verb is unknown, or if its fields are not all there and in order."""


def parse(request: bytes) -> Command | None:
    """Parse any request after the greeting. Fields are found by position, so no value can pose as another."""
    try:
        header, session, verb, *lines = request.decode().split("\r\n")
    except ValueError:
        return None
    if header != _HEADER or not session.startswith("SESSIONID: "):
        return None
    labels, values = _FIELDS.get(verb), None
    if labels is not None and len(lines) == len(labels) and all(map(str.startswith, lines, labels)):
        values = list(map(str.removeprefix, lines, labels))
    return Command(session.removeprefix("SESSIONID: "), verb, values)
