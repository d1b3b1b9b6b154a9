"""The rules of one round."""

import copy
from itertools import permutations

import pytest

from tests.games.bomberman_positions import (
    bombs,
    cell,
    each,
    events,
    idle,
    picture,
    place,
    plant,
    play,
    player,
    position,
)
from turnhall import Rng
from turnhall.games.bomberman.moves import MOVES

# Steps.


@pytest.mark.parametrize(("step", "target"), [("w", (2, 1)), ("a", (1, 2)), ("s", (2, 3)), ("d", (3, 2))])
def test_a_step_goes_one_cell(step, target):
    table = position("___ _0_ __1")
    play(table, step)
    assert place(table, 0) == target


def test_walls_and_bombs_block_a_step():
    table = position("w0_ _W1")
    plant(table, 3, 1, fuse=9)
    play(table, "w", "a", "s", "d")
    assert picture(table) == "w0B _W1"


def test_a_player_may_stay_on_a_bomb_laid_underfoot_but_not_come_back():
    table = position("0__1")
    play(table, "b", "n")
    assert bombs(table) == [place(table, 0)]
    play(table, "d", "a")
    assert picture(table) == "B0_1"


def test_a_bomb_traps_a_player_in_a_dead_end():
    table = position("0___1")
    play(table, "n b9a", "d")
    assert picture(table) == "0B__1"


# Bombs.


@pytest.mark.parametrize(("options", "fuse"), [({}, 5), ({"fuse_rounds": 2}, 2)])
def test_a_bomb_explodes_after_its_fuse_and_can_be_laid_again_a_round_later(options, fuse):
    table = position("0_____1", **options)
    play(table, "b3d")
    for left in range(fuse, 0, -1):
        assert table.view(1)["bombs"] == [{"x": 4, "y": 1, "owner": 0, "fuse": left, "reach": 1}]
        play(table, "b")
    assert picture(table) == "0_***_1"
    assert len(events(table, "out_of_bombs", 0)) == fuse
    play(table, "b1d")
    assert picture(table) == "0B____1"


def test_fuses_keep_time_when_several_bombs_are_out():
    table = position("0__________1")
    player(table, 0).stock = 3
    play(table, "b9d", "b6d", "b3d", "n", "n")
    for expected in ("0__B__B_***1", "0__B_***___1", "0_***______1"):
        idle(table, 1)
        assert picture(table) == expected


@pytest.mark.parametrize(
    ("before", "throw", "after"),
    [
        ("0___________1", "b9d", "0________B__1"),
        ("0rbh_1", "b4d", "0rbhB1"),
        ("0rbh_1", "b2d", "0rBh_1"),
        ("0__W_1", "b9d", "0_BW_1"),
        ("0__w_1", "b9d", "0_Bw_1"),
        ("0__1__", "b9d", "0_B1__"),
        ("1 _ _ 0", "b1w", "1 _ B 0"),
    ],
)
def test_a_throw_passes_specials_and_stops_before_walls_and_players(before, throw, after):
    table = position(before)
    play(table, throw)
    assert picture(table) == after


def test_a_throw_stops_before_a_bomb():
    table = position("0____1")
    play(table, "n b1a", "b9d")
    assert picture(table) == "0__BB1"


def test_a_throw_meets_players_where_they_have_stepped():
    table = position("0____ ___1_")
    play(table, "b9d w")
    assert picture(table) == "0_B1_ _____"


@pytest.mark.parametrize("move", ["b5a", "b0d", "b"])
def test_a_throw_that_gets_nowhere_lands_underfoot(move):
    table = position("0__1")
    play(table, move)
    assert bombs(table) == [(1, 1)]


def test_a_cell_takes_one_bomb_and_only_the_layer_is_told():
    table = position("0__1")
    player(table, 0).stock = 2
    play(table, "b", "b")
    assert (bombs(table), each(table, "stock")) == ([(1, 1)], [1, 1])
    assert [len(events(table, "cell_has_bomb", seat)) for seat in (0, 1, None)] == [1, 0, 0]


def test_an_empty_stock_is_the_only_complaint_and_only_the_layer_is_told():
    table = position("0__1")
    play(table, "b", "b")
    assert not events(table, "cell_has_bomb", 0)
    assert [len(events(table, "out_of_bombs", seat)) for seat in (0, 1, None)] == [1, 0, 0]


# Blasts.


def test_a_blast_breaks_one_wall_and_spares_what_is_behind_it():
    table = position("1_0ww_____")
    player(table, 0).reach = 3
    plant(table, 6, 1)
    idle(table, 1)
    assert picture(table) == "1_0w*****_"
    idle(table, 1)
    assert picture(table) == "1_0w______"


