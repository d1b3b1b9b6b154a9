"""Tournaments and the ladder, on a clock that the test controls."""

import asyncio
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from tests.support.local import GAMES
from tests.support.plugins.trial_games import Faulty
from turnhall.contest.contest import Contest
from turnhall.contest.model import Drawn, Played
from turnhall.contest.reports import match_rows
from turnhall.contest.standings import standings
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import rebuild_contest
from turnhall.store.records import AccountRecord


class Field:
    """An organiser, and entrants who play the first listed move when told to."""

    def __init__(self, local, size, concurrency=1):
        self.local, self.concurrency = local, concurrency
        self.names = [f"e{number}" for number in range(size)]
        accounts = local.hall.accounts
        self.tokens = {
            name: accounts.issue_token(AccountRecord(name, name, 0, organiser=name == "boss"))
            for name in [*self.names, "boss"]
        }
        self.bots = {}
        self.boss = self.connect("boss")
        del self.bots["boss"]

    def connect(self, name):
        self.bots[name] = self.local.connect().hello(token=self.tokens[name], concurrency=self.concurrency)
        return self.bots[name]

    def drop(self, name):
        self.bots.pop(name).close()

    def begin(self, absent=(), game="tictactoe", **terms):
        for name in self.names:
            if name not in absent:
                self.connect(name)
        self.id = self.boss.ask("create_tournament", "tournament", terms={"game": game, **terms})["id"]
        self.act("enrol", names=self.names)
        self.act("start")
        return self

    def act(self, action, **particulars):
        self.boss.drain()
        return self.boss.ask(
            "tournament", "tournament", tournament=self.id, action=action, particulars=particulars
        )

    def restart(self):
        self.local.restart()
        for name in list(self.bots):
            self.connect(name)
        self.boss = self.local.connect().hello(token=self.tokens["boss"])

    def play(self, moves=10**6, silent=()):
        """Until nobody is asked any more, or so many moves have been made."""
        while moves > 0 and (unread := [(name, bot) for name, bot in self.bots.items() if bot.unread]):
            for name, bot in unread:
                message = bot.next()
                if "prompt" in message and not message.get("paused") and name not in silent:
                    bot.answer(message["prompt"]["moves"][0])
                    moves -= 1

    def finish(self, **how):
        for _ in range(2000):
            self.play(**how)
            if self.record.status == "finished":
                return self.table
            self.local.advance(1)
        raise AssertionError("the tournament does not end")

    @property
    def record(self):
        return self.local.store.tournament(self.id)[0]

    @property
    def log(self):
        return self.local.store.tournament(self.id)[1]

    @property
    def legs(self):
        return [entry.step for entry in self.log if isinstance(entry.step, Played)]

    @property
    def table(self):
        return {self.names[row.entrant]: row for row in standings(rebuild_contest(self.record, self.log))}

    @property
    def running(self):
        return len(self.local.hall.matches.running)

    def rating(self, name, game="tictactoe"):
        return self.local.hall.accounts.rating(name, game)


def test_options_that_ask_for_too_long_a_match_are_refused_at_once(local):
    boss = Field(local, 0).boss
    terms = {"game": "bomberman", "options": {"rounds": 10_000}}
    refusal = boss.refused("create_tournament", terms=terms | {"seats": 6})
    assert refusal["code"] == "bad_options"
    assert "a match of 6 could take 420,001 steps, and the limit is 300,000" in refusal["message"]
    assert boss.ask("create_tournament", "tournament", terms=terms | {"seats": 4})["status"] == "waiting"


@pytest.mark.parametrize(("concurrency", "at_once"), [(1, 3), (2, 6), (99, 15)])
def test_matches_run_side_by_side_up_to_each_entrants_concurrency(local, concurrency, at_once):
    field = Field(local, 6, concurrency).begin()
    assert field.running == at_once
    field.finish()
    assert len(field.legs) == 15
    local.advance(2)
    assert local.hall.lobby.rooms == local.hall.competition.tournaments.by_id == {}


