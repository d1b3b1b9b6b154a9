"""A whole match: pace, games, secrecy, leaving, options and the house bots."""

import msgspec
import pytest

from tests.games.bomberman_positions import cell, each, events, idle, picture, plant, play, position
from turnhall import OfflineMatch, Refused, random_bot
from turnhall.games.bomberman import Bomberman
from turnhall.games.bomberman.views import BombermanEvent, BombermanView, BuriedSpecial

strong = Bomberman.bots["strong"]


def count(table):
    view = table.view(None)
    return view["game"], view["round"]


def test_the_first_round_reach_stock_and_fox_points_are_all_one():
    table = OfflineMatch(Bomberman, options={"min_round_seconds": 0})
    assert (count(table), each(table, "reach"), each(table, "stock")) == ((1, 1), [1, 1], [1, 1])
    idle(table, 1)
    assert each(table, "score") == [int(seat == table.view(None)["fox"]) for seat in (0, 1)]


def test_a_round_resolves_as_soon_as_all_have_moved():
    table = position("0__1")
    table.move(0, "d")
    assert picture(table) == "0__1"
    table.move(1, "a")
    assert (picture(table), table.now, table.awaited) == ("_01_", 0, [0, 1])


def test_a_round_lasts_its_minimum_however_quick_the_players():
    table = OfflineMatch(Bomberman)
    idle(table, 1)
    assert (count(table), table.awaited) == ((1, 1), [])
    table.tick()
    assert (count(table), table.now) == ((1, 2), 0.1)


@pytest.mark.parametrize(("minimum", "length"), [(0, 0.5), (0.1, 0.5), (0.5, 0.5), (2, 2)])
def test_silence_is_an_idle_move_and_never_leaving(minimum, length):
    table = position("0__1", rounds=10, min_round_seconds=minimum)
    while table.result is None:
        table.tick()
    assert (picture(table), table.now) == ("0__1", 20 * length)
    assert (table.result.ending, table.result.scores) == ("played", [10, 10])


def test_a_countdown_shows_the_map_and_the_fox_and_asks_nobody():
    table = OfflineMatch(Bomberman, options={"countdown_seconds": 5})
    shown = table.view(0)
    assert (count(table), table.awaited, table.events(0)) == ((1, 0), [], [])
    table.tick()
    assert (table.now, table.awaited, table.view(0)) == (5, [0, 1], shown | {"round": 1})
    assert table.events(0) == [{"type": "game_began", "game": 1, "fox": shown["fox"]}]


def test_a_countdown_changes_nothing_about_the_play():
    options = {"width": 7, "height": 7, "rounds": 20}
    tables = [OfflineMatch(Bomberman, 3, options | {"countdown_seconds": seconds}) for seconds in (0, 5)]
    for table in tables:
        assert table.play_out([strong] * 3).ending == "played"
    assert tables[0].events(0) == tables[1].events(0)
    assert tables[0].view(0) == tables[1].view(0)


def test_when_the_fox_leaves_in_the_countdown_the_others_still_begin_one_game_each():
    table = OfflineMatch(Bomberman, 3, {"rounds": 2, "min_round_seconds": 0, "countdown_seconds": 5})
    leaver = table.view(None)["fox"]
    table.leave(leaver)
    assert (count(table), table.awaited) == ((1, 0), [])
    table.tick()
    idle(table, 4)
    assert table.result.scores == [0 if seat == leaver else 2 for seat in range(3)]


def test_with_a_countdown_the_shortest_round_may_not_outlast_the_longest():
    options = {"countdown_seconds": 5, "move_seconds": 1}
    assert OfflineMatch(Bomberman, 2, options | {"min_round_seconds": 1}).result is None
    with pytest.raises(Refused, match=r"^the shortest round cannot be longer than the longest$"):
        OfflineMatch(Bomberman, 2, options | {"min_round_seconds": 1.1})


def test_the_terminal_tells_of_the_countdown_and_the_points():
    table = OfflineMatch(Bomberman, options={"countdown_seconds": 5})
    board = Bomberman.text_board(["Ada", "Bo"], table.match.setup.options)
    heading = board.draw(table.view(0), 0).splitlines()[0]
    assert heading == "Get ready: it starts in 5 s. The fox scores 1 a round, and a catch 1 extra."


def test_a_move_is_sealed_from_the_others_and_from_spectators():
    table = position("0_1_2")
    before = table.view(None)
    table.move(1, "b0w")
    assert [table.view(seat) for seat in (0, 2, None)] == [before] * 3
    assert [table.update(seat) for seat in (0, 2, None)] == [None] * 3
    assert table.view(1) == before | {"sealed": "b"}
    play(table, "l")
    assert table.view(1) == table.view(None) != before


@pytest.mark.parametrize("move", ["", "W", "x", "b3", "bxd", "b3x", "b10d", "b3ww"])
def test_a_refused_move_says_what_is_allowed(move):
    table = position("0__1")
    with pytest.raises(Refused, match="w, a, s, d, n, b, or a throw"):
        table.move(0, move)
    assert table.awaited == [0, 1]


def test_each_player_begins_one_game_as_the_fox_in_a_drawn_order():
    orders = set()
    for seed in range(40):
        table = OfflineMatch(Bomberman, 3, {"rounds": 2, "min_round_seconds": 0}, str(seed))
        idle(table, 6)
        assert (table.result.ending, table.result.scores, count(table)) == ("played", [2, 2, 2], (3, 2))
        orders.add(tuple(event["fox"] for event in events(table, "game_began")))
    assert len(orders) == 6


