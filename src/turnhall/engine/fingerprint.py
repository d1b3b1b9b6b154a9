"""Notices that a stored match no longer plays out as it did.

A log holds only what the players did. If a game's code changes and its `version` does not, the same log
can deal other cards or give other scores. So a match keeps a few fingerprints, each a checksum of one
position: the scores, the legal moves and every view. Whoever replays the log compares them on the way.

A fingerprint also lists the names of the fields that it covered. A field that a view has gained since is
left out of the comparison, since showing more changes nothing about the play.
"""

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any
from zlib import crc32

import msgspec

from turnhall.engine.errors import Overrun, RulesChanged
from turnhall.engine.match import Match

_encode = msgspec.json.Encoder().encode
_FIELD = re.compile(rb'"([A-Za-z_]\w*)":')
_plain = partial(msgspec.to_builtins, str_keys=True, order="sorted")
"""The order of a view's fields, of a set or of the legal moves is no part of the rules."""
_STEPS_APART = 5_000
"""This is close enough for each page of a long replay to have a fingerprint near it."""


class Fingerprint(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One position of a match. It is stored by position, so a new field goes last and has a default."""

    step: int
    """How many entries the log had."""
    checksum: int
    fields: str
    """The names in the position's JSON objects, with spaces between them."""


def take_fingerprint(match: Match) -> Fingerprint | None:
    """None if the game fails to show its position, which is a fault only once somebody needs to see it.

    Raises Overrun if the game loops.
    """
    if (position := _position(match)) is None:
        return None
    fields = b" ".join(dict.fromkeys(_FIELD.findall(position)))
    return Fingerprint(len(match.log), crc32(position), fields.decode())


def with_fingerprint(kept: Sequence[Fingerprint], new: Fingerprint) -> list[Fingerprint]:
    """Keep the first, the latest, and one in every few thousand steps between them."""
    if kept and new.step <= kept[-1].step:
        return list(kept)
    superseded = len(kept) > 1 and kept[-1].step - kept[-2].step < _STEPS_APART
    return [*(kept[:-1] if superseded else kept), new]


def check_fingerprint(match: Match, stored: Fingerprint | None) -> None:
    """Raise RulesChanged unless the replayed match is in the position of the fingerprint, if there is one."""
    if stored is None:
        return
    try:
        position = _position(match)
    except Overrun:
        position = None
    if position is None or (
        crc32(position) != stored.checksum and crc32(_without_new_fields(position, stored)) != stored.checksum
    ):
        raise RulesChanged.silently(match.setup.game)


def _position(match: Match) -> bytes | None:
    if match.broken:
        return None
    game = match.game
    viewers = (None,) if match.one_view else (None, *range(match.setup.seats))
    try:
        moves = [
            (seat, sorted(map(_encode, _plain(list(game.moves(seat))))))
            for seat in sorted(match.stage.prompts)
        ]
        views = [_plain(game.view(seat)) for seat in viewers]
        listed = [(seat, msgspec.Raw(b"[%b]" % b",".join(texts))) for seat, texts in moves]
        return _encode((match.result and match.result.ranks, _scores(match), listed, views))
    except (Exception, SystemExit):
        return None


def _scores(match: Match) -> list[float] | None:
    """Some games can give their scores only at the end."""
    try:
        return [float(score) for score in (match.result.scores if match.result else match.game.scores())]
    except Exception:
        return None


def _without_new_fields(position: bytes, stored: Fingerprint) -> bytes:
    known = set(stored.fields.split())

    def keep_known(found: dict[str, Any]) -> dict[str, Any]:
        return {
            name: value
            for name, value in found.items()
            if name in known or not (name.isascii() and name.isidentifier())
        }

    return _encode(json.loads(position, object_hook=keep_known))
