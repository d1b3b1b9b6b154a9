import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.werewolf_table import answer, kind, reveal, table_with, until_asked, vote
from turnhall import Extend, OfflineMatch, Refused, random_bot
from turnhall.games.werewolf import Werewolf
from turnhall.games.werewolf.cards import CARDS
from turnhall.games.werewolf.views import WerewolfEvent, WerewolfView

STRONG = Werewolf.bots["strong"]


def steps_called(table):
    until_asked(table, 0, "vote")
    began = [event for event in table.events(None) if event["type"] == "step_began"]
    return [(event["role"], event["for_copy"], event["seconds"]) for event in began]


def test_each_recommended_deck_builds_on_the_last():
    deck = {1, 2, 6, 7, 8}
    for seats, change in enumerate([{11}, {12}, {13}, {10}, {14}, {3}, {15}, {13, 4, 5}], start=3):
        deck ^= change
        view = OfflineMatch(Werewolf, seats).view(None)
        assert (view["deck"], view["warnings"]) == (sorted(deck), [])


@pytest.mark.parametrize(
    ("seats", "options", "reason"),
    [
        (3, {"deck": [1, 3, 5, 6]}, "at least 6 items"),
        (10, {"deck": list(range(14))}, "at most 13 items"),
        (3, {"deck": [1, 2, 6, 7, 8, 17]}, "from 0 up to 16"),
        (3, {"deck": [1, 1, 6, 7, 8, 11]}, "repeats card 1"),
        (3, {"deck": [1, 4, 6, 7, 8, 11]}, "both Masons"),
        (4, {"deck": [1, 2, 6, 7, 8, 11]}, "exactly 3 players"),
        (2, {}, "from 3 up to 10"),
        (3, {"rules": "house"}, "one of notes, rulebook"),
        (3, {"confirm_seconds": -1}, "from 0 up to 600"),
        (3, {"step_seconds": 0}, "from 0.01"),
    ],
)
def test_bad_options_say_what_is_allowed(seats, options, reason):
    with pytest.raises(Refused, match=reason):
        OfflineMatch(Werewolf, seats, options)


@pytest.mark.parametrize(
    ("cards", "warnings"),
    [
        ("insomniac drunk seer tanner hunter minion", ["no_werewolf", "insomniac_without_swapper"]),
        ("insomniac drunk seer tanner hunter werewolf", ["insomniac_without_swapper"]),
        ("insomniac witch seer tanner hunter werewolf", []),
    ],
)
def test_a_poor_deck_is_played_with_a_warning(cards, warnings):
    assert table_with(cards).view(0)["warnings"] == warnings


def test_every_waking_role_in_the_deck_is_called_in_order_for_its_time():
    table = OfflineMatch(Werewolf, 10, {"deck": [16, *range(12)], "confirm_seconds": 0})
    assert steps_called(table) == [
        ("doppelganger", False, 30),
        ("werewolf", False, 15),
        ("minion", False, 15),
        ("mason", False, 15),
        ("seer", False, 20),
        ("robber", False, 20),
        ("witch", False, 20),
        ("troublemaker", False, 20),
        ("drunk", False, 15),
        ("insomniac", False, 15),
        ("insomniac", True, 15),
    ]
    assert table.now == 200


def test_roles_in_the_centre_are_called_and_roles_outside_the_deck_are_not():
    table = table_with("villager tanner hunter insomniac werewolf robber", step_seconds=0.05)
    assert steps_called(table) == [(role, False, 0.05) for role in ("werewolf", "robber", "insomniac")]


def test_a_step_ends_with_a_dialog_that_closes_when_all_have_confirmed():
    table = table_with("seer villager villager werewolf werewolf robber", confirm_seconds=5)
    table.advance(15)
    assert [(kind(table, seat), table.moves(seat)) for seat in range(3)] == [("confirm", [[]])] * 3
    table.move(2, [])
    table.move(0, [])
    assert table.view(None)["step"] == 1
    table.move(1, [])
    assert (table.view(None)["step"], table.view(None)["called"], table.now) == (2, "seer", 15)


