"""A player's mistake and a game's own bug are different exceptions."""

from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """Why a request was refused, as it appears on the wire."""

    BAD_MESSAGE = "bad_message"
    BAD_OPTIONS = "bad_options"
    BAD_TOKEN = "bad_token"
    ILLEGAL_MOVE = "illegal_move"
    NAME_TAKEN = "name_taken"
    NO_SUCH_ACCOUNT = "no_such_account"
    NO_SUCH_ASSIGNMENT = "no_such_assignment"
    NO_SUCH_GAME = "no_such_game"
    NO_SUCH_ROOM = "no_such_room"
    NO_SUCH_TOURNAMENT = "no_such_tournament"
    NOT_ALLOWED = "not_allowed"
    OVER_LIMIT = "over_limit"
    PAUSED = "paused"
    RATE_LIMITED = "rate_limited"
    REPLACED = "replaced"
    ROOM_FULL = "room_full"
    SERVER_ERROR = "server_error"
    STALE_PROMPT = "stale_prompt"
    UNAVAILABLE = "unavailable"
    WRONG_PASSWORD = "wrong_password"


class Refused(Exception):
    """A request was turned down, and nothing changed.

    `cause` is finer than `code`. It is given where a person may meet the refusal and the code does not tell
    them what to do, so that a page can say it in their language.
    """

    def __init__(self, code: Code, message: str, cause: str | None = None) -> None:
        super().__init__(code, message, cause)
        self.code = code
        self.message = message
        self.cause = cause

    def __str__(self) -> str:
        return self.message


class Refusal(Exception):
    """The engine's own refusal, with a code and a message, on its way to becoming a Refused.

    It is a type apart because a Refused that a game raises, perhaps halfway through a move, is a fault.
    """


class GameFault(Exception):
    """A game's code failed, and its match has been aborted. The cause is chained."""


class Overrun(BaseException):
    """Raised inside a game's code that has run for too long. The game's `except Exception` lets it pass."""

    def __str__(self) -> str:
        return "the game's code ran for too long, and was stopped here"


GAME_ERRORS = (Exception, Overrun, SystemExit)
"""All that a game's code can raise which must cost only its own match."""


class RulesChanged(Exception):
    """The installed rules cannot play a stored match as it was played. The message is fit for its players."""

    @classmethod
    def missing(cls, game: str) -> Self:
        return cls(f"{game} is not installed on this server, or cannot be loaded")

    @classmethod
    def to_version(cls, game: str, stored: int, installed: int) -> Self:
        return cls(
            f"this match of {game} began with version {stored} of the rules, which are now {installed}"
        )

    @classmethod
    def silently(cls, game: str) -> Self:
        return cls(f"the code of {game} has changed, and this match no longer plays out as it did")
