"""Tickets: another site's signed word for who one of its users is.

A site's user is stored nowhere but in their rooms, matches and cups, as a guest is. Their id here is a keyed
hash of the site's id for them, so no ticket can name an account or a guest, and no id tells who is behind it.
An erased id is never used again, so a user who returns after an erasure gets the next id of a series.
"""

import hmac
import time
from base64 import urlsafe_b64encode
from typing import Annotated

import jwt
import msgspec
import regex

from turnhall import limits
from turnhall.common.user_text import clean_name
from turnhall.engine.errors import Code, Refused

AUDIENCE = "turnhall"


class Claims(msgspec.Struct):
    """What a ticket says. Other claims are ignored."""

    sub: Annotated[str, msgspec.Meta(min_length=1, max_length=limits.SITE_USER_CHARACTERS)]
    name: str
    exp: float
    nbf: float = 0
    aud: str | list[str] = AUDIENCE


def hs256_key(secret: str) -> jwt.PyJWK:
    return jwt.PyJWK({"kty": "oct", "k": urlsafe_b64encode(secret.encode()).decode()}, "HS256")


def site_user_id(hall_secret: str, site_user: str, erasures: int) -> str:
    """A user's id after so many erasures. The ticket key has no part in it, so the site can change that."""
    return _digest(hall_secret, "site user" + "+" * erasures, site_user)


class Tickets:
    """Reads the tickets that are signed with one key."""

    def __init__(self, key: str, hall_secret: str) -> None:
        self._key = hs256_key(key)
        self.key_id = _digest(hall_secret, "ticket key", key)
        """A token that was given for a ticket carries this, and so ends when the key is changed."""

    def read(self, ticket: str) -> Claims:
        claims, now = self._verified(ticket), time.time()
        if AUDIENCE not in ([claims.aud] if isinstance(claims.aud, str) else claims.aud):
            raise _refusal(f"is meant for something else: its `aud` is not {AUDIENCE!r}")
        if claims.exp + limits.TICKET_SKEW_SECONDS <= now:
            raise _refusal(f"has expired: its `exp` is {now - claims.exp:.4g} s behind this server's clock")
        if claims.exp - limits.TICKET_SKEW_SECONDS > now + limits.TICKET_SECONDS:
            raise _refusal(f"lives too long: its `exp`, in seconds, may be {limits.TICKET_SECONDS} ahead")
        if claims.nbf - limits.TICKET_SKEW_SECONDS > now:
            raise _refusal("is not valid yet: its `nbf` is ahead of this server's clock")
        if regex.search(r"\p{Cc}", claims.sub):
            raise _refusal("has a control character in its `sub`")
        try:
            claims.name = clean_name(_shortened(claims.name), "its `name`")
        except Refused as refusal:
            raise _refusal(f"has a bad name: {refusal.message}") from None
        return claims

    def _verified(self, ticket: str) -> Claims:
        if len(ticket) > limits.TICKET_CHARACTERS:
            raise _refusal(f"has more than {limits.TICKET_CHARACTERS} characters")
        try:
            return msgspec.json.decode(jwt.api_jws.decode(ticket, self._key, ["HS256"]), type=Claims)
        except jwt.InvalidSignatureError:
            raise _refusal("is not signed with this server's ticket key") from None
        except jwt.InvalidAlgorithmError:
            raise _refusal("is not signed with HS256") from None
        except msgspec.ValidationError as error:
            raise _refusal(f"has bad claims: {error}") from None
        except (jwt.InvalidTokenError, ValueError, RecursionError):
            raise _refusal("is not a JSON Web Token") from None


def _digest(hall_secret: str, purpose: str, text: str) -> str:
    return hmac.digest(hall_secret.encode(), f"{purpose}\0{text}".encode(), "sha256")[:8].hex()


def _shortened(name: str) -> str:
    """A user cannot choose another name here, so a long one is cut, between two whole letters."""
    name, kept = name.strip(), ""
    for letter in regex.findall(r"\X", name[: 2 * limits.NAME_CHARACTERS]):
        if len(kept + letter) > limits.NAME_CHARACTERS:
            break
        kept += letter
    return kept


def _refusal(problem: str) -> Refused:
    return Refused(Code.BAD_TOKEN, f"this ticket {problem}")
