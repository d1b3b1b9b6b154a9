"""What becomes of a player's own tournament while its host is away."""

import time

from turnhall import limits
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import CLOCK, Tournament
from turnhall.hall.sessions.registry import Players
from turnhall.room.policies import HOST_GRACE_SECONDS

_EXPIRY_SECONDS = 86_400


def mind_the_host(tournament: Tournament, schedule: Schedule | None, players: Players, now: float) -> None:
    """Call at each sweep, until it is over."""
    record = tournament.record
    if record.official or record.start_at is not None or (record.started and not record.for_people):
        return
    if players.session_of(record.host.id):
        tournament.host_seen = now
    if schedule is None or record.held or (schedule.active and tournament.running):
        tournament.last_play = now
    unattended = now - min(tournament.host_seen, tournament.last_play)
    if tournament.slow:  # Its host is offline as a rule, which must not let a rival remove somebody.
        tournament.let_entrants_host(now - max(tournament.host_seen, tournament.last_play) >= _EXPIRY_SECONDS)
    elif record.for_people:
        # A person's phone is often offline, so the host stays, and the entrants share the host's powers.
        tournament.let_entrants_host(unattended >= record.no_show_seconds)
    elif unattended >= HOST_GRACE_SECONDS and record.host in record.players:
        _pass_on(tournament, players, now)
    expiry = limits.SLOW_ABSENCE_SECONDS if tournament.slow else _EXPIRY_SECONDS
    if now - (tournament.last_play if record.started else tournament.host_seen) >= expiry:
        tournament.note(CLOCK, "cancel")
        tournament.change("cancel", status="cancelled", ended=time.time())
        if schedule:
            schedule.strike_all("the tournament has expired")


def _pass_on(tournament: Tournament, players: Players, now: float) -> None:
    """Make a connected entrant the host. Some wires have no other way to start without the first."""
    record = tournament.record
    if heir := next((entrant for entrant in record.players if players.session_of(entrant.id)), None):
        tournament.note(CLOCK, "remove", about=[record.host])
        tournament.change("leave", record.host, host=heir, **tournament.without(record.host))
        tournament.host_seen = now
