"""Tells each entrant and host who has asked for it where they stand, whenever that changes."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.rated.tournaments.followers import Followers
from turnhall.hall.rated.tournaments.partnerships import team_name
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.sessions.players import Session
from turnhall.hall.sessions.registry import Players
from turnhall.protocol.replies import NextStep, Stage, encode_reply

GATHER_SECONDS = 0.05
"""Changes are gathered for so long, since a tournament of bots has thousands in a second."""
_PAIRINGS_NAMED = 8


class NextSteps:
    """Serves the sessions that follow their own tournaments."""

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        barrier: Barrier,
        players: Players,
        followers: Followers,
        tournaments: Mapping[str, Tournament],
        schedules: Mapping[str, Schedule],
    ) -> None:
        self._loop = loop
        self._barrier = barrier
        self._players = players
        self._followers = followers
        self._tournaments = tournaments
        self._schedules = schedules
        self._changed: set[Tournament] = set()
        self._told: dict[str, dict[Session, NextStep]] = {}

    def of(self, player_id: str) -> Iterator[NextStep]:
        """The player's step in each of their tournaments that is not over, as they begin to follow."""
        session = self._players.session_of(player_id)
        for tournament in self._tournaments.values():
            record = tournament.record
            if session and record.live and tournament.concerns(player_id) and not record.assignment:
                (step,) = self._steps(tournament, [player_id])
                self._told.setdefault(tournament.id, {})[session] = step
                yield step

    def note_change(self, tournament: Tournament) -> None:
        """Nobody has a step to take in an assignment's final."""
        if (self._followers.of_own or tournament.id in self._told) and not tournament.record.assignment:
            if not self._changed:
                self._loop.call_later(GATHER_SECONDS, self._tell_changes)
            self._changed.add(tournament)

    def _tell_changes(self) -> None:
        changed, self._changed = self._changed, set()
        for tournament in changed:
            told, record = self._told.pop(tournament.id, {}), tournament.record
            # Those who were told last time may have left since, and must hear of that.
            ids = {record.host.id, *tournament.numbers, *(each.player.id for each in told if each.player)}
            sessions = {
                player_id: session
                for player_id in ids
                if (session := self._players.session_of(player_id)) and session in self._followers.of_own
            }
            for (player_id, session), step in zip(
                sessions.items(), self._steps(tournament, sessions), strict=True
            ):
                if step != told.get(session):
                    self._barrier.then(session.deliver, encode_reply(step))
                if record.live and tournament.concerns(player_id):
                    self._told.setdefault(tournament.id, {})[session] = step

    def _steps(self, tournament: Tournament, player_ids: Iterable[str]) -> Iterator[NextStep]:
        record, schedule = tournament.record, self._schedules.get(tournament.id)
        under_way = {
            entrant: pairing
            for pairing in (schedule.active if schedule else ())
            for entrant in (schedule.contest.pairings[pairing].entrants if schedule else ())
        }
        for player_id in player_ids:
            entrant = tournament.number_of(player_id)
            stage = _stage_apart_from_play(tournament, entrant)
            step = NextStep(record.id, record.game, record.name, record.status, stage or "needs_round")
            step.for_people, step.hosting = record.for_people, tournament.is_hosted_by(player_id)
            step.won, step.always_ready = player_id in record.winners, player_id in record.always_ready
            if stage is None and schedule and entrant is not None:
                _describe_play(step, schedule, player_id, under_way.get(entrant))
            yield step


def _stage_apart_from_play(tournament: Tournament, entrant: int | None) -> Stage | None:
    record, contest = tournament.record, tournament.contest
    if contest and entrant in contest.disqualified:
        return "disqualified"
    if not record.live:
        return "over" if record.status == "finished" else "cancelled"
    if entrant is None:
        return "not_entered"
    if contest is None:
        return "not_started"
    if entrant in contest.withdrawn:
        return "withdrawn"
    if contest.is_knocked_out(entrant):
        return "knocked_out"
    return None if tournament.in_play else "paused"


def _describe_play(step: NextStep, schedule: Schedule, player_id: str, under_way: int | None) -> None:
    contest, record, entrant = schedule.contest, schedule.tournament.record, schedule.numbers[player_id]
    if under_way is not None and not contest.pairings[under_way].decided:
        leg, pairings = schedule.active[under_way], [under_way]
        step.stage, step.room = ("playing", leg.room.code) if leg else ("starting", None)
        step.seconds = schedule.seconds_until(under_way)
    elif pairings := list(islice(schedule.next_pairings(entrant), _PAIRINGS_NAMED)):
        player = next(one for one in schedule.teams[entrant] if one.id == player_id)
        step.stage = "needs_opponents" if schedule.attendance.has_said_ready(player) else "needs_ready"
        step.opponents_ready = any(schedule.attendance.needs_only(pairing, entrant) for pairing in pairings)
    else:
        step.stage = "needs_round" if contest.has_more_rounds() else "done"
        return
    step.leg = contest.pairings[pairings[0]].next_leg
    step.opponents = [
        [
            team_name(record.players_of(record.entrants[other]))
            for other in schedule.attendance.expected(pairing)
            if other != entrant
        ]
        for pairing in pairings
    ]
