"""Builds a hall from its parts, and starts it.

Each part is handed what it needs as it is made, so `build_hall` reads from the bottom of the hall to the
top. A part that has news for one that is made later has a `Signal`, to which that one subscribes.
"""

import asyncio
import logging
import time
from collections.abc import Sequence

from turnhall import limits
from turnhall.common.signals import Signal
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.api.accounts import AccountsApi
from turnhall.hall.api.api import Api
from turnhall.hall.api.assignments import AssignmentsApi
from turnhall.hall.api.directory import Directory
from turnhall.hall.api.hand_ins import HandInsApi
from turnhall.hall.api.history import History
from turnhall.hall.api.logins import Logins
from turnhall.hall.api.moderation import Moderation
from turnhall.hall.api.pruning import Pruning
from turnhall.hall.api.remote import Remote
from turnhall.hall.api.reports import TournamentReports
from turnhall.hall.api.rosters import Rosters
from turnhall.hall.api.tournaments import TournamentsApi
from turnhall.hall.api.workers import WorkersApi
from turnhall.hall.assignments.coursework import Coursework
from turnhall.hall.clock import FairClock
from turnhall.hall.connections import Connections
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.durability.committer import Committer
from turnhall.hall.durability.sliced_work import SlicedWork
from turnhall.hall.hall import Hall
from turnhall.hall.matches.dealer import Dealer
from turnhall.hall.matches.house_bots import HouseBots
from turnhall.hall.matches.moves import Moves
from turnhall.hall.matches.registry import Matches
from turnhall.hall.metrics import Metrics
from turnhall.hall.peers import Peers
from turnhall.hall.policy import Policy
from turnhall.hall.rated.competition import Competition
from turnhall.hall.rated.ladder import Ladder
from turnhall.hall.rated.last_updates import LastUpdates
from turnhall.hall.rated.legs import Legs
from turnhall.hall.rated.tournaments.reading import Readings
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rooms.access import RoomAccess
from turnhall.hall.rooms.live_room import RoomServices
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.rooms.restore import RoomRestorer
from turnhall.hall.rooms.slow_quota import SlowQuota
from turnhall.hall.rooms.walk_ins import WalkIns
from turnhall.hall.sessions.outbox import Outbox
from turnhall.hall.sessions.quotas import Quotas
from turnhall.hall.sessions.registry import Players
from turnhall.hall.sessions.throttle import Throttle
from turnhall.hall.upkeep import Upkeep
from turnhall.store.interface import Snapshot, Store

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 1


def open_single_hall(policy: Policy, store: Store, loop: asyncio.AbstractEventLoop, clock: FairClock) -> Hall:
    """A hall that is alone plays its own rated matches. In a cluster, these signals go to other nodes."""
    snapshot = store.load()
    hall = build_hall(policy, store, snapshot, loop, clock, Peers())
    hall.competition.legs.placed.subscribe(hall.restorer.restore)
    hall.competition.legs.ruled.subscribe(hall.lobby.obey)
    hall.lobby.outcomes.subscribe(hall.competition.settle)
    hall.lobby.hold_changed.subscribe(hall.competition.note_hold)
    last_updates = LastUpdates(
        policy.catalog, loop, clock.now, hall.barrier, hall.outbox, store, hall.players.session_of
    )
    hall.lobby.outcomes.subscribe(last_updates.note_end)
    hall.connections.welcomed.subscribe(last_updates.greet)
    start_hall(hall, snapshot)
    last_updates.look_again()
    return hall


