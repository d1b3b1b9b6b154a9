"""How a finished match is packed into a row of `finished_matches`, and read back whole or in parts.

`summary` and `record` are compressed JSON, and the record is stored without its log. `log` holds the blocks
of `log_blocks.py`, one after another, and `blocks` says how many entries and bytes each of them has. So a
list of matches reads only summaries, and a page of a replay reads only the blocks that it needs.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

from turnhall.engine.log import Entry, encode_entry
from turnhall.store.interface import DamagedData
from turnhall.store.log_blocks import deflate, inflate, join_log, pack_block, split_log, unpack_block
from turnhall.store.records import MatchRecord, MatchSummary

DECODING_ERRORS = (zlib.error, ValueError, TypeError, msgspec.DecodeError)

# A summary or a record is too short to repeat itself, so its compression is primed with text that is likely
# to occur in it. Any other text is stored just as safely. Changing these would break every stored row.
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


def pack_summary(text: bytes) -> bytes:
    return deflate([text], _USUAL_SUMMARY)


def unpack_summary(summary: bytes) -> MatchSummary:
    with reporting_damage():
        return msgspec.json.decode(inflate(summary, _USUAL_SUMMARY), type=MatchSummary)


def pack_match(match: MatchRecord) -> tuple[bytes, bytes, bytes, bytes]:
    """Returns the columns `summary`, `record`, `blocks` and `log`."""
    summary = msgspec.json.encode(match.summary)
    record = msgspec.json.encode(msgspec.structs.replace(match, log=msgspec.Raw(b"[]")))
    blocks = [(length, block) for length, block in map(pack_block, split_log(match.log)) if length]
    sizes = msgspec.msgpack.encode([(length, len(block)) for length, block in blocks])
    log = b"".join([block for _, block in blocks])
    return pack_summary(summary), deflate([record], _USUAL_RECORD + summary), sizes, log


def unpack_match(summary: bytes, record: bytes, blocks: bytes, log: bytes) -> MatchRecord:
    """Reverses `pack_match`."""
    match = PackedMatch(summary, record, blocks, lambda offset, size: log[offset : offset + size])
    return msgspec.structs.replace(match.record, log=join_log(map(encode_entry, match.blocks())))


class PackedMatch:
    """The StoredMatch of a row. It fetches one block of the log at a time, with `read(offset, size)`."""

    def __init__(
        self, summary: bytes, record: bytes, blocks: bytes, read: Callable[[int, int], bytes]
    ) -> None:
        with reporting_damage():
            text = inflate(record, _USUAL_RECORD + inflate(summary, _USUAL_SUMMARY))
            self.record = msgspec.json.decode(text, type=MatchRecord)
            self._sizes = msgspec.msgpack.decode(blocks, type=list[tuple[int, int]])
        self.length = sum([length for length, _ in self._sizes])
        self._read = read

    def entries(self, start: int = 0) -> Iterator[Entry]:
        return (entry for block in self.blocks(start) for entry in block)

    def blocks(self, start: int = 0) -> Iterator[list[Entry]]:
        """Yields the entries from position `start` on, as one list for each block."""
        position = offset = 0
        for length, size in self._sizes:
            if start < position + length:
                with reporting_damage():
                    block = unpack_block(self._read(offset, size))
                yield block[max(start - position, 0) :]
            position, offset = position + length, offset + size


@contextmanager
def reporting_damage(what: str = "a stored match") -> Iterator[None]:
    """Turns a failure to decode stored bytes into an error that tells the operator what to do."""
    try:
        yield
    except DECODING_ERRORS as error:
        raise DamagedData(f"{what} is damaged, so restore a backup: {error}") from error
