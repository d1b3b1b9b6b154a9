"""A tournament that the installed games cannot play waits for them, and records nothing meanwhile."""

import asyncio

import msgspec
import pytest

from tests.hall.test_tournaments import Field
from tests.support.local import GAMES
from tests.support.plugins.trial_games import TicTacToe
from turnhall import Options, limits
from turnhall.store.interface import Changes


class Sized(Options, frozen=True):
    size: int = 3


class Original(TicTacToe):
    options_type = Sized


class ForThree(Original):
    min_seats = max_seats = 3


class Undealable(Original):
    @classmethod
    def draw(cls, options, lists, rng):
        raise RuntimeError("no word list")


WITH_RULES = GAMES | {"tictactoe": Original}
MISFITS = {
    "tictactoe is not installed": {"memory": GAMES["memory"]},
    "unknown option 'size'": GAMES,
    "exactly 3 players, not 2": GAMES | {"tictactoe": ForThree},
    "cannot deal": GAMES | {"tictactoe": Undealable},
}
MISSING = MISFITS["tictactoe is not installed"]


def restart(field, games):
    field.local.restart(games=games)
    for name in list(field.bots):
        field.connect(name)
    field.boss = field.local.connect().hello(token=field.tokens["boss"])


def held(field):
    return asyncio.run(field.local.hall.api.reports.pairings(field.id, lambda state, _: state.held))


@pytest.fixture
def field(local):
    local.restart(games=WITH_RULES)
    return Field(local, 4)


@pytest.mark.parametrize("reason", MISFITS)
def test_it_waits_says_why_and_goes_on_by_itself(local, field, reason, caplog):
    field.begin(pause_seconds=5)
    for _ in range(2):
        caplog.clear()
        restart(field, MISFITS[reason])
        local.advance(200)
        assert field.legs == []
        assert reason in held(field)
        assert [reason in line for line in caplog.messages if field.id in line] == [True]
    restart(field, WITH_RULES)
    assert held(field) is None
    field.finish()
    assert [leg.ending for leg in field.legs] == ["played"] * 6


@pytest.mark.parametrize("reason", list(MISFITS)[:3])
def test_nobody_is_absent_meanwhile(local, field, reason):
    field.begin(absent=["e0", "e1", "e2"])
    restart(field, MISFITS[reason])
    local.advance(200)
    restart(field, WITH_RULES)
    local.advance(30)
    assert field.legs == []
    for name in field.names:
        field.connect(name)
    field.finish()
    assert [leg.ending for leg in field.legs] == ["played"] * 6


def test_matches_that_were_running_come_to_no_draw(local, field):
    field.begin()
    field.play(moves=4)
    for games in (MISSING, GAMES, MISSING, WITH_RULES):
        restart(field, games)
        local.advance(2)
    field.finish()
    assert [leg.ending for leg in field.legs] == ["played"] * 6


def test_one_that_was_stored_with_too_long_a_match_keeps_its_results_and_names_the_limit(local, monkeypatch):
    field = Field(local, 3).begin(game="bomberman", seats=2, options={"rounds": 10_000}, pause_seconds=5)
    local.advance(5)
    for bot in field.bots.values():
        if any(message["type"] == "update" for message in bot.drain()):
            bot.send("resign", match=bot.update["match"])
    local.advance(2)
    played = field.legs
    monkeypatch.setattr(limits, "MATCH_STEPS", 10_000)
    restart(field, GAMES)
    local.advance(200)
    assert "the limit is 10,000" in held(field)
    assert (len(played), field.legs) == (1, played)


def test_an_organisers_pause_outlasts_the_hold(local, field):
    field.begin(pause_seconds=5)
    field.act("pause")
    restart(field, MISSING)
    assert "not installed" in held(field)
    restart(field, WITH_RULES)
    local.advance(200)
    assert (field.record.status, held(field), field.running) == ("paused", None, 0)


