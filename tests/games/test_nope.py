from collections import Counter
from itertools import permutations

import msgspec
import pytest

from turnhall import Explained, OfflineMatch, Refused, random_bot
from turnhall.games.nope import Nope
from turnhall.games.nope.cards import COLORS, DECKS, Card

RULE_SETS = ["contest", "boxed"]
TAKE = {"type": "take"}
NOPE = {"type": "nope"}
STRONG = Nope.bots["strong"]


def card(name):
    """One of "red-blue 2", "green see-through", "multi selection", "joker" or "reboot"."""
    color, _, kind = name.rpartition(" ")
    if kind.isdigit():
        return {"type": "number", "color": color, "value": int(kind)}
    return {"type": kind, "color": color or "multi", "value": 1 if kind == "joker" else None}


def cards(names):
    return [card(name) for name in names.split(", ") if name]


def typed(plain_cards):
    return msgspec.convert(plain_cards, list[Card])


def put(names, **choices):
    return {"type": "put", "cards": cards(names), **choices}


def table_with(discards, hand, rules="contest", seats=2, taken=False):
    """Seat 0 is to move. The last of the discards is the top card."""
    table = OfflineMatch(Nope, seats, {"rules": rules})
    table.game.discards = typed(cards(discards))
    table.game.hands[0] = typed(cards(hand))
    table.game.taken = taken
    return table


def accepts(table, move):
    try:
        table.move(table.awaited[0], move)
    except Refused:
        return False
    return True


def demand(table):
    shown = table.view(None)["demand"]
    return shown["count"], *shown["colors"]


# The deal.


def test_the_contest_deck_has_98_cards_and_the_boxed_one_six_selection_cards_more():
    contest, boxed = Counter(map(str, DECKS["contest"])), Counter(map(str, DECKS["boxed"]))
    assert Counter(each.type for each in DECKS["contest"]) == {
        "number": 86,
        "joker": 4,
        "reboot": 4,
        "see-through": 4,
    }
    assert [contest[f"red {value}"] for value in (1, 2, 3)] == [2, 2, 1]
    assert [contest[f"yellow-blue {value}"] for value in (1, 2, 3)] == [4, 4, 3]
    assert boxed - contest == {"multi selection": 2, **{f"{color} selection": 1 for color in COLORS}}


@pytest.mark.parametrize(("seats", "size", "pile"), [(2, 8, 81), (3, 7, 76), (6, 7, 55)])
def test_the_deal_turns_up_a_number_card(seats, size, pile):
    for seed in range(30):
        view = OfflineMatch(Nope, seats, seed=str(seed)).view(0)
        assert (view["hand_sizes"], view["pile"], view["turn"]) == ([size] * seats, pile, 0)
        assert (view["top"]["type"], view["under"], view["last_move"]) == ("number", None, None)


def test_an_unknown_rule_set_names_the_known_ones():
    with pytest.raises(Refused, match="one of boxed, contest"):
        OfflineMatch(Nope, 2, {"rules": "house"})


# What may be played.


@pytest.mark.parametrize(
    ("discards", "expected"),
    [
        ("red-blue 3", (3, "red", "blue")),
        ("red 2, joker", (1, *COLORS)),
        ("red 2, reboot", (1, *COLORS)),
        ("red 2, green see-through", (2, "red")),
        ("reboot, green see-through", (1, *COLORS)),
        ("red 2, green see-through, blue see-through", (1, "green")),
    ],
)
def test_the_demand_looks_through_one_card_at_most(discards, expected):
    assert demand(table_with(discards, "red 1")) == expected