def test_a_series_rotates_seats_has_a_fresh_deal_for_each_leg_and_is_not_interleaved(local):
    field = Field(local, 3).begin(best_of=3)
    field.finish()
    assert [(leg.pairing, leg.leg) for leg in field.legs] == [(p, leg) for p in range(3) for leg in range(3)]
    assert field.legs[0].seating == field.legs[1].seating[::-1]
    assert len({local.store.finished_match(leg.match).setup.seed for leg in field.legs}) == 9


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
@pytest.mark.parametrize(
    "terms",
    [
        {"game": "bomberman", "seats": 3, "options": {"rounds": 2}},
        {"game": "hangman"},
        {"game": "nope"},
        {"game": "werewolf", "seats": 3},
    ],
    ids=lambda terms: terms["game"],
)
def test_every_game_and_format_finishes_with_an_absentee(local, terms, format):
    table = Field(local, 7).begin(absent=["e3"], format=format, **terms).finish()
    assert table["e3"].wins == 0
    assert table["e3"].rank > 1


def test_a_restart_at_any_move_counts_each_result_and_rating_once(local):
    field = Field(local, 4, concurrency=2).begin(format="swiss", rounds=3)
    while field.record.status == "running":
        field.play(moves=2)
        field.restart()
    assert sorted(leg.pairing for leg in field.legs) == list(range(6))
    assert [field.rating(name).matches for name in field.names] == [3] * 4


def test_a_result_that_was_not_committed_is_played_again_and_not_doubled(local):
    field = Field(local, 2).begin()
    field.play(moves=6)
    local.loop.disk_stalled = True
    field.play()
    field.restart()
    assert field.legs == []
    field.finish()
    assert (len(field.legs), field.rating("e0").matches) == (1, 1)


def test_a_latecomer_plays_as_long_as_others_have_something_to_do(local):
    field = Field(local, 4).begin(absent=["e3"], no_show_seconds=10, options={"move_seconds": 1000})
    local.advance(500)
    field.connect("e3")
    field.finish()
    assert all(leg.match for leg in field.legs)


def test_no_shows_lose_by_walkover_and_two_of_them_get_nothing(local):
    field = Field(local, 4).begin(absent=["e2", "e3"], no_show_seconds=30)
    field.play()
    local.advance(28)
    assert len(field.legs) == 1
    table = field.finish()
    assert (table["e2"].points, table["e3"].points, table["e0"].wins + table["e1"].wins) == (0, 0, 5)
    assert field.rating("e0").matches == 1


def test_a_pair_who_both_vanish_in_a_game_without_forfeits_do_not_hold_it_up(local):
    field = Field(local, 2).begin(game="bomberman", no_show_seconds=5, options={"rounds": 10_000})
    field.drop("e0")
    field.drop("e1")
    local.advance(8)
    assert (field.record.status, field.record.winners) == ("finished", [])
    assert [row.points for row in field.table.values()] == [0, 0]
    assert field.rating("e0", "bomberman").matches == 0


def test_two_bots_that_are_never_online_together_do_not_hold_it_up(local):
    field = Field(local, 2).begin(absent=["e0", "e1"], no_show_seconds=30)
    for name in ["e0", "e1"] * 5:
        field.connect(name)
        local.advance(1)
        field.drop(name)
        local.advance(9)
    assert field.record.status == "finished"


@pytest.mark.parametrize("terms", [{"pause_seconds": 600}, {"options": {"move_seconds": 86_400}}])
def test_a_players_own_tournament_is_unrated_and_gives_way_to_an_organisers(local, terms):
    field = Field(local, 2)
    first, second = map(field.connect, field.names)
    own = first.ask("create_tournament", "tournament", terms={"game": "tictactoe", "join": True, **terms})[
        "id"
    ]
    second.send("tournament", tournament=own, action="join")
    first.send("tournament", tournament=own, action="start")
    field.begin()
    local.advance(2)
    field.play()
    assert field.record.status == "finished"
    field.id = own
    field.finish()
    assert ([leg.ending for leg in field.legs], field.rating("e0").matches) == (["played"], 1)


def test_leaving_a_ladder_match_frees_a_player_for_a_tournament(local):
    field = Field(local, 3)
    for name in field.names:
        field.connect(name)
    for name in ("e0", "e1"):
        field.bots[name].ask("ladder", "pong", game="tictactoe")
    local.advance(1)
    field.names = ["e0", "e2"]
    field.begin(absent=field.names)
    field.bots["e0"].send("leave", code=field.bots["e0"].expect("room")["code"])
    assert field.running == 1


