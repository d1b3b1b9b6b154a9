"""Clocks, optional and described moves, teams and resigning, as the example games use them."""

from itertools import pairwise
from typing import Annotated

import msgspec
import pytest
from turnhall_ascent import Ascent
from turnhall_chess import ACCEPT, DECLINE, OFFER, Chess
from turnhall_poker import Poker, strength
from turnhall_whist import Whist

from turnhall import Between, Form, Game, OfflineMatch, Options, Refused, Rng, random_bot
from turnhall.engine.commands import Leave, Move
from turnhall.engine.forms import draw
from turnhall.engine.match import Match
from turnhall.engine.optional_moves import IN_A_ROW
from turnhall.games.werewolf import Werewolf

Cell = Annotated[int, msgspec.Meta(ge=0, le=4)]


class Fleet(msgspec.Struct):
    ships: Annotated[list[Cell], msgspec.Meta(min_length=3, max_length=3)]
    stake: int


class Placing(Game[Options, Fleet]):
    name = "placing"

    def setup(self):
        self.placed = {}
        self.ask(0, sealed=True)
        self.ask(1, sealed=True)

    def moves(self, seat):
        return []

    def described_moves(self, seat):
        return [Form(Fleet, stake=Between(10, 50, step=10))]

    def refuse_move(self, seat, move):
        return "ships overlap" if len(set(move.ships)) < 3 else None

    def play(self, seat, move):
        self.placed[seat] = move
        if not self.awaited:
            self.finish()

    def view(self, seat):
        return {}

    def scores(self):
        return [0, 0]


def assert_replays(table):
    again = Match(table.match.rules, table.match.setup)
    again.replay(table.match.log.entries())
    assert (again.result, again.view(0)) == (table.result, table.match.view(0))


