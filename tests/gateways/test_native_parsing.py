import pytest

from turnhall import limits
from turnhall.gateways.native.parsing import Malformed, parse
from turnhall.protocol.requests import Move


@pytest.mark.parametrize(("depth", "kind"), [(limits.JSON_DEPTH, Move), (limits.JSON_DEPTH + 1, Malformed)])
def test_the_shortest_move_is_held_to_the_limit_on_nesting(depth, kind):
    move = b"[" * (depth - 1) + b"]" * (depth - 1)
    parsed = parse(b'{"type":"move","match":"","prompt":0,"move":%b}' % move)
    assert type(parsed) is kind
