import hashlib
from collections import Counter

from turnhall import Rng


def test_the_stream_is_shake_256_of_the_seed():
    # Stored matches replay through this stream, so it is pinned to its definition.
    block = hashlib.shake_256(b"block:0:seed").digest(256)
    words = [int.from_bytes(block[at : at + 8], "little") for at in range(248, -1, -8)]
    rng = Rng("seed")
    assert [rng.below(1000) for _ in words] == [word % 1000 for word in words]


def test_forks_differ_from_each_other_and_leave_their_parent_alone():
    rng = Rng("seed")
    draws = {stream.below(2**60) for stream in (rng.fork("a"), rng.fork("b"), Rng("seed"))}
    assert len(draws) == 3
    assert rng.below(2**60) == Rng("seed").below(2**60)


def test_every_order_of_a_shuffle_is_about_as_likely():
    rng = Rng("seed")
    counts = Counter(tuple(rng.shuffled("abcd")) for _ in range(24_000))
    assert len(counts) == 24
    assert 880 < min(counts.values()) < max(counts.values()) < 1120


def test_resting_leaves_the_stream_as_it_is():
    steady, rested = Rng("seed"), Rng("seed")
    for draws in range(40):
        rested.rest()
        rested.rest()
        assert [rested.below(2**60) for _ in range(draws)] == [steady.below(2**60) for _ in range(draws)]
