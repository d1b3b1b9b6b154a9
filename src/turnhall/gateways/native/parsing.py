"""Turns the text of a frame into requests. Whatever is wrong with one becomes a refusal that says so."""

from typing import NamedTuple, final, get_args

import msgspec

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.protocol.nesting import TOO_DEEP, is_too_deep
from turnhall.protocol.requests import Move, NativeRequest, Ref, Request


@final
class Malformed(NamedTuple):
    """A request that could not be parsed, with the refusal to send and the `ref` if it had one."""

    refusal: Refused
    ref: Ref = None


Parsed = Request | Malformed


class _WithRef(msgspec.Struct):
    """Reads only the `ref` of a request that is otherwise malformed."""

    ref: Ref = None


_decode_any = msgspec.json.Decoder(NativeRequest | list[NativeRequest]).decode
_decode_one = msgspec.json.Decoder(NativeRequest).decode
_decode_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_decode_ref = msgspec.json.Decoder(_WithRef).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_SHORTEST_DEEP_MOVE = len('{"type":"move","match":"","prompt":0,"move":}' + "[]" * limits.JSON_DEPTH)
_TYPES = ", ".join(request.__struct_config__.tag for request in get_args(NativeRequest))


def parse(text: bytes) -> Parsed | list[Parsed]:
    """Parse one frame. If it holds a batch, the result is a list."""
    try:
        parsed: Request | list[Parsed] = _decode_any(text)
    except _UNREADABLE:
        return _parse_singly(text)
    if len(text) < _SHORTEST_DEEP_MOVE and type(parsed) is Move:
        return parsed
    if not isinstance(parsed, list):
        return _parse_singly(text) if is_too_deep(text) else parsed
    if is_too_deep(text, siblings=len(parsed), wrapping=1):
        return _parse_singly(text)
    return parsed if len(parsed) <= limits.BATCH_REQUESTS else _TOO_MANY


def _parse_singly(text: bytes) -> Parsed | list[Parsed]:
    """Parse each request by itself, so that a bad one in a batch does not spoil the others."""
    try:
        items = _decode_items(text)
    except _UNREADABLE:
        return _parse_one(msgspec.Raw(text))
    return [_parse_one(item) for item in items] if len(items) <= limits.BATCH_REQUESTS else _TOO_MANY


def _parse_one(text: msgspec.Raw) -> Parsed:
    if is_too_deep(bytes(text)):
        return malformed(f"the message is {TOO_DEEP}", _ref_of(text))
    try:
        request: Request = _decode_one(text)
    except _UNREADABLE as error:
        ref = _ref_of(text)
        if str(error).startswith("Invalid value") and str(error).endswith("`$.type`"):
            return malformed(f"unknown type; there are: {_TYPES}", ref)
        return malformed(f"{error!s:.200}", ref)
    return request


def _ref_of(text: msgspec.Raw) -> Ref:
    try:
        return _decode_ref(text).ref
    except _UNREADABLE:
        return None


def malformed(problem: str, ref: Ref = None) -> Malformed:
    return Malformed(Refused(Code.BAD_MESSAGE, problem), ref)


_TOO_MANY = malformed(f"a batch holds at most {limits.BATCH_REQUESTS} requests")
