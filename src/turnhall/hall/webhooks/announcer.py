"""What each event says, and which happenings have one."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf

import msgspec

from turnhall import limits
from turnhall.contest.standings import Standing
from turnhall.hall.accounts.erasure import erased_name
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.matches.live_match import LiveMatch
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.webhooks.queue import MATCH_FINISHED, TOURNAMENT_FINISHED, TURN_STARTED, EventQueue
from turnhall.store.records import MatchRecord, PlayerRecord, TournamentRecord
from turnhall.store.webhook_events import WebhookEvent, named

_LATEST_DEADLINE_SECONDS = 10**9
"""A game may give a prompt more time than a date can express."""


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(eq=False)
class Announcer:
    """Turns the hall's news into events. Each `url` is a path, which the sender puts after the server's."""

    _clock: Callable[[], float]
    _queue: EventQueue
    _accounts: Accounts
    _lobby: Lobby

    def match_ended(self, record: MatchRecord, rated: bool) -> None:
        summary, result = record.summary, record.summary.result
        assert result is not None
        if rated and summary.tournament is None:  # The ladder plays without end, and would bury all else.
            return
        players = [
            self._player(player)
            | {"seat": seat, "rank": result.ranks[seat], "score": result.scores[seat]}
            | {"won": result.won(seat), "team": result.teams[seat] if result.teams else None}
            for seat, player in enumerate(summary.players)
        ]
        self._add(
            MATCH_FINISHED,
            match=summary.id,
            game=summary.game,
            room=record.room,
            tournament=summary.tournament,
            private=not record.listed,
            started=iso_time(summary.started),
            ending=result.ending,
            players=players,
            url=f"/m/{summary.id}",
        )

    def tournament_finished(self, record: TournamentRecord, standings: Sequence[Standing]) -> None:
        players = [
            self._player(player)
            | {"entrant": row.entrant, "rank": row.rank, "points": row.points}
            | {"share": row.share, "mean_score": row.mean_score}
            | {"won": player.id in record.winners, "status": row.status or None}
            for row in standings[: limits.WEBHOOK_ENTRANTS]
            for player in record.players_of(record.entrants[row.entrant])
        ]
        self._add(
            TOURNAMENT_FINISHED,
            tournament=record.id,
            game=record.game,
            name=record.name,
            format=record.plan.format,
            assignment=record.assignment,
            private=record.private,
            entrants=len(standings),
            players=players,
            url=f"/t/{record.id}",
        )

    def prompted(self, live: LiveMatch, seat: int) -> None:
        room, match, player = self._lobby.rooms[live.room].room, live.match, live.players[seat]
        if player.bot or not room.slow:  # Bots that play with long clocks are not waiting to be called.
            return
        seconds = inf if match.paused else match.stage.prompts[seat].left(self._clock())
        self._add(
            TURN_STARTED,
            match=live.id,
            game=match.setup.game,
            room=live.room,
            tournament=room.facts.fixture.tournament if room.facts.fixture else None,
            player=self._player(player) | {"seat": seat},
            connected=player.id not in room.away_since,
            secret=match.rules.secret_timing,
            deadline=iso_time(time.time() + seconds) if seconds <= _LATEST_DEADLINE_SECONDS else None,
            url=f"/r/{live.room}",
        )

    def _player(self, player: PlayerRecord) -> dict[str, object]:
        """The record may be older than an erasure or a pseudonym that is still being written into history."""
        if self._accounts.bans.is_erased(player.id):
            shown = PlayerRecord(player.id, erased_name(player.id))
        else:
            account = self._accounts.by_id.get(player.id)
            shown = account.player if account and account.pseudonym else player
        return named(shown) | {"bot": player.bot}

    def _add(self, event_type: str, **data: object) -> None:
        event = WebhookEvent(
            f"msg_{secrets.token_hex(16)}", event_type, time.time(), msgspec.json.encode(data)
        )
        self._queue.changes().added.append(event)
        self._queue.barrier.then(self._queue.stored, event_type)
