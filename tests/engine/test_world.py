"""An imagined world plays as a real match does, and its copies are its own."""

import enum
from collections import defaultdict
from dataclasses import dataclass

import msgspec
import numpy as np
import pytest

from tests.support.plugins.trial_games import TicTacToe
from turnhall import OfflineMatch, Refused, Rng, Turn, random_bot
from turnhall.catalog import installed_games
from turnhall.engine.copying import copy_state
from turnhall.engine.world import World, copy_game
from turnhall.games.memory import Memory

TABLES = [
    ("bomberman", 3, {"width": 7, "height": 7, "rounds": 12, "countdown_seconds": 1}),
    ("hangman", 3, {"setter": "server"}),
    ("memory", 3, {}),
    ("nope", 3, {"rules": "boxed"}),
    ("werewolf", 5, {}),
]


@pytest.mark.parametrize(("game", "seats", "options"), TABLES)
@pytest.mark.parametrize("leaver", [None, 1])
def test_a_world_with_the_real_secrets_plays_as_the_match_does(game, seats, options, leaver):
    table, rng = OfflineMatch(installed_games()[game], seats, options, seed="same"), Rng("moves")
    if leaver:
        table.leave(leaver)
    world = World(copy_game(table.game, table.game.rng.copy()))
    while True:
        while table.result is None and not table.awaited:
            table.tick()
        assert (world.awaited, world.result) == (table.awaited, table.result)
        for seat in range(seats):
            assert (world.view(seat), world.moves(seat)) == (table.view(seat), table.moves(seat))
        if table.result:
            break
        move = rng.choice(table.moves(seat := rng.choice(table.awaited)))
        table.move(seat, move)
        earlier, world = world, world.copy()
        earlier.move(seat, rng.choice(earlier.moves(seat)))
        world.move(seat, move)


def test_a_world_refuses_what_a_match_would_and_stays_as_it_was():
    world = OfflineMatch(Memory).imagine(0)
    world.moves(0).append(99)
    world.move(0, np.int64(3))
    before = world.view(0)
    for seat, move, why in [
        (0, 3, "face up already"),
        (0, 99, "numbered from 0"),
        (0, "4", "not a move of this game"),
        (0, object(), "not a move of this game"),
        (1, 4, "seat 1 is not asked"),
    ]:
        with pytest.raises(Refused, match=why):
            world.move(seat, move)
    assert world.view(0) == before


def test_a_world_that_never_finishes_stops_at_the_move_cap():
    world = OfflineMatch(Memory, options={"side": 2}).imagine(0)
    other = next(tile for tile, value in enumerate(world.game.values) if value != world.game.values[0])
    while world.result is None:
        world.move(world.awaited[0], 0 if 0 in world.moves(world.awaited[0]) else other)
    assert (world.result.ending, world.awaited) == ("move_cap", [])
    with pytest.raises(Refused, match="over"):
        world.move(0, 0)


def test_what_cannot_be_imagined_says_why():
    with pytest.raises(NotImplementedError, match="tictactoe, whose rules define no imagine"):
        OfflineMatch(TicTacToe).play_out([Turn.imagine, random_bot])
    with pytest.raises(ValueError, match="seat 1 is not asked"):
        OfflineMatch(Memory).imagine(1)
    with pytest.raises(ValueError, match="made by hand"):
        Turn("memory", {}, 2, 0, {}, [], [0], None, 1, Rng("")).imagine()


def test_a_bot_may_spoil_its_turn_and_go_back_to_an_earlier_one():
    turns = []

    def vandal(turn):
        turns.append((turn, msgspec.to_builtins(turn.view)))
        for event in turn.events:
            event.clear()
        turn.view.clear()
        turn.options.clear()
        return turn.rng.choice(turn.imagine().moves(turn.seat))

    OfflineMatch(Memory, options={"side": 6, "faces": 2}).play_out([vandal, random_bot])
    for turn, view in Rng("order").shuffled(turns):
        assert turn.imagine().view(0) == view
    assert not any(turns[0][0].imagine().game.seen)


class Suit(enum.Enum):
    RED = 1


class Card(msgspec.Struct, frozen=True):
    rank: int | None


class Pile(msgspec.Struct, frozen=True):
    cards: list[Card]


@dataclass
class Player:
    pile: Pile
    rival: "Player | None" = None


@dataclass(slots=True)
class Slotted:
    cards: list[Card]


def test_a_copy_shares_nothing_that_can_change_and_keeps_one_object_one():
    cards = [Card(1)]
    first = Player(Pile(cards))
    first.rival = Player(Pile([]), first)
    state = [
        first,
        {"a": cards},
        {(0, 1): cards},
        (cards,),
        Slotted(cards),
        defaultdict(list, a=cards),
        Suit.RED,
    ]
    player, named, keyed, held, slotted, default, suit = copy_state(state, {})
    twins = [player.pile.cards, named["a"], keyed[0, 1], held[0], slotted.cards, default["a"]]
    assert {id(twin) for twin in twins} == {id(twins[0])} != {id(cards)}
    assert (twins[0], default["new"], suit) == (cards, [], Suit.RED)
    assert player.rival.rival is player is not first
