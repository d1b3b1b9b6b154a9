"""A match is played and replayed by the rules that it began with, or is held until they are back."""

import asyncio

import msgspec
import pytest

from tests.hall.test_tournaments import Field
from tests.support.local import GAMES
from turnhall import Game, Options
from turnhall.engine.log import read_log
from turnhall.hall.durability import barrier
from turnhall.hall.matches import fingerprints
from turnhall.store.records import BanRecord, PlayerRecord


class CardsOptions(Options, frozen=True):
    hand: int = 3


class Cards(Game[CardsOptions, int]):
    """The seats in turn score a card of their hand, named by its position, and draw another."""

    name = "cards"
    max_seats = 3

    def setup(self):
        self.deck = self.rng.shuffled(self.all_cards())
        self.hands = [[self.deck.pop() for _ in range(self.options.hand)] for _ in range(self.seats)]
        self.points, self.plays = [0] * self.seats, 0
        self.ask(0)

    def all_cards(self):
        return range(1, 41)

    def moves(self, seat):
        return list(range(self.options.hand))

    def play(self, seat, move):
        self.points[seat] += self.hands[seat][move] + 100 * (seat == 0)
        self.hands[seat][move] = self.draw_card()
        self.plays += 1
        if self.plays == 6:
            self.finish()
        else:
            self.ask((seat + 1) % self.seats)

    def draw_card(self):
        return self.deck.pop()

    def view(self, seat):
        return {"hand": None if seat is None else self.hands[seat]}

    def scores(self):
        return self.points


def variant(**changes):
    return type("Cards", (Cards,), changes)


def raising(*_):
    raise RuntimeError("planted")


CHANGES = {
    "version": variant(version=2),
    "deal": variant(all_cards=lambda self: range(41, 81)),
    "draw": variant(draw_card=lambda self: self.deck.pop(0)),
    "scores": variant(scores=lambda self: self.points[::-1]),
    "moves": variant(moves=lambda self, seat: [1, 2]),
    "ends-sooner": variant(play=lambda self, seat, move: self.finish()),
    "setup-raises": variant(setup=raising),
    "view-raises": variant(view=raising),
    "missing": None,
}
SHOWS_MORE = variant(title="Other", view=lambda self, seat: {"deck": [{"size": 1}], **Cards.view(self, seat)})


def install(local, rules, **policy):
    """Crash, and start again with these rules for the game."""
    local.restart(games=GAMES | ({"cards": rules} if rules else {}), **policy)


def begin(local, seats=2, **options):
    install(local, Cards)
    clients = local.table("cards", seats, **options)
    clients[0].move(0)
    return clients


def play_out(*clients):
    while "result" not in clients[0].update:
        for client in clients:
            client.drain()
            if client.prompt:
                client.move(0)
        clients[0].drain()
    return clients[0].update["result"]


def come_back(local, *clients):
    back = [local.rejoin(client) for client in clients]
    for client in back:
        client.drain()
    return back


def replay(local, match):
    return asyncio.run(local.hall.api.directory.replay(match, 0, 0))


@pytest.mark.parametrize("change", CHANGES)
def test_a_live_match_is_held_under_other_rules_and_goes_on_under_its_own(local, change, caplog):
    first, second = begin(local)
    for _ in range(2):
        install(local, CHANGES[change])
        for _ in range(10):
            local.skip(1000)
        (back,) = come_back(local, first)
        assert "cards" in back.room["held"]
        assert (back.room["match"], back.update) == (first.room["match"], None)
    assert back.room["held"] in caplog.text
    assert local.store.finished_match(first.update["match"]) is None

    install(local, Cards)
    one, other = come_back(local, first, second)
    assert "held" not in one.room
    assert (one.update["view"], other.prompt["ms"]) == (first.update["view"], 60_000)
    assert play_out(one, other)["ranks"] == [1, 2]


def test_the_log_of_a_held_match_does_not_give_away_its_seed(local, caplog):
    first, _ = begin(local)
    seed = local.store.load().matches[first.update["match"]].setup.seed
    install(local, CHANGES["setup-raises"])
    assert "RuntimeError: planted" in caplog.text
    assert seed not in caplog.text


def test_a_changed_deal_is_noticed_before_the_first_move(local):
    install(local, Cards)
    first, _ = local.table("cards")
    install(local, CHANGES["deal"])
    assert "no longer plays out as it did" in come_back(local, first)[0].room["held"]


