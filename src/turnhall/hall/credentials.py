"""Guests' tokens and rooms' passwords."""

import hashlib
import hmac
import secrets
import time
import unicodedata

import jwt

from turnhall import limits
from turnhall.engine.errors import Code, Refused

GUEST_SECONDS = 90 * 86_400


class GuestTokens:
    """A token carries the guest's id and name, signed, so a guest who is in no room costs no storage."""

    def __init__(self, secret: str) -> None:
        self._secret = secret

    def issue(self, player_id: str, name: str) -> str:
        claims = {"sub": player_id, "name": name, "aud": "guest", "exp": int(time.time()) + GUEST_SECONDS}
        return jwt.encode(claims, self._secret, "HS256")

    def redeem(self, token: str) -> tuple[str, str, str]:
        """The guest's id and name, and the token to use from now on: a new one once this is half spent."""
        try:
            claims = jwt.decode(token, self._secret, ["HS256"], audience="guest")
        except jwt.ExpiredSignatureError:
            raise Refused(Code.BAD_TOKEN, "this token has expired; say hello with a name") from None
        except jwt.InvalidTokenError:
            raise Refused(Code.BAD_TOKEN, "this server did not issue that token") from None
        if claims["exp"] - time.time() < GUEST_SECONDS / 2:
            token = self.issue(claims["sub"], claims["name"])
        return claims["sub"], claims["name"], token


def hash_room_password(password: str, salt: str | None = None) -> str:
    """A fast hash: joining must not stall the loop, and the password guards only a short-lived room."""
    if len(password) > limits.PASSWORD_CHARACTERS:
        raise Refused(Code.BAD_MESSAGE, f"a password has at most {limits.PASSWORD_CHARACTERS} characters")
    salt = salt or secrets.token_hex(16)
    digest = hashlib.blake2s(unicodedata.normalize("NFC", password).encode(), key=salt.encode())
    return f"{salt}:{digest.hexdigest()}"


def room_password_fits(password: str, stored: str) -> bool:
    return hmac.compare_digest(hash_room_password(password, stored.partition(":")[0]), stored)
