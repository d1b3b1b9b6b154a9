import random

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from turnhall.cluster.link import PART_BYTES, Link


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.floats(0, 0.6))
def test_all_arrives_once_and_in_order_whatever_is_lost_repeated_or_reordered(seed, loss):
    rng, under_way = random.Random(seed), []

    def towards(end):
        def publish(frame):
            assert len(frame.part) <= PART_BYTES
            under_way.extend(
                [(end, msgspec.structs.replace(frame))] * rng.choice([1, 1, 2]) * (rng.random() >= loss)
            )

        return publish

    links = [Link(0, towards(1)), Link(1, towards(0))]
    sizes = [1, 1, 9, 9, PART_BYTES, PART_BYTES + 1, 20 * PART_BYTES]
    sent = [[rng.randbytes(1) * rng.choice(sizes) for _ in range(8)] for _ in links]
    unsent, heard = [list(payloads) for payloads in sent], [[], []]
    for _ in range(2000):
        for link, payloads in zip(links, unsent, strict=True):
            if payloads:
                link.send(payloads.pop(0))
            link.tick()
        rng.shuffle(under_way)
        for end, frame in [under_way.pop() for _ in range(len(under_way) * 3 // 4)]:
            heard[end] += links[end].receive(frame)
        if not any(unsent) and not any(link.backlog for link in links):
            break
    assert heard == sent[::-1]
    assert [link.backlog for link in links] == [0, 0]
