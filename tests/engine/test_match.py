import sys
from math import inf

import pytest

from tests.support.plugins.trial_games import TicTacToe
from turnhall import Extend, Game, GameFault, OfflineMatch, Options, Pause, Refused, Resume
from turnhall.engine.commands import Abort, Move, Timeout, Wake
from turnhall.engine.match import Match


class Auction(Game[Options, int]):
    """Sealed bids that stay open for a wait of ten seconds, round after round."""

    name = "auction"
    max_seats = 4

    def setup(self):
        self.totals = [0] * self.seats
        self.wake()

    def wake(self):
        self.wait(10)
        for seat in range(self.seats):
            self.ask(seat, "bid", until_wake=True, sealed=True)

    def moves(self, seat):
        return [0, 1, 2]

    def play(self, seat, move):
        self.totals[seat] += move

    def timeout(self, seat):
        pass

    def view(self, seat):
        return None if seat is None else self.totals[seat]

    def scores(self):
        return self.totals

    def move_cap(self):
        return 30


def kinds(table):
    return [type(command) for _, command in table.match.log.entries()]


def test_a_move_of_another_type_never_reaches_the_rules():
    table = OfflineMatch(TicTacToe)
    for move in (True, 1.0, "1", [1], None):
        with pytest.raises(Refused, match="not a move of this game"):
            table.move(0, move)
    assert kinds(table) == []


def test_a_repeat_and_a_move_out_of_turn_are_stale():
    table = OfflineMatch(TicTacToe)
    table.move(0, 4)
    with pytest.raises(Refused, match="answered already"):
        table.apply(Move(0, 1, 5))
    with pytest.raises(Refused, match="not your turn"):
        table.apply(Move(0, 2, 5))
    with pytest.raises(Refused, match="yours is 1"):
        table.apply(Move(1, 2, 5))


def test_a_timeout_plays_a_default_and_is_not_acknowledged():
    table = OfflineMatch(TicTacToe, options={"move_seconds": 5})
    table.advance(4.9)
    assert table.awaited == [0]
    table.advance(0.1)
    assert table.view(None)["board"].count(0) == 1
    assert table.update(0).ack is None
    assert (table.events(0), table.events(1)) == ([{"type": "timed_out", "prompt": 1}], [])


def test_three_timeouts_running_are_leaving_and_a_move_resets_the_count():
    table = OfflineMatch(Auction, 2)
    for bid in (False, False, True, False, False):
        table.move(0, 0)
        if bid:
            table.move(1, 2)
        table.advance(10)
    assert table.result is None
    table.move(0, 0)
    table.advance(10)
    assert (table.result.ranks, table.result.scores, table.result.ending) == ([1, 2], [0, 2], "abandoned")


def test_silence_at_free_text_is_leaving():
    class Essay(TicTacToe):
        def setup(self):
            self.board = [None] * 9
            self.ask(0, free=True)

        def moves(self, seat):
            return []

    table = OfflineMatch(Essay)
    table.tick()
    assert table.result.ranks == [2, 1]

    larger = OfflineMatch(type("Essays", (Essay,), {"max_seats": 3, "scores": lambda self: [0, 0, 0]}), 3)
    larger.tick()
    assert (larger.result.ranks, larger.result.ending) == ([3, 1, 1], "abandoned")


def test_a_bot_that_exits_only_forfeits():
    failures = []
    result = OfflineMatch(TicTacToe).play_out(
        [lambda turn: sys.exit(0)] * 2, lambda *failure: failures.append(failure)
    )
    assert (result.ranks, len(failures)) == ([2, 1], 1)


def test_prompts_that_end_with_a_wait_time_out_before_it():
    table = OfflineMatch(Auction, 3)
    table.move(1, 1)
    table.advance(10)
    assert kinds(table) == [Move, Timeout, Timeout, Wake]


def test_a_sealed_move_updates_only_its_seat():
    table = OfflineMatch(Auction, 3)
    for viewer in table.feeds:
        table.update(viewer)
    table.move(1, 2)
    assert [viewer for viewer in table.feeds if table.update(viewer)] == [1]


def test_a_spectator_is_updated_by_a_change_of_view_alone():
    table = OfflineMatch(TicTacToe)
    table.update(None)
    assert table.update(None) is None
    table.move(0, 4)
    assert table.update(None).plain_view()["board"][4] == 0