def test_the_night_waits_until_all_have_read_their_cards_and_its_first_step_is_whole():
    table = table_with("werewolf seer villager robber tanner hunter", reading_seconds=90)
    for seat, role in enumerate(["werewolf", "seer", "villager"]):
        view = table.view(seat)
        assert (view["phase"], view["dealt"], view["called"], view["actions"]) == ("reading", role, None, [])
        assert (kind(table, seat), table.events(seat)) == ("confirm", [])
        table.move(seat, [])
    assert (table.view(None)["called"], table.update(0).prompt.ms) == ("werewolf", 15_000)


def test_the_time_to_read_can_be_extended_and_ends_at_its_limit():
    table = table_with("werewolf seer villager robber tanner hunter", reading_seconds=90)
    table.move(0, [])
    table.apply(Extend(60))
    assert table.update(1).prompt.ms == 150_000
    until_asked(table, 0, "peek")
    assert table.view(None)["step"] == 1


def test_the_terminal_says_how_one_wins_and_whether_one_did():
    table = table_with("doppelganger tanner werewolf villager villager villager", reading_seconds=90)
    board = Werewolf.text_board(["Ann", "Bo", "Cy"], {})

    def drawn(seat):
        return board.draw(table.view(seat), seat)

    assert "the team of the role that you copy" in drawn(0)
    assert "you win only by dying" in drawn(1)
    answer(table, 0, "copy", [2])
    assert "you win if no werewolf dies" in drawn(0)
    assert "you win" not in drawn(None)
    vote(table, 1, 0, 1)
    assert drawn(0).endswith("the Tanner.\nYou end as the werewolf, with the werewolf team, and lose.")
    assert drawn(1).endswith("You end as the tanner, on no team, and win.")
    assert drawn(None).endswith("Winners: the Tanner.")


def test_a_dialog_closes_at_its_limit():
    table = table_with("seer villager villager werewolf werewolf robber", confirm_seconds=5)
    answer(table, 1, "confirm", [])
    until_asked(table, 0, "see")
    assert table.now == 20


def test_a_second_prompt_has_only_the_rest_of_the_step():
    table = table_with("witch villager villager tanner hunter villager")
    table.advance(12)
    table.move(0, [3])
    update = table.update(0)
    assert (update.prompt.kind, update.prompt.ms) == ("plant", 8000)
    assert update.plain_view()["actions"][0]["seen"] == [{"position": 3, "role": "tanner"}]


@pytest.mark.parametrize(("rules", "moves"), [("notes", [[1], [2]]), ("rulebook", [[0], [1], [2]])])
def test_the_witch_may_keep_the_card_only_by_the_rulebook(rules, moves):
    table = table_with("witch villager villager tanner hunter villager", rules=rules)
    table.move(0, [3])
    assert table.moves(0) == moves


@pytest.mark.parametrize("role", ["werewolf", "seer", "robber", "witch", "troublemaker"])
@pytest.mark.parametrize("silent", [False, True])
def test_an_optional_action_is_skipped_by_declining_or_by_silence(role, silent):
    table = table_with(f"{role} villager tanner villager villager hunter")
    if not silent:
        table.move(0, [])
        assert table.awaited == []
    vote(table)
    shown = reveal(table)
    assert (shown["final"], shown["centre"]) == (shown["dealt"], shown["dealt_centre"])
    last = shown["history"][-1]
    assert (last["targets"], last["seen"], last.get("timed_out", False)) == ([], [], silent)


def test_silence_makes_every_compulsory_choice_at_random_within_the_step_and_tells_the_player():
    taken = set()
    for seed in range(60):
        table = table_with("doppelganger drunk villager villager tanner hunter", str(seed))
        table.advance(30)
        assert table.view(0)["step"] == 2
        copy, *more = table.view(0)["actions"]
        assert copy["timed_out"]
        assert len(more) == (copy["seen"][0]["role"] == "drunk")
        taken.update(action["swapped"][1] for action in more)
    assert taken == {3, 4, 5}


def test_a_witch_who_has_looked_swaps_even_in_silence():
    table = table_with("witch villager villager tanner hunter villager")
    table.move(0, [3])
    vote(table)
    assert reveal(table)["final"] in (["witch", "tanner", "villager"], ["witch", "villager", "tanner"])


