"""Rooms' codes, and the ids of players and matches."""

import re
import secrets
import time

# No vowels, so that no code spells a word, and no digit that looks like a letter.
_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ34679"
_PLACES = [len(_ALPHABET) ** place for place in range(5)]
_CODES = len(_ALPHABET) ** len(_PLACES)


def random_code() -> str:
    number = secrets.randbelow(_CODES)
    return "".join([_ALPHABET[number // place % len(_ALPHABET)] for place in _PLACES])


def as_code(typed: str) -> str:
    return typed.strip().upper()


def new_player_id() -> str:
    return secrets.token_hex(8)


def is_player_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{16}", text) is not None


def new_match_id() -> str:
    """Unguessable, as it is a private replay's link. The time in front keeps the store's index compact."""
    return f"{int(time.time()):08x}{secrets.token_hex(8)}"