def test_a_match_that_got_no_fingerprint_on_a_busy_server_catches_up(local, monkeypatch):
    monkeypatch.setattr(fingerprints, "_SAVED_UP_SECONDS", 0)
    first, _ = begin(local)
    assert [each.step for each in local.store.load().matches[first.update["match"]].fingerprints] == [0]
    local.advance(50)
    install(local, CHANGES["draw"])
    assert "held" in come_back(local, first)[0].room


def test_a_held_match_keeps_its_moves_while_other_games_are_played(local, monkeypatch):
    monkeypatch.setattr(barrier, "JOURNAL_ENTRIES", 3)
    first, _ = begin(local)
    install(local, None)
    (busy,) = local.table("memory", 1, side=4, faces=1)
    for tile in range(16):
        busy.move(tile)
    local.table("memory")[0].move(0)
    install(local, Cards)
    assert come_back(local, first)[0].update["ack"] == 1


def test_no_player_can_end_or_enter_a_held_match(local):
    first, second = begin(local)
    install(local, None)
    host, other = come_back(local, first, second)
    match, code = first.update["match"], first.code
    refusals = [
        other.refused("move", match=match, prompt=1, move=0),
        other.refused("resign", match=match),
        *(
            host.refused(kind, code=code)
            for kind in ("leave", "abort", "start", "rematch", "add_bot", "pause")
        ),
        host.refused("kick", code=code, player=other.id),
        host.refused("configure", code=code, options={}),
        local.guest().refused("join", code=code),
    ]
    assert [refusal["code"] for refusal in refusals[:2]] == ["paused", "paused"]
    assert all("on hold" in refusal["message"] for refusal in refusals)
    assert host.ask("chat", "chat", code=code, text="We wait")["text"] == "We wait"


@pytest.mark.parametrize("change", ["missing", "version"])
def test_an_organiser_ends_a_held_match_without_a_winner_and_its_moves_are_kept(local, change):
    first, _ = begin(local)
    install(local, CHANGES[change])
    (back,) = come_back(local, first)
    local.hall.lobby.shut(local.hall.lobby.rooms[first.code])
    local.advance(0)
    assert back.expect("update")["result"]["reason"] == "an organiser closed the room"
    assert back.next() == {"type": "left", "code": first.code, "reason": "closed"}
    log = read_log(local.store.finished_match(first.update["match"]).log)
    assert [type(command).__name__ for _, command in log] == ["Move", "Abort"]
    install(local, Cards)
    assert local.rejoin(first).drain() == []


def test_a_player_who_is_erased_during_a_hold_is_nameless_and_forfeits_when_play_goes_on(local):
    first, second = begin(local)
    install(local, None)
    local.hall.accounts.save_ban(BanRecord(PlayerRecord(first.id, "Erased"), 0, erased=True))
    local.advance(0)
    assert b"Seat 0" not in msgspec.json.encode(local.store.load().matches)
    install(local, Cards)
    assert come_back(local, second)[0].update["result"]["ranks"] == [2, 1]


def test_a_room_between_matches_outlasts_a_start_without_its_game(local):
    install(local, Cards)
    host = local.guest()
    host.ask("create", "room", game="cards", options={"hand": 2})
    install(local, None)
    assert "cannot be loaded" in come_back(local, host)[0].room["held"]
    install(local, Cards)
    (back,) = come_back(local, host)
    back.ask("add_bot", "room", code=host.code, level="random")
    assert len(back.ask("start", "update", code=host.code)["view"]["hand"]) == 2


def test_a_newcomer_is_not_seated_in_a_held_walk_in_room(local):
    install(local, Cards)
    first, second = local.guest(), local.guest()
    for client in (first, second):
        client.ask("enter", "room", game="cards")
    install(local, CHANGES["version"])
    (back,) = come_back(local, first)
    assert "held" not in back.ask("enter", "room", game="cards")
    assert back.code != first.code


@pytest.mark.parametrize("change", CHANGES)
def test_a_replay_under_other_rules_has_a_problem_and_no_other_winner(local, change):
    first, second = begin(local)
    result, match = play_out(first, second), first.update["match"]
    whole = replay(local, match)
    install(local, CHANGES[change])
    assert (replay(local, match).frames, bool(replay(local, match).problem)) == ([], True)
    assert come_back(local, first)[0].update["result"] == result
    install(local, Cards)
    assert (replay(local, match), whole.problem) == (whole, None)