def test_a_pair_is_listed_once_and_accepted_in_either_order():
    table = table_with("troublemaker tanner hunter villager villager villager")
    assert table.moves(0) == [[], [1, 2]]
    table.move(0, [2, 1])
    vote(table)
    assert reveal(table)["final"] == ["troublemaker", "hunter", "tanner"]


@pytest.mark.parametrize(
    ("role", "move", "wanted"),
    [
        ("doppelganger", [], "one other seat;"),
        ("doppelganger", [3], "one other seat;"),
        ("werewolf", [1], "one centre card, or nothing"),
        ("seer", [0], "one other seat, two centre cards, or nothing"),
        ("seer", [3], "the centre cards are 3 to 5"),
        ("seer", [3, 3], "two centre cards"),
        ("robber", [3], "the seats are 0 to 2"),
        ("troublemaker", [0, 1], "two other seats"),
        ("drunk", [], "one centre card;"),
    ],
)
def test_a_refused_choice_says_what_is_wanted(role, move, wanted):
    table = table_with(f"{role} villager villager tanner hunter villager")
    with pytest.raises(Refused, match=wanted):
        table.move(0, move)


def test_a_vote_is_for_another_player_and_is_final():
    table = table_with("werewolf villager villager tanner hunter villager")
    until_asked(table, 1, "vote")
    assert table.moves(1) == [[0], [2]]
    table.move(1, [0])
    with pytest.raises(Refused, match="answered already"):
        table.move(1, [2])


def test_a_doppelganger_drunk_leaves_her_role_in_the_centre_for_the_drunk_to_take():
    table = table_with("doppelganger drunk villager werewolf tanner hunter")
    table.move(0, [1])
    table.move(0, [3])
    answer(table, 1, "take", [3])
    vote(table)
    assert (reveal(table)["roles"], reveal(table)["copied"]) == (["werewolf", "drunk", "villager"], "drunk")


@pytest.mark.parametrize("role", ["villager", "tanner", "hunter"])
def test_a_copy_of_a_sleeper_does_nothing_more_and_travels_with_the_card(role):
    table = table_with(f"doppelganger {role} robber werewolf werewolf seer")
    table.move(0, [1])
    answer(table, 2, "rob", [0])
    vote(table)
    assert [action["kind"] for action in table.view(0)["actions"]] == ["copy"]
    assert reveal(table)["roles"] == ["robber", role, role]


def test_only_the_tanner_who_dies_wins():
    table = table_with("doppelganger tanner werewolf werewolf seer robber")
    table.move(0, [1])
    vote(table, 1, 0, 0)
    assert table.result.scores == [1, 0, 0]


@pytest.mark.parametrize(
    ("cards", "votes", "scores"),
    [
        ("doppelganger minion villager", (1, 0, 0), [0, 0, 0]),
        ("doppelganger minion villager", (2, 2, 0), [1, 1, 0]),
        ("doppelganger villager villager", (2, 2, 0), [0, 0, 0]),
    ],
)
def test_without_wolves_a_death_can_only_help_minions_and_not_their_own(cards, votes, scores):
    table = table_with(f"{cards} werewolf werewolf seer")
    table.move(0, [1])
    vote(table, *votes)
    assert table.result.scores == scores


def test_hunters_killed_together_are_asked_together_and_may_shoot_the_dead():
    table = table_with("doppelganger hunter werewolf villager werewolf seer robber")
    table.move(0, [1])
    vote(table, 1, 0, 0, 1)
    assert table.awaited == [0, 1]
    table.move(0, [1])
    assert (table.view(0)["shot"], table.view(1)["shot"]) == (1, None)
    table.move(1, [2])
    assert (reveal(table)["shots"], reveal(table)["dead"]) == ([1, 2, None, None], [0, 1, 2])


@pytest.mark.parametrize(("own_vote", "dead"), [(2, [1, 2]), (None, [1])])
def test_a_silent_hunter_takes_the_player_he_voted_for_if_any(own_vote, dead):
    table = table_with("villager hunter werewolf werewolf seer robber", move_seconds=7)
    vote(table, 1, own_vote, 1)
    asked_at = table.now
    table.tick()
    assert (reveal(table)["dead"], table.now - asked_at) == (dead, 7)