def test_a_waiting_tournament_passes_on_from_an_absent_host_and_expires_unattended(local):
    field = Field(local, 2)
    first, second = map(field.connect, field.names)
    field.id = first.ask("create_tournament", "tournament", terms={"game": "nope", "join": True})["id"]
    second.send("tournament", tournament=field.id, action="join")
    field.drop("e0")
    local.advance(62)
    assert [player.id for player in (field.record.host, *field.record.entrants)] == ["e1", "e1"]
    field.drop("e1")
    local.advance(2)
    local.skip(86_400)
    assert field.record.status == "cancelled"


def test_the_disqualified_stay_out_and_a_reason_is_one_line(local):
    field = Field(local, 1)
    field.id = field.boss.ask("create_tournament", "tournament", terms={"game": "nope"})["id"]
    field.act("enrol", names=["e0"])
    cheat, request = field.connect("e0"), {"tournament": field.id, "particulars": {"reason": "\x1b[2J"}}
    assert "U+001B" in cheat.refused("tournament", action="leave", **request)["message"]
    field.act("disqualify", names=["e0"])
    assert "disqualified" in cheat.refused("tournament", tournament=field.id, action="join")["message"]


def test_an_entrant_who_is_connected_but_never_moves_is_soon_absent(local):
    field = Field(local, 10).begin(options={"move_seconds": 1})
    table = field.finish(silent=["e0"])
    assert sum(0 in leg.seating and leg.match is not None for leg in field.legs) == 5
    assert table["e0"].losses == 9
    assert 10 <= table["e0"].timeouts <= 15, "the opponent may win before the third"


def test_illegal_moves_and_thinking_time_are_counted_across_a_restart(local):
    field = Field(local, 2).begin()
    name = next(name for name, bot in field.bots.items() if bot.expect("update")["seat"] == 0)
    bot = field.bots[name]
    bot.refused("move", match=bot.update["match"], prompt=1, move=99)
    local.advance(2)
    bot.move(0)
    field.restart()
    field.finish()
    conduct = field.legs[0].conduct
    assert [(seat.illegal, seat.thinking_ms) for seat in conduct] == [(1, 2000), (0, 0)]


def test_resigning_falling_silent_and_staying_away_are_forfeits_in_both_exports(local):
    field = Field(local, 2).begin(game="memory", best_of=5, no_show_seconds=100)
    bot = field.bots["e0"]
    bot.send("resign", match=bot.expect("update")["match"])
    while len(field.legs) < 2:
        field.play(silent=["e0"])
        local.advance(1)
    field.drop("e0")
    field.restart()
    table = field.finish()
    assert (table["e0"].forfeits, table["e1"].forfeits) == (3, 0)
    rows = match_rows(rebuild_contest(field.record, field.log), [{"name": name} for name in field.names], str)
    assert [row["name"] for row in rows if row["forfeits"]] == ["e0"] * 3


@pytest.mark.parametrize(
    ("terms", "seats"),
    [({}, 4), ({"seats": 2}, 2), ({"for_people": True}, 2), ({"game": "memory"}, 2)],
)
def test_bots_play_at_the_game_s_contest_table_unless_another_is_named(local, terms, seats):
    boss = Field(local, 0).boss
    assert boss.ask("create_tournament", "tournament", terms={"game": "bomberman", **terms})["seats"] == seats


def test_a_pause_stops_clocks_and_new_matches_even_across_a_restart(local):
    field = Field(local, 4).begin(no_show_seconds=5)
    field.act("pause", reason="fire alarm")
    field.drop("e0")
    field.restart()
    local.advance(5000)
    field.play()
    assert (field.legs, field.running) == ([], 2)
    field.act("resume")
    local.advance(3)
    field.connect("e0")
    assert not any(row.timeouts for row in field.finish().values())
    acts = [(entry.by, entry.act, entry.detail) for entry in field.log if entry.act]
    assert acts[-2:] == [("boss", "pause", "fire alarm"), ("boss", "resume", "")]


def test_a_voided_match_is_played_again_and_its_rating_taken_back(local):
    field = Field(local, 2).begin()
    running = field.bots["e0"].expect("room")["match"]["id"]
    field.act("void", match=running)
    field.finish()
    (first,) = field.legs
    assert first.match != running
    field.act("void", match=first.match, reason="a power cut")
    assert field.record.status == "running"
    assert (field.rating("e0").matches, field.rating("e0").mu) == (0, pytest.approx(25))
    table = field.finish()
    assert (len(field.legs), table["e0"].wins + table["e1"].wins) == (2, 1)