@pytest.mark.parametrize(
    ("top", "hand", "contest", "boxed"),
    [
        ("red 2", "red 1, red-blue 3", True, True),
        ("red 2", "red 1, joker", True, True),
        ("red 2", "red 1, blue 1", False, False),
        ("red-blue 2", "red 1, blue 1", False, False),
        ("red 2", "blue 1, reboot", True, True),
        ("red 2", "red 1, reboot", False, True),
        ("red 2", "blue 1, blue see-through", False, False),
        ("reboot", "red 1", False, True),
        ("reboot", "red 1, joker", True, True),
        ("joker", "red 1, blue see-through", True, True),
    ],
)
def test_who_is_forced_to_put(top, hand, contest, boxed):
    for rules, forced in (("contest", contest), ("boxed", boxed)):
        assert accepts(table_with(top, hand, rules), TAKE) != forced
        assert accepts(table_with(top, hand, rules, taken=True), NOPE) != forced


def test_only_contest_lets_a_set_mix_the_two_colours():
    mixed = put("red 1, blue 1")
    assert accepts(table_with("red-blue 2", "red 1, blue 1"), mixed)
    with pytest.raises(Refused, match="all red or all blue"):
        table_with("red-blue 2", "red 1, blue 1", "boxed").move(0, mixed)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_an_action_card_goes_alone_or_in_a_set_but_a_joker_is_just_one_card(rules):
    moves = [put("reboot"), put("red see-through"), put("reboot, joker, red see-through"), put("joker")]
    hand = "reboot, joker, red see-through"
    assert [accepts(table_with("red 3", hand, rules), move) for move in moves] == [True, True, True, False]


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (put("red 1"), "exactly 2 cards"),
        ({"type": "put"}, "exactly 2 cards"),
        (put("red 1, red 3"), "you hold no red 3"),
        (put("red 1, red 1"), "you hold only 1 of red 1"),
        (put("red 1, green 1"), "green 1 does not show red or blue"),
        (put("multi selection", select=1, selectValue=2), "selectedColor"),
        (put("multi selection", select=1, selectValue=4, selectedColor="red"), "selectValue"),
        (put("red 1, blue-red 2"), "color"),
        ({"type": "put", "cards": [{**card("red 1"), "value": None}, *cards("red 1, red 2")]}, "exactly 2"),
        (TAKE, "you must put"),
        ({**TAKE, "cards": cards("red 1")}, "only a put names cards"),
    ],
)
def test_a_refusal_says_why_and_the_move_can_be_retried(move, reason):
    table = table_with("red-blue 2", "red 1, red 2, green 1, multi selection", "boxed")
    with pytest.raises(Refused, match=reason):
        table.move(0, move)
    assert accepts(table, put("red 1, red 2"))


# Taking and saying nope.


def test_a_take_asks_the_same_seat_again_and_only_then_may_it_say_nope():
    table = table_with("red 2", "blue 1")
    table.game.pile = typed(cards("red 3, green 1"))
    with pytest.raises(Refused, match="take a card before"):
        table.move(0, NOPE)
    table.move(0, TAKE)
    view = table.view(0)
    assert (view["hand"], view["pile"]) == (cards("blue 1, green 1"), 1)
    assert (view["turn"], view["previous"], view["taken"], view["last_move"]) == (0, 0, True, TAKE)
    with pytest.raises(Refused, match="taken a card already"):
        table.move(0, TAKE)
    table.move(0, NOPE)
    assert (table.awaited, table.view(1)["taken"], demand(table)) == ([1], False, (2, "red"))


def test_a_drawn_card_that_completes_a_set_forces_it():
    table = table_with("red 2", "red 1")
    table.game.pile = typed(cards("red 1"))
    table.move(0, TAKE)
    assert table.moves(0) == [put("red 1, red 1")]


def test_a_drawn_card_is_told_to_its_seat_alone():
    table = table_with("red 2", "blue 1")
    table.game.pile = typed(cards("green 1"))
    table.move(0, TAKE)
    took = {"type": "took", "seat": 0, "count": 1}
    assert table.events(0) == [took, {"type": "drew", "card": card("green 1")}]
    assert table.events(1) == table.events(None) == [took]
    assert table.view(None)["hand"] is None