def test_a_player_who_left_keeps_the_card_and_can_be_voted_out():
    table = table_with("werewolf seer villager werewolf robber villager")
    table.leave(0)
    answer(table, 1, "see", [0])
    assert table.view(1)["actions"][0]["seen"] == [{"position": 0, "role": "werewolf"}]
    vote(table, None, 0, 0)
    assert (reveal(table)["dead"], table.result.scores, table.now) == ([0], [0, 1, 1], 55)


def test_a_hunter_who_left_after_voting_shoots_at_once():
    table = table_with("villager hunter werewolf werewolf seer robber")
    answer(table, 1, "vote", [2])
    table.leave(1)
    vote(table, 1, None, 1)
    assert reveal(table)["dead"] == [1, 2]


def test_one_player_may_play_on_but_nobody_wins_at_an_empty_table():
    table = table_with("werewolf seer villager werewolf robber villager")
    table.leave(0)
    table.leave(1)
    assert table.result is None
    table.leave(2)
    assert (table.result.ending, table.result.scores) == ("abandoned", [0, 0, 0])
    assert (table.view(None)["phase"], reveal(table)["winners"]) == ("over", [])


decks = st.lists(st.integers(0, 16), min_size=6, max_size=13, unique=True).filter(
    lambda deck: (4 in deck) == (5 in deck)
)


@given(decks, st.sampled_from(["notes", "rulebook"]), st.integers())
def test_the_history_explains_the_final_cards_and_all_that_was_seen(deck, rules, seed):
    table = OfflineMatch(Werewolf, None, {"deck": deck, "rules": rules}, str(seed))
    result = table.play_out([(STRONG, random_bot)[seat % 2] for seat in range(len(deck) - 3)])
    assert result.ending == "played"
    shown = msgspec.convert(table.view(None), WerewolfView).reveal
    cards = shown.dealt + shown.dealt_centre
    assert sorted(cards) == sorted(CARDS[index] for index in deck)
    for action in shown.history:
        if action.swapped:
            first, second = action.swapped
            cards[first], cards[second] = cards[second], cards[first]
        assert action.kind == "meet" or all(cards[card.position] == card.role for card in action.seen)
    assert cards == shown.final + shown.centre
    events = msgspec.convert(table.events(0), list[WerewolfEvent])
    assert [e.action for e in events if hasattr(e, "action")] == [a for a in shown.history if a.seat == 0]


@pytest.mark.parametrize(
    ("cards", "victim"),
    [
        ("seer werewolf villager werewolf", 1),
        ("robber werewolf villager werewolf", 1),
        ("werewolf werewolf villager seer", 2),
        ("minion werewolf villager werewolf", 2),
    ],
)
def test_strong_votes_for_the_other_side(cards, victim):
    for seed in range(5):
        table = table_with(f"{cards} villager villager", str(seed))
        while not kind(table, 0):
            table.tick()
        if kind(table, 0) != "vote":
            table.move(0, [1])
        table.play_out([STRONG, random_bot, random_bot])
        assert reveal(table)["votes"][0] == victim


def test_strong_wins_more_often_than_random_in_its_place():
    def wins(bot):
        tables = (OfflineMatch(Werewolf, 3, {"confirm_seconds": 0}, str(seed)) for seed in range(2000))
        return sum(table.play_out([bot, random_bot, random_bot]).won(0) for table in tables)

    assert wins(STRONG) > wins(random_bot) + 60


@pytest.mark.parametrize(
    ("dealt", "asked", "move", "goal"),
    [
        ("robber", "rob", [1], "Your card became the werewolf. You are on the werewolf team"),
        ("robber", "rob", [], "You are with the village"),
        ("drunk", "take", [3], "You have not seen your new card"),
    ],
)
def test_the_terminal_gives_the_goal_of_the_last_card_that_a_seat_knows_to_be_its_own(
    dealt, asked, move, goal
):
    table = table_with(f"{dealt} werewolf villager villager villager tanner")
    answer(table, 0, asked, move)
    assert goal in Werewolf.text_board("ABC", {}).draw(table.view(0), 0)


def test_golden_playthrough(assert_golden):
    assert_golden(Werewolf, 4, {"deck": [0, 1, 3, 7, 8, 15, 16]})
