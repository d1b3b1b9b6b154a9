"""What each game's imagined worlds keep of a seat's past, beyond what the conformance check can tell."""

from collections import Counter

import pytest

from turnhall import OfflineMatch, random_bot
from turnhall.games.bomberman import Bomberman
from turnhall.games.hangman import Hangman
from turnhall.games.hangman.words import WORDS
from turnhall.games.memory import Memory
from turnhall.games.nope import Nope
from turnhall.games.nope.cards import DECKS
from turnhall.games.nope.legality import Position
from turnhall.games.werewolf import Werewolf


def at_every_turn(table, look, bot=random_bot):
    def looking(turn):
        look(turn, turn.imagine().game, table.match.game)
        return bot(turn)

    table.play_out([looking] * table.match.setup.seats)


def test_memory_keeps_the_tiles_that_were_flipped_and_deals_the_rest():
    same = []

    def look(turn, world, real):
        assert sorted(world.values) == sorted(real.values)
        assert all(world.values[tile] == real.values[tile] for tile in range(16) if real.seen[tile])
        same.append(world.values == real.values)

    at_every_turn(OfflineMatch(Memory), look)
    assert (same[0], same[-1]) == (False, True)


def test_two_deals_that_look_alike_to_a_seat_give_it_the_same_worlds():
    tables = [OfflineMatch(Nope, seed="alike") for _ in range(2)]
    tables[1].game.redeal(0, tables[1].game.rng)
    assert tables[0].game.hands[1] != tables[1].game.hands[1]
    first, second = ([table.imagine(0).view(1)["hand"] for _ in range(3)] for table in tables)
    assert first == second
    assert first[0] != first[1] != first[2]


@pytest.mark.parametrize(("seats", "rules"), [(2, "contest"), (6, "boxed"), (6, "contest")])
def test_nope_loses_no_card_and_a_rival_who_said_nope_could_not_serve(seats, rules):
    passes, reshuffles = 0, 0

    def look(turn, world, real):
        nonlocal passes, reshuffles
        cards = [card for cards in (*world.hands, world.pile, world.discards) for card in cards]
        assert Counter(cards) == Counter(DECKS[rules])
        assert world.discards[1:] == real.discards[1:]
        reshuffles += any(event["type"] == "reshuffled" for event in turn.events)
        if turn.events and turn.events[-1]["type"] == "noped":
            passes += 1
            assert not Position(rules, world.hands[turn.events[-1]["seat"]], real.demand(), True).must_put()

    for seed in range(4):
        at_every_turn(OfflineMatch(Nope, seats, {"rules": rules}, str(seed)), look, Nope.bots["strong"])
    assert passes > 10
    assert reshuffles or seats == 2


def test_bomberman_knows_which_bombs_are_lost_and_who_has_yet_to_begin():
    lost = 0

    def look(turn, world, real):
        nonlocal lost
        returning = {cell: bomb.returns for cell, bomb in real.board.bombs.items()}
        assert {cell: bomb.returns for cell, bomb in world.board.bombs.items()} == returning
        assert world.yet_to_begin == real.yet_to_begin
        assert (world.sealed, world.awaited) == ({}, [0, 1, 2, 3])
        lost += False in returning.values()

    at_every_turn(OfflineMatch(Bomberman, 4, {"width": 7, "height": 7, "rounds": 40}), look)
    assert lost > 10


def test_hangman_imagines_listed_words_if_any_fit_and_otherwise_any_letters():
    table = OfflineMatch(Hangman)
    table.move(0, "garden")
    table.move(1, "e")
    secrets = {table.imagine(1).game.secret.text for _ in range(30)}
    assert {(len(secret), secret.index("e"), secret.count("e")) for secret in secrets} == {(6, 4, 1)}
    assert len(secrets & set(WORDS["en"])) > 3

    table = OfflineMatch(Hangman)
    table.move(0, "Qzx ñq!")
    table.move(1, "q")
    assert all(table.imagine(1).view(1) == table.view(1) for _ in range(30))


def test_a_werewolf_knows_its_partner_and_a_villager_does_not():
    known = Counter()

    def look(turn, world, real):
        wolves = real.deck.members("werewolf")
        if turn.kind == "vote" and len(wolves) == 2:
            known[turn.seat in wolves, world.deck.members("werewolf") == wolves] += 1

    for seed in range(20):
        at_every_turn(OfflineMatch(Werewolf, 5, seed=str(seed)), look)
    assert known[True, True] > 0 == known[True, False]
    assert known[False, False] > known[False, True]
