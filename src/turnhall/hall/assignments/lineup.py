"""Who plays in a job, and how its matches are stored."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from msgspec.structs import replace

from turnhall import limits
from turnhall.engine.options import parse_options
from turnhall.engine.setup import new_setup
from turnhall.hall.accounts.erasure import erased_name
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.assignments.assignment import Assignment, coursework_changes
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.ids import new_match_id
from turnhall.hall.policy import Policy
from turnhall.hall.rated.tournaments.house_entrants import HOUSE, for_each_seat
from turnhall.protocol.jobs import HandInBot, HouseBot, Job, JobMatch, MatchReport, SeatReport
from turnhall.store.coursework import HandInMatch, Purpose, Version
from turnhall.store.records import MatchRecord, MatchSummary, PlayerRecord

NO_CODE = HandInBot("", sha256(b"").hexdigest())
"""This takes the seat of an entrant who is out, and forfeits at once."""


class Contender(NamedTuple):
    """A team with its hand-in, a house bot, or an entrant who is out and has neither."""

    player: PlayerRecord
    version: Version | None = None

    @property
    def is_out(self) -> bool:
        return not (self.player.bot or self.version)

    @property
    def bot(self) -> HandInBot | HouseBot:
        if self.player.bot:
            return HouseBot(self.player.bot)
        return HandInBot(self.version.id, self.version.sha256) if self.version else NO_CODE


def new_job(
    assignment: Assignment, version: int, lineup: Sequence[Contender], matches: list[JobMatch]
) -> Job:
    record, bots = assignment.record, [contender.bot for contender in lineup]
    return Job(secrets.token_hex(12), record.game, version, record.options, bots, matches)


def with_draws(policy: Policy, job: Job) -> Job:
    """Draw from the server's lists for each match, as for one in a room. Raises GameFault or Refused."""
    if not (lists := policy.lists.get(job.game)):
        return job
    rules = policy.games[job.game]
    options = parse_options(rules.options_type, job.options)
    matches = [
        replace(match, drawn=new_setup(rules, options, len(match.seating), match.seed, lists).drawn)
        for match in job.matches
    ]
    return replace(job, matches=matches)


@dataclass(eq=False)
class MatchArchive:
    """Stores what a worker has played as any other finished match, and each hand-in's own side of it."""

    _barrier: Barrier
    _accounts: Accounts

    def keep(
        self, match: MatchReport, seated: Sequence[Contender], purpose: Purpose, tournament: str | None = None
    ) -> str:
        """Returns the match's id."""
        match_id, now = new_match_id(), time.time()
        players = for_each_seat([self._named(one.player) for one in seated])
        versions = [one.version for one in seated]
        thought = sum(seat.conduct.thinking_ms for seat in match.seats) / 1000
        summary = MatchSummary(match_id, match.setup.game, players, now - thought, now, match.result)
        summary.tournament, summary.versions = tournament, versions
        illegal = [seat.conduct.illegal for seat in match.seats]
        self._barrier.save_match(
            MatchRecord(summary, "", purpose != "trial", match.setup, match.log, illegal)
        )
        keys = [HOUSE + player.bot if player.bot else player.id for player in players]
        result = match.result
        # A hand-in that plays a whole team is shown one of its seats: the one that failed, if any did.
        seats = sorted(range(len(seated)), key=lambda seat: bool(match.seats[seat].fault))
        for hand_in, seat in {version.id: seat for seat in seats if (version := versions[seat])}.items():
            own = match.seats[seat]
            opponents = keys[:seat] + keys[seat + 1 :]
            facts = result.ranks, opponents, own.conduct, tournament, own.fault, own.error
            score = result.scores[seat] if result.cooperative else None
            row = HandInMatch(hand_in, match_id, purpose, now, seat, *facts, result.teams, score)
            coursework_changes(self._barrier).matches.append((row, _kept_output(own, purpose)))
        return match_id

    def _named(self, player: PlayerRecord) -> PlayerRecord:
        """The name may have changed since the job began."""
        if self._accounts.bans.is_erased(player.id):
            return PlayerRecord(player.id, erased_name(player.id))
        account = self._accounts.by_id.get(player.id)
        return account.player if account else player


def _kept_output(seat: SeatReport, purpose: Purpose) -> str:
    output, half = seat.output, limits.STORED_OUTPUT_CHARACTERS // 2
    if purpose == "trial" or seat.fault or len(output) <= 2 * half:
        return output
    return f"{output[:half]}\n[the middle is left out]\n{output[-half:]}"
