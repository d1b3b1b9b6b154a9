"""Entering, the lobby, decks, and coming and going."""

import pytest

from tests.gateways.werewolf_pages import DAY, Village, gather
from turnhall.limits import WAITING_MESSAGES
from turnhall.store.interface import StoreError

PLAIN = "werewolf seer villager werewolf robber troublemaker"


@pytest.fixture
def village(tmp_path, caplog):
    village = Village(tmp_path)
    yield village
    village.store.close()
    assert not [record for record in caplog.get_records("call") if record.exc_info]


def lobby_of(page):
    return [tuple(player.values()) for player in page.news()[-1]["players"]]


def test_a_nickname_leads_to_the_one_room_whose_first_player_is_host(village):
    ann, bo = village.page().enter("Ann"), village.page().enter("Bo")
    assert ann.heard[0] == {"type": "CONFIRM_ENTER", "isHost": True, "token": ann.token}
    assert bo.welcome["isHost"] is False
    players = [
        {"name": "Ann", "ready": True, "isHost": True},
        {"name": "Bo", "ready": False, "isHost": False},
    ]
    assert ann.news() == bo.heard[1:] == [{"type": "LOBBY", "players": players}]


def test_everyone_is_told_of_a_change_of_readiness_and_only_the_sender_of_none(village):
    pages = gather(village.page, 3)
    pages[1].send("SET_READY", ready=False)
    for page in pages:
        assert lobby_of(page) == [("Ann", True, True), ("Bo", False, False), ("陈", True, False)]
    pages[1].send("SET_READY", ready=False)
    assert [len(page.news()) for page in pages] == [0, 1, 0]


def test_only_the_host_starts_and_only_when_three_are_there_and_ready(village):
    ann, bo = gather(village.page, 2)
    assert ann.refusal("RESTART_GAME") == "not_allowed"
    cy = village.page().enter("Cy")
    assert ann.refusal("RESTART_GAME") == "not_allowed"
    assert "Cy" in ann.heard[-1]["message"]
    cy.get_ready("Cy")
    assert bo.refusal("RESTART_GAME") == "not_allowed"
    assert bo.refusal("FINISH_SELECTION", selectedIndexes=[1, 2, 6, 7, 8, 11]) == "not_allowed"
    ann.send("RESTART_GAME")
    assert bo.expect("GAME_START") == {
        "type": "GAME_START",
        "players": [{"name": "Ann"}, {"name": "Bo"}, {"name": "Cy"}],
        "myInfo": {"index": 1, "role": "狼人"},
        "deck": [1, 2, 6, 7, 8, 11],
    }
    for kind in ("RESTART_GAME", "RETURN_TO_LOBBY"):
        assert ann.refusal(kind) == "not_allowed"


def test_a_deck_may_have_nulls_for_its_other_cards_and_a_poor_one_is_only_warned_of(village):
    host, *_ = gather(village.page, 3)
    host.select(*(index if index >= 10 else None for index in range(16)))
    start = host.expect("GAME_START")
    assert start["deck"] == [10, 11, 12, 13, 14, 15]
    assert start["warnings"] == ["no_werewolf", "insomniac_without_swapper"]


@pytest.mark.parametrize(
    "deck",
    [
        [],
        [1, 3, 5, 6],
        [1, 2, 6, 7, 8, 11, 12],
        [1, 1, 6, 7, 8, 11],
        [1, 2, 6, 7, 8, 17],
        [1, 2, 4, 7, 8, 11],
    ],
)
def test_a_bad_deck_is_refused_and_changes_nothing(village, deck):
    host, other, _ = gather(village.page, 3)
    other.news()
    assert host.refusal("FINISH_SELECTION", selectedIndexes=deck) == "bad_options"
    assert other.news() == []
    assert len([village.page().enter(name) for name in "XY"][-1].lobby) == 5


