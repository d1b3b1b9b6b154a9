"""The night, the day and the result, frame by frame, on chosen deals."""

from itertools import permutations, product

import pytest

from tests.gateways.werewolf_pages import CONFIRM, DAY, SHOT, STEP, Village, gather
from turnhall.games.werewolf import Werewolf
from turnhall.store.interface import StoreError

SLEEPERS = "villager villager villager"
HUNTED = "hunter werewolf villager villager villager tanner"


@pytest.fixture
def new_village(tmp_path_factory, caplog):
    villages = []

    def make(**options):
        villages.append(Village(tmp_path_factory.mktemp("village"), **options))
        return villages[-1]

    yield make
    for village in villages:
        village.store.close()
    assert not [r for r in caplog.get_records("call") if r.exc_info and "is aborted" not in r.message]


@pytest.fixture
def village(new_village):
    return new_village()


def start(turn, role, options, ms=STEP * 1000):
    return {"type": "ACTION_START", "turn": turn, "role": role, "options": options, "ms": ms}


def info(*cards):
    return {"type": "ACTION_INFO", "cards": [{"index": index, "role": role} for index, role in cards]}


def end(turn):
    return {"type": "ACTION_END", "turn": turn}


def selection(*indexes, **fields):
    return {"type": "FINISH_SELECTION", "selectedIndexes": indexes, **fields}


def gist(page):
    return [frame.get("code", frame["type"]) for frame in page.news()]


def column(result, field):
    return [player[field] for player in result["players"]]


def test_time_to_read_the_cards_or_to_talk_changes_no_frame_and_no_moment_on_this_wire(new_village):
    def timelines(**options):
        village = new_village(**options)
        pages = village.deal("werewolf seer robber villager villager tanner")
        village.vote(pages, 1, 0, 0)
        assert pages[0].expect("GAME_RESULT")
        return [[entry for entry in page.timeline if b"CONFIRM_ENTER" not in entry[1]] for page in pages]

    assert timelines(reading_seconds=90) == timelines(talk_rounds=2) == timelines()


def test_a_client_says_nothing_in_the_rounds_of_talk_at_once_and_hears_none_of_them(village):
    native = village.guest("Ada")
    options = {"deck": village.stack(f"tanner hunter minion {SLEEPERS}"), "talk_rounds": 2}
    code = native.ask("create", "room", game="werewolf", options={**options, "step_seconds": STEP})["code"]
    first, second = (village.page(code).enter(name) for name in ("Bo", "Cy"))
    first.get_ready("Bo")
    second.get_ready("Cy")
    native.ask("start", "update", code=code)
    village.advance(STEP + CONFIRM)
    assert gist(first)[-1] == "ACTION_END"
    assert first.refusal("VOTE", index=0) == "stale_prompt"
    second.close()
    native.expect("update", lambda update: update["view"]["phase"] == "talk")
    native.move("I am the Seer.")
    second = village.page(code).enter(token=second.token)
    assert (gist(first), gist(second)) == ([], ["GAME_START", "ACTION_INFO"])
    native.expect("update", lambda update: len(update["view"]["talk"]) == 3)
    native.move("Trust me.")
    assert gist(first) == gist(second) == ["NIGHT_END"]


def test_a_client_hears_nothing_while_others_read_their_cards_even_if_it_comes_back(village):
    native = village.guest("Ada")
    options = {"deck": village.stack(f"seer werewolf tanner {SLEEPERS}"), "reading_seconds": 90}
    code = native.ask("create", "room", game="werewolf", options={**options, "step_seconds": STEP})["code"]
    wolf, other = (village.page(code).enter(name) for name in ("Bo", "Cy"))
    wolf.get_ready("Bo")
    other.get_ready("Cy")
    native.ask("start", "update", code=code)
    wolf.expect("GAME_START")
    village.advance(30)
    assert wolf.news() == []
    wolf.close()
    wolf = village.page(code).enter(token=wolf.token)
    assert gist(wolf) == ["GAME_START"]
    assert wolf.refusal("CONFIRM_ACTION_END") == "stale_prompt"
    native.move([])
    assert wolf.news() == [start(1, "狼人", [[], [3], [4], [5]]), info()]


