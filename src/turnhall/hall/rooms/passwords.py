"""Rooms' passwords."""

import hashlib
import hmac
import secrets
import unicodedata

from turnhall import limits
from turnhall.engine.errors import Code, Refused


def hash_room_password(password: str, salt: str | None = None) -> str:
    """The hash is fast, since joining must not stall play. Whoever can read it has the server's keys too."""
    if len(password) > limits.PASSWORD_CHARACTERS:
        raise Refused(Code.BAD_MESSAGE, f"a password has at most {limits.PASSWORD_CHARACTERS} characters")
    salt = salt or secrets.token_hex(16)
    digest = hashlib.blake2s(unicodedata.normalize("NFC", password).encode(), key=salt.encode())
    return f"{salt}:{digest.hexdigest()}"


def room_password_fits(password: str, stored: str) -> bool:
    return hmac.compare_digest(hash_room_password(password, stored.partition(":")[0]), stored)
