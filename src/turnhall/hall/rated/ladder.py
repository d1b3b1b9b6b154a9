"""The practice queue: rated matches between whoever is online, a round every few seconds.

A bot whose rating has settled rests for many rounds between its matches, unless it is drawn against one that
is not resting. Each new connection may bring new code, so it plays every round until that has been judged.
"""

import logging
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from turnhall.catalog import find_game
from turnhall.contest.contest import contest_options
from turnhall.contest.ratings import Trend
from turnhall.engine.errors import GameFault
from turnhall.engine.rng import Rng
from turnhall.engine.setup import seat_counts, usual_seats
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.durability.sliced_work import SlicedWork
from turnhall.hall.policy import Policy
from turnhall.hall.rated.legs import Leg, Legs
from turnhall.hall.rated.mixing import STAND_IN, practice_tables
from turnhall.hall.sessions.players import Player, Session
from turnhall.hall.sessions.registry import Players
from turnhall.store.records import FixtureRecord, Outcome

log = logging.getLogger(__name__)

RESTING_ROUNDS = 60


@dataclass
class _Stint:
    """One connection's time in one game's queue."""

    trend: Trend = field(default_factory=Trend)
    rests_until: float = 0.0


@dataclass(eq=False)
class Ladder:
    """Pairs the queued players whose ratings are near, and rates their matches."""

    _policy: Policy
    _clock: Callable[[], float]
    _sliced_work: SlicedWork
    _players: Players
    _accounts: Accounts
    _legs: Legs

    def __post_init__(self) -> None:
        self._rng = Rng(secrets.token_hex(16))
        self._next_round = 0.0
        self._stints: dict[tuple[Session | None, str], _Stint] = {}

    def queue(self, player: Player, game: str, queued: bool) -> None:
        """A place in the queue lasts as long as the connection. Bots may wait for a game that is missing."""
        was_played = game in self._accounts.by_id[player.id].ratings
        if not (was_played or any(leg.room.game == game for leg in self._legs.by_match.values())):
            find_game(self._policy.games, game)
        assert player.session is not None
        ladders = player.session.ladders
        player.session.ladders = ladders | {game} if queued else ladders - {game}

    def sweep(self, engaged: Callable[[Player], bool]) -> None:
        self._sliced_work.add(self._round(engaged))

    def _round(self, engaged: Callable[[Player], bool]) -> Iterator[None]:
        """Deal one round if it is due. The pause between rounds keeps quick bots from filling the disk."""

        def available(player: Player, game: str) -> bool:
            return (
                bool(player.session and game in player.session.ladders)
                and player.free
                and not engaged(player)
            )

        if self._clock() < self._next_round:
            return
        queued = [player for player in self._players.values() if player.session and player.session.ladders]
        self._stints = {
            (session, game): self._stints.get((session, game)) or _Stint()
            for session in (player.session for player in queued)
            if session
            for game in session.ladders
        }
        for game in self._rng.shuffled(self._policy.games) if queued else ():
            try:
                for seated in self._tables(game, [player for player in queued if available(player, game)]):
                    if all(player is None or available(player, game) for player in seated):
                        self._begin(game, seated)
                        yield
            except GameFault:
                log.exception("The %s ladder cannot pair", game)

    def _tables(self, game: str, players: list[Player]) -> list[list[Player | None]]:
        """Resting players are drawn too, so that a newcomer meets its equals. None is the house's seat."""
        now = self._clock()
        due = {player for player in players if self._stint(player, game).rests_until <= now}
        if len(players) < 2 or not due:
            return []
        rules = self._policy.games[game]
        options = contest_options(rules, {})
        seats = min(max(usual_seats(rules, options), 2), len(players))
        if seats not in seat_counts(rules, options):
            return []
        ratings = [self._accounts.rating(player.id, game) for player in players]
        field, drawn = [*players, None], practice_tables(ratings, seats, rules.cooperative, self._rng)
        tables = ([field[index] for index in table] for table in drawn)
        return [table for table in tables if not due.isdisjoint(table)]

    def _stint(self, player: Player, game: str) -> _Stint:
        return self._stints.get((player.session, game)) or _Stint()

    def _begin(self, game: str, seated: list[Player | None]) -> None:
        policy, players = self._policy, [player.record() if player else STAND_IN for player in seated]
        leg = self._legs.plan(game, "Ladder", policy.games[game].contest_options, players, FixtureRecord())
        self.adopt(leg)
        self._legs.begin(leg)
        self._next_round = self._clock() + policy.ladder_seconds

    def adopt(self, leg: Leg) -> None:
        for player_id in _account_ids(leg):
            self._players.find_or_add(self._accounts.by_id[player_id].player).load += 1

    def settle(self, leg: Leg, outcome: Outcome) -> list[Player]:
        """Returns those who have a place free again."""
        players = [self._players[player_id] for player_id in _account_ids(leg)]
        for player in players:
            player.load -= 1
            self._players.forget_if_idle(player)
        if outcome.result and outcome.result.ending != "aborted" and not outcome.deserted:
            game = leg.room.game
            before = [self._accounts.rating(player.id, game) for player in players]
            self._accounts.rate(game, leg.room.options, outcome.players, outcome.result, outcome.conduct)
            rest = RESTING_ROUNDS * self._policy.ladder_seconds
            for player, old in zip(players, before, strict=True):
                stint = self._stint(player, game)
                stint.trend.add(old, self._accounts.rating(player.id, game))
                stint.rests_until = self._clock() + rest if stint.trend.settled else 0.0
        return players


def _account_ids(leg: Leg) -> list[str]:
    return [player_id for player_id in leg.player_ids if player_id != STAND_IN.id]