def test_groups_are_woken_and_shown_each_other_with_nothing_to_select(village):
    wolf, other_wolf, minion, mason = village.deal("werewolf werewolf minion mason mason villager tanner")
    assert wolf.news() == [start(1, "狼人", []), info((1, "狼人"))]
    assert other_wolf.news() == [start(1, "狼人", []), info((0, "狼人"))]
    assert minion.news() == mason.news() == []
    village.advance(STEP + CONFIRM)
    assert minion.news() == [end(1), start(2, "爪牙", []), info((0, "狼人"), (1, "狼人"))]
    village.advance(STEP + CONFIRM)
    assert mason.news() == [end(1), end(2), start(3, "守夜人", []), info()]


@pytest.mark.parametrize(
    ("role", "name", "options", "choice", "seen", "final"),
    [
        ("seer", "预言家", [[], [1], [2], [3, 4], [3, 5], [4, 5]], [1], [(1, "皮匠")], "预言家 皮匠 猎人"),
        ("robber", "强盗", [[], [1], [2]], [None, 1, None], [(0, "皮匠")], "皮匠 强盗 猎人"),
        ("troublemaker", "捣蛋鬼", [[], [1, 2]], [2, 1], [], "捣蛋鬼 猎人 皮匠"),
        ("drunk", "酒鬼", [[3], [4], [5]], [4], [], "村民 皮匠 猎人"),
        ("doppelganger", "化身幽灵", [[1], [2]], [2], [(2, "猎人")], "化身幽灵 皮匠 猎人"),
        ("robber", "强盗", [[], [1], [2]], [], [], "强盗 皮匠 猎人"),
    ],
)
def test_a_choice_shows_only_what_it_sees_and_swaps_in_silence(
    village, role, name, options, choice, seen, final
):
    actor, *others = village.deal(f"{role} tanner hunter {SLEEPERS}")
    assert actor.news() == [start(1, name, options)]
    actor.select(0)
    assert gist(actor) == ["illegal_move"]
    actor.select(*choice)
    assert actor.news() == ([info(*seen)] if seen else [])
    actor.select(*choice)
    assert gist(actor) == ["stale_prompt"]
    assert [page.news() for page in others] == [[], []]
    assert column(village.until(actor, "GAME_RESULT"), "final") == final.split()


def test_nothing_but_an_option_is_accepted_and_a_pair_in_either_order(village):
    seer, *_ = village.deal("seer villager villager villager tanner hunter")
    options = seer.next()["options"]
    for size in (1, 2, 3):
        for indexes in product(range(-1, 7), repeat=size):
            if sorted(indexes) not in options:
                assert seer.refusal("FINISH_SELECTION", selectedIndexes=indexes) == "illegal_move"
    seer.select(5, 4)
    assert seer.news() == [info((4, "皮匠"), (5, "猎人"))]


def test_a_lone_wolf_may_see_a_centre_card(village):
    wolf, *_ = village.deal("werewolf villager villager villager werewolf tanner")
    assert wolf.news() == [start(1, "狼人", [[], [3], [4], [5]]), info()]
    wolf.select(4, turn=1)
    assert wolf.news() == [info((4, "狼人"))]


def test_the_insomniac_sees_the_card_that_she_now_holds(village):
    robber, insomniac, _ = village.deal(f"robber insomniac tanner {SLEEPERS}")
    robber.select(1)
    village.advance(STEP + CONFIRM)
    assert insomniac.news() == [end(1), start(2, "失眠者", []), info((1, "强盗"))]


def test_the_witch_is_asked_twice_within_one_turn(village):
    witch, *_ = village.deal("witch villager villager tanner hunter villager")
    village.advance(4)
    witch.select(3)
    assert witch.news() == [
        start(1, "女巫", [[], [3], [4], [5]]),
        info((3, "皮匠")),
        start(1, "女巫", [[1], [2]], ms=6000),
    ]
    witch.select(2, turn=1)
    assert witch.news() == []
    assert column(village.until(witch, "GAME_RESULT"), "final") == ["女巫", "村民", "皮匠"]


