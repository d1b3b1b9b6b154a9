import pytest

from tests.engine.test_match import Auction
from tests.support.plugins.trial_games import TicTacToe
from turnhall import Extend, OfflineMatch, Pause, Resume, random_bot
from turnhall.catalog import installed_games
from turnhall.engine.commands import Move, Timeout
from turnhall.engine.feed import Feed
from turnhall.engine.match import Match

GAMES = installed_games()
CLOCK = {"move_seconds": 1, "bank_seconds": 10}


def time_of(table, seat):
    """The seat's whole time and its bank, in milliseconds, as it is shown them."""
    prompt = Feed(table.match, seat).current(table.now).prompt
    return prompt.ms, prompt.bank_ms


def play(table, *seconds):
    """Each seat in turn answers after so long."""
    for wait in seconds:
        table.advance(wait)
        (seat,) = table.awaited
        table.move(seat, table.moves(seat)[0])


def timeouts(table):
    return [command.seat for _, command in table.match.log.entries() if isinstance(command, Timeout)]


def test_a_slow_move_draws_on_its_own_bank_and_a_quick_one_saves_nothing():
    table = OfflineMatch(TicTacToe, options=CLOCK)
    assert time_of(table, 0) == (11_000, 10_000)
    play(table, 4, 0.25)
    assert time_of(table, 0) == (8000, 7000)
    play(table, 0)
    assert (time_of(table, 1), timeouts(table)) == ((11_000, 10_000), [])
    table.advance(5)
    assert time_of(table, 1) == (6000, 6000)


def test_each_answer_earns_the_increment_even_without_a_bank():
    table = OfflineMatch(TicTacToe, options={"move_seconds": 1, "increment_seconds": 2})
    assert time_of(table, 0) == (1000, 0)
    play(table, 0.5, 0, 2.5, 0)
    assert time_of(table, 0) == (3500, 2500)


def test_a_timeout_comes_when_the_bank_is_gone_and_earns_nothing():
    table = OfflineMatch(TicTacToe, options=CLOCK | {"increment_seconds": 2})
    table.advance(10.5)
    assert timeouts(table) == []
    table.advance(0.5)
    play(table, 0)
    assert (timeouts(table), time_of(table, 0)) == ([0], (1000, 0))


def test_a_pause_and_the_host_s_extra_time_cost_the_bank_nothing():
    table = OfflineMatch(TicTacToe, options=CLOCK)
    table.advance(2)
    table.apply(Pause())
    table.advance(100)
    table.apply(Resume())
    table.apply(Extend(5))
    play(table, 6, 0)
    assert time_of(table, 0) == (9000, 8000)


def test_a_driver_may_time_an_answer_itself():
    table = OfflineMatch(TicTacToe, options=CLOCK)
    table.apply(Move(0, 1, 4, took=3500))
    assert table.match.banks.balances_ms == [7500, 10_000]


def test_a_replay_restores_the_banks():
    table = OfflineMatch(TicTacToe, options=CLOCK | {"increment_seconds": 0.5})
    play(table, 4)
    table.tick()
    play(table, 2.25)
    again = Match(TicTacToe, table.match.setup)
    again.replay(table.match.log.entries())
    assert again.banks.balances_ms == table.match.banks.balances_ms == [6750, 0]


def test_a_prompt_that_ends_with_a_wait_neither_draws_nor_earns():
    table = OfflineMatch(Auction, options=CLOCK | {"increment_seconds": 2})
    assert time_of(table, 0) == (10_000, 0)
    table.move(0, 1)
    table.advance(10)
    assert (timeouts(table), table.match.banks.balances_ms) == ([1], [10_000, 10_000])


class OwnTimeAuction(Auction):
    """Its prompts have a time of their own, and it counts on their being closed when it wakes."""

    def wake(self):
        assert not self.awaited
        for seat in range(self.seats):
            self.ask(seat, seconds=7)
        self.wait(10)


def test_a_prompt_within_a_wait_ends_with_it_at_the_latest():
    table = OfflineMatch(OwnTimeAuction, options=CLOCK)
    assert time_of(table, 0) == (10_000, 3000)
    table.advance(10)
    assert (timeouts(table), table.match.banks.balances_ms) == ([0, 1], [7000, 7000])


def test_a_round_of_bomberman_waits_for_a_bank():
    table = OfflineMatch(GAMES["bomberman"], 2, {"bank_seconds": 1})
    table.move(0, "n")
    play(table, 0.75)
    assert (timeouts(table), time_of(table, 0), time_of(table, 1)) == ([], (1500, 1000), (1250, 750))


@pytest.mark.parametrize("seed", "abc")
def test_a_bank_changes_nothing_that_anybody_sees_of_a_werewolf_night(seed):
    def night(options):
        table, seen = OfflineMatch(GAMES["werewolf"], 5, options, seed), []
        while table.view(None)["phase"] != "day":
            table.tick()
            seen += [(table.now, table.update(seat)) for seat in (None, *range(5))]
        return seen

    assert night({"bank_seconds": 30, "increment_seconds": 5}) == night({})


def test_a_bot_sees_its_time():
    seen = []

    def bot(turn):
        seen.append((turn.seconds, turn.bank_seconds))
        return turn.moves[0]

    OfflineMatch(TicTacToe, options=CLOCK | {"increment_seconds": 2}).play_out([bot, random_bot])
    assert seen[:2] == [(11, 10), (13, 12)]


def test_a_game_s_own_options_keep_their_positions():
    assert GAMES["memory"].options_type(5, 6).side == 6
