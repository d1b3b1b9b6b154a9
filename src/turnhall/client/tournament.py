"""A whole contest on this machine, on the virtual clock.

Tables of one round play side by side, and rounds one after another. So each bot meets its matches one at a
time and in one order, and a seed gives the same results on any number of cores.
"""

import logging
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Any

import msgspec

from turnhall.client.child import Child
from turnhall.client.loading import load_apart
from turnhall.client.simulation import explain_forfeit
from turnhall.contest.conduct import conduct_of
from turnhall.contest.contest import Contest, check_plan, contest_options, table_seats
from turnhall.contest.model import Fixture, Format, Plan, Played
from turnhall.contest.reports import match_rows, standing_rows
from turnhall.contest.standings import standings
from turnhall.engine.bots import Bot
from turnhall.engine.errors import Refused
from turnhall.engine.game import GameType
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.rng import Rng

log = logging.getLogger(__name__)


@dataclass
class _Entrant:
    """One bot in the tournament, with the number of matches that it has forfeited."""

    name: str
    player: Bot | Child
    forfeits: int = 0

    @property
    def bot(self) -> Bot:
        return self.player.bot if isinstance(self.player, Child) else self.player

    def take_thinking_ms(self) -> int:
        """The time that the bot has thought since this was last called. House bots are not timed."""
        if not isinstance(self.player, Child):
            return 0
        seconds, self.player.seconds_thought = self.player.seconds_thought, 0.0
        return round(seconds * 1000)


def distinct_names(specs: Sequence[str]) -> list[str]:
    """Each BOT as it was typed, numbered if it was given more than once."""
    given, numbers = Counter(specs), {spec: count(1) for spec in specs}

    def numbered(spec: str) -> str:
        return next(name for number in numbers[spec] if (name := f"{spec} #{number}") not in given)

    return [spec if given[spec] == 1 else numbered(spec) for spec in specs]


class LocalTournament:
    """A tournament among bots on this machine. Making one checks every argument, and `play` runs it."""

    def __init__(
        self,
        rules: GameType,
        specs: Sequence[str],
        format: Format,
        seed: str,
        *,
        options: Mapping[str, Any],
        seats: int | None = None,
        best_of: int = 1,
        rounds: int | None = None,
    ) -> None:
        self._rules = rules
        self._options = {**rules.contest_options, **options}
        seats, smallest = table_seats(rules, contest_options(rules, options), seats)
        self._rng = Rng(seed)
        plan = Plan(format, seats, smallest, best_of, rounds, self._rng.seed_for("draw"))
        check_plan(plan, len(specs))
        self.contest = Contest(plan, len(specs))
        self._entrants = [
            _Entrant(name, load_apart(spec, rules.name))
            for name, spec in zip(distinct_names(specs), specs, strict=True)
        ]
        self._people = [{"name": entrant.name} for entrant in self._entrants]

    def play(self, on_progress: Callable[[int, int], None] = lambda decided, total: None) -> None:
        """`on_progress` is told how many pairings are decided, and how many are expected."""
        contest = self.contest
        children = [entrant.player for entrant in self._entrants if isinstance(entrant.player, Child)]
        pool = ThreadPoolExecutor(os.cpu_count())
        # Threads only help while they wait for children.
        play_all = pool.map if len(children) > 1 else map
        try:
            while not contest.finished:
                if contest.needs_draw:
                    contest.apply(contest.draw())
                for played in play_all(self._play_leg, self._due()):
                    contest.apply(played)
                    on_progress(*contest.progress())
        finally:
            for child in children:
                child.interrupt()
            pool.shutdown(cancel_futures=True)
            for child in children:
                child.stop()

    def standings(self) -> list[dict[str, Any]]:
        forfeits = {entrant.name: entrant.forfeits for entrant in self._entrants}
        return [
            row | {"forfeits": forfeits[row["name"]]}
            for row in standing_rows(standings(self.contest), self._people)
        ]

    def matches(self) -> list[dict[str, Any]]:
        return list(match_rows(self.contest, self._people, lambda match: ""))

    def _due(self) -> list[Fixture]:
        """The next leg of the first open pairings, for as long as they have no entrant in common."""
        fixtures, busy = [], set[int]()
        for pairing in self.contest.open_pairings():
            fixture = self.contest.fixture(pairing)
            assert fixture is not None
            if busy.intersection(fixture.seating):
                break
            busy.update(fixture.seating)
            fixtures.append(fixture)
        return fixtures

    def _play_leg(self, fixture: Fixture) -> Played:
        name = f"p{fixture.pairing}-{fixture.leg}"
        seated = [self._entrants[entrant] for entrant in fixture.seating]
        table = OfflineMatch(self._rules, len(seated), self._options, self._rng.seed_for(f"deal {name}"))
        illegal, unanswered = [0] * len(seated), set[int]()

        def on_failure(seat: int, error: Exception) -> None:
            if isinstance(error, Refused):
                illegal[seat] += 1
            else:
                unanswered.add(seat)
            seated[seat].forfeits += 1
            if seated[seat].forfeits == 1:  # One report is enough to debug it.
                log.error("%s forfeits match %s: %s", seated[seat].name, name, explain_forfeit(error))

        result = table.play_out([entrant.bot for entrant in seated], on_failure)
        conduct = [
            msgspec.structs.replace(logged, thinking_ms=entrant.take_thinking_ms())
            for logged, entrant in zip(
                conduct_of(table.match.log.entries(), len(seated), illegal, table.match.stage.departed),
                seated,
                strict=True,
            )
        ]
        # A bot that fails before its first move, as one that cannot start does, has not turned up.
        absent = tuple(fixture.seating[seat] for seat in sorted(unanswered) if not conduct[seat].moves)
        return Played(
            fixture.pairing,
            fixture.leg,
            fixture.seating,
            tuple(result.ranks),
            tuple(result.scores),
            tuple(conduct),
            name,
            result.ending,
            absent,
        )
