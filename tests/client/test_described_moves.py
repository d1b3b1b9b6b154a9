"""What bots are shown of described moves, clocks and teams, and what the search and the agents make of it."""

import pytest
from turnhall_chess import Chess
from turnhall_poker import Poker
from turnhall_whist import Whist

from tests.support.forms.fleet_game import Fleet
from turnhall import Between, Game, Numbering, OfflineMatch, Options, Refused, random_bot, search
from turnhall.rl import GameEnv, ParallelGameEnv
from turnhall.search import Search


def turns_of(rules, **options):
    turns, table = [], OfflineMatch(rules, options=options)
    result = table.play_out([lambda turn: turns.append(turn) or random_bot(turn)] * 4)
    assert result.ending == "played"
    return turns


def test_a_random_bot_draws_from_ranges_and_forms():
    turn = turns_of(Poker, hands=2)[0]
    drawn = {turn.random_move() for _ in range(60)}
    assert drawn > {"fold", "call"}
    assert len(drawn) > 10
    assert all(200 <= move <= 20_000 for move in drawn - {"fold", "call"})
    assert [bool(turn.moves) for turn in turns_of(Fleet)] == [False, True, True]


def test_a_bot_is_shown_its_team_and_the_clocks():
    turn = turns_of(Whist, deals=1, bank_seconds=7, move_seconds=1)[0]
    assert (turn.teams, turn.clocks) == ([0, 1, 0, 1], [8, 7, 7, 7])
    turn = turns_of(Poker, hands=1)[0]
    assert (turn.teams, turn.clocks, turn.optional_moves) == (None, None, [])


class Gift(Game[Options, int]):
    """Seat 0 gives up to 64 points to the last seat, which costs it half as many."""

    name = "gift"
    min_seats = max_seats = usual_seats = 3

    def setup(self):
        self.points = [0, 0, 0]
        self.ask(0)

    def imagine(self, seen):
        self.setup()

    def moves(self, seat):
        return []

    def described_moves(self, seat):
        return [Between(0, 64, step=2)]

    def play(self, seat, move):
        self.points = [-move / 2, 0, move]
        self.finish()

    def view(self, seat):
        return self.points

    def scores(self):
        return self.points


class TeamGift(Gift):
    @classmethod
    def seat_teams(cls, options, seats):
        return [0, 1, 0]


class SharedGift(Gift):
    cooperative = True


@pytest.mark.parametrize(("rules", "gifts"), [(Gift, [0]), (TeamGift, range(2, 65)), (SharedGift, [64])])
def test_the_search_tries_numbers_of_a_range_and_plays_for_its_side(monkeypatch, rules, gifts):
    monkeypatch.setattr(search, "monotonic", lambda: 0)
    assert OfflineMatch(rules, options={"move_seconds": 0.2}).play_out([Search] * 3).scores[2] in gifts


def test_the_search_uses_the_bank_where_a_move_has_no_time_of_its_own(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(search, "monotonic", lambda: next(ticks) / 100)
    table = OfflineMatch(Chess, options={"bank_seconds": 20})
    table.seat_bots({0: Search}).play()
    assert 20 < next(ticks) < 30


def test_a_world_has_the_forms_of_its_match():
    table = OfflineMatch(Gift)
    assert table.imagine(0).forms(0) == table.forms(0) != []


def numbered(numbers, **hooks):
    class Numbers(Numbering):
        def moves(self):
            return numbers

        def features(self, view, events, seat):
            return view

    return type("Numbered", (Gift,), {"numbering": Numbers, **hooks})


def test_an_agent_may_play_those_numbers_of_a_range_that_are_numbered():
    env = GameEnv(numbered([0, 3, 64, 66]))
    env.reset(seed=1)
    assert list(env.observe("seat_0")["action_mask"]) == [1, 0, 1, 0]


def test_a_parallel_step_takes_a_number_of_a_range():
    env = ParallelGameEnv(numbered([0, 3, 64]))
    env.reset(seed=1)
    with pytest.raises(Refused, match="forbids action 1"):
        env.step({"seat_0": 1})
    assert env.step({"seat_0": 2})[1] == {"seat_0": -1, "seat_1": 0, "seat_2": 1}


def test_an_optional_move_is_no_action():
    env = GameEnv(numbered([0, 99], optional_moves=lambda self, seat: [99]))
    env.reset(seed=1)
    with pytest.raises(Refused):
        env.step(1)


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        (numbered([3]), "no action is legal"),
        (numbered([0], moves=lambda self, seat: [7]), "the numbering lacks the legal move 7"),
    ],
)
def test_a_numbering_that_does_not_fit_the_prompt_is_named(rules, problem):
    with pytest.raises(ValueError, match=problem):
        GameEnv(rules)
