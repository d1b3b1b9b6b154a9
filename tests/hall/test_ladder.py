"""The ladder's pace, on a clock that the test controls."""

from collections import Counter
from random import Random

import pytest

from tests.hall.test_tournaments import Field
from turnhall import Game, Options
from turnhall.contest.ratings import Rating
from turnhall.engine.rng import Rng


class HighNumber(Game[Options, int]):
    """Both seats name a number at once, and the higher wins."""

    name = "high"

    def setup(self):
        self.named = {}
        self.ask(0)
        self.ask(1)

    def moves(self, seat):
        return list(range(100))

    def play(self, seat, move):
        self.named[seat] = move
        if len(self.named) == 2:
            self.finish()

    def view(self, seat):
        return {}

    def scores(self):
        return [self.named.get(seat, 0) for seat in (0, 1)]


class Practice:
    """Bots whose numbers scatter about their skill, as a rating expects of a player with that mean."""

    def __init__(self, local, size):
        local.restart(games={"high": HighNumber})
        local.hall.competition._ladder._rng = Rng("ladder")
        self.local, self.field, self.skills, self._luck = local, Field(local, size), {}, Random(1)

    def enter(self, name, skill, rating=None):
        if rating:
            self.local.hall.accounts._set_rating(name, "high", rating)
        self.skills[name] = skill
        self.field.connect(name).ask("ladder", "pong", game="high")

    def run(self, minutes):
        """Returns how many matches each bot has played meanwhile."""
        played = Counter()
        for _ in range(6 * minutes):
            self.local.advance(10)
            for name, bot in self.field.bots.items():
                if any("prompt" in message for message in bot.drain()):
                    bot.answer(min(max(round(self._luck.gauss(self.skills[name] + 25, 7)), 0), 99))
                    played[name] += 1
        return played

    def rating(self, name):
        return self.field.rating(name, "high")


@pytest.fixture
def settled(local):
    """Six bots of long standing, and a seventh account that has yet to come."""
    practice = Practice(local, 7)
    for number in range(6):
        practice.enter(f"e{number}", 20 + 2 * number, Rating(20 + 2 * number, 2, 500))
    practice.run(10)
    return practice


def test_settled_bots_play_a_few_matches_an_hour(settled):
    played = settled.run(60)
    assert len(played) == 6
    assert min(played.values()) >= 5
    assert played.total() < 6 * 360 / 10


def test_a_newcomer_finds_opponents_among_the_settled_and_then_settles_too(settled):
    settled.enter("e6", 36)
    assert settled.run(10)["e6"] >= 45
    assert settled.rating("e6").mu > max(settled.rating(f"e{number}").mu for number in range(6))
    settled.run(30)
    assert settled.rating("e6").matches >= 100
    assert settled.run(30)["e6"] < 30


def test_a_bot_that_comes_back_stronger_plays_every_round_until_its_rating_has_caught_up(settled):
    settled.enter("e0", 45)
    assert settled.run(10)["e0"] >= 55
    assert settled.rating("e0").mu > 27
    settled.run(60)
    assert settled.rating("e0").mu > max(settled.rating(f"e{number}").mu for number in range(1, 6))
    assert settled.run(30)["e0"] < 30


def test_a_bot_that_changes_on_one_connection_is_noticed(settled):
    settled.skills["e0"] = 60
    assert settled.run(240)["e0"] > 80
    assert settled.rating("e0").mu > 30


def test_asking_again_for_a_place_in_the_queue_does_not_end_a_rest(settled):
    for bot in settled.field.bots.values():
        bot.ask("ladder", "pong", game="high")
    assert settled.run(5).total() < 30
