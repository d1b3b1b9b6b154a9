"""One player's house bots and long matches cost the others little."""

from tests.support.local import GAMES
from tests.support.plugins.trial_games import TicTacToe
from turnhall import limits, random_bot
from turnhall.hall.matches import house_bots as house

LONGEST = {"rounds": 10_000, "width": 99, "height": 99}


def ask_all_bots_at_once(local, greedy, openings):
    local.loop.disk_stalled = True
    greedy.send("create", game="tictactoe")
    for client, match in openings:
        client.send("move", match=match, prompt=1, move=0)
    local.loop.disk_stalled = False
    local.advance(0)


def test_a_classmates_bot_does_not_wait_for_all_of_another_players(local, monkeypatch):
    thinkers = []

    def bot(turn):
        thinkers.append(turn.options["move_seconds"])
        return random_bot(turn)

    monkeypatch.setattr(house, "_SLICE_SECONDS", 60)
    local.restart(games={"tictactoe": type("Watched", (TicTacToe,), {"bots": {"strong": bot}})})
    greedy, modest = (local.connect(address="192.0.2.1").hello(name="Guest") for _ in range(2))
    openings = []
    for client, mark in [(greedy, 50)] * 100 + [(modest, 51)]:
        client.ask("create", "room", game="tictactoe", auto_start=True, options={"move_seconds": mark})
        openings.append((client, client.ask("add_bot", "update", code=client.code)["match"]))
    ask_all_bots_at_once(local, greedy, openings)
    assert len(thinkers) == 101
    assert thinkers.index(51) <= 1


def test_a_search_gives_way_to_a_classmates_bot_after_each_playout(local, monkeypatch):
    steps = []

    class Watched(TicTacToe):
        bots = {"strong": lambda turn: steps.append("strong") or random_bot(turn)}

        def imagine(self, seen):
            steps.append("search")
            self.board = seen.view["board"]
            self.ask(seen.seat)

    monkeypatch.setattr(house, "_SLICE_SECONDS", 60)
    local.restart(games={"tictactoe": Watched})
    greedy, modest = (local.connect(address="192.0.2.1").hello(name="Guest") for _ in range(2))
    openings = []
    for client, level in [(greedy, "search")] * 3 + [(modest, "strong")]:
        client.ask("create", "room", game="tictactoe", auto_start=True)
        openings.append((client, client.ask("add_bot", "update", code=client.code, level=level)["match"]))
    ask_all_bots_at_once(local, greedy, openings)
    assert steps.index("strong") <= 2
    assert len(steps) > 300
    assert sum(reply.get("prompt", {}).get("id") == 2 for reply in greedy.drain()) == 3


def test_a_search_that_is_cut_off_by_a_pause_or_a_timeout_plays_on(local, monkeypatch):
    waiting = []
    host = local.guest()
    host.ask("create", "room", game="bomberman", auto_start=True, options={"min_round_seconds": 0})
    with monkeypatch.context() as patch:
        think = house.HouseBots._think
        patch.setattr(house.HouseBots, "_think", lambda bots: waiting.append(bots))
        host.ask("add_bot", "update", code=host.code, level="search")

        def one_step():
            patch.setattr(house, "perf_counter", iter([0, 0, 1]).__next__)
            think(waiting[0])

        one_step()
        host.move("n")
        local.advance(0.6)
        assert host.until("prompt")["prompt"]["id"] == 2
        one_step()
        host.ask("pause", "update", code=host.code)
        host.ask("resume", "update", code=host.code)
    think(waiting[0])
    local.advance(0)
    assert host.move("n")["prompt"]["id"] == 3


def test_options_that_ask_for_too_long_a_match_are_refused(local):
    host = local.guest()
    refusal = host.refused("create", game="bomberman", seats=16, options=LONGEST)
    assert refusal["code"] == "bad_options"
    assert f"2,720,001 steps, and the limit is {limits.MATCH_STEPS:,}" in refusal["message"]
    host.ask("create", "room", game="bomberman", seats=16, options={"rounds": 1000})
    assert host.refused("configure", code=host.code, options=LONGEST)["code"] == "bad_options"


def test_a_table_that_has_grown_too_large_for_its_options_does_not_start(local):
    host = local.guest()
    host.ask("create", "room", game="bomberman", options=LONGEST)
    for _ in range(15):
        host.ask("add_bot", "room", code=host.code)
    assert "the limit is" in host.refused("start", code=host.code)["message"]


def test_a_game_with_no_cap_of_its_own_is_scored_at_the_limit_and_replays_so(local, monkeypatch):
    games = GAMES | {"tictactoe": type("Uncapped", (TicTacToe,), {"move_cap": lambda self: 10**12})}
    local.restart(games=games)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MATCH_STEPS", 2)
        first, second = local.table("tictactoe")
    first.move(0)
    second.until("prompt")
    assert second.move(1)["result"]["ending"] == "move_cap"
    local.restart(games=games)
    assert local.rejoin(first).expect("update")["view"] == second.update["view"]


def test_pauses_do_not_lengthen_a_log_without_end(local, monkeypatch):
    monkeypatch.setattr(limits, "MATCH_STEPS", 3)
    host, _ = local.table("tictactoe")
    for kind in ("pause", "resume") * 2:
        host.ask(kind, "update", code=host.code)
    assert "limit on its length" in host.refused("pause", code=host.code)["message"]
    assert "limit on its length" in host.refused("extend", code=host.code, seconds=1)["message"]