def test_a_deck_that_waits_for_a_player_keeps_nobody_out(village):
    host, other, _ = gather(village.page, 3)
    other.send("SET_READY", ready=False)
    assert host.refusal("FINISH_SELECTION", selectedIndexes=[1, 2, 3, 11, 12, 13]) == "not_allowed"
    village.page().enter("Di").close()
    other.send("SET_READY", ready=True)
    host.send("RESTART_GAME")
    assert host.expect("GAME_START")["deck"] == [1, 2, 3, 11, 12, 13]


def test_a_restart_keeps_the_deck_while_it_fits_whoever_is_host(village):
    ann, bo, _ = village.deal("werewolf minion villager villager tanner villager")
    village.until(bo, "GAME_RESULT")
    bo.send("RETURN_TO_LOBBY")
    assert lobby_of(bo) == [("Ann", True, True), ("Bo", True, False), ("陈", True, False)]
    ann.close()
    village.page().enter("Di").get_ready("Di")
    bo.send("RESTART_GAME")
    assert bo.expect("GAME_START")["deck"] == [1, 3, 11, 12, 13, 14]
    village.until(bo, "GAME_RESULT")
    village.cards = None
    village.page().enter("Ed").get_ready("Ed")
    bo.send("RESTART_GAME")
    assert bo.expect("GAME_START")["deck"] == [1, 2, 6, 7, 8, 11, 12]


def test_a_refused_entry_disturbs_nobody_and_may_be_tried_again(village):
    ann, page = village.page().enter("Ann"), village.page()
    assert page.refusal("SET_READY", ready=True) == "not_allowed"
    assert page.refusal("DO_ENTER", name=" Ann ") == "name_taken"
    assert page.refusal("DO_ENTER", name="Bo", token="forged") == "bad_token"
    for name in (None, "", "x" * 33, "a\r\nb"):
        assert page.refusal("DO_ENTER", name=name) == "bad_message"
    assert ann.news() == []
    assert page.enter("Bo", token="").refusal("DO_ENTER", name="Cy") == "not_allowed"


def test_of_two_namesakes_who_enter_at_once_one_stays(village):
    pages = [village.page(), village.page()]
    village.loop.disk_stalled = True
    ann = village.page()
    for page, name in zip([ann, *pages], ["Ann", "Twin", "Twin"], strict=True):
        page.send("DO_ENTER", name=name)
    village.loop.disk_stalled = False
    village.advance(0)
    assert [page.next().get("code") for page in pages] == [None, "name_taken"]
    assert [name for name, *_ in lobby_of(ann)] == ["Ann", "Twin"]


def test_an_eleventh_player_is_turned_away(village):
    gather(village.page, 10)
    assert village.page().refusal("DO_ENTER", name="Late") == "room_full"


def test_a_latecomer_sees_only_the_lobby_and_plays_the_next_game(village):
    host, *_ = gather(village.page, 3)
    host.send("RESTART_GAME")
    late = village.page().enter("Late")
    late.get_ready("Late")
    assert late.refusal("VOTE", index=0) == "stale_prompt"
    village.until(host, "GAME_RESULT")
    assert late.news() == []
    host.send("RESTART_GAME")
    assert len(late.next()["players"]) == 4


def test_a_code_picks_another_room_if_it_plays_werewolf(village):
    native = village.guest("Native")
    memory = native.ask("create", "room", game="memory", auto_start=True)["code"]
    locked = native.ask("create", "room", game="werewolf", password="pw")["code"]
    assert village.page(memory).refusal("DO_ENTER", name="Ann") == "no_such_room"
    assert village.page("NONE").refusal("DO_ENTER", name="Ann") == "no_such_room"
    assert village.page(locked).refusal("DO_ENTER", name="Ann") == "wrong_password"
    assert native.drain() == []
    code = native.ask("create", "room", game="werewolf", private=True)["code"]
    assert [player["name"] for player in village.page(code).enter("Ann").lobby] == ["Native", "Ann"]
    assert village.page().enter("Bo").welcome["isHost"]


