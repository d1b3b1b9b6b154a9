"""The hall's one door. A gateway connects a session, hands in requests, and is delivered replies.

Requests are handled at once, without a task, and all that they cause leaves through the barrier.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from turnhall import limits
from turnhall.common.allowance import Allowances
from turnhall.engine import commands
from turnhall.engine.errors import Code, GameFault, Refused
from turnhall.hall import room_requests
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.api.accounts import Office
from turnhall.hall.api.directory import Directory
from turnhall.hall.api.logins import Logins
from turnhall.hall.api.moderation import Moderation
from turnhall.hall.api.reports import TournamentReports
from turnhall.hall.clock import FairClock
from turnhall.hall.context import Context, Policy
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.durability.sliced_work import SlicedWork
from turnhall.hall.matches.fingerprints import FingerprintBudget
from turnhall.hall.matches.live_match import Table
from turnhall.hall.metrics import Metrics
from turnhall.hall.peers import Peers
from turnhall.hall.rated.competition import Competition
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.rooms.restore import Custody
from turnhall.hall.sessions.audience import Audiences
from turnhall.hall.sessions.players import Deliver, Player, Session, Traits
from turnhall.hall.sessions.quotas import Quotas
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import PROTOCOL, Error, Identity, Pong, RoomList, Welcome, encode_reply
from turnhall.protocol.requests import Hello, Move, Ref, Request
from turnhall.store.records import MatchRecord, PlayerRecord, Snapshot, Store

log = logging.getLogger(__name__)

_GUESSES = (Code.BAD_TOKEN, Code.NO_SUCH_ROOM, Code.WRONG_PASSWORD)
_NEVER_THROTTLED = (ask.Resign, ask.Delivered, ask.Ping)  # like a move, they keep play going
_LINGER_PER_ROOM = 1e-3
_LINGER_PER_MATCH = 2e-5
"""About what a move costs, so that the wait is time which the other matches' moves take anyway."""
_LONGEST_LINGER = 0.04
_SWEEP_SECONDS = 1
_LAST_FINGERPRINTS_SECONDS = 2
STOP_SECONDS = 5