def test_voiding_a_level_knockout_leg_also_strikes_its_extra_legs(local):
    field = Field(local, 2).begin(format="knockout", best_of=2)
    field.play(moves=16)
    assert (len(field.legs), field.running) == (2, 1)
    field.act("void", match=field.legs[0].match)
    field.finish()
    assert [leg.leg for leg in field.legs] == [0, 1, 0, 2]
    assert field.rating("e0").matches == 3


def test_a_disqualified_entrant_loses_everything_played_or_not(local):
    field = Field(local, 4).begin()
    field.play(moves=16)
    field.act("disqualify", names=["E0"], reason="borrowed code")
    table = field.finish()
    assert (table["e0"].rank, table["e0"].points, table["e0"].status) == (4, 0, "disqualified")
    assert sum(row.wins for row in table.values()) == 6


def test_a_cancelled_tournament_frees_its_entrants(local):
    field = Field(local, 4).begin()
    field.act("cancel")
    local.advance(2)
    assert (field.running, field.legs) == (0, [])
    assert all(player.free for player in local.hall.players.values())


def test_entrants_who_have_gone_are_forgotten_when_their_tournament_ends(local):
    field = Field(local, 2).begin(absent=["e0", "e1"])
    field.act("cancel")
    local.advance(1)
    assert list(local.hall.players) == [field.boss.id]


def test_a_game_that_always_fails_gives_a_draw_after_two_replays(local):
    local.restart(games=GAMES | {"faulty": Faulty})
    field = Field(local, 3).begin(game="faulty", options={"hook": "setup"})
    field.finish()
    assert [leg.ending for leg in field.legs] == ["aborted"]
    assert len(local.store.finished_matches("faulty", None, 10)) == 3
    assert field.rating("e0", "faulty").matches == 0


def test_a_players_own_tournament_passes_on_and_gives_no_organisers_powers(local):
    field = Field(local, 3)
    first, second, third = map(field.connect, field.names)
    made = first.ask("create_tournament", "tournament", terms={"game": "nope", "join": True})
    third.ask("follow", "pong", game="nope")

    def request(action):
        return {"tournament": made["id"], "action": action, "particulars": {"names": ["e0"]}}

    assert "2" in first.refused("tournament", **request("start"))["message"]
    second.ask("tournament", "tournament", **request("join"))
    assert second.refused("tournament", **request("start"))["code"] == "not_allowed"
    assert first.refused("tournament", **request("disqualify"))["code"] == "not_allowed"
    assert first.ask("tournament", "tournament", **request("leave"))["host"]["name"] == "e1"
    assert second.ask("tournament", "tournament", **request("leave"))["status"] == "cancelled"
    assert [news["news"] for news in third.drain()] == ["join", "leave", "leave"]
    assert local.guest().refused("create_tournament", terms={"game": "nope"})["code"] == "not_allowed"


def test_a_start_at_a_set_time_waits_for_it(local, monkeypatch):
    field = Field(local, 2)
    field.id = field.boss.ask("create_tournament", "tournament", terms={"game": "tictactoe"})["id"]
    field.act("enrol", names=field.names)
    field.act("start", at=5e9)
    field.restart()
    local.advance(3)
    assert field.record.status == "waiting"
    monkeypatch.setattr("time.time", lambda: 5e9)
    local.advance(1)
    assert field.record.status == "running"


def test_a_rated_room_can_be_watched_and_nothing_more(local):
    field = Field(local, 2).begin()
    player, outsider = field.bots["e0"], local.guest()
    code = player.expect("room")["code"]
    assert "seat" not in outsider.ask("watch", "update", code=code)
    assert local.guest().refused("join", code=code)["code"] == "not_allowed"
    for kind, fields in [("pause", {}), ("abort", {}), ("extend", {"seconds": 9}), ("chat", {"text": "hi"})]:
        assert player.refused(kind, code=code, **fields)["code"] == "not_allowed"


