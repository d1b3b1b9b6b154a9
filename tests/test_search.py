"""`house:search` finds what a game's rules make plain, and keeps to its time."""

import itertools

import pytest
from msgspec.structs import replace

from tests.support.plugins.trial_games import TicTacToe
from turnhall import Game, OfflineMatch, Options, random_bot, search
from turnhall.catalog import installed_games
from turnhall.games.werewolf.cards import roles_in
from turnhall.house_bots import house_bots
from turnhall.search import Search


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    monkeypatch.setattr(search, "monotonic", lambda: 0)


class Imaginable(TicTacToe):
    def imagine(self, seen):
        self.board = seen.view["board"]
        self.ask(seen.seat)


class Gamble(Game[Options, str]):
    """Seat 0 takes a draw, or goes on to guess a coin that it never sees. It wins one time in three."""

    name = "gamble"

    def setup(self):
        self.coin, self.points, self.guessing = self.rng.choice("abc"), [0, 0], False
        self.ask(0)

    def imagine(self, seen):
        self.setup()
        self.guessing = seen.view

    def moves(self, seat):
        return list("abc") if self.guessing else ["draw", "guess"]

    def play(self, seat, move):
        if move == "guess":
            self.guessing = True
            self.ask(0)
            return
        if self.guessing:
            self.points[move != self.coin] = 1
        self.finish()

    def view(self, seat):
        return self.guessing

    def scores(self):
        return self.points


class Sealed(Game[Options, str]):
    """Seat 0 takes a draw, or hides in one of three places. It loses if seat 1 picks the same one."""

    name = "sealed"

    def setup(self):
        self.picks = {}
        for seat in (0, 1):
            self.ask(seat, sealed=True)

    def imagine(self, seen):
        self.setup()

    def moves(self, seat):
        return list("abc") if seat else ["draw", *"abc"]

    def play(self, seat, move):
        self.picks[seat] = move
        if not self.awaited:
            self.finish()

    def view(self, seat):
        return self.picks.get(seat)

    def scores(self):
        found = self.picks[0] == self.picks[1]
        return [0, 0] if self.picks[0] == "draw" else [int(not found), int(found)]


def first_move(table):
    table.play_out([Search, random_bot])
    return next(command.move for _, command in table.match.log.entries() if command.seat == 0)


@pytest.mark.parametrize(
    ("board", "good"),
    [
        ([0, 0, None, 1, 1, None, None, None, None], {2}),
        ([0, None, None, 1, 1, None, None, 0, None], {5}),
        ([1, None, None, None, 0, None, None, None, 1], {1, 3, 5, 7}),
    ],
    ids=["wins", "blocks", "avoids a fork"],
)
def test_it_looks_ahead_at_tic_tac_toe(board, good):
    table = OfflineMatch(Imaginable)
    table.game.board = board
    assert first_move(table) in good


def test_it_does_not_count_on_knowing_a_secret_later():
    assert {first_move(OfflineMatch(Gamble, seed=seed)) for seed in "12345"} == {"draw"}


def test_it_does_not_fear_that_a_rival_sees_its_sealed_move():
    assert "draw" not in {first_move(OfflineMatch(Sealed, seed=seed)) for seed in "12345"}


@pytest.mark.parametrize(
    ("game", "options", "matches", "wins"),
    [
        ("bomberman", {"rounds": 25, "width": 9, "height": 9}, 2, 2),
        ("hangman", {"move_seconds": 0.5}, 4, 4),
        ("hangman", {"move_seconds": 0.5, "setter": "player"}, 4, 4),
        ("memory", {"move_seconds": 0.5}, 4, 4),
        ("nope", {"move_seconds": 0.2}, 20, 15),
    ],
)
def test_it_beats_random_play(game, options, matches, wins):
    rules = installed_games()[game]
    bots, won = house_bots(rules), 0
    for number in range(matches):
        table = OfflineMatch(rules, 2, {**rules.contest_options, **options}, str(number))
        seat = number % 2
        won += table.play_out([bots["search" if each == seat else "random"] for each in (0, 1)]).won(seat)
    assert won >= wins


def test_at_werewolf_it_votes_for_a_wolf_that_it_has_seen():
    rules, found = installed_games()["werewolf"], []

    def seer(turn):
        if turn.kind != "vote" or turn.view["dealt"] != "seer":
            return rules.bots["strong"](turn)
        move = Search().play(turn)
        seen = [card for action in turn.view["actions"] for card in action["seen"]]
        found.extend(move == [card["position"]] for card in seen if card["role"] == "werewolf")
        return move

    deck = [index for index in range(17) if roles_in([index])[0] in ("werewolf", "seer", "villager")]
    for seed in range(12):
        OfflineMatch(rules, 3, {"deck": deck, "day_seconds": 1}, str(seed)).play_out([seer] * 3)
    assert len(found) > 2
    assert all(found)


def test_it_repeats_with_the_seed():
    tables = [OfflineMatch(Imaginable, options={"move_seconds": 0.3}, seed="again") for _ in range(2)]
    for table in tables:
        table.play_out([Search, Search])
    assert tables[0].match.log.stored() == tables[1].match.log.stored()


def test_it_stops_at_half_of_a_moves_own_time_and_leaves_the_bank_alone(monkeypatch):
    turns = []
    OfflineMatch(Imaginable).play_out([lambda turn: turns.append(turn) or turn.moves[0], random_bot])
    monkeypatch.setattr(search, "monotonic", itertools.count().__next__)
    steps = list(Search().think(replace(turns[0], seconds=120, bank_seconds=100)))
    assert len(steps) == 11
    assert list(Search().think(replace(turns[0], seconds=0)))[-1] in turns[0].moves


def test_a_variant_of_a_game_is_imagined_only_if_it_plays_alike_or_says_so():
    class Renamed(Imaginable):
        name = "renamed"

    class Blind(Imaginable):
        def view(self, seat):
            return None

    class Checked(Blind):
        imagine = Imaginable.imagine

    assert ["search" in house_bots(rules) for rules in (Renamed, Blind, Checked)] == [True, False, True]


def test_only_a_game_that_can_be_imagined_has_it_and_a_games_own_bots_come_last():
    assert list(house_bots(TicTacToe)) == ["random"]
    assert list(house_bots(Imaginable)) == ["random", "search"]
    assert list(house_bots(installed_games()["hangman"])) == ["random", "search", "strong"]
