"""Rooms' codes and invitations, and the ids of players and matches."""

import hmac
import re
import secrets
import time

# No vowels, so that no code spells a word, and no digit that looks like a letter.
_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ34679"
_PLACES = [len(_ALPHABET) ** place for place in range(5)]
_CODES = len(_ALPHABET) ** len(_PLACES)
_SECRET_CHARACTERS = 16


def random_code() -> str:
    number = secrets.randbelow(_CODES)
    return "".join([_ALPHABET[number // place % len(_ALPHABET)] for place in _PLACES])


def new_room_secret() -> str:
    return "".join([secrets.choice(_ALPHABET) for _ in range(_SECRET_CHARACTERS)])


def as_code(typed: str) -> str:
    """The room's code, from a code or an invitation."""
    return typed.partition("-")[0].strip().upper()


def invitation_fits(typed: str, invitation: str | None) -> bool:
    return invitation is not None and hmac.compare_digest(typed.strip().upper().encode(), invitation.encode())


def new_player_id() -> str:
    return secrets.token_hex(8)


def is_player_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{16}", text) is not None


def new_match_id() -> str:
    """Unguessable, as it is a private replay's link. The time in front keeps the store's index compact."""
    return f"{int(time.time()):08x}{secrets.token_hex(8)}"


def new_seed() -> str:
    """A match's seed has 256 bits, so that no player can work the deal out from what they see."""
    return secrets.token_hex(32)