class Hall:
    def __init__(
        self,
        policy: Policy,
        store: Store,
        loop: asyncio.AbstractEventLoop,
        clock: FairClock,
        peers: Peers | None = None,
    ) -> None:
        snapshot, peers = store.load(), peers or Peers()
        self.metrics = Metrics()
        self._barrier = Barrier(store, loop, clock.now, self, snapshot.journal_length, self.metrics)
        audiences, quotas = Audiences(loop, self._barrier), Quotas(policy.rate_limits)
        sliced_work, budget = SlicedWork(loop, self._barrier), FingerprintBudget(policy.fingerprints)
        self._context = Context(
            policy,
            self._barrier,
            audiences,
            sliced_work,
            loop,
            clock.now,
            self.metrics,
            quotas,
            peers,
            budget,
        )
        self._allowances = Allowances()
        clock.holds.append(self._barrier.is_stalled)
        self._accounts = Accounts(self._barrier, snapshot.accounts, snapshot.bans)
        self._identities = Identities(snapshot.secret, self._accounts, policy.guest_seconds)
        self._lobby = Lobby(self._context, self.handle, self._accounts.is_taken)
        self._custody = peers.owner = Custody(self._context, self._lobby)
        self._competition = peers.referee = Competition(self._context, self._lobby, self._accounts)
        tournaments = self._competition.tournaments
        self.directory = Directory(self._context, self._lobby, store)
        self.reports = TournamentReports(self._context, self._lobby, tournaments, store)
        self.logins = Logins(self._context, self._accounts, self._identities)
        self.office = Office(self._context, self._lobby, self._identities, self.logins, tournaments, store)
        self.moderation = Moderation(self._context, self._lobby, self.office, tournaments, store)
        self._accounts.on_ban, self._accounts.on_changed = self._lobby.enforce, self._check_token
        self._take(snapshot, tournaments.rebuild_all(snapshot.office.tournaments) if snapshot.office else [])
        self._sweep()
        gauge, lobby = self.metrics.gauge, self._lobby
        gauge("rooms", "Open rooms", lambda: len(lobby.rooms))
        gauge("matches", "Running matches", lambda: len(lobby.tables))
        gauge("held_matches", "Matches that wait for their rules to be installed", lambda: len(lobby.held))
        gauge("players", "Players who are connected or in a room", lambda: len(lobby.players))
        gauge("tournaments", "Tournaments that are not over", lambda: len(tournaments.by_id))
        gauge("store_failing", "1 while nothing can be saved", lambda: not self._barrier.healthy)
        gauge("stalled_seconds", "Time that the clocks have stood still, in all", lambda: clock.lost)

    def _take(self, snapshot: Snapshot, tournaments: list[Tournament]) -> None:
        if snapshot.office:
            self._competition.open(snapshot.office, tournaments)
        self._custody.restore(snapshot)
        if snapshot.office:
            self._competition.tournaments.resume_all()

    # For gateways.

    def connect(
        self,
        deliver: Deliver,
        on_replaced: Callable[[], None] | None,
        traits: Traits = Traits(),
        address: str = "",
    ) -> Session:
        """`on_replaced` is called when a newer connection has taken over, after the error that says so.

        Limits are shared by those of one `address`, which is empty for the server's own sessions.
        """
        session = Session(deliver, on_replaced, traits, address)
        if self._context.policy.rate_limits:
            session.allowance = self._allowances.for_connection(address, self._context.clock())
        return session

    def disconnect(self, session: Session) -> None:
        """The player keeps their seats, unless fleeting. A session that has been replaced holds none."""
        self._competition.tournaments.followers.pop(session, None)
        player, session.player = session.player, None
        if player is None or self._barrier.stopping:
            return
        self._lobby.went_away(player)

    def handle(self, session: Session, request: Request) -> None:
        try:
            if self._barrier.failing or self._barrier.stopping:
                self._context.check_available()
            if type(request) is Move:
                table, seat = self._seat(session, request.match)
                table.apply(commands.Move(seat, request.prompt, request.move, request.note))
            else:
                self._dispatch(session, request)
        except Refused as refusal:
            if refusal.code is Code.ILLEGAL_MOVE:
                table.count_illegal(seat)
            self.refuse(session, refusal, request.ref)
        except Exception as error:
            log.exception("A %s request failed", type(request).__name__)
            culprit = "the game's code" if isinstance(error, GameFault) else "the server"
            self.refuse(session, Refused(Code.SERVER_ERROR, f"{culprit} failed; see the log"), request.ref)

    def in_bulk(self, session: Session, handle_requests: Callable[[], None]) -> None:
        """For a client that takes batches. If it has other matches to think about and many
        are running, their commit waits a little, and each such client gets many updates in one write."""
        others = len(session.player.rooms) - 1 if session.player else 0
        seconds = min(others * _LINGER_PER_ROOM, len(self._lobby.tables) * _LINGER_PER_MATCH)
        if seconds > 0:
            self._barrier.unhurried(min(seconds, _LONGEST_LINGER), handle_requests)
        else:
            handle_requests()

    def refuse(self, session: Session, refusal: Refused, ref: Ref = None) -> None:
        """Answer with an error, in its turn among the session's other replies."""
        guessed = refusal.code in _GUESSES
        self._spend(session, limits.WRONG_GUESS_COST if guessed else 1, owed=guessed)
        self.metrics.refusals.labels(refusal.code).inc()
        error = Error(refusal.code, refusal.message, ref)
        if self._barrier.failing or self._barrier.stopping:  # it tells of no state, and must not pile up
            self._context.loop.call_soon(session.deliver, encode_reply(error))
        else:
            self._context.reply(session, error)

    async def stop(self) -> None:
        await self._wind_down(STOP_SECONDS)
        self._barrier.close()

    async def _wind_down(self, seconds: float) -> bool:
        """Take no more requests, and save what has been taken. Returns whether that was done in time."""
        self._barrier.stopping = True
        self._sweeper.cancel()
        now, until = self._context.clock(), time.monotonic() + _LAST_FINGERPRINTS_SECONDS
        for table in list(self._lobby.tables.values()):
            table.suspend()
            table.catch_up_fingerprint(now, whatever_it_costs=time.monotonic() < until)
        with suppress(TimeoutError):  # what a failing store cannot take was never acknowledged
            await asyncio.wait_for(self._barrier.passed(), seconds)
            self._context.audiences.flush()
            return True
        return False

    # For the barrier.

    def unsaved_matches(self) -> Iterable[MatchRecord]:
        return [table.record() for table in self._lobby.tables.values() if table.unsaved]

    def unsaved_log_length(self) -> int:
        return sum([len(table.match.log) for table in self._lobby.tables.values() if table.unsaved])

    def store_recovered(self) -> None:
        for table in list(self._lobby.tables.values()):
            table.give_time_back()
        for schedule in self._competition.tournaments.schedules.values():
            schedule.restart_absence_clock()

    # Requests.

    def _dispatch(self, session: Session, request: Request) -> None:
        if isinstance(request, ask.Rematch) and request.code in _player(session).rooms:  # never throttled
            room_requests.handle(self._context, self._lobby, _player(session), request)
            return
        cost = limits.CHAT_COST if isinstance(request, ask.Chat) else 1
        if not (isinstance(request, _NEVER_THROTTLED) or self._spend(session, cost)):
            raise Refused(Code.RATE_LIMITED, "too many requests on this connection; wait a few seconds")
        if _shows_name(request) and (player := _player(session)).id not in self._accounts.by_id:
            player.name = self._accounts.guest_name(player.name)
        match request:
            case ask.Hello():
                self._hello(session, request)
            case ask.Ping():
                self._context.reply(session, Pong(request.ref))
            case ask.ListRooms() | ask.FindRooms():
                self._list_rooms(session, request)
            case ask.Resign():
                table, seat = self._seat(session, request.match)
                table.apply(commands.Leave(seat, "forfeit"))
            case ask.Delivered():
                if request.match in self._lobby.tables:
                    table, seat = self._seat(session, request.match)
                    table.delivered(seat, request.prompt)
            case ask.Create():
                self._lobby.create(_player(session), request)
            case ask.Enter():
                self._lobby.enter(_player(session), request)
            case ask.Rename():
                self._lobby.rename(
                    _player(session), self._accounts.check_free(request.name, "a name"), request.ref
                )
            case ask.CreateTournament() | ask.Tournament() | ask.Follow() | ask.Ladder():
                for reply in self._competition.handle(session, _player(session), request):
                    self._context.reply(session, reply)
            case _:
                assert not isinstance(request, Move)
                room_requests.handle(self._context, self._lobby, _player(session), request)

    def _list_rooms(self, session: Session, request: ask.ListRooms | ask.FindRooms) -> None:
        rooms = [room.info() for room in self._lobby.listed(request.game, True, request.sought)]
        self._reply_with_rooms(session, RoomList(rooms, request.ref))

    def _reply_with_rooms(self, session: Session, reply: RoomList) -> None:
        self._spend(session, len(reply.rooms) // 100, owed=True)
        self._context.reply(session, reply)

    def _spend(self, session: Session, cost: int, owed: bool = False) -> bool:
        """A cost that shows only in the answer is `owed`, even if the request took all that was left."""
        allowance, now = session.allowance, self._context.clock()
        return allowance is None or self._allowances.spend(allowance, session.address, cost, now, owed)

    def _seat(self, session: Session, match_id: str) -> tuple[Table, int]:
        try:
            table = self._lobby.tables[match_id]
        except KeyError:
            _player(session)  # a missing hello is the better reason
            if (room := self._lobby.held.get(match_id)) and room.hold:
                raise room.hold.refusal(Code.PAUSED) from None
            raise Refused(Code.STALE_PROMPT, f"match {match_id!r:.40} is over, or never was") from None
        list(table.working_set)  # to fetch them all at once, as hall/durability/prefetch.py explains
        player = session.player or _player(session)
        try:
            return table, table.seated_ids.index(player.id)
        except ValueError:
            raise Refused(Code.NOT_ALLOWED, "you have no seat in this match") from None

    def _hello(self, session: Session, hello: Hello) -> None:
        self._welcome(session, self._identify(session, hello))

    def _identify(self, session: Session, hello: Hello) -> PlayerRecord:
        if session.player or session.replaced:
            raise Refused(Code.NOT_ALLOWED, "this connection has said hello already")
        if hello.token is not None:
            record, token = self._identities.redeem(hello.token)
        elif hello.name is not None:
            self._accounts.bans.check_newcomer(session.address)
            made_up = session.traits.cannot_reconnect or session.traits.operator
            record, token = self._identities.new_guest(hello.name, chosen=not made_up)
        else:
            raise Refused(Code.BAD_MESSAGE, "hello needs a name or a token")

        record.cannot_reconnect = session.traits.cannot_reconnect
        session.history, session.turns_only, session.token = hello.history, hello.turns_only, token
        session.concurrency = min(hello.concurrency, limits.CONCURRENCY)
        return record

    def _welcome(self, session: Session, record: PlayerRecord, elsewhere: Iterable[str] = ()) -> None:
        """`elsewhere` are the codes of the player's rooms on other nodes."""
        if record.id not in self._lobby.players and record.id not in self._accounts.by_id:
            share = len(self._lobby.players) // self._context.peers.nodes
            self._context.quotas.guests.check(session.address, share)
            self._context.quotas.guests.add(record.id, session.address)
        player = self._lobby.player(record)
        rooms = list(player.rooms | dict.fromkeys(elsewhere))
        self._context.reply(
            session, Welcome(PROTOCOL, Identity(record.id, record.name), session.token, rooms)
        )
        self._arrive(session, player, record.name)

    def _arrive(self, session: Session, player: Player, name: str) -> None:
        was_away = player.session is None
        self._context.evict(player, Error(Code.REPLACED, "a newer connection has taken your seats"))
        session.player, player.session, player.name = player, session, name
        player.timeout_leaves = session.traits.timeout_leaves
        for room in [self._lobby.rooms[code] for code in player.rooms]:
            room.update_viewers()
            room.show(player)
            if was_away:
                room.announce(but=player)
                room.start_if_it_waited()
        self._competition.tournaments.arrived(player)

    def _check_token(self, account_id: str) -> None:
        """A stand-in for another node's connection has no token, and is that node's to end."""
        player = self._lobby.players.get(account_id)
        token = player.session.token if player and player.session else ""
        if player and token and self._identities.is_revoked(token):
            self._lobby.dismiss(player, Refused(Code.BAD_TOKEN, "this connection's token has been revoked"))

    def _sweep(self) -> None:
        period = min(_SWEEP_SECONDS, self._context.policy.absence_seconds / 4)
        self._sweeper = self._context.loop.call_later(period, self._sweep)
        now = self._context.clock()
        for table in list(self._lobby.tables.values()):
            table.wind_timer(now)
            table.catch_up_fingerprint(now)
        self.reports.readings.sweep(self._context.loop)
        if not self._barrier.failing:
            self._allowances.forget_the_full(now)
            self._context.quotas.guesses.forget_the_full(now)
            self._lobby.sweep()
            self._competition.sweep()


def _shows_name(request: Request) -> bool:
    """Whether it takes the player into a room, under the name that they have now."""
    if isinstance(request, ask.Enter):
        return not request.numbered
    return isinstance(request, ask.Create | ask.Join | ask.Watch)


def _player(session: Session) -> Player:
    if session.player is None:
        why = "a newer connection has taken your seats" if session.replaced else "say hello first"
        raise Refused(Code.NOT_ALLOWED, why)
    return session.player