def build_hall(
    policy: Policy,
    store: Store,
    snapshot: Snapshot,
    loop: asyncio.AbstractEventLoop,
    fair_clock: FairClock,
    peers: Peers,
) -> Hall:
    """The hall knows the snapshot's accounts, but has no rooms and runs no timer until it is started."""
    clock, metrics, matches = fair_clock.now, Metrics(), Matches()
    barrier = Barrier(Committer(store, loop), loop, clock, matches, snapshot.journal_length, metrics)
    barrier.recovered.subscribe(matches.give_time_back)
    fair_clock.stop_while(barrier.is_stalled)
    sliced_work = SlicedWork(loop, barrier)

    throttle, quotas = Throttle(clock, policy.rate_limits), Quotas(policy.rate_limits)
    outbox, players = Outbox(loop, barrier, throttle, metrics), Players(clock, quotas)
    accounts = Accounts(barrier, snapshot.accounts, snapshot.bans)
    identities = Identities(snapshot.secret, accounts, policy.guest_seconds, policy.ticket_key)

    moves = Moves(matches, barrier, outbox)
    dealer = Dealer(policy, loop, clock, barrier, outbox, metrics, matches)
    house_bots = HouseBots(loop, clock, quotas, moves)
    services = RoomServices(
        loop, clock, policy.catalog, barrier, outbox, players, matches, dealer, house_bots, Signal(), Signal()
    )
    access = RoomAccess(clock, quotas, accounts, policy.rate_limits)
    slow_quota = SlowQuota(snapshot.secret, policy.rate_limits)
    lobby = Lobby(policy, services, access, quotas, slow_quota, peers.new_code, accounts.is_taken)
    walk_ins = WalkIns(policy, clock, lobby, access, accounts.is_taken)
    restorer = RoomRestorer(policy.catalog, loop, clock, barrier, matches, lobby)

    legs = Legs(players, lobby.free_code)
    tournaments = Tournaments(policy, loop, clock, barrier, sliced_work, players, accounts, legs)
    ladder = Ladder(policy, clock, sliced_work, players, accounts, legs)
    competition = Competition(accounts, legs, tournaments, ladder)
    coursework = Coursework(policy, clock, barrier, accounts, tournaments)
    connections = Connections(
        clock, peers, barrier, outbox, quotas, players, accounts, identities, lobby, tournaments
    )

    remote, readings = Remote(peers, barrier, accounts), Readings(store, accounts, loop, clock)
    logins = Logins(remote, policy, accounts, identities)
    tournaments_api, history_lock = TournamentsApi(remote, tournaments, store), asyncio.Lock()
    history = History(remote, barrier, players, accounts, lobby, tournaments_api, store, history_lock)
    directory = Directory(remote, policy, barrier, matches, lobby, store, identities)
    reports = TournamentReports(remote, players, accounts, tournaments, readings, store)
    workers = WorkersApi(remote, coursework, store)
    api = Api(
        remote=remote,
        directory=directory,
        logins=logins,
        accounts=AccountsApi(remote, players, accounts, identities, logins),
        tournaments=tournaments_api,
        reports=reports,
        history=history,
        rosters=Rosters(remote, accounts, identities, history, coursework.assignments),
        moderation=Moderation(remote, barrier, players, accounts, identities, lobby, store, history),
        pruning=Pruning(remote, barrier, store, history_lock),
        assignments=AssignmentsApi(remote, coursework, workers, reports, policy.check_can_run_bots),
        hand_ins=HandInsApi(remote, accounts, coursework, store, directory.is_withheld),
        workers=workers,
    )

    webhook_events = None
    if policy.webhooks:
        from turnhall.hall.webhooks.announcer import Announcer
        from turnhall.hall.webhooks.queue import EventQueue

        webhook_events = EventQueue(store, barrier, metrics, lambda: competition.is_open)
        announcer = Announcer(clock, webhook_events, accounts, lobby)
        matches.news.ended.subscribe(announcer.match_ended)
        matches.news.prompted.subscribe(announcer.prompted)
        tournaments.finished.subscribe(announcer.tournament_finished)
    else:
        _expire_unsent_events(store, barrier)

    sweeps = (
        readings.sweep,
        throttle.forget_the_full,
        access.guesses.forget_the_full,
        lobby.tick,
        competition.sweep,
        coursework.sweep,
    )
    period = min(_SWEEP_SECONDS, policy.absence_seconds / 4)
    upkeep = Upkeep(loop, clock, barrier, matches, outbox.audiences, period, sweeps)

    metrics.gauge("rooms", "Open rooms", lambda: len(lobby.rooms))
    metrics.gauge("matches", "Running matches", lambda: len(matches.running) + len(matches.asleep))
    metrics.gauge(
        "held_matches", "Matches that wait for their rules to be installed", lambda: len(matches.held)
    )
    metrics.gauge("players", "Players who are connected or in a room", lambda: len(players))
    metrics.gauge("tournaments", "Tournaments that are not over", lambda: len(tournaments.by_id))
    metrics.gauge(
        "jobs", "Batches of hand-ins' matches that workers are playing", lambda: len(coursework.jobs)
    )
    metrics.gauge("store_failing", "1 while nothing can be saved", lambda: not barrier.healthy)
    metrics.gauge("stalled_seconds", "Time that the clocks have stood still, in all", lambda: fair_clock.lost)
    return Hall(
        api, metrics, barrier, throttle, outbox, players, accounts, matches, moves,
        access, lobby, walk_ins, restorer, competition, coursework, connections, upkeep, webhook_events,
    )  # fmt: skip


def _expire_unsent_events(store: Store, barrier: Barrier) -> None:
    """The webhook may have been left out by mistake, so the events of an earlier run are kept for a time."""
    if waiting := sum(backlog.events for backlog in store.webhook_backlog().values()):
        days = limits.WEBHOOK_KEPT_DAYS
        log.warning("Events wait for --webhook: %d. Without it, any older than %d days go.", waiting, days)
        barrier.changes().to_webhooks().deleted_before = time.time() - days * 86_400


def start_hall(hall: Hall, snapshot: Snapshot) -> None:
    """Bring back what was live, and start the timers."""
    stored = snapshot.rated.tournaments if snapshot.rated else []
    take_over(hall, snapshot, hall.competition.tournaments.rebuild_all(stored))
    hall.upkeep.sweep()


def take_over(hall: Hall, snapshot: Snapshot, tournaments: Sequence[Tournament]) -> None:
    """The tournaments must know of their running matches before any of those can end."""
    if snapshot.rated:
        hall.competition.open(snapshot.rated, tournaments)
        hall.coursework.open(snapshot.rated.coursework)
    hall.restorer.restore_all(snapshot)
    if snapshot.rated:
        hall.competition.tournaments.resume_all()
