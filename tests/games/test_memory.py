from collections import Counter

import pytest

from turnhall import OfflineMatch, Refused, random_bot
from turnhall.games.memory import Memory


def table_with(values, seats=2):
    table = OfflineMatch(Memory, seats, {"side": int(len(values) ** 0.5)})
    table.game.values = list(values)
    return table


def flip(table, *tiles):
    for tile in tiles:
        table.move(table.awaited[0], tile)


IN_ORDER = [value for value in range(1, 9) for _ in range(2)]


def test_a_first_pick_stays_face_up():
    table = table_with([1, 2, 1, 2])
    flip(table, 1)
    assert table.view(None) == {"board": [0, 2, 0, 0], "turn": 0, "scores": [0, 0]}
    assert table.events(1) == [{"type": "flipped", "tile": 1, "value": 2}]
    assert table.moves(0) == [0, 2, 3]


def test_a_pair_scores_and_moves_again():
    table = table_with([1, 2, 1, 2])
    flip(table, 0, 2)
    assert table.view(1) == {"board": [-1, 0, -1, 0], "turn": 0, "scores": [1, 0]}
    assert table.awaited == [0]


def test_a_miss_is_hidden_at_once_and_passes_the_turn():
    table = table_with([1, 2, 1, 2])
    flip(table, 0, 1)
    assert table.view(0) == {"board": [0, 0, 0, 0], "turn": 1, "scores": [0, 0]}


def test_any_seat_can_win():
    table = table_with([1, 2, 1, 2])
    flip(table, 0, 1, 0, 2, 1, 3)
    assert (table.result.ranks, table.result.scores) == ([2, 1], [0, 2])


def test_equal_scores_tie():
    table = table_with(IN_ORDER, seats=3)
    flip(table, *range(8), 8, 10, *range(8, 16))
    assert (table.result.ranks, table.result.scores) == ([1, 1, 3], [4, 4, 0])


def test_one_player_keeps_the_turn_after_a_miss():
    table = table_with([1, 2, 1, 2], seats=1)
    flip(table, 0, 1)
    assert table.awaited == [0]


@pytest.mark.parametrize(
    ("tile", "reason"), [(0, "off the board"), (2, "face up"), (16, "0 up to 15"), (-1, "0 up to 15")]
)
def test_a_refused_pick_says_why(tile, reason):
    table = table_with(IN_ORDER)
    flip(table, 0, 1, 2)
    with pytest.raises(Refused, match=reason):
        table.move(0, tile)


def test_a_mover_who_leaves_is_skipped_and_ranked_last():
    table = table_with(IN_ORDER, seats=3)
    flip(table, *range(10), 10)
    table.leave(0)
    assert table.view(None)["board"][10] == 0
    flip(table, 10, 12, 10, 12)
    assert table.awaited == [1]
    flip(table, *range(10, 16))
    assert (table.result.ranks, table.result.scores) == ([3, 1, 2], [5, 3, 0])


@pytest.mark.parametrize("side", [2, 4, 6, 8, 10])
def test_every_side_has_its_pairs_and_can_be_cleared(side):
    table = OfflineMatch(Memory, 8, {"side": side})
    assert Counter(table.game.values) == dict.fromkeys(range(1, side**2 // 2 + 1), 2)
    assert sum(table.play_out([Memory.bots["strong"]] * 8).scores) == side**2 // 2


def test_fewer_faces_repeat_evenly():
    table = OfflineMatch(Memory, 2, {"side": 6, "faces": 6})
    assert Counter(table.game.values) == dict.fromkeys(range(1, 7), 6)


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"side": 3}, "from 2 up to 10 in steps of 2"),
        ({"side": 12}, "from 2 up to 10"),
        ({"faces": 9}, "from 1 up to 8"),
    ],
)
def test_bad_options_name_the_range(options, allowed):
    with pytest.raises(Refused, match=allowed):
        OfflineMatch(Memory, 2, options)


def test_strong_beats_random():
    results = [
        OfflineMatch(Memory, seed=str(seed)).play_out([random_bot, Memory.bots["strong"]])
        for seed in range(100)
    ]
    assert sum(result.won(1) for result in results) >= 95


def test_golden_playthrough(assert_golden):
    assert_golden(Memory, 2, {"side": 4, "faces": 3})


def test_the_secrets_are_every_tiles_value_even_once_it_is_taken():
    table = table_with([1, 2, 1, 2])
    flip(table, 0, 2)
    assert table.game.secrets() == {"values": [1, 2, 1, 2]}
