"""Many offline matches between the same bots, with the seats rotated."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from turnhall.client.process import ChildFailed
from turnhall.engine.bots import Bot, TooLate
from turnhall.engine.errors import Refused
from turnhall.engine.game import GameType
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.rng import Rng

log = logging.getLogger(__name__)


class Tally(msgspec.Struct):
    name: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    """Matches given up by failing, by an illegal move or by running out of time."""
    score: float = 0


class Simulation(msgspec.Struct):
    game: str
    seed: str
    matches: int
    moves: int
    seconds: float
    bots: list[Tally]


def simulate(
    rules: GameType,
    bots: Sequence[tuple[str, Bot]],
    matches: int,
    seed: str,
    options: Mapping[str, Any],
    on_match: Callable[[], None] = lambda: None,
) -> Simulation:
    """`options` are laid over the game's contest options. One seed always gives the same matches."""
    tallies = [Tally(name) for name, _ in bots]
    began, moves = time.perf_counter(), 0
    for number in range(matches):
        table = OfflineMatch(
            rules, len(bots), {**rules.contest_options, **options}, Rng(seed).seed_for(str(number))
        )
        order = [(seat + number) % len(bots) for seat in range(len(bots))]
        _play(table, [bots[index][1] for index in order], [tallies[index] for index in order], number)
        moves += table.match.moves_made
        on_match()
    return Simulation(rules.name, seed, matches, moves, time.perf_counter() - began, tallies)


def log_forfeit(name: str, match: str, error: Exception) -> None:
    """With a traceback only if it leads into the bot's own code."""
    explained = isinstance(error, ChildFailed | TooLate | Refused)
    log.error("%s forfeits match %s: %s", name, match, error, exc_info=None if explained else error)


def _play(table: OfflineMatch[Any], bots: list[Bot], tallies: list[Tally], number: int) -> None:
    def on_failure(seat: int, error: Exception) -> None:
        tallies[seat].forfeits += 1
        if tallies[seat].forfeits == 1:  # once is enough to debug it
            log_forfeit(tallies[seat].name, str(number + 1), error)

    result = table.play_out(bots, on_failure)
    for seat, tally in enumerate(tallies):
        tally.score += result.scores[seat]
        if result.won(seat):
            tally.wins += 1
        elif result.ranks[seat] == 1:
            tally.draws += 1
        else:
            tally.losses += 1