def test_one_update_holds_the_end_of_a_game_and_the_opening_of_the_next():
    table = position("0r_____1", rounds=2)
    play(table, "d b1a")
    plant(table, 4, 1, owner=1)
    table.update(0)
    idle(table, 1)
    update = table.update(0)
    view = update.plain_view()
    assert view["last"] == {"game": 1, "round": 2, "fox": 0, "blasts": [[3, 1], [4, 1], [5, 1]]}
    assert (view["game"], view["round"], view["fox"]) == (2, 1, 1)
    assert update.plain_events() == [
        {"type": "round_ended", "game": 1, "round": 2},
        {"type": "game_began", "game": 2, "fox": 1},
    ]
    assert (picture(table), each(table, "reach"), each(table, "score")) == ("_0***_B1", [2, 1], [2, 0])


def test_a_hunter_who_leaves_is_off_the_board_and_never_awaited():
    table = position("01__2")
    table.move(1, "b")
    table.leave(1)
    play(table, "d")
    assert (picture(table), table.view(None)["bombs"], table.view(None)["fox"]) == ("_0__2", [], 0)
    table.move(0, "n")
    table.leave(2)
    assert (count(table), table.awaited) == ((1, 3), [0])


def test_a_bomb_outlasts_its_owner_and_does_not_hit_the_departed():
    table = position("0___1", fuse_rounds=2)
    play(table, "n b")
    table.leave(1)
    idle(table, 2)
    assert (picture(table), events(table, "hit")) == ("0__**", [])


def test_a_fox_that_leaves_is_replaced_at_random():
    heirs = set()
    for seed in range(10):
        table = position("0_1_2", seed=str(seed))
        table.leave(0)
        (replaced,) = events(table, "fox_replaced")
        heirs.add(table.view(None)["fox"])
        idle(table, 1)
        assert each(table, "score") == [int(seat == replaced["fox"]) for seat in range(3)]
    assert heirs == {1, 2}


def test_the_game_of_a_player_who_has_left_is_skipped():
    table = position("0_1_2", rounds=2)
    table.leave(1)
    idle(table, 4)
    assert (table.result.ending, table.result.scores, table.result.ranks) == ("played", [2, 0, 2], [1, 3, 1])


def test_the_match_ends_when_nobody_is_left():
    table = position("0__1")
    table.leave(0)
    assert table.result is None
    table.leave(1)
    assert table.result.ending == "abandoned"


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"width": 4}, "from 5 up to 99"),
        ({"height": 100}, "from 5 up to 99"),
        ({"rounds": 0}, "from 1 up to 10000"),
        ({"min_round_seconds": -1}, "from 0 up to 60"),
        ({"fuse_rounds": 1}, "from 2 up to 30"),
    ],
)
def test_bad_options_name_the_range(options, allowed):
    with pytest.raises(Refused, match=allowed):
        OfflineMatch(Bomberman, 2, options)


def test_views_and_events_decode_to_their_types():
    table = OfflineMatch(Bomberman, 3, {"width": 7, "height": 7, "rounds": 30})
    table.play_out([random_bot, strong, strong])
    decoded = msgspec.convert(table.events(0), list[BombermanEvent])
    assert len({type(event) for event in decoded}) >= 5
    assert msgspec.json.decode(table.match.view(0), type=BombermanView) == table.game.view(0)


def test_strong_beats_random():
    for seed in range(10):
        assert OfflineMatch(Bomberman, seed=str(seed)).play_out([random_bot, strong]).won(1)


def test_strong_bombs_its_way_to_a_walled_off_fox_unharmed():
    table = position("0w__1 WW_WW", rounds=20)
    table.play_out([lambda turn: "n", strong])
    assert events(table, "caught")[0]["hunter"] == 1
    assert not events(table, "hit")


def test_strong_lets_a_blast_pass_before_it_crosses():
    table = position("0____1 WWW_WW", rounds=8)
    plant(table, 4, 2, fuse=2)
    table.play_out([lambda turn: "n", strong])
    assert events(table, "caught")[0]["hunter"] == 1
    assert not events(table, "hit")


@pytest.mark.parametrize(
    ("seats", "options"),
    [
        (4, {"width": 5, "height": 5, "rounds": 20, "fuse_rounds": 2, "stun_rounds": 100}),
        (16, {"width": 99, "height": 99, "rounds": 1, "fuse_rounds": 30}),
        (5, {"width": 5, "height": 40, "rounds": 20, "hat_rounds": 1000}),
    ],
)
def test_strong_plays_at_the_extremes_and_when_left_alone(seats, options):
    table = OfflineMatch(Bomberman, seats, options)
    assert table.play_out([strong] * (seats - 1) + [random_bot]).ending == "played"
    table = OfflineMatch(Bomberman, seats, options)
    for seat in range(1, seats):
        table.leave(seat)
    assert table.play_out([strong] * seats).won(0)


def test_golden_playthrough(assert_golden):
    assert_golden(Bomberman, 2, {"width": 7, "height": 5, "rounds": 6, "fuse_rounds": 3})


def test_the_secrets_are_the_specials_that_are_still_buried():
    table = position("0_w_w1")
    table.game.board.buried = {cell(table, 5, 1): ord("r"), cell(table, 3, 1): ord("h")}
    hat, reach = BuriedSpecial(3, 1, "h"), BuriedSpecial(5, 1, "r")
    assert table.game.secrets().buried == [hat, reach]
    plant(table, 2, 1)
    idle(table, 1)
    assert table.game.secrets().buried == [reach]
