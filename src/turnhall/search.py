"""`house:search`: one information-set Monte Carlo tree search for every game that can be imagined.

Each playout takes a world that the seat cannot tell from the real one, and plays on in it. Every seat
has a tree of its own, whose nodes are what that seat has seen and done since. So nobody's choice can
depend on what is hidden from them, be it a card or a sealed move. Where the trees end, the game's `outlook`
judges the world, or if it has none, all play on at random.

The move to be made is chosen by sequential halving. All candidates are tried in the same worlds, with the
same luck, and the worse half is dropped again and again. That takes far fewer playouts than giving each
candidate worlds of its own, where a good deal is mistaken for a good move.

Of described moves, a few values are tried. Optional moves are never made. Partners share their reward, which
in a cooperative game is the score.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil, log, log2, sqrt
from statistics import fmean
from time import monotonic
from typing import Any, NamedTuple

import msgspec

from turnhall.engine.bots import AnytimeBot, Turn, random_bot
from turnhall.engine.forms import Between
from turnhall.engine.game import AnyGame, Game
from turnhall.engine.legality import describes_moves, examples_of, own_descriptions, plain_move
from turnhall.engine.rng import Rng
from turnhall.engine.teams import teams_of
from turnhall.engine.world import World

_CLOCK_SHARE = 0.5
"""Of a move's own time. The rest is for the way back."""
_MOVES_ON_THE_BANK = 40
"""Where a move has next to no time of its own, as in chess, the bank is shared out among so many."""
_LEAST_OWN_SECONDS = 0.1
_SAMPLED_SHARES = (0, 1 / 64, 1 / 16, 1 / 4, 1)
"""Where in a range its tried numbers lie. Small steps count for more at the low end, as with a bet."""
_SAMPLED_FORMS = 5
_JUDGED_PLAYOUTS = 300
_RANDOM_PLAYOUTS = 1000
"""More are needed without an `outlook`, since the result of random play is mostly noise."""
_PLAYOUTS_A_SECOND = 200
"""A move with little time gets fewer, so that the clock seldom has to cut a search short."""
_LONG_PLAYOUT = 30
_LONGEST_PLAYOUT = 300
_EVEN_LEAD = 5
"""A lead of this much in the game's `outlook` counts as half a win."""
_ARRIVALS_TO_GROW = 4
"""For each of its moves. Until then `outlook` judges a situation better than a few tries of them would."""


class _Node:
    """What one seat has learnt of its moves in one situation, as it sees that."""

    __slots__ = ("after", "arrivals", "means", "squares", "total", "tries", "visits")

    def __init__(self, moves: int) -> None:
        self.arrivals = self.visits = 0
        self.tries = [0] * moves
        self.means = [0.0] * moves
        self.total = self.squares = 0.0
        self.after: dict[int, _Node] = {}
        """The seat's next situations, by a hash of its move and of what it has seen since."""

    def choose(self, rng: Rng) -> int:
        """UCB1, scaled by the spread of the rewards, since that differs widely from game to game."""
        if self.visits < len(self.tries):
            return rng.choice([choice for choice, tries in enumerate(self.tries) if not tries])
        spread = sqrt(max(self.squares / self.visits - (self.total / self.visits) ** 2, 1e-12))
        bonus = spread * sqrt(log(self.visits))
        bounds = [mean + bonus / sqrt(tries) for mean, tries in zip(self.means, self.tries, strict=True)]
        return bounds.index(max(bounds))

    def learn(self, choice: int, reward: float) -> None:
        self.visits += 1
        self.total += reward
        self.squares += reward * reward
        self.tries[choice] += 1
        self.means[choice] += (reward - self.means[choice]) / self.tries[choice]


class _Place(NamedTuple):
    """Where a seat stands in its tree: its last node, its choice there, and the number of events by then."""

    node: _Node
    choice: int
    events: int


class Search(AnytimeBot):
    """Does a set amount of work, and so repeats with its seed, unless its clock stops it sooner."""

    def think(self, turn: Turn) -> Iterator[Any]:
        seconds = turn.seconds - turn.bank_seconds
        if seconds < _LEAST_OWN_SECONDS:
            seconds += turn.bank_seconds / _MOVES_ON_THE_BANK
        deadline = monotonic() + seconds * _CLOCK_SHARE
        moves = (
            turn.moves + plain_move(_sampled(turn.imagine().game, turn.seat)) if turn.forms else turn.moves
        )
        if len(moves) < 2:  # There is nothing to choose, or it is free text.
            yield moves[0] if moves else _free_text(turn)
            return
        trees = _Trees(turn.imagine().game, turn.seat, moves)
        candidates, totals = turn.rng.shuffled(range(len(moves))), [0.0] * len(moves)
        playouts = _JUDGED_PLAYOUTS if trees.can_judge else _RANDOM_PLAYOUTS
        share = min(playouts, seconds * _PLAYOUTS_A_SECOND) / ceil(log2(len(candidates)))
        while len(candidates) > 1:
            until = trees.work + share
            while trees.work <= until:
                world, luck = turn.imagine(), Rng(str(turn.rng.random()))
                for choice in candidates:
                    yield moves[candidates[0]]
                    if monotonic() > deadline:
                        return
                    totals[choice] += trees.play_out(world.copy(), choice, luck.copy())
                candidates.sort(key=totals.__getitem__, reverse=True)
            del candidates[ceil(len(candidates) / 2) :]
        yield moves[candidates[0]]