def test_a_blast_passes_players_and_burns_specials_but_stops_at_solid_walls():
    table = position("0_r__ W__1h __W__ __b__")
    player(table, 0).reach = 2
    plant(table, 3, 2)
    idle(table, 1)
    assert picture(table) == "0_*__ W**** __W__ __b__"
    assert table.view(None)["map"][1:3] == ["W_____W", "WW____W"]


def test_a_second_blast_does_not_pass_a_wall_that_falls_in_the_same_round():
    table = position("1w__ W_W0")
    player(table, 0).reach = 3
    plant(table, 2, 2)
    plant(table, 3, 1)
    idle(table, 1)
    assert picture(table) == "1*** W*W0"


def test_a_chain_goes_off_at_once_with_each_owners_reach():
    table = position("0________1")
    player(table, 1).reach = 2
    plant(table, 3, 1)
    plant(table, 4, 1, fuse=4, owner=1)
    plant(table, 6, 1, fuse=5)
    plant(table, 8, 1, fuse=5)
    idle(table, 1)
    assert picture(table) == "0******B_1"


def test_a_bomb_has_its_owners_reach_when_it_explodes():
    table = position("r0______1", fuse_rounds=2)
    play(table, "b3d", "a", "n")
    assert picture(table) == "0_*****_1"


def test_a_wall_hides_a_special_until_it_falls():
    table = position("0__w1")
    table.game.board.buried[cell(table, 4, 1)] = ord("h")
    plant(table, 3, 1, fuse=2)
    idle(table, 1)
    assert picture(table) == "0_Bw1"
    idle(table, 2)
    assert picture(table) == "0__h1"


# Being hit, and specials.


@pytest.mark.parametrize(("options", "lost"), [({}, 4), ({"stun_rounds": 2}, 1), ({"stun_rounds": 1}, 0)])
def test_a_hit_costs_steps_and_no_points(options, lost):
    table = position("0___1", **options)
    plant(table, 1, 1)
    idle(table, 1)
    assert (each(table, "stun"), each(table, "score")) == ([lost, 0], [1, 0])
    assert events(table, "hit") == [{"type": "hit", "seat": 0}]
    play(table, *["d"] * lost)
    assert place(table, 0) == (1, 1)
    play(table, "d")
    assert place(table, 0) == (2, 1)


def test_a_new_hit_restarts_the_stun():
    table = position("0___1")
    plant(table, 1, 1)
    idle(table, 2)
    plant(table, 1, 1)
    idle(table, 1)
    assert each(table, "stun") == [4, 0]


def test_a_hit_leaves_one_bomb_of_reach_one_to_use_at_once():
    table = position("0________1")
    player(table, 0).reach = player(table, 0).stock = 3
    play(table, "b7d")
    plant(table, 1, 1, owner=1)
    play(table, "n", "b3d", "n", "n", "n")
    assert picture(table) == "0__B__***1"
    idle(table, 2)
    assert (bombs(table), each(table, "stock"), each(table, "reach")) == ([], [1, 1], [1, 1])


def test_specials_take_effect_when_stepped_on():
    table = position("0rrb_1")
    play(table, "d", "d", "d")
    assert (picture(table), each(table, "reach"), each(table, "stock")) == ("___0_1", [3, 1], [2, 1])
    assert [event["special"] for event in events(table, "collected")] == ["r", "r", "b"]


@pytest.mark.parametrize(("options", "rounds"), [({}, 30), ({"hat_rounds": 2}, 2)])
def test_a_hat_prevents_stun_and_loss_from_the_round_it_is_taken(options, rounds):
    table = position("0h__1", **options)
    player(table, 0).reach = 2
    for move in ["d"] + ["n"] * (rounds - 1):
        plant(table, 3, 1, owner=1)
        play(table, move)
    assert (each(table, "stun"), each(table, "reach")) == ([0, 0], [2, 1])
    plant(table, 3, 1, owner=1)
    idle(table, 1)
    assert (each(table, "stun"), each(table, "reach")) == ([4, 0], [1, 1])


def test_a_second_hat_restarts_the_count():
    table = position("0hh_1")
    play(table, "d", "n", "d")
    assert each(table, "hat") == [29, 0]


# The catch.


