"""Signs tokens as a server does, without its library."""

import hmac
import json
import time
from base64 import urlsafe_b64encode


def signed(claims, secret):
    def encoded(data):
        return urlsafe_b64encode(data).rstrip(b"=")

    text = b".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256", "typ": "JWT"}, claims))
    return (text + b"." + encoded(hmac.digest(secret.encode(), text, "sha256"))).decode()


TICKET_KEY = "a-key-that-only-the-site-and-the-hall-have"


def ticket(sub, name, key=TICKET_KEY, **claims):
    """What a site gives its user."""
    return signed({"sub": sub, "name": name, "exp": int(time.time()) + 300} | claims, key)
