"""What a table and the barrier let out, and when."""

import pytest

from tests.support.one_move import OneMove
from turnhall import Game, Options
from turnhall.protocol.requests import Ping


@pytest.mark.parametrize("seconds", [0.25, 2.9, 3.1, 4.5, 600.4])
def test_a_prompt_runs_out_on_time_however_far_off_that_is(local, seconds):
    local.advance(0.3)  # out of step with the hall's sweep
    mover, _ = local.table("memory", move_seconds=seconds)
    local.advance(seconds - 0.01)
    assert not mover.unread
    local.advance(0.02)
    assert {"type": "timed_out", "prompt": 1} in mover.next()["events"]


def test_turns_only_holds_news_back_until_there_is_something_to_do(local):
    bot, person = local.guest(turns_only=True), local.guest()
    code = bot.ask("create", "room", game="tictactoe", auto_start=True)["code"]
    person.ask("join", "update", code=code)
    bot.expect("update")
    bot.answer(4)
    person.expect("update")
    assert not bot.unread
    person.move(0)
    assert (bot.next()["ack"], bot.prompt["id"], bot.update["view"]) == (1, 2, person.update["view"])
    bot.answer(8)
    assert not bot.unread
    assert local.rejoin(bot, turns_only=True).expect("update")["ack"] == 2


def test_a_broken_connection_costs_a_large_group_nothing_else(local):
    client, broken = local.guest(), local.guest()
    broken.session.deliver = lambda _reply: 1 / 0
    for ref in range(200):
        local.hall.handle(client.session, Ping(ref=ref))
        if ref % 7 == 0:
            local.hall.handle(broken.session, Ping())
    local.advance(0)
    assert [reply["ref"] for reply in client.unread] == list(range(200))


class LastViewFails(OneMove, Game[Options, int]):
    name = "fails"

    def view(self, seat):
        return 1 / 0 if self.over and seat == 1 else seat

    def scores(self):
        return [1, 0]


def test_everybody_gets_the_result_once_though_one_last_view_fails(local):
    local.restart(games={"fails": LastViewFails})
    clients = local.table("fails")
    clients[0].answer(0)
    for client in clients:
        assert [reply["result"]["ranks"] for reply in client.drain() if "result" in reply] == [[1, 2]]