def test_one_that_is_resumed_during_the_hold_goes_on_after_it(local, field):
    field.begin(pause_seconds=5)
    field.act("pause")
    restart(field, GAMES)
    assert "size" in field.act("resume")["held"]
    local.advance(200)
    restart(field, WITH_RULES)
    field.finish()
    assert [leg.ending for leg in field.legs] == ["played"] * 6


def test_a_start_that_falls_in_the_hold_is_kept(local, field, monkeypatch):
    field.id = field.boss.ask("create_tournament", "tournament", terms={"game": "tictactoe"})["id"]
    field.act("enrol", names=field.names)
    field.act("start", at=5e9)
    restart(field, MISSING)
    assert "not installed" in held(field)
    monkeypatch.setattr("time.time", lambda: 5e9)
    local.advance(200)
    assert field.legs == []
    restart(field, WITH_RULES)
    for name in field.names:
        field.connect(name)
    assert sum(row.wins for row in field.finish().values()) == 6


def test_a_finished_one_can_be_ranked_again_without_its_game(local, field):
    field.begin().finish()
    champion = field.record.winners[0]
    restart(field, MISSING)
    asyncio.run(local.hall.api.tournaments.recall(field.id))
    state = field.act("disqualify", names=[champion])
    assert (state["status"], "held" in state, champion in state["winners"]) == ("finished", False, False)


def test_one_that_was_stored_as_paused_for_its_missing_game_goes_on(local, field):
    field.begin(pause_seconds=5)
    field.act("pause")
    field.act("resume")
    paused = msgspec.structs.replace(field.record, status="paused")
    local.store.commit(Changes(tournaments={field.id: paused}))
    restart(field, WITH_RULES)
    assert sum(row.wins for row in field.finish().values()) == 6


class Newer(Original):
    version = 2


class Reversed(Original):
    def view(self, seat):
        return {"board": [[cell] for cell in self.board]}


def test_a_tournament_is_played_to_its_end_by_the_version_with_which_it_began(field):
    field.begin(best_of=2).play(1)
    newer = GAMES | {"tictactoe": Newer}
    restart(field, newer)
    assert held(field) == "version 1 of tictactoe is not installed"
    field.local.restart(games=newer, older_games={"tictactoe-v1": Original})
    for name in list(field.bots):
        field.connect(name)
    field.finish()
    assert {field.local.store.finished_match(leg.match).setup.version for leg in field.legs} == {1}


def test_a_tournament_says_that_its_match_is_held_and_deals_no_other_meanwhile(local):
    local.restart(games=WITH_RULES)
    field = Field(local, 4).begin(absent=["e2", "e3"], no_show_seconds=3600)
    local.advance(2)
    field.play(1)
    restart(field, GAMES | {"tictactoe": Reversed})
    for name in ("e2", "e3"):
        field.connect(name)
    local.advance(5)
    assert ("no longer plays out" in held(field), local.hall.matches.running) == (True, {})
    restart(field, WITH_RULES)
    field.finish()
    assert held(field) is None


@pytest.fixture
def held_on_the_ladder(field):
    for name in ("e0", "e1"):
        field.connect(name).ask("ladder", "pong", game="tictactoe")
    field.local.advance(2)
    restart(field, MISSING)
    assert len(field.local.hall.matches.held) == 1
    return field


def test_a_bot_stays_in_the_queue_of_a_ladder_whose_game_is_missing(held_on_the_ladder):
    bot = held_on_the_ladder.bots["e0"]
    bot.ask("ladder", "pong", game="tictactoe")
    assert bot.refused("ladder", game="tictactypo")["code"] == "no_such_game"


def test_a_held_ladder_match_keeps_nobody_from_a_tournament(held_on_the_ladder):
    field = held_on_the_ladder.begin(game="memory", options={"side": 2})
    field.local.advance(2)
    assert len(field.local.hall.matches.running) == 2


def test_a_ladder_match_that_both_bots_have_deserted_is_not_rated(held_on_the_ladder):
    local = held_on_the_ladder.local
    local.restart(games=WITH_RULES)
    local.advance(600)
    assert local.store.finished_matches(None, None, 5)[0].result.ending == "abandoned"
    assert local.hall.accounts.rating("e0", "tictactoe").matches == 0
