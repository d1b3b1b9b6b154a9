"""`house:search`: one information-set Monte Carlo tree search for every game that can be imagined.

Each playout takes a world that the seat cannot tell from the real one, and plays on in it. Every seat
has a tree of its own, whose nodes are what that seat has seen and done since. So nobody's choice can
depend on what is hidden from them, be it a card or a sealed move. Where a seat's tree ends, it gains one
node, and the seat goes on at random.
"""

import time
from collections.abc import Generator, Sequence
from math import log, sqrt
from typing import Any

from turnhall.engine.bots import Turn, random_bot
from turnhall.engine.game import Game
from turnhall.engine.rng import Rng
from turnhall.engine.world import World

_CLOCK_SHARE = 0.5
"""Of a move's own time. The rest is for the way back, and the bank is left alone."""
_PLAYOUTS_FOR_A_WORLD = 4
"""A copy costs less than a new world."""
_EXPLORATION = 1.0
_LONGEST_PLAYOUT = 300
_EVEN_LEAD = 5
"""A lead of this much in the game's `outlook` counts as half a win."""
_EXTRA = 0


class _Node:
    """What one seat has learnt of its moves in one situation, as it sees that."""

    __slots__ = ("after", "means", "squares", "total", "tries", "untried", "visits")

    def __init__(self, moves: int, rng: Rng) -> None:
        self.untried = rng.shuffled(range(moves))
        self.tries = [0] * moves
        self.means = [0.0] * moves
        self.visits = 0
        self.total = self.squares = 0.0
        self.after: dict[object, _Node] = {}
        """The seat's next situations, by its move and what it has seen since."""

    def choose(self) -> int:
        """UCB1, scaled by the spread of the rewards, since that differs widely from game to game."""
        if self.untried:
            return self.untried.pop()
        spread = sqrt(max(self.squares / self.visits - (self.total / self.visits) ** 2, 1e-12))
        bonus = _EXPLORATION * spread * sqrt(log(self.visits))
        bounds = [mean + bonus / sqrt(tries) for mean, tries in zip(self.means, self.tries, strict=True)]
        return bounds.index(max(bounds))

    def learn(self, choice: int, reward: float) -> None:
        self.visits += 1
        self.total += reward
        self.squares += reward * reward
        self.tries[choice] += 1
        self.means[choice] += (reward - self.means[choice]) / self.tries[choice]

    def best(self) -> int:
        return max(range(len(self.tries)), key=lambda choice: (self.tries[choice], self.means[choice]))


class Search:
    """Makes a fixed number of playouts, and so repeats with its seed, unless its clock stops it sooner."""

    playouts = 300

    def play(self, turn: Turn) -> Any:
        *_, move = self.think(turn)
        return move

    def think(self, turn: Turn) -> Generator[Any, None, None]:
        """Yields the best move so far after each playout, so that a server can do other work in between."""
        deadline = time.monotonic() + (turn.seconds - turn.bank_seconds) * _CLOCK_SHARE
        world = turn.imagine()
        if len(turn.moves) < 2:  # There is nothing to choose, or it is free text.
            yield world.game.bots.get("random", random_bot)(turn)
            return
        root = _Node(len(turn.moves), turn.rng)
        trees = [root if seat == turn.seat else _Node(0, turn.rng) for seat in range(turn.seats)]
        for done in range(1, self.playouts + 1):
            last_use = done % _PLAYOUTS_FOR_A_WORLD == 0
            _play_out(world if last_use else world.copy(), trees, turn.seat, turn.rng)
            yield turn.moves[root.best()]
            second, first = sorted(root.tries)[-2:]
            if first - second > self.playouts - done or time.monotonic() > deadline:
                return
            if last_use:
                world = turn.imagine()


def _play_out(world: World, trees: Sequence[_Node], searcher: int, rng: Rng) -> None:
    game, stage = world.game, world.game._stage
    can_judge = type(game).outlook is not Game.outlook
    places = {seat: (tree, -1, 0) for seat, tree in enumerate(trees)}
    """For each seat that is still in its tree: its last node, its choice there, and the events until then."""
    path: list[tuple[int, _Node, int]] = []
    seat = searcher
    extra = _EXTRA
    for _ in range(_LONGEST_PLAYOUT):
        if not (moves := game.moves(seat)):
            world.time_out(seat)
        elif seat in places:
            node, choice, read = places.pop(seat)
            if path:
                sight = choice, len(moves), world.encoded_view(seat), *stage.events_for(seat, read)
                if sight not in node.after:
                    node.after[sight] = _Node(len(moves), rng)
                node = node.after[sight]
            choice = node.choose()
            if node.tries[choice]:
                places[seat] = node, choice, len(stage.events)
            path.append((seat, node, choice))
            world.play(seat, moves[choice])
        else:
            world.play(seat, rng.choice(moves))
        if world.result:
            break
        awaited = world.awaited
        # Seats that are asked together move in rotation, so that a round is complete when it comes back.
        seat = next((other for other in awaited if other > seat), awaited[0])
        if can_judge and seat == searcher and seat not in places:
            extra -= 1
            if extra < 0:
                break
    rewards = _rewards(world)
    for seat, node, choice in path:
        node.learn(choice, rewards[seat])


def _rewards(world: World) -> Sequence[float]:
    """Each seat's reward, from -1 to 1. A seat that plays alone has only its score to go by."""
    if world.result and len(world.result.ranks) > 1:
        return world.result.payoffs()
    outlook = world.game.outlook()
    rivals = max(len(outlook) - 1, 1)
    others = outlook if len(outlook) > 1 else [0]
    return [
        sum((own - other) / (abs(own - other) + _EVEN_LEAD) for other in others) / rivals for own in outlook
    ]
