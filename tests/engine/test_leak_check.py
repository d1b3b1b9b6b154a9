"""The conformance check must find each kind of leak, though the game declares what it reveals honestly."""

import random
import re
import textwrap
from datetime import datetime
from functools import cache
from time import time

import pytest
from turnhall_poker import Poker

from tests.support.bluff import Bluff, Dice
from tests.support.plugins.trial_games import TicTacToe
from turnhall import Between, Form, OfflineMatch
from turnhall.conformance import ConformanceError, check_game

EVER_DEALT = []
FAULTS = {}


def fails_with(problem):
    def register(rules):
        FAULTS[rules] = problem
        return rules

    return register


@fails_with("`event dealt.hands` shows a value")
class AnnouncesTheDeal(Bluff):
    def dealt(self):
        self.announce({"type": "dealt", "hands": self.hands})


@fails_with("`event dealt.top`")
class AnnouncesALaterDeal(Bluff):
    def dealt(self):
        if self.deals == 2:
            self.announce({"type": "dealt", "top": self.deck[-4:]})


@fails_with("`event drew.card`")
class AnnouncesADraw(Bluff):
    check_reveals = (*Bluff.check_reveals, "event drew.card to mover")

    def draw_card(self, seat):
        super().draw_card(seat)
        self.announce({"type": "drew", "card": self.hands[seat][-1]})


@fails_with("`event laid.card` shows a value")
class AnnouncesAFaceDownCard(Bluff):
    def lay(self, seat, move):
        self.announce({"type": "laid", "card": move.card})
        super().lay(seat, move)


@fails_with("`event turned.next`")
class HidesBehindAShowdown(Bluff):
    def announce(self, event):
        super().announce(event | {"next": self.deck[-1]} if event["type"] == "turned" else event)


@fails_with("`refusal`")
class RefusesWithAllHands(Bluff):
    def refuse_move(self, seat, move):
        return f"not among {self.hands}"


@fails_with("`prompt.kind` depends on a secret part")
class KindTellsABluff(Bluff):
    def open_window(self, seat):
        self.ask(seat, "judge!" if self.is_bluff else "judge")


@fails_with("`prompt.time` depends on a secret part")
class TimeTellsABluff(Bluff):
    def open_window(self, seat):
        self.ask(seat, "judge", 20 if self.is_bluff else 10)


@fails_with("depends on a secret part")
class WindowOnlyForABluff(Bluff):
    def open_window(self, seat):
        if self.is_bluff:
            self.ask(seat, "judge")
        else:
            self.play(seat, "believe")


@fails_with("`wait`")
class WaitTellsAHand(Bluff):
    def open_window(self, seat):
        self.wait(100 + sum(card[0] == self.rank for card in self.hands[seat]))
        self.ask(seat, "judge")

    def wake(self):
        pass


@fails_with("(?s)`clocks`.*secret_timing")
class ClocksTellWhoIsAsked(Dice):
    def roll(self):
        self.round += 1
        self.dice, self.guesses = [1 + self.rng.below(6), 1], {}
        self.wait(5)
        if self.dice[0] > 3:
            self.ask(0, seconds=2)

    def play(self, seat, move):
        pass

    def wake(self):
        self.finish()


@fails_with("`view.log` shows a value")
class LogsTheDeal(Bluff):
    check_reveals = (*Bluff.check_reveals, "view.log")

    def dealt(self):
        self.log = [f"seat {seat} got {' '.join(hand)}" for seat, hand in enumerate(self.hands)]

    def view(self, seat):
        return super().view(seat) | {"log": self.log}


@fails_with("`view.high`")
class KeepsAHint(Dice):
    def roll(self):
        super().roll()
        self.high = max(self.dice) > 4

    def view(self, seat):
        return super().view(seat) | {"high": self.high}


@fails_with("(?s)`view.first`.*`state first_hands`")
class ShowsACopyLater(Bluff):
    def dealt(self):
        self.first_hands = [hand.copy() for hand in self.hands]

    def view(self, seat):
        return super().view(seat) | {"first": self.first_hands if len(self.pile) == 2 else None}