def test_private_events_reach_their_audience_in_order():
    table = OfflineMatch(Auction, 3)
    table.game.tell(0, {"type": "a"})
    table.game.announce({"type": "b"})
    table.game.tell([0, 2], {"type": "c"})
    table.game.tell([], {"type": "d"})
    heard = {viewer: "".join(event["type"] for event in table.events(viewer)) for viewer in table.feeds}
    assert heard == {0: "abc", 1: "b", 2: "bc", None: "b"}


def test_the_move_cap_scores_the_match_as_it_stands():
    table = OfflineMatch(Auction, 2)
    result = table.play_out([lambda turn: 1, lambda turn: 2])
    assert (result.ending, result.ranks, len(kinds(table))) == ("move_cap", [2, 1], 30)


def test_those_who_leave_rank_last_and_the_first_to_go_lowest():
    table = OfflineMatch(Auction, 4)
    table.move(0, 2)
    table.leave(0)
    table.leave(2)
    assert table.awaited == [1, 3]
    assert table.play_out([lambda turn: 0] * 4).ranks == [4, 1, 3, 1]


def test_a_pause_keeps_the_time_left_and_refuses_moves():
    table = OfflineMatch(TicTacToe)
    table.advance(20)
    table.apply(Pause())
    table.advance(1000)
    assert table.match.stage.deadline == inf
    with pytest.raises(Refused, match="paused"):
        table.move(0, 0)
    table.apply(Resume())
    assert table.update(0).prompt.ms == 40_000
    with pytest.raises(Refused, match="not paused"):
        table.apply(Resume())


def test_more_time_is_given_once_to_prompts_that_share_the_wait():
    table = OfflineMatch(Auction, 3)
    table.apply(Extend(5))
    update = table.update(2)
    assert (update.prompt.ms, update.wait.ms) == (15_000, 15_000)


@pytest.mark.parametrize("seconds", [0, -1e308, 1e308])
def test_more_time_than_a_clock_can_show_is_refused(seconds):
    with pytest.raises(Refused, match="more time must be"):
        OfflineMatch(TicTacToe).apply(Extend(seconds))


def test_an_abort_has_no_winner_and_nothing_follows_it():
    table = OfflineMatch(TicTacToe)
    table.apply(Abort("closing time"))
    assert (table.result.ranks, table.result.reason) == ([1, 1], "closing time")
    with pytest.raises(Refused, match="over"):
        table.move(0, 0)


def test_a_replay_keeps_pauses_and_times_and_gives_prompts_their_whole_time():
    table = OfflineMatch(TicTacToe)
    table.advance(7)
    table.move(0, 4, "the centre")
    table.advance(50)
    table.apply(Extend(30))
    table.apply(Pause())
    again = Match(TicTacToe, table.match.setup)
    again.replay(table.match.log.entries(), now=123.456)
    assert again.log.entries() == [
        (7000, Move(0, 1, 4, "the centre", 7000)),
        (57000, Extend(30)),
        (57000, Pause()),
    ]
    assert again.paused
    assert again.stage.prompts[1].left(0) == 90


@pytest.mark.parametrize(
    ("hooks", "cause"),
    [
        ({"play": lambda self, seat, move: None}, "no prompt or wait"),
        ({"play": lambda self, seat, move: self.ask(2)}, "no seat 2"),
        ({"play": lambda self, seat, move: self.ask(1, 7)}, "kind is a text"),
        ({"play": lambda self, seat, move: self.announce({"type": object()})}, "unsupported"),
        ({"play": lambda self, seat, move: self.finish(), "scores": lambda self: [1]}, "each seat"),
        ({"play": lambda self, seat, move: self.finish(), "scores": lambda self: [1, inf]}, "finite"),
    ],
)
def test_a_broken_contract_aborts_the_match(hooks, cause):
    table = OfflineMatch(type("Broken", (TicTacToe,), hooks))
    with pytest.raises(GameFault) as raised:
        table.move(0, 0)
    assert cause in str(raised.value.__cause__)
    assert (table.result.ending, kinds(table), table.update(0).ack) == ("aborted", [Abort], None)


def test_a_bot_cannot_change_the_match_through_what_it_is_shown():
    def vandal(turn):
        turn.view["board"][:] = [turn.seat] * 9
        return turn.moves.pop(0)

    table = OfflineMatch(TicTacToe)
    table.play_out([vandal, vandal])
    assert table.view(None)["board"] == [0, 1, 0, 1, 0, 1, 0, None, None]