def test_the_witch_may_send_both_selections_at_once(village):
    witch, *_ = village.deal("witch villager villager tanner hunter villager")
    witch.burst(selection(3), selection(1))
    assert column(village.until(witch, "GAME_RESULT"), "final") == ["女巫", "皮匠", "村民"]


@pytest.mark.parametrize(("second", "turn"), [(1, None), (1, 1), (2, None)])
def test_a_double_click_is_not_taken_for_the_copied_role_s_choice(village, second, turn):
    ghost, *_ = village.deal(f"doppelganger robber tanner {SLEEPERS}")
    ghost.news()
    ghost.burst(selection(1, turn=turn), selection(second, turn=turn))
    assert [ghost.next(), ghost.next()] == [info((1, "强盗")), start(1, "强盗", [[], [1], [2]])]
    assert gist(ghost) == ["stale_prompt"]
    ghost.select(second)
    assert ghost.news() == [info((0, {1: "强盗", 2: "皮匠"}[second]))]
    assert village.until(ghost, "GAME_RESULT")["copied"] == "强盗"


def test_a_choice_made_by_the_clock_is_told_to_its_player(village):
    drunk, *_ = village.deal(f"drunk tanner hunter {SLEEPERS}")
    village.advance(STEP)
    _, told, ended = drunk.news()
    chosen = village.until(drunk, "GAME_RESULT")["history"][0]["selectedIndexes"]
    assert (told, ended) == (info() | {"chosen": chosen}, end(1))


def test_the_next_turn_begins_once_everyone_has_confirmed(village):
    pages = village.deal(f"seer robber tanner {SLEEPERS}")
    village.advance(STEP)
    assert [page.news()[-1] for page in pages] == [end(1)] * 3
    pages[0].send("CONFIRM_ACTION_END")
    pages[1].send("CONFIRM_ACTION_END", turn=1)
    assert [page.news() for page in pages] == [[]] * 3
    pages[2].send("CONFIRM_ACTION_END")
    assert pages[1].news() == [start(2, "强盗", [[], [0], [2]])]
    village.advance(STEP)
    for page in pages:
        page.send("CONFIRM_ACTION_END", turn=2)
    assert [page.news() for page in pages] == [[end(2), {"type": "NIGHT_END", "ms": DAY * 1000}]] * 3


def test_with_no_time_to_confirm_the_night_goes_on_and_confirming_is_no_mistake(new_village):
    village = new_village(confirm_seconds=0)
    _, robber, _ = village.deal(f"seer robber tanner {SLEEPERS}")
    assert robber.refusal("CONFIRM_ACTION_END") == "stale_prompt"
    village.advance(STEP)
    robber.send("CONFIRM_ACTION_END")
    robber.send("CONFIRM_ACTION_END", turn=1)
    assert robber.news() == [end(1), start(2, "强盗", [[], [0], [2]])]
    robber.select(2)
    assert robber.news() == [info((1, "皮匠"))]


def test_a_confirmation_that_waits_past_the_next_turn_s_end_does_not_confirm_it(village):
    seer, *others = village.deal(f"seer robber tanner {SLEEPERS}")
    village.advance(2 * STEP + CONFIRM - 1)
    village.loop.disk_stalled = True
    others[0].send("SET_READY", ready=True)
    village.advance(1)
    seer.burst({"type": "SET_READY", "ready": True}, {"type": "CONFIRM_ACTION_END"})
    village.loop.disk_stalled = False
    village.advance(0)
    for page in others:
        page.send("CONFIRM_ACTION_END")
    assert gist(seer)[-2:] == ["LOBBY", "ACTION_END"]
    seer.send("CONFIRM_ACTION_END")
    assert gist(seer) == ["NIGHT_END"]