def clocks(table, viewer):
    shown = table.feeds[viewer].current(table.now).clocks
    return shown and [(clock.ms // 1000, clock.running) for clock in shown]


def test_everybody_sees_both_clocks_and_a_fallen_flag_loses():
    table = OfflineMatch(Chess, options={"bank_seconds": 5, "increment_seconds": 0})
    table.advance(2)
    table.move(0, "e4")
    table.advance(1)
    assert [clocks(table, viewer) for viewer in (0, 1, None)] == [[(3, False), (4, True)]] * 3
    table.advance(4.1)
    assert (table.result.scores, table.view(None)["outcome"]) == ([1, 0], "White wins by time")


@pytest.mark.parametrize(("rules", "seats"), [(Werewolf, 3), (Placing, 2)])
def test_no_clock_is_shown_where_being_asked_or_having_answered_is_secret(rules, seats):
    assert clocks(OfflineMatch(rules, seats, {"bank_seconds": 5}), None) is None


def test_an_offer_survives_a_move_is_made_once_and_leaves_the_prompt_alone():
    table = OfflineMatch(Chess)
    offer = Move(1, table.update(1).optional.id, OFFER)
    table.move(0, "e4")
    prompt = table.match.stage.prompts[1]
    table.apply(offer)
    assert table.match.stage.prompts == {1: prompt}
    table.move(0, DECLINE)
    with pytest.raises(Refused, match="next optional move"):
        table.apply(offer)
    table.move(1, OFFER)
    table.move(0, ACCEPT)
    assert (table.result.ranks, table.optional_moves(0)) == ([1, 1], [])
    assert_replays(table)


def test_optional_moves_cannot_fill_the_log_or_reach_the_cap():
    table = OfflineMatch(Chess)
    for _ in range(IN_A_ROW):
        table.move(0, OFFER)
        table.move(1, DECLINE)
    assert (table.optional_moves(0), table.match.moves_made) == ([], 0)
    table.move(0, "e4")
    assert table.optional_moves(0) == [OFFER]


def test_a_bet_is_a_range_and_a_refusal_names_it():
    table = OfflineMatch(Poker)
    assert table.forms(0) == [
        {"schema": {"type": "integer", "minimum": 200, "maximum": 20_000, "title": "raise to"}}
    ]
    for wrong in (199, 20_001):
        with pytest.raises(Refused, match="from 200 up to 20000"):
            table.move(0, wrong)
    table.move(0, 20_000)
    assert (table.moves(1), table.forms(1)) == (["fold", "call"], [])


def test_a_form_comes_with_legal_examples_and_silence_plays_one():
    table = OfflineMatch(Placing)
    (form,) = table.forms(0)
    assert {draw(form["schema"], Rng(str(n)))["stake"] for n in range(50)} == {10, 20, 30, 40, 50}
    for wrong, why in [
        ({"ships": [1, 1, 2], "stake": 10}, "overlap"),
        ({"ships": [0, 1, 2], "stake": 15}, "stake"),
    ]:
        with pytest.raises(Refused, match=why):
            table.move(0, wrong)
    table.move(0, form["examples"][0])
    table.tick()
    assert (table.result.ending, len(set(table.game.placed[1].ships))) == ("played", 3)
    assert_replays(table)


def test_partners_share_a_rank_and_only_rivals_count_for_a_payoff():
    result = OfflineMatch(Whist, options={"deals": 1}).play_out([random_bot] * 4)
    assert (sorted(result.ranks), result.ranks[:2], result.teams) == (
        [1, 1, 3, 3],
        result.ranks[2:],
        [0, 1, 0, 1],
    )
    assert sorted(result.payoffs()) == [-1, -1, 1, 1]


def test_a_team_match_goes_on_until_a_whole_team_has_left():
    table = OfflineMatch(Whist)
    table.leave(0)
    assert table.result is None
    table.leave(2)
    assert (table.result.ending, table.result.ranks) == ("abandoned", [4, 1, 3, 1])


def test_in_a_cooperative_game_nobody_wins_and_the_score_is_the_payoff():
    result = OfflineMatch(Ascent).play_out([Ascent.bots["careful"]] * 2)
    assert (result.cooperative, result.ranks, result.won(0)) == (True, [1, 1], False)
    assert result.payoffs() == result.scores


@pytest.mark.parametrize(("reason", "ending"), [("forfeit", "resigned"), ("timeout", "abandoned")])
def test_the_game_scores_a_resignation(reason, ending):
    table = OfflineMatch(Chess)
    table.apply(Leave(0, reason))
    assert (table.result.ending, table.result.scores, table.result.ranks) == (ending, [0, 1], [2, 1])


def test_poker_hands_are_in_the_known_order():
    hands = ["A♣ K♦ Q♣ J♣ 9♣", "2♣ 2♦ 3♣ 4♣ 5♣", "3♣ 3♦ 2♣ 2♦ 4♣", "2♣ 2♦ 2♥ 3♣ 4♣", "A♣ 2♦ 3♣ 4♣ 5♣"]
    hands += ["6♣ 2♦ 3♣ 4♣ 5♣", "2♣ 3♣ 4♣ 5♣ 7♣", "2♣ 2♦ 2♥ 3♣ 3♦", "2♣ 2♦ 2♥ 2♠ 3♣", "A♣ 2♣ 3♣ 4♣ 5♣"]
    strengths = [strength(tuple(hand.split())) for hand in hands]
    assert all(lower < higher for lower, higher in pairwise(strengths))


@pytest.mark.parametrize("chips", [200, 350, 20_000])
def test_poker_loses_no_chip(chips):
    for seed in map(str, range(30)):
        table, rng = OfflineMatch(Poker, options={"chips": chips}, seed=seed), Rng(seed)
        while not table.result:
            (seat,) = table.awaited
            drawn = [draw(form["schema"], rng) for form in table.forms(seat)]
            table.move(seat, rng.choice([*table.moves(seat), *drawn]))
        assert (sum(table.result.scores), min(table.result.scores) >= 0) == (2 * chips, True)
