"""Updates are joined from pieces, and must be just what the Update struct says."""

import json

import msgspec
import pytest
from turnhall_chess import Chess

from turnhall import OfflineMatch, Pause, Resume, Rng
from turnhall.catalog import installed_games
from turnhall.engine.commands import Abandon, Leave
from turnhall.engine.feed import Feed, news
from turnhall.engine.updates import Update


@pytest.mark.parametrize("rules", [*installed_games().values(), Chess], ids=lambda rules: rules.name)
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
    for command in (Pause(), Resume(), Leave(0), Abandon()):
        if not table.match.result:
            table.apply(command)
        publish()

    updates = [json.loads(text) for text in texts]
    assert updates == [json.loads(msgspec.json.encode(msgspec.json.decode(t, type=Update))) for t in texts]
    unused = {"wait", "history", *(() if rules is Chess else ("clocks", "optional"))}
    assert set().union(*updates) | unused == {"type", *Update.__struct_fields__}


def test_every_ack_of_a_long_match_is_right():
    table = OfflineMatch(installed_games()["memory"], seats=1, options={"side": 10}, seed="feed")
    values = table.match.game.values
    never_a_pair = [0, next(tile for tile, value in enumerate(values) if value != values[0])]
    for number in range(1, 1100):
        table.move(0, never_a_pair[number % 2])
        assert table.feeds[0].current(table.now).ack == number


@pytest.mark.parametrize("rules", installed_games().values(), ids=installed_games())
def test_a_seat_that_wants_only_its_turns_misses_no_prompt_event_or_result(rules):
    for seed in map(str, range(5)):
        table, rng = OfflineMatch(rules, None, rules.check_options[0], seed), Rng(seed)
        lean, got, wanted, held_back, asked = Feed(table.match, 0), [], [], [], None
        lean.turns_only = True
        while True:
            if full := table.feeds[0].next(table.now):
                held_back += full.plain_events()
                unanswered, asked = asked not in (None, full.ack), full.prompt and full.prompt.id
                if full.prompt or full.result or unanswered or not wanted:
                    wanted.append(msgspec.structs.replace(full, events=held_back))
                    held_back = []
            if update := lean.next(table.now):
                got.append(msgspec.structs.replace(update, events=update.plain_events()))
            if table.result:
                break
            seat = rng.choice(table.awaited) if table.awaited and rng.below(8) else None
            if seat is not None and (moves := table.moves(seat)):
                table.move(seat, rng.choice(moves))
            else:
                table.tick()
        assert got == wanted