def test_late_messages_confirm_nothing_and_cast_no_vote(village):
    seer, *others = pages = village.deal(f"seer robber tanner {SLEEPERS}")
    village.advance(2 * STEP + CONFIRM)
    for page in others:
        page.send("CONFIRM_ACTION_END")
    seer.news()
    seer.burst(selection(), {"type": "CONFIRM_ACTION_END", "turn": 1}, {"type": "VOTE", "index": 1})
    assert gist(seer) == ["stale_prompt"] * 2
    village.advance(CONFIRM)
    seer.burst(selection(1), selection(1, turn=3), {"type": "CONFIRM_ACTION_END"})
    assert gist(seer) == ["NIGHT_END", "stale_prompt", "stale_prompt"]
    assert column(village.until(pages[2], "GAME_RESULT"), "vote") == [None] * 3


@pytest.mark.parametrize("turn", [None, 1])
def test_a_late_selection_is_not_taken_for_the_hunter_s_shot(village, turn):
    seer, maker, other = village.deal("seer troublemaker hunter villager villager tanner")
    village.until(maker, "ACTION_START")
    maker.select(0, 2)
    village.vote([maker, other], 0, 0)
    village.until(seer, "ACTION_START", role="猎人")
    assert seer.refusal("FINISH_SELECTION", selectedIndexes=[1], turn=turn) == "stale_prompt"
    seer.select(2)
    assert column(seer.expect("GAME_RESULT"), "dead") == [True, False, True]


def test_a_late_shot_is_not_taken_for_a_deck(village):
    hunter, *_ = pages = village.deal(HUNTED)
    village.vote(pages, 1, 0, 0)
    village.until(hunter, "GAME_RESULT")
    hunter.burst(selection(2), selection(2, turn=2), selection(1, 2, 6, 7, 8, 11, turn=2))
    assert gist(hunter) == ["stale_prompt"] * 3


def test_a_late_shot_is_not_taken_for_the_next_game_s_first_choice(village):
    host, hunter, _ = pages = village.deal("werewolf hunter villager villager villager tanner")
    village.vote(pages, 1, 0, 1)
    village.until(host, "GAME_RESULT")
    host.select(*village.stack(f"robber tanner hunter {SLEEPERS}"))
    hunter.expect("ACTION_START", lambda frame: frame["role"] == "强盗")
    assert hunter.refusal("FINISH_SELECTION", selectedIndexes=[2]) == "stale_prompt"


def test_votes_are_secret_and_final_and_the_last_brings_the_result(village):
    robber, wolf, seer = pages = village.deal(f"robber werewolf seer {SLEEPERS}")
    village.until(robber, "ACTION_START")
    robber.select(1)
    village.vote(pages[:2], 1, 0)
    village.until(seer, "NIGHT_END")
    assert robber.refusal("VOTE", index=2) == "stale_prompt"
    assert [seer.refusal("VOTE", index=index) for index in (2, 3, -1, 10**30)] == ["illegal_move"] * 4
    assert wolf.news() == []
    seer.send("VOTE", index=0)
    (result,) = wolf.news()
    assert robber.news() == seer.news() == [result]
    history = result.pop("history")
    assert result == {
        "type": "GAME_RESULT",
        "players": [
            {"name": "Ann", "dealt": "强盗", "final": "狼人", "vote": 1, "dead": True, "won": False},
            {"name": "Bo", "dealt": "狼人", "final": "强盗", "vote": 0, "dead": False, "won": True},
            {"name": "陈", "dealt": "预言家", "final": "预言家", "vote": 0, "dead": False, "won": True},
        ],
        "centre": ["村民"] * 3,
    }
    assert [(entry["action"], entry["timedOut"]) for entry in history[:3]] == [
        ("meet", False),
        ("peek", True),
        ("see", True),
    ]
    assert history[3] == {
        "turn": 3,
        "index": 0,
        "role": "强盗",
        "action": "rob",
        "selectedIndexes": [1],
        "cards": [{"index": 0, "role": "狼人"}],
        "swapped": [0, 1],
        "timedOut": False,
    }