@fails_with("`state hands` is a secret, or a copy of one, that redeal.. leaves alone")
class RedealsOnlyTheDeck(Bluff):
    def redeal(self, seat, rng):
        rng.shuffle(self.deck)


@fails_with("`state dice`")
class ForgetsTheFirstSeat(Dice):
    def redeal(self, seat, rng):
        first = self.dice[0]
        super().redeal(seat, rng)
        self.dice[0] = first


@fails_with("`view.hands` shows what another seat was dealt")
class ShowsAllHands(RedealsOnlyTheDeck):
    def view(self, seat):
        return super().view(seat) | {"hands": self.hands}


@fails_with("`state dice`")
class RedealsNothing(Dice):
    def redeal(self, seat, rng):
        pass


@fails_with("`event guessed.high`")
class HintsAtASealedMove(Dice):
    def play(self, seat, move):
        self.announce({"type": "guessed", "high": move > 7})
        super().play(seat, move)


@fails_with("`update`")
class SealsOnlyAHighDie(Dice):
    def ask(self, seat, sealed):
        super().ask(seat, sealed=self.dice[seat] > 3)

    def view(self, seat):
        return super().view(seat) | {"guessed": len(self.guesses)}


@fails_with("`ending` depends on something that redeal")
class EndsOnAHiddenCard(Bluff):
    def open_window(self, seat):
        super().open_window(seat)
        if self.deck[0][0] == "6":
            self.finish()


@fails_with("`default move` depends on something that redeal")
class DoubtsForASilentSeat(Bluff):
    def timeout(self, seat):
        if self.rank:
            self.play(seat, "doubt" if self.is_bluff else "believe")
        else:
            super().timeout(seat)


@fails_with("optional moves of seat . depend on hidden state")
class OptionalMoveTells(Dice):
    def optional_moves(self, seat):
        return [0] if self.dice[1 - seat] == 6 else []

    def play(self, seat, move):
        if move:
            super().play(seat, move)


@fails_with("described moves of seat . depend on hidden state")
class RangeTells(Dice):
    def described_moves(self, seat):
        return [Between(13, 13 + sum(self.dice))]


@fails_with("share state, since playing one changes ListOnTheClass.seen")
class ListOnTheClass(Bluff):
    seen = []

    def dealt(self):
        self.seen[:] = self.hands[0]


@fails_with("share state, since playing one changes .*EVER_DEALT")
class ListInTheModule(Bluff):
    def dealt(self):
        EVER_DEALT.append(self.deck[0])


@fails_with("share state, since playing one changes MutableDefault.dealt.defaults")
class MutableDefault(Bluff):
    def dealt(self, tops=[]):  # noqa: B006
        tops.append(self.deck[0])


@fails_with(r"reads the clock: time.time\(\) is called from .*test_leak_check.py")
class ReadsTheClock(TicTacToe):
    def play(self, seat, move):
        self.late = time() < 0
        super().play(seat, move)


@fails_with("reads the clock: datetime.now")
class ReadsTheDate(TicTacToe):
    def view(self, seat):
        return {"year": datetime.now().year}


@fails_with("randomness other than self.rng")
class GlobalRandomness(TicTacToe):
    def timeout(self, seat):
        self.play(seat, random.choice(self.moves(seat)[:1]))


@fails_with("is an optional move of seat ., and also answers its prompt")
class OptionalAndListed(TicTacToe):
    def optional_moves(self, seat):
        return [4] if self.board[4] is None and seat in self.awaited else []


@fails_with("IndexError")
class RangeTooWide(TicTacToe):
    def described_moves(self, seat):
        return [Between(9, 9)]


@fails_with("a form yields no legal example")
class HopelessForm(TicTacToe):
    def moves(self, seat):
        return []

    def described_moves(self, seat):
        return [Form(int)]

    def refuse_move(self, seat, move):
        return None if move == 10**6 else "no"


@fails_with("a team for each of the 2 seats")
class TooFewTeams(TicTacToe):
    @classmethod
    def seat_teams(cls, options, seats):
        return [0]