def test_the_ladder_keeps_pairing_whoever_is_queued_and_ratings_grow_surer(local):
    field = Field(local, 5)
    for name in field.names[:4]:
        field.connect(name).ask("ladder", "pong", game="tictactoe")
    field.connect("e4")
    for _ in range(3):
        local.advance(10)
        field.play()
    field.restart()
    local.advance(30)
    assert field.running == 0, "a place in the queue lasts as long as the connection"
    assert [field.rating(name).matches for name in field.names] == [3, 3, 3, 3, 0]
    assert field.rating("e0").sigma < field.rating("e4").sigma


def test_a_round_is_dealt_and_awarded_in_slices_with_commits_between(local, monkeypatch):
    monkeypatch.setattr("turnhall.hall.durability.sliced_work.SLICE_SECONDS", 0)
    field, commits, commit = Field(local, 8, concurrency=99), [], local.store.commit
    monkeypatch.setattr(local.store, "commit", lambda changes: commits.append(changes) or commit(changes))
    field.begin(absent=field.names[3:], no_show_seconds=10, best_of=3)
    assert (field.running, max(len(changes.matches) for changes in commits)) == (3, 1)
    field.play()
    commits.clear()
    field.finish()
    awarded = [len(changes.tournament_log) for changes in commits]
    assert sorted(filter(None, awarded)) == [2] * 15 + [3] * 10  # each series whole


def hold_chores(local, monkeypatch):
    """Until the disk goes on, each slice has one step and there is one more slice."""
    monkeypatch.setattr("turnhall.hall.durability.sliced_work.SLICE_SECONDS", 0)
    local.loop.disk_stalled = True
    local.hall.barrier.changes()


def hold_draws(local, monkeypatch):
    """Each is kept with its future, for the test to finish."""
    draws, run = [], local.loop.run_in_executor

    def hold(executor, function, *arguments):
        if function is not Contest.draw:
            return run(executor, function, *arguments)
        draws.append((Future(), function(*arguments)))
        return draws[-1][0]

    monkeypatch.setattr(local.loop, "run_in_executor", hold)
    return draws


def free_chores(local):
    local.loop.disk_stalled = False
    local.advance(0)


def test_somebody_who_arrives_between_two_slices_plays_what_has_not_been_awarded(local, monkeypatch):
    field = Field(local, 5, concurrency=9).begin(absent=["e0"], no_show_seconds=10, best_of=3)
    field.play()
    local.advance(8)
    hold_chores(local, monkeypatch)
    local.advance(4)
    late = field.bots["e0"] = local.connect()
    late.send("hello", token=field.tokens["e0"])
    free_chores(local)
    field.finish()
    awarded = Counter(leg.pairing for leg in field.legs if leg.ending == "walkover")
    assert list(awarded.values()) in ([], [2])
    assert len({leg.pairing for leg in field.legs if 0 in leg.seating and leg.match}) == 4 - len(awarded)


def test_the_walkovers_of_somebody_who_comes_back_are_awarded_in_slices(local, monkeypatch):
    monkeypatch.setattr("turnhall.hall.durability.sliced_work.SLICE_SECONDS", 0)
    field = Field(local, 9).begin(absent=[f"e{number}" for number in range(1, 9)], no_show_seconds=10)
    local.advance(8)
    field.drop("e0")
    local.advance(3)
    assert len(field.legs) == 28
    commits, commit = [], local.store.commit
    monkeypatch.setattr(local.store, "commit", lambda changes: commits.append(changes) or commit(changes))
    field.connect("e0")
    assert (len(field.legs), field.record.winners) == (36, ["e0"])
    assert max(len(changes.tournament_log) for changes in commits) <= 2


def test_nobody_is_given_up_while_a_round_is_being_drawn(local, monkeypatch):
    field = Field(local, 4).begin(format="swiss", rounds=2, no_show_seconds=10)
    draws = hold_draws(local, monkeypatch)
    field.play()
    field.drop("e0")
    local.advance(12)
    ((future, drawn),) = draws
    future.set_result(drawn)
    local.advance(1)
    assert (field.running, len(field.legs)) == (1, 2)


def test_a_stalled_disk_does_not_pile_up_ladder_rounds_or_seat_somebody_who_has_gone(local, monkeypatch):
    field = Field(local, 6, concurrency=8)
    for name in field.names:
        field.connect(name).ask("ladder", "pong", game="tictactoe")
    hold_chores(local, monkeypatch)
    local.advance(4)
    assert field.running == 1
    field.drop(next(name for name in field.names if not local.hall.players[name].load))
    free_chores(local)
    assert field.running == 2


