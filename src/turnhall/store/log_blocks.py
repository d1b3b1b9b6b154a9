"""A finished log as compressed blocks, each of which can be read without the others.

Deflate alone gets the JSON of a log down to about a quarter. Most of what is left is times and prompt
numbers, which never repeat. So a block holds each field of its moves as a column of its own, with those
two as differences, which do repeat. Moves that are a few words over and over are numbered.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import sub
from typing import Any

import msgspec
from msgspec.structs import astuple

from turnhall.engine.commands import Command, Move
from turnhall.engine.log import Entry, read_log

BLOCK_BYTES = 64 * 1024
"""Of JSON. No other thread runs while a block is decoded, which takes about a millisecond."""

_COLUMNS, _JSON = b"c", b"j"
_MOVE = Move.__struct_fields__.index("move")
_HEADERLESS = -15
_OWN_CODE_BYTES = 100
"""A column of this size is worth a Huffman code of its own."""
_BETWEEN_ENTRIES = re.compile(rb',(?=\[\d+,\["[a-z])')
_SKIP_BYTES = 4096

_split = msgspec.json.Decoder(list[msgspec.Raw]).decode
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_unpack_column = msgspec.msgpack.Decoder(list[Any]).decode
_unpack_others = msgspec.msgpack.Decoder(list[tuple[int, Command]]).decode


def split_log(parts: Iterable[bytes | memoryview]) -> Iterator[tuple[int, bytes]]:
    """Takes the JSON between a log's brackets, cut anywhere. Yields short logs, each after its length."""
    rest = b""
    for part in parts:
        text, start, search_from = rest + part if rest else part, 0, BLOCK_BYTES
        while comma := _BETWEEN_ENTRIES.search(text, search_from):
            piece = b"".join((b"[", text[start : comma.start()], b"]"))
            try:
                length = len(_split(piece))
            except msgspec.DecodeError:  # the comma is within a move that looks like a log
                search_from = comma.end() + _SKIP_BYTES
                continue
            yield length, piece
            start, search_from = comma.end(), comma.end() + BLOCK_BYTES
        rest = bytes(text[start:])
    if rest:
        piece = b"[%b]" % rest
        yield len(_split(piece)), piece


def pieces_of(log: msgspec.Raw) -> Iterator[tuple[int, bytes]]:
    return split_log([memoryview(log)[1:-1]])


def join_log(pieces: Iterable[bytes]) -> msgspec.Raw:
    return msgspec.Raw(b"[%b]" % b",".join([piece[1:-1] for piece in pieces]))


def pack_block(log: bytes) -> bytes:
    try:
        columns = _columns_of(read_log(log))
        head = bytes([0x90 + len(columns)])  # MessagePack's mark for a short array
        return _COLUMNS + deflate([head, *map(_pack, columns)])
    except (OverflowError, msgspec.DecodeError):  # JSON has numbers that MessagePack lacks
        return _JSON + deflate([log])


def unpack_block(block: bytes) -> list[Entry]:
    text = inflate(block[1:])
    if block.startswith(_JSON):
        return read_log(text)
    others, *packed = _unpack(text)
    words, gaps, *fields = map(_unpack_column, packed)
    if words:
        fields[_MOVE] = [words[number] for number in fields[_MOVE]]
    commands: list[Command] = []
    prompts: dict[int, int] = {}
    for seat, step, *rest in zip(*fields, strict=True):
        prompts[seat] = prompt = prompts.get(seat, 0) + step
        commands.append(Move(seat, prompt, *rest))
    for position, command in _unpack_others(others):
        commands.insert(position, command)
    return list(zip(accumulate(gaps), commands, strict=True))


def _columns_of(entries: list[Entry]) -> list[Sequence[Any]]:
    times = [at for at, _ in entries]
    moves, others = [], []
    prompts: dict[int, int] = {}
    for position, (_, command) in enumerate(entries):
        if type(command) is Move:
            seat, prompt = command.seat, command.prompt
            command.prompt, prompts[seat] = prompt - prompts.get(seat, 0), prompt
            moves.append(astuple(command))
        else:
            others.append((position, command))
    fields: list[Sequence[Any]] = list(zip(*moves, strict=True))
    if words := _recurring_words(fields[_MOVE]) if fields else {}:
        fields[_MOVE] = [words[move] for move in fields[_MOVE]]
    return [others, list(words), list(map(sub, times, [0, *times])), *fields]


def _recurring_words(moves: Sequence[Any]) -> dict[str, int]:
    words = dict.fromkeys(moves) if set(map(type, moves)) == {str} else {}
    return {word: number for number, word in enumerate(words)} if 4 * len(words) < len(moves) else {}


def deflate(parts: Sequence[bytes], dictionary: bytes = b"") -> bytes:
    strategy = zlib.Z_DEFAULT_STRATEGY if dictionary else zlib.Z_FILTERED  # which suits small numbers
    compressor, packed = zlib.compressobj(wbits=_HEADERLESS, strategy=strategy, zdict=dictionary), []
    for part in parts[:-1]:
        packed.append(compressor.compress(part))
        if len(part) >= _OWN_CODE_BYTES:
            packed.append(compressor.flush(zlib.Z_BLOCK))
    return b"".join([*packed, compressor.compress(parts[-1]), compressor.flush()])


def inflate(packed: bytes, dictionary: bytes = b"") -> bytes:
    return zlib.decompressobj(_HEADERLESS, dictionary).decompress(packed)
