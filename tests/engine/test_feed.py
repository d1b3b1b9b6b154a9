"""Updates are joined from pieces, and must be just what the Update struct says."""

import json

import msgspec
import pytest

from turnhall import OfflineMatch, Pause, Resume, Rng
from turnhall.catalog import installed_games
from turnhall.engine.commands import Abandon
from turnhall.engine.feed import news
from turnhall.engine.updates import Update


@pytest.mark.parametrize("rules", installed_games().values(), ids=installed_games())
def test_an_update_has_the_fields_of_its_struct_and_no_defaults(rules):
    table, rng, texts = OfflineMatch(rules, seed="feed"), Rng("feed"), []

    def publish():
        outbox = []
        news(table.match, table.feeds.values(), table.now, outbox)
        texts.extend(outbox[1::2])

    publish()
    for _ in range(6):
        if table.awaited and (moves := table.moves(table.awaited[0])):
            table.move(table.awaited[0], rng.choice(moves))
        else:
            table.tick()
        publish()
    for command in (Pause(), Resume(), Abandon()):
        table.apply(command)
        publish()

    updates = [json.loads(text) for text in texts]
    assert updates == [json.loads(msgspec.json.encode(msgspec.json.decode(t, type=Update))) for t in texts]
    assert set().union(*updates) | {"wait", "history"} == {"type", *Update.__struct_fields__}


def test_every_ack_of_a_long_match_is_right():
    table = OfflineMatch(installed_games()["memory"], seats=1, options={"side": 10}, seed="feed")
    values = table.match.game.values
    never_a_pair = [0, next(tile for tile, value in enumerate(values) if value != values[0])]
    for number in range(1, 1100):
        table.move(0, never_a_pair[number % 2])
        assert table.feeds[0].current(table.now).ack == number