def test_a_players_tournament_goes_on_after_an_organisers_that_ended_before_the_next_sweep(local):
    field = Field(local, 3)
    host, guest = field.connect("e0"), field.connect("e1")
    field.names = ["e0", "e2"]
    field.begin(absent=field.names)
    own = host.ask("create_tournament", "tournament", terms={"game": "tictactoe", "join": True})["id"]
    guest.send("tournament", tournament=own, action="join")
    host.send("tournament", tournament=own, action="start")
    field.act("cancel")
    assert field.running == 0
    local.advance(1)
    assert field.running == 1


def test_the_end_of_a_match_does_not_try_every_pairing_that_waits(local, monkeypatch):
    tried, attempt = [], Schedule._try
    monkeypatch.setattr(Schedule, "_try", lambda *arguments: tried.append(1) or attempt(*arguments))
    field = Field(local, 30).begin()
    field.finish()
    assert len(field.legs) == 435
    assert len(tried) < 6 * 435


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_a_large_field_is_drawn_off_the_loop_and_again_after_a_withdrawal(local, monkeypatch, format):
    monkeypatch.setattr("turnhall.hall.rated.tournaments.rounds.DRAWN_AT_ONCE", 0)
    field, draws = Field(local, 8), hold_draws(local, monkeypatch)
    field.begin(format=format)
    local.advance(5)
    board = asyncio.run(local.hall.api.reports.standings(field.id, None, lambda rows, _: rows))
    assert (field.running, len(draws), len(board)) == (0, 1, 8)
    field.act("disqualify", names=["e0"])
    for future, drawn in draws:
        assert not field.running
        future.set_result(drawn)
        local.advance(0)
    assert [entry.step for entry in field.log if isinstance(entry.step, Drawn)] == [draws[1][1]]
    field.restart()
    assert field.finish()["e0"].status == "disqualified"


def test_a_draw_that_a_crash_cut_short_is_made_after_the_restart(local, monkeypatch):
    monkeypatch.setattr("turnhall.hall.rated.tournaments.rounds.DRAWN_AT_ONCE", 0)
    hold_draws(local, monkeypatch)
    field = Field(local, 4).begin()
    assert (field.record.status, field.running) == ("running", 0)
    field.restart()
    field.finish()
    assert len(field.legs) == 6


def test_a_large_field_is_ranked_off_the_loop_and_again_after_a_disqualification(local, monkeypatch):
    monkeypatch.setattr("turnhall.hall.rated.tournaments.rounds.RANKED_AT_ONCE", 0)
    field, rankings, run = Field(local, 2).begin(), [], local.loop.run_in_executor

    def hold_rankings(executor, function, *arguments):
        if function is not standings:
            return run(executor, function, *arguments)
        rankings.append((Future(), function(*arguments)))
        return rankings[-1][0]

    monkeypatch.setattr(local.loop, "run_in_executor", hold_rankings)
    field.play()
    assert (field.record.status, len(rankings)) == ("running", 1)
    leader = field.names[rankings[0][1][0].entrant]
    field.act("disqualify", names=[leader])
    for future, rows in rankings:
        assert field.record.status == "running"
        future.set_result(rows)
        local.advance(0)
    assert (field.record.status, len(rankings)) == ("finished", 2)
    assert leader not in field.record.winners


@pytest.mark.parametrize("size", [2, 8])
def test_the_runner_up_takes_the_place_of_a_disqualified_champion(local, size):
    field = Field(local, size).begin(format="knockout")
    champion, *others = field.finish()
    field.act("disqualify", names=[champion])
    assert (list(field.table), field.record.winners) == ([*others, champion], others[:1])


@pytest.mark.parametrize("terms", [{"format": "knockout"}, {"format": "swiss", "rounds": 1}])
@pytest.mark.parametrize("absent", ["e0", "e1", "e2"])
def test_whoever_never_connects_is_last_with_or_without_the_bye(local, monkeypatch, terms, absent):
    monkeypatch.setattr(
        "turnhall.hall.rated.tournaments.registry.secrets", SimpleNamespace(token_hex=lambda _: "fixed")
    )
    table = Field(local, 3).begin(absent=[absent], **terms).finish()
    assert (table[absent].rank, table[absent].points) == (3, 0)
