"""Maps, starts and the teleport."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.bomberman_positions import each, picture, place, plant, play, position
from turnhall import OfflineMatch, Refused, Rng
from turnhall.games.bomberman import Bomberman
from turnhall.games.bomberman.options import BombermanOptions
from turnhall.games.bomberman.placement import teleport_target


def distances(rows, start):
    steps, queue = {start: 0}, [start]
    for x, y in queue:
        for near in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if near not in steps and rows[near[1]][near[0]] not in "Ww":
                steps[near] = steps[x, y] + 1
                queue.append(near)
    return steps


def assert_starts_properly(width, height, seats, seed):
    view = OfflineMatch(Bomberman, seats, {"width": width, "height": height}, seed).view(None)
    rows, starts = view["map"], [(player["x"], player["y"]) for player in view["players"]]
    tiles = {(x, y): rows[y][x] for y in range(height) for x in range(width)}
    assert [len(row) for row in rows] == [width] * height
    for (x, y), tile in tiles.items():
        assert (tile == "W") == (x in (0, width - 1) or y in (0, height - 1) or x % 2 == y % 2 == 0)

    region = distances(rows, starts[0])
    elsewhere = {spot for spot, tile in tiles.items() if tile not in "Ww"} - region.keys()
    while elsewhere:
        other = distances(rows, elsewhere.pop())
        assert len(other) <= len(region)
        elsewhere -= other.keys()
    assert len(starts) == seats
    for x, y in starts:
        assert (x, y) in region
        assert tiles[x, y] == "_"
        blast = {(x, y), (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}
        assert any(steps <= 4 and spot not in blast for spot, steps in distances(rows, (x, y)).items())
    assert all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) > 1 for a, b in combinations(starts, 2))


@given(st.integers(5, 14), st.integers(5, 14), st.integers(0, 10**6), st.data())
def test_starts_are_apart_joined_and_never_enclosed(width, height, seed, data):
    seats = data.draw(st.sampled_from(Bomberman.seat_counts(BombermanOptions(width=width, height=height))))
    assert_starts_properly(width, height, seats, str(seed))


@pytest.mark.parametrize(
    ("width", "height", "most"),
    [(5, 5, 4), (6, 6, 4), (7, 7, 9), (9, 9, 16), (21, 11, 16), (5, 99, 16), (99, 5, 16), (99, 99, 16)],
)
def test_every_map_starts_its_largest_table_and_refuses_more(width, height, most):
    assert_starts_properly(width, height, most, "full")
    with pytest.raises(Refused, match=f"from 2 up to {most} players"):
        OfflineMatch(Bomberman, most + 1, {"width": width, "height": height})


def test_a_default_map_has_its_share_of_walls_and_specials():
    games = [OfflineMatch(Bomberman, seed=str(seed)).game for seed in range(100)]
    tiles = Counter("".join(game.board.tiles.decode() for game in games))
    assert 11 <= tiles["w"] / 100 <= 13.5
    assert all(9 <= tiles[special] / 100 <= 10.5 for special in "rbh")
    buried = [game.board.tiles[cell] for game in games for cell in game.board.buried]
    assert set(buried) == {ord("w")}


def targets(table):
    board, rng = table.game.board, Rng("teleport")
    return Counter(board.xy(teleport_target(board, rng)) for _ in range(200))


def test_a_teleport_draws_evenly_from_empty_cells_away_from_players():
    table = position("0__rw_ ____W1")
    plant(table, 4, 2, fuse=3)
    drawn = targets(table)
    assert drawn.keys() == {(3, 1), (3, 2)}
    assert min(drawn.values()) > 80


@pytest.mark.parametrize(("fuse", "safe"), [(1, {8}), (2, {8}), (3, {4, 7, 8})])
def test_a_teleport_avoids_the_blasts_of_this_round_and_the_next_with_their_chains(fuse, safe):
    table = position("01______")
    plant(table, 5, 1, fuse)
    plant(table, 6, 1, fuse=5)
    assert {x for x, _ in targets(table)} == safe


def test_a_teleport_foresees_a_blast_through_a_wall_that_falls_first():
    table = position("01W___w_ WWWWWW_W")
    table.game.board.players[1].reach = 2
    plant(table, 7, 2, fuse=1)
    plant(table, 8, 1, fuse=2, owner=1)
    assert targets(table).keys() == {(4, 1), (5, 1)}


def test_a_teleport_gives_up_distance_first_and_then_safety():
    table = position("01_r__r")
    plant(table, 6, 1)
    assert targets(table).keys() == {(3, 1)}
    table = position("01rr__r")
    plant(table, 6, 1)
    assert targets(table).keys() == {(5, 1)}


def test_a_teleport_onto_a_special_does_not_collect_it():
    table = position("01r")
    play(table, "n b", "n a")
    assert (place(table, 1), each(table, "reach"), table.view(None)["map"][1]) == ((3, 1), [1, 1], "W__rW")


def test_with_nowhere_to_go_the_new_fox_stays_put():
    table = position("01")
    play(table, "n b", "n a")
    assert (picture(table), table.view(None)["fox"]) == ("1B", 1)
