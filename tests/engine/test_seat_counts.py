"""A game may allow only some sizes of table, such as the even ones."""

import pytest

from tests.support.local import GAMES, LocalHall
from tests.support.one_move import OneMove
from turnhall import Game, OfflineMatch, Options, Refused
from turnhall.contest.contest import Contest
from turnhall.contest.planning import make_plan


class Sizes(Options, frozen=True):
    even: bool = True


class Couples(OneMove, Game[Sizes, int]):
    name, max_seats, usual_seats = "couples", 6, 3

    @classmethod
    def seat_counts(cls, options):
        return range(2, 7, 1 + options.even)


def test_the_usual_table_is_one_that_the_options_allow():
    assert OfflineMatch(Couples).game.seats == 4


def test_a_refusal_lists_the_sizes():
    with pytest.raises(Refused, match="takes 2, 4 or 6 players, not 3"):
        OfflineMatch(Couples, 3)


@pytest.mark.parametrize("format", ["swiss", "knockout", "round-robin"])
def test_a_tournament_draws_no_table_that_the_game_refuses(format):
    defaults = dict.fromkeys(("best_of", "rounds", "budget"))
    plan = make_plan(Couples, Sizes(), format, "seed", seats=4, baselines=0, together=False, **defaults)
    sizes = {len(table) for tables in Contest(plan, 7).draw().rounds for table in tables}
    assert sizes - {1} == {4}


def test_a_room_gains_a_seat_if_new_options_forbid_its_size(tmp_path):
    local = LocalHall(tmp_path, games=GAMES | {"couples": Couples})
    host = local.guest()
    code = host.ask("create", "room", game="couples", seats=3, options={"even": False})["code"]
    assert host.ask("configure", "room", code=code, options={"even": True})["seats"] == 4
    local.store.close()
