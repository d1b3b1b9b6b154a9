"""The contest rules against what the original server did."""

import json

from tests.games.test_nope import accepts, table_with, typed


def recorded(recordings, name):
    text = (recordings / "nope" / "recordings" / name).read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


def recorded_table(state, taken):
    table = table_with("", "", taken=taken)
    table.game.discards = typed([each for each in (state["lastTopCard"], state["topCard"]) if each])
    table.game.hands[0] = typed(state["hand"])
    return table


def native(move):
    return {
        "type": move["type"],
        "cards": [move[key] for key in ("card1", "card2", "card3") if move.get(key)],
    }


def test_every_recorded_verdict_agrees(recordings):
    verdicts = recorded(recordings, "rule-verdicts.jsonl")
    assert len(verdicts) == 1200
    for verdict in verdicts:
        table = recorded_table(verdict, verdict["lastMoveWasTake"])
        assert accepts(table, native(verdict["move"])) == verdict["accepted"], verdict


def test_recorded_puts_leave_the_recorded_hand_and_top_cards(recordings):
    latest, puts = {}, 0
    for frame in recorded(recordings, "bots-3-players-fast.jsonl"):
        if not str(frame.get("data")).startswith('2["game:state"'):
            continue
        after = json.loads(frame["data"][1:])[1]
        viewer = frame["conn"], after["gameId"]
        before, latest[viewer] = latest.get(viewer), after
        if before and after["handSize"] < before["handSize"]:
            table = recorded_table(before, taken=False)
            table.move(0, native(after["lastMove"]))
            view = table.view(0)
            assert view["hand"] == after["hand"]
            # The original echoes whatever extra keys the mover sent, which typing drops.
            assert typed([view["top"], view["under"]]) == typed([after["topCard"], after["lastTopCard"]])
            assert typed(view["last_move"]["cards"]) == typed(after["prevTurnCards"])
            assert (view["turn"] != view["previous"]) == (after["currentPlayer"] != after["prevPlayer"])
            puts += 1
    assert puts > 20