@fails_with("set cooperative = True")
class OneTeam(TicTacToe):
    @classmethod
    def seat_teams(cls, options, seats):
        return [1, 1]


@fails_with("ZeroDivisionError")
class CannotResign(TicTacToe):
    def resignation(self, seat):
        return 1 / 0


@fails_with("check_reveals cannot have 'hands'")
class BadDeclaration(Bluff):
    check_reveals = ("hands",)


@cache
def complaint_about(rules):
    with pytest.raises(ConformanceError) as raised:
        check_game(rules, rounds=1)
    return str(raised.value)


@pytest.mark.parametrize("rules", FAULTS)
def test_a_planted_fault_is_named(rules):
    assert re.search(FAULTS[rules], complaint := complaint_about(rules)), complaint


@pytest.mark.parametrize(
    "rules",
    [
        AnnouncesALaterDeal,
        AnnouncesTheDeal,
        DoubtsForASilentSeat,
        EndsOnAHiddenCard,
        KindTellsABluff,
        RefusesWithAllHands,
    ],
)
def test_the_printed_matches_do_differ(rules):
    recipe = complaint_about(rules).partition("To get there:")[2].partition("\n\n")[0]
    *calls, comparison = textwrap.dedent(recipe).splitlines()
    exec("\n".join(calls), names := {"OfflineMatch": OfflineMatch, rules.__name__: rules})
    with pytest.raises(AssertionError):
        exec(comparison, names)


@pytest.mark.parametrize("honest", [Bluff, Dice])
def test_an_honest_game_passes_with_the_lines_that_it_is_told_to_add(honest):
    class Undeclared(honest):
        check_reveals = ()

    exec(textwrap.dedent(complaint_about(Undeclared).rpartition("\n\n")[2]), added := {})
    assert set(added["check_reveals"]) == set(honest.check_reveals)
    assert check_game(honest).leaks == "none found"


def test_the_report_says_what_was_secret_from_whom_and_what_was_not_decided():
    class Generous(Dice):
        check_reveals = (*Dice.check_reveals, "view.luck")

    summary = check_game(Generous).summary("dice")
    assert "Secret from a seat: the others' dice; the others' guesses." in summary
    assert "Secret from a spectator: dice; guesses." in summary
    assert "Taken as known to all: points; round." in summary
    assert "Not decided: check_reveals has 'view.luck'" in summary


class Lottery(TicTacToe):
    """The match also ends when somebody marks a secret cell."""

    def setup(self):
        self.cell = self.rng.below(9)
        super().setup()

    def play(self, seat, move):
        super().play(seat, move)
        if move == self.cell:
            self.finish()

    def view(self, seat):
        return {"board": self.board}

    def redeal(self, seat, rng):
        self.cell = rng.choice(self.moves(0))


def test_an_ending_by_a_secret_is_only_reported_in_a_game_that_declares_nothing():
    class Declared(Lottery):
        check_reveals = ("ending",)

    assert "whether a step ends the match depends on a secret" in check_game(Lottery, rounds=1).undecided[0]
    assert check_game(Declared, rounds=1).undecided == []


def test_a_counter_that_matches_a_card_of_the_next_deal_by_chance_is_no_leak():
    assert check_game(Poker, seed="d").leaks == "none found"


def test_secrets_without_a_redeal_do_not_look_safe():
    class Unchecked(Dice):
        redeal = TicTacToe.redeal

    report = check_game(Unchecked)
    assert report.leaks == "unchecked"
    assert "NOT CHECKED" in report.summary("dice")
    assert "hides dice, guesses" in report.summary("dice")


def test_open_dice_a_cache_and_a_view_that_names_its_seat_are_no_secrets():
    class Lucky(TicTacToe):
        squares = {}

        def play(self, seat, move):
            self.announce({"type": "rolled", "die": self.rng.below(6)})
            self.squares.setdefault(move, move**2)
            super().play(seat, move)

        def view(self, seat):
            return {"you": seat, "board": self.board}

    report = check_game(Lucky)
    assert report.leaks == "no secrets"
    assert "Lucky.squares, which grew like a cache" in report.undecided[0]