def test_a_drop_in_the_lobby_frees_the_seat_and_passes_the_host_role_on(village):
    ann, bo, cy = gather(village.page, 3)
    ann.close()
    assert lobby_of(cy) == [("Bo", True, True), ("陈", True, False)]
    bo.close()
    cy.close()
    assert village.guest().ask("list_rooms", "rooms")["rooms"] == []
    assert village.page().enter(token=cy.token).lobby == [{"name": "陈", "ready": True, "isHost": True}]


@pytest.mark.parametrize("ticks", range(8))
def test_a_drop_while_entering_leaves_no_trace(village, ticks):
    ann, page = village.page().enter("Ann"), village.page()

    def drop(after):
        return village.loop.call_soon(drop, after - 1) if after else page.client.link_lost()

    drop(ticks + 1)
    page.send("DO_ENTER", name="Gone")
    ann.send("RETURN_TO_LOBBY")
    assert lobby_of(ann) == [("Ann", True, True)]


@pytest.mark.parametrize("stage", ["ACTION_START", "ACTION_END", "NIGHT_END"])
def test_a_drop_in_a_game_keeps_the_seat_until_its_end(village, stage):
    ann, bo, _ = village.deal(PLAIN)
    village.until(ann, stage)
    ann.close()
    assert village.page().refusal("DO_ENTER", name="Ann") == "name_taken"
    assert [player["name"] for player in village.until(bo, "GAME_RESULT")["players"]] == ["Ann", "Bo", "陈"]
    assert lobby_of(bo) == [("Bo", True, True), ("陈", True, False)]
    back = village.page().enter(token=ann.token)
    assert back.news() == [frame for frame in bo.heard if frame["type"] == "GAME_RESULT"]


def test_a_game_that_all_have_dropped_from_waits_for_them_but_not_against_a_newcomer(village):
    pages = village.deal(PLAIN)
    for page in pages:
        page.close()
    back = village.page().enter(token=pages[1].token)
    assert back.next()["myInfo"] == {"index": 1, "role": "预言家"}
    back.close()
    assert village.page().enter("Bo").lobby == [{"name": "Bo", "ready": True, "isHost": True}]


def test_a_game_that_nobody_returns_to_closes_its_room(village):
    for page in village.deal(PLAIN):
        page.close()
    village.advance(2 * DAY)
    assert village.guest().ask("list_rooms", "rooms")["rooms"] == []


def test_a_lobby_that_a_restart_has_emptied_gives_way_to_a_newcomer(village):
    gather(village.page, 3)
    village.restart()
    newcomer = village.page().enter("Bo")
    village.advance(31)
    assert lobby_of(newcomer) == [("Bo", True, True)]


def test_a_newcomer_does_not_end_a_game_that_a_restart_has_interrupted(village):
    ann, *_ = village.deal(PLAIN)
    village.restart()
    assert village.page().refusal("DO_ENTER", name="New") == "room_full"
    assert village.page().enter(token=ann.token).next()["myInfo"] == {"index": 0, "role": "狼人"}


def test_a_token_takes_the_seat_from_an_open_link(village):
    ann, bo, _ = gather(village.page, 3)
    bo.news()
    again = village.page().enter("Ignored", token=ann.token)
    assert (ann.news()[-1]["code"], ann.closed) == ("replaced", "replaced")
    ann.close()
    assert again.welcome["isHost"]
    assert bo.news() == again.news() == []