@pytest.mark.parametrize("changed", [CHANGES["scores"], variant(finish=lambda self: self.ask(0))])
def test_a_match_that_was_stored_without_fingerprints_is_judged_by_its_result(local, changed):
    install(local, Cards, fingerprints=False)
    first, second = local.table("cards")
    play_out(first, second)
    install(local, changed)
    assert "no longer plays out" in replay(local, first.update["match"]).problem


def test_a_view_that_shows_more_is_no_change_of_rules(local):
    first, second = begin(local)
    install(local, SHOWS_MORE)
    one, other = come_back(local, first, second)
    assert one.update["view"] == {"deck": [{"size": 1}], **first.update["view"]}
    play_out(one, other)
    assert replay(local, first.update["match"]).problem is None


def test_an_older_version_finishes_its_match_and_the_room_goes_on_with_the_newer(local):
    class NewerOptions(Options, frozen=True):
        jokers: int = 1

    def setup(self):
        self.hands, self.points = [["joker"]] * 2, [0, 0]
        self.ask(0)

    newer = variant(version=2, options_type=NewerOptions, setup=setup, moves=lambda self, seat: [0])
    first, second = begin(local, hand=2, move_seconds=99)
    install(local, newer, older_games={"cards-v1": Cards})
    one, other = come_back(local, first, second)
    assert (one.room["options"], one.update["view"]) == (first.room["options"], first.update["view"])
    play_out(one, other)
    assert replay(local, first.update["match"]).problem is None
    one.send("rematch", code=one.code)
    assert other.ask("rematch", "update", code=one.code)["view"] == {"hand": ["joker"]}
    options = {"move_seconds": 99, "bank_seconds": 0, "increment_seconds": 0, "jokers": 1}
    assert (other.room["options"], other.room["match"]["version"]) == (options, 2)


def test_a_tournaments_held_match_costs_nobody_a_walkover(local):
    install(local, Cards)
    field = Field(local, 2).begin(game="cards", best_of=1)
    field.play(moves=1)
    (match,) = local.store.load().matches
    install(local, CHANGES["deal"])
    local.advance(10_000)
    install(local, Cards)
    for name in field.names:
        field.connect(name)
    field.finish()
    assert local.store.finished_match(match).summary.result.ending == "played"
    assert len(field.record.winners) == 1


def test_a_tournament_that_was_paused_during_a_hold_pauses_its_match_and_a_void_replaces_it(local):
    def as_organiser(rules, action, **particulars):
        install(local, rules)
        field.boss = local.connect().hello(token=field.tokens["boss"])
        field.act(action, **particulars)

    install(local, Cards)
    field = Field(local, 2).begin(game="cards", best_of=1)
    field.play(moves=1)
    (match,) = local.store.load().matches
    as_organiser(CHANGES["version"], "pause")
    install(local, Cards)
    assert field.connect("e0").expect("update")["paused"] is True
    as_organiser(CHANGES["version"], "resume")
    field.act("void", match=match)
    for name in field.names:
        field.connect(name)
    field.finish()
    assert local.store.finished_match(match).summary.result.ending == "aborted"
    assert len(field.record.winners) == 1


@pytest.mark.parametrize(
    "equivalent",
    [
        variant(view=lambda self, seat: dict(reversed(Cards.view(self, seat).items()))),
        variant(moves=lambda self, seat: list(Cards.moves(self, seat))[::-1]),
        variant(scores=lambda self: [float(points) for points in self.points]),
    ],
    ids=["fields", "moves", "floats"],
)
def test_another_order_or_kind_of_number_is_no_change_of_rules(local, equivalent):
    first, _ = begin(local)
    install(local, equivalent)
    assert "held" not in come_back(local, first)[0].room


def test_a_typo_in_the_spectators_view_does_not_cost_an_author_the_position(local):
    install(local, Cards, fingerprints=False)
    first, _ = local.table("cards")
    install(local, variant(view=lambda self, seat: Cards.view(self, seat + 0)), fingerprints=False)
    assert "held" in come_back(local, first)[0].room
