"""The two forms of a row of `finished_matches`, and how each is read a part at a time.

In a packed row, `summary` is a line with the players' ids, which SQL can search, and then the summary,
compressed. `record` is the record without its log, compressed too. `log` is blocks, one after another, and
`blocks` says how many entries and bytes each has.

A plain row has the summary and the whole record as JSON, and NULL for `blocks` and `log`. Such rows are of
older formats, and are left as they are so that an upgrade is quick.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import msgspec

from turnhall.engine.log import Entry, encode_entry, read_log
from turnhall.store.log_blocks import (
    deflate,
    inflate,
    join_log,
    pack_block,
    pieces_of,
    split_log,
    unpack_block,
)
from turnhall.store.records import MatchRecord, MatchSummary, StoreError

ReadPart = Callable[[int, int], bytes]
"""Reads so many bytes of one value, from an offset: `read(offset, size)`."""

_NO_LOG = msgspec.Raw(b"[]")
_FIRST_READ_BYTES = 128 * 1024
_LONGEST_READ_BYTES = 8 * 1024 * 1024
# Text that is likely to occur, to prime the compression of values that are too short to repeat themselves.
# It has no meaning here, and any other text is stored as well. To change it would break every packed row.
_USUAL_SUMMARY = (
    b',"ending":"abandoned","aborted","reason":"move_cap"," bot 1","bot":"strong","random","fleeting":true}'
    b',"tournament":"{"id":"","game":"","players":[{"id":"","name":""},{"id":""}],"started":1,"ended":1'
    b',"result":{"ranks":[2,1],"scores":[0,1]}}'
)
_USUAL_RECORD = (
    b"deck roles warnings steps phase step called for_copy dealt acting actions vote shot reveal final "
    b"dealt_centre centre copied votes shots dead winners teams history seat role kind targets seen swapped "
    b"position hand hand_sizes top type color value under demand colors count pile turn taken previous "
    b"last_move cards out left status mask lives guessed wrong setter secret solution boards board turn "
    b'"deck":null,"rules":"notes","step_seconds":2.0,"confirm_seconds":0.0,"day_seconds":5.0'
    b'"rules":"contest""side":4,"faces":null"setter":"server","lives":10,"language":"en"},"drawn":"'
    b',"ranks scores game games round rounds fox map players x y score reach stock stun hat present bombs '
    b'last blasts sealed"]]}{"summary":,"room":"","listed":true,"setup":{"game":"","version":1,"seats":2,'
    b'"options":{"move_seconds":0.5,"min_round_seconds":0.0,"rounds":200,"width":20,"height":20,'
    b'"fuse_rounds":5,"stun_rounds":5,"hat_rounds":30},"seed":"'
    b'"},"log":[],"illegal":[0,0,0,0],"fingerprints":[[0,'
)

_encode = msgspec.json.Encoder().encode
_decode_match = msgspec.json.Decoder(MatchRecord).decode
_decode_summary = msgspec.json.Decoder(MatchSummary).decode
_encode_sizes = msgspec.msgpack.Encoder().encode
_decode_sizes = msgspec.msgpack.Decoder(list[tuple[int, int]]).decode


def pack_match(match: MatchRecord) -> tuple[bytes, bytes, bytes, bytes]:
    """The columns `summary`, `record`, `blocks` and `log`."""
    seats, text = _encode([player.id for player in match.summary.players]), _encode(match.summary)
    summary = b"%b\n%b" % (seats, deflate([text], _USUAL_SUMMARY + seats))
    record = deflate([_encode(msgspec.structs.replace(match, log=_NO_LOG))], _USUAL_RECORD + text)
    blocks = [(length, pack_block(piece)) for length, piece in pieces_of(match.log)]
    sizes = _encode_sizes([(length, len(block)) for length, block in blocks])
    return summary, record, sizes, b"".join([block for _, block in blocks])


def unpack_match(summary: bytes, record: bytes, blocks: bytes | None, log: bytes) -> MatchRecord:
    """From the same columns, of a row of either form."""
    with _minding_damage():
        if blocks is None:
            return _decode_match(record)
        match = _unpack_record(summary, record)
        offsets = pairwise(accumulate([size for _, size in _decode_sizes(blocks)], initial=0))
        match.log = join_log(encode_entry(unpack_block(log[start:end])) for start, end in offsets)
        return match


def _unpack_record(summary: bytes, record: bytes) -> MatchRecord:
    return _decode_match(inflate(record, _USUAL_RECORD + _summary_text(summary)))


def unpack_summary(summary: bytes) -> MatchSummary:
    """Of a row of either form."""
    with _minding_damage():
        return _decode_summary(summary if summary.startswith(b"{") else _summary_text(summary))


def _summary_text(summary: bytes) -> bytes:
    seats, _, packed = summary.partition(b"\n")
    return inflate(packed, _USUAL_SUMMARY + seats)


class PackedMatch:
    """The StoredMatch of a packed row."""

    def __init__(self, summary: bytes, record: bytes, blocks: bytes, read_log_part: ReadPart) -> None:
        with _minding_damage():
            self.record = _unpack_record(summary, record)
            self._sizes = _decode_sizes(blocks)
        self.length = sum([length for length, _ in self._sizes])
        self._read = read_log_part

    def entries(self, start: int = 0) -> Iterator[Entry]:
        position = offset = 0
        for length, size in self._sizes:
            if start < position + length:
                with _minding_damage():
                    block = unpack_block(self._read(offset, size))
                yield from block[max(start - position, 0) :]
            position, offset = position + length, offset + size


class PlainMatch:
    """The StoredMatch of a plain row. To find an entry or the length, the log has to be skimmed up to there.

    That takes little memory, and the places that were passed are remembered for the next request.
    """

    def __init__(self, match_id: str, size: int, read_record_part: ReadPart) -> None:
        self._read = read_record_part
        tail = self._read(max(size - _FIRST_READ_BYTES, 0), _FIRST_READ_BYTES)
        bracket = tail.rfind(b'],"illegal":')  # the field that follows the log, in all but the first format
        after_log = tail[bracket + 1 :] if bracket >= 0 else b"}"
        self._end = size - len(after_log) - 1
        self.record, start = self._read_head(size, after_log)
        self._offsets = _known_offsets(match_id, size)
        self._offsets[0] = start

    def _read_head(self, size: int, after_log: bytes) -> tuple[MatchRecord, int]:
        """The record, and the offset of its first entry."""
        head, field = b"", b',"log":['
        for part in self._parts(0, size):
            head, found = head + part, -1
            while (found := head.find(field, found + 1)) >= 0:
                with suppress(msgspec.DecodeError):  # an option may have the same name
                    return _decode_match(head[:found] + after_log), found + len(field)
        raise StoreError("a stored match is damaged, so restore a backup")

    @cached_property
    def length(self) -> int:
        last = max(self._offsets.copy())
        return last + sum(length for _, length, _ in self._pieces(last))

    def entries(self, start: int = 0) -> Iterator[Entry]:
        nearest = max([position for position in self._offsets.copy() if position <= start])
        for position, length, piece in self._pieces(nearest):
            if start < position + length:
                with _minding_damage():
                    entries = read_log(piece)
                yield from entries[max(start - position, 0) :]

    def _pieces(self, position: int) -> Iterator[tuple[int, int, bytes]]:
        offset = self._offsets[position]
        with _minding_damage():
            for length, piece in split_log(self._parts(offset, self._end)):
                self._offsets[position] = offset
                yield position, length, piece
                position, offset = position + length, offset + len(piece) - 1  # a comma for two brackets

    def _parts(self, offset: int, end: int) -> Iterator[bytes]:
        """Ever longer ones, as a database finds each by going through all that comes before it."""
        size = _FIRST_READ_BYTES
        while offset < end:
            yield self._read(offset, min(size, end - offset))
            offset, size = offset + size, min(2 * size, _LONGEST_READ_BYTES)


@lru_cache(maxsize=64)
def _known_offsets(_match_id: str, _size: int) -> dict[int, int]:
    """Where some entries of a plain row begin, by position. All who read that row share it, and add to it."""
    return {}


@contextmanager
def _minding_damage() -> Iterator[None]:
    try:
        yield
    except (zlib.error, ValueError, TypeError, msgspec.DecodeError) as error:
        raise StoreError(f"a stored match is damaged, so restore a backup: {error}") from error