class _Trees:
    """Every seat's tree, for the search of one turn."""

    def __init__(self, game: AnyGame, searcher: int, candidates: Sequence[Any]) -> None:
        self.can_judge = type(game).outlook is not Game.outlook
        self.work = 0.0
        """The playouts so far, of which a long one counts as several."""
        self._roots = [_Node(0) for _ in range(game.seats)]
        self._searcher = searcher
        self._candidates = candidates
        self._describes = describes_moves(type(game))
        self._teams = teams_of(type(game), game.options, game.seats)

    def play_out(self, world: World, first_choice: int, rng: Rng) -> float:
        """Play on from one of the searcher's moves, let the trees learn, and return the searcher's reward."""
        game, prompts, seat = world.game, world.game._stage.prompts, self._searcher
        places = {each: _Place(root, -1, 0) for each, root in enumerate(self._roots)}
        places[seat] = _Place(self._roots[seat], first_choice, 0)
        path: list[tuple[int, _Node, int]] = []
        together = [other for other in prompts if other != seat]
        if first_choice < len(listed := game.moves(seat)):
            world.play(seat, listed[first_choice])
        else:
            world.play(seat, msgspec.convert(self._candidates[first_choice], game.move_type))
        length = 1
        while world.result is None and length < _LONGEST_PLAYOUT:
            # Seats that are asked together all move before any moves again, and before anything is judged.
            together = [other for other in together if other in prompts]
            between_rounds, together = not together, together or world.awaited
            seat = together.pop(rng.below(len(together)))
            moves = [*game.moves(seat), *_sampled(game, seat)] if self._describes else game.moves(seat)
            node = self._arrive(world, seat, places.pop(seat), len(moves)) if seat in places else None
            if node:
                choice = node.choose(rng)
                if node.tries[choice]:
                    places[seat] = _Place(node, choice, len(game._stage.events))
                path.append((seat, node, choice))
                world.play(seat, moves[choice])
            elif self.can_judge and between_rounds:
                break
            elif moves:
                world.play(seat, rng.choice(moves))
            else:
                world.time_out(seat)
            length += 1
        self.work += max(length / _LONG_PLAYOUT, 1)
        rewards = _rewards(world, self._teams)
        for seat, node, choice in path:
            node.learn(choice, rewards[seat])
        return rewards[self._searcher]

    def _arrive(self, world: World, seat: int, place: _Place, moves: int) -> _Node | None:
        """The node for what the seat sees now, unless its tree ends here."""
        events = world.game._stage.events_for(seat, place.events)
        sight = hash((place.choice, moves, world.encoded_view(seat), *events))
        node = place.node.after.get(sight) or place.node.after.setdefault(sight, _Node(moves))
        node.arrivals += 1
        is_ripe = not self.can_judge or node.arrivals > _ARRIVALS_TO_GROW * moves
        return node if moves and is_ripe else None


def _sampled(game: AnyGame, seat: int) -> list[Any]:
    """A few described moves. The same situation gives the same ones, since a tree knows them by position."""
    moves: list[Any] = []
    for one in own_descriptions(game, seat):
        if isinstance(one, Between):
            moves += dict.fromkeys(
                one.numbers[round(share * (len(one.numbers) - 1))] for share in _SAMPLED_SHARES
            )
        else:
            moves += islice(examples_of(game, seat, one, Rng("sampled")), _SAMPLED_FORMS)
    return moves


def _free_text(turn: Turn) -> Any:
    """There is no list to search, so the game's own random bot answers."""
    bot = turn.imagine().game.bots.get("random", random_bot)
    return bot().play(turn) if isinstance(bot, type) else bot(turn)


def _rewards(world: World, teams: Sequence[int] | None) -> Sequence[float]:
    """Each seat's reward, from -1 to 1. A seat that plays alone has only its score to go by."""
    if world.game.cooperative:  # Here it is in points, for which the scaling in `_Node.choose` allows.
        return [fmean(world.result.scores if world.result else world.game.outlook())] * world.game.seats
    if world.result and len(world.result.ranks) > 1:
        return world.result.payoffs()
    outlook = world.game.outlook()
    if teams is None:
        return _leads(outlook)
    by_team = [
        [own for own, its in zip(outlook, teams, strict=True) if its == team]
        for team in range(max(teams) + 1)
    ]
    leads = _leads([*map(fmean, by_team)])
    return [leads[team] for team in teams]


def _leads(outlook: Sequence[float]) -> list[float]:
    rivals = max(len(outlook) - 1, 1)
    others = outlook if len(outlook) > 1 else [0]
    return [
        sum((own - other) / (abs(own - other) + _EVEN_LEAD) for other in others) / rivals for own in outlook
    ]
