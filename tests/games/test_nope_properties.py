import copy
from collections import Counter
from itertools import product

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.games.test_nope import RULE_SETS, STRONG
from turnhall import OfflineMatch, Rng, random_bot
from turnhall.games.nope import Nope
from turnhall.games.nope.cards import COLORS, DECKS, Card
from turnhall.games.nope.moves import Put, SayNope, Take
from turnhall.games.nope.views import NopeEvent, NopeView


def all_cards(game):
    return Counter([*game.pile, *game.discards, *(held for hand in game.hands for held in hand)])


def every_attempt(hand):
    """Every arrangement of up to three of these cards, with too many copies and with any choices."""
    yield from (Take(), SayNope(), Put())
    kinds = list(dict.fromkeys([*hand, Card("joker", "multi", 1)]))
    for size in (2, 3):
        for arrangement in product(kinds, repeat=size):
            yield from (Put(arrangement), Put(arrangement, -1, 2, "red"))
    for kind, *choice in product(kinds, (None, 1, -1), (None, 1, 2, 3), (None, *COLORS)):
        yield Put((kind,), *choice)


@st.composite
def positions(draw):
    rules = draw(st.sampled_from(RULE_SETS))
    rng = Rng(str(draw(st.integers())))
    # Drawing from few kinds makes copies, and hands that can serve, common.
    kinds = rng.shuffled(dict.fromkeys(DECKS[rules]))[:10]
    game = OfflineMatch(Nope, 2, {"rules": rules}).game
    game.discards = [rng.choice(DECKS[rules]), rng.choice(DECKS[rules])]
    game.hands[0] = [rng.choice(kinds) for _ in range(1 + rng.below(12))]
    game.taken = draw(st.booleans())
    return game


@settings(max_examples=300)
@given(positions())
def test_the_list_holds_each_move_that_is_not_refused_once(game):
    listed = Counter(game.moves(0))
    assert set(listed.values()) == {1}
    legal = set()
    for move in every_attempt(game.hands[0]):
        form = game.listed_form(move)
        assert (game.refuse_move(0, move) is None) == (form in listed), move
        legal.add(form)
    assert listed.keys() <= legal


@settings(max_examples=200)
@given(positions())
def test_a_forced_player_can_put_and_boxed_forces_all_who_can(game):
    kinds = {type(move) for move in game.moves(0)}
    assert kinds
    assert game.options.rules == "contest" or len(kinds) == 1


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize("seats", range(2, 7))
def test_whole_matches_lose_no_card_and_decode_to_their_types(rules, seats):
    def checking(turn):
        assert all_cards(table.match.game) == Counter(DECKS[rules])
        assert msgspec.json.encode(msgspec.convert(turn.view, NopeView)) == bytes(table.match.view(turn.seat))
        msgspec.convert(turn.events, list[NopeEvent])
        return (STRONG if turn.seat % 2 else random_bot)(turn)

    for seed in range(3):
        table = OfflineMatch(Nope, seats, {"rules": rules}, str(seed))
        result = table.play_out([checking] * seats)
        assert (result.ending, sorted(result.ranks)) == ("played", list(range(1, seats + 1)))
        assert table.game.hands[result.ranks.index(1)]


def test_a_redeal_changes_the_other_hands_and_the_pile_but_not_the_deck():
    game = OfflineMatch(Nope, 3).game
    before = copy.deepcopy(game)
    game.redeal(1, Rng("redeal"))
    assert [old == new for old, new in zip(before.hands, game.hands, strict=True)] == [False, True, False]
    assert Counter(game.pile) != Counter(before.pile)
    assert all_cards(game) == all_cards(before)