def test_the_day_ends_at_its_limit_and_all_may_win(village):
    pages = village.deal(f"{SLEEPERS} werewolf werewolf tanner")
    village.vote(pages, 1)
    village.advance(DAY - 1)
    assert pages[0].news() == []
    village.advance(1)
    (result,) = pages[0].news()
    assert (column(result, "vote"), column(result, "won")) == ([1, None, None], [True] * 3)


def test_a_dead_hunter_gets_one_more_turn(village):
    hunter, wolf, _ = pages = village.deal(HUNTED)
    village.vote(pages, 2, 0, 0)
    assert (hunter.news(), wolf.news()) == ([start(2, "猎人", [[1], [2]], SHOT * 1000)], [])
    hunter.select(1, turn=2)
    ended, result = wolf.news()
    assert ended == end(2)
    assert hunter.news() == [ended, result]
    assert (column(result, "dead"), column(result, "won")) == ([True, True, False], [True, False, True])
    assert result["shots"] == [{"index": 0, "target": 1}]


@pytest.mark.parametrize("turn", [None, 2])
def test_confirming_the_hunter_s_turn_is_no_mistake_even_in_the_next_game(village, turn):
    hunter, wolf, slow = pages = village.deal(HUNTED)
    village.vote(pages, 2, 0, 0)
    village.advance(SHOT)
    wolf.send("CONFIRM_ACTION_END", turn=turn)
    assert gist(wolf) == ["ACTION_END", "GAME_RESULT"]
    hunter.send("RESTART_GAME")
    slow.expect("GAME_START")
    slow.news()
    slow.send("CONFIRM_ACTION_END", turn=turn)
    assert slow.news() == []


def test_a_villager_s_frames_and_their_times_are_the_same_whatever_is_dealt_and_done(new_village):
    roles = ["doppelganger", "werewolf", "robber", "witch", "insomniac", "drunk"]
    deals = list(permutations(roles))[::60]
    timelines, histories = [], set()
    for number, deal in enumerate(deals):
        village = new_village()
        villager, *actors = village.deal(" ".join(["villager", *deal]))
        while b"NIGHT_END" not in villager.timeline[-1][1]:
            village.advance(1)
            for seat, actor in enumerate(actors):
                for frame in actor.news():
                    match (number + seat) % 4 if frame.get("options") else None:
                        case 0:
                            actor.select(*frame["options"][-1])
                        case 1:
                            actor.select(99)
                        case 2:
                            actor.close()
                            actors[seat] = village.page().enter(token=actor.token)
                            actors[seat].news()
        timelines.append(villager.timeline[1:])
        histories.add(str(village.until(villager, "GAME_RESULT")["history"]))
    assert len(histories) == len(deals)
    assert all(timeline == timelines[0] for timeline in timelines)


def test_a_token_brings_back_what_the_seat_has_learned_and_its_open_prompt(village):
    witch, seer, tanner = village.deal("witch seer tanner hunter villager villager")

    def again(page):
        page.close()
        back = village.page().enter(token=page.token)
        opening, *rest = back.news()
        assert opening in page.heard
        return back, rest

    seer.select(2)
    village.advance(STEP + CONFIRM)
    witch.select(3)
    village.advance(3)
    witch, frames = again(witch)
    assert frames == [info((3, "猎人")), start(2, "女巫", [[1], [2]], ms=7000)]
    witch.select(1)
    tanner, frames = again(tanner)
    assert frames == []
    village.advance(7)
    seer, frames = again(seer)
    assert frames == [info((2, "皮匠")), end(2)]
    for page in (witch, seer, tanner):
        page.send("CONFIRM_ACTION_END")
    village.vote([witch, tanner], 1, 1)
    village.advance(1)
    assert again(tanner)[1] == [{"type": "NIGHT_END", "ms": (DAY - 1) * 1000}]
    seer.send("VOTE", index=0)
    assert again(seer)[1][1:] == [{"type": "NIGHT_END", "ms": 0}, start(3, "猎人", [[0], [2]], SHOT * 1000)]


