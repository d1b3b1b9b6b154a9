"""Packs a finished log into compressed blocks, each of which can be read without the others.

Deflate alone gets the JSON of a log down to about a quarter. Most of what is left is times and prompt
numbers, which never repeat. So a block holds each field of its moves as a column of its own, and stores
those two as differences, which do repeat. Where the moves are a few words over and over, as directions are,
the words are listed once and the column holds their numbers.

A block's first byte gives its form. The usual form is a MessagePack array of columns: the commands that are
not moves, the words, the gaps between times, and then the fields of the moves. A log that does not fit this
form is stored as compressed JSON.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from operator import sub
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple

from turnhall.engine.commands import Command, Move
from turnhall.engine.log import Entry, read_log

T = TypeVar("T")

_BLOCK_BYTES = 64 * 1024
"""How much JSON goes into a block. No other thread runs in the millisecond that it takes to decode one."""
_COLUMNS, _JSON = b"c", b"j"
_MOVE = Move.__struct_fields__.index("move")
_HEADERLESS = -15
_SHORT_BYTES = 1024
_OWN_CODE_BYTES = 100
"""A column of this size compresses better with a Huffman code of its own."""

raw_entries = msgspec.json.Decoder(list[msgspec.Raw]).decode
_unpack_columns = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_unpack_column = msgspec.msgpack.Decoder(list[Any]).decode
_unpack_others = msgspec.msgpack.Decoder(list[tuple[int, Command]]).decode


def in_batches(items: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Groups the items in order. A batch ends with the item that brings its size to the limit."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def split_log(log: msgspec.Raw) -> Iterator[bytes]:
    """Cuts a log into short logs. Most are short already, and so need not be read."""
    if len(log) < _BLOCK_BYTES:
        yield bytes(log)
        return
    for entries in in_batches(raw_entries(log), len, _BLOCK_BYTES):
        yield b"[%b]" % b",".join(entries)


def join_log(pieces: Iterable[bytes]) -> msgspec.Raw:
    """Joins logs into one. None may be empty, unless it is the only one."""
    return msgspec.Raw(b"[%b]" % b",".join([piece[1:-1] for piece in pieces]))


def pack_block(log: bytes) -> tuple[int, bytes]:
    """Returns the number of entries, and their block."""
    try:
        entries = read_log(log)
        columns = _columns_of(entries)
        head = bytes([0x90 + len(columns)])  # This is how MessagePack begins a short array.
        return len(entries), _COLUMNS + deflate([head, *map(msgspec.msgpack.encode, columns)])
    except (OverflowError, msgspec.DecodeError):  # MessagePack has no integers beyond 64 bits.
        return len(raw_entries(log)), _JSON + deflate([log])


def unpack_block(block: bytes) -> list[Entry]:
    text = inflate(block[1:])
    if block.startswith(_JSON):
        return read_log(text)
    others, *packed = _unpack_columns(text)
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
    """Numbers the distinct moves, if all are strings and they recur often enough to gain by it."""
    words = dict.fromkeys(moves) if set(map(type, moves)) == {str} else {}
    return {word: number for number, word in enumerate(words)} if 4 * len(words) < len(moves) else {}


def deflate(parts: Sequence[bytes], dictionary: bytes = b"") -> bytes:
    """Compresses the parts as one stream. Only text has a dictionary, and Z_FILTERED suits numbers."""
    strategy = zlib.Z_DEFAULT_STRATEGY if dictionary else zlib.Z_FILTERED
    # Setting up zlib's usual tables for a short text would push the server's own data out of the cache.
    window, memory = (_HEADERLESS, 8) if sum(map(len, parts)) > _SHORT_BYTES else (-12, 4)
    compressor = zlib.compressobj(wbits=window, memLevel=memory, strategy=strategy, zdict=dictionary)
    packed = []
    for part in parts[:-1]:
        packed.append(compressor.compress(part))
        if len(part) >= _OWN_CODE_BYTES:
            packed.append(compressor.flush(zlib.Z_BLOCK))
    return b"".join([*packed, compressor.compress(parts[-1]), compressor.flush()])


def inflate(packed: bytes, dictionary: bytes = b"") -> bytes:
    return zlib.decompressobj(_HEADERLESS, dictionary).decompress(packed)