def test_a_token_with_the_wrong_room_leaves_its_seat_alone(village):
    ann, bo = gather(village.page, 2)
    locked = village.guest().ask("create", "room", game="werewolf", password="pw")["code"]
    ann.news()
    for code in ("NONE", locked):
        assert village.page(code).refusal("DO_ENTER", token=ann.token) == "not_allowed"
    assert (ann.news(), ann.closed) == ([], None)
    ann.send("RETURN_TO_LOBBY")
    assert lobby_of(ann) == [("Ann", True, True), ("Bo", True, False)]

    own = village.guest().ask("list_rooms", "rooms")["rooms"][0]["code"]
    assert village.page(own).enter(token=ann.token).welcome["isHost"]
    bo.close()
    elsewhere = village.guest("Native").ask("create", "room", game="werewolf")["code"]
    assert [player["name"] for player in village.page(elsewhere).enter(token=bo.token).lobby] == [
        "Native",
        "Bo",
    ]


def test_native_namesakes_are_numbered_alike_in_every_frame(village):
    def names(frame):
        return [player["name"] for player in frame["players"]]

    ann = village.page().enter("Ann")
    for name in ("Ann", "Ann2"):
        native = village.guest(name)
        native.ask("enter", "room", game="werewolf")
        native.send("ready", code=native.code, ready=True)
    assert names(ann.news()[-1]) == ["Ann", "Ann3", "Ann2"]
    for seats in (["Ann", "Ann3", "Ann2"], ["Ann3", "Ann2", "Ann"]):
        ann.send("RESTART_GAME")
        start = ann.expect("GAME_START")
        assert (names(start), start["myInfo"]["index"]) == (seats, seats.index("Ann"))
        assert names(village.until(ann, "GAME_RESULT")) == seats


def test_two_players_with_a_legal_deck_are_told_that_a_third_is_needed(village):
    host, _ = gather(village.page, 2)
    assert host.refusal("FINISH_SELECTION", selectedIndexes=[1, 2, 6, 7, 8, 11]) == "not_allowed"
    assert host.heard[-1]["message"].endswith("3 players, not 2")
    assert len([village.page().enter(name) for name in "XY"][-1].lobby) == 4


def test_messages_sent_back_to_back_are_judged_in_order(village):
    host, _ = gather(village.page, 2)
    page = village.page()
    page.burst({"type": "DO_ENTER", "name": "Cy"}, {"type": "?"}, {"type": "SET_READY", "ready": True})
    assert [frame["type"] for frame in page.news()] == ["CONFIRM_ENTER", "LOBBY", "ERROR", "LOBBY"]
    host.news()
    deck = {
        "type": "FINISH_SELECTION",
        "selectedIndexes": village.stack("villager " * 3 + "seer robber tanner"),
    }
    host.burst(deck, deck)
    assert [frame.get("code", frame["type"]) for frame in host.news()] == ["GAME_START", "stale_prompt"]


def test_only_so_many_messages_wait(village):
    page = village.page().enter("Ann")
    page.burst(*[{"type": "SET_READY", "ready": True}] * (WAITING_MESSAGES + 3))
    answers = [frame.get("code", frame["type"]) for frame in page.news()]
    assert answers == ["rate_limited"] * 2 + ["LOBBY"] * (WAITING_MESSAGES + 1)


def test_a_failing_disk_refuses_requests_and_only_delays_a_departure(village, monkeypatch):
    ann, bo, cy = gather(village.page, 3)

    def fail(changes):
        raise StoreError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(village.store, "commit", fail)
        bo.send("SET_READY", ready=False)
        assert ann.refusal("RESTART_GAME") == "unavailable"
        assert village.page().refusal("DO_ENTER", name="Di") == "unavailable"
        cy.close()
        village.advance(5)
    village.advance(5)
    assert lobby_of(ann) == [("Ann", True, True), ("Bo", False, False)]


def test_a_player_who_is_being_throttled_still_leaves(village):
    ann, bo = gather(village.page, 2)
    for _ in range(4100):
        bo.send("RESTART_GAME")
    assert bo.news()[-1]["code"] == "rate_limited"
    bo.close()
    village.advance(5)
    assert lobby_of(ann) == [("Ann", True, True)]