def test_what_was_sent_just_before_a_drop_counts(village):
    pages = village.deal(HUNTED)
    village.until(pages[0], "NIGHT_END")
    village.loop.disk_stalled = True
    pages[0].burst({"type": "SET_READY", "ready": True}, {"type": "VOTE", "index": 2})
    pages[0].close()
    village.loop.disk_stalled = False
    assert column(village.until(pages[1], "GAME_RESULT"), "vote") == [2, None, None]


@pytest.fixture
def hosted(village):
    """A native host in seat 0, and a Seer and a Tanner on the wire."""
    host = village.guest("Native")
    host.ask("enter", "room", game="werewolf")
    seer, tanner = pages = [village.page().enter(name) for name in ("Seer", "Tanner")]
    for page in pages:
        page.send("SET_READY", ready=True)
    host.send("configure", code=host.code, options={"deck": village.stack(f"hunter seer tanner {SLEEPERS}")})
    host.send("start", code=host.code)
    host.expect("update")
    assert gist(seer)[-2:] == ["GAME_START", "ACTION_START"]
    tanner.news()
    return host, seer, tanner


def test_a_pause_is_announced_and_the_open_prompt_is_repeated_after_it(village, hosted):
    host, seer, tanner = hosted
    village.advance(2)
    host.send("pause", code=host.code)
    seer.select(0)
    assert (gist(seer), gist(tanner)) == (["paused", "paused"], ["paused"])
    village.advance(100)
    host.send("resume", code=host.code)
    assert ([frame["ms"] for frame in seer.news()], tanner.news()) == ([8000], [])
    village.until(seer, "NIGHT_END")
    host.send("extend", code=host.code, seconds=20)
    assert seer.news() == [{"type": "NIGHT_END", "ms": (DAY + 20) * 1000}]


def test_a_pause_ends_when_its_host_leaves(village, hosted):
    host, seer, _ = hosted
    host.send("pause", code=host.code)
    host.send("leave", code=host.code)
    assert gist(seer) == ["paused", "LOBBY", "ACTION_START"]
    assert column(village.until(seer, "GAME_RESULT"), "name") == ["Native", "Seer", "Tanner"]


def test_an_aborted_game_has_a_result_that_nobody_wins(hosted):
    host, seer, _ = hosted
    host.send("abort", code=host.code)
    (result,) = seer.news()
    assert (result["ending"], column(result, "won")) == ("aborted", [False] * 3)


def test_a_kick_is_explained_and_closes_the_link(village, hosted):
    host, seer, tanner = hosted
    host.send("chat", code=host.code, text="Goodbye")
    host.send("kick", code=host.code, player=host.room["members"][1]["id"])
    assert (gist(seer), seer.closed, gist(tanner)) == (
        ["kicked"],
        "kicked",
        ["LOBBY", "GAME_RESULT"],
    )
    assert village.page().refusal("DO_ENTER", token=seer.token) == "not_allowed"


def test_the_open_prompt_is_repeated_when_a_failing_disk_recovers(village, hosted, monkeypatch):
    _, seer, tanner = hosted

    def fail(changes):
        raise StoreError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(village.store, "commit", fail)
        tanner.send("SET_READY", ready=True)
        seer.select(0)
    village.advance(1)
    assert gist(seer) == ["unavailable", "ACTION_START"]


@pytest.mark.parametrize(("broken", "frames"), [("setup", 1), ("wake", 2)])
def test_a_fault_in_the_rules_ends_the_game_with_an_error(village, monkeypatch, broken, frames):
    host, *_ = gather(village.page, 3)
    host.news()
    monkeypatch.setattr(Werewolf, broken, lambda game: 1 / 0)
    host.select(*village.stack(f"{SLEEPERS} seer robber tanner"))
    village.advance(STEP)
    assert gist(host) == ["GAME_START", "aborted"][-frames:]
    host.send("RETURN_TO_LOBBY")
    assert gist(host) == ["LOBBY"]
