"""What a client may send."""

from typing import get_args

import msgspec

from turnhall import limits
from turnhall.engine.errors import Code, Refused


class _Message(msgspec.Struct, tag_field="type", rename="camel"):
    """The base of the messages, which are told apart by `type`."""


class DoEnter(_Message, tag="DO_ENTER"):
    """Enters the room under a name, or takes a seat back with its token."""

    name: str | None = None
    token: str | None = None


class SetReady(_Message, tag="SET_READY"):
    """Says whether the player is ready for the next game."""

    ready: bool


class FinishSelection(_Message, tag="FINISH_SELECTION"):
    """Chooses the deck in the lobby, or chooses cards in a turn."""

    selected_indexes: list[int | None]
    """A page may leave a null in the place of every card that is not selected."""
    turn: int | None = None

    @property
    def selection(self) -> list[int]:
        return sorted(index for index in self.selected_indexes if index is not None)


class RestartGame(_Message, tag="RESTART_GAME"):
    """Starts a game with the last deck, if the sender is the host."""


class ConfirmActionEnd(_Message, tag="CONFIRM_ACTION_END"):
    """Confirms the end of a night turn."""

    turn: int | None = None


class Vote(_Message, tag="VOTE"):
    """Votes for the player in this seat."""

    index: int


class ReturnToLobby(_Message, tag="RETURN_TO_LOBBY"):
    """Asks for the lobby after the result."""


Message = DoEnter | SetReady | FinishSelection | RestartGame | ConfirmActionEnd | Vote | ReturnToLobby

_decode = msgspec.json.Decoder(Message).decode
_TYPES = ", ".join(message.__struct_config__.tag for message in get_args(Message))


def parse(text: bytes) -> Message | Refused:
    if len(text) > limits.WIRE_REQUEST_BYTES:
        return TOO_LONG_OR_BINARY
    try:
        message: Message = _decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        unknown_type = str(error).endswith("`$.type`")
        return Refused(Code.BAD_MESSAGE, f"type must be one of {_TYPES}" if unknown_type else str(error))
    return message


TOO_LONG_OR_BINARY = Refused(
    Code.BAD_MESSAGE, f"a message is JSON in a text frame of at most {limits.WIRE_REQUEST_BYTES} bytes"
)