@pytest.mark.parametrize(("moves", "den"), [("n a", 1), ("d n", 2)])
def test_a_catch_is_worth_two_points_whoever_moved(moves, den):
    table = position("01____")
    play(table, moves)
    assert (table.view(0)["fox"], each(table, "score"), place(table, 0)) == (1, [0, 2], (den, 1))
    assert events(table, "caught") == [{"type": "caught", "fox": 0, "hunter": 1, "x": den, "y": 1}]


def test_stun_and_hats_play_no_part_in_a_catch():
    table = position("01____")
    player(table, 0).hat = player(table, 1).stun = 3
    play(table, "d")
    assert table.view(None)["fox"] == 1


def test_the_new_fox_is_gone_before_the_blast():
    table = position("_01____")
    plant(table, 1, 1)
    play(table, "n a")
    assert each(table, "stun") == [4, 0]


# Arrival order.


def in_every_order(table, moves):
    """The table after this round, for each order in which the moves can arrive."""
    for order in permutations(range(len(moves))):
        twin = copy.deepcopy(table)
        for seat in order:
            twin.move(seat, moves[seat])
        yield order, twin


def outcome(table):
    return table.game.board, [(table.view(seat), table.events(seat)) for seat in table.feeds]


def in_any_order(table, moves):
    first, *others = [twin for _, twin in in_every_order(table, moves.split())]
    assert all(outcome(other) == outcome(first) for other in others)
    return first


def test_a_swap_is_no_catch():
    table = in_any_order(position("01_2"), "d a n")
    assert (picture(table), each(table, "score")) == ("10_2", [1, 0, 0])


def test_hunters_share_a_contested_cell_and_its_special():
    table = in_any_order(position("1r2_0"), "n d a")
    assert (place(table, 1), place(table, 2), each(table, "reach")) == ((2, 1), (2, 1), [1, 2, 2])


def test_a_bomb_does_not_block_a_step_of_the_same_round():
    table = in_any_order(position("12__0"), "n b a")
    assert bombs(table) == [place(table, 1)] == [place(table, 2)]


def test_throws_of_one_round_pass_each_other():
    table = in_any_order(position("0____1"), "b3d b3a")
    assert [(bomb["x"], bomb["owner"]) for bomb in table.view(None)["bombs"]] == [(3, 1), (4, 0)]


def test_a_chain_through_new_bombs_hits_everyone_with_the_reach_that_they_had():
    table = position("0___1 WW_WW WW2WW WW3WW")
    player(table, 2).reach = 2
    plant(table, 3, 1)
    table = in_any_order(table, "b1d b1a b1w n")
    assert picture(table) == "***** WW*WW WW*WW WW*WW"
    assert (each(table, "stun"), each(table, "stock"), each(table, "reach")) == ([4] * 4, [1] * 4, [1] * 4)


def test_the_earliest_hunter_takes_the_fox():
    for order, table in in_every_order(position("102___ _3____"), ["n", "d", "a", "w"]):
        assert table.view(None)["fox"] == next(seat for seat in order if seat != 0)


def test_silent_hunters_come_last_in_seat_order():
    table = position("0123___")
    player(table, 2).cell = player(table, 3).cell = player(table, 1).cell
    table.move(0, "d")
    spoken = copy.deepcopy(table)
    spoken.move(3, "n")
    for twin in (table, spoken):
        twin.advance(0.5)
    assert (table.view(None)["fox"], spoken.view(None)["fox"]) == (1, 3)


def test_the_earliest_bomb_takes_a_cell_and_the_other_stays_in_stock():
    for (first, second), table in in_every_order(position("0___1"), ["b2d", "b2a"]):
        assert [bomb["owner"] for bomb in table.view(None)["bombs"]] == [first]
        assert (player(table, first).stock, player(table, second).stock) == (0, 1)
        assert events(table, "cell_has_bomb", second)


@pytest.mark.parametrize("seed", ["a", "b"])
def test_in_crowded_play_order_decides_nothing_but_the_two_ties(seed):
    rng = Rng(seed)
    table = position("0rb_1 _WwW_ bh2_r", seed=seed, fuse_rounds=3, stun_rounds=2, hat_rounds=4)
    compared = 0
    for _ in range(40):
        moves = [rng.choice("wasd" if rng.below(3) else MOVES) for _ in range(3)]
        twins = [twin for _, twin in in_every_order(table, moves)]
        table = twins[0]
        refused = {"type": "cell_has_bomb"} in [table.events(seat)[-1] for seat in range(3)]
        if not refused and len({twin.game.board.fox for twin in twins}) == 1:
            assert all(outcome(twin) == outcome(table) for twin in twins)
            compared += 1
    assert compared >= 30
    assert events(table, "hit")
