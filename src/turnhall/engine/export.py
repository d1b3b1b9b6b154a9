"""A finished match as a file: all that is needed to replay it, in the form that the HTTP API gives."""

from typing import Any

import msgspec

from turnhall.engine.fingerprint import Fingerprint
from turnhall.engine.result import Result
from turnhall.engine.setup import Setup


class Named(msgspec.Struct):
    """A player, as far as an exported match needs one."""

    name: str


class ExportedMatch(msgspec.Struct):
    """A finished match as the API gives it, which is enough to replay it."""

    players: list[Named]
    result: Result
    setup: Setup
    log: list[dict[str, Any]]
    id: str = ""
    fingerprints: list[Fingerprint] = []
