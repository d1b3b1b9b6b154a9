"""A player's mistake and a game's own bug are different exceptions."""

from enum import StrEnum


class Code(StrEnum):
    """Why a request was refused, as it appears on the wire."""

    BAD_MESSAGE = "bad_message"
    BAD_OPTIONS = "bad_options"
    BAD_TOKEN = "bad_token"
    ILLEGAL_MOVE = "illegal_move"
    NAME_TAKEN = "name_taken"
    NO_SUCH_ACCOUNT = "no_such_account"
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
    """A request was turned down, and nothing changed."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class GameFault(Exception):
    """A game's code failed, and its match has been aborted. The cause is chained."""
