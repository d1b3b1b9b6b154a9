"""The conformance check must fail for an `imagine` that is broken on purpose."""

import itertools
import textwrap
from functools import cache

import pytest

from tests.support.plugins.trial_games import TicTacToe
from turnhall import Game, OfflineMatch, Options, Rng
from turnhall.conformance import ConformanceError, check_game
from turnhall.games.memory import Memory

COUNTER = itertools.count()


class Small(Memory):
    check_options = ({},)
    min_seats = max_seats = 2


class Sound(TicTacToe):
    def imagine(self, seen):
        self.board = seen.view["board"]
        self.ask(seen.seat)


class EmptyBoard(TicTacToe):
    def imagine(self, seen):
        self.board = [None] * 9
        self.ask(seen.seat)


class AsksTheWrongSeat(Sound):
    def imagine(self, seen):
        self.board = seen.view["board"]
        self.ask(0)


class AsksNobody(Sound):
    def imagine(self, seen):
        self.board = seen.view["board"]


class OtherQuestion(Sound):
    def imagine(self, seen):
        super().imagine(seen)
        self.ask(seen.seat, "cell")


class LosesCount(Sound):
    """The count of marks is in no view, but a seat could work it out."""

    def setup(self):
        super().setup()
        self.marks = 0

    def play(self, seat, move):
        self.marks += 1
        self.announce({"type": "marked", "number": self.marks})
        super().play(seat, move)

    def imagine(self, seen):
        super().imagine(seen)
        self.marks = 0


class HalfMade(LosesCount):
    imagine = Sound.imagine


class ForgetsFlips(Small):
    def imagine(self, seen):
        super().imagine(seen)
        hidden = self.face_down
        for tile, value in zip(hidden, self.rng.shuffled(self.values[tile] for tile in hidden), strict=True):
            self.values[tile] = value


class Flips(Game[Options, int]):
    """The seats take turns to turn up a card, and score it."""

    name = "flips"
    check_reveals = ("event turned.card",)
    burns = 0

    def setup(self):
        self.deck, self.points, self.turns = self.rng.shuffled([*range(1, 9)] * 2), [0, 0], 0
        self.ask(0)

    def moves(self, seat):
        return [0]

    def play(self, seat, move):
        del self.deck[: self.burns]
        self.points[seat] += (card := self.deck.pop())
        self.announce({"type": "turned", "card": card})
        self.turns += 1
        self.ask(1 - seat) if self.turns < 6 else self.finish()

    def view(self, seat):
        return {"points": self.points, "turns": self.turns}

    def scores(self):
        return self.points

    def redeal(self, seat, rng):
        rng.shuffle(self.deck)

    def imagine(self, seen):
        self.setup()
        self.withdraw(0)
        self.points, self.turns = seen.view["points"], seen.view["turns"]
        for card in self.gone(seen):
            self.deck.remove(card)
        self.rng.shuffle(self.deck)
        del self.deck[16 - self.turns * (1 + self.burns) :]
        self.ask(seen.seat)

    def gone(self, seen):
        return [event["card"] for event in seen.events if event["type"] == "turned"]


class DealsShownCards(Flips):
    def gone(self, seen):
        return []


class ForgetsTheLastCard(Flips):
    def gone(self, seen):
        return super().gone(seen)[:-1]


class Burns(Flips):
    """Its worlds rightly deal the burnt cards, which its redeal no longer has."""

    burns = 1


class AlwaysTheSame(Small):
    def imagine(self, seen):
        self.redeal = lambda seat, rng: None
        super().imagine(seen)
        del self.redeal


@cache
def latest_deal():
    """The check cannot see into a cache, and would otherwise stop at the shared state."""
    return []


class Peeks(Small):
    """This works only where the real match is in the same process."""

    def setup(self):
        super().setup()
        if type(self.rng) is Rng:  # The check also deals variants of the match, with a stream of its own.
            latest_deal()[:] = self.values

    def imagine(self, seen):
        super().imagine(seen)
        self.values = list(latest_deal())


class Unseeded(Sound):
    def imagine(self, seen):
        super().imagine(seen)
        self.luck = next(COUNTER)


class KeepsItsBoard(Sound):
    def imagine(self, seen):
        self.board = seen.notes.setdefault(str(seen.view), seen.view["board"])
        self.ask(seen.seat)


class SpoilsEvents(Small):
    def imagine(self, seen):
        super().imagine(seen)
        seen.events.append({"type": "imagined"})


class NeedsEarlierViews(Sound):
    def imagine(self, seen):
        turns_so_far = seen.view["board"].count(seen.seat)
        self.board = list(seen.views[turns_so_far]["board"])
        self.ask(seen.seat)


class SharedByCopies(Sound):
    def imagine(self, seen):
        super().imagine(seen)
        played = []
        self.count = lambda: played.append(1) or len(played)

    def play(self, seat, move):
        self.announce({"type": "marked", "number": getattr(self, "count", int)()})
        super().play(seat, move)


class ShortOutlook(Sound):
    def outlook(self):
        return [0]


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        (EmptyBoard, "gives seat . the view"),
        (AsksTheWrongSeat, "does not ask seat 1"),
        (AsksNobody, "no prompt or wait open"),
        (OtherQuestion, "kind of prompt"),
        (HalfMade, "AttributeError"),
        (LosesCount, "forgets something"),
        (ForgetsFlips, "forgets something"),
        (AlwaysTheSame, "same world every time|forgets something"),
        (DealsShownCards, "hides .* in deck .* has been shown it elsewhere"),
        (ForgetsTheLastCard, "has been shown it elsewhere"),
        (Peeks, "same world every time"),
        (Unseeded, "does not repeat"),
        (KeepsItsBoard, "after another was played in"),
        (SpoilsEvents, "changes seen.events"),
        (NeedsEarlierViews, "IndexError"),
        (SharedByCopies, "copy of an imagined world plays out differently"),
        (ShortOutlook, "outlook"),
    ],
)
def test_a_broken_imagine_fails_the_check(rules, problem):
    with pytest.raises(ConformanceError, match=problem):
        check_game(rules)


def test_the_hook_is_optional_and_a_sound_one_passes():
    assert check_game(TicTacToe).imagined_turns == 0
    assert check_game(Sound).imagined_turns > 0


@pytest.mark.parametrize("rules", [Flips, Burns])
def test_a_world_may_hide_any_card_that_its_seat_has_not_seen(rules):
    assert check_game(rules).imagined_turns > 0


def test_the_recipe_of_a_failure_reproduces_it():
    with pytest.raises(ConformanceError) as raised:
        check_game(AsksNobody)
    recipe = textwrap.dedent(str(raised.value).partition("To get there:")[2])
    with pytest.raises(ValueError, match="no prompt or wait open"):
        exec(recipe, {"OfflineMatch": OfflineMatch, "AsksNobody": AsksNobody})