def test_an_empty_pile_is_refilled_with_all_discards_but_the_top_two_shuffled():
    table = table_with("red 2, green see-through", "blue 1")
    buried = list(dict.fromkeys(DECKS["contest"]))
    table.game.discards[:0] = buried
    table.game.pile = []
    table.move(0, TAKE)
    refilled = [*table.game.pile, table.game.hands[0][-1]]
    assert Counter(refilled) == Counter(buried)
    assert refilled not in (buried, buried[::-1])
    assert table.game.discards == typed(cards("red 2, green see-through"))
    assert table.events(1)[0] == {"type": "reshuffled", "pile": len(buried)}


def test_a_take_draws_nothing_when_nothing_is_left():
    table = table_with("red 1, red 2", "blue 1")
    table.game.pile = []
    table.move(0, TAKE)
    assert table.events(0) == [{"type": "took", "seat": 0, "count": 0}]
    assert table.moves(0) == [NOPE]


# The order of a set.


@pytest.mark.parametrize("order", list(permutations(["red 1", "red 2", "red see-through"])))
def test_any_order_is_accepted_and_lands_as_sent(order):
    table = table_with("red 3", "red 2, blue 3, red see-through, red 1, green 1")
    move = put(", ".join(order))
    table.move(0, move)
    view = table.view(0)
    assert table.game.discards[1:] == typed(move["cards"])
    assert (view["under"], view["top"], view["last_move"]) == (card(order[1]), card(order[2]), move)
    assert view["hand"] == cards("blue 3, green 1")


def test_a_set_is_listed_once_for_each_top_card():
    listed = table_with("red 3", "red 3, red 2, red 1").moves(0)
    assert [move["cards"][-1] for move in listed] == cards("red 1, red 2, red 3")


def test_a_set_is_listed_once_for_each_card_under_a_see_through():
    listed = table_with("red 3", "red 2, red 1, red see-through", taken=True).moves(0)
    assert listed == [
        NOPE,
        put("red see-through"),
        put("red 2, red see-through, red 1"),
        put("red 1, red see-through, red 2"),
        put("red 1, red 2, red see-through"),
        put("red 2, red 1, red see-through"),
    ]


def test_copies_do_not_lengthen_the_list():
    hand = ", ".join(["red-blue 1"] * 4 + ["red-blue 2"] * 4)
    assert [len(table_with("red-blue 3", hand, rules).moves(0)) for rules in RULE_SETS] == [6, 6]


# The selection card.


@pytest.mark.parametrize(("select", "named"), [(1, 1), (-1, 3)])
def test_a_lone_selection_card_names_a_neighbour_and_play_goes_on_from_there(select, named):
    table = table_with("red 3", "red selection, blue 1", "boxed", seats=4)
    table.game.hands[named] = typed(cards("red 1, red 2, green 1"))
    table.move(0, put("red selection", select=select, selectValue=2))
    assert (table.awaited, demand(table)) == ([named], (2, "red"))
    table.move(named, put("red 2, red 1"))
    assert (table.awaited, demand(table)) == ([(named + 1) % 4], (1, "red"))


@pytest.mark.parametrize(("color", "asked"), [("multi", "green"), ("red", "red")])
def test_only_a_multi_selection_card_takes_the_selected_colour(color, asked):
    table = table_with("red 1", f"{color} selection, blue 1", "boxed")
    table.move(0, put(f"{color} selection", select=1, selectValue=3, selectedColor="green"))
    assert demand(table) == (3, asked)


def test_a_selection_outlasts_a_nope_and_shows_through_a_see_through_card():
    table = table_with("red 1", "multi selection, blue 1", "boxed", seats=3)
    table.game.hands[1:] = typed(cards("blue 1")), typed(cards("green see-through, blue 1"))
    table.game.pile = typed(cards("blue 2"))
    choice = {"select": 1, "selectValue": 3, "selectedColor": "green"}
    table.move(0, put("multi selection", **choice))
    table.move(1, TAKE)
    table.move(1, NOPE)
    assert (demand(table), table.view(2)["top_choice"]) == ((3, "green"), choice)
    table.move(2, put("green see-through"))
    assert (demand(table), table.view(0)["under_choice"]) == ((3, "green"), choice)


def test_a_set_buries_a_selection():
    table = table_with("red 1", "red selection, blue 1", "boxed")
    table.game.hands[1] = typed(cards("red-blue 1, red see-through, blue 1"))
    table.move(0, put("red selection", select=1, selectValue=2))
    table.move(1, put("red-blue 1, red see-through"))
    assert demand(table) == (1, "red", "blue")


def test_a_selection_card_in_a_set_has_no_effect_and_asks_for_one_card():
    table = table_with("red 2", "red 3, red selection, blue 1", "boxed", seats=3)
    table.move(0, put("red 3, red selection", select=-1, selectValue=3))
    assert (table.awaited, demand(table)) == ([1], (1, "red"))
    assert table.view(1)["last_move"] == put("red 3, red selection")


# Going out, silence and leaving.


def table_of_last_cards(seats, rules="contest"):
    table = table_with("red 1", "", rules, seats)
    table.game.hands = [typed(cards("red 1")) for _ in range(seats)]
    return table


def test_an_emptied_hand_is_out_and_the_rest_rank_by_how_long_they_lasted():
    table = table_of_last_cards(4)
    table.game.hands[1] *= 2
    for seat in range(4):
        table.move(seat, put("red 1"))
    assert (table.result.ranks, table.result.scores) == ([4, 1, 3, 2], [0, 3, 1, 2])
    assert table.view(None)["out"] == [0, 2, 3]


def test_a_seat_that_is_out_is_retired_and_a_selection_skips_it():
    table = table_of_last_cards(4, "boxed")
    table.game.hands[1] += typed(cards("red selection"))
    table.move(0, put("red 1"))
    assert not table.match.is_playing(0)
    assert table.events(None)[-1] == {"type": "went_out", "seat": 0}
    table.move(1, put("red selection", select=-1, selectValue=1))
    assert table.awaited == [3]


def test_a_timeout_gives_up_as_few_cards_as_it_may():
    table = table_with("red 2", "red 1, reboot")
    table.game.pile = typed(cards("red 2"))
    table.tick()
    assert table.view(0)["last_move"] == TAKE
    table.tick()
    assert table.view(0)["last_move"] == put("reboot")


def test_a_leaver_is_skipped_and_its_cards_join_the_pile():
    table = table_with("red 3", "blue 1", seats=3)
    table.move(0, TAKE)
    table.leave(0)
    view = table.view(None)
    assert (view["hand_sizes"], view["pile"], view["left"]) == ([0, 7, 7], 77, [0])
    assert (table.awaited, view["taken"]) == ([1], False)


@pytest.mark.parametrize(("leaver", "ranks"), [(1, [2, 3, 1]), (2, [2, 1, 3])])
def test_leaving_can_decide_the_match_and_ranks_below_going_out(leaver, ranks):
    table = table_of_last_cards(3)
    table.move(0, put("red 1"))
    table.leave(leaver)
    assert (table.result.ranks, table.result.scores) == (ranks, [3 - rank for rank in ranks])


def test_the_secrets_are_every_hand():
    table = table_with("red 1", "red 2, joker", seats=3)
    table.move(0, put("joker"))
    others = [table.view(seat)["hand"] for seat in (1, 2)]
    assert msgspec.to_builtins(table.game.secrets()) == {"hands": [cards("red 2"), *others]}


# The strong bot.


def test_strong_beats_random():
    wins = 0
    for seed in range(200):
        bots = [random_bot, random_bot]
        bots[seed % 2] = STRONG
        wins += OfflineMatch(Nope, seed=str(seed)).play_out(bots).won(seed % 2)
    assert wins >= 150


def test_strong_pays_with_one_action_card_and_says_why():
    replies = []

    def overheard(turn):
        replies.append(STRONG(turn))
        return replies[-1]

    table_with("red 3", "red 1, red 2, red 2, red see-through").play_out([overheard, random_bot])
    assert replies[0] == Explained(put("red see-through"), "I give up 1 and ask for 3 of red.")


def test_golden_playthrough(assert_golden):
    assert_golden(Nope, 2, {"rules": "boxed"})
